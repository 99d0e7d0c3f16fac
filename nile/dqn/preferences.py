"""Weights and thresholds, as the user gives them and as a Q-network holds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nile.errors import InputError
from nile.policies.q_network import choose
from nile.search.pareto import non_dominated, scaled, spread_subset
from nile.units import Floats, Integers

AUTOMATIC = 12
MOST = 64


@dataclass(frozen=True)
class Preferences:
    """By learner: a weight for each objective, or a threshold for all but the last, in the objectives' own units."""

    thresholded: bool
    given: Floats | None
    """None leaves them to follow the returns seen so far."""
    signs: Floats
    """+1 where more is better."""
    value_per_unit: Floats
    """The Q-value that one unit of each objective amounts to, in size."""
    return_per_unit: Floats | float = 1.0
    """The same for the sum of an episode's rewards."""

    def __post_init__(self) -> None:
        if self.given is None:
            return
        kind, count = ("thresholds", len(self.signs) - 1) if self.thresholded else ("weights", len(self.signs))
        if self.given.shape[1:] != (count,) or len(self.given) > MOST:
            raise InputError(f"give up to {MOST} preferences, each of {count} {kind}")
        if not self.thresholded and ((self.given < 0).any() or not self.given.any(axis=1).all()):
            raise InputError("weights cannot be negative, or all zero")

    def __len__(self) -> int:
        return AUTOMATIC if self.given is None else len(self.given)

    def current(self, seen: Floats) -> Floats:
        """`seen` are non-dominated returns, where more is better."""
        if self.given is not None:
            return self.given
        count, seen = len(self.signs), seen / self.return_per_unit
        if not len(seen):
            return np.zeros((AUTOMATIC, count - 1)) if self.thresholded else np.ones((AUTOMATIC, count))
        if not self.thresholded:
            weights = np.random.default_rng(0).dirichlet(np.ones(count), 50 * AUTOMATIC)
            spans = np.ptp(seen, axis=0)
            return weights[spread_subset(weights, AUTOMATIC)] / np.where(spans > 0, spans, 1)
        # Each aims at one return, with its thresholds halfway down to the next.
        aims = seen[spread_subset(scaled(-seen), AUTOMATIC)]
        aims = aims[np.argsort(aims[:, 0], kind="stable")][np.minimum(np.arange(AUTOMATIC), len(aims) - 1)]
        lower = np.where(seen[None] < aims[:, None], seen[None], -np.inf).max(axis=1)
        thresholds = np.where(np.isfinite(lower), (aims + lower) / 2, aims - np.abs(aims) / 2)
        return (thresholds * self.signs)[:, :-1] + 0.0

    def rows(self, current: Floats, value_per_unit: Floats | float) -> Floats:
        """As nile.policies.q_network takes them, for values of that size."""
        per_unit = np.broadcast_to(value_per_unit, self.signs.shape)
        if not self.thresholded:
            return np.column_stack([np.zeros(len(current)), current / per_unit])
        return np.column_stack([np.ones(len(current)), current * (self.signs * per_unit)[:-1], np.zeros(len(current))])

    def best(self, current: Floats, costs: Floats) -> Integers:
        """For each preference, the row of the policy that suits it best."""
        rows = non_dominated(costs)
        values: NDArray[Any] = np.broadcast_to(-costs[rows], (len(current), 1, len(rows), len(self.signs)))
        return rows[choose(self.rows(current, 1.0), values)[:, 0]]
