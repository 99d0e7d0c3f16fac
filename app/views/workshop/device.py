"""Text that a delegate has typed but not yet sent. A cookie tells one device's from another's."""

import re
import secrets
from collections.abc import Callable

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_COOKIE = "nile-device"
_MONTH_S = 30 * 86_400
_SHORT_TEXT = 40
_pending: set[str] = set()
"""Secrets that this server has just handed out. No other can be planted in a browser."""


def secret() -> str:
    state = st.session_state
    if "device" not in state:
        known = str(st.context.cookies.get(_COOKIE, ""))
        state.device = known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)
        if state.device != known:
            _pending.add(state.device)
    return state.device


def introduce() -> None:
    """A script cannot set a cookie, but the answer to a picture's request can."""
    if secret() in _pending:
        st.html(f'<img hidden alt="" src="/device/{secret()}">')


def typing(label: str, text: str, key: str, keep: Callable[[], None], most: int) -> None:
    """Only a field of one line reports as it is typed in, so a long text is repeated below it."""
    typed = st.text_input(label, text, most, key, autocomplete="off", on_change=keep, live="400ms")
    if typed and len(typed) > _SHORT_TEXT:
        st.text(typed)


def _remember(request: Request) -> Response:
    response = Response(status_code=204, headers={"Cache-Control": "no-store"})
    if (device := request.path_params["secret"]) in _pending:
        _pending.discard(device)
        response.set_cookie(_COOKIE, device, max_age=_MONTH_S, httponly=True, samesite="lax")
    return response


ROUTES = [Route("/device/{secret}", _remember)]
