"""Large stress tests, each timed in a process of its own so that its peak memory can be read."""

import subprocess
import sys
import time

import numpy as np
import psutil
from measure import median_s, reference

from nile.basin.futures import generate
from nile.basin.scenario import load_scenario
from nile.decisions.stress import Study
from nile.fronts.files import load_front
from nile.simulation.rollout import Simulator


def peak_mb() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def sari() -> None:
    front, scenario = load_front(reference("sari-2022/baseline_results.csv")), load_scenario()
    study = Study(front, front.policies[::60])
    seconds = median_s(lambda: study.sampled(scenario, 5000))
    print(f"{len(study.policies)} policies in 5,000 sampled futures: {seconds:.2f} s")


def million() -> None:
    front, basin = load_front(reference("sari-2022/baseline_results.csv")), load_scenario().basin
    parameters = np.resize(np.vstack([front.parameters, load_front("emodps").parameters]), (1000, 164))
    began = time.perf_counter()
    Simulator(basin, front.form).run(parameters, generate(basin, 1000))
    print(f"1,000 RBF policies in 1,000 futures: {time.perf_counter() - began:.1f} s, {peak_mb():.0f} MB")


def command() -> None:
    policies = [f"--policy={row}" for row in range(0, 340, 60)]
    words = [
        sys.executable,
        "-m",
        "nile",
        "stress",
        reference("sari-2022/baseline_results.csv"),
        *policies,
        "--sample=5000",
    ]
    seconds = median_s(lambda: subprocess.run(words, capture_output=True, check=True), 3)
    print(f"The first through nile stress: {seconds:.2f} s")


PARTS = {"sari": sari, "million": million, "command": command}
if len(sys.argv) > 1:
    PARTS[sys.argv[1]]()
else:
    for part in PARTS:
        subprocess.run([sys.executable, __file__, part], check=True)
