"""All that a search knows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nile.objective import Objective, signs
from nile.policies import families
from nile.policies.form import Form
from nile.policies.network import xavier
from nile.units import Floats

_WEIGHT_SPREAD = 0.15


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """Where a search may look."""

    lower: Floats
    upper: Floats
    spread: Floats
    """A useful first step in each parameter."""
    draw: Callable[[int, np.random.Generator], Floats]
    """So many policies to start from."""
    tidy: Callable[[Floats], Floats] = np.asarray
    """What proposals stand for: a rule's terms are round figures."""
    vary: Callable[[Floats, Floats, np.random.Generator], Floats] | None = None
    """From parents and their mates to children, where small steps in all directions would make no sense."""


def learned_space(form: Form) -> SearchSpace:
    lower, upper = families.bounds(form)
    if form.family != "network":
        return SearchSpace(
            lower,
            upper,
            spread=0.15 * (upper - lower),
            draw=lambda count, random: random.uniform(lower, upper, (count, len(lower))),
            tidy=(lambda rows: np.clip(rows, lower, upper)) if form.family == "rbf" else np.asarray,
        )

    def draw(count: int, random: np.random.Generator) -> Floats:
        parameters = xavier(form, count, random)
        if form.wiring:  # tiny outputs, and so near the wiring's own behaviour
            parameters[:, form.hidden * (form.inputs + 1) :] *= random.uniform(0, 0.03, (count, 1))
        return parameters

    return SearchSpace(lower, upper, np.full(len(lower), _WEIGHT_SPREAD), draw)


@dataclass(frozen=True, eq=False)
class CostLimits:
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
    cost_limits: CostLimits | None = None
    seeks_deals: bool = False
    """Whether the limits are those of leaving nobody worse off."""
    own_space: SearchSpace | None = None
    """In place of the one that follows from the form."""
    score_afresh: Callable[[Floats, np.random.Generator], Floats] | None = None
    """As `score`, on as many futures drawn anew. None if there are no others."""

    @cached_property
    def space(self) -> SearchSpace:
        return self.own_space or learned_space(self.form)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.space.lower, self.space.upper

    @property
    def cost_scale(self) -> tuple[Floats, ...]:
        """The best and the worst costs, or nothing."""
        return () if self.best is None else tuple(np.array([self.best, self.worst]) * signs(self.objectives))

    def costs(self, parameters: Floats) -> Floats:
        """Scores with lower being better in every column."""
        return self.score(parameters) * signs(self.objectives)
