"""The first two steps: assumptions, and where each country starts from."""

from functools import partial

import streamlit as st

from nile.basin.assumptions import assumption_table
from nile.decisions.baseline import baseline_key
from nile.decisions.in_force import check_question, in_force
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, in_english, named
from nile.workshop.seat import Seat

from ... import setting
from .. import assumptions as editing
from .. import no_agreement
from ..rule_form import rule_form
from . import showing
from .scene import Scene


def _adopt(seat: Seat, change: editing.Change) -> None:
    seat.adopt(setting.checked(change(seat.scenario(seat.look().room.scenario))))


def baseline_standing(scene: Scene, with_buttons: bool = True) -> None:
    """What the room should know of its no agreement."""
    room, scenario, say = scene.room, scene.scenario, scene.board.say
    is_current = room.baseline_for == scene.once("baseline key", partial(baseline_key, scenario))
    check = room.baseline_check
    if check and check.question != check_question(scenario, room.baseline):
        check = None
    with scene.steady():
        if room.baseline_for is None:
            say(_("The no agreement in use was not worked out for the assumptions in force."), "warning")
        elif not is_current:
            say(_("The no agreement in use was worked out for other assumptions than those in force."), "warning")
        if check and check.better_alone:
            say(" ".join(map(named, check.better_alone)), "warning")
        elif check:
            say(_("A search found no clauses with which a party does noticeably better alone."), "aside")
    if scene.leads and with_buttons:
        workshop, known = scene.seat.store.name, in_force(scenario)
        with st.container(horizontal=True):
            if not (is_current and known and known.rule.clauses == room.baseline.clauses):
                replaces = _("This replaces the room's edits to no agreement.")
                hint = f"{_(no_agreement.HOW)} {replaces}"
                no_agreement.offer_working_out(f"{workshop} baseline", scene.seat.work_out_baseline, hint)
            if not check:
                no_agreement.offer_check(f"{workshop} check", scene.seat.check_baseline)


def assumptions(scene: Scene) -> None:
    scenario, board = scene.scenario, scene.board
    futures = scenario.futures
    board.say(
        _("Policies are judged on {futures}, of {months} months.", futures=futures.label, months=futures.months),
        "aside",
    )
    if scene.leads:
        editing.editor(scenario, partial(_adopt, scene.seat))
        st.subheader(_("What happens with no agreement"))
        baseline_standing(scene)
        rule_form(scene.room.baseline, scenario, "baseline", partial(scene.seat.edit_rule, "baseline"))
        scene.values(NO_AGREEMENT)  # simulate now, so that the next step is ready for every screen
        return
    values = scene.once("assumptions", lambda: assumption_table(scenario).iloc[:, 0].to_dict())
    board.figures({name: f"{value:.6g}" for name, value in values.items()})
    board.new_page()
    board.say(_("What happens with no agreement"), "heading")
    baseline_standing(scene)
    board.clauses(scene.room.baseline, scenario.basin)


def starting_points(scene: Scene) -> None:
    favourites = scene.once("favourites", in_english()(scene.agenda.favourites))
    minute = scene.once("starting points", scene.agenda.starting_points)
    columns = {title: scene.values(policy) for title, policy in ({NO_AGREEMENT: NO_AGREEMENT} | favourites).items()}
    showing.minute_table(scene, minute, "favourites", columns)
    scene.keep(minute)
    showing.futures_note(scene)
    baseline_standing(scene)
    showing.lakes(scene, "favourites", partial(showing.replays_of, scene, favourites))
