"""Deep uncertainty: futures that differ in their trends, not only in their weather."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nile.basin.futures import MAX_FUTURE_MONTHS, Futures, Stream, check_future_count, generate
from nile.basin.scenario import Scenario
from nile.documents import digest
from nile.errors import InputError

GROWTH = "demand_growth_percent"
Ranges = Mapping[str, tuple[float, float]]
_FURTHER_GROWTH_PERCENT = 2.0


@dataclass(frozen=True)
class Factor:
    name: str
    title: str
    unit: str
    lowest: float
    highest: float

    def written(self, value: float) -> str:
        return f"{value:.2f}{self.unit}"


def usual_ranges(scenario: Scenario) -> dict[str, tuple[float, float]]:
    """What is uncertain here. Under the default assumptions, the ranges are those of Sari (2022)."""
    assumed_percent = round(100 * scenario.basin.demand_growth, 9)
    ranges = {GROWTH: (assumed_percent, assumed_percent + _FURTHER_GROWTH_PERCENT), "flow_factor": (0.75, 1.25)}
    if scenario.is_generated:
        ranges["variability_factor"] = (0.5, 1.5)
    if scenario.growth_is_fixed:
        del ranges[GROWTH]
    return ranges


def factors(scenario: Scenario, ranges: Ranges | None = None) -> list[Factor]:
    """Demand growth, each main inflow's mean and, where futures are generated, its variability."""
    chosen = usual_ranges(scenario)
    for name, (lowest, highest) in (ranges or {}).items():
        least, most = (-20, 22) if name == GROWTH else (0, 5)
        if name not in chosen:
            raise InputError(f"{name} is not uncertain under this stress and these inflows; only {', '.join(chosen)}")
        if not least <= lowest < highest <= most:
            words = name.removesuffix("_factor").removesuffix("_percent").replace("_", " ")
            raise InputError(
                f"The {words} needs a rising range within {least} to {most}, not {lowest:g} to {highest:g}"
            )
        chosen[name] = lowest, highest
    found = [Factor(GROWTH, "demand growth", "% a year", *chosen[GROWTH])] if GROWTH in chosen else []
    for kind in ("flow", "variability"):
        for inflow in scenario.basin.main_inflows if f"{kind}_factor" in chosen else ():
            name, title = f"{inflow.name.casefold()}_{kind}_factor", f"{inflow.name} {kind}"
            found.append(Factor(name, title, " times the assumed", *chosen[f"{kind}_factor"]))
    return found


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

    if scenario.is_generated:
        futures = generate(basin, count, seed, Stream.EXPLORATION, by_inflow("variability"))
    else:
        check_future_count(count, scenario.futures.months)
        traces = (seed + np.arange(count)) % len(scenario.futures)
        futures = replace(scenario.futures, flows_m3s=scenario.futures.flows_m3s[traces])
    futures.flows_m3s[:] *= by_inflow("flow")[:, None]
    return replace(
        futures,
        label=f"{count:,} sampled futures",
        fingerprint=digest(futures.fingerprint, str(seed), *conditions.columns, conditions.to_numpy().tobytes()),
        demand_growth=conditions[GROWTH].to_numpy() / 100 if GROWTH in conditions else None,
    )
