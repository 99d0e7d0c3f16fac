"""The clauses for droughts: duties, help, and refilling afterwards."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nile.basin.fields import Name
from nile.basin.parts import Dam
from nile.compiled import inlined
from nile.language import _, later, plural
from nile.rules.clause import (
    DUE,
    OWN,
    SILENT,
    Clause,
    Label,
    Site,
    Stage,
    level_misfit,
    level_term,
    net_inflow_m3s,
    storage_at_m3,
    term,
)
from nile.rules.least import spread_m3s
from nile.units import BCM, YEAR_SECONDS, Floats

MAX_YEARS = 50
_TOTAL_M3, _YEARS_BEGUN, _RATE_M3S, _YEARS_LEFT, _OWED_M3, _PAST_TOTALS_M3 = range(OWN, OWN + 6)


class DroughtDuty(Clause):
    title = later("Drought duty")
    own_rows = 6 + MAX_YEARS

    kind: Literal["drought-duty"] = "drought-duty"
    trigger: Literal["inflow", "release"] = Field(default="inflow", title=later("Triggered by"))
    mean_of_years: int = term(later("Mean of (years)"), 1, MAX_YEARS)
    below_bcm: float = term(later("Under (BCM a year)"), 0, 100_000)
    percent: float = term(later("Share of the storage paid out (%)"), 0, 100)
    above_level_m: float = level_term(later("Storage above (m)"))
    over_years: int = term(later("Over (years)"), 1, MAX_YEARS)
    on_top_of: Literal["release", "inflow"] = Field(default="release", title=later("On top of"))

    @property
    def stage(self) -> Stage:
        return Stage.LEAST if self.on_top_of == "inflow" else Stage.EXTRA

    @property
    def settings(self) -> tuple[int, int]:
        return int(self.trigger == "release"), int(self.on_top_of == "inflow")

    @property
    def is_judged_by_the_year(self) -> bool:
        return True

    def sentence(self, label: Label) -> str:
        measured = {"dam": label(self.dam), "volume": f"{self.below_bcm:g}"}
        if self.trigger == "inflow":
            condition = plural(
                "{dam}'s inflow in a year is under {volume} BCM",
                "{dam}'s mean inflow over {count} years is under {volume} BCM",
                self.mean_of_years,
                **measured,
            )
        else:
            condition = plural(
                "{dam}'s release in a year is under {volume} BCM",
                "{dam}'s mean release over {count} years is under {volume} BCM",
                self.mean_of_years,
                **measured,
            )
        values = {"condition": condition, "percent": f"{self.percent:g}", "level": f"{self.above_level_m:g}"}
        if self.on_top_of == "release":
            return plural(
                "When {condition}, it releases {percent}% of what it then holds above {level} m "
                "evenly over the next year, on top of its usual release.",
                "When {condition}, it releases {percent}% of what it then holds above {level} m "
                "evenly over the next {count} years, on top of its usual release.",
                self.over_years,
                **values,
            )
        return plural(
            "When {condition}, it releases {percent}% of what it then holds above {level} m "
            "over the next year, on top of its inflow less evaporation, "
            "counted a month late, and spreads what is still owed for a year over the rest of it.",
            "When {condition}, it releases {percent}% of what it then holds above {level} m "
            "over the next {count} years in equal yearly parts, on top of its inflow less evaporation, "
            "counted a month late, and spreads what is still owed for a year over the rest of it.",
            self.over_years,
            **values,
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        (counts_release, is_on_top_of_inflow), now = site.settings, site.now
        memory[_TOTAL_M3, lane] += (
            now.release_m3s[lane] if counts_release else now.inflow_m3s[lane]
        ) * site.last_seconds
        memory[_OWED_M3, lane] -= now.release_m3s[lane] * site.last_seconds
        if site.months_into_year == 0:
            year, span, over_years = int(memory[_YEARS_BEGUN, lane]), int(terms[0, lane]), terms[4, lane]
            memory[_YEARS_BEGUN, lane] += 1
            memory[_YEARS_LEFT, lane] -= 1
            memory[_PAST_TOTALS_M3 + year % (MAX_YEARS + 1), lane] = memory[_TOTAL_M3, lane]
            if year >= span:
                recent_m3 = memory[_TOTAL_M3, lane] - memory[_PAST_TOTALS_M3 + (year - span) % (MAX_YEARS + 1), lane]
                if recent_m3 / span < terms[1, lane] * BCM:
                    above_m3 = max(0.0, now.storage_m3[lane] - storage_at_m3(site, terms[3, lane]))
                    memory[_RATE_M3S, lane] = terms[2, lane] / 100 * above_m3 / (over_years * YEAR_SECONDS)
                    memory[_YEARS_LEFT, lane] = over_years
            memory[_OWED_M3, lane] = memory[_RATE_M3S, lane] * YEAR_SECONDS
        if memory[_YEARS_LEFT, lane] <= 0:
            return SILENT
        if not is_on_top_of_inflow:
            memory[DUE, lane] = so_far_m3s + memory[_RATE_M3S, lane]
            return memory[DUE, lane]
        inflow_m3s = net_inflow_m3s(site, lane)
        memory[DUE, lane] = inflow_m3s + memory[_RATE_M3S, lane]
        memory[_OWED_M3, lane] += inflow_m3s * site.seconds
        return spread_m3s(site, memory[_OWED_M3, lane])


class _BetweenDams(Clause):
    @model_validator(mode="after")
    def names_two_dams(self) -> Self:
        if self.other_dam == self.dam:
            raise ValueError(f"this needs another dam than {self.dam}")
        return self


class Help(_BetweenDams):
    title = later("Help downstream")

    kind: Literal["help"] = "help"
    to_dam: Name = Field(title=later("For"))
    below_level_m: float = level_term(later("While that is below (m)"))
    bcm_a_year: float = term(later("Adds (BCM a year)"), 0, 100_000)

    @property
    def stage(self) -> Stage:
        return Stage.EXTRA

    @property
    def other_dam(self) -> str:
        return self.to_dam

    def sentence(self, label: Label) -> str:
        return _(
            "In a month that begins with {other} below {level} m, "
            "{dam} adds to its usual release at a rate of {volume} BCM a year.",
            other=label(self.to_dam),
            level=f"{self.below_level_m:g}",
            dam=label(self.dam),
            volume=f"{self.bcm_a_year:g}",
        )

    def misfit(self, dam: Dam, other: Dam | None) -> str | None:
        return level_misfit([self.below_level_m], other) if other else None

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        if site.other.level_m[lane] >= terms[0, lane]:
            return SILENT
        help_m3s = terms[1, lane] * BCM / YEAR_SECONDS
        site.now.help_m3s[lane] = max(site.now.help_m3s[lane], help_m3s)
        memory[DUE, lane] = so_far_m3s + help_m3s
        return memory[DUE, lane]


class PassOn(_BetweenDams):
    title = later("Pass help on")

    kind: Literal["pass-on"] = "pass-on"
    from_dam: Name = Field(title=later("From"))

    @property
    def stage(self) -> Stage:
        return Stage.ONWARD

    @property
    def other_dam(self) -> str:
        return self.from_dam

    def sentence(self, label: Label) -> str:
        return _(
            "{dam} adds to its release the help that {other} sets out to give that month.",
            dam=label(self.dam),
            other=label(self.from_dam),
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        if site.other.help_m3s[lane] <= 0:
            return SILENT
        memory[DUE, lane] = so_far_m3s + site.other.help_m3s[lane]
        return memory[DUE, lane]


class Refill(Clause):
    title = later("Refilling")
    own_rows = 1

    kind: Literal["refill"] = "refill"
    fallen_level_m: float = level_term(later("After falling below (m)"))
    restored_level_m: float = level_term(later("Until back at (m)"))
    keep_percent: float = term(later("Keeps at most (% of the inflow)"), 0, 100)

    @model_validator(mode="after")
    def ends_higher(self) -> Self:
        if self.restored_level_m < self.fallen_level_m:
            raise ValueError(_("{term} cannot be below {other}", term="restored_level_m", other="fallen_level_m"))
        return self

    @property
    def stage(self) -> Stage:
        return Stage.LEAST

    def sentence(self, label: Label) -> str:
        return _(
            "After falling below {fallen} m, and until it is back at {restored} m, "
            "{dam} keeps at most {percent}% of what flowed in the month before, less evaporation.",
            fallen=f"{self.fallen_level_m:g}",
            restored=f"{self.restored_level_m:g}",
            dam=label(self.dam),
            percent=f"{self.keep_percent:g}",
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        level_m = site.now.level_m[lane]
        is_refilling = level_m < (terms[1, lane] if memory[OWN, lane] else terms[0, lane])
        memory[OWN, lane] = 1.0 if is_refilling else 0.0
        if not is_refilling:
            return SILENT
        memory[DUE, lane] = (1 - terms[2, lane] / 100) * net_inflow_m3s(site, lane)
        return memory[DUE, lane]
