"""Everything that is measured over an episode, each declared once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from nile.basin.schema import Basin
from nile.errors import InputError
from nile.objective import Objective
from nile.policies.form import Signal
from nile.units import BCM, MCM

OBJECTIVES = ("egypt_deficit_bcm", "had_low_fraction", "sudan_deficit_bcm", "ethiopia_energy_twh")

_MW_SECONDS_PER_TWH = 3.6e9
_JULY = 6
_SHORTAGE_BCM = 0.01


class Reduction(IntEnum):
    YEARLY_SUM = 0
    SHARE_BELOW = 1
    LARGEST = 2
    LARGEST_YEAR = 3
    LARGEST_SWING = 4
    LONGEST_RUN = 5
    QUANTILE = 6
    LAST = 7


@dataclass(frozen=True)
class Indicator:
    objective: Objective
    signal: Signal
    reduction: Reduction
    setting: float = 0
    """A threshold, a quantile or a year's first month, as the reduction needs."""
    sign: float = 1
    """-1 reduces the negated series and negates the result, which makes the largest the smallest."""


def _volume_bcm(quantity: str, *names: str) -> Signal:
    return Signal(quantity=quantity, of=names, scale=1 / BCM, per_month=True)


def _deficit_bcm(basin: Basin, country: str) -> Signal:
    return _volume_bcm("deficit_m3s", *(district.name for district in basin.districts if district.country == country))


def _power_mw(basin: Basin, country: str) -> Signal:
    return Signal(quantity="power_mw", of=tuple(dam.name for dam in basin.dams if dam.country == country))


def _energy_twh(basin: Basin, country: str) -> Signal:
    return _power_mw(basin, country).changed(scale=1 / _MW_SECONDS_PER_TWH, per_month=True)


def _lower(country: str, name: str, title: str, unit: str) -> Objective:
    return Objective(name=name, title=title, unit=unit, country=country)


def _higher(country: str, name: str, title: str, unit: str) -> Objective:
    return Objective(name=name, title=title, unit=unit, country=country, lower_is_better=False)


def _egypt(basin: Basin) -> Iterator[Indicator]:
    deficit, level = _deficit_bcm(basin, "Egypt"), Signal(quantity="level_m", of=("HAD",))
    yield Indicator(
        _lower("Egypt", "egypt_deficit_bcm", "Egypt's water shortage", "BCM a year"), deficit, Reduction.YEARLY_SUM
    )
    yield Indicator(
        _lower("Egypt", "had_low_fraction", "Aswan below 159 m", "share of months"), level, Reduction.SHARE_BELOW, 159
    )
    yield Indicator(
        _lower("Egypt", "egypt_worst_year_bcm", "Egypt's worst year of shortage", "BCM"),
        deficit,
        Reduction.LARGEST_YEAR,
    )
    yield Indicator(
        _lower("Egypt", "egypt_month_p90_bcm", "Egypt's shortage, 90th-percentile month", "BCM"),
        deficit,
        Reduction.QUANTILE,
        0.9,
    )
    yield Indicator(
        _lower("Egypt", "egypt_longest_shortage_months", "Egypt's longest shortage", "months"),
        deficit,
        Reduction.LONGEST_RUN,
        _SHORTAGE_BCM,
    )
    yield Indicator(
        _higher("Egypt", "had_lowest_level_m", "Aswan's lowest level", "m"), level, Reduction.LARGEST, 0, -1
    )
    yield Indicator(
        _higher("Egypt", "gerd_lowest_release_bcm", "GERD's lowest yearly release", "BCM"),
        _volume_bcm("release_m3s", "GERD"),
        Reduction.LARGEST_YEAR,
        _JULY,
        -1,
    )
    yield Indicator(
        _higher("Egypt", "egypt_energy_twh", "Egypt's hydropower", "TWh a year"),
        _energy_twh(basin, "Egypt"),
        Reduction.YEARLY_SUM,
    )


def _sudan(basin: Basin) -> Iterator[Indicator]:
    deficit, flow = _deficit_bcm(basin, "Sudan"), Signal(quantity="release_m3s", of=("Sennar",))
    yield Indicator(
        _lower("Sudan", "sudan_deficit_bcm", "Sudan's water shortage", "BCM a year"), deficit, Reduction.YEARLY_SUM
    )
    yield Indicator(
        _lower("Sudan", "sudan_month_p90_bcm", "Sudan's shortage, 90th-percentile month", "BCM"),
        deficit,
        Reduction.QUANTILE,
        0.9,
    )
    yield Indicator(_lower("Sudan", "sennar_peak_flow_m3s", "Peak flow below Sennar", "m³/s"), flow, Reduction.LARGEST)
    yield Indicator(
        _lower("Sudan", "sennar_largest_swing_m3s", "Largest monthly swing below Sennar", "m³/s"),
        flow,
        Reduction.LARGEST_SWING,
    )
    yield Indicator(
        _higher("Sudan", "sudan_energy_twh", "Sudan's hydropower", "TWh a year"),
        _energy_twh(basin, "Sudan"),
        Reduction.YEARLY_SUM,
    )


def _ethiopia(basin: Basin) -> Iterator[Indicator]:
    yield Indicator(
        _higher("Ethiopia", "ethiopia_energy_twh", "Ethiopia's hydropower", "TWh a year"),
        _energy_twh(basin, "Ethiopia"),
        Reduction.YEARLY_SUM,
    )
    yield Indicator(
        _higher("Ethiopia", "ethiopia_firm_power_mw", "Ethiopia's firm power", "MW"),
        _power_mw(basin, "Ethiopia"),
        Reduction.QUANTILE,
        0.95,
        -1,
    )
    yield Indicator(
        _lower("Ethiopia", "gerd_unturbined_bcm", "GERD water past no turbine", "BCM a year"),
        _volume_bcm("unturbined_m3s", "GERD"),
        Reduction.YEARLY_SUM,
    )
    for level_m in (625, 603):
        yield Indicator(
            _lower("Ethiopia", f"gerd_below_{level_m}_fraction", f"GERD below {level_m} m", "share of months"),
            Signal(quantity="level_m", of=("GERD",)),
            Reduction.SHARE_BELOW,
            level_m,
        )


def _parts(basin: Basin) -> Iterator[Indicator]:
    for district in basin.districts:
        name = f"district_{district.name.casefold()}_deficit_bcm"
        if sum(other.country == district.country for other in basin.districts) > 1 or district.country == "Ethiopia":
            yield Indicator(
                _lower(district.country, name, f"Shortage in {district.name}", "BCM a year"),
                _volume_bcm("deficit_m3s", district.name),
                Reduction.YEARLY_SUM,
            )
    for dam in basin.dams:
        yield Indicator(
            _higher(dam.country, f"{dam.name.casefold()}_storage_change_bcm", f"{dam.name}'s storage change", "BCM"),
            Signal(quantity="storage_m3", of=(dam.name,), scale=1 / BCM, offset=-dam.initial_storage_mcm * MCM / BCM),
            Reduction.LAST,
        )


def catalogue(basin: Basin) -> dict[str, Indicator]:
    """Every indicator that this basin has the dams for, the four objectives first."""
    parts = {node.name for node in basin.river if node.kind in ("dam", "district")}
    declared = (*_egypt(basin), *_sudan(basin), *_ethiopia(basin), *_parts(basin))
    usable = {indicator.objective.name: indicator for indicator in declared if parts >= set(indicator.signal.of)}
    return {name: usable[name] for name in (*OBJECTIVES, *usable) if name in usable}


def select(basin: Basin, names: Sequence[str]) -> list[Indicator]:
    known = catalogue(basin)
    for name in names:
        if name not in known:
            raise InputError(f"{basin.name}: no indicator {name}; it has {', '.join(known)}")
    return [known[name] for name in names]
