"""A delegation's passphrase. The key that it yields lives in one browser session, so a reload locks the seat."""

from dataclasses import replace

import streamlit as st

from nile.errors import InputError
from nile.language import _
from nile.workshop.documents import GROUND_STEP, LINES_STEP
from nile.workshop.passphrase import LEAST_CHARACTERS
from nile.workshop.seat import Seat

from ... import access
from ...widgets import acting
from .screen import Screen

_PRIVATE_STATE = ("seat_key", "further", "open_drawers")


def with_key(seat: Seat) -> Seat:
    return replace(seat, key=st.session_state.get("seat_key"))


def _lock() -> None:
    for name in _PRIVATE_STATE:
        st.session_state.pop(name, None)


def button() -> None:
    st.button(_("Lock our seat"), help=_("Hides your red lines and notes on this device."), on_click=_lock)


def warn_of_plain_http(screen: Screen) -> None:
    if not access.is_encrypted():
        warning = _(
            "This connection is plain HTTP, which is not encrypted. "
            "Anyone on this network can read passphrases, red lines and notes as they are sent."
        )
        screen.board.say(warning, "warning")


def form(screen: Screen) -> None:
    is_new, state = screen.country not in screen.seat_view.with_passphrase, st.session_state

    def submit() -> None:
        phrase = state.get("passphrase", "")
        if is_new and phrase != state.get("passphrase-again"):
            raise InputError(_("The two passphrases differ"))
        state.seat_key = (screen.seat.set_passphrase(phrase) if is_new else screen.seat.unlock(phrase)).key

    is_needed = screen.room.step in (LINES_STEP, GROUND_STEP)
    with st.expander(_("Our red lines and notes are locked"), expanded=is_needed, width=520):
        with st.container(key="notice-plain-http"):
            if not is_needed:  # those steps say so themselves
                warn_of_plain_http(screen)
        with st.form("unlock", clear_on_submit=True, border=False):
            if is_new:
                advice = _(
                    "Choose a passphrase of {least} or more characters, and tell only your delegation. "
                    "If it is lost, so are your red lines and notes.",
                    least=LEAST_CHARACTERS,
                )
            else:
                advice = _("A reload or a restart locks the seat. Unlock it to see which policies keep your lines.")
            st.caption(advice)
            st.text_input(_("Passphrase"), type="password", key="passphrase", autocomplete="off")
            if is_new:
                st.text_input(_("The same again"), type="password", key="passphrase-again", autocomplete="off")
            label = _("Set the passphrase") if is_new else _("Unlock")
            st.form_submit_button(label, type="primary", on_click=acting(submit))
