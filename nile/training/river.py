"""Training on a river: search on a few futures, prune on others, and report on a third set."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, is_dataclass, replace

import numpy as np

from nile.basin.futures import Futures, Stream, representative
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front, Origin
from nile.parallel import ALL_CORES
from nile.policies.families import tidied
from nile.policies.form import Form
from nile.search.archive import thin
from nile.search.loop import Optimiser, Search, optimise
from nile.search.pareto import non_dominated
from nile.search.problem import Problem
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise
from nile.training.aim import translated_target
from nile.training.algorithms import AIMABLE, algorithm_named
from nile.training.request import Request
from nile.units import Floats

_PRUNING_FUTURES = 64


def river_problem(
    basin: Basin, futures: Futures, form: Form, objectives: Sequence[str] = OBJECTIVES, jobs: int = ALL_CORES
) -> Problem:
    described = describe(basin, objectives)
    simulator = Simulator(basin, form, indicators_behind(objectives))

    def score(parameters: Floats) -> Floats:
        return summarise(simulator.run(tidied(form, parameters), futures, jobs), described)

    if tuple(objectives) == OBJECTIVES and basin.scale:
        return Problem(described, form, score, np.array(basin.scale.best), np.array(basin.scale.worst))
    return Problem(described, form, score)


def check_request(scenario: Scenario, request: Request, start: Front | None) -> None:
    """Refuses, without simulating anything, what could not be trained."""
    describe(scenario.basin, request.objectives)
    if not scenario.basin.dams:
        raise InputError(f"{scenario.basin.name}: has no dam to operate")
    if start is None and request.limits:
        raise InputError("a search can be aimed at limits only from a front to start from")
    if start is not None and request.algorithm not in AIMABLE:
        raise InputError(f"only {' and '.join(AIMABLE)} can start from a front")


class RiverTraining:
    def __init__(
        self,
        scenario: Scenario,
        request: Request,
        start: Front | None = None,
        jobs: int = ALL_CORES,
        optimiser: Optimiser | None = None,
    ) -> None:
        check_request(scenario, request, start)
        self.scenario, self.request, self.jobs = scenario, request, jobs
        self.start_front = None if start is None else evaluate(start, scenario, request.objectives, jobs)
        algorithm = algorithm_named(request.algorithm)
        self.futures = self._futures(request.future_count, Stream.TRAINING)
        self.problem = self._problem(self.futures, start.simulated_form() if start else algorithm.form(scenario.basin))
        self.optimiser = optimiser or algorithm.optimiser(self.problem)
        self.algorithm = request.algorithm if optimiser is None else type(optimiser).__name__

    def _futures(self, count: int, stream: Stream) -> Futures:
        if self.scenario.record is not None:
            return self.scenario.futures.part(0, count)
        return representative(self.scenario.basin, count, self.request.seed, stream)

    def _problem(self, futures: Futures, form: Form) -> Problem:
        problem = river_problem(self.scenario.basin, futures, form, self.request.objectives, self.jobs)
        if self.start_front is None or not self.request.limits:
            return problem
        return replace(problem, target=translated_target(self.request.limits, self.start_front, problem))

    def start(self) -> Search:
        search = Search.start(self.problem, self.request.seed)
        if self.start_front is not None:
            parameters = self.start_front.parameters
            search.archive = search.archive.joined(parameters, self.problem.costs(parameters), self.problem.target)
        return search

    def finish(self, search: Search, name: str) -> Front:
        """The front that the search has found so far."""
        pruning = self._problem(self._futures(_PRUNING_FUTURES, Stream.PRUNING), self.problem.form)
        parameters = tidied(self.problem.form, search.archive.parameters)
        costs = pruning.costs(parameters)
        rows = non_dominated(costs)
        rows = rows[thin(costs[rows], self.request.size, pruning.target)]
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
        # Which indicators had limits is as private as the limits.
        objectives = describe(self.scenario.basin, OBJECTIVES) if self.request.limits else self.problem.objectives
        front = Front(name, objectives, {}, self.problem.form, parameters[rows], origin=origin)
        return evaluate(front, self.scenario, jobs=self.jobs)


def train(
    scenario: Scenario,
    request: Request,
    name: str = "front",
    start: Front | None = None,
    jobs: int = ALL_CORES,
    optimiser: Optimiser | None = None,
    watch: Callable[[Search], bool | None] = lambda search: False,
) -> Front:
    """Train in this process, with no checkpoints. `optimiser` replaces the algorithm's own, and keeps its form."""
    training = RiverTraining(scenario, request, start, jobs, optimiser)
    search = optimise(training.problem, training.optimiser, training.start(), *request.budget, watch)
    return training.finish(search, name)
