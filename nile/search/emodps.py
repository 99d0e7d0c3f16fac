"""ε-NSGA-II (Kollat and Reed 2006) from pymoo's operators: the search behind EMODPS in Sari (2022)."""

from dataclasses import dataclass

import numpy as np
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from nile.errors import InputError
from nile.search.loop import Search
from nile.search.pareto import non_dominated
from nile.search.problem import Problem
from nile.units import Floats, Integers

_CROSSOVER_ETA, _MUTATION_ETA = 15.0, 20.0
_POPULATION_PER_ARCHIVED = 4
_LARGEST_POPULATION = 2000
_GENERATIONS_PER_CHECK, _LONGEST_RUN = 100, 1000


@dataclass(frozen=True)
class EpsilonNsga2:
    population: int = 100
    epsilons: tuple[float, ...] | None = None
    """One per objective, in its units. By default a hundredth of its range in the first generation."""

    def ask(self, problem: Problem, search: Search, random: np.random.Generator) -> Floats:
        memory, (lower, upper) = search.memory, problem.bounds
        if self.epsilons is not None and len(self.epsilons) != len(problem.objectives):
            raise InputError(f"{len(self.epsilons)} ε values were given for {len(problem.objectives)} objectives")
        if not memory:
            return problem.space.draw(self.population, random)
        parents, size = memory["parents"], int(memory["size"])
        if len(parents) < size:  # a restart: new points join the ε-archive, as with Platypus's UM(1.0)
            return problem.space.draw(size - len(parents), random)
        pairs = (size + 1) // 2
        winners = random.integers(size, size=(2, 2, pairs)).min(axis=0)  # binary tournaments; parents are sorted
        eta, half = np.full((pairs, 1), _CROSSOVER_ETA), np.full((pairs, 1), 0.5)
        children = np.vstack(cross_sbx(parents[winners], lower, upper, eta, half, half, random_state=random))[:size]
        rates = np.full(size, 1 / len(lower))
        return mut_pm(children, lower, upper, np.full(size, _MUTATION_ETA), rates, False, random_state=random)

    def tell(self, problem: Problem, search: Search, parameters: Floats, costs: Floats) -> None:
        memory = search.memory
        if not memory:
            epsilons = np.array(self.epsilons or np.maximum(np.ptp(costs, axis=0), 1e-9) / 100)
            memory |= {"epsilons": epsilons, "size": np.array(self.population), "age": np.array(0)}
            memory |= {"parents": parameters[:0], "parent_costs": costs[:0]}
            memory |= {"elite": parameters[:0], "elite_costs": costs[:0]}
        pool, pool_costs = np.vstack([memory["parents"], parameters]), np.vstack([memory["parent_costs"], costs])
        rows = _best_first(pool_costs)[: int(memory["size"])]
        memory |= {"parents": pool[rows], "parent_costs": pool_costs[rows], "age": memory["age"] + 1}

        pool, pool_costs = np.vstack([memory["elite"], parameters]), np.vstack([memory["elite_costs"], costs])
        rows = epsilon_archive(pool_costs, memory["epsilons"])
        memory |= {"elite": pool[rows], "elite_costs": pool_costs[rows]}

        size = np.clip(_POPULATION_PER_ARCHIVED * len(rows), self.population, _LARGEST_POPULATION)
        outgrown = abs(size - memory["size"]) > size / 4 or memory["age"] >= _LONGEST_RUN
        if memory["age"] % _GENERATIONS_PER_CHECK == 0 and outgrown and len(rows) < size:
            memory |= {"parents": pool[rows], "parent_costs": pool_costs[rows], "size": size, "age": np.array(0)}


def epsilon_archive(costs: Floats, epsilons: Floats) -> Integers:
    """Of each non-dominated ε-box, the point nearest to its best corner."""
    boxes, within = np.divmod(costs / epsilons, 1)
    order = np.argsort((within**2).sum(axis=1), kind="stable")
    firsts = order[np.unique(boxes[order], axis=0, return_index=True)[1]]
    return firsts[non_dominated(boxes[firsts])]


def _best_first(costs: Floats) -> Integers:
    layers = NonDominatedSorting().do(costs)
    return np.concatenate([rows[np.argsort(-calc_crowding_distance(costs[rows]), kind="stable")] for rows in layers])
