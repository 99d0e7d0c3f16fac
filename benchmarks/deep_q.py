"""DQN, and every algorithm on every problem.

python benchmarks/deep_q.py [sea] [pixels] [river] [table]
"""

import sys
import time
from itertools import product

import joblib
import numpy as np
import pandas as pd

from nile.basin.futures import Stream, generate
from nile.basin.scenario import load_scenario
from nile.environments.catalogue import raw_hypervolume, true_front
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.front import Front
from nile.fronts.quality import QualityScale
from nile.policies.wirings import published_rbf_form
from nile.search.pareto import hypervolume, non_dominated, scaled
from nile.simulation.environment import DiscreteNileEnv, NileEnv
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe
from nile.training.request import Request
from nile.training.train import train
from nile.units import Floats

SEAS = ("nile/DeepSeaTreasure3-v0", "nile/DeepSeaTreasure5-v0")
SIGNS = np.array([1, 1, 1, -1])


def points(front: Front) -> list[list[float]]:
    return sorted(front.table().to_numpy().tolist())


def sea() -> None:
    for name in SEAS:
        whole = true_front(name).tolist()
        for algorithm, wanted in (("dqn-tlo", whole), ("dqn-linear", [whole[0], whole[-1]])):
            exact, times = 0, []
            for seed in range(10):
                began = time.perf_counter()
                exact += points(train(name, Request(algorithm=algorithm, seed=seed))) == wanted
                times.append(time.perf_counter() - began)
            print(
                f"{name}, {algorithm}: exactly {wanted} in {exact} of 10 seeds; slowest {max(times):.1f} s", flush=True
            )


def pixels() -> None:
    front = train(
        "nile/DeepSeaTreasure3Image-v0",
        Request(algorithm="dqn-tlo"),
        watch=lambda search: search.latest_point()[2] > 494,
    )
    steps, seconds, _ = next(point for point in front.curve if point[2] == front.curve[-1][2])
    print(f"From pixels: {points(front)} after {steps:,} steps and {seconds:.0f} s", flush=True)


def _mean_costs(env: NileEnv, act) -> Floats:
    totals = np.zeros(4)
    for seed in range(100):
        env.reset(seed=seed)
        for _ in range(env.months):
            totals += env.step(act())[1]
    return env.objectives_of(totals / 100) * SIGNS


def river() -> None:
    """The shipped fronts beside releases that need no learning, all on the same 100 futures."""
    scenario, random = load_scenario(), np.random.default_rng(0)
    form, choosing = published_rbf_form(scenario.basin), DiscreteNileEnv(inflows=scenario.futures)
    constants = np.zeros((20_000, form.parameter_count))
    constants[:, :4] = random.uniform(0, 3000, (20_000, 4)) / [
        dam.largest_request_m3s for dam in scenario.basin.operated_dams
    ]
    simulator = Simulator(scenario.basin, form)
    best = constants[
        non_dominated(simulator.run(constants, generate(scenario.basin, 8, 0, Stream.TRAINING)).means() * SIGNS)
    ]
    costs = {name: (front := load_front(name)).costs(front.objectives) for name in shipped_fronts()} | {
        "random releases": np.array([_mean_costs(NileEnv(inflows=scenario.futures), lambda: random.random(4))]),
        "random choices": np.array([_mean_costs(choosing, lambda: random.integers(len(choosing.form.choices)))]),
        "the best of 20,000 constant releases": simulator.run(best, scenario.futures).means() * SIGNS,
        "every constant choice": np.array(
            [_mean_costs(choosing, lambda c=c: c) for c in range(len(choosing.form.choices))]
        ),
    }
    quality_scale, scale = (
        QualityScale(list(costs.values()), describe(scenario.basin, scenario.basin.objective_names)),
        scenario.basin.scale,
    )
    for name, each in costs.items():
        fixed = hypervolume(scaled(each, *np.array([scale.best, scale.worst]) * SIGNS))
        print(
            f"{name}: {quality_scale.measure(each).hypervolume:.3f} on the joint scale, {fixed:.3f} on the basin's",
            flush=True,
        )


def _volume(problem: str, algorithm: str, seconds: float, seed: int) -> float:
    front = train(problem, Request(algorithm=algorithm, seconds=seconds, seed=seed, size=50), jobs=1)
    return raw_hypervolume(problem, -front.costs(front.objectives))


def table() -> None:
    """The same time on one core for each, and three seeds. Two run at once."""
    budgets_s = {SEAS[1]: 3, "nile/MountainCar-v0": 8, "water-reservoir-v0": 5}
    runs = list(product(budgets_s, ("compass", "mones", "emodps", "dqn-tlo", "dqn-linear"), range(3)))
    volumes = joblib.Parallel(2)(joblib.delayed(_volume)(name, how, budgets_s[name], seed) for name, how, seed in runs)
    results = pd.Series(volumes, pd.MultiIndex.from_tuples(runs)).groupby(level=[0, 1], sort=False)
    print(results.agg(["median", "min", "max"]).round(3).to_string())


PARTS = {"sea": sea, "pixels": pixels, "river": river, "table": table}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
