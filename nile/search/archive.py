"""The best policies found so far."""

from dataclasses import dataclass

import numpy as np

from nile.search.pareto import non_dominated, scaled, spread_subset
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

    def take(self, rows: Integers) -> "Archive":
        return Archive(self.parameters[rows], self.costs[rows])

    def joined(self, parameters: Floats, costs: Floats) -> "Archive":
        rows = non_dominated(every := np.vstack([self.costs, costs]))
        if len(rows) > CAPACITY:
            rows = rows[spread_subset(scaled(every[rows]), _AFTER_THINNING)]
        old = rows < len(self)
        return Archive(np.vstack([self.parameters[rows[old]], parameters[rows[~old] - len(self)]]), every[rows])
