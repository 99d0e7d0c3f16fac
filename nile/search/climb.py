"""A search for the one best policy."""

from collections.abc import Callable

import numpy as np

from nile.search.problem import Space
from nile.units import Floats

_PARENTS, _CHILDREN = 12, 48


def climb(space: Space, cost: Callable[[Floats], Floats], first: Floats, evaluations: int, seed: int) -> Floats:
    """Breeds from the best so far, and ever more from the very best. `cost` gives one number for each policy."""
    assert space.vary is not None
    random = np.random.default_rng(seed)
    policies = np.unique(space.tidy(np.vstack([first, space.draw(2 * _CHILDREN, random)])), axis=0)
    costs, seen = cost(policies), {row.tobytes() for row in policies}
    rounds = max(1, evaluations // _CHILDREN)
    for done in range(rounds):
        best = np.unique(costs, return_index=True)[1][: max(2, round(_PARENTS * (1 - done / rounds)))]
        policies, costs = policies[best], costs[best]
        parents, mates = policies[random.integers(len(policies), size=(2, 3 * _CHILDREN))]
        children = {row.tobytes(): row for row in space.tidy(space.vary(parents, mates, random))}
        new = [key for key in children if key not in seen][:_CHILDREN]
        if new:
            seen.update(new)
            rows = np.array([children[key] for key in new])
            policies, costs = np.vstack([policies, rows]), np.append(costs, cost(rows))
    return policies[costs.argmin()]
