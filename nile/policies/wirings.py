"""The forms that the algorithms give their policies on a river."""

import math
from collections.abc import Iterator
from itertools import product

from nile.basin.schema import Basin, Dam
from nile.policies.form import Form, Outlet, Signal
from nile.units import MCM

_INFLOW_SCALE_M3S = 10_000
_DEMAND_GAIN = 0.3
_MOST_GROWTH = 3.0  # no river could meet more
_MULTIPLES = {"Ethiopia": (0.5, 0.8, 1.0, 1.4), "Sudan": (0.6, 1.0), "Egypt": (0.8, 1.0)}
_LAST_INFLOW = Signal(quantity="total_inflow_m3s", scale=1 / _INFLOW_SCALE_M3S)
_SEASON = [Signal(quantity="month_sine"), Signal(quantity="month_cosine")]


def _storages(basin: Basin) -> list[Signal]:
    return [
        Signal(quantity="storage_m3", of=(dam.name,), scale=1 / ((dam.storage_scale_mcm or dam.capacity_mcm) * MCM))
        for dam in basin.dams
    ]


def _centred(signal: Signal) -> Signal:
    """From 0..1 to -1..1, where tanh units learn best."""
    return signal.changed(scale=2 * signal.scale, offset=2 * signal.offset - 1)


def observations(basin: Basin) -> list[Signal]:
    """The storages, the month and last month's inflow, each about 0..1."""
    return [*_storages(basin), Signal(quantity="month", scale=1 / 11, offset=-1 / 11), _LAST_INFLOW]


def rbf_form(basin: Basin) -> Form:
    """As in Sari (2022)."""
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s)) for dam in basin.dams]
    return Form.wired("rbf", 10, observations(basin), outlets)


def network_form(basin: Basin) -> Form:
    """The thesis's 50 units, with scaled inputs. An output of 0 asks for a fifth of the largest request."""
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_LAST_INFLOW)]
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s / 5), bias=1) for dam in basin.dams]
    return Form.wired("network", 50, inputs, outlets)


def thesis_form(basin: Basin) -> Form:
    """As in Kontak (2024): storages in m³, the month's number, and outputs times 100."""
    inputs = [*(Signal(quantity="storage_m3", of=(dam.name,)) for dam in basin.dams), Signal(quantity="month")]
    return Form.wired("network", 50, inputs, [Outlet(dam=dam.name, times=Signal(offset=100)) for dam in basin.dams])


def _usual_flows(basin: Basin) -> Iterator[tuple[Dam, Signal]]:
    """For each dam: the demand of its own country's districts below it or, with none, its mean natural inflow."""
    natural_m3s = 0.0
    for node in basin.river:
        if node.kind == "inflow":
            natural_m3s += sum(node.mean_m3s) / 12
        elif node.kind == "dam":
            served = basin.districts_served_by(node)
            yield node, Signal(quantity="demand_m3s", of=served) if served else Signal(offset=natural_m3s)


def _largest_growth(basin: Basin) -> float:
    """The largest factor on the base demand within the horizon, rounded up so that it is the same on any machine."""
    years = (basin.demand_head_start_years + year for year in (0, (basin.horizon_months - 1) // 12))
    return min(math.ceil(100 * max((1 + basin.demand_growth) ** year for year in years)) / 100, _MOST_GROWTH)


def demand_form(basin: Basin) -> Form:
    """A small network that asks for multiples of what matters, so that outputs of zero are already a fair policy.

    A dam with districts of its own country below it releases a multiple of their demand. Any other releases a
    multiple of its mean natural inflow, plus a multiple of last month's inflow. Demand is no input: as it grows it
    tells the year, and policies then learn to empty the reservoirs just before the horizon.

    The last dam meets its demand up to an allowance instead. More would only reach the sea, and an allowance that
    does not grow keeps protecting the lake when demand outgrows the training.
    """
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_LAST_INFLOW)]
    outlets = []
    for dam, usual in _usual_flows(basin):
        if usual.of and dam == basin.dams[-1]:
            allowance = Signal(quantity="base_demand_m3s", of=usual.of, scale=_DEMAND_GAIN * _largest_growth(basin))
            outlets.append(Outlet(dam=dam.name, times=allowance, bias=1 / _DEMAND_GAIN, at_most=usual))
        elif usual.of:
            outlets.append(Outlet(dam=dam.name, times=usual.changed(scale=_DEMAND_GAIN), bias=1 / _DEMAND_GAIN))
        else:
            outlets.append(Outlet(dam=dam.name, times=usual, bias=1))
            outlets.append(Outlet(dam=dam.name, times=Signal(quantity="inflow_m3s", of=(dam.name,))))
    return Form.wired("network", 6, inputs, outlets)


def choice_form(basin: Basin) -> Form:
    """A Q-network's few choices: each country's dams together release one of a few multiples of their usual flow."""
    season = [signal.changed(scale=0.5, offset=0.5) for signal in _SEASON]
    outlets, countries = [], {}
    for dam, usual in _usual_flows(basin):
        outlets.append(Outlet(dam=dam.name, times=usual.changed(scale=2 * usual.scale, offset=2 * usual.offset)))
        countries[dam.name] = dam.country
    levels = {country: _MULTIPLES[country] for country in countries.values()}
    combinations = (dict(zip(levels, multiples, strict=True)) for multiples in product(*levels.values()))
    choices = [[each[country] / 2 for country in countries.values()] for each in combinations]
    return Form.wired("q", 32, [*_storages(basin), *season, _LAST_INFLOW], outlets, choices=choices, objectives=4)
