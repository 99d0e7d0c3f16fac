"""The assumptions that people argue about, each as one number that reads from and writes to a basin."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin, Dam, District, Inflow, Reach
from nile.errors import InputError
from nile.units import BCM, MCM, MONTH_SECONDS, YEAR_SECONDS, yearly_bcm

_UPSTREAM = "Upstream"
_LEAST_CV = 1e-9  # never quite zero, so that the correlation survives being turned down and up again


@dataclass(frozen=True)
class Assumption:
    name: str
    group: str
    title: str
    unit: str
    value: float
    lowest: float
    highest: float
    step: float
    write: Callable[[Basin, float], Basin]

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def is_overruled_by(self, record: Futures | None) -> bool:
        generated = self.group == "Variability" or self.name == "horizon_years"
        return record is not None and (generated or (self.group == "Mean flow" and self.title in record.given))


def assumptions(basin: Basin) -> dict[str, Assumption]:
    return {each.name: each for each in (*_reservoirs(basin), *_demands(basin), *_flows(basin), *_losses(basin))}


def assume(basin: Basin, values: Mapping[str, float]) -> Basin:
    """The basin with some assumptions changed."""
    for name, value in values.items():
        known = assumptions(basin)
        if name not in known:
            raise InputError(f"{basin.name}: no assumption {name}; it has {', '.join(known)}")
        if not known[name].lowest <= value <= known[name].highest:
            raise InputError(f"{name} must be from {known[name].lowest:g} to {known[name].highest:g}, not {value:g}")
        if value != known[name].value:
            basin = known[name].write(basin, float(value))
    return basin


def assume_under(record: Futures | None, basin: Basin, values: Mapping[str, float]) -> Basin:
    """As `assume`, but it refuses what the record overrules."""
    for name, each in assumptions(basin).items():
        if record is not None and name in values and each.is_overruled_by(record):
            raise InputError(f"{name} would have no effect: {record.label} decides it")
    return assume(basin, values)


def assumption_table(scenario: Scenario) -> pd.DataFrame:
    """Without those that a record overrules."""
    used = [each for each in assumptions(scenario.basin).values() if not each.is_overruled_by(scenario.record)]
    rows = {f"{each.group}: {each.label}": each.value for each in used}
    for spell in scenario.basin.spells:
        rows[f"Flow for {spell.years} years after the first {spell.start_year}, times the mean"] = spell.flow_factor
    return pd.DataFrame({"Value": rows})


def _reservoirs(basin: Basin) -> Iterator[Assumption]:
    def write(dam: Dam, basin: Basin, level_m: float) -> Basin:
        return basin.with_node(dam.name, initial_storage_mcm=float(np.interp(level_m, dam.level_m, dam.storage_mcm)))

    for dam in basin.dams:
        level_m = float(np.interp(dam.initial_storage_mcm, dam.storage_mcm, dam.level_m))
        name, ends = f"{dam.name.casefold()}_start_level_m", (dam.level_m[0], dam.level_m[-1])
        yield Assumption(name, "Starting levels", dam.name, "m", level_m, *ends, 1, partial(write, dam))


def _demand_bcm(basin: Basin, country: str) -> float:
    return sum(sum(district.demand_mcm) for district in basin.districts if district.country == country) * MCM / BCM


def _with_demand(country: str, basin: Basin, total_bcm: float) -> Basin:
    districts = [district for district in basin.districts if district.country == country]
    if not districts:  # new withdrawals, just above the first dam
        place = basin.river.index(basin.dams[0])
        districts = [
            District.checked(
                {"name": _UPSTREAM, "country": country, "demand_mcm": [0] * 12, "grows": False}, basin.name
            )
        ]
        basin = basin.changed(river=[*basin.river[:place], *districts, *basin.river[place:]])
    before_bcm = _demand_bcm(basin, country)
    evenly_mcm = MONTH_SECONDS / YEAR_SECONDS * BCM / MCM / len(districts)
    for district in districts:
        shape_mcm = np.array(district.demand_mcm) / before_bcm if before_bcm else evenly_mcm
        basin = basin.with_node(district.name, demand_mcm=(shape_mcm * total_bcm).tolist())
    return basin


def _demands(basin: Basin) -> Iterator[Assumption]:
    for country in sorted({district.country for district in basin.districts} - {"Ethiopia"}):
        name, title = f"{country.casefold()}_demand_bcm", f"{country}'s demand"
        # Never quite zero, so that its seasons survive being turned down and up again.
        numbers = (_demand_bcm(basin, country), 0.1, 500, 1)
        yield Assumption(name, "Demand", title, "BCM a year", *numbers, partial(_with_demand, country))
    yield Assumption(
        *("demand_growth_percent", "Demand", "Growth of demand", "% a year"),
        *(100 * basin.demand_growth, -20, 20, 0.5),
        lambda basin, percent: basin.changed(demand_growth=percent / 100),
    )
    if basin.dams:
        yield Assumption(
            *("upstream_withdrawal_bcm", "Demand", f"Withdrawals above {basin.dams[0].name}", "BCM a year"),
            *(_demand_bcm(basin, "Ethiopia"), 0, 100, 1),
            partial(_with_demand, "Ethiopia"),
        )


def _with_mean(inflow: Inflow, basin: Basin, volume_bcm: float) -> Basin:
    mean_m3s = np.array(inflow.mean_m3s) * volume_bcm / yearly_bcm(inflow.mean_m3s)
    return basin.with_node(inflow.name, mean_m3s=mean_m3s.tolist())


def _with_variability(inflow: Inflow, basin: Basin, percent: float) -> Basin:
    # The months keep their own noise, on top of the new yearly one.
    seasonal = np.maximum((1 + np.square(inflow.monthly_cv)) / (1 + inflow.annual_cv**2), 1)
    monthly_cv = np.sqrt(seasonal * (1 + (percent / 100) ** 2) - 1)
    return basin.with_node(inflow.name, annual_cv=max(percent / 100, _LEAST_CV), monthly_cv=monthly_cv.tolist())


def _flows(basin: Basin) -> Iterator[Assumption]:
    for inflow in basin.main_inflows:
        yield Assumption(
            *(f"{inflow.name.casefold()}_mean_bcm", "Mean flow", inflow.name, "BCM a year"),
            *(float(yearly_bcm(inflow.mean_m3s)), 0.1, 500, 1),
            partial(_with_mean, inflow),
        )
    yield Assumption(
        *("flow_percent", "Mean flow", "All inflows", "% of these means"),
        *(100 * basin.flow_factor, 0, 500, 5),
        lambda basin, percent: basin.changed(flow_factor=percent / 100),
    )
    if basin.climate is None:
        return
    for inflow in basin.main_inflows:
        yield Assumption(
            *(f"{inflow.name.casefold()}_variability_percent", "Variability", inflow.name, "% between years"),
            *(100 * inflow.annual_cv, 0, 100, 2),
            partial(_with_variability, inflow),
        )
    yield Assumption(
        *("persistence", "Variability", "Drought persistence", "year-to-year correlation"),
        *(basin.climate.persistence, 0, 0.95, 0.1),
        lambda basin, persistence: basin.changed(climate={"persistence": persistence}),
    )


def _losses(basin: Basin) -> Iterator[Assumption]:
    def write(reach: Reach, basin: Basin, percent: float) -> Basin:
        return basin.with_node(reach.name, loss_fraction=percent / 100)

    group = "Losses and horizon"
    yield Assumption(
        *("evaporation_percent", group, "Evaporation", "% of the usual"),
        *(100 * basin.evaporation_factor, 0, 500, 5),
        lambda basin, percent: basin.changed(evaporation_factor=percent / 100),
    )
    for reach in basin.reaches:
        name, title = f"{reach.name.casefold()}_loss_percent", f"{reach.name} channel loss"
        yield Assumption(name, group, title, "%", 100 * reach.loss_fraction, 0, 100, 1, partial(write, reach))
    yield Assumption(
        *("horizon_years", group, "Horizon", "years"),
        *(basin.horizon_months / 12, 1, 1000, 5),
        lambda basin, years: basin.changed(horizon_months=round(12 * years)),
    )
