"""The clauses that keep a level, or a release, within bounds."""

from typing import Literal

import numpy as np
from pydantic import Field

from nile.basin.fields import Month
from nile.compiled import inlined
from nile.language import _, later, month_name
from nile.rules.clause import (
    DUE,
    OWN,
    SILENT,
    SLACK_M3S,
    Clause,
    Conduct,
    Label,
    Site,
    Stage,
    level_term,
    storage_at_m3,
    term,
)
from nile.units import MONTH_SECONDS, Booleans, Floats

_SLACK_M = 0.1
_HIGHEST_INFLOWS_M3S = OWN + 1


class FloodLevel(Clause):
    title = later("Room for floods")
    own_rows = 13

    kind: Literal["flood-level"] = "flood-level"
    level_m: float = level_term(later("At or under (m)"))
    from_month: Month = Field(title=later("Draws down from the start of"))
    by_month: Month = Field(title=later("By the end of"))

    @property
    def stage(self) -> Stage:
        return Stage.LEAST

    def sentence(self, label: Label) -> str:
        return _(
            "From {first}, {dam} releases enough, at an even rate, to be at or "
            "under {level} m by the end of {last}, even if each month brings its "
            "highest inflow so far (in the first year, its natural mean) and nothing evaporates.",
            first=month_name(self.from_month),
            dam=label(self.dam),
            level=f"{self.level_m:g}",
            last=month_name(self.by_month),
        )

    def is_short(self, conduct: Conduct, due: Floats) -> Booleans:
        """`due` marks the last month."""
        return (due > 0) & (conduct.level_m > self.level_m + _SLACK_M)

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        season = site.month % 12
        if site.month == 0:
            memory[OWN, lane] = storage_at_m3(site, terms[0, lane])
        else:
            row = _HIGHEST_INFLOWS_M3S + (season + 11) % 12
            memory[row, lane] = max(memory[row, lane], site.now.inflow_m3s[lane])
        first, last = int(terms[1, lane]) - 1, int(terms[2, lane]) - 1
        further_months = (last - season + 12) % 12
        if further_months > (last - first + 12) % 12:
            return SILENT
        memory[DUE, lane] = 1.0 if further_months == 0 else 0.0
        excess_m3, seconds = site.now.storage_m3[lane] - memory[OWN, lane], 0.0
        for month in range(site.month, site.month + further_months + 1):
            inflow_m3s = memory[_HIGHEST_INFLOWS_M3S + month % 12, lane] if month >= 12 else site.dam.natural_m3s[month]
            excess_m3 += inflow_m3s * MONTH_SECONDS[month % 12]
            seconds += MONTH_SECONDS[month % 12]
        return excess_m3 / seconds if excess_m3 > 0 else SILENT


class Ramp(Clause):
    title = later("Limit on change")

    kind: Literal["ramp"] = "ramp"
    m3s: float = term(later("From one month to the next (m³/s)"), 0, 1e6)

    @property
    def stage(self) -> Stage:
        return Stage.RAMP

    def sentence(self, label: Label) -> str:
        return _(
            "{dam} changes its release by at most {flow} m³/s from one month to the next.",
            dam=label(self.dam),
            flow=f"{self.m3s:,g}",
        )

    def is_short(self, conduct: Conduct, due: Floats) -> Booleans:
        change_m3s = np.diff(conduct.release_m3s, prepend=conduct.release_m3s[:, :1])
        return np.abs(change_m3s) > self.m3s + SLACK_M3S

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        if site.month == 0:
            return SILENT
        last_m3s = site.now.release_m3s[lane]
        return min(max(so_far_m3s, last_m3s - terms[0, lane]), last_m3s + terms[0, lane])


class Floor(Clause):
    title = later("Floor")
    own_rows = 1

    kind: Literal["floor"] = "floor"
    level_m: float = level_term(later("Floor (m)"))

    @property
    def stage(self) -> Stage:
        return Stage.FLOOR

    def sentence(self, label: Label) -> str:
        return _(
            "In no month does a clause make {dam} release more than it holds above {level} m.",
            dam=label(self.dam),
            level=f"{self.level_m:g}",
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        if site.month == 0:
            memory[OWN, lane] = storage_at_m3(site, terms[0, lane])
        return min(so_far_m3s, max(0.0, site.now.storage_m3[lane] - memory[OWN, lane]) / site.seconds)
