"""Work that takes many seconds, done in the background, one piece at a time, for all browsers."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import streamlit as st

from nile.fronts.front import Progress
from nile.language import _

from .widgets import reporting_errors

_WORKER, _STARTING = ThreadPoolExecutor(1), threading.Lock()
_LOOK_EVERY_S = 0.5


@dataclass
class _Job:
    title: str
    share: float = 0
    future: Future[object] = field(init=False)

    def report(self, share: float) -> None:
        self.share = share


_JOBS: dict[str, _Job] = {}


def start(name: str, title: str, work: Callable[[Progress], object]) -> None:
    """Unless it is under way. The work keeps its own result."""
    with _STARTING:
        if name not in _JOBS or _JOBS[name].future.done():
            job = _Job(title)
            job.future = _WORKER.submit(work, job.report)
            _JOBS[name] = job


def shows_progress(name: str) -> bool:
    """Whether it is under way. The page runs again when it ends, and then says if it failed."""
    if (job := _JOBS.get(name)) is None:
        return False
    if not job.future.done():
        _progress(job)
        return True
    with reporting_errors():
        job.future.result()
    return False


@st.fragment(run_every=_LOOK_EVERY_S)
def _progress(job: _Job) -> None:
    if job.future.done():
        st.rerun()
    st.progress(job.share, _(job.title))


def wait_for(name: str) -> None:
    """For a page that cannot go on without it. Leaving the page does not stop the work."""
    job, slot = _JOBS[name], st.empty()
    while not wait([job.future], _LOOK_EVERY_S).done:
        slot.progress(job.share, _(job.title))
    slot.empty()
    job.future.result()
