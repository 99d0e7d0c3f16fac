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
from ..rule_editor import rule_editor
from . import showing
from .screen import Screen


def _adopt(seat: Seat, change: editing.Change) -> None:
    seat.adopt(setting.checked(change(seat.scenario(seat.look().room.scenario))))


def baseline_standing(screen: Screen, with_buttons: bool = True) -> None:
    """What the room should know of its no agreement."""
    room, scenario, say = screen.room, screen.scenario, screen.board.say
    is_current = room.baseline_for == screen.once("baseline key", partial(baseline_key, scenario))
    check = room.baseline_check
    if check and check.question != check_question(scenario, room.baseline):
        check = None
    with screen.steady():
        if room.baseline_for is None:
            say(_("The no agreement in use was not worked out for the assumptions in force."), "warning")
        elif not is_current:
            say(_("The no agreement in use was worked out for other assumptions than those in force."), "warning")
        if check and check.better_alone:
            say(" ".join(map(named, check.better_alone)), "warning")
        elif check:
            say(_("A search found no clauses with which a party does noticeably better alone."), "aside")
    if screen.leads and with_buttons:
        workshop, known = screen.seat.store.name, in_force(scenario)
        with st.container(horizontal=True):
            if not (is_current and known and known.rule.clauses == room.baseline.clauses):
                replaces = _("This replaces the room's edits to no agreement.")
                hint = f"{_(no_agreement.HOW)} {replaces}"
                no_agreement.offer_working_out(f"{workshop} baseline", screen.seat.work_out_baseline, hint)
            if not check:
                no_agreement.offer_check(f"{workshop} check", screen.seat.check_baseline)


def assumptions(screen: Screen) -> None:
    scenario, board = screen.scenario, screen.board
    futures = scenario.futures
    board.say(
        _("Policies are judged on {futures}, of {months} months.", futures=futures.label, months=futures.months),
        "aside",
    )
    if screen.leads:
        editing.editor(scenario, partial(_adopt, screen.seat))
        st.subheader(_("What happens with no agreement"))
        baseline_standing(screen)
        rule_editor(screen.room.baseline, scenario, "baseline", partial(screen.seat.edit_rule, "baseline"))
        screen.values(NO_AGREEMENT)  # simulate now, so that the next step is ready for every screen
        return
    values = screen.once("assumptions", lambda: assumption_table(scenario).iloc[:, 0].to_dict())
    board.figures({name: f"{value:.6g}" for name, value in values.items()})
    board.new_page()
    board.say(_("What happens with no agreement"), "heading")
    baseline_standing(screen)
    board.clauses(screen.room.baseline, scenario.basin)


def starting_points(screen: Screen) -> None:
    favourites = screen.once("favourites", in_english()(screen.agenda.favourites))
    minute = screen.once("starting points", screen.agenda.starting_points)
    columns = {title: screen.values(policy) for title, policy in ({NO_AGREEMENT: NO_AGREEMENT} | favourites).items()}
    showing.minute_table(screen, minute, "favourites", columns)
    screen.keep(minute)
    showing.futures_note(screen)
    baseline_standing(screen)
    showing.lakes(screen, "favourites", partial(showing.replays_of, screen, favourites))
