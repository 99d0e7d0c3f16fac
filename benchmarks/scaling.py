"""How time and memory grow with the work, and what `nile evaluate` adds to the kernel for each further episode."""

import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from measure import median_s, reference

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.basin.schema import Basin
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, save_front
from nile.fronts.front import Front
from nile.rules.rule import Rule
from nile.simulation.rollout import Simulator


def many(policies: int) -> Front:
    front = load_front("compass")
    parameters = np.resize(front.parameters, (policies, front.form.parameter_count))
    return replace(front, parameters=parameters, values={}, stamp=None)


def with_parts(count: int) -> Basin:
    """The practice river's first inflow and dam, and districts below them."""
    inflow, dam = load_basin("practice-river").river[:2]
    fields = {"kind": "district", "country": "Below", "demand_mcm": [100 / count] * 12}
    river = [inflow, dam.changed(flows_into=None), *({"name": f"Fields {each}", **fields} for each in range(count - 2))]
    return Basin.checked({"name": "long-river", "river": river}, "basin")


def rules(dam: str, clauses: int) -> Front:
    def rule(offset: int) -> Rule:
        return Rule(clauses=[{"kind": "power", "dam": dam, "mw": 20 + offset + each} for each in range(clauses)])

    return Front.of_rules("rules", [rule(offset) for offset in range(200)])


def cost(front: Front, basin: Basin, futures: int = 100) -> np.ndarray:
    """Seconds and peak bytes to generate the futures and measure every indicator."""

    def work() -> None:
        evaluate(front, load_scenario(basin, count=futures))

    seconds = median_s(work, 3)
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak_bytes])


def growth() -> None:
    nile, usual = load_basin(), many(200)
    base, dam = cost(usual, nile), with_parts(5).dams[0].name
    ratios = {
        "policies": cost(many(2000), nile) / base,
        "futures": cost(usual, nile, 1000) / base,
        "months": cost(usual, nile.changed(horizon_months=2400)) / base,
        "parts": cost(rules(dam, 1), with_parts(50)) / cost(rules(dam, 1), with_parts(5)),
        "clauses": cost(rules("GERD", 30), nile) / cost(rules("GERD", 3), nile),
    }
    for name, (seconds, memory) in ratios.items():
        print(f"Ten times the {name}: {seconds:.1f} times the time, {memory:.1f} times the memory")


def overhead() -> None:
    """On one core, with a file of 100 traces."""
    inflows, counts, command_s = reference("wheeler-2018/baseline.csv.gz"), (100, 500), []
    scenario = load_scenario(inflows=inflows)
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            save_front(many(count), path := Path(folder, f"many{count}.json"))
            command = [sys.executable, "-m", "nile", "evaluate", path, "--inflows", inflows, "--jobs", "1"]
            command_s.append(median_s(partial(subprocess.run, command, capture_output=True, check=True), 3))
    front = many(counts[1] - counts[0])
    kernel_s = median_s(partial(Simulator(scenario.basin, front.form).run, front.parameters, scenario.futures, 1), 3)
    print(
        f"nile evaluate, each further episode: {(command_s[1] - command_s[0]) / kernel_s:.2f} times the kernel's time"
    )


growth()
overhead()
