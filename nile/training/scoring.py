"""How a river's policies are scored in training: on which futures, and against which operating limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nile.basin.futures import Futures, Stream, generate
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.objective import Objective, signs
from nile.policies.form import Form
from nile.search.problem import SearchSpace
from nile.simulation.indicators import Recipe, Reduction, recipes
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise
from nile.units import Floats

_POOL_MONTHS = 1024 * 240
_LEAST_POOL = 64
_NOTICEABLE_SHARE = 0.005


@dataclass(frozen=True)
class Caution:
    """How much room a policy must leave, since futures that it has not met may be drier."""

    margin: float = 0
    """As a share of a limit on a mean."""
    of_allowed_months: float = 1
    in_every_future: bool = False


EXACT = Caution()
SAMPLED = Caution(0.02, 0.5)
REPEATED = Caution(0.02, 0.5, in_every_future=True)
"""A search on the same few futures would otherwise spend all the months that it may miss on the driest of them."""


@dataclass(frozen=True, eq=False)
class FuturePool:
    """The futures that a training may use, from dry to wet. A few random ones often hold no real drought."""

    scenario: Scenario
    seed: int
    stream: Stream

    @cached_property
    def futures(self) -> Futures:
        basin, pool = self.scenario.basin, self.scenario.futures
        if self.scenario.is_generated:
            pool = generate(basin, max(_LEAST_POOL, _POOL_MONTHS // basin.horizon_months), self.seed, self.stream)
        flows_m3s = pool.flows_m3s
        volumes = flows_m3s.sum(axis=(1, 2))
        # Equal volumes are told apart by their flows, so that a file's order never matters.
        order = sorted(range(len(pool)), key=lambda row: (volumes[row], flows_m3s[row, :12].tobytes()))
        return Futures(flows_m3s[order], pool.first_year, pool.label, pool.fingerprint)

    def spaced(self, count: int, random: np.random.Generator | None = None) -> Futures:
        """One from each of `count` equal bands: its middle, or any."""
        pool, count = self.futures, min(count, len(self.futures))
        places = np.arange(count) + (0.5 if random is None else random.random(count))
        label = f"{count:,} generated futures" if self.scenario.is_generated else f"{count:,} of {pool.label}"
        rows = (places * len(pool) / count).astype(int)
        return Futures(pool.flows_m3s[rows], pool.first_year, pool.label if count == len(pool) else label, "")


class Scorer:
    """A policy that breaks a limit is made worse in every objective, so that any optimiser avoids it.

    Firm power is flat until a twentieth of the months fall short, and then jumps. So a limit on it is measured as
    the share of the months that fall short, which shows a search the way.
    """

    def __init__(
        self,
        basin: Basin,
        form: Form,
        space: SearchSpace,
        names: Sequence[str],
        limits: Mapping[Objective, float],
        jobs: int,
    ) -> None:
        self.form, self.space, self.objectives, self._jobs = form, space, describe(basin, names), jobs
        measured = recipes(basin, indicators_behind(names))
        self._means: dict[Objective, float] = {}
        self._allowed_shares: dict[str, float] = {}
        for objective, end in limits.items():
            (own,) = recipes(basin, [objective.name]).values()
            if own.is_pooled:
                name = f"months short of {objective.name}"
                measured[name] = Recipe(own.signal, Reduction.SHARE_BELOW, end)
                self._allowed_shares[name] = 1 - own.setting
            else:
                measured[objective.name], self._means[objective] = own, end
        self._simulator = Simulator(basin, form, measured)

    def measure(self, parameters: Floats, futures: Futures, caution: Caution) -> tuple[Floats, Floats]:
        """The objectives' values, and how far each policy is from keeping the limits, in noticeable differences."""
        outcomes = self._simulator.run(self.space.tidy(parameters), futures, self._jobs)
        breaches = np.zeros(len(parameters))
        for objective, end in self._means.items():
            room = objective.gain(outcomes[objective.name].mean(axis=1), end) - caution.margin * abs(end)
            breaches += (-room).clip(0) / objective.noticeable
        for name, allowed in self._allowed_shares.items():
            shares = outcomes[name].max(axis=1) if caution.in_every_future else outcomes[name].mean(axis=1)
            breaches += (shares - caution.of_allowed_months * allowed - 1e-12).clip(0) / _NOTICEABLE_SHARE
        return summarise(outcomes, self.objectives), breaches

    def score(self, parameters: Floats, futures: Futures, caution: Caution) -> Floats:
        values, breaches = self.measure(parameters, futures, caution)
        return values + breaches[:, None] * signs(self.objectives) * [each.noticeable for each in self.objectives]
