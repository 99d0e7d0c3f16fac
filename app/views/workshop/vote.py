"""The last two steps: the approval vote, and the record."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from nile.errors import InputError
from nile.reports.workshop import Record
from nile.workshop.documents import MOST_CHARACTERS

from ...downloads import download_button
from ...widgets import acting, plain, text_table
from .proposals import shortlist
from .scene import Scene


def vote(scene: Scene) -> None:
    room = scene.room
    if not room.is_voting:
        shortlist(scene)
        if scene.leads:
            open_round = acting(partial(scene.seat.set_voting, True, scene.agenda.policies))
            st.button(f"Open round {len(room.rounds) + 1}", type="primary", on_click=open_round)
        elif not room.rounds:
            st.info("The facilitator will open the vote.")
        _results(scene)
    elif not scene.is_delegation:
        _finalists(scene, len(room.rounds))
        scene.by_country(scene.sight.turnout, "Ballots from {}")
        if scene.leads:
            st.button("Close the round", type="primary", on_click=acting(lambda: scene.seat.set_voting(False)))


def _numbers(scene: Scene, number: int) -> None:
    minute, room = scene.seat.round_minute(number), scene.room
    text_table(minute.written(), f"finalists-{number}")
    if (minute.scenario, minute.baseline) != (room.scenario, room.baseline):
        st.caption("These are the numbers that the round opened with. The assumptions have changed since.")


def _finalists(scene: Scene, number: int) -> None:
    with st.container():  # one element, so that the form below keeps its place
        st.subheader(f"Round {number}", anchor=False)
        _numbers(scene, number)


@dataclass
class _Device:
    """What one browser has done in one round."""

    cast: int = 0
    refusal: str = ""


def _forget(devices: dict[int, _Device], rounds: list[int]) -> None:
    for number in rounds:
        devices.pop(number, None)


def ballot(scene: Scene) -> None:
    """On every step while a round is open, and afterwards a word to the devices that had it."""
    devices, number = st.session_state.setdefault("ballots", {}), len(scene.room.rounds)
    with st.container(key="notice-closed"):
        closed = [each for each in devices if each < number or not scene.room.is_voting]
        if closed:
            cast = devices[closed[-1]].cast
            st.warning(
                f"Round {closed[-1]} is closed, with {cast or 'no'} ballot{'s' if cast > 1 else ''} cast from this "
                "screen. Whatever was filled in but not cast has not been counted."
            )
            st.button("Understood", on_click=partial(_forget, devices, closed))
    if scene.room.is_voting:
        _finalists(scene, number)
        _form(scene, devices.setdefault(number, _Device()))


@st.fragment
def _form(scene: Scene, device: _Device) -> None:
    number, finalists, state = len(scene.room.rounds), scene.room.rounds[-1].finalists, st.session_state
    turn = device.cast
    key = f"ballot-{number}-{turn}"  # a new one empties the form for the next voter

    def cast() -> None:
        if turn != device.cast:  # a second click
            return
        approved = [name for name in finalists if state.get(f"{key}-approve-{name}")]
        voter, dissent = state.get(f"{key}-voter", ""), state.get(f"{key}-dissent", "")
        try:
            scene.seat.vote(number, voter, approved, dissent, state.get(f"{key}-replace", False))
        except InputError as error:
            device.refusal = str(error)
        else:
            device.cast, device.refusal = turn + 1, ""

    with st.form(key):
        st.text_input("Your name", max_chars=100, key=f"{key}-voter", autocomplete="off")
        for name in finalists:
            st.checkbox(plain(f"I approve {name}"), key=f"{key}-approve-{name}")
        st.text_area("Dissent, for the record", max_chars=MOST_CHARACTERS, key=f"{key}-dissent")
        st.checkbox("Replace my earlier ballot", key=f"{key}-replace")
        st.caption("Ballots are secret while the round is open. Afterwards they are in the record, with your name.")
        st.form_submit_button("Cast my ballot", type="primary", on_click=cast)
        if device.refusal:
            st.error(plain(device.refusal))
        elif device.cast:
            st.success(f"Your ballot is in, number {device.cast} from this screen. The form is free for a colleague.")


def _results(scene: Scene) -> None:
    for number, held in reversed(list(enumerate(scene.room.rounds, 1))):
        if held.is_open:
            continue
        st.subheader(f"Round {number}", anchor=False)
        text_table(scene.sight.tally(number), f"tally-{number}")
        st.caption("Ballots that approve, of those cast. A country approves if more than half of its ballots do.")
        _numbers(scene, number)
        for ballot in scene.sight.ballots:
            if ballot.round == number and ballot.dissent:
                voter, country, dissent = (
                    f"\u2068{text}\u2069" for text in (ballot.voter, ballot.country, ballot.dissent)
                )
                st.text(f"Dissent from {voter} ({country}): {dissent}")


def record(scene: Scene) -> None:
    seat, room = scene.seat, scene.room
    if not scene.is_projector:
        with st.container(horizontal=True):
            download_button("Download the record", lambda: Record.of(seat).page(), "record.html", type="primary")
            download_button("Download the workbook", lambda: Record.of(seat).workbook(), "record.xlsx")
    if room.is_voting:
        st.warning("A round is still open. Its ballots join the record when it is closed.")
    _results(scene)
    if not set(room.shortlist) <= {name for each in room.rounds for name in each.finalists}:
        st.subheader("The shortlist, not yet put to a vote", anchor=False)
        minute = scene.once(("shortlist", room.shortlist), partial(scene.agenda.finalists, "shortlist"))
        scene.show(minute, "finalists")
