"""Makes a browser's actions take effect whole, and in their order.

At a new action Streamlit stops the run under way, even inside a callback, and starts another beside it. The stopped
callback is never called again, so an edit would be lost whenever the next click, or a poll, came soon after it.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SafeSessionState

_call_back = SafeSessionState.on_script_will_rerun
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


def actions_so_far() -> int:
    """How often this browser has asked for the whole page. The room's news and a job's end draw it again unasked."""
    return st.session_state.get("actions", 0)


def let_callbacks_finish() -> None:
    SafeSessionState.on_script_will_rerun = _call_back_to_the_end  # type: ignore[method-assign,assignment]
