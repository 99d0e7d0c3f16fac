"""Makes each of a browser's actions take effect once, whole, and in its order.

At a new action Streamlit stops the run under way, even inside a callback, and starts another beside it. The stopped
callback is never called again, so an edit would be lost whenever the next action came soon after it. And a poll that
leaves between a click and the click's own message carries the click too, which would then count twice.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState

_call_back = SafeSessionState.on_script_will_rerun
_request_rerun = AppSession.request_rerun
_JOINING = threading.Lock()
_last_in_line: dict[str, threading.Event] = {}
"""By session: set when its latest run's callbacks are over."""


@contextmanager
def _in_line(runner: Any) -> Iterator[None]:
    session, done = runner._session_id, threading.Event()
    with _JOINING:
        runner._maybe_handle_execution_control_request()  # a run that is already replaced must not follow its successor
        ahead, _last_in_line[session] = _last_in_line.get(session), done
    try:
        if ahead:
            ahead.wait()
        yield
    finally:
        done.set()
        with _JOINING:
            if _last_in_line.get(session) is done:
                del _last_in_line[session]


def _call_back_to_the_end(state: Any, *arguments: Any, **options: Any) -> None:
    runner = state._yield_callback.__self__
    with _in_line(runner):
        runner._execing = False  # only while this is true does a runner heed a request to stop
        try:
            if not getattr(get_script_run_ctx(), "fragment_ids_this_run", None):
                st.session_state.actions = actions_so_far() + 1
            _call_back(state, *arguments, **options)
        finally:
            runner._execing = True


def _request_without_early_clicks(session: AppSession, client_state: ClientState | None) -> None:
    if client_state is not None and client_state.is_auto_rerun:
        widgets = client_state.widget_states.widgets
        for click in [each for each in widgets if "trigger" in str(each.WhichOneof("value"))]:
            widgets.remove(click)
    _request_rerun(session, client_state)


def actions_so_far() -> int:
    """How often this browser has asked for the whole page. The room's news and a job's end draw it again unasked."""
    return st.session_state.get("actions", 0)


def install() -> None:
    AppSession.request_rerun = _request_without_early_clicks  # type: ignore[method-assign,assignment]
    SafeSessionState.on_script_will_rerun = _call_back_to_the_end  # type: ignore[method-assign,assignment]
