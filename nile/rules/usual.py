"""The clauses that set a dam's usual release."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from nile.basin.fields import Monthly
from nile.basin.parts import Dam
from nile.compiled import inlined
from nile.documents import Document
from nile.rules.clause import (
    DUE,
    OWN,
    Clause,
    Conduct,
    Label,
    Site,
    Stage,
    by_season,
    checked_by_season,
    level_term,
    net_inflow_m3s,
    seasonal,
    term,
)
from nile.units import BCM, MONTH_SECONDS, YEAR_SECONDS, Booleans, Floats

MAX_STEPS = 10
_POWER_SLACK = 0.005  # the month's evaporation lowers the head a little
Megawatts = Annotated[float, Field(ge=0, le=100_000)]


class _Usual(Clause):
    @property
    def stage(self) -> Stage:
        return Stage.USUAL


class PowerStep(Document):
    below_level_m: float = level_term("Below")
    mw: Megawatts = Field(title="Target (MW)")


class Power(_Usual):
    title = "Power target"

    kind: Literal["power"] = "power"
    mw: Megawatts | Monthly[Megawatts] = Field(title="Target (MW)")
    steps: tuple[PowerStep, ...] = Field(default=(), max_length=MAX_STEPS, title="Targets at lower levels")

    _is_seasonal = field_validator("mw", mode="wrap")(checked_by_season)

    @property
    def settings(self) -> tuple[int, int]:
        return 12 if isinstance(self.mw, tuple) else 1, len(self.steps)

    def sentence(self, label: Label) -> str:
        steps = sorted({step.below_level_m: step.mw for step in self.steps}.items(), reverse=True)
        lower = "".join(f", or {mw:,g} MW in a month that begins below {level_m:g} m" for level_m, mw in steps)
        return (
            f"{label(self.dam)} releases enough to yield {by_season(self.mw, 'MW')}{lower}, "
            "as far as its plant can and counting on no inflow that month."
        )

    def misfit(self, dam: Dam, other: Dam | None) -> str | None:
        if dam.plant is None and any(self.numbers):
            return f"{dam.label} has no power plant"
        return super().misfit(dam, other)

    def is_short(self, conduct: Conduct, due: Floats) -> Booleans:
        """What is due is a power."""
        return conduct.power_mw < (1 - _POWER_SLACK) * due

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        values, steps = site.settings
        target_mw, lowest_m = seasonal(terms, values, site.month, lane), 1e9
        for row in range(values, values + 2 * steps, 2):
            if site.now.level_m[lane] < terms[row, lane] <= lowest_m:
                lowest_m, target_mw = terms[row, lane], terms[row + 1, lane]
        memory[DUE, lane] = target_mw
        # It counts on no inflow. Each pass takes the head after the fall that the last pass's release would cause.
        dam, release_m3s, index = site.dam, 0.0, site.now.piece[lane]
        for _ in range(4):
            end_m3 = max(0.0, site.now.storage_m3[lane] - release_m3s * site.seconds)
            while site.pieces[index].bottom_m3 > end_m3:
                index -= 1
            piece = site.pieces[index]
            head_m = piece.level_m + piece.level_slope * (end_m3 - piece.bottom_m3) - dam.tailwater_m
            needed_m3s = min(target_mw, dam.capacity_mw) / max(head_m * dam.mw_per_m3s_m, 1e-9)
            release_m3s = min(needed_m3s, dam.turbine_flow_m3s)
        return release_m3s


@inlined
def _yearly_net_inflow_m3s(site: Site, memory: Floats, lane: int) -> float:
    """The mean of the last twelve months, which the memory holds by season."""
    if site.month == 0:
        for season in range(12):
            memory[OWN + season, lane] = site.dam.natural_m3s[season]
    else:
        now = site.now
        forced_m3s = max(0.0, now.release_m3s[lane] - now.request_m3s[lane])  # or it would be released twice
        memory[OWN + (site.month + 11) % 12, lane] = now.inflow_m3s[lane] - now.evaporation_m3s[lane] - forced_m3s
    total_m3 = 0.0
    for season in range(12):
        total_m3 += memory[OWN + season, lane] * MONTH_SECONDS[season]
    return max(0.0, total_m3) / YEAR_SECONDS


class PassInflow(_Usual):
    title = "Release the inflow"
    own_rows = 12

    kind: Literal["inflow"] = "inflow"
    percent: float = term("Share of the inflow (%)", 0, 200, default=100)
    period: Literal["month", "year"] = Field(default="month", title="Inflow of the last")

    @property
    def settings(self) -> tuple[int, int]:
        return int(self.period == "year"), 0

    def sentence(self, label: Label) -> str:
        share = "" if self.percent == 100 else f"{self.percent:g}% of "
        if self.period == "month":
            return f"{label(self.dam)} releases {share}what flowed in the month before, less evaporation."
        return (
            f"{label(self.dam)} releases {share}its mean inflow of the last 12 months, "
            "less what evaporated and what spills or operating limits have already let out."
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        inflow_m3s = _yearly_net_inflow_m3s(site, memory, lane) if site.settings[0] else net_inflow_m3s(site, lane)
        memory[DUE, lane] = terms[0, lane] / 100 * inflow_m3s
        return memory[DUE, lane]


class Cut(Document):
    below_storage_bcm: float = term("Storage under (BCM)", 0, 100_000)
    percent: float = term("Cut (%)", 0, 100)


class MeetDemand(_Usual):
    title = "Meet the demand"

    kind: Literal["demand"] = "demand"
    percent: float = term("Share of the demand (%)", 0, 1000, default=100)
    cuts: tuple[Cut, ...] = Field(default=(), max_length=MAX_STEPS, title="Cuts")

    @property
    def settings(self) -> tuple[int, int]:
        return len(self.cuts), 0

    @property
    def effective_cuts(self) -> list[Cut]:
        """From the highest storage down. A smaller cut at a lower storage never counts."""
        cuts: list[Cut] = []
        for cut in sorted(self.cuts, key=lambda cut: (-cut.below_storage_bcm, -cut.percent)):
            if cut.percent > (cuts[-1].percent if cuts else 0):
                cuts.append(cut)
        return cuts

    def sentence(self, label: Label) -> str:
        share = "" if self.percent == 100 else f"{self.percent:g}% of "
        cuts = [f"by {cut.percent:g}% when it holds under {cut.below_storage_bcm:g} BCM" for cut in self.effective_cuts]
        less = f", cut {', or '.join(cuts)}" if cuts else ""
        return f"{label(self.dam)} releases {share}what its country's districts below it need{less}."

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        cut_percent = 0.0
        for row in range(1, 1 + 2 * site.settings[0], 2):
            if site.now.storage_m3[lane] < terms[row, lane] * BCM:
                cut_percent = max(cut_percent, terms[row + 1, lane])
        districts_m3s = site.now.served_m3s[lane] - site.dam.reserved_m3s
        memory[DUE, lane] = site.dam.reserved_m3s + districts_m3s * terms[0, lane] / 100 * (1 - cut_percent / 100)
        return memory[DUE, lane]
