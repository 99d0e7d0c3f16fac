"""Keeps a fragment's timer going in the browser."""

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx


def renew_timer(every_s: float) -> None:
    """Call it inside a fragment with `run_every`. A browser whose timer is running ignores it.

    A full run stops the browser's timers and sets them again. If a late poll arrives just as that run ends, Streamlit
    drops the run's last messages, and the screen would never poll again.
    """
    context = get_script_run_ctx()
    if context and context.fragment_ids_this_run and (fragment := ThreadState.get().fragment_id):
        message = ForwardMsg()
        message.auto_rerun.interval, message.auto_rerun.fragment_id = every_s, fragment
        context.enqueue(message)
