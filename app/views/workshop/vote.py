"""The last two steps: the approval vote, and the record."""

import streamlit as st

from nile.reports.workshop import Record
from nile.workshop.documents import COUNTRIES, MOST_CHARACTERS

from ...widgets import acting, plain, reporting_errors, text_table
from .proposals import shortlist
from .scene import Scene


def vote(scene: Scene) -> None:
    room = scene.room
    if not room.is_voting:
        shortlist(scene)
        if scene.leads:
            st.button(
                f"Open round {len(room.rounds) + 1}",
                type="primary",
                on_click=acting(lambda: scene.seat.set_voting(True)),
            )
        elif not room.rounds:
            st.info("The facilitator will open the vote.")
        _results(scene)
        return
    st.subheader(f"Round {len(room.rounds)}", anchor=False)
    text_table(scene.agenda.comparison(room.rounds[-1].finalists), "finalists")
    if scene.is_delegation:
        _ballot(scene)
        return
    for column, country in zip(st.columns(len(COUNTRIES)), COUNTRIES, strict=True):
        column.metric(f"Ballots from {country}", scene.sight.turnout[country], border=True)
    if scene.leads:
        st.button("Close the round", type="primary", on_click=acting(lambda: scene.seat.set_voting(False)))


@st.fragment
def _ballot(scene: Scene) -> None:
    number = len(scene.room.rounds)
    with st.form(f"ballot-{number}"), reporting_errors():
        voter = st.text_input("Your name", max_chars=100, key="voter")
        approved = [
            name
            for name in scene.room.rounds[-1].finalists
            if st.checkbox(plain(f"I approve {name}"), key=f"{number}-{name}")
        ]
        dissent = st.text_area("Dissent, for the record", max_chars=MOST_CHARACTERS, key=f"dissent-{number}")
        replace = st.checkbox("Replace my earlier ballot", key=f"replace-{number}")
        st.caption("Ballots are secret while the round is open. Afterwards they are in the record, with your name.")
        if st.form_submit_button("Cast my ballot", type="primary"):
            scene.seat.vote(number, voter, approved, dissent, replace)
            st.success("Your ballot is in.")


def _results(scene: Scene) -> None:
    for number, held in reversed(list(enumerate(scene.room.rounds, 1))):
        if held.is_open:
            continue
        st.subheader(f"Round {number}", anchor=False)
        text_table(scene.sight.tally(number), f"tally-{number}")
        for ballot in scene.sight.ballots:
            if ballot.round == number and ballot.dissent:
                st.text(f"Dissent from \u2068{ballot.voter}\u2069 ({ballot.country}): \u2068{ballot.dissent}\u2069")
    if scene.sight.ballots:
        st.caption("Ballots that approve, of those cast. A country approves if more than half of its ballots do.")


def record(scene: Scene) -> None:
    seat, policies = scene.seat, scene.agenda.policies
    if scene.sight.role != "projector":
        with st.container(horizontal=True):
            page, workbook = (lambda: Record.of(seat, policies).page()), (lambda: Record.of(seat, policies).workbook())
            st.download_button(
                "Download the record", page, "record.html", "text/html", type="primary", on_click="ignore"
            )
            st.download_button("Download the workbook", workbook, "record.xlsx", on_click="ignore")
    if scene.room.is_voting:
        st.warning("A round is still open. Its ballots join the record when it is closed.")
    _results(scene)
    text_table(scene.agenda.comparison(scene.room.shortlist), "finalists")
