"""The first two steps: assumptions, and where each country starts from."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from nile.basin.assumptions import assumption_table
from nile.charts.series import level_chart
from nile.charts.style import POLICY_COLOURS
from nile.fronts.rules import NO_AGREEMENT
from nile.workshop.agenda import Agenda
from nile.workshop.minutes import Minute
from nile.workshop.seat import Seat

from ... import setting
from ...widgets import chart_grid, plain, text_table
from .. import assumptions as editing
from ..rule_form import rule_form, show_clauses
from .scene import Scene


def _adopt(seat: Seat, change: editing.Change) -> None:
    seat.adopt(setting.checked(change(seat.scenario(seat.look().room.scenario))))


def assumptions(scene: Scene) -> None:
    scenario = scene.scenario
    st.caption(plain(f"Policies are judged on {scenario.futures.label}, of {scenario.futures.months} months."))
    if scene.leads:
        editing.editor(scenario, partial(_adopt, scene.seat))
        st.subheader("What happens with no agreement")
        rule_form(scene.room.baseline, scenario, "baseline", partial(scene.seat.edit_rule, "baseline"))
        _ = scene.agenda  # simulate now, so that the next step is ready for every screen
        return
    numbers, rule = st.columns(2, gap="large")
    with numbers:
        text_table(assumption_table(scenario).map("{:.4g}".format), "assumptions")
    with rule:
        st.subheader("With no agreement", anchor=False)
        show_clauses(scene.room.baseline, scenario.basin)


def _favourites(agenda: Agenda) -> tuple[Minute, list[go.Figure]]:
    policies, charts = agenda.policies, []
    favourites, at_once = list(agenda.favourites().items()), len(POLICY_COLOURS) - 1  # so that no two lines look alike
    for first in range(0, len(favourites), at_once):
        shown = [(NO_AGREEMENT, NO_AGREEMENT), *favourites[first : first + at_once]]
        replays = {title: policies.replay(name) for title, name in shown}
        charts += [level_chart(replays, 0, dam) for dam in policies.scenario.basin.largest_dams]
    return agenda.starting_points(), charts


def starting_points(scene: Scene) -> None:
    minute, charts = scene.once("favourites", partial(_favourites, scene.agenda))
    scene.show(minute, "favourites")
    chart_grid(charts, "favourites")
    st.caption(plain(scene.caption))
