"""The clauses that promise a least release."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from nile.basin.fields import Amount, Axis, Level, Month, Monthly
from nile.compiled import inlined
from nile.language import _, later, month_name
from nile.rules.clause import (
    DUE,
    OWN,
    SILENT,
    Clause,
    Label,
    Site,
    Stage,
    by_season,
    checked_by_season,
    seasonal,
    term,
)
from nile.units import BCM, YEAR_SECONDS, Floats

MAX_TABLE_SIDE = 30
Volume = Annotated[float, Field(ge=0, le=100_000)]


class _Least(Clause):
    @property
    def stage(self) -> Stage:
        return Stage.LEAST


class MonthlyRelease(_Least):
    title = later("Least monthly release")

    kind: Literal["monthly-release"] = "monthly-release"
    m3s: Amount | Monthly[Amount] = Field(title=later("At least (m³/s)"))

    _is_seasonal = field_validator("m3s", mode="wrap")(checked_by_season)

    @property
    def settings(self) -> tuple[int, int]:
        return 12 if isinstance(self.m3s, tuple) else 1, 0

    def sentence(self, label: Label) -> str:
        return _("{dam} releases at least {flow}.", dam=label(self.dam), flow=by_season(self.m3s, _("m³/s")))

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        memory[DUE, lane] = seasonal(terms, site.settings[0], site.month, lane)
        return memory[DUE, lane] if memory[DUE, lane] > 0 else SILENT


@inlined
def spread_m3s(site: Site, owed_m3: float) -> float:
    """Evenly over the rest of the water year."""
    return owed_m3 / site.seconds_left if owed_m3 > 0 else SILENT


class YearlyRelease(_Least):
    title = later("Least yearly release")
    own_rows = 1

    kind: Literal["yearly-release"] = "yearly-release"
    bcm: float = term(later("At least (BCM a year)"), 0, 100_000)

    @property
    def is_judged_by_the_year(self) -> bool:
        return True

    def sentence(self, label: Label) -> str:
        return _(
            "{dam} releases at least {volume} BCM in each year, or its share in a first part of one, "
            "spreading what is still owed over the rest of that year.",
            dam=label(self.dam),
            volume=f"{self.bcm:g}",
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        memory[DUE, lane] = terms[0, lane] * BCM / YEAR_SECONDS
        if site.month == 0 or site.months_into_year == 0:  # a first part of a year owes its share
            memory[OWN, lane] = memory[DUE, lane] * site.seconds_left
        else:
            memory[OWN, lane] -= site.now.release_m3s[lane] * site.last_seconds
        return spread_m3s(site, memory[OWN, lane])


@inlined
def _between(terms: Floats, first: int, count: int, value: float, lane: int) -> tuple[int, float]:
    """On an axis: the entry at or before a value, and how far the value lies towards the next."""
    entry = 0
    while entry < count - 2 and terms[first + entry + 1, lane] <= value:
        entry += 1
    low, high = terms[first + entry, lane], terms[first + entry + 1, lane]
    return entry, min(max((value - low) / (high - low), 0.0), 1.0)


_INFLOW_M3, _RELEASED_M3, _START_LEVEL_M, _DUTY_M3 = range(OWN, OWN + 4)


class ReleaseTable(_Least):
    title = later("Yearly release from a table")
    own_rows = 4

    kind: Literal["release-table"] = "release-table"
    check_month: Month = Field(default=3, title=later("Checked at the start of"))
    inflow_bcm: Axis[Volume] = Field(max_length=MAX_TABLE_SIDE, title=later("Inflow (BCM)"))
    level_m: Axis[Level] = Field(max_length=MAX_TABLE_SIDE, title=later("Level at the year's start (m)"))
    release_bcm: tuple[tuple[Volume, ...], ...] = Field(title=later("Least release (BCM)"))
    """One row for each inflow, with one value for each level."""

    @model_validator(mode="after")
    def is_full(self) -> Self:
        rows, columns = self.settings
        if len(self.release_bcm) != rows or any(len(row) != columns for row in self.release_bcm):
            raise ValueError(
                f"release_bcm needs {rows} rows, one for each inflow, of {columns} values, one for each level"
            )
        return self

    @property
    def settings(self) -> tuple[int, int]:
        return len(self.inflow_bcm), len(self.level_m)

    @property
    def is_judged_by_the_year(self) -> bool:
        return True

    def sentence(self, label: Label) -> str:
        return _(
            "If on 1 {month} {dam}'s inflow of the last 12 months is {volume} BCM or less, "
            "it brings the current year's release up to the table's figure for "
            "that inflow and its level at the year's start, spreading what is still owed over the rest of that year.",
            month=month_name(self.check_month),
            dam=label(self.dam),
            volume=f"{self.inflow_bcm[-1]:g}",
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        memory[_INFLOW_M3, lane] += site.now.inflow_m3s[lane] * site.last_seconds
        memory[_RELEASED_M3, lane] += site.now.release_m3s[lane] * site.last_seconds
        if site.months_into_year == 0:
            memory[_RELEASED_M3, lane] = memory[_DUTY_M3, lane] = 0.0
            memory[_START_LEVEL_M, lane] = site.now.level_m[lane]
        if site.month % 12 + 1 == terms[0, lane]:
            (rows, columns), inflow_bcm = site.settings, memory[_INFLOW_M3, lane] / BCM
            memory[_INFLOW_M3, lane] = 0.0
            if site.month >= 12 and inflow_bcm <= terms[rows, lane]:
                row, down = _between(terms, 1, rows, inflow_bcm, lane)
                column, across = _between(terms, 1 + rows, columns, memory[_START_LEVEL_M, lane], lane)
                cell = 1 + rows + columns + row * columns + column
                upper = (1 - across) * terms[cell, lane] + across * terms[cell + 1, lane]
                lower = (1 - across) * terms[cell + columns, lane] + across * terms[cell + columns + 1, lane]
                memory[_DUTY_M3, lane] = ((1 - down) * upper + down * lower) * BCM
                memory[DUE, lane] = memory[_DUTY_M3, lane] / site.seconds
        return spread_m3s(site, memory[_DUTY_M3, lane] - memory[_RELEASED_M3, lane])
