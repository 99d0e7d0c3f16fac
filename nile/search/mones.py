"""Multi-objective natural evolution strategies (Hayes et al. 2022), as used by Kontak (2024)."""

from collections.abc import Mapping
from dataclasses import dataclass

import moocore
import numpy as np

from nile.policies.network import pass_inputs_on
from nile.search.loop import Search
from nile.search.pareto import REFERENCE, scaled
from nile.search.problem import Problem
from nile.units import Floats

_MOST_EXACT = 4
_DIRECTIONS = 256
_KEPT_EACH_ROUND, _KEPT = 2, 600
_NARROWING = 0.3
"""Of the first spread, around a given policy."""


@dataclass(frozen=True)
class Mones:
    """A diagonal Gaussian over the parameters, moved towards the samples that add most hypervolume.

    Where there are futures to draw from, each round meets new ones, so that no policy can be fitted to a few.
    """

    population: int = 128
    initial_sd: float | None = None
    """By default the space's own spread."""
    passes_inputs_on: bool = False
    """Whether a network starts with one hidden unit for each input, in place of random weights."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not search.memory:
            archive = search.archive
            start = archive.parameters[utilities(archive.costs).argmax()] if len(archive) else None
            search.memory = self.first_gaussian(problem, start, random) | {"recent": archive.parameters[:0]}
        return sample(search.memory, self.population, random)

    def first_gaussian(self, problem: Problem, start: Floats | None, random: np.random.Generator) -> dict[str, Floats]:
        spread = problem.space.spread
        sd = np.maximum(spread, 1e-12) if self.initial_sd is None else np.full_like(spread, self.initial_sd)
        if start is not None:
            return {"mean": start, "sd": _NARROWING * sd}
        mean = problem.space.draw(1, random)[0]
        if self.passes_inputs_on and problem.form.family == "network":
            pass_inputs_on(problem.form, mean)
        return {"mean": mean, "sd": sd}

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        utility = utilities(costs)
        best = parameters[np.argsort(-utility, kind="stable")[:_KEPT_EACH_ROUND]]
        recent = np.vstack([best, search.memory["recent"]])[:_KEPT]
        search.memory = natural_step(search.memory, parameters, utility) | {"recent": recent}

    def recent_best(self, search: Search) -> Floats:
        return search.memory["recent"]


def sample(gaussian: Mapping[str, Floats], count: int, random: np.random.Generator) -> Floats:
    return gaussian["mean"] + gaussian["sd"] * random.standard_normal((count, len(gaussian["mean"])))


def natural_step(gaussian: Mapping[str, Floats], samples: Floats, utility: Floats) -> dict[str, Floats]:
    """The gradient and learning rates of separable NES (Schaul, Glasmachers and Schmidhuber 2011)."""
    mean, sd = gaussian["mean"], gaussian["sd"]
    noise, sd_rate = (samples - mean) / sd, (3 + np.log(len(mean))) / (5 * np.sqrt(len(mean)))
    weights = utility[:, None]
    return {
        "mean": mean + sd * (weights * noise).sum(axis=0),
        "sd": sd * np.exp(sd_rate / 2 * (weights * (noise**2 - 1)).sum(axis=0)),
    }


@dataclass(frozen=True)
class ThesisMones:
    """As in the code of Kontak (2024): a start from U(0, 1), standardised contributions, and Adam."""

    population: int = 128
    learning_rate: float = 0.1

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not search.memory:
            mean, sd = random.random((2, problem.form.parameter_count))
            search.memory = {"mean": mean, "sd": sd, "moments": np.zeros((2, 2, len(mean)))}
        return sample(search.memory, self.population, random)

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        mean, sd, (first, second) = (search.memory[name] for name in ("mean", "sd", "moments"))
        points = scaled(costs, *problem.cost_scale)
        added = contributions(points, np.maximum(REFERENCE, points.max(axis=0) + 0.1))
        weights, noise = ((added - added.mean()) / (added.std() + 1e-12))[:, None], (parameters - mean) / sd
        gradient = np.array([(weights * noise).mean(axis=0), (weights * (noise**2 - 1)).mean(axis=0)]) / sd
        # Adam (Kingma and Ba 2015).
        first, second, steps = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2, search.rounds + 1
        step = self.learning_rate * first / (1 - 0.9**steps) / (np.sqrt(second / (1 - 0.999**steps)) + 1e-8)
        sd = np.maximum(np.abs(sd + step[1]), 1e-6)
        search.memory = {"mean": mean + step[0], "sd": sd, "moments": np.array([first, second])}


def contributions(points: Floats, reference: Floats) -> Floats:
    """What the hypervolume would lose without each. Beyond four objectives it is estimated along fixed directions."""
    if points.shape[1] <= _MOST_EXACT:
        return moocore.hv_contributions(points, ref=reference)
    directions = np.abs(np.random.default_rng(0).standard_normal((_DIRECTIONS, points.shape[1])))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    volumes = ((reference - points)[:, None] / directions).min(axis=2).clip(0) ** points.shape[1]
    runner_up = np.sort(volumes, axis=0)[-2] if len(points) > 1 else 0
    return (volumes - runner_up).clip(0).mean(axis=1)


def rank_weights(count: int) -> Floats:
    """For the best, the second best and so on. They sum to 0."""
    weights = np.maximum(0, np.log(count / 2 + 1) - np.log(np.arange(1, count + 1)))
    return weights / weights.sum() - 1 / count


def utilities(costs: Floats) -> Floats:
    """Zero-sum weights by rank: non-dominated layer first, then hypervolume contribution within the layer.

    Equal samples share their point's contribution, and the weights of their ranks.
    """
    distinct, point_of, copies = np.unique(costs, axis=0, return_inverse=True, return_counts=True)
    points, layers = scaled(distinct), moocore.pareto_rank(distinct)
    added, reference = np.zeros(len(distinct)), np.full(costs.shape[1], REFERENCE)
    for layer in np.unique(layers):
        if copies[layers < layer].sum() < len(costs) / 2:  # the worse half all get the same weight
            added[layers == layer] = contributions(points[layers == layer], reference)
    utility = np.empty(len(costs))
    utility[np.lexsort((-(added / copies)[point_of], layers[point_of]))] = rank_weights(len(costs))
    return (np.bincount(point_of, utility) / copies)[point_of]
