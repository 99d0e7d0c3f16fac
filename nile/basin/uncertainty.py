"""Deep uncertainty: futures that differ in their trends, not only in their weather."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nile.basin.futures import MAX_FUTURE_MONTHS, Futures, Stream, generate
from nile.basin.scenario import Scenario
from nile.documents import digest
from nile.errors import InputError

GROWTH = "demand_growth_percent"
DEFAULT_RANGES = {GROWTH: (1.0, 3.0), "flow_factor": (0.75, 1.25), "variability_factor": (0.5, 1.5)}
"""As in Sari (2022)."""


@dataclass(frozen=True)
class Factor:
    name: str
    title: str
    unit: str
    lowest: float
    highest: float

    def written(self, value: float) -> str:
        return f"{value:.2f}{self.unit}"


def factors(scenario: Scenario, ranges: Mapping[str, tuple[float, float]] = DEFAULT_RANGES) -> list[Factor]:
    """Demand growth, each main inflow's mean and, where futures are generated, its variability."""
    for name, (lowest, highest) in ranges.items():
        least, most = (-20, 20) if name == GROWTH else (0, 5)
        if name not in DEFAULT_RANGES or not least <= lowest < highest <= most:
            raise InputError(f"{name}: give one of {', '.join(DEFAULT_RANGES)} a rising range within {least} to {most}")
    ranges = DEFAULT_RANGES | dict(ranges)
    generated = scenario.record is None and scenario.basin.climate is not None
    return [Factor(GROWTH, "demand growth", "% a year", *ranges[GROWTH])] + [
        Factor(
            f"{inflow.name.casefold()}_{kind}_factor",
            f"{inflow.name} {kind}",
            " times the assumed",
            *ranges[f"{kind}_factor"],
        )
        for kind in (("flow", "variability") if generated else ("flow",))
        for inflow in scenario.basin.main_inflows
    ]


def sample(chosen: list[Factor], count: int, seed: int = 0) -> pd.DataFrame:
    """A Latin hypercube, one row per future."""
    from scipy.stats import qmc  # slow to import

    if not 1 <= count <= MAX_FUTURE_MONTHS // 12:
        raise InputError(f"cannot sample {count:,} futures")
    unit = qmc.LatinHypercube(len(chosen), rng=np.random.default_rng(seed)).random(count)
    points = qmc.scale(unit, [factor.lowest for factor in chosen], [factor.highest for factor in chosen])
    return pd.DataFrame(points, columns=[factor.name for factor in chosen])


def futures_under(scenario: Scenario, conditions: pd.DataFrame, seed: int = 0) -> Futures:
    """One future for each row of factors. A factor without a column stays as assumed."""
    basin, count = scenario.basin, len(conditions)

    def by_inflow(kind: str) -> np.ndarray:
        columns = [f"{inflow.name.casefold()}_{kind}_factor" for inflow in basin.inflows]
        return conditions.reindex(columns=columns, fill_value=1).to_numpy(float)

    if scenario.record is None and basin.climate is not None:
        futures = generate(basin, count, seed, Stream.EXPLORATION, by_inflow("variability"))
    elif count * scenario.futures.months > MAX_FUTURE_MONTHS:
        raise InputError(f"futures times months must be at most {MAX_FUTURE_MONTHS:,}")
    else:
        traces = (seed + np.arange(count)) % len(scenario.futures)
        futures = replace(scenario.futures, flows_m3s=scenario.futures.flows_m3s[traces])
    futures.flows_m3s[:] *= by_inflow("flow")[:, None]
    return replace(
        futures,
        label=f"{count:,} sampled futures",
        fingerprint=digest(futures.fingerprint, str(seed), *conditions.columns, conditions.to_numpy().tobytes()),
        demand_growth=conditions[GROWTH].to_numpy() / 100 if GROWTH in conditions else None,
    )
