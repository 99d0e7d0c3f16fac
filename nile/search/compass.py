"""Compass, the recommended search: whichever optimiser has won on that kind of problem."""

from dataclasses import dataclass

import numpy as np

from nile.search.evolution import Evolution
from nile.search.loop import Optimiser, Search
from nile.search.mones import Mones, natural_step, rank_weights, sample
from nile.search.problem import Problem
from nile.units import Floats

_GRADIENT = Mones(passes_inputs_on=True)


def compass(problem: Problem) -> Optimiser:
    """A gradient needs smooth outcomes. Clauses, sparse rewards and a box of limits are searched by breeding."""
    if problem.form.wiring is None:
        return Evolution()
    if problem.seeks_deals:
        return DealSearch()
    return _GRADIENT if problem.cost_limits is None and problem.score_afresh else Evolution()


@dataclass(frozen=True)
class DealSearch:
    """Natural-gradient steps towards the largest product of gains, and then breeding, which spreads the deals out.

    It starts from no given policy that is not a deal: from there a search tends to stop at the nearest miss.
    """

    population: int = 32
    rounds_after_first_deal: int = 80

    def _is_breeding(self, problem: Problem, search: Search) -> bool:
        assert problem.cost_limits is not None
        if "mean" in search.memory:
            return bool(search.memory["rounds_with_deals"] >= self.rounds_after_first_deal)
        return bool(search.memory or (problem.cost_limits.violations(search.archive.costs) == 0).any())

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        if self._is_breeding(problem, search):
            if "mean" in search.memory:  # the gradient's, which breeding would take for its own
                search.memory = {}
            return Evolution().ask(problem, search, random)
        if not search.memory:
            search.memory = _GRADIENT.first_gaussian(problem, None, random) | {"rounds_with_deals": np.zeros(())}
        return sample(search.memory, self.population, random)

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        if "mean" not in search.memory:
            Evolution().tell(problem, search, parameters, costs)
            return
        assert problem.cost_limits is not None
        noticeable, highest = np.array([each.noticeable for each in problem.objectives]), problem.cost_limits.highest
        room = (np.where(np.isfinite(highest), highest, costs.max(axis=0)) - costs) / noticeable
        merit = np.where(room > 0, np.log1p(room.clip(0)), room).sum(axis=1)
        utility = np.empty(len(costs))
        utility[np.argsort(-merit, kind="stable")] = rank_weights(len(costs))
        rounds = search.memory["rounds_with_deals"] + (problem.cost_limits.violations(search.archive.costs) == 0).any()
        search.memory = natural_step(search.memory, parameters, utility) | {"rounds_with_deals": np.asarray(rounds)}
