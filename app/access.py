"""Who is at this browser. It is worked out on the server, anew for every run."""

import os

import streamlit as st

from nile.language import _
from nile.workshop.seat import NotAllowed, Seat
from nile.workshop.sharing import SHARED, is_facilitator_key


def is_shared() -> bool:
    # Also when Streamlit has been told to listen elsewhere without --share.
    return bool(os.environ.get(SHARED)) or st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1")


def is_encrypted() -> bool:
    """False only when the room's network carries this dashboard as plain HTTP."""
    return not is_shared() or bool(st.get_option("server.sslCertFile"))


def key() -> str:
    """From the link. Changing pages empties the URL, so the browser's session remembers it."""
    st.session_state.key = st.query_params.get("key") or st.session_state.get("key", "")
    return st.session_state.key


def guest_seat() -> Seat | None:
    """A delegation's or the projector's seat, or None for the facilitator. Anyone else is refused."""
    if "." in key():
        return Seat.at_link(key())
    if is_shared() and not is_facilitator_key(key()):
        raise NotAllowed(_("This dashboard is open by link only. Ask the facilitator for yours"))
    return None
