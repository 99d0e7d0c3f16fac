"""The default optimiser against the published front, pymoo, and the other two algorithms.

python benchmarks/search.py [published] [form] [minute] [pymoo] [lead] [first-years] [scaling]
"""

import statistics
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pymoo.core.problem
from measure import median_s, reference
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.population import Population
from pymoo.util.ref_dirs import get_reference_directions

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario, load_scenario
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.front import Front
from nile.fronts.quality import Yardstick, coverage
from nile.policies.network import xavier
from nile.search.compass import first_policies
from nile.search.loop import Optimiser, Search, optimise
from nile.search.mones import Mones
from nile.search.pareto import hypervolume, scaled
from nile.search.problem import Problem
from nile.simulation.indicators import OBJECTIVES
from nile.training.request import Request
from nile.training.river import RiverTraining
from nile.training.train import train
from nile.units import Floats

SEEDS = range(5)
SARI = load_scenario("sari-2022", reference("sari-2022/inflows.csv"))
PUBLISHED = load_front(reference("sari-2022/baseline_results.csv"))


def report(title: str, values: list[float], worst=min) -> None:
    print(f"{title}: median {statistics.median(values):,.4g}, worst {worst(values):,.4g}", flush=True)


def fixed_hypervolume(front: Front) -> float:
    return hypervolume(
        scaled(
            front.costs(front.objectives), *np.array([SARI.basin.scale.best, SARI.basin.scale.worst]) * [1, 1, 1, -1]
        )
    )


def reached_at(curve: list[tuple[int, float, float]], volume: float) -> float:
    return next((evaluations for evaluations, _, reached in curve if reached >= volume), np.inf)


def against_published(title: str, fronts: list[Front]) -> None:
    published = PUBLISHED.costs(PUBLISHED.objectives)
    report(f"{title}, hypervolume", [fixed_hypervolume(front) for front in fronts])
    report(f"{title}, share dominated", [coverage(front.costs(front.objectives), published) for front in fronts])


def published() -> None:
    fronts = [train(SARI, Request(evaluations=50_000, seed=seed)) for seed in SEEDS]
    against_published("50,000 evaluations", fronts)
    report("Seconds of search", [front.origin.curve[-1][1] for front in fronts], max)


def form() -> None:
    """How much is the doing of Compass's policy form, and not of its search."""
    problem = RiverTraining(SARI, Request()).problem
    draws = [xavier(problem.form, 32, np.random.default_rng(seed)) for seed in SEEDS]
    untrained = [hypervolume(scaled(problem.costs(each), *problem.cost_scale)) for each in draws]
    report("32 random networks of Compass's form, hypervolume", untrained)
    eastern = load_scenario()
    scale = np.array([eastern.basin.scale.best, eastern.basin.scale.worst]) * [1, 1, 1, -1]
    for name, optimiser in (("Compass", None), ("MONES", Mones())):
        fronts = [train(eastern, Request(seed=seed), optimiser=optimiser) for seed in range(3)]
        found = [hypervolume(scaled(front.costs(front.objectives), *scale)) for front in fronts]
        print(f"{name} on Compass's form: {np.round(found, 2)}", flush=True)


def minute() -> None:
    fronts, times = [], []
    for seed in SEEDS:
        began = time.perf_counter()
        fronts.append(train(SARI, Request(seconds=59, seed=seed)))
        times.append(time.perf_counter() - began)
    against_published("Within 60 s", fronts)
    report("Seconds in all", times, max)


class Pymoo:
    """A pymoo algorithm in our loop, so that it has the same simulator, archive and first policies as Compass."""

    def __init__(self, name: str) -> None:
        self.name = name

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not search.rounds:
            first = Population.new(X=first_policies(problem, 128, random))
            directions = get_reference_directions("das-dennis", 4, n_partitions=7)
            make = {"NSGA-II": NSGA2, "SMS-EMOA": SMSEMOA, "NSGA-III": lambda **more: NSGA3(directions, **more)}
            lower, upper = problem.bounds
            space = pymoo.core.problem.Problem(n_var=len(lower), n_obj=4, xl=lower, xu=upper)
            self.algorithm = make[self.name](pop_size=128, sampling=first)
            self.algorithm.setup(space, seed=search.seed, termination=("n_eval", 10**9))
        self.asked = self.algorithm.ask()
        return self.asked.get("X")

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        self.algorithm.tell(infills=self.asked.set("F", costs))


def curve(seed: int, optimiser: Optimiser | None = None) -> list[tuple[int, float, float]]:
    training = RiverTraining(SARI, Request(seed=seed), optimiser=optimiser)
    return optimise(training.problem, training.optimiser, training.start(), 50_000).whole_curve()


def against_pymoo() -> None:
    ours, finals = [curve(seed) for seed in SEEDS], []
    for name in ("NSGA-II", "NSGA-III", "SMS-EMOA"):
        ends = [curve(seed, Pymoo(name))[-1] for seed in SEEDS]
        report(f"{name}, hypervolume", [end[2] for end in ends])
        report(f"{name}, seconds", [end[1] for end in ends], max)
        finals.append(statistics.median(end[2] for end in ends))
    report("Compass, hypervolume", [each[-1][2] for each in ours])
    report(f"Compass, evaluations to {max(finals):.4f}", [reached_at(each, max(finals)) for each in ours], max)


def volumes(fronts: list[Front], scenario: Scenario) -> list[float]:
    costs = [evaluate(front, scenario, OBJECTIVES).costs(front.objectives) for front in fronts]
    return [round(Yardstick(costs, fronts[0].objectives).measure(each).hypervolume, 3) for each in costs]


def lead() -> None:
    names, eastern = ("compass", "mones", "emodps"), load_scenario()
    traces = {
        name: load_scenario(inflows=reference(f"wheeler-2018/{name}.csv.gz")) for name in ("baseline", "persistent")
    }
    shipped = [load_front(name) for name in names]
    retrained = [[train(eastern, Request(algorithm=name, seed=seed)) for name in names] for seed in SEEDS[1:]]
    for title, scenario in ({"generated": eastern} | traces).items():
        rows = [volumes(fronts, scenario) for fronts in (shipped, *retrained)]
        print(f"{title}, shipped: {dict(zip(names, rows[0], strict=True))}")
        report(f"{title}, lead over the better of the others", [row[0] - max(row[1:]) for row in rows])
    spilling = SARI.basin
    for dam in spilling.dams:
        spilling = spilling.with_part(dam.name, spills=True)
    spilling = Scenario.of(spilling, SARI.record)
    for title, scenario in (("trained without", SARI), ("trained with", spilling)):
        for name in ("compass", "emodps"):
            fronts = [evaluate(train(scenario, Request(algorithm=name, seed=seed)), spilling) for seed in SEEDS]
            report(f"sari-2022 spilling, {name} {title} it", [fixed_hypervolume(front) for front in fronts])
    print(f"sari-2022 spilling, published: {fixed_hypervolume(evaluate(PUBLISHED, spilling)):.4g}")


def first_years() -> None:
    """The traces last 50 years, and the fronts were trained for 20."""
    fronts = {name: load_front(name) for name in ("compass", "mones", "emodps")}
    for name in ("baseline", "persistent"):
        whole = load_scenario(inflows=reference(f"wheeler-2018/{name}.csv.gz"))
        cut = Scenario.of(whole.basin, Futures.recorded(whole.futures.flows_m3s[:, :240], 2018, name))
        print(f"{name}, first 20 years: {dict(zip(fronts, volumes(list(fronts.values()), cut), strict=True))}")


def timed_search(seed: int, jobs: int, evaluations: int = 50_000) -> tuple[float, float]:
    """Seconds in all, and seconds spent simulating."""
    training, simulating = RiverTraining(load_scenario(), Request(seed=seed), jobs=jobs), []

    def score(parameters: Floats) -> Floats:
        began = time.perf_counter()
        values = training.problem.score(parameters)
        simulating.append(time.perf_counter() - began)
        return values

    search = optimise(replace(training.problem, score=score), training.optimiser, training.start(), evaluations)
    return search.seconds, sum(simulating)


def scaling() -> None:
    median_s(lambda: timed_search(0, 2, 500), 1)
    one, two = ([timed_search(seed, jobs) for seed in SEEDS] for jobs in (1, 2))
    report("Own share of the one-job time", [1 - simulating / whole for whole, simulating in one], max)
    report("Speed-up of two jobs", [alone[0] / paired[0] for alone, paired in zip(one, two, strict=True)])
    report("Seconds with two jobs", [whole for whole, _ in two], max)
    for evaluations in (50_000, 500_000):
        tracemalloc.start()
        timed_search(0, 2, evaluations)
        print(f"Peak allocated at {evaluations:,} evaluations: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


PARTS = {
    "published": published,
    "form": form,
    "minute": minute,
    "pymoo": against_pymoo,
    "lead": lead,
    "first-years": first_years,
    "scaling": scaling,
}
if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
