"""A search for the one best policy."""

from collections.abc import Callable

import numpy as np

from nile.search.problem import SearchSpace
from nile.units import Floats

Cost = Callable[[Floats], Floats]
"""One number for each policy."""
_PARENTS, _CHILDREN = 8, 24
_STARTS = 12


def climb(
    space: SearchSpace, first: Floats, rough: Cost, rough_budget: int, exact: Cost, budget: int, seed: int
) -> Floats:
    """Many short searches on a rough cost, since each may end on another hill; then one from their results."""
    random, share = np.random.default_rng(seed), rough_budget // _STARTS
    tops = []
    for _ in range(_STARTS):
        starts = space.tidy(space.draw(max(_CHILDREN, share // 4), random))
        tops.append(_breed(space, rough, starts, share - len(starts), random))
    return _breed(space, exact, np.vstack([space.tidy(first), *tops]), budget, random)[0]


def _breed(space: SearchSpace, cost: Cost, policies: Floats, budget: int, random: np.random.Generator) -> Floats:
    """From the best so far, and ever more from the very best. Returns the two best, in order."""
    assert space.vary is not None
    rounds, costs, seen = max(1, budget // _CHILDREN), cost(policies), {row.tobytes() for row in policies}
    for done in range(rounds + 1):
        best = np.unique(costs, return_index=True)[1][: max(2, round(_PARENTS * (1 - done / rounds)))]
        policies, costs = policies[best], costs[best]
        parents, mates = policies[random.integers(len(policies), size=(2, 3 * _CHILDREN))]
        children = {row.tobytes(): row for row in space.tidy(space.vary(parents, mates, random))}
        if done < rounds and (new := [key for key in children if key not in seen][:_CHILDREN]):
            seen.update(new)
            rows = np.array([children[key] for key in new])
            policies, costs = np.vstack([policies, rows]), np.append(costs, cost(rows))
    return policies
