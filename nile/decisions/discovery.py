"""Where a policy breaks: the conditions that best tell its failures from its successes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nile.basin.uncertainty import Uncertainty
from nile.decisions.rule_review import percent
from nile.language import _, listed
from nile.units import Booleans

Box = dict[str, tuple[float, float]]
_DEPTH = 3
_CONDITION_COST = 0.01
_LEAST_CASES = 10
_LEAST_MERIT = 0.2


class _Region(NamedTuple):
    box: Box
    density: float
    coverage: float


@dataclass(frozen=True)
class Discovery:
    """The conditions under which one policy mostly fails."""

    box: Box
    """The failing range of each factor that matters. Empty if none stands out."""
    failure_share: float
    density: float
    """The share of the futures inside the box that fail."""
    coverage: float
    """The share of all failures that lie inside."""
    ranking: list[Uncertainty]
    """The most telling first."""

    @property
    def sentence(self) -> str:
        if self.failure_share == 0:
            return _("It meets the limits in every sampled future.")
        if self.failure_share == 1:
            return _("It fails in every sampled future.")
        overall = percent(self.failure_share)
        if not self.box:
            return _("It fails in {share} of the sampled futures, and no condition stands out.", share=overall)
        return _(
            "It fails mostly when {conditions}: {density} of those futures fail, against {share} of all. "
            "They hold {coverage} of its failures.",
            conditions=listed(_condition(each, *self.box[each.name]) for each in self.ranking if each.name in self.box),
            density=percent(self.density),
            share=overall,
            coverage=percent(self.coverage),
        )


def _condition(factor: Uncertainty, lowest: float, highest: float) -> str:
    title, low, high = factor.title, factor.written(lowest), factor.written(highest)
    if not np.isfinite(highest):
        return _("{factor} is above {value}", factor=title, value=low)
    if not np.isfinite(lowest):
        return _("{factor} is below {value}", factor=title, value=high)
    return _("{factor} is between {lowest} and {highest}", factor=title, lowest=f"{lowest:.2f}", highest=high)


def discover(conditions: pd.DataFrame, failed: Booleans, factors: Sequence[Uncertainty]) -> Discovery:
    """Fits a shallow decision tree, and takes the node that best balances density and coverage."""
    from sklearn.tree import DecisionTreeClassifier  # slow to import

    share = float(failed.mean())
    if min(failed.sum(), (~failed).sum()) < _LEAST_CASES:
        return Discovery(box={}, failure_share=share, density=share, coverage=1, ranking=list(factors))
    names = [factor.name for factor in factors]
    model = DecisionTreeClassifier(max_depth=_DEPTH, min_samples_leaf=_LEAST_CASES, random_state=0)
    tree = model.fit(conditions[names], failed).tree_

    def regions(node: int, box: Box) -> Iterator[_Region]:
        density = float(tree.value[node, 0, 1])
        yield _Region(box, density, coverage=density * tree.n_node_samples[node] / failed.sum())
        if tree.children_left[node] >= 0:
            name, split = names[tree.feature[node]], float(tree.threshold[node])
            lowest, highest = box.get(name, (-np.inf, np.inf))
            yield from regions(tree.children_left[node], box | {name: (lowest, split)})
            yield from regions(tree.children_right[node], box | {name: (split, highest)})

    def merit(region: _Region) -> float:
        # The share of the failures inside, less the share of the successes inside (Youden's J), favours a box that
        # separates the two even when most futures fail.
        box, density, coverage = region
        successes = coverage * share * (1 - density) / max(density, 1e-9) / (1 - share) if density else 1
        return coverage - successes - _CONDITION_COST * len(box)

    best = max(regions(0, {}), key=merit)
    if merit(best) < _LEAST_MERIT:
        best = _Region(box={}, density=share, coverage=1)
    importance = dict(zip(names, model.feature_importances_, strict=True))
    ranking = sorted(factors, key=lambda factor: (factor.name not in best.box, -importance[factor.name]))
    return Discovery(best.box, share, best.density, float(best.coverage), ranking)
