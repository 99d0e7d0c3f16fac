"""The clauses for droughts: duties, help, and refilling afterwards."""

from typing import Literal, Self

from pydantic import Field, model_validator

from nile.basin.fields import Name
from nile.basin.parts import Dam
from nile.compiled import inlined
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
    title = "Drought duty"
    own_rows = 6 + MAX_YEARS

    kind: Literal["drought-duty"] = "drought-duty"
    trigger: Literal["inflow", "release"] = Field(default="inflow", title="Triggered by")
    mean_of_years: int = term("Mean of (years)", 1, MAX_YEARS)
    below_bcm: float = term("Under (BCM a year)", 0, 100_000)
    percent: float = term("Share of the storage paid out (%)", 0, 100)
    above_level_m: float = level_term("Storage above")
    over_years: int = term("Over (years)", 1, MAX_YEARS)
    on_top_of: Literal["release", "inflow"] = Field(default="release", title="On top of")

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
        measured = (
            f"{self.trigger} in a year"
            if self.mean_of_years == 1
            else f"mean {self.trigger} over {self.mean_of_years} years"
        )
        time = "the next year" if self.over_years == 1 else f"the next {self.over_years} years"
        if self.on_top_of == "release":
            manner = f"evenly over {time}, on top of its usual release"
        else:
            manner = (
                f"over {time}{'' if self.over_years == 1 else ' in equal yearly parts'}, on top of its inflow less "
                "evaporation, counted a month late, and spreads what is still owed for a year over the rest of it"
            )
        return (
            f"When {label(self.dam)}'s {measured} is under {self.below_bcm:g} BCM, it releases {self.percent:g}% of "
            f"what it then holds above {self.above_level_m:g} m {manner}."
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
    title = "Help downstream"

    kind: Literal["help"] = "help"
    to_dam: Name = Field(title="For")
    below_level_m: float = level_term("While that is below")
    bcm_a_year: float = term("Adds (BCM a year)", 0, 100_000)

    @property
    def stage(self) -> Stage:
        return Stage.EXTRA

    @property
    def other_dam(self) -> str:
        return self.to_dam

    def sentence(self, label: Label) -> str:
        return (
            f"In a month that begins with {label(self.to_dam)} below {self.below_level_m:g} m, "
            f"{label(self.dam)} adds to its usual release at a rate of {self.bcm_a_year:g} BCM a year."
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
    title = "Pass help on"

    kind: Literal["pass-on"] = "pass-on"
    from_dam: Name = Field(title="From")

    @property
    def stage(self) -> Stage:
        return Stage.ONWARD

    @property
    def other_dam(self) -> str:
        return self.from_dam

    def sentence(self, label: Label) -> str:
        return (
            f"{label(self.dam)} adds to its release the help that {label(self.from_dam)} sets out to give that month."
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        if site.other.help_m3s[lane] <= 0:
            return SILENT
        memory[DUE, lane] = so_far_m3s + site.other.help_m3s[lane]
        return memory[DUE, lane]


class Refill(Clause):
    title = "Refilling"
    own_rows = 1

    kind: Literal["refill"] = "refill"
    fallen_level_m: float = level_term("After falling below")
    restored_level_m: float = level_term("Until back at")
    keep_percent: float = term("Keeps at most (% of the inflow)", 0, 100)

    @model_validator(mode="after")
    def ends_higher(self) -> Self:
        if self.restored_level_m < self.fallen_level_m:
            raise ValueError("restored_level_m cannot be below fallen_level_m")
        return self

    @property
    def stage(self) -> Stage:
        return Stage.LEAST

    def sentence(self, label: Label) -> str:
        return (
            f"After falling below {self.fallen_level_m:g} m, and until it is back at {self.restored_level_m:g} m, "
            f"{label(self.dam)} keeps at most {self.keep_percent:g}% of what flowed in the month before, "
            "less evaporation."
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
