"""Which river is simulated, and which of its parts are left out."""

from collections.abc import Callable

import streamlit as st

import nile
from nile.basin.files import shipped_basins
from nile.basin.futures import Futures
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.language import _, named

from .. import setting
from ..widgets import bound, plain

Change = Callable[[Scenario], Scenario]
Adopt = Callable[[Change], None]
"""Applies a change to the latest scenario, which after two quick edits is newer than the one on the screen."""


def on_record(basin: Basin, record: Futures | None) -> Scenario:
    """Another basin keeps the user's inflows only if they are for its river."""
    try:
        return Scenario.of(basin, record)
    except InputError as error:
        scenario = Scenario.of(basin)
        st.toast(plain(_("{error}. Your inflows are no longer used.", error=error)), duration="infinite")
        return scenario


def choose_basin(basin: Basin, adopt: Adopt) -> None:
    def chosen(name: str) -> None:
        adopt(lambda latest: on_record(nile.load_basin(name), latest.record))

    names = list(dict.fromkeys([*shipped_basins(), basin.name]))
    hint = _("Another one replaces the assumptions below. Open a file of your own under Basin file.")
    st.selectbox(_("Basin"), names, names.index(basin.name), help=hint, width=260, **bound("basin", basin.name, chosen))


def leave_out(basin: Basin, adopt: Adopt) -> None:
    def chosen(names: list[str]) -> None:
        adopt(lambda latest: Scenario.of(nile.load_basin(setting.whole(latest.basin), without=names), latest.record))

    left_out = [part.name for part in basin.river if part.left_out]
    st.multiselect(
        _("Leave out"),
        [part.name for part in sorted(basin.river, key=lambda part: part.kind != "dam")],
        left_out,
        format_func=lambda name: named(basin.labels[name]),
        placeholder=_("Nothing"),
        help=_("The river runs as if these parts were not there. Remove one from this list to put it back."),
        select_all=False,
        width=420,
        **bound(f"leave-out-{hash(tuple(basin.labels.items()))}", left_out, chosen),
    )
