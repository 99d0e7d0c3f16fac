"""The assumptions that people argue about, each as one number that reads from and writes to a basin."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nile.basin import demands
from nile.basin.fields import key_of
from nile.basin.futures import Futures
from nile.basin.parts import Dam, Inflow, Reach
from nile.basin.scenario import Scenario
from nile.basin.schema import UPSTREAM, Basin
from nile.errors import InputError
from nile.language import _, later, plural
from nile.units import yearly_bcm

SHARED_GROWTH = "demand_growth_percent"
"""Sets one rate for every party, with no ceiling."""
_LEAST_CV = 1e-9  # never quite zero, so that the correlation survives being turned down and up again
_GROWTH_RANGE = (-20, 20, 0.5)


@dataclass(frozen=True)
class Assumption:
    """Its words are in the reader's language."""

    name: str
    group: str
    title: str
    unit: str
    value: float
    lowest: float
    highest: float
    step: float
    write: Callable[[Basin, float], Basin]
    shapes_futures: bool = False
    """Whether it matters only where futures are generated."""
    inflow: str | None = None
    """The inflow whose mean it is."""

    @property
    def label(self) -> str:
        return _("{title} ({unit})", title=self.title, unit=self.unit) if self.unit else self.title

    def is_overruled_by(self, record: Futures | None) -> bool:
        return record is not None and (self.shapes_futures or (self.inflow is not None and self.inflow in record.given))


def assumptions(basin: Basin) -> dict[str, Assumption]:
    groups = (_reservoirs, _demands, _growth, _flows, _variability, _operating_limits, _losses)
    return {each.name: each for group in groups for each in group(basin)}


def assume(basin: Basin, values: Mapping[str, float]) -> Basin:
    """The basin with some assumptions changed."""
    for name in sorted(values, key=lambda name: name != SHARED_GROWTH):  # a party's own rate goes on top
        known, value = assumptions(basin) | _shared_growth(basin), values[name]
        if key_of(name) not in known:
            raise InputError(f"{basin.name}: no assumption {name}; it has {', '.join(known)}")
        chosen = known[key_of(name)]
        if not chosen.lowest <= value <= chosen.highest:
            raise InputError(f"{name} must be from {chosen.lowest:g} to {chosen.highest:g}, not {value:g}")
        if value != chosen.value:
            basin = chosen.write(basin, float(value))
    return basin


def assume_under(record: Futures | None, basin: Basin, values: Mapping[str, float]) -> Basin:
    """As `assume`, but it refuses what the record overrules."""
    for name, each in assumptions(basin).items():
        if record is not None and name in map(key_of, values) and each.is_overruled_by(record):
            raise InputError(f"{name} would have no effect: {record.label} decides it")
    return assume(basin, values)


def assumption_table(scenario: Scenario) -> pd.DataFrame:
    """Without those that a record overrules."""
    used = [each for each in assumptions(scenario.basin).values() if not each.is_overruled_by(scenario.record)]
    rows = {f"{each.group}: {each.label}": each.value for each in used}
    for spell in scenario.basin.spells:
        title = plural(
            "Flow for {count} year after the first {start}, times the mean",
            "Flow for {count} years after the first {start}, times the mean",
            spell.years,
            start=spell.start_year,
        )
        rows[title] = spell.mean_factor
    return pd.DataFrame({_("Value"): rows})


def _reservoirs(basin: Basin) -> Iterator[Assumption]:
    def write(dam: Dam, basin: Basin, level_m: float) -> Basin:
        return basin.with_part(dam.name, initial_storage_mcm=float(np.interp(level_m, dam.level_m, dam.storage_mcm)))

    for dam in basin.dams:
        level_m = float(np.interp(dam.initial_storage_mcm, dam.storage_mcm, dam.level_m))
        name, ends = f"{key_of(dam.name)}_start_level_m", (dam.level_m[0], dam.level_m[-1])
        yield Assumption(name, _("Starting levels"), dam.label, _("m"), level_m, *ends, 1, partial(write, dam))


def _demands(basin: Basin) -> Iterator[Assumption]:
    def write(country: str, basin: Basin, total_bcm: float) -> Basin:
        return demands.with_demand(basin, demands.own_districts(basin, country), total_bcm)

    for country in basin.countries:
        if districts := demands.own_districts(basin, country):
            # Never quite zero, so that its seasons survive being turned down and up again.
            numbers = (demands.demand_bcm(districts), 0.001, 500, 1)
            name = f"{key_of(country)}_demand_bcm"
            yield Assumption(name, _("Demand"), country, _("BCM a year"), *numbers, partial(write, country))
    further = [district for district in basin.districts if district.name == UPSTREAM]
    if basin.dams and (further or UPSTREAM not in basin.labels):
        yield Assumption(
            *(
                "upstream_withdrawal_bcm",
                _("Demand"),
                _("Further withdrawals above {dam}", dam=basin.dams[0].label),
                _("BCM a year"),
            ),
            *(demands.demand_bcm(further), 0, 100, 1),
            demands.with_withdrawal,
        )


def _growth(basin: Basin) -> Iterator[Assumption]:
    def write_rate(country: str, basin: Basin, percent: float) -> Basin:
        return demands.with_growth(basin, country, percent / 100)

    def write_ceiling(country: str, basin: Basin, ceiling_bcm: float) -> Basin:
        return basin.with_party(country, demand_ceiling_bcm=ceiling_bcm)

    for country in demands.growing_countries(basin):
        key, group = key_of(country), _("Growth of demand")
        numbers = (100 * demands.growth_of(basin, country), *_GROWTH_RANGE)
        yield Assumption(f"{key}_growth_percent", group, country, _("% a year"), *numbers, partial(write_rate, country))
        if (ceiling_bcm := basin.party(country).demand_ceiling_bcm) is not None:
            yield Assumption(
                *(f"{key}_demand_ceiling_bcm", group, _("{country}'s ceiling", country=country), _("BCM a year")),
                *(ceiling_bcm, 0, 500, 1),
                partial(write_ceiling, country),
            )


def _shared_growth(basin: Basin) -> dict[str, Assumption]:
    def write(basin: Basin, percent: float) -> Basin:
        return demands.with_shared_growth(basin, percent / 100)

    return {SHARED_GROWTH: Assumption(SHARED_GROWTH, "", "", "", np.nan, *_GROWTH_RANGE, write)}


def _flowing(basin: Basin) -> list[Inflow]:
    return [inflow for inflow in basin.inflows if any(inflow.mean_m3s) and not inflow.left_out]


def _flows(basin: Basin) -> Iterator[Assumption]:
    def write(inflow: Inflow, basin: Basin, volume_bcm: float) -> Basin:
        mean_m3s = np.array(inflow.mean_m3s) * volume_bcm / yearly_bcm(inflow.mean_m3s)
        return basin.with_part(inflow.name, mean_m3s=mean_m3s.tolist())

    for inflow in _flowing(basin):
        yield Assumption(
            *(f"{key_of(inflow.name)}_mean_bcm", _("Mean flow"), inflow.label, _("BCM a year")),
            *(float(yearly_bcm(inflow.mean_m3s)), 0.001, 500, 1),
            partial(write, inflow),
            inflow=inflow.name,
        )
    yield Assumption(
        *("flow_percent", _("Mean flow"), _("All inflows"), _("% of these means")),
        *(100 * basin.flow_factor, 0, 500, 5),
        lambda basin, percent: basin.changed(flow_factor=percent / 100),
    )


def _variability(basin: Basin) -> Iterator[Assumption]:
    def write(inflow: Inflow, basin: Basin, percent: float) -> Basin:
        # The months keep their own noise, on top of the new yearly one.
        seasonal = np.maximum((1 + np.square(inflow.monthly_cv)) / (1 + inflow.annual_cv**2), 1)
        monthly_cv = np.sqrt(seasonal * (1 + (percent / 100) ** 2) - 1)
        return basin.with_part(inflow.name, annual_cv=max(percent / 100, _LEAST_CV), monthly_cv=monthly_cv.tolist())

    def write_persistence(inflow: Inflow, basin: Basin, persistence: float) -> Basin:
        return basin.with_part(inflow.name, persistence=persistence)

    if not basin.varies:
        return
    for inflow in _flowing(basin):
        if inflow.varies or inflow in basin.main_inflows:
            yield Assumption(
                *(f"{key_of(inflow.name)}_variability_percent", _("Variability"), inflow.label, _("% between years")),
                *(100 * inflow.annual_cv, 0, 100, 2),
                partial(write, inflow),
                shapes_futures=True,
            )
    yield Assumption(
        *("persistence", _("Variability"), _("Drought persistence"), _("year-to-year correlation")),
        *(basin.climate.persistence if basin.climate else 0, 0, 0.95, 0.1),
        lambda basin, persistence: basin.changed(climate={"persistence": persistence}),
        shapes_futures=True,
    )
    for inflow in _flowing(basin):
        if inflow.persistence is not None:
            yield Assumption(
                *(f"{key_of(inflow.name)}_persistence", _("Variability"), _("{river} persistence", river=inflow.label)),
                _("year-to-year correlation"),
                *(inflow.persistence, 0, 0.95, 0.1),
                partial(write_persistence, inflow),
                shapes_futures=True,
            )


def _operating_limits(basin: Basin) -> Iterator[Assumption]:
    def write(name: str, field: str, basin: Basin, flow_m3s: float) -> Basin:
        return basin.with_part(name, **{field: max(flow_m3s, 1e-9)})  # at zero the assumption would vanish

    group = _("Operating limits")
    titles = {
        "least_release_m3s": later("{place}'s least release"),
        "safe_release_m3s": later("Safe release below {place}"),
        "least_flow_m3s": later("Least flow at {place}"),
    }
    for part in basin.parts:
        for field, title in titles.items():
            if flow_m3s := getattr(part, field, None):
                yield Assumption(
                    *(f"{key_of(part.name)}_{field}", group, _(title, place=part.label), _("m³/s")),
                    *(flow_m3s, 0, 1e6, 10),
                    partial(write, part.name, field),
                )
    if any(basin.network.served_by(dam) for dam in basin.dams):
        yield Assumption(
            *("deepest_cut_percent", group, _("Deepest cut that a dam chooses"), _("% of demand")),
            *(100 * basin.deepest_cut, 0, 100, 5),
            lambda basin, percent: basin.changed(deepest_cut=percent / 100),
        )


def _losses(basin: Basin) -> Iterator[Assumption]:
    def write(reach: Reach, basin: Basin, percent: float) -> Basin:
        loss_range = reach.loss_range
        if loss_range:  # what is sampled moves along
            loss_range = np.clip(np.add(loss_range, percent / 100 - reach.loss_fraction), (0, 0.01), (0.99, 1)).tolist()
        return basin.with_part(reach.name, loss_fraction=percent / 100, loss_range=loss_range)

    group = _("Losses and horizon")
    yield Assumption(
        *("evaporation_percent", group, _("Evaporation"), _("% of the usual")),
        *(100 * basin.evaporation_factor, 0, 500, 5),
        lambda basin, percent: basin.changed(evaporation_factor=percent / 100),
    )
    for reach in basin.reaches:
        name, title = f"{key_of(reach.name)}_loss_percent", _("{reach} loss", reach=reach.label)
        yield Assumption(name, group, title, "%", 100 * reach.loss_fraction, 0, 100, 1, partial(write, reach))
    yield Assumption(
        *("horizon_years", group, _("Horizon"), _("years")),
        *(basin.horizon_months / 12, 1, 1000, 5),
        lambda basin, years: basin.changed(horizon_months=round(12 * years)),
        shapes_futures=True,
    )
