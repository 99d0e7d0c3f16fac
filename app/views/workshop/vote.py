"""The last two steps: the approval vote, and the record."""

from functools import partial

import streamlit as st

from nile.basin.fields import key_of
from nile.decisions.stakes import briefed_parties
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, listed, named, plural
from nile.reports.briefing import briefing
from nile.reports.workshop import WorkshopRecord

from ...downloads import download_button
from ...widgets import acting, choice, plain
from . import showing
from .proposals import shortlist
from .screen import Screen


def vote(screen: Screen) -> None:
    room = screen.room
    if not room.is_voting:
        if screen.leads:
            shortlist(screen)
            open_round = acting(partial(screen.seat.set_voting, True, screen.agenda.policies))
            st.button(_("Open round {number}", number=len(room.rounds) + 1), type="primary", on_click=open_round)
        elif not room.rounds:
            screen.board.say(_("The facilitator will open the vote."))
        _results(screen)
        _not_yet_voted_on(screen)
    elif not screen.is_delegation:
        screen.board.say(_("Round {number}", number=len(room.rounds)), "heading")
        turnout = screen.seat_view.turnout.items()
        screen.board.cards([(named(each), plural("{count} ballot", "{count} ballots", cast)) for each, cast in turnout])
        if screen.leads:
            st.button(_("Close the round"), type="primary", on_click=acting(lambda: screen.seat.set_voting(False)))
        numbers(screen, len(room.rounds))


def numbers(screen: Screen, number: int) -> None:
    minute, room = screen.round_minute(number), screen.room
    showing.minute_table(screen, minute, f"finalists-{number}")
    if (minute.scenario, minute.baseline) != (room.scenario, room.baseline):
        screen.board.say(
            _("These are the numbers that the round opened with. The assumptions have changed since."), "aside"
        )


def _results(screen: Screen) -> None:
    board = screen.board
    for number in screen.room.closed_rounds:
        board.new_page()
        board.say(_("Round {number}", number=number), "heading")
        if approved := screen.seat_view.approved_by_all(number):
            board.say("", "good", _("Every country approves {policies}.", policies=listed(map(policy_title, approved))))
        else:
            board.say(_("Amend the text, and vote again."), "warning", _("No finalist has every country's approval."))
        board.table(
            screen.once(("tally", number), partial(screen.seat_view.tally, number)), f"tally-{number}", repeated=0
        )
        board.say(
            _("Ballots that approve, of those cast. A country approves if more than half of its ballots do."), "aside"
        )
        for ballot in screen.seat_view.ballots:
            if ballot.round == number and ballot.dissent:
                voter = f"\u2068{ballot.voter}\u2069"
                board.say(
                    ballot.dissent, lead=_("Dissent from {voter} ({country}):", voter=voter, country=ballot.country)
                )
        numbers(screen, number)


def _not_yet_voted_on(screen: Screen, for_the_record: bool = False) -> None:
    room = screen.room
    if room.has_unvoted_finalists:
        screen.board.say(_("The shortlist, not yet put to a vote"), "heading")
        showing.comparison(screen, room.shortlist, "finalists")
        if for_the_record and screen.leads:
            screen.keep(screen.once(("shortlist", room.shortlist), partial(screen.agenda.finalists, "shortlist")))


def record(screen: Screen) -> None:
    if not screen.is_projector:
        screen.board.add(partial(_downloads, screen), 0)
    if screen.room.is_voting:
        screen.board.say(_("A round is still open. Its ballots join the record when it is closed."), "warning")
    _results(screen)
    _not_yet_voted_on(screen, for_the_record=True)
    if screen.room.closed_rounds:
        number = screen.room.closed_rounds[0]
        minute = screen.round_minute(number)
        for policy in screen.seat_view.approved_by_all(number):
            if policy in minute.rules:
                screen.board.new_page()
                screen.board.say(_("The text of {policy}", policy=policy_title(policy)), "heading")
                screen.board.clauses(minute.rules[policy], screen.scenario_named(minute.scenario).basin)
    if not screen.room.rounds and not screen.room.shortlist:
        screen.board.say(_("Nothing has been put to a vote."))


def _downloads(screen: Screen) -> None:
    seat = screen.seat
    with st.container(horizontal=True):
        download_button(_("Download the record"), lambda: WorkshopRecord.of(seat).page(), "record.html", type="primary")
        download_button(_("Download the workbook"), lambda: WorkshopRecord.of(seat).workbook(), "record.xlsx")
    _briefings(screen)


def _briefings(screen: Screen) -> None:
    """On the most widely approved finalist, unless another is chosen."""
    room, scenario = screen.room, screen.scenario
    voted = [policy for number in screen.room.closed_rounds for policy in screen.seat_view.approvals(number)]
    policies = [policy for policy in (*voted, *room.shortlist, room.on_show) if policy and policy != NO_AGREEMENT]
    parties = [each for each in briefed_parties(scenario.basin) if screen.leads or each == screen.country]
    if not policies or not parties:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {policy: policy_title(policy) for policy in policies}
        policy = choice(_("A briefing on"), titles, f"briefed-{len(room.rounds)}", width=200)
        for party in parties:
            download_button(
                plain(_("Briefing for {party}", party=party)),
                partial(briefing, screen.agenda.policies.front_of(policy), policy, scenario, party, room.baseline),
                f"briefing-{key_of(party)}-{policy}.html",
                key=f"briefing-{key_of(party)}",
            )
