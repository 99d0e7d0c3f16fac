"""The forms that the algorithms give their policies on a river."""

from nile.basin.schema import Basin
from nile.policies.form import Form, Outlet, Signal
from nile.units import MCM

_INFLOW_SCALE_M3S = 10_000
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
