"""Training on a river: search on a few futures, prune on others, and report on a third set."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, is_dataclass

import numpy as np

from nile.basin.futures import Futures, Stream, generate
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front, Origin
from nile.parallel import ALL_CORES
from nile.policies.form import Form
from nile.search.loop import Optimiser, Search, optimise
from nile.search.pareto import non_dominated, scaled, spread_subset
from nile.search.problem import Problem
from nile.simulation.indicators import FIXED_BEST, FIXED_WORST, OBJECTIVES
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise
from nile.training.algorithms import algorithm_named
from nile.training.request import Request
from nile.units import Floats

_PRUNING_FUTURES = 64


def river_problem(
    basin: Basin, futures: Futures, form: Form, objectives: Sequence[str] = OBJECTIVES, jobs: int = ALL_CORES
) -> Problem:
    described = describe(basin, objectives)
    simulator = Simulator(basin, form, indicators_behind(objectives))

    def score(parameters: Floats) -> Floats:
        return summarise(simulator.run(parameters, futures, jobs), described)

    if tuple(objectives) == OBJECTIVES:
        return Problem(described, form, score, np.array(FIXED_BEST), np.array(FIXED_WORST))
    return Problem(described, form, score)


class RiverTraining:
    def __init__(
        self, scenario: Scenario, request: Request, jobs: int = ALL_CORES, optimiser: Optimiser | None = None
    ) -> None:
        self.scenario, self.request, self.jobs = scenario, request, jobs
        algorithm = algorithm_named(request.algorithm)
        self.futures = self._futures(request.futures, Stream.TRAINING)
        self.problem = self._problem(self.futures, algorithm.form(scenario.basin))
        self.optimiser = optimiser or algorithm.optimiser(self.problem)
        self.algorithm = request.algorithm if optimiser is None else type(optimiser).__name__

    def _futures(self, count: int, stream: Stream) -> Futures:
        if self.scenario.record is not None:
            return self.scenario.futures.part(0, count)
        return generate(self.scenario.basin, count, self.request.seed, stream)

    def _problem(self, futures: Futures, form: Form) -> Problem:
        return river_problem(self.scenario.basin, futures, form, self.request.objectives, self.jobs)

    def start(self) -> Search:
        return Search.start(self.problem, self.request.seed)

    def finish(self, search: Search, name: str) -> Front:
        """The front that the search has found so far."""
        parameters = search.archive.parameters
        costs = self._problem(self._futures(_PRUNING_FUTURES, Stream.PRUNING), self.problem.form).costs(parameters)
        rows = non_dominated(costs)
        rows = rows[spread_subset(scaled(costs[rows]), self.request.size)]
        rows = rows[np.argsort(costs[rows, 0], kind="stable")]
        settings: dict[str, object] = asdict(self.optimiser) if is_dataclass(self.optimiser) else {}
        origin = Origin(
            algorithm=self.algorithm,
            settings={key: np.asarray(value).tolist() for key, value in settings.items()},
            seed=self.request.seed,
            trained_on=f"{self.scenario.basin.name}, {self.futures.label}",
            basin=self.scenario.basin.model_dump(mode="json", exclude_none=True),
            command=self.request.command,
            curve=tuple(search.whole_curve()),
        )
        front = Front(name, self.problem.objectives, {}, self.problem.form, parameters[rows], origin=origin)
        return evaluate(front, self.scenario, jobs=self.jobs)


def train(
    scenario: Scenario,
    request: Request,
    name: str = "front",
    jobs: int = ALL_CORES,
    optimiser: Optimiser | None = None,
    watch: Callable[[Search], bool | None] = lambda search: False,
) -> Front:
    """Train in this process, with no checkpoints. `optimiser` replaces the algorithm's own, and keeps its form."""
    training = RiverTraining(scenario, request, jobs, optimiser)
    search = optimise(training.problem, training.optimiser, training.start(), *request.budget, watch)
    return training.finish(search, name)
