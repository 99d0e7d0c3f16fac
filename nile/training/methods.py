"""The two ways to train: an optimiser searches the parameters, or DQN learns from rewards."""

from dataclasses import asdict, dataclass, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nile.search.archive import thin
from nile.search.loop import Optimiser, Resampling, Search, Watch, optimise
from nile.search.pareto import non_dominated
from nile.search.problem import CostLimits, Problem
from nile.training.request import Request
from nile.units import Floats, Integers

if TYPE_CHECKING:
    from nile.dqn.learner import Dqn

Selection = tuple[Integers, dict[str, Any]]
"""The rows that go into the front, and the settings that its origin keeps."""


@dataclass(frozen=True)
class Optimising:
    problem: Problem
    request: Request
    optimiser: Optimiser

    def run(self, search: Search, watch: Watch) -> Search:
        return optimise(self.problem, self.optimiser, search, *self.request.budget, watch)

    def candidates(self, search: Search, archived: Floats) -> Floats:
        """All that a front may be chosen from: these policies of the archive, and those that the optimiser keeps."""
        if isinstance(self.optimiser, Resampling) and search.memory:
            return np.vstack([archived, self.optimiser.recent_best(search)])
        return archived

    def select(self, search: Search, costs: Floats, cost_limits: CostLimits | None = None) -> Selection:
        """A well-spread part of the non-dominated ones, in the order of the first objective."""
        rows = non_dominated(costs)
        rows = rows[thin(costs[rows], self.request.size, cost_limits)]
        return rows[np.argsort(costs[rows, 0], kind="stable")], _plain_fields(self.optimiser)


def _plain_fields(optimiser: Any) -> dict[str, Any]:
    if not is_dataclass(type(optimiser)):
        return {}
    return {
        name: np.asarray(value).tolist()
        for name, value in asdict(optimiser).items()
        if isinstance(value, int | float | str | tuple)
    }


@dataclass(frozen=True)
class Learning:
    problem: Problem
    request: Request
    dqn: "Dqn"

    def run(self, search: Search, watch: Watch) -> Search:
        return self.dqn.learn(self.problem, search, *self.request.budget, watch)

    def candidates(self, search: Search, archived: Floats) -> Floats:
        return archived

    def select(self, search: Search, costs: Floats, cost_limits: CostLimits | None = None) -> Selection:
        """The best for each preference. The settings say which row serves which."""
        preferences, current = self.dqn.preferences, self.dqn.current_preferences(search)
        best = np.unique(preferences.best(current, costs))
        kept = best[thin(costs[best], self.request.size)]
        rows, served_by = np.unique(kept[preferences.best(current, costs[kept])], return_inverse=True)
        kind = "thresholds" if preferences.thresholded else "weights"
        return rows, self.dqn.settings.model_dump() | {kind: current.tolist(), "rows": served_by.tolist()}
