"""How good a set of policies is, beside others. Everything here takes costs: lower is better."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import moocore
import numpy as np

from nile.objective import Objective
from nile.search.pareto import flattened, hypervolume, non_dominated, scaled
from nile.units import Floats


@dataclass(frozen=True)
class Quality:
    size: int
    """Non-dominated points. An empty set has no other value, and nor has a lone point, which sets no scale."""
    hypervolume: float | None = None
    epsilon: float | None = None
    igd_plus: float | None = None


class QualityScale:
    """The scale and the reference set of some whole fronts. It holds still while parts of them are measured."""

    def __init__(self, fronts: Sequence[Floats], objectives: Sequence[Objective] = ()) -> None:
        """The objectives say which ranges are too small to notice."""
        union = np.vstack([costs[non_dominated(costs)] for costs in fronts])
        self._flatten = partial(
            flattened,
            best=union.min(axis=0),
            worst=union.max(axis=0),
            noticeable=[each.noticeable for each in objectives] or [0],
        )
        union = self._flatten(union)
        self.best, self.worst = union.min(axis=0), union.max(axis=0)
        self.reference_set = scaled(union[non_dominated(union)], self.best, self.worst)

    def measure(self, costs: Floats) -> Quality:
        if not len(costs):
            return Quality(0)
        costs = self._flatten(costs)
        points = scaled(costs[non_dominated(costs)], self.best, self.worst)
        if (self.best == self.worst).all():
            return Quality(len(points))
        return Quality(
            len(points),
            hypervolume(points),
            float(moocore.epsilon_additive(points, self.reference_set)),
            float(moocore.igd_plus(points, self.reference_set)),
        )


def coverage(covering: Floats, covered: Floats) -> float | None:
    """The share of `covered`'s non-dominated points that a point of `covering` equals or beats in every objective.

    >>> coverage(np.array([[1.0, 1.0]]), np.array([[1.0, 2.0], [2.0, 0.0]]))
    0.5
    """
    if not len(covering) or not len(covered):
        return None
    covered = covered[non_dominated(covered)]
    # Of equal points the first counts, so a covered point survives only if nothing equals or beats it.
    surviving = non_dominated(np.vstack([covering, covered])) >= len(covering)
    return 1 - int(surviving.sum()) / len(covered)
