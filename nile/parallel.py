"""Tasks spread over cores, or over a cluster, by joblib."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import joblib
from joblib.parallel import BACKENDS, get_active_backend

from nile.compiled import SOURCE_DIGEST
from nile.errors import InputError

Result = TypeVar("Result")
ALL_CORES = -1
_cores = cache(joblib.cpu_count)  # it reads files each time


@cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    """By process, because a forked child does not inherit threads."""
    return ThreadPoolExecutor(count)


class _LastingThreads(joblib.ParallelBackendBase):
    """joblib's own starts new threads for each call and polls them every 10 ms, as long as a round of search takes."""

    uses_threads = supports_sharedmem = True
    supports_retrieve_callback = False

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        future = _threads(self.effective_n_jobs(self.parallel.n_jobs), os.getpid()).submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result(self, out: Future[Any], timeout: float | None = None) -> Any:
        return out.result(timeout)


def _backend(processes: bool = False) -> Any:
    # Kernels release the interpreter lock, so threads are enough unless the caller has chosen another backend.
    chosen, _ = get_active_backend(prefer="processes" if processes else "threads")
    return _LastingThreads() if type(chosen) is BACKENDS["threading"] else chosen


def worker_count(jobs: int) -> int:
    if jobs == 0:
        raise InputError("jobs must be 1 or more, or -1 for every core")
    return max(1, int(_backend().effective_n_jobs(jobs)))


def run_tasks(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int, processes: bool = False
) -> list[Result]:
    """Results in the order of the tasks. `processes` is for tasks that hold the interpreter lock."""
    if len(tasks) == 1:
        return [function(*tasks[0])]
    # A terminal sends Ctrl+C to worker processes too, but what it means is for the caller to decide.
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)} if processes else {}
    parallel = joblib.Parallel(n_jobs=jobs, backend=_backend(processes), pre_dispatch="all", batch_size=1, **deaf)
    return list(parallel(joblib.delayed(_call)(function, task) for task in tasks))


def _call(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    # Dask's backend moves loose arrays to one worker, and they die with it. Inside a tuple they stay with the
    # scheduler, which can then run the task again elsewhere.
    return function(*arguments)


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Within this, rollouts run on the Dask cluster at that address. None changes nothing."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('a cluster needs Dask. In the project\'s folder, run: pip install -e ".[cluster]"') from error
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        if not client.nthreads():
            raise InputError(f"{scheduler}: the cluster has no workers")
        # Kernels of another version would misread our arrays, and give wrong numbers without any error.
        versions = client.run(lambda: import_module("nile.compiled").SOURCE_DIGEST, on_error="return")
        if any(version != SOURCE_DIGEST for version in versions.values()):
            raise InputError(f"{scheduler}: every worker needs the same version of Nile as this machine")
        yield
