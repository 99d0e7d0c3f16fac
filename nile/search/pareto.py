"""Arithmetic on costs: arrays by point and objective in which lower is better."""

from collections.abc import Sequence

import moocore
import numpy as np

from nile.units import Floats, Integers

REFERENCE = 1.2
"""The hypervolume's reference point, in every scaled objective."""
_MOST_EXACT = 5


def non_dominated(costs: Floats) -> Integers:
    """Row numbers, in order. Of equal points only the first counts."""
    return np.flatnonzero(moocore.is_nondominated(costs)) if len(costs) else np.zeros(0, np.int64)


def scaled(costs: Floats, best: Floats | None = None, worst: Floats | None = None) -> Floats:
    """From 0 at the best to 1 at the worst, by default of these costs. A constant objective scales to 0."""
    best = costs.min(axis=0) if best is None else best
    span = (costs.max(axis=0) if worst is None else worst) - best
    return (costs - best) / np.where(span > 1e-12 * np.maximum(np.abs(best), 1), span, np.inf)


def flattened(costs: Floats, best: Floats, worst: Floats, noticeable: Sequence[float]) -> Floats:
    """An objective whose whole range is too small to notice becomes constant, so that rounding sets no scale."""
    return np.where(worst - best < noticeable, best, costs)


def hypervolume(scaled_costs: Floats) -> float:
    """Exact up to five objectives, and beyond that an estimate, because the exact value takes minutes."""
    reference = np.full(scaled_costs.shape[1], REFERENCE)
    if len(reference) > _MOST_EXACT:
        return float(moocore.hv_approx(scaled_costs, ref=reference, nsamples=2**14))
    return float(moocore.hypervolume(scaled_costs, ref=reference))


def spread_subset(points: Floats, count: int) -> Integers:
    """Row numbers of `count` scaled points: the extremes, then always the point that is worst covered so far."""
    if len(points) <= count:
        return np.arange(len(points))
    columns = np.ascontiguousarray(points.T)
    extremes = np.unique((columns + 1e-6 * columns.sum(axis=0)).argmin(axis=1))
    gaps = np.full(len(points), np.inf)
    chosen = np.empty(count, np.int64)
    for turn in range(count):
        chosen[turn] = row = extremes[turn] if turn < len(extremes) else gaps.argmax()
        np.minimum(gaps, (columns[:, row, None] - columns).max(axis=0), out=gaps)
        gaps[row] = -np.inf
    return np.sort(chosen)
