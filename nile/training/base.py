"""What all trainings share."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nile.fronts.front import Front, Origin
from nile.search.loop import Optimiser, Search, Watch
from nile.search.problem import Problem
from nile.training.algorithms import PolicySearch, algorithm_named
from nile.training.methods import Learning, Optimising
from nile.training.request import Request

if TYPE_CHECKING:
    from nile.dqn.learner import Dqn


class Training(ABC):
    """A problem and a method. `start` gives a search, `run` carries it on, and `finish` makes a front of it."""

    request: Request
    problem: Problem
    given_optimiser: Optimiser | None

    @cached_property
    def method(self) -> Optimising | Learning:
        if self.given_optimiser:
            return Optimising(self.problem, self.request, self.given_optimiser)
        algorithm = algorithm_named(self.request.algorithm)
        if isinstance(algorithm, PolicySearch):
            return Optimising(self.problem, self.request, algorithm.optimiser(self.problem))
        return Learning(self.problem, self.request, self._dqn())

    @abstractmethod
    def _dqn(self) -> "Dqn":
        """Set up for this problem. It imports torch, which costs seconds and hundreds of megabytes."""

    def start(self) -> Search:
        return Search.start(self.problem, self.request.seed)

    def run(self, search: Search, watch: Watch = lambda search: False) -> Search:
        """Until the request's budget is spent, or `watch`, called after each round, returns true."""
        return self.method.run(search, watch)

    def finds(self, search: Search) -> dict[str, list[float]]:
        """For an aimed search: the values of a few new policies that are inside its limits, by objective."""
        return {}

    @abstractmethod
    def finish(self, search: Search, name: str) -> Front:
        """The front that the search has found so far, chosen on futures or episodes that it never saw."""

    def _origin(self, search: Search, settings: dict[str, Any], **source: Any) -> Origin:
        algorithm = type(self.given_optimiser).__name__ if self.given_optimiser else self.request.algorithm
        made = {
            "algorithm": algorithm,
            "settings": {"policy": self.request.form_name} | settings,
            "seed": self.request.seed,
            "command": self.request.command,
        }
        return Origin.checked(made | source | {"curve": search.whole_curve()}, "The front's origin")
