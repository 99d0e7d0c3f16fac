"""The geometry of small charts by year, which a template draws as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nile.units import Floats

_MARGIN_LEFT, _MARGIN_RIGHT, _MARGIN_TOP, _MARGIN_BOTTOM = 34, 8, 6, 15


def round_ticks(low: float, high: float) -> list[float]:
    """Two to five round numbers that span the range."""
    if high - low < 1e-9:
        high = low + 1
    power = 10.0 ** math.floor(math.log10((high - low) / 4))
    steps = (power * factor for factor in (1, 2, 5, 10, 20))
    step = next(step for step in steps if math.ceil(high / step - 1e-9) - math.floor(low / step) <= 4)
    return [step * index for index in range(math.floor(low / step), math.ceil(high / step - 1e-9) + 1)]


@dataclass(frozen=True)
class Sketch:
    """In pixels. Each year has a slot of the same width."""

    width: int
    height: int
    first_year: int
    years: int
    ticks: Sequence[float]

    def x(self, years: float) -> float:
        """So many years after the start."""
        return round(_MARGIN_LEFT + (self.width - _MARGIN_LEFT - _MARGIN_RIGHT) * min(years / self.years, 1), 1)

    def y(self, value: float) -> float:
        share = (self.ticks[-1] - value) / (self.ticks[-1] - self.ticks[0])
        return round(_MARGIN_TOP + (self.height - _MARGIN_TOP - _MARGIN_BOTTOM) * share, 1)

    def line(self, values: Floats) -> str:
        """A path through the middle of each year. A single year is a dot."""
        points = [f"{self.x(year + 0.5)} {self.y(value)}" for year, value in enumerate(values)]
        return f"M{'L'.join(points)}h0"

    def bars(self, values: Floats) -> str:
        """A path with a bar for each year whose value is not 0."""
        foot = self.y(self.ticks[0])
        return "".join(
            f"M{self.x(year + 0.12)} {foot}V{self.y(values[year])}H{self.x(year + 0.88)}V{foot}Z"
            for year in np.flatnonzero(values).tolist()
        )

    @property
    def year_marks(self) -> list[tuple[float, int]]:
        """The x and the number of the first, the middle and the last year."""
        marked = sorted({0, self.years // 2, self.years - 1})
        return [(self.x(year + 0.5), self.first_year + year) for year in marked]
