"""The policies within the limits, as a table."""

from collections.abc import Callable

import streamlit as st

from nile.language import _

from ..shown import Shown
from ..widgets import csv_button, values_grid


def panel(shown: Shown, pick: Callable[[str], None]) -> None:
    kept = shown.kept[["front", *shown.view.axes]]
    key = f"table-{hash(tuple(kept.index.tolist()))}"  # a selected row means nothing in another table

    def selected() -> None:
        for row in st.session_state[key].selection.rows:
            pick(str(kept.index[row]))

    st.space("xxsmall")  # the grid's toolbar floats above it, and would cover the tabs on a phone
    values_grid(kept, shown.axes, key=key, on_select=selected, selection_mode="single-row", height=300)
    csv_button(_("Download this table"), kept.reset_index, "policies")
