"""The assumptions and the stress in force, at the top of every page."""

from html import escape

import streamlit as st

from nile.basin.demands import growth_in_words
from nile.basin.files import DEFAULT_BASIN
from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, stress_named
from nile.decisions.stress import possible_stresses
from nile.language import _, listed, named

from .. import languages, setting
from ..view import View
from ..widgets import bound, plain


def bar(view: View) -> None:
    setting.repair(view)
    scenario = setting.assumed(view)
    languages.learn_names(scenario.basin)
    with st.container(key="in-force", horizontal=True, vertical_alignment="center"):
        in_words(setting.current(view) if view.stress != NO_STRESS else scenario, scenario, view.stress)
        stress = next(iter(scenario.basin.stresses), None)
        if stress and stress.name in possible_stresses(scenario):
            is_on, name = view.stress == stress.name, stress.name
            switching = bound("first-stress", is_on, lambda on: setattr(view, "stress", name if on else NO_STRESS))
            st.toggle(plain(named(stress.title)), is_on, **switching)


def in_words(scenario: Scenario, assumed: Scenario, stress: str = NO_STRESS) -> None:
    """What differs from the defaults stands out. The scenario is the assumed one under the stress."""
    basin, futures, changes = assumed.basin, scenario.futures, []
    if basin.name != DEFAULT_BASIN:
        changes.append(f"{basin.name}: {named(basin.description)}" if basin.description else basin.name)
    if setting.is_edited(basin):
        changes.append(_("Your own assumptions"))
    if left_out := [part.label for part in basin.river if part.left_out]:
        changes.append(_("Without {parts}", parts=listed(left_out)))
    if assumed.record:
        changes.append(_("Your own inflows"))
    if stress != NO_STRESS:
        changes.append(_("Stress: {title}", title=stress_named(basin, stress).title))
    last_year = futures.first_year + (futures.months - 1) // 12
    span = _(
        "{first} to {last}, in {futures}.", first=futures.first_year, last=last_year, futures=assumed.futures_in_words
    )
    marked = "".join(f"<mark>{escape(change)}</mark> " for change in changes)
    words = escape(f"{span} {growth_in_words(scenario.basin)}")
    st.html(f'<p class="in-force"><b>{escape(_("Assumed:"))}</b> {marked}{words}</p>', width="stretch")
