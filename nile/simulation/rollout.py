"""Many policies in many futures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Self

import numpy as np

from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.parallel import ALL_CORES, run_tasks, worker_count
from nile.policies import families
from nile.policies.form import Form
from nile.simulation.episodes import Override, Program, compile_program, forcing, new_workspace, run_episodes
from nile.simulation.indicators import Recipe, recipes
from nile.simulation.state import compile_signals
from nile.units import Floats

# A smaller task gains less than it costs to hand over.
_LEAST_TASK_MONTHS = 50_000
_POOLED_EPISODES_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A table of policy by future by indicator."""

    values: Floats
    indicators: tuple[str, ...]
    pooled: dict[str, Floats] = field(default_factory=dict)
    """By policy, for the indicators that are measured over all months of all futures together."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of more policies, in the same futures."""
        pooled = {name: np.concatenate([part.pooled[name] for part in parts]) for name in parts[0].pooled}
        return cls(np.concatenate([part.values for part in parts]), parts[0].indicators, pooled)

    def __getitem__(self, indicator: str) -> Floats:
        return self.values[..., self.indicators.index(indicator)]

    def means(self) -> Floats:
        return self.values.mean(axis=1)


class Simulator:
    """A basin, a policy form and a choice of indicators, compiled once for many rollouts."""

    def __init__(
        self,
        basin: Basin,
        form: Form,
        indicators: Sequence[str] | Mapping[str, Recipe] | None = None,
        override: Override | None = None,
    ) -> None:
        """The indicators are by default the basin's objectives. Recipes can measure what the basin does not name."""
        self.basin, self.form, self._override = basin, form, override
        self.indicators = basin.objective_names if indicators is None else tuple(indicators)
        known = indicators if isinstance(indicators, Mapping) else recipes(basin, self.indicators)
        self._recipes = [known[name] for name in self.indicators]
        signals = [each.signal.changed(scale=each.signal.scale * each.sign) for each in self._recipes]
        reductions = [(each.reduction, each.setting) for each in self._recipes]
        pooled = [index for index, each in enumerate(self._recipes) if each.is_pooled]
        self._program = compile_program(basin, form, compile_signals(basin, signals), reductions, pooled, override)

    def run(self, parameters: Floats, futures: Futures, jobs: int = ALL_CORES) -> Outcomes:
        """Every row of `parameters` in every future. The result does not depend on `jobs`."""
        flows_m3s, trends = forcing(self.basin, futures)
        parameters = np.asarray(parameters, float)
        months = len(futures) * futures.months
        # A quantile of all months is the least of this many largest values.
        ranks = [months - math.ceil(self._recipes[each].setting * months - 1e-9) + 1 for each in self._program.pooled]
        shares = _shares(len(parameters), len(futures), futures.months, worker_count(jobs))
        tasks = [
            (self._program, self.form, self._override, parameters[rows], flows_m3s[part], trends[part], ranks)
            for rows, part in shares
        ]
        results = run_tasks(_run_share, tasks, jobs)
        values = np.empty((len(parameters), len(futures), len(self.indicators)))
        for share, (result, _) in zip(shares, results, strict=True):
            values[share] = result
        values *= [each.sign for each in self._recipes]
        values += 0.0  # no negative zeros
        axis = 0 if shares[0][1].stop == len(futures) else 1
        pooled = {}
        for place, (index, rank) in enumerate(zip(self._program.pooled, ranks, strict=True)):
            candidates = np.concatenate([largest[place] for _, largest in results], axis)
            pooled[self.indicators[index]] = self._recipes[index].sign * _largest(candidates, rank).min(axis=1) + 0.0
        return Outcomes(values, self.indicators, pooled)


def _largest(values: Floats, count: int) -> Floats:
    """Of each row, in no order."""
    return values if count >= values.shape[1] else np.partition(values, -count, axis=1)[:, -count:].copy()


def _shares(policies: int, futures: int, months: int, workers: int) -> list[tuple[slice, slice]]:
    """Rectangles of policies by futures: several per worker if they are long, to even out the load."""
    worthwhile = policies * futures * months // _LEAST_TASK_MONTHS
    count = 1 if workers == 1 else max(1, min(worthwhile, workers * max(1, min(16, worthwhile // (4 * workers)))))
    by_policy = policies >= min(futures, 8 * min(count, workers))  # a share of futures keeps more months for a quantile
    cuts = (min(count, max(policies, 1)), 1) if by_policy else (1, min(count, futures))
    edges = [np.linspace(0, size, parts + 1, dtype=int) for size, parts in zip((policies, futures), cuts, strict=True)]
    return [(slice(*rows), slice(*part)) for rows, part in product(*map(pairwise, edges))]


def _run_share(
    program: Program,
    form: Form,
    override: Override | None,
    parameters: Floats,
    flows_m3s: Floats,
    trends: Floats,
    ranks: Sequence[int],
) -> tuple[Floats, list[Floats]]:
    """The results by policy, future and indicator; and for each pooled one, each policy's largest months."""
    futures, months = flows_m3s.shape[:2]
    parameters, space = families.prepare(form, parameters), new_workspace(program, form, months, override)
    results = np.empty((len(parameters), futures, len(program.reductions)))
    largest = [np.empty((len(parameters), min(rank, futures * months))) for rank in ranks]
    step = max(1, _POOLED_EPISODES_AT_ONCE // futures if ranks else len(parameters))
    for first in range(0, len(parameters), step):
        rows = slice(first, first + step)
        episodes = len(parameters[rows]) * futures
        pooled = np.empty((len(ranks), episodes, months))
        block = results[rows].reshape(episodes, len(program.reductions))
        run_episodes(program, space, parameters[rows], flows_m3s, trends, block, pooled)
        for kept, series, rank in zip(largest, pooled, ranks, strict=True):
            kept[rows] = _largest(series.reshape(-1, futures * months), rank)
    return results, largest
