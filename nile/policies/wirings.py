"""The forms that the algorithms give their policies on a river."""

import math
from collections.abc import Iterator
from itertools import product

from nile.basin.demands import demand_bcm
from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.policies.form import Form, Outlet, Signal
from nile.policies.roles import storage_scale_m3
from nile.units import yearly_bcm

_DEMAND_GAIN = 0.3
_MOST_GROWTH = 3.0  # no river could meet more
_LEAST_SERVED_SHARE = 0.1
_MOST_CHOICES = 256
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


def rbf_form(basin: Basin) -> Form:
    """As in Sari (2022)."""
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s)) for dam in _dams(basin)]
    return Form.wired("rbf", 10, observations(basin), outlets)


def network_form(basin: Basin) -> Form:
    """The thesis's 50 units, with scaled inputs. An output of 0 asks for a fifth of the largest request."""
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_last_inflow(basin))]
    outlets = [Outlet(dam=dam.name, times=Signal(offset=dam.largest_request_m3s / 5), bias=1) for dam in _dams(basin)]
    return Form.wired("network", 50, inputs, outlets)


def thesis_form(basin: Basin) -> Form:
    """As in Kontak (2024): storages in m³, the month's number, and outputs times 100."""
    inputs = [*(Signal(quantity="storage_m3", of=(dam.name,)) for dam in _dams(basin)), Signal(quantity="month")]
    return Form.wired("network", 50, inputs, [Outlet(dam=dam.name, times=Signal(offset=100)) for dam in _dams(basin)])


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


def demand_form(basin: Basin) -> Form:
    """A small network that asks for multiples of what matters, so that outputs of zero are already a fair policy.

    A dam that serves a demand releases a multiple of it. Any other releases a
    multiple of its mean natural inflow, plus a multiple of last month's inflow. Demand is no input: as it grows it
    tells the year, and policies then learn to empty the reservoirs just before the horizon.

    The last dam meets its demand up to an allowance instead. More would only reach the sea, and an allowance that
    does not grow keeps protecting the lake when demand outgrows the training.
    """
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_last_inflow(basin))]
    outlets = []
    for dam, usual in _usual_flows(basin):
        if usual.of and is_last(basin, dam):
            allowance = usual.changed(quantity="base_served_m3s", scale=_DEMAND_GAIN * _largest_growth(basin, dam))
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
    outlets, levels = [], dict[str, tuple[float, ...]]()
    for dam, usual in _usual_flows(basin):
        outlets.append(Outlet(dam=dam.name, times=usual.changed(scale=2 * usual.scale, offset=2 * usual.offset)))
        multiples = (0.5, 0.8, 1.0, 1.4) if not usual.of else (0.8, 1.0) if is_last(basin, dam) else (0.6, 1.0)
        levels[dam.country] = max(multiples, levels.get(dam.country, ()), key=len)
    if math.prod(map(len, levels.values())) > _MOST_CHOICES:
        raise InputError(f"{basin.name}: its dams would give DQN more than {_MOST_CHOICES} actions")
    combinations = (dict(zip(levels, multiples, strict=True)) for multiples in product(*levels.values()))
    choices = [[each[dam.country] / 2 for dam in _dams(basin)] for each in combinations]
    inputs = [*_storages(basin), *season, _last_inflow(basin)]
    return Form.wired("q", 32, inputs, outlets, choices=choices, objectives=len(basin.objective_names))
