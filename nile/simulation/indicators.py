"""A basin's indicators as signals and reductions that the simulator can run."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from nile.basin.measures import MEASURES
from nile.basin.parties import BasinIndicator
from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.objective import Objective
from nile.policies.form import Signal
from nile.simulation.month import ROUNDING_M3S
from nile.units import BCM, MCM

_MW_SECONDS_PER_TWH = 3.6e9
_SHORTAGE_BCM = 0.01
_FIRM_SHARE = 0.95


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
class Recipe:
    """From the state to one number for an episode."""

    signal: Signal
    reduction: Reduction
    setting: float = 0
    """A threshold, a quantile or a year's first month, as the reduction needs."""
    sign: float = 1
    """-1 reduces the negated series and negates the result, which makes the largest the smallest."""
    is_pooled: bool = False
    """Whether its value over many futures is the quantile of all their months, in place of a mean."""


def recipe(basin: Basin, indicator: BasinIndicator) -> Recipe:
    def signal(quantity: str, scale: float = 1, per_month: bool = False) -> Signal:
        names = tuple(part.name for part in indicator.parts)
        return Signal(quantity=quantity, of=names, scale=scale, per_month=per_month)

    def volume_bcm(quantity: str) -> Signal:
        return signal(quantity, 1 / BCM, per_month=True)

    flow = "flow_m3s" if any(part.kind == "gauge" for part in indicator.parts) else "release_m3s"
    match indicator.measure:
        case "shortage":
            return Recipe(volume_bcm("deficit_m3s"), Reduction.YEARLY_SUM)
        case "worst_year_shortage":
            return Recipe(volume_bcm("deficit_m3s"), Reduction.LARGEST_YEAR)
        case "month_p90_shortage":
            return Recipe(volume_bcm("deficit_m3s"), Reduction.QUANTILE, 0.9)
        case "longest_shortage":
            return Recipe(volume_bcm("deficit_m3s"), Reduction.LONGEST_RUN, _SHORTAGE_BCM)
        case "energy":
            return Recipe(signal("power_mw", 1 / _MW_SECONDS_PER_TWH, per_month=True), Reduction.YEARLY_SUM)
        case "firm_power":
            return Recipe(signal("power_mw"), Reduction.QUANTILE, _FIRM_SHARE, sign=-1, is_pooled=True)
        case "months_below_level":
            return Recipe(signal("level_m"), Reduction.SHARE_BELOW, indicator.threshold)
        case "months_above_level":
            return Recipe(signal("level_m", -1), Reduction.SHARE_BELOW, -indicator.threshold)
        case "lowest_level":
            return Recipe(signal("level_m"), Reduction.LARGEST, sign=-1)
        case "highest_level":
            return Recipe(signal("level_m"), Reduction.LARGEST)
        case "storage_change":
            stored_mcm = sum(part.initial_storage_mcm for part in indicator.parts if isinstance(part, Dam))
            return Recipe(signal("storage_m3", 1 / BCM).changed(offset=-stored_mcm * MCM / BCM), Reduction.LAST)
        case "unturbined":
            return Recipe(volume_bcm("unturbined_m3s"), Reduction.YEARLY_SUM)
        case "lowest_yearly_flow":
            return Recipe(volume_bcm(flow), Reduction.LARGEST_YEAR, basin.water_year_starts - 1, sign=-1)
        case "peak_flow":
            return Recipe(signal(flow), Reduction.LARGEST)
        case "largest_swing":
            return Recipe(signal(flow), Reduction.LARGEST_SWING)
        case "months_below_flow":  # a flow that is held at the threshold is not below it
            return Recipe(signal(flow), Reduction.SHARE_BELOW, indicator.threshold - ROUNDING_M3S)
        case "months_above_flow":
            return Recipe(signal(flow, -1), Reduction.SHARE_BELOW, -indicator.threshold - ROUNDING_M3S)
    raise NotImplementedError(indicator.measure)


def objective_of(basin: Basin, indicator: BasinIndicator) -> Objective:
    measure = MEASURES[indicator.measure]
    return Objective(
        name=indicator.name,
        title=indicator.title,
        unit=measure.unit,
        country=indicator.country,
        lower_is_better=measure.lower_is_better,
        decimals=measure.decimals,
        noticeable=basin.party(indicator.country).interests.get(indicator.name, 10.0 ** -(measure.decimals + 1)),
        is_share=measure.is_share,
    )


def indicator_names(basin: Basin) -> list[str]:
    """All that the basin has, its objectives first."""
    return list(dict.fromkeys([*basin.objective_names, *basin.indicators]))


def select(basin: Basin, names: Sequence[str]) -> list[BasinIndicator]:
    for name in names:
        if name not in basin.indicators:
            raise InputError(f"{basin.label}: no indicator {name}; it has {', '.join(indicator_names(basin))}")
    return [basin.indicators[name] for name in names]


def recipes(basin: Basin, names: Sequence[str]) -> dict[str, Recipe]:
    return {indicator.name: recipe(basin, indicator) for indicator in select(basin, names)}
