"""An interest year by year: what makes a year bad for it, and how likely, how deep and how soon that is."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from nile.basin.demands import demand_bcm
from nile.basin.measures import MEASURES
from nile.basin.parties import BasinIndicator
from nile.basin.parts import Dam, District, Gauge
from nile.basin.schema import Basin
from nile.simulation.month import ROUNDING_M3S
from nile.simulation.replay import Replay
from nile.units import BCM, Booleans, Floats

SHORT_SHARE = 0.01
"""Of the first year's demand."""
UNUSUAL_SHARE = 0.1
"""By which a bad year is worse than the median one, where the basin names no threshold."""

_FIGURE_OF_MEASURE = {
    **dict.fromkeys(("shortage", "worst_year_shortage", "month_p90_shortage", "longest_shortage"), "shortage"),
    **dict.fromkeys(("months_below_level", "lowest_level", "storage_change"), "lowest_level"),
    **dict.fromkeys(("months_above_level", "highest_level"), "highest_level"),
    **dict.fromkeys(("months_above_flow", "peak_flow"), "highest_flow"),
    "energy": "energy",
    "firm_power": "lowest_power",
    "months_below_flow": "lowest_flow",
    "lowest_yearly_flow": "volume",
    "largest_swing": "swing",
    "unturbined": "unturbined",
}
_BAD_WHEN_HIGH = ("shortage", "highest_level", "highest_flow", "swing", "unturbined")


def yearly(replay: Replay, indicator: BasinIndicator) -> Floats:
    """The figure behind an indicator, by future and whole calendar year."""
    years = replay.scenario.futures.months // 12

    def monthly(quantity: str) -> Floats:
        return replay.total([part.name for part in indicator.parts if not part.left_out], quantity)

    def by_year(values: Floats) -> Floats:
        return values[:, : 12 * years].reshape(len(values), years, 12)

    def volume_bcm(quantity: str) -> Floats:
        return by_year(monthly(quantity) * replay.seconds).sum(axis=2) / BCM

    flow = "flow_m3s" if any(part.kind == "gauge" for part in indicator.parts) else "release_m3s"
    match _FIGURE_OF_MEASURE[indicator.measure]:
        case "shortage":
            return volume_bcm("deficit_m3s")
        case "energy":
            return by_year(monthly("energy_mwh")).sum(axis=2) / 1e6
        case "lowest_power":
            return by_year(monthly("power_mw")).min(axis=2)
        case "lowest_level":
            return by_year(monthly("level_m")).min(axis=2)
        case "highest_level":
            return by_year(monthly("level_m")).max(axis=2)
        case "lowest_flow":
            return by_year(monthly(flow)).min(axis=2)
        case "highest_flow":
            return by_year(monthly(flow)).max(axis=2)
        case "volume":
            return volume_bcm(flow)
        case "swing":
            return by_year(np.abs(np.diff(monthly(flow), prepend=monthly(flow)[:, :1]))).max(axis=2)
        case "unturbined":
            return volume_bcm("unturbined_m3s")
    raise NotImplementedError(indicator.measure)


@dataclass(frozen=True, eq=False)
class Years:
    """One policy's yearly figures for one interest, with the threshold beyond which a year is bad."""

    figure: str
    """What is measured in each year, such as "lowest_level"."""
    values: Floats
    """By future and year."""
    threshold: float
    first_year: int

    @property
    def sign(self) -> int:
        """Values times this are worse where they are higher."""
        return 1 if self.figure in _BAD_WHEN_HIGH else -1

    @property
    def is_bad(self) -> Booleans:
        # A flow that is held at the threshold is not beyond it.
        return self.sign * (self.values - self.threshold) > (ROUNDING_M3S if self.figure.endswith("flow") else 1e-9)

    @property
    def chance(self) -> float:
        """The share of the futures that have a bad year."""
        return float(self.is_bad.any(axis=1).mean())

    @property
    def chance_by_year(self) -> Floats:
        return self.is_bad.mean(axis=0)

    @property
    def share_of_years(self) -> float:
        return float(self.is_bad.mean())

    @property
    def usual(self) -> float:
        """The median year."""
        return float(np.median(self.values))

    @property
    def mean_by_year(self) -> Floats:
        return self.values.mean(axis=0)

    @property
    def _worst_years(self) -> Floats:
        """Each future's, the worst last."""
        return self.sign * np.sort((self.sign * self.values).max(axis=1))

    @property
    def worst_year(self) -> float:
        """In the median future."""
        return float(np.median(self._worst_years))

    @property
    def worst_year_tail(self) -> float:
        """Its mean over the worst tenth of the futures."""
        count = ceil(len(self.values) / 10)
        return float(self._worst_years[-count:].mean())

    @property
    def onset(self) -> int | None:
        """The year by which half of the futures that have a bad year have had their first."""
        firsts = self.is_bad.argmax(axis=1)[self.is_bad.any(axis=1)]
        return self.first_year + int(np.quantile(firsts, 0.5, method="inverted_cdf")) if len(firsts) else None


def years_with_no_agreement(replay: Replay, indicator: BasinIndicator) -> Years:
    """They set the threshold by which every other run is judged."""
    figure, first_year = _FIGURE_OF_MEASURE[indicator.measure], replay.scenario.futures.first_year
    years = Years(figure, yearly(replay, indicator), threshold=0, first_year=first_year)
    return replace(years, threshold=_threshold(replay.scenario.basin, indicator, years))


def _threshold(basin: Basin, indicator: BasinIndicator, years: Years) -> float:
    if MEASURES[indicator.measure].is_share:
        return indicator.threshold
    if years.figure == "shortage":
        districts = [part for part in indicator.parts if isinstance(part, District) and not part.left_out]
        return SHORT_SHARE * demand_bcm(districts)
    if years.figure == "highest_flow":
        for part in (indicator.parts[0], *basin.network.below(indicator.parts[0])):
            if isinstance(part, Gauge) and part.country == indicator.country and part.flood_flow_m3s is not None:
                return part.flood_flow_m3s
    scale = years.usual
    if years.figure.endswith("level") and isinstance(dam := indicator.parts[0], Dam):
        scale = dam.level_m[-1] - dam.level_m[0]
    return years.usual + years.sign * UNUSUAL_SHARE * scale
