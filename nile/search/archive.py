"""The best policies found so far."""

from dataclasses import dataclass

import numpy as np

from nile.search.pareto import non_dominated, scaled, spread_subset
from nile.search.problem import CostLimits
from nile.units import Floats, Integers

CAPACITY = 1500
_AFTER_THINNING = 1000


@dataclass(frozen=True, eq=False)
class Archive:
    """Non-dominated policies. Past its capacity it keeps a well-spread part, so memory stays flat."""

    parameters: Floats
    costs: Floats

    def __len__(self) -> int:
        return len(self.costs)

    def joined(self, parameters: Floats, costs: Floats, cost_limits: CostLimits | None = None) -> "Archive":
        rows = non_dominated(every := np.vstack([self.costs, costs]))
        if len(rows) > CAPACITY:
            rows = rows[thin(every[rows], _AFTER_THINNING, cost_limits)]
        old = rows < len(self)
        return Archive(np.vstack([self.parameters[rows[old]], parameters[rows[~old] - len(self)]]), every[rows])


def thin(costs: Floats, count: int, cost_limits: CostLimits | None = None) -> Integers:
    """Row numbers of at most `count` points: well spread, and inside the limits or else nearest to it."""
    rows = np.arange(len(costs))
    if cost_limits is not None:
        violations = cost_limits.violations(costs)
        rows = np.sort(np.argsort(violations, kind="stable")[: max(count, (violations == 0).sum())])
    # The fourth root gives more room to the best values, where a shortage of nothing differs from a small one.
    return rows[spread_subset(scaled(costs[rows]) ** 0.25, count)]
