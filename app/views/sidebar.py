"""The sidebar: which fronts are shown, and how they compare."""

from functools import partial
from html import escape

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nile.basin.scenario import Scenario
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, listed

from .. import library, setting
from ..shown import Shown
from ..view import View
from ..widgets import bound, drawer, plain, text_table
from . import quality, shelf

DETAILS = "look-closer"
"""The id of the place that a keyboard can skip to."""


def fronts_panel(view: View, scenario: Scenario) -> DeltaGenerator:
    """Returns the place for the fronts' scores."""
    with st.sidebar, st.container(gap="xsmall"):
        st.header(_("Fronts"), anchor=False)
        about = escape(_("A front is the set of policies that one search found."))
        skip = f'<a class="skip" href="#{DETAILS}">{escape(_("Skip to the tables"))}</a>'
        st.html(f'{skip}<p class="about">{about}</p>')
        choices = st.container(key="fronts", gap=None)  # one element, so that the fields below keep what is typed
        place = st.container()
        rules = [name for name in library.rules_for(setting.assumed(view)) if name != NO_AGREEMENT]
        added = [name for name in view.rules if name in rules]
        adding = bound("rules", added, partial(setattr, view, "rules"))
        st.multiselect(_("Single rules"), rules, added, placeholder=_("Add to the plot"), select_all=False, **adding)
        drawer(_("Manage fronts and rules"), "shelf", partial(shelf.fronts_and_rules, view))
        with choices:
            _choices(view, scenario)
    return place


def _choices(view: View, scenario: Scenario) -> None:
    fronts, problems = library.stored_fronts()
    fitting, titles = library.fronts_for(scenario), library.front_titles(fronts)
    for name, front in fitting.items():
        shown = name not in view.hidden
        label = plain(f"{titles[name]} ({len(front):,})")
        st.checkbox(label, shown, **bound(f"show-{name}", shown, partial(_show, view, name)))
        if algorithm := library.algorithm_of(front):
            about = _(algorithm.about) if titles[name] != name else _(algorithm.title)
            st.html(f'<p class="about">{escape(about)}</p>')
    if others := [titles[name] for name in fronts if name not in fitting]:
        st.caption(plain(_("For other rivers: {names}.", names=listed(others))))
    for problem in problems:
        st.warning(plain(_("Left out: {problem}", problem=problem)))


def _show(view: View, name: str, shown: bool) -> None:
    view.hidden = [other for other in view.hidden if other != name] + ([] if shown else [name])


@st.fragment(key="scores")
def scores(shown: Shown) -> None:
    """Of the policies within the limits."""
    measured = quality.measured(shown)
    if not measured.empty:
        headings = {"hypervolume": f"{_('Hypervolume')}\u00a0↑", "epsilon": "ε\u00a0↓", "igd_plus": "IGD+\u00a0↓"}
        rows = zip(*(measured[name].tolist() for name in headings), strict=True)
        cells = [["–" if pd.isna(value) else f"{value:.2f}" for value in row] for row in rows]
        titles = [shown.legend[name][0] for name in measured.index]
        text_table(pd.DataFrame(cells, titles, list(headings.values())), "scores")
