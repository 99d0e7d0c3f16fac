"""Tasks spread over cores, or over a cluster, by joblib."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib
from joblib.parallel import ThreadingBackend, get_active_backend

from nile.errors import InputError

Result = TypeVar("Result")
ALL_CORES = -1


class _WaitingThreads(ThreadingBackend):
    """Blocks on each result. By default joblib polls every 10 ms, which is as long as a round of search."""

    supports_retrieve_callback = False


def _backend() -> Any:
    # Kernels release the interpreter lock, so threads are enough unless the caller has chosen another backend.
    chosen, _ = get_active_backend(prefer="threads")
    return _WaitingThreads() if isinstance(chosen, ThreadingBackend) else chosen


def worker_count(jobs: int) -> int:
    if jobs == 0:
        raise InputError("jobs must be 1 or more, or -1 for every core")
    return int(_backend().effective_n_jobs(jobs))


def run_tasks(function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int) -> list[Result]:
    """Results in the order of the tasks."""
    if len(tasks) == 1:
        return [function(*tasks[0])]
    parallel = joblib.Parallel(n_jobs=jobs, backend=_backend(), pre_dispatch="all", batch_size=1)
    return list(parallel(joblib.delayed(function)(*task) for task in tasks))
