"""The forms that the algorithms give their policies on a river."""

from nile.basin.schema import Basin
from nile.policies.form import Form, Outlet, Signal
from nile.units import MCM

_INFLOW_SCALE_M3S = 10_000
_DEMAND_GAIN = 0.3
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


def demand_form(basin: Basin) -> Form:
    """A small network that asks for multiples of what matters, so that outputs of zero are already a fair policy.

    A dam with districts of its own country below it releases a multiple of their demand. Any other releases a
    multiple of its mean natural inflow, plus a multiple of last month's inflow. Demand is no input: as it grows it
    tells the year, and policies then learn to empty the reservoirs just before the horizon.
    """
    inputs = [*map(_centred, _storages(basin)), *_SEASON, _centred(_LAST_INFLOW)]
    outlets, natural_m3s = [], 0.0
    for node in basin.river:
        if node.kind == "inflow":
            natural_m3s += sum(node.mean_m3s) / 12
        elif node.kind == "dam" and (served := basin.districts_served_by(node)):
            demand = Signal(quantity="demand_m3s", of=served, scale=_DEMAND_GAIN)
            outlets.append(Outlet(dam=node.name, times=demand, bias=1 / _DEMAND_GAIN))
        elif node.kind == "dam":
            outlets.append(Outlet(dam=node.name, times=Signal(offset=natural_m3s), bias=1))
            outlets.append(Outlet(dam=node.name, times=Signal(quantity="inflow_m3s", of=(node.name,))))
    return Form.wired("network", 6, inputs, outlets)
