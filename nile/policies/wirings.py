"""The forms of learned policies on a river."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

import numpy as np

from nile.basin.demands import demand_bcm
from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.policies.form import Form, Outlet, Signal, Wiring
from nile.policies.roles import storage_scale_m3
from nile.units import BCM, MCM, yearly_bcm

OVER_YEAR_STORAGE = 0.3
"""A reservoir that holds this share of a year's inflow can carry water from one year to the next."""
_FLOOD_STORAGE = 0.05
"""One that holds this share can take the top off a flood."""
_GAIN = 0.3
_MOST_GROWTH = 3.0  # no river could meet more
_LEAST_SERVED_SHARE = 0.1
_FLOOR_GAIN = 0.4
_FALL_OF_HEAD = 1.012
"""Power follows the head at the month's end, which in a dry month is a little lower than at its start."""
_MOST_CHOICES = 256
_DQN_MARGIN = 1.03
FirmPowers = Mapping[str, float]
"""By dam: the MW that its country would want of it in every month."""
_SEASON = [Signal(quantity="month_sine"), Signal(quantity="month_cosine")]


def _dams(basin: Basin) -> list[Dam]:
    if not basin.operated_dams:
        raise InputError(f"{basin.name}: has no dam to operate")
    return basin.operated_dams


def _storages(basin: Basin) -> list[Signal]:
    return [Signal(quantity="storage_m3", of=(dam.name,), scale=1 / storage_scale_m3(dam)) for dam in _dams(basin)]


def _last_inflow(basin: Basin) -> Signal:
    """Over the power of ten that is nearest to the wettest month's mean."""
    peak_m3s = max(sum(inflow.mean_m3s[month] for inflow in basin.inflows) for month in range(12))
    return Signal(quantity="total_inflow_m3s", scale=1 / 10 ** round(math.log10(max(peak_m3s, 1))))


def _centred(signal: Signal) -> Signal:
    """From 0..1 to -1..1, where tanh units learn best."""
    return signal.changed(scale=2 * signal.scale, offset=2 * signal.offset - 1)


def observations(basin: Basin) -> list[Signal]:
    """The storages, the month and last month's inflow, each about 0..1."""
    return [*_storages(basin), Signal(quantity="month", scale=1 / 11, offset=-1 / 11), _last_inflow(basin)]


def _wiring(basin: Basin, inputs: Iterable[Signal], outlets: Iterable[Outlet]) -> Wiring:
    sizes_m3 = {dam.name: storage_scale_m3(dam) for dam in _dams(basin)}
    return Wiring(inputs=tuple(inputs), outlets=tuple(outlets), storage_scales_m3=sizes_m3)


def published_rbf_form(basin: Basin) -> Form:
    """As in Sari (2022)."""
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s)) for dam in _dams(basin)]
    return Form.wired("rbf", 10, _wiring(basin, observations(basin), outlets))


def thesis_form(basin: Basin) -> Form:
    """As in Kontak (2024): storages in m³, the month's number, and outputs times 100."""
    inputs = [*(Signal(quantity="storage_m3", of=(dam.name,)) for dam in _dams(basin)), Signal(quantity="month")]
    outlets = [Outlet(dam=dam.name, times=Signal(offset=100)) for dam in _dams(basin)]
    return Form.wired("network", 50, _wiring(basin, inputs, outlets))


def scaled_thesis_form(basin: Basin) -> Form:
    """The thesis's 50 units, with scaled inputs. An output of 0 asks for a fifth of the largest request."""
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_last_inflow(basin))]
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s / 5), bias=1) for dam in _dams(basin)]
    return Form.wired("network", 50, _wiring(basin, inputs, outlets))


def serves_demand(basin: Basin, dam: Dam) -> bool:
    """Whether its own country's districts below it take enough of its water to decide how it is run."""
    served_bcm = demand_bcm(basin.network.served_by(dam))
    return served_bcm > 0 and served_bcm >= _LEAST_SERVED_SHARE * float(yearly_bcm(basin.network.natural_m3s(dam)))


def is_last(basin: Basin, dam: Dam) -> bool:
    """Whether what it releases beyond its own country's demand only reaches the sea."""
    below = basin.network.below(dam)
    return all(part.kind != "dam" and getattr(part, "country", dam.country) == dam.country for part in below)


def _usual_flows(basin: Basin) -> Iterator[tuple[Dam, Signal]]:
    """For each dam: the demand that it serves, or else its mean natural inflow."""
    for dam in _dams(basin):
        natural = Signal(offset=float(basin.network.natural_m3s(dam).mean()))
        yield dam, Signal(quantity="served_m3s", of=(dam.name,)) if serves_demand(basin, dam) else natural


def _largest_growth(basin: Basin, dam: Dam) -> float:
    """The largest factor on the demand that it serves within the horizon, rounded up to be the same on any machine."""
    served, factors = basin.network.served_by(dam), []
    for year in (0, (basin.horizon_months - 1) // 12):
        years, ceiling = basin.demand_head_start_years + year, basin.largest_growth_factor(dam.country)
        grown_bcm = sum(demand_bcm([each]) * min((1 + basin.growth_of(each)) ** years, ceiling) for each in served)
        factors.append(grown_bcm / demand_bcm(served))
    return min(math.ceil(100 * max(factors) - 1e-9) / 100, _MOST_GROWTH)


def _years_held(basin: Basin, dam: Dam) -> float:
    return dam.capacity_mcm * MCM / max(float(yearly_bcm(basin.network.natural_m3s(dam))) * BCM, 1)


def _power_floor(dam: Dam, power_mw: float) -> Outlet:
    """A release that yields this power, or less as the output falls. The ceiling lets the power be exactly steady."""
    ceiling = Signal(quantity="m3s_per_mw", of=(dam.name,), scale=round(_FALL_OF_HEAD * power_mw, 3))
    times = ceiling.changed(scale=_FLOOR_GAIN * ceiling.scale)
    return Outlet(dam=dam.name, times=times, bias=1 / _FLOOR_GAIN, at_most=ceiling, is_floor=True)


def _role_inputs(basin: Basin) -> Iterator[Signal]:
    """Each is near 0 where a decision turns on it. Demand is no input: as it grows it tells the year, and policies
    then learn to empty the reservoirs just before the horizon."""
    for dam in _dams(basin):
        capacity_m3, years = dam.capacity_mcm * MCM, _years_held(basin, dam)
        storage = Signal(quantity="storage_m3", of=(dam.name,))
        if years >= OVER_YEAR_STORAGE:  # about running low
            yield storage.changed(scale=6 / capacity_m3, offset=-2.4)
            if not serves_demand(basin, dam):  # about spilling: 0 with room for a quarter of a year's inflow
                yield storage.changed(scale=4 * years / capacity_m3, offset=1 - 4 * years)
        elif years >= _FLOOD_STORAGE and not is_last(basin, dam):
            yield storage.changed(scale=2 / capacity_m3, offset=-1)
    yield from (*_SEASON, _centred(_last_inflow(basin)))


def _role_outlets(basin: Basin, firm_mw: FirmPowers) -> Iterator[Outlet]:
    """Multiples of what matters to each dam, so that outputs of zero are already a fair policy."""
    for dam, usual in _usual_flows(basin):
        last_inflow = Signal(quantity="inflow_m3s", of=(dam.name,))
        if not usual.of:
            floors = [_power_floor(dam, firm_mw[dam.name])] if dam.name in firm_mw else []
            yield Outlet(dam=dam.name, times=usual, bias=0.7 if floors else 1)
            yield from (Outlet(dam=dam.name, times=last_inflow), *floors)
        elif is_last(basin, dam):
            # More than the demand would only reach the sea. An allowance that does not grow keeps protecting the
            # lake when demand outgrows the training.
            allowance = usual.changed(quantity="base_served_m3s", scale=_GAIN * _largest_growth(basin, dam))
            yield Outlet(dam=dam.name, times=allowance, bias=1 / _GAIN, at_most=usual)
        else:
            if _years_held(basin, dam) >= _FLOOD_STORAGE:
                yield Outlet(dam=dam.name, times=last_inflow, bias=0.3)
            yield Outlet(dam=dam.name, times=usual.changed(scale=_GAIN), bias=1.1 / _GAIN, is_floor=True)


def network_form(basin: Basin, firm_mw: FirmPowers | None = None) -> Form:
    """A small network on inputs and outputs that follow each dam's role."""
    wiring = _wiring(basin, _role_inputs(basin), _role_outlets(basin, firm_mw or {}))
    return Form.wired("network", max(6, len(wiring.inputs)), wiring)


def rbf_form(basin: Basin, firm_mw: FirmPowers | None = None) -> Form:
    """The same inputs and outputs for radial basis functions, whose centres lie within ±1 and outputs from 0 to 1."""

    def times(signal: Signal, factor: float) -> Signal:
        return signal.changed(scale=factor * signal.scale, offset=factor * signal.offset)

    def within_one(signal: Signal) -> Signal:
        dam = next((dam for dam in basin.dams if signal.of == (dam.name,)), None)
        ends = [signal.offset, signal.offset + signal.scale * dam.capacity_mcm * MCM] if dam else [1]
        return times(signal, 1 / float(np.abs(ends).max()))

    outlets = [
        each.changed(times=times(each.times, 2), bias=(each.bias - 1) / 2)
        for each in _role_outlets(basin, firm_mw or {})
    ]
    return Form.wired("rbf", 10, _wiring(basin, map(within_one, _role_inputs(basin)), outlets))


def power_dams(basin: Basin, country: str) -> list[Dam]:
    """Those of a country that are run for their power."""
    return [
        dam for dam in basin.operated_dams if dam.country == country and dam.plant and not serves_demand(basin, dam)
    ]


def _least_powers_mw(basin: Basin) -> Iterator[tuple[Dam, float]]:
    """A country's limit on firm power, shared among its dams by their plants."""
    for limit in basin.search_limits:
        indicator = basin.indicators.get(limit.indicator)
        if indicator and indicator.measure == "firm_power" and limit.value:
            capacities_mw = [(dam, dam.plant.capacity_mw) for dam in power_dams(basin, indicator.country) if dam.plant]
            total_mw = sum(capacity_mw for _, capacity_mw in capacities_mw)
            yield from ((dam, limit.value * capacity_mw / total_mw) for dam, capacity_mw in capacities_mw if total_mw)


def choice_form(basin: Basin) -> Form:
    """A Q-network's few choices: each country's dams together release one of a few multiples of their usual flow."""
    season = [signal.changed(scale=0.5, offset=0.5) for signal in _SEASON]
    outlets, levels = [], dict[str, tuple[float, ...]]()
    for dam, usual in _usual_flows(basin):
        outlets.append(Outlet(dam=dam.name, times=usual.changed(scale=2 * usual.scale, offset=2 * usual.offset)))
        multiples = (0.5, 0.8, 1.0, 1.4) if not usual.of else (0.8, 1.0) if is_last(basin, dam) else (0.6, 1.0)
        levels[dam.country] = max(multiples, levels.get(dam.country, ()), key=len)
    if math.prod(map(len, levels.values())) > _MOST_CHOICES:
        raise InputError(f"{basin.name}: its dams would give DQN more than {_MOST_CHOICES} actions")
    combinations = (dict(zip(levels, multiples, strict=True)) for multiples in product(*levels.values()))
    choices = [[each[dam.country] / 2 for dam in _dams(basin)] for each in combinations]
    floors = [_power_floor(dam, _DQN_MARGIN * mw) for dam, mw in _least_powers_mw(basin)]
    wiring = _wiring(basin, [*_storages(basin), *season, _last_inflow(basin)], [*outlets, *floors])
    choices = [[*each, *[0.0] * len(floors)] for each in choices]
    return Form.wired("q", 32, wiring, choices=choices, objectives=len(basin.objective_names))
