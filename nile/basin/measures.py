"""What an indicator can measure, and how a basin file declares one."""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from nile.basin.fields import Name, Title
from nile.documents import Document
from nile.language import later


@dataclass(frozen=True)
class Measure:
    title: str
    subjects: tuple[str, ...]
    """What it can be measured of: a party, or a kind of part."""
    unit: str
    decimals: int
    lower_is_better: bool = True
    is_share: bool = False
    """A share of the months, which needs a threshold."""


_USERS, _PLANTS, _DAMS, _FLOWS = ("party", "district"), ("party", "dam"), ("dam",), ("dam", "gauge")
_OF_MONTHS = later("share of months")

MEASURES = {
    "shortage": Measure(later("{who}'s water shortage"), _USERS, later("BCM a year"), 2),
    "worst_year_shortage": Measure(later("{who}'s worst year of shortage"), _USERS, later("BCM"), 2),
    "month_p90_shortage": Measure(later("{who}'s shortage, 90th-percentile month"), _USERS, later("BCM"), 2),
    "longest_shortage": Measure(later("{who}'s longest shortage"), _USERS, later("months"), 1),
    "energy": Measure(later("{who}'s hydropower"), _PLANTS, later("TWh a year"), 2, lower_is_better=False),
    "firm_power": Measure(later("{who}'s firm power"), _PLANTS, later("MW"), 0, lower_is_better=False),
    "months_below_level": Measure(later("{who} below {level} m"), _DAMS, _OF_MONTHS, 3, is_share=True),
    "months_above_level": Measure(later("{who} above {level} m"), _DAMS, _OF_MONTHS, 3, is_share=True),
    "lowest_level": Measure(later("{who}'s lowest level"), _DAMS, later("m"), 1, lower_is_better=False),
    "highest_level": Measure(later("{who}'s highest level"), _DAMS, later("m"), 1),
    "storage_change": Measure(later("{who}'s storage change"), _DAMS, later("BCM"), 2, lower_is_better=False),
    "unturbined": Measure(later("{who} water past no turbine"), _DAMS, later("BCM a year"), 2),
    "lowest_yearly_flow": Measure(
        later("Lowest yearly flow below {who}"), _FLOWS, later("BCM"), 2, lower_is_better=False
    ),
    "peak_flow": Measure(later("Peak flow below {who}"), _FLOWS, later("m³/s"), 0),
    "largest_swing": Measure(later("Largest monthly swing below {who}"), _FLOWS, later("m³/s"), 0),
    "months_below_flow": Measure(later("Low flow at {who}"), _FLOWS, _OF_MONTHS, 3, is_share=True),
    "months_above_flow": Measure(later("Flood at {who}"), _FLOWS, _OF_MONTHS, 3, is_share=True),
}


class DeclaredIndicator(Document):
    """It is measured of the party or the part under which it stands."""

    name: Name
    measure: str
    threshold: float | None = Field(default=None, description="In m or m³/s, for a share of the months")
    title: Title | None = None
    country: Name | None = Field(default=None, description="Whom it matters to. By default the owner")

    @model_validator(mode="after")
    def is_measurable(self) -> Self:
        if self.measure not in MEASURES:
            raise ValueError(f"there is no measure {self.measure}; choose from {', '.join(MEASURES)}")
        if MEASURES[self.measure].is_share != (self.threshold is not None):
            raise ValueError(f"{self.measure} {'needs a' if self.threshold is None else 'takes no'} threshold")
        if self.name.endswith("_tail"):
            raise ValueError("a name cannot end in _tail, which stands for an indicator's worst futures")
        return self


def check_subject(indicators: tuple[DeclaredIndicator, ...], subject: str) -> None:
    for indicator in indicators:
        if subject not in MEASURES[indicator.measure].subjects:
            raise ValueError(f"indicators > {indicator.name}: {indicator.measure} cannot be measured of a {subject}")
