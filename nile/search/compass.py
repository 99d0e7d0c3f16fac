"""Compass, the default optimiser: improve the archive's best policy in each of a few random directions."""

from dataclasses import dataclass

import numpy as np

from nile.policies.network import xavier
from nile.search.loop import Search
from nile.search.pareto import scaled
from nile.search.problem import Problem
from nile.units import Floats, Integers

_FIRST_ROUND = 128
_SMALLEST_ROUND, _LARGEST_ROUND = 32, 512
_VIOLATION_WEIGHT = 5.0


@dataclass(frozen=True)
class Compass:
    directions: int = 32
    concentration: float = 0.4
    """Of the directions' Dirichlet distribution. Under 1, it favours the front's edges and corners."""
    line_share: float = 0.3
    smallest_step: float = 0.002
    largest_step: float = 0.1
    """As shares of a parameter's range."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not len(search.archive):
            return first_policies(problem, _FIRST_ROUND, random)
        # Early rounds are small, so each builds on the last. Later ones are large, so they spread well over cores.
        count = int(np.clip(search.evaluations // 50 // 32 * 32, _SMALLEST_ROUND, _LARGEST_ROUND))
        leaders = search.archive.parameters[self._leaders(problem, search.archive.costs, random)]
        parents, others = leaders[random.integers(len(leaders), size=(2, count))]
        lower, upper = problem.bounds

        def log_uniform(low: float, high: float) -> Floats:
            return np.exp(random.uniform(np.log(low), np.log(high), count))

        # No one step size or sparsity suits every stage of a search, so each child draws its own.
        changed = random.random(parents.shape, np.float32) < log_uniform(1 / len(lower), 1)[:, None]
        changed[np.arange(count), random.integers(len(lower), size=count)] = True
        on_line = random.random(count) < self.line_share
        steps = log_uniform(self.smallest_step, self.largest_step) / changed.sum(axis=1) ** 0.25
        steps[on_line] /= 5
        along = on_line * random.standard_normal(count) * log_uniform(0.1, 1)
        children = parents + along[:, None] * (others - parents)
        rows, columns = np.nonzero(changed)
        children[rows, columns] += random.standard_normal(len(rows)) * steps[rows] * (upper - lower)[columns]
        return np.clip(children, lower, upper, out=children)

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        """The archive is all the state that it needs."""

    def _leaders(self, problem: Problem, costs: Floats, random: np.random.Generator) -> Integers:
        """For each direction, the row with the least augmented Tchebycheff distance to the ideal point."""
        points = scaled(costs)
        weights = random.dirichlet(np.full(points.shape[1], self.concentration), self.directions)
        distances = np.multiply(points.T.copy()[:, None] + 0.01, weights.T[..., None], dtype=np.float32).max(axis=0)
        penalties = 0.01 * points.sum(axis=1)
        if problem.target is not None:
            penalties += _VIOLATION_WEIGHT * problem.target.violations(costs)
        return (distances + penalties).argmin(axis=1)


def first_policies(problem: Problem, count: int, random: np.random.Generator) -> Floats:
    """Networks start with small outputs, and so near their wiring's own behaviour. Others start anywhere."""
    form = problem.form
    if form.family != "network":
        return random.uniform(*problem.bounds, (count, form.parameter_count))
    parameters = xavier(form, count, random)
    parameters[:, form.hidden * (form.inputs + 1) :] *= random.uniform(0, 0.3, (count, 1))
    return parameters
