"""The brushed policies, future by future."""

from collections.abc import Callable

import streamlit as st

from nile.decisions.picks import Limits, within
from nile.decisions.robustness import robustness
from nile.fronts.collection import Collection
from nile.simulation.rollout import Outcomes
from nile.simulation.summary import indicators_behind

from .. import library
from ..view import View
from ..widgets import csv_button, value_columns
from .frame import axes_of, draw_lines


def panel(view: View, policies: Collection, on_pick: Callable[[str], None]) -> None:
    kept = within(policies.table[["front", *view.axes]], view.limits)
    if not view.limits or kept.empty:
        st.info(
            "Set limits that some policies meet on the plot above. This shows how often they hold in single futures."
        )
        return
    every = library.outcomes(policies, indicators_behind(view.axes))
    outcomes = Outcomes(every.values[policies.table.index.get_indexer(kept.index)], every.indicators)
    table, axes = robustness(outcomes, axes_of(view, policies), view.limits)
    table = table.set_axis(kept.index).assign(front=kept["front"])
    view.risk_limits = {name: ends for name, ends in view.risk_limits.items() if name in {axis.name for axis in axes}}

    def brushed(limits: Limits) -> None:
        view.risk_limits = dict(limits)

    st.caption(
        "A policy can meet your limits on the mean and still break them in many futures. **Regret** is how far it "
        "falls behind the best of these policies on its worst axis, in a future where that gap is large (one in ten)."
    )
    if len(axes) > 1:
        draw_lines(view.marked, table, axes, "risk", view.risk_limits, brushed, on_pick, 300)
    robust = within(table, view.risk_limits).drop(columns="front").sort_values(axes[-1].name)
    st.markdown(f"**{len(robust):,} of the {len(kept):,} policies within your limits**")
    st.dataframe(robust, column_config=value_columns(axes), height=250)
    csv_button("Download this table", lambda: kept.join(robust, how="right").reset_index(), "robustness")
    view.publish()
