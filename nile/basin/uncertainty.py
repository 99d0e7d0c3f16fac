"""Deep uncertainty: futures that differ in their trends, not only in their weather."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nile.basin.assumption_groups import loss_name
from nile.basin.assumptions import SHARED_GROWTH
from nile.basin.demands import growing_countries, shared_growth
from nile.basin.fields import key_of
from nile.basin.futures import MAX_FUTURE_MONTHS, Futures, Stream, check_future_count, generate
from nile.basin.parts import Inflow
from nile.basin.scenario import Scenario
from nile.documents import digest
from nile.errors import InputError
from nile.language import _, later
from nile.units import Floats

EXTRA_GROWTH = "extra_growth_percent"
Ranges = Mapping[str, tuple[float, float]]
_FURTHER_GROWTH_PERCENT = 2.0


@dataclass(frozen=True)
class Uncertainty:
    """A number that differs between sampled futures. Its words are in the reader's language."""

    name: str
    title: str
    unit: str
    lowest: float
    highest: float
    allowed: tuple[float, float]
    """Within which a user may set another range."""
    family: str | None = None
    """The name under which one range is given for all of its kind."""

    def written(self, value: float) -> str:
        return f"{value:.2f}{'' if self.unit.startswith('%') else ' '}{self.unit}"


def _growth(scenario: Scenario, is_shared: bool) -> Uncertainty:
    if not is_shared:
        return Uncertainty(
            EXTRA_GROWTH,
            title=_("further demand growth"),
            unit=_("% a year"),
            lowest=0,
            highest=_FURTHER_GROWTH_PERCENT,
            allowed=(-20, 20),
        )
    percent = round(100 * (shared_growth(scenario.basin) or 0), 9)
    return Uncertainty(
        SHARED_GROWTH,
        title=_("demand growth"),
        unit=_("% a year"),
        lowest=percent,
        highest=percent + _FURTHER_GROWTH_PERCENT,
        allowed=(-20, 22),
    )


def _of_inflow(inflow: Inflow, kind: str) -> Uncertainty:
    """The ranges are those of Sari (2022)."""
    lowest, highest = {"flow": (0.75, 1.25), "variability": (0.5, 1.5)}[kind]
    title = {"flow": later("{river} flow"), "variability": later("{river} variability")}[kind]
    return Uncertainty(
        f"{key_of(inflow.name)}_{kind}_factor",
        title=_(title, river=inflow.label),
        unit=_("times the assumed"),
        lowest=lowest,
        highest=highest,
        allowed=(0, 5),
        family=f"{kind}_factor",
    )


def uncertainties(scenario: Scenario, ranges: Ranges | None = None) -> list[Uncertainty]:
    """Demand growth, each main inflow's mean and generated variability, and the losses that have a range."""
    basin, ranges, found = scenario.basin, ranges or {}, []
    if growing_countries(basin) and not scenario.growth_is_fixed:
        is_shared = SHARED_GROWTH in ranges or (shared_growth(basin) is not None and EXTRA_GROWTH not in ranges)
        found.append(_growth(scenario, is_shared))
    found += [_of_inflow(inflow, "flow") for inflow in basin.main_inflows]
    if scenario.is_generated:
        found += [_of_inflow(inflow, "variability") for inflow in basin.main_inflows if inflow.varies]
    for reach in basin.reaches:
        if reach.loss_range:
            lowest, highest = (round(100 * share, 9) for share in reach.loss_range)
            found.append(
                Uncertainty(
                    loss_name(reach),
                    title=_("{reach} loss", reach=reach.label),
                    unit="%",
                    lowest=lowest,
                    highest=highest,
                    allowed=(0, 100),
                )
            )
    known = dict.fromkeys(each.family or each.name for each in found)
    for name in ranges:
        if name not in known and name not in [each.name for each in found]:
            raise InputError(f"{name} is not uncertain under this stress and these inflows; only {', '.join(known)}")
    return [_within(each, ranges.get(each.name) or ranges.get(each.family or "")) for each in found]


def _within(uncertainty: Uncertainty, ends: tuple[float, float] | None) -> Uncertainty:
    if ends is None:
        return uncertainty
    (lowest, highest), (least, most) = ends, uncertainty.allowed
    if not least <= lowest < highest <= most:
        raise InputError(
            _(
                "The {factor} needs a rising range within {least} to {most}, not {lowest} to {highest}",
                factor=uncertainty.title,
                least=least,
                most=most,
                lowest=f"{lowest:g}",
                highest=f"{highest:g}",
            )
        )
    return replace(uncertainty, lowest=lowest, highest=highest)


def sample(chosen: list[Uncertainty], count: int, seed: int = 0) -> pd.DataFrame:
    """A Latin hypercube, one row per future."""
    from scipy.stats import qmc  # slow to import

    if not 1 <= count <= MAX_FUTURE_MONTHS // 12:
        raise InputError(f"cannot sample {count:,} futures")
    unit_points = qmc.LatinHypercube(len(chosen), rng=np.random.default_rng(seed)).random(count)
    points = qmc.scale(unit_points, [each.lowest for each in chosen], [each.highest for each in chosen])
    return pd.DataFrame(points, columns=[each.name for each in chosen])


def futures_under(scenario: Scenario, conditions: pd.DataFrame, seed: int = 0) -> Futures:
    """One future for each row of conditions. What has no column stays as assumed."""
    basin, count = scenario.basin, len(conditions)

    def by_inflow(kind: str) -> Floats:
        columns = [_of_inflow(inflow, kind).name for inflow in basin.inflows]
        return conditions.reindex(columns=columns, fill_value=1).to_numpy(float)

    def shares(name: str) -> Floats:
        return conditions[name].to_numpy(float) / 100

    if scenario.is_generated:
        futures = generate(basin, count, seed, Stream.EXPLORATION, by_inflow("variability"))
    else:
        check_future_count(count, scenario.futures.months)
        futures = scenario.futures.rows((seed + np.arange(count)) % len(scenario.futures))
    futures.flows_m3s[:] *= by_inflow("flow")[:, None]
    return replace(
        futures,
        label=f"{count:,} sampled futures",
        fingerprint=digest(futures.fingerprint, str(seed), *conditions.columns, conditions.to_numpy().tobytes()),
        demand_growth=shares(SHARED_GROWTH) if SHARED_GROWTH in conditions else None,
        extra_growth=shares(EXTRA_GROWTH) if EXTRA_GROWTH in conditions else None,
        loss_fractions={each.name: shares(loss_name(each)) for each in basin.reaches if loss_name(each) in conditions},
    )
