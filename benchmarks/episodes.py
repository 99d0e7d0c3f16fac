"""Time per 240-month episode on one core, beside morl4water and Pywr.

python benchmarks/episodes.py PEERS_PYTHON, where that Python has benchmarks/peers/requirements.txt installed.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
from measure import median_s, reference

from nile.basin.files import shipped_basins
from nile.basin.scenario import load_scenario
from nile.fronts.files import load_front, shipped_fronts
from nile.simulation.rollout import Simulator


def peer(script: str, *arguments: object) -> tuple[str, float]:
    command = [sys.argv[1], Path(__file__).parent / "peers" / script, *map(str, arguments)]
    result = json.loads(subprocess.check_output(command).splitlines()[-1])
    return result["peer"], result["seconds_per_episode"]


peers = dict([peer("morl4water_nile.py"), peer("pywr_nile.py", shipped_basins()["eastern-nile"])])
for name, seconds in peers.items():
    print(f"{name}: {seconds * 1e3:,.1f} ms")

eastern, published = load_scenario(), load_front(reference("sari-2022/baseline_results.csv"))
cases = [(load_front(name), eastern) for name in shipped_fronts()]
cases += [(published, eastern), (published, load_scenario("sari-2022", reference("sari-2022/inflows.csv")))]
for front, scenario in cases:
    run = partial(Simulator(scenario.basin, front.form).run, front.parameters, scenario.futures, jobs=1)
    seconds = median_s(run) / len(front) / len(scenario.futures)
    print(f"{front.name} ({front.form.family}) in a batch on {scenario.label}: {seconds * 1e6:.1f} µs")

env = gymnasium.make("nile/EasternNile-v0")
actions = np.random.default_rng(0).uniform(0, 0.4, (240, 4)).astype(np.float32)


def episode() -> None:
    env.reset()
    for action in actions:
        env.step(action)


seconds = median_s(episode, 200)
ratios = ", ".join(f"{theirs / seconds:,.0f} times {name}" for name, theirs in peers.items())
print(f"Gymnasium environment: {seconds * 1e3:.2f} ms, or {seconds / 240 * 1e6:.1f} µs a step; {ratios}")
