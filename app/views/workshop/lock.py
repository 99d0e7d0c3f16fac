"""A delegation's passphrase. The key that it yields lives in one browser session, so a reload locks the seat."""

from dataclasses import replace

import streamlit as st

from nile.errors import InputError
from nile.workshop.documents import GROUND_STEP, LINES_STEP
from nile.workshop.passphrase import LEAST_CHARACTERS
from nile.workshop.seat import Seat

from ... import access
from ...widgets import acting
from .scene import Scene

_PRIVATE_STATE = ("seat_key", "note", "further")


def with_key(seat: Seat) -> Seat:
    return replace(seat, key=st.session_state.get("seat_key"))


def _lock() -> None:
    for name in _PRIVATE_STATE:
        st.session_state.pop(name, None)


def button() -> None:
    hint = "Hides your red lines and notes on this device. Add a note that you have typed first."
    st.button("Lock our seat", help=hint, on_click=_lock)


def warn_of_plain_http() -> None:
    if not access.is_encrypted():
        st.warning(
            "This connection is plain HTTP, which is not encrypted. "
            "Anyone on this network can read passphrases, red lines and notes as they are sent."
        )


def form(scene: Scene) -> None:
    is_new, state = scene.country not in scene.sight.with_passphrase, st.session_state

    def submit() -> None:
        phrase = state.get("passphrase", "")
        if is_new and phrase != state.get("passphrase-again"):
            raise InputError("The two passphrases differ")
        state.seat_key = (scene.seat.set_passphrase(phrase) if is_new else scene.seat.unlock(phrase)).key

    is_needed = scene.room.step in (LINES_STEP, GROUND_STEP)
    with st.expander("Our red lines and notes are locked", expanded=is_needed, width=520):
        if not is_needed:  # those steps say so themselves
            warn_of_plain_http()
        with st.form("unlock", clear_on_submit=True, border=False):
            st.caption(
                f"Choose a passphrase of {LEAST_CHARACTERS} or more characters, and tell only your delegation. "
                "If it is lost, so are your red lines and notes."
                if is_new
                else "A reload or a restart locks the seat. A note that had not been added by then was not kept."
            )
            st.text_input("Passphrase", type="password", key="passphrase", autocomplete="off")
            if is_new:
                st.text_input("The same again", type="password", key="passphrase-again", autocomplete="off")
            st.form_submit_button("Set the passphrase" if is_new else "Unlock", type="primary", on_click=acting(submit))
