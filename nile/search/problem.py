"""All that a search knows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nile.objective import Objective, signs
from nile.policies import families
from nile.policies.form import Form
from nile.units import Floats


@dataclass(frozen=True, eq=False)
class Target:
    """A box of costs that a search works towards."""

    lowest: Floats
    highest: Floats
    spans: Floats
    """What counts as a distance of 1 in each objective."""

    def violations(self, costs: Floats) -> Floats:
        """How far each point lies outside; 0 inside."""
        return (np.abs(costs - np.clip(costs, self.lowest, self.highest)) / self.spans).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Problem:
    objectives: tuple[Objective, ...]
    form: Form
    score: Callable[[Floats], Floats]
    """From parameters by policy to values by policy and objective, in the objectives' own units."""
    best: Floats | None = None
    worst: Floats | None = None
    """The scale on which hypervolume is measured. Without one, the range of the policies at hand is used."""
    target: Target | None = None

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return families.bounds(self.form)

    @property
    def cost_scale(self) -> tuple[Floats, ...]:
        """The best and the worst costs, or nothing."""
        return () if self.best is None else tuple(np.array([self.best, self.worst]) * signs(self.objectives))

    def costs(self, parameters: Floats) -> Floats:
        """Scores with lower being better in every column."""
        return self.score(parameters) * signs(self.objectives)
