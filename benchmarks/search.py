"""The searches against each other, against pymoo and against the published front. No seed here was used for tuning.

python benchmarks/search.py [default] [pymoo] [forms] [published] [traces] [time]
"""

import statistics
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import pymoo.core.problem
from measure import reference
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.population import Population

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario, load_scenario
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.front import Front
from nile.fronts.quality import QualityScale, coverage
from nile.objective import signs
from nile.search.loop import Search
from nile.search.pareto import hypervolume, scaled
from nile.search.problem import Problem
from nile.training.request import Request
from nile.training.train import train
from nile.units import Floats

SEEDS = range(5)
OLD = load_scenario(Path(__file__).parents[1] / "tests/fixtures/eastern-nile-0.2.0.toml")


def summary(values: list[float]) -> str:
    return f"{statistics.median(values):.3f} ({min(values):.3f})"


def volume(front: Front, scenario: Scenario) -> float:
    scale = np.array([scenario.basin.scale.best, scenario.basin.scale.worst]) * signs(front.objectives)
    return hypervolume(scaled(front.costs(front.objectives), *scale))


def volumes(episodes: int, optimiser=None, **settings) -> str:
    """On 0.2.0's basin, its scale and the 100 futures that users see: the median and the worst of the seeds."""

    def one(seed: int) -> float:
        request = Request(seed=seed, **settings)
        request = request.changed(evaluations=episodes // request.future_count)
        return volume(train(OLD, request, jobs=1, optimiser=optimiser and optimiser()), OLD)

    return summary(joblib.Parallel(n_jobs=-1)(joblib.delayed(one)(seed) for seed in SEEDS))


def default() -> None:
    for episodes in (400_000, 200_000, 100_000):
        print(f"Compass, {episodes:,} episodes: {volumes(episodes)}", flush=True)


class SmsEmoa:
    """pymoo's SMS-EMOA in our loop, so that it has the same form, simulator, archive and pruning as Compass."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not search.rounds:
            first = Population.new(X=problem.space.draw(128, random))
            lower, upper = problem.bounds
            space = pymoo.core.problem.Problem(n_var=len(lower), n_obj=4, xl=lower, xu=upper)
            self.algorithm = SMSEMOA(pop_size=128, sampling=first)
            self.algorithm.setup(space, seed=search.seed, termination=("n_eval", 10**9))
        self.asked = self.algorithm.ask()
        return self.asked.get("X")

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        self.algorithm.tell(infills=self.asked.set("F", costs))


def against_pymoo() -> None:
    print(f"SMS-EMOA, 400,000 episodes: {volumes(400_000, SmsEmoa, futures=8)}", flush=True)


def forms() -> None:
    for algorithm in ("compass", "mones", "emodps"):
        cells = [volumes(100_000, algorithm=algorithm, policy=form) for form in ("network", "rbf", "published-rbf")]
        print(f"| `{algorithm}` | {' | '.join(cells)} |", flush=True)


def published() -> None:
    sari = load_scenario("sari-2022", reference("sari-2022/inflows.csv"))
    theirs = load_front(reference("sari-2022/baseline_results.csv"))
    fronts = [train(sari, Request(evaluations=50_000, seed=seed)) for seed in SEEDS]
    print("Hypervolume:", summary([volume(front, sari) for front in fronts]))
    print(
        "Dominated:",
        summary([coverage(front.costs(front.objectives), theirs.costs(front.objectives)) for front in fronts]),
    )


def traces() -> None:
    """The shipped fronts were trained for 20 years, and the traces last 50."""
    fronts, scenarios = (
        [load_front(name) for name in ("compass", "rules", "mones", "emodps")],
        {"generated": load_scenario()},
    )
    for name in ("baseline", "persistent"):
        whole = load_scenario(inflows=reference(f"wheeler-2018/{name}.csv.gz"))
        cut = Scenario.of(whole.basin, Futures.recorded(whole.futures.flows_m3s[:, :240], 2018, name))
        scenarios |= {f"{name}, first 20 years": cut, f"{name}, 50 years": whole}
    for title, scenario in scenarios.items():
        costs = [evaluate(front, scenario, scenario.basin.objective_names).costs(front.objectives) for front in fronts]
        quality_scale = QualityScale(costs, fronts[0].objectives)
        print(f"| {title} | {' | '.join(f'{quality_scale.measure(each).hypervolume:.3f}' for each in costs)} |")


def wall_time() -> None:
    times = []
    for seed in SEEDS:
        began = time.perf_counter()
        train(OLD, Request(seed=seed))
        times.append(time.perf_counter() - began)
    print(f"The default training: median {statistics.median(times):.1f} s, worst {max(times):.1f} s")


PARTS = {
    "default": default,
    "pymoo": against_pymoo,
    "forms": forms,
    "published": published,
    "traces": traces,
    "time": wall_time,
}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
