"""The first two steps: assumptions, and where each country starts from."""

from functools import partial

import plotly.graph_objects as go
import streamlit as st

from nile.basin.assumptions import assumption_table
from nile.charts.series import level_chart
from nile.charts.style import POLICY_COLOURS
from nile.decisions.baseline import baseline_key
from nile.decisions.in_force import check_question, in_force
from nile.fronts.rules import NO_AGREEMENT
from nile.workshop.agenda import Agenda
from nile.workshop.minutes import Minute
from nile.workshop.seat import Seat

from ... import setting
from ...widgets import chart_grid, plain, text_table
from .. import assumptions as editing
from .. import no_agreement
from ..rule_form import rule_form, show_clauses
from .scene import Scene


def _adopt(seat: Seat, change: editing.Change) -> None:
    seat.adopt(setting.checked(change(seat.scenario(seat.look().room.scenario))))


def baseline_standing(scene: Scene, with_buttons: bool = True) -> None:
    """What the room should know of its no agreement."""
    room, scenario, workshop = scene.room, scene.scenario, scene.seat.store.name
    is_current = room.baseline_for == baseline_key(scenario)
    check = room.baseline_check
    if check and check.question != check_question(scenario, room.baseline):
        check = None
    with st.container(gap="xsmall"):
        if room.baseline_for is None:
            st.warning("The no agreement in use was not worked out for the assumptions in force.")
        elif not is_current:
            no_agreement.warn_of_other_assumptions()
        if check:
            no_agreement.show_check(check)
        if scene.leads and with_buttons:
            with st.container(horizontal=True):
                known = in_force(scenario)
                if not (is_current and known and known.rule.clauses == room.baseline.clauses):
                    hint = f"{no_agreement.HOW} This replaces the room's edits to no agreement."
                    no_agreement.offer_working_out(f"{workshop} baseline", scene.seat.work_out_baseline, hint)
                if not check:
                    no_agreement.offer_check(f"{workshop} check", scene.seat.check_baseline)


def assumptions(scene: Scene) -> None:
    scenario = scene.scenario
    st.caption(plain(f"Policies are judged on {scenario.futures.label}, of {scenario.futures.months} months."))
    if scene.leads:
        editing.editor(scenario, partial(_adopt, scene.seat))
        st.subheader("What happens with no agreement")
        baseline_standing(scene)
        rule_form(scene.room.baseline, scenario, "baseline", partial(scene.seat.edit_rule, "baseline"))
        _ = scene.agenda  # simulate now, so that the next step is ready for every screen
        return
    numbers, rule = st.columns(2, gap="large")
    with numbers:
        text_table(assumption_table(scenario).map("{:.6g}".format), "assumptions")
    with rule:
        st.subheader("With no agreement", anchor=False)
        baseline_standing(scene)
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
    baseline_standing(scene)
    chart_grid(charts, "favourites")
    st.caption(plain(scene.caption))
