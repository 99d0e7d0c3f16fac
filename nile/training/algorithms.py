"""The policy forms and the algorithms by name. They are separate choices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nile.basin.schema import Basin
from nile.errors import InputError
from nile.language import later
from nile.policies import wirings
from nile.policies.form import Family, Form
from nile.search.compass import compass
from nile.search.loop import Optimiser
from nile.search.mones import Mones, ThesisMones
from nile.search.problem import Problem

RULES, CHOICES = "rules", "choices"


@dataclass(frozen=True)
class PolicyForm:
    title: str
    on_river: Callable[[Basin, wirings.FirmPowers], Form] | None
    """None for written rules, whose form follows from what the search may propose."""


FORMS = {
    "network": PolicyForm(later("A small network"), wirings.network_form),
    "rbf": PolicyForm(later("Radial basis functions"), wirings.rbf_form),
    RULES: PolicyForm(later("Written rules"), None),
    "published-rbf": PolicyForm(
        later("Radial basis functions, as in Sari (2022)"), lambda basin, powers: wirings.published_rbf_form(basin)
    ),
    "thesis-network": PolicyForm(
        later("The network of Kontak (2024)"), lambda basin, powers: wirings.thesis_form(basin)
    ),
    "scaled-thesis-network": PolicyForm(
        later("That network, with scaled inputs and outputs"), lambda basin, powers: wirings.scaled_thesis_form(basin)
    ),
    CHOICES: PolicyForm(later("A Q-network over a few actions"), lambda basin, powers: wirings.choice_form(basin)),
}


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    title: str
    about: str
    """In a line, for someone who has not met it."""
    policy: str
    """Its form, unless another is chosen."""
    shape: tuple[Family, int] | None = None
    """Its family and hidden units on an environment, if it runs on one."""


@dataclass(frozen=True, kw_only=True)
class PolicySearch(Algorithm):
    """An optimiser proposes a policy's parameters, and is told how whole episodes went."""

    optimiser: Callable[[Problem], Optimiser]


@dataclass(frozen=True, kw_only=True)
class QLearning(Algorithm):
    """DQN acts in an environment, and learns from the reward of each step."""

    thresholded: bool
    """Whether its preferences are thresholds, not weights."""


def _emodps(problem: Problem) -> Optimiser:
    from nile.search.emodps import EpsilonNsga2  # pymoo is slow to import

    wiring = problem.form.wiring
    if wiring and problem.form.family == "rbf" and not any(each.bias for each in wiring.outlets):  # as published
        return EpsilonNsga2(epsilons=tuple(0.01 if each.is_share else 0.1 for each in problem.objectives))
    if wiring and problem.cost_scale:
        return EpsilonNsga2(epsilons=tuple((np.ptp(problem.cost_scale, axis=0) / 100).tolist()))
    return EpsilonNsga2()


def _mones(problem: Problem) -> Optimiser:
    # Near one random network, an environment's sparse rewards are often all the same.
    return Mones(initial_sd=1) if problem.form.coupling and problem.form.family == "network" else Mones()


_NETWORKS = later("Evolves neural networks that set each dam's release.")
_REWARDS = later("Learns from rewards, month by month.")
ALGORITHMS: dict[str, Algorithm] = {
    "compass": PolicySearch(
        title=later("Compass"),
        about=later("The recommended search."),
        policy="network",
        shape=("network", 12),
        optimiser=compass,
    ),
    "rules": PolicySearch(
        title=later("Written rules"),
        about=later("Clauses that people can read and sign."),
        policy=RULES,
        optimiser=compass,
    ),
    "mones": PolicySearch(title="MONES", about=_NETWORKS, policy="network", shape=("network", 50), optimiser=_mones),
    "emodps": PolicySearch(
        title="EMODPS",
        about=later("The field's usual method: it breeds release curves."),
        policy="rbf",
        shape=("rbf", 10),
        optimiser=_emodps,
    ),
    "mones-thesis": PolicySearch(
        title=later("MONES, as in the thesis"),
        about=_NETWORKS,
        policy="thesis-network",
        optimiser=lambda problem: ThesisMones(),
    ),
    "dqn-tlo": QLearning(
        title=later("DQN with thresholds"), about=_REWARDS, policy=CHOICES, shape=("q", 48), thresholded=True
    ),
    "dqn-linear": QLearning(
        title=later("DQN with weights"), about=_REWARDS, policy=CHOICES, shape=("q", 48), thresholded=False
    ),
}
DEFAULT_ALGORITHM = "compass"
AIMABLE = ("compass", "rules")
"""These can start from fronts of any form, and work towards limits."""


def algorithm_named(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise InputError(f"no algorithm {name}; choose from {', '.join(ALGORITHMS)}")
    return ALGORITHMS[name]


def forms_for(algorithm: str) -> list[str]:
    """Those that it can search, its own first."""
    own = algorithm_named(algorithm).policy
    if own in (RULES, CHOICES):
        return [own]
    return [own, *(name for name in FORMS if name not in (own, CHOICES))]
