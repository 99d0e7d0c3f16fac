"""Multi-objective natural evolution strategies (Hayes et al. 2022), as used by Kontak (2024)."""

from dataclasses import dataclass

import moocore
import numpy as np

from nile.policies.network import xavier
from nile.search.loop import Search
from nile.search.pareto import REFERENCE, scaled
from nile.search.problem import Problem
from nile.units import Floats


@dataclass(frozen=True)
class Mones:
    """A diagonal Gaussian over the weights, moved towards the samples that add most hypervolume."""

    population: int = 128
    initial_sd: float = 0.1

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if not search.memory:
            mean = xavier(problem.form, 1, random)[0]
            search.memory = {"mean": mean, "sd": np.full_like(mean, self.initial_sd)}
        noise = random.standard_normal((self.population, problem.form.parameter_count))
        return search.memory["mean"] + search.memory["sd"] * noise

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        # The natural gradient and learning rates of separable NES (Schaul, Glasmachers and Schmidhuber 2011).
        mean, sd = search.memory["mean"], search.memory["sd"]
        noise, utility = (parameters - mean) / sd, utilities(costs)[:, None]
        sd_rate = (3 + np.log(len(mean))) / (5 * np.sqrt(len(mean)))
        search.memory = {
            "mean": mean + sd * (utility * noise).sum(axis=0),
            "sd": sd * np.exp(sd_rate / 2 * (utility * (noise**2 - 1)).sum(axis=0)),
        }


def utilities(costs: Floats) -> Floats:
    """Zero-sum weights by rank: non-dominated layer first, then hypervolume contribution within the layer.

    Equal samples share their point's contribution, and the weights of their ranks.
    """
    distinct, point_of, copies = np.unique(costs, axis=0, return_inverse=True, return_counts=True)
    points, layers = scaled(distinct), moocore.pareto_rank(distinct)
    contributions = np.empty(len(distinct))
    for layer in np.unique(layers):
        members = layers == layer
        contributions[members] = moocore.hv_contributions(points[members], ref=np.full(costs.shape[1], REFERENCE))
    weights = np.maximum(0, np.log(len(costs) / 2 + 1) - np.log(np.arange(1, len(costs) + 1)))
    utility = np.empty(len(costs))
    utility[np.lexsort((-(contributions / copies)[point_of], layers[point_of]))] = weights / weights.sum()
    return (np.bincount(point_of, utility) / copies)[point_of] - 1 / len(costs)
