"""The last two steps: the approval vote, and the record."""

from functools import partial

import streamlit as st

from nile.basin.fields import key_of
from nile.decisions.stakes import briefed_parties
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, listed, named, plural
from nile.reports.briefing import briefing
from nile.reports.workshop import Record

from ...downloads import download_button
from ...widgets import acting, choice, plain
from . import showing
from .proposals import shortlist
from .scene import Scene


def vote(scene: Scene) -> None:
    room = scene.room
    if not room.is_voting:
        if scene.leads:
            shortlist(scene)
            open_round = acting(partial(scene.seat.set_voting, True, scene.agenda.policies))
            st.button(_("Open round {number}", number=len(room.rounds) + 1), type="primary", on_click=open_round)
        elif not room.rounds:
            scene.board.say(_("The facilitator will open the vote."))
        _results(scene)
        _not_yet_voted_on(scene)
    elif not scene.is_delegation:
        scene.board.say(_("Round {number}", number=len(room.rounds)), "heading")
        turnout = scene.sight.turnout.items()
        scene.board.cards([(named(each), plural("{count} ballot", "{count} ballots", cast)) for each, cast in turnout])
        if scene.leads:
            st.button(_("Close the round"), type="primary", on_click=acting(lambda: scene.seat.set_voting(False)))
        numbers(scene, len(room.rounds))


def numbers(scene: Scene, number: int) -> None:
    minute, room = scene.round_minute(number), scene.room
    showing.minute_table(scene, minute, f"finalists-{number}")
    if (minute.scenario, minute.baseline) != (room.scenario, room.baseline):
        scene.board.say(
            _("These are the numbers that the round opened with. The assumptions have changed since."), "aside"
        )


def _closed_rounds(scene: Scene) -> list[int]:
    """The latest first."""
    return [number for number, held in reversed(list(enumerate(scene.room.rounds, 1))) if not held.is_open]


def _results(scene: Scene) -> None:
    board = scene.board
    for number in _closed_rounds(scene):
        board.new_page()
        board.say(_("Round {number}", number=number), "heading")
        if approved := scene.sight.approved_by_all(number):
            board.say("", "good", _("Every country approves {policies}.", policies=listed(map(policy_title, approved))))
        else:
            board.say(_("Amend the text, and vote again."), "warning", _("No finalist has every country's approval."))
        board.table(scene.once(("tally", number), partial(scene.sight.tally, number)), f"tally-{number}", repeated=0)
        board.say(
            _("Ballots that approve, of those cast. A country approves if more than half of its ballots do."), "aside"
        )
        for ballot in scene.sight.ballots:
            if ballot.round == number and ballot.dissent:
                voter = f"\u2068{ballot.voter}\u2069"
                board.say(
                    ballot.dissent, lead=_("Dissent from {voter} ({country}):", voter=voter, country=ballot.country)
                )
        numbers(scene, number)


def _not_yet_voted_on(scene: Scene, for_the_record: bool = False) -> None:
    room = scene.room
    if not set(room.shortlist) <= {name for each in room.rounds for name in each.finalists}:
        scene.board.say(_("The shortlist, not yet put to a vote"), "heading")
        showing.comparison(scene, room.shortlist, "finalists")
        if for_the_record and scene.leads:
            scene.keep(scene.once(("shortlist", room.shortlist), partial(scene.agenda.finalists, "shortlist")))


def record(scene: Scene) -> None:
    if not scene.is_projector:
        scene.board.add(partial(_downloads, scene), 0)
    if scene.room.is_voting:
        scene.board.say(_("A round is still open. Its ballots join the record when it is closed."), "warning")
    _results(scene)
    _not_yet_voted_on(scene, for_the_record=True)
    for number in _closed_rounds(scene)[:1]:
        minute = scene.round_minute(number)
        for policy in scene.sight.approved_by_all(number):
            if policy in minute.rules:
                scene.board.new_page()
                scene.board.say(_("The text of {policy}", policy=policy_title(policy)), "heading")
                scene.board.clauses(minute.rules[policy], scene.scenario_named(minute.scenario).basin)
    if not scene.room.rounds and not scene.room.shortlist:
        scene.board.say(_("Nothing has been put to a vote."))


def _downloads(scene: Scene) -> None:
    seat = scene.seat
    with st.container(horizontal=True):
        download_button(_("Download the record"), lambda: Record.of(seat).page(), "record.html", type="primary")
        download_button(_("Download the workbook"), lambda: Record.of(seat).workbook(), "record.xlsx")
    _briefings(scene)


def _briefings(scene: Scene) -> None:
    """On the most widely approved finalist, unless another is chosen."""
    room, scenario = scene.room, scene.scenario
    voted = [policy for number in _closed_rounds(scene) for policy in scene.sight.approvals(number)]
    policies = [policy for policy in (*voted, *room.shortlist, room.on_show) if policy and policy != NO_AGREEMENT]
    parties = [each for each in briefed_parties(scenario.basin) if scene.leads or each == scene.country]
    if not policies or not parties:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {policy: policy_title(policy) for policy in policies}
        policy = choice(_("A briefing on"), titles, f"briefed-{len(room.rounds)}", width=200)
        for party in parties:
            download_button(
                plain(_("Briefing for {party}", party=party)),
                partial(briefing, scene.agenda.policies.front_of(policy), policy, scenario, party, room.baseline),
                f"briefing-{key_of(party)}-{policy}.html",
                key=f"briefing-{key_of(party)}",
            )
