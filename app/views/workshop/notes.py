"""A delegation's notes. They are added one by one, since two devices that edit one text overwrite each other."""

from functools import partial

import streamlit as st

from nile.language import _
from nile.workshop.documents import MOST_CHARACTERS

from ...widgets import acting, drawer, show_pending_error
from . import device, position
from .screen import Screen


def notes(screen: Screen) -> None:
    def has_any() -> bool:
        return bool(screen.seat_view.positions[screen.country].notes or screen.seat.unsent(device.secret()).note)

    drawer(_("Our notes"), "notes", partial(_notes, screen), has_any)


def _notes(screen: Screen) -> None:
    saved = st.container(gap="xsmall")  # one element, so that the box below keeps its place and what is being typed
    for note in dict.fromkeys(screen.seat_view.positions[screen.country].paragraphs):
        with saved.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(note, width="stretch")
            remove = acting(partial(screen.seat.remove_note, note))
            st.button(_("Remove"), key=f"note-{hash(note)}", type="tertiary", on_click=remove)
    _new_note(screen)
    position.reveal(screen, "notes_revealed", _("Show our notes to everyone"))


@st.fragment
def _new_note(screen: Screen) -> None:
    state, seat = st.session_state, screen.seat
    turn = state.setdefault("notes_added", 0)
    key = f"new-note-{turn}"  # a new one empties the field

    def keep() -> None:
        if turn == state.notes_added:
            seat.keep_unsent(device.secret(), note=state.get(key, ""))

    def add() -> None:
        if turn == state.notes_added:  # not a second click
            seat.add_note(state.get(key, ""))
            seat.keep_unsent(device.secret(), note="")
            state.notes_added += 1

    with st.container():
        device.typing(_("A new note"), seat.unsent(device.secret()).note, key, acting(keep), MOST_CHARACTERS)
    st.button(_("Add the note"), f"add-{key}", on_click=acting(add))
    with st.container(key="notice-note"):
        show_pending_error()
