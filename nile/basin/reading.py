"""What a user can say about an inflow file, where the file does not say it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nile.basin.fields import Month
from nile.documents import Document
from nile.errors import InputError
from nile.language import later

Unit = Literal["m3s", "mcm", "bcm", "mcm-day"]
UNIT_LABELS: dict[Unit, str] = {
    "m3s": later("m³/s"),
    "mcm": later("MCM"),
    "bcm": later("BCM"),
    "mcm-day": later("MCM a day"),
}
"""A volume is that of one row: of a month, of ten days or of a day."""
UNITS_HINT = "use m³/s, MCM, MCM a day or BCM"


class Doubt(InputError):
    """What a Reading could settle. `remedy` holds the fields that would settle it in the likely way, if any."""

    def __init__(self, message: str, remedy: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy or {}


class Reading(Document):
    """How to read inflow files."""

    unit: Unit | None = Field(default=None, description="Of the columns for which the file names none")
    columns: dict[str, str] = Field(default={}, description="The inflow by heading. An empty one leaves a column out")
    sheets: tuple[str, ...] = Field(default=(), description="By default all that are visible")
    years: tuple[int, int] | None = Field(default=None, description="The first and the last calendar year to use")
    water_year: Month | None = Field(default=None, description="The month in which the file's years begin")
    shift_months: int = Field(default=0, ge=-12, le=12, description="Each flow belongs this much later than its date")
    missing: tuple[float, ...] = Field(default=(), description="Codes that stand for no measurement")
    fill_gaps: bool = False
    trust: bool = Field(default=False, description="The figures are true, however unlike the basin's they are")
    window_years: int | None = Field(default=None, ge=1, le=1000, description="Every run of so many years is a future")

    @model_validator(mode="after")
    def years_rise(self) -> Self:
        if self.years and self.years[0] > self.years[1]:
            raise ValueError("years: the first comes after the last")
        return self
