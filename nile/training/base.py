"""What all trainings share."""

from abc import ABC, abstractmethod
from dataclasses import asdict, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nile.fronts.front import Front, Origin
from nile.search.archive import thin
from nile.search.loop import Optimiser, Search
from nile.search.pareto import non_dominated
from nile.search.problem import Problem, Target
from nile.training.algorithms import algorithm_named
from nile.training.request import Request
from nile.units import Floats, Integers


class Training(ABC):
    """A problem, an optimiser, and the way from a search to a front."""

    request: Request
    problem: Problem
    given_optimiser: Optimiser | None

    @cached_property
    def optimiser(self) -> Optimiser:
        make = algorithm_named(self.request.algorithm).optimiser
        return self.given_optimiser or (make(self.problem) if make else self._learner())

    @abstractmethod
    def _learner(self) -> Optimiser:
        """DQN, set up for this problem."""

    def start(self) -> Search:
        return Search.start(self.problem, self.request.seed)

    def finds(self, search: Search) -> dict[str, list[float]]:
        """For an aimed search: the values of a few new policies that are inside its limits, by objective."""
        return {}

    @abstractmethod
    def finish(self, search: Search, name: str) -> Front:
        """The front that the search has found so far."""

    def _chosen(self, search: Search, costs: Floats, target: Target | None = None) -> tuple[Integers, dict[str, Any]]:
        """The rows to keep, by their costs on futures or episodes that the search never saw; and settings to record."""
        optimiser: Any = self.optimiser
        if self.request.learns_values and not self.given_optimiser:
            current = optimiser.current(search)
            best = np.unique(optimiser.preferences.best(current, costs))
            kept = best[thin(costs[best], self.request.size)]
            rows, served_by = np.unique(kept[optimiser.preferences.best(current, costs[kept])], return_inverse=True)
            kind = "thresholds" if optimiser.preferences.thresholded else "weights"
            return rows, optimiser.settings.model_dump() | {
                kind: current.tolist(),
                "rows": served_by.tolist(),
            }
        rows = non_dominated(costs)
        rows = rows[thin(costs[rows], self.request.size, target)]
        fields: dict[str, Any] = asdict(optimiser) if is_dataclass(optimiser) else {}  # type: ignore[arg-type]
        plain = {key: value for key, value in fields.items() if isinstance(value, int | float | str | tuple)}
        return rows[np.argsort(costs[rows, 0], kind="stable")], {
            key: np.asarray(value).tolist() for key, value in plain.items()
        }

    def _origin(self, search: Search, settings: dict[str, Any], **source: Any) -> Origin:
        algorithm = type(self.given_optimiser).__name__ if self.given_optimiser else self.request.algorithm
        made = {
            "algorithm": algorithm,
            "settings": {"policy": self.request.form_name} | settings,
            "seed": self.request.seed,
            "command": self.request.command,
        }
        return Origin.checked(made | source | {"curve": search.whole_curve()}, "The front's origin")
