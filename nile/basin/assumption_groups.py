"""Which numbers of a basin are assumptions, group by group, and how each is read and written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from nile.basin import demands
from nile.basin.fields import key_of
from nile.basin.futures import Futures
from nile.basin.parts import Dam, Inflow, Reach
from nile.basin.schema import UPSTREAM, Basin
from nile.language import _, later
from nile.units import yearly_bcm

_LEAST_CV = 1e-9  # never quite zero, so that the correlation survives being turned down and up again
MOST_GROWTH_PERCENT = 20


@dataclass(frozen=True)
class Assumption:
    """One number of a basin that people can change. Its words are in the reader's language."""

    name: str
    group: str
    title: str
    unit: str
    value: float
    lowest: float
    highest: float
    step: float
    write: Callable[[Basin, float], Basin]
    """Gives the basin with another value."""
    shapes_futures: bool = False
    """Whether it matters only where futures are generated."""
    inflow: str | None = None
    """The inflow whose mean it is."""

    @property
    def label(self) -> str:
        return _("{title} ({unit})", title=self.title, unit=self.unit) if self.unit else self.title

    def is_overruled_by(self, record: Futures | None) -> bool:
        """Whether the user's own inflows leave it with no effect."""
        if record is None:
            return False
        return self.shapes_futures or (self.inflow is not None and self.inflow in record.given)


def loss_name(reach: Reach) -> str:
    """Of its loss, as an assumption and as an uncertainty."""
    return f"{key_of(reach.name)}_loss_percent"


def _reservoirs(basin: Basin) -> Iterator[Assumption]:
    def write(dam: Dam, basin: Basin, level_m: float) -> Basin:
        return basin.with_part(dam.name, initial_storage_mcm=float(np.interp(level_m, dam.level_m, dam.storage_mcm)))

    for dam in basin.dams:
        level_m = float(np.interp(dam.initial_storage_mcm, dam.storage_mcm, dam.level_m))
        yield Assumption(
            name=f"{key_of(dam.name)}_start_level_m",
            group=_("Starting levels"),
            title=dam.label,
            unit=_("m"),
            value=level_m,
            lowest=dam.level_m[0],
            highest=dam.level_m[-1],
            step=1,
            write=partial(write, dam),
        )


def _demands(basin: Basin) -> Iterator[Assumption]:
    def write(country: str, basin: Basin, total_bcm: float) -> Basin:
        return demands.with_demand(basin, demands.own_districts(basin, country), total_bcm)

    for country in basin.countries:
        if districts := demands.own_districts(basin, country):
            yield Assumption(
                name=f"{key_of(country)}_demand_bcm",
                group=_("Demand"),
                title=country,
                unit=_("BCM a year"),
                value=demands.demand_bcm(districts),
                lowest=0.001,  # never quite zero, so that its seasons survive being turned down and up again
                highest=500,
                step=1,
                write=partial(write, country),
            )
    further = [district for district in basin.districts if district.name == UPSTREAM]
    if basin.dams and (further or UPSTREAM not in basin.labels):
        yield Assumption(
            name="upstream_withdrawal_bcm",
            group=_("Demand"),
            title=_("Further withdrawals above {dam}", dam=basin.dams[0].label),
            unit=_("BCM a year"),
            value=demands.demand_bcm(further),
            lowest=0,
            highest=100,
            step=1,
            write=demands.with_withdrawal,
        )


def _growth(basin: Basin) -> Iterator[Assumption]:
    def write_rate(country: str, basin: Basin, percent: float) -> Basin:
        return demands.with_growth(basin, country, percent / 100)

    def write_ceiling(country: str, basin: Basin, ceiling_bcm: float) -> Basin:
        return basin.with_party(country, demand_ceiling_bcm=ceiling_bcm)

    for country in demands.growing_countries(basin):
        key, group = key_of(country), _("Growth of demand")
        yield Assumption(
            name=f"{key}_growth_percent",
            group=group,
            title=country,
            unit=_("% a year"),
            value=100 * demands.growth_of(basin, country),
            lowest=-MOST_GROWTH_PERCENT,
            highest=MOST_GROWTH_PERCENT,
            step=0.5,
            write=partial(write_rate, country),
        )
        if (ceiling_bcm := basin.party(country).demand_ceiling_bcm) is not None:
            yield Assumption(
                name=f"{key}_demand_ceiling_bcm",
                group=group,
                title=_("{country}'s ceiling", country=country),
                unit=_("BCM a year"),
                value=ceiling_bcm,
                lowest=0,
                highest=500,
                step=1,
                write=partial(write_ceiling, country),
            )


def _flowing(basin: Basin) -> list[Inflow]:
    return [inflow for inflow in basin.inflows if any(inflow.mean_m3s) and not inflow.left_out]


def _flows(basin: Basin) -> Iterator[Assumption]:
    def write(inflow: Inflow, basin: Basin, volume_bcm: float) -> Basin:
        mean_m3s = np.array(inflow.mean_m3s) * volume_bcm / yearly_bcm(inflow.mean_m3s)
        return basin.with_part(inflow.name, mean_m3s=mean_m3s.tolist())

    for inflow in _flowing(basin):
        yield Assumption(
            name=f"{key_of(inflow.name)}_mean_bcm",
            group=_("Mean flow"),
            title=inflow.label,
            unit=_("BCM a year"),
            value=float(yearly_bcm(inflow.mean_m3s)),
            lowest=0.001,
            highest=500,
            step=1,
            write=partial(write, inflow),
            inflow=inflow.name,
        )
    yield Assumption(
        name="flow_percent",
        group=_("Mean flow"),
        title=_("All inflows"),
        unit=_("% of these means"),
        value=100 * basin.flow_factor,
        lowest=0,
        highest=500,
        step=5,
        write=lambda basin, percent: basin.changed(flow_factor=percent / 100),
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
                name=f"{key_of(inflow.name)}_variability_percent",
                group=_("Variability"),
                title=inflow.label,
                unit=_("% between years"),
                value=100 * inflow.annual_cv,
                lowest=0,
                highest=100,
                step=2,
                write=partial(write, inflow),
                shapes_futures=True,
            )
    yield Assumption(
        name="persistence",
        group=_("Variability"),
        title=_("Drought persistence"),
        unit=_("year-to-year correlation"),
        value=basin.climate.persistence if basin.climate else 0,
        lowest=0,
        highest=0.95,
        step=0.1,
        write=lambda basin, persistence: basin.changed(climate={"persistence": persistence}),
        shapes_futures=True,
    )
    for inflow in _flowing(basin):
        if inflow.persistence is not None:
            yield Assumption(
                name=f"{key_of(inflow.name)}_persistence",
                group=_("Variability"),
                title=_("{river} persistence", river=inflow.label),
                unit=_("year-to-year correlation"),
                value=inflow.persistence,
                lowest=0,
                highest=0.95,
                step=0.1,
                write=partial(write_persistence, inflow),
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
                    name=f"{key_of(part.name)}_{field}",
                    group=group,
                    title=_(title, place=part.label),
                    unit=_("m³/s"),
                    value=flow_m3s,
                    lowest=0,
                    highest=1e6,
                    step=10,
                    write=partial(write, part.name, field),
                )
    if any(basin.network.served_by(dam) for dam in basin.dams):
        yield Assumption(
            name="deepest_cut_percent",
            group=group,
            title=_("Deepest cut that a dam chooses"),
            unit=_("% of demand"),
            value=100 * basin.deepest_cut,
            lowest=0,
            highest=100,
            step=5,
            write=lambda basin, percent: basin.changed(deepest_cut=percent / 100),
        )


def _losses(basin: Basin) -> Iterator[Assumption]:
    def write(reach: Reach, basin: Basin, percent: float) -> Basin:
        loss_range = reach.loss_range
        if loss_range:  # what is sampled moves along
            loss_range = np.clip(np.add(loss_range, percent / 100 - reach.loss_fraction), (0, 0.01), (0.99, 1)).tolist()
        return basin.with_part(reach.name, loss_fraction=percent / 100, loss_range=loss_range)

    group = _("Losses and horizon")
    yield Assumption(
        name="evaporation_percent",
        group=group,
        title=_("Evaporation"),
        unit=_("% of the usual"),
        value=100 * basin.evaporation_factor,
        lowest=0,
        highest=500,
        step=5,
        write=lambda basin, percent: basin.changed(evaporation_factor=percent / 100),
    )
    for reach in basin.reaches:
        yield Assumption(
            name=loss_name(reach),
            group=group,
            title=_("{reach} loss", reach=reach.label),
            unit="%",
            value=100 * reach.loss_fraction,
            lowest=0,
            highest=100,
            step=1,
            write=partial(write, reach),
        )
    yield Assumption(
        name="horizon_years",
        group=group,
        title=_("Horizon"),
        unit=_("years"),
        value=basin.horizon_months / 12,
        lowest=1,
        highest=1000,
        step=5,
        write=lambda basin, years: basin.changed(horizon_months=round(12 * years)),
        shapes_futures=True,
    )


GROUPS = (_reservoirs, _demands, _growth, _flows, _variability, _operating_limits, _losses)
