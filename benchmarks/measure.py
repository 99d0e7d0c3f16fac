"""What the benchmarks share."""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path


def median_s(work: Callable[[], object], repeats: int = 7) -> float:
    """The median wall time, after one run that loads or compiles the kernels."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def reference(name: str) -> Path:
    folder = os.environ.get("NILE_REFERENCE_DATA")
    if not folder:
        raise SystemExit("Set NILE_REFERENCE_DATA to the folder of published data; see docs/measurements.md")
    return Path(folder) / name
