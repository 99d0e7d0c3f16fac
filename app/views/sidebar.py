"""The sidebar: which fronts are shown, and their files."""

from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.fronts.front import Front

from .. import library, setting
from ..view import View
from ..widgets import bound, plain
from . import shelf


def fronts_panel(view: View, scenario: Scenario) -> list[Front]:
    """Returns the fronts to show."""
    with st.sidebar:
        st.header("Fronts")
        st.caption("Each is the set of policies that one search found.")
        choices = st.container(gap="xsmall")  # one element, so that the fields below keep what is being typed
        with st.expander("Manage fronts and rules"):
            shelf.fronts_and_rules(view)
        fronts, problems = library.stored_fronts()
        fitting = library.fronts_for(scenario)
        for name, front in fitting.items():
            shown = name not in view.hidden
            label = plain(f"{name} ({len(front):,})")
            choices.checkbox(label, shown, **bound(f"show-{name}", shown, partial(_show, view, name)))
        if others := [name for name in fronts if name not in fitting]:
            hint = plain(f"They need dams that this basin does not have: {', '.join(others)}.")
            choices.caption(f"Not for this river: {len(others)}", help=hint)
        rules = list(library.rules_for(setting.assumed(view)))
        added = [name for name in view.rules if name in rules]
        adding = bound("rules", added, partial(setattr, view, "rules"))
        choices.multiselect("Written rules", rules, added, placeholder="Add to the plot", **adding)
        for problem in problems:
            choices.warning(plain(f"Left out: {problem}"))
        return library.shown_fronts(view)


def _show(view: View, name: str, shown: bool) -> None:
    view.hidden = [other for other in view.hidden if other != name] + ([] if shown else [name])
