"""Many policies in many futures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.parallel import ALL_CORES, run_tasks, worker_count
from nile.policies import families
from nile.policies.form import Form
from nile.simulation.episodes import Override, Program, compile_program, forcing, new_workspace, run_episodes
from nile.simulation.indicators import OBJECTIVES, select
from nile.units import Floats

# A smaller task gains less than it costs to hand over.
_LEAST_TASK_MONTHS = 50_000


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A table of policy by future by indicator."""

    values: Floats
    indicators: tuple[str, ...]

    def __getitem__(self, indicator: str) -> Floats:
        return self.values[..., self.indicators.index(indicator)]

    def means(self) -> Floats:
        return self.values.mean(axis=1)


class Simulator:
    """A basin, a policy form and a choice of indicators, compiled once for many rollouts."""

    def __init__(
        self, basin: Basin, form: Form, indicators: Sequence[str] = OBJECTIVES, override: Override | None = None
    ) -> None:
        self._override = override
        self.basin, self.form, self.indicators = basin, form, tuple(indicators)
        chosen = select(basin, indicators)
        self._signs = np.array([indicator.sign for indicator in chosen], float)
        signals = [each.signal.changed(scale=each.signal.scale * each.sign) for each in chosen]
        reductions = np.array([(indicator.reduction, indicator.setting) for indicator in chosen], float)
        self._program = compile_program(basin, form, signals, reductions.reshape(-1, 2), override)

    def run(self, parameters: Floats, futures: Futures, jobs: int = ALL_CORES) -> Outcomes:
        """Every row of `parameters` in every future. The result does not depend on `jobs`."""
        flows_m3s, growth = forcing(self.basin, futures)
        parameters = np.asarray(parameters, float)
        shares = _shares(len(parameters), len(futures), futures.months, worker_count(jobs))
        tasks = [
            (self._program, self.form, self._override, parameters[rows], flows_m3s[part], growth[part])
            for rows, part in shares
        ]
        values = np.empty((len(parameters), len(futures), len(self.indicators)))
        for share, result in zip(shares, run_tasks(_run_share, tasks, jobs), strict=True):
            values[share] = result
        values *= self._signs
        values += 0.0  # no negative zeros
        return Outcomes(values, self.indicators)


def _shares(policies: int, futures: int, months: int, workers: int) -> list[tuple[slice, slice]]:
    """Rectangles of policies by futures: several per worker if they are long, to even out the load."""
    worthwhile = policies * futures * months // _LEAST_TASK_MONTHS
    count = 1 if workers == 1 else max(1, min(worthwhile, workers * max(1, min(16, worthwhile // (4 * workers)))))
    by_policy = policies >= min(futures, 8 * count)
    cuts = (min(count, max(policies, 1)), 1) if by_policy else (1, min(count, futures))
    edges = [np.linspace(0, size, parts + 1, dtype=int) for size, parts in zip((policies, futures), cuts, strict=True)]
    return [(slice(*rows), slice(*part)) for rows, part in product(*map(pairwise, edges))]


def _run_share(
    program: Program, form: Form, override: Override | None, parameters: Floats, flows_m3s: Floats, growth: Floats
) -> Floats:
    results = np.empty((len(parameters) * len(flows_m3s), len(program.reductions)))
    space = new_workspace(program, form, flows_m3s.shape[1], override)
    run_episodes(program, space, families.prepare(form, parameters), flows_m3s, growth, results)
    return results.reshape(len(parameters), len(flows_m3s), results.shape[1])
