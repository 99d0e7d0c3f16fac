"""The one training loop, and the round of an optimiser that asks and is told."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from nile.errors import InputError
from nile.objective import signs
from nile.search.archive import Archive
from nile.search.pareto import hypervolume, scaled
from nile.search.problem import Problem
from nile.units import Floats

_CURVE_GROWTH = 1.12
_SHOWN_FOR_CURVE = 24


@dataclass(eq=False)
class Search:
    """The whole state of a search. Its random numbers follow from the seed and the round."""

    seed: int
    archive: Archive
    memory: dict[str, Floats] = field(default_factory=dict)
    """The optimiser's or the learner's own state."""
    rounds: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    scale: Floats | None = None
    """The best and the worst costs, for the convergence curve. A single point sets no scale, and scores 0."""
    curve: list[tuple[int, float, float]] = field(default_factory=list)
    """Evaluations, seconds and the archive's hypervolume."""

    @classmethod
    def start(cls, problem: Problem, seed: int = 0) -> Self:
        empty = Archive(np.empty((0, problem.form.parameter_count)), np.empty((0, len(problem.objectives))))
        scale = np.array(problem.cost_scale) if problem.cost_scale else None
        return cls(seed, empty, scale=scale)

    def latest_point(self) -> tuple[int, float, float]:
        if self.scale is None:
            return self.evaluations, self.seconds, 0.0
        return self.evaluations, self.seconds, hypervolume(scaled(self.archive.costs, *self.scale))

    def whole_curve(self) -> list[tuple[int, float, float]]:
        return self.curve if self.curve[-1][0] == self.evaluations else [*self.curve, self.latest_point()]


Watch = Callable[[Search], bool | None]
"""Called after each round. It stops the search by returning true."""
Round = Callable[[np.random.Generator, int | None], Floats]
"""Given random numbers and the evaluations that are left, it advances a search, and returns the costs it met."""


def run_rounds(
    search: Search,
    play_round: Round,
    evaluations: int | None,
    seconds: float | None,
    watch: Watch,
    before_curve_point: Callable[[], None] = lambda: None,
) -> Search:
    """Play rounds until the budget is spent, and keep the search's clock and its convergence curve."""
    if evaluations is None and seconds is None:
        raise ValueError("give a budget of evaluations or of seconds")
    began = time.perf_counter() - search.seconds
    while search.evaluations < (evaluations or np.inf) and search.seconds < (seconds or np.inf):
        left = evaluations - search.evaluations if evaluations else None
        costs = play_round(np.random.default_rng([search.seed, search.rounds]), left)
        search.rounds += 1
        search.seconds = time.perf_counter() - began
        if search.scale is None and len(search.archive) > 1:
            seen = np.vstack([costs, search.archive.costs])
            best, worst = seen.min(axis=0), seen.max(axis=0)
            search.scale = np.array([best, np.where(worst > best, worst, best + 1)])
        if not search.curve or search.evaluations >= search.curve[-1][0] * _CURVE_GROWTH:
            before_curve_point()
            search.curve.append(search.latest_point())
        if watch(search):
            break
    return search


class Optimiser(Protocol):
    """Keeps all that changes in `search.memory`, so that a checkpoint holds it."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        """Parameters by policy, to be scored."""

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        """What they cost. `search.archive` already includes them."""


@runtime_checkable
class Resampling(Protocol):
    """An optimiser whose proposals are scored on new futures each round. Their costs cannot be set beside those of
    other rounds, so it keeps its own best."""

    def recent_best(self, search: Search) -> Floats:
        """The latest first."""


def _proposals(asked: ArrayLike, problem: Problem) -> Floats:
    proposed, count = np.asarray(asked, float), problem.form.parameter_count
    if proposed.shape[1:] != (count,) or not len(proposed):
        raise InputError(f"ask must return one or more rows of {count} parameters, not the shape {proposed.shape}")
    return proposed


def optimise(
    problem: Problem,
    optimiser: Optimiser,
    search: Search,
    evaluations: int | None = None,
    seconds: float | None = None,
    watch: Watch = lambda search: False,
) -> Search:
    """Carry a search on until its budget is spent, or until `watch`, called after each round, returns true."""
    resampling = optimiser if isinstance(optimiser, Resampling) and problem.score_afresh else None
    score_afresh = problem.score_afresh if resampling else None

    def ask_and_tell(random: np.random.Generator, left: int | None) -> Floats:
        proposed = _proposals(optimiser.ask(problem, search, random), problem)
        parameters = proposed[:left]
        if score_afresh and search.rounds:
            costs = score_afresh(parameters, random) * signs(problem.objectives)
        else:
            costs = problem.costs(parameters)
            search.archive = search.archive.joined(parameters, costs, problem.cost_limits)
        search.evaluations += len(parameters)
        if len(parameters) == len(proposed):
            optimiser.tell(problem, search, parameters, costs)
        return costs

    def archive_recent_best() -> None:
        if resampling and len(latest := resampling.recent_best(search)[:_SHOWN_FOR_CURVE]):
            search.archive = search.archive.joined(latest, problem.costs(latest), problem.cost_limits)

    return run_rounds(search, ask_and_tell, evaluations, seconds, watch, archive_recent_best)
