"""The command line's response times, and how time and memory grow with the work."""

import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
from measure import median_s

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front

with tempfile.TemporaryDirectory() as folder:
    for command in (
        "--help",
        "evaluate compass",
        "evaluate compass --basin sari-2022",
        "replay compass 0",
        "compare compass mones emodps",
        "stress compass",
        "bargain compass rules",
        f"train --overwrite --out {folder}/front.json",
    ):
        run = partial(subprocess.run, [sys.executable, "-m", "nile", *command.split()], capture_output=True, check=True)
        print(f"nile {command.split(' --over')[0]}: {median_s(run, 3):.2f} s", flush=True)


def cost(policies: int, futures: int, months: int) -> np.ndarray:
    """Seconds and peak bytes to generate the futures and measure every indicator."""
    front = load_front("compass")
    front = replace(front, parameters=np.resize(front.parameters, (policies, front.form.parameter_count)), stamp=None)
    basin = load_basin().changed(horizon_months=months)

    def work() -> None:
        evaluate(front, load_scenario(basin, count=futures))

    seconds = median_s(work, 3)
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak_bytes])


base = cost(200, 100, 240)
for name, sizes in {"policies": (2000, 100, 240), "futures": (200, 1000, 240), "months": (200, 100, 2400)}.items():
    seconds, memory = cost(*sizes) / base
    print(f"Ten times the {name}: {seconds:.1f} times the time, {memory:.1f} times the memory")
