"""The algorithms by name: each is a policy form and an optimiser."""

from collections.abc import Callable
from dataclasses import dataclass

from nile.basin.schema import Basin
from nile.errors import InputError
from nile.policies import wirings
from nile.policies.form import Family, Form
from nile.search.compass import Compass
from nile.search.loop import Optimiser
from nile.search.mones import Mones
from nile.search.problem import Problem


@dataclass(frozen=True)
class Algorithm:
    title: str
    form: Callable[[Basin], Form] | None
    """None for written rules."""
    optimiser: Callable[[Problem], Optimiser] | None
    """None for DQN, which needs an environment as well as a problem."""
    shape: tuple[Family, int] | None = None
    """Its family and hidden units on an environment, if it runs on one."""


def _emodps(problem: Problem) -> Optimiser:
    from nile.search.emodps import EpsilonNsga2  # pymoo is slow to import

    return EpsilonNsga2()


def _mones(problem: Problem) -> Optimiser:
    # Near one random network, an environment's sparse rewards are often all the same.
    return Mones(initial_sd=1) if problem.form.coupling else Mones()


def _compass(problem: Problem) -> Optimiser:
    return Compass()


ALGORITHMS = {
    "compass": Algorithm("Compass (recommended)", wirings.demand_form, _compass, ("network", 12)),
    "rules": Algorithm("Written rules", None, _compass),
    "mones": Algorithm("MONES", wirings.network_form, _mones, ("network", 50)),
    "emodps": Algorithm("EMODPS", wirings.rbf_form, _emodps, ("rbf", 10)),
    "mones-thesis": Algorithm("MONES, unscaled", wirings.thesis_form, lambda problem: Mones(initial_sd=1)),
    "dqn-tlo": Algorithm("DQN with thresholds", wirings.choice_form, None, ("q", 48)),
    "dqn-linear": Algorithm("DQN with weights", wirings.choice_form, None, ("q", 48)),
}
DEFAULT_ALGORITHM = "compass"
AIMABLE = ("compass", "rules")
"""These can start from fronts of any form, and work towards limits."""


def algorithm_named(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise InputError(f"no algorithm {name}; choose from {', '.join(ALGORITHMS)}")
    return ALGORITHMS[name]
