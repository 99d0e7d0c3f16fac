"""The clauses that set a dam's usual release."""

from typing import Annotated, Literal

from pydantic import Field

from nile.basin.fields import Monthly
from nile.basin.parts import Dam
from nile.compiled import inlined
from nile.documents import Document
from nile.rules.clause import (
    DUE,
    Clause,
    Conduct,
    Label,
    Site,
    Stage,
    by_season,
    level_term,
    net_inflow_m3s,
    seasonal,
    term,
)
from nile.units import BCM, Booleans, Floats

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

    @property
    def settings(self) -> tuple[int, int]:
        return 12 if isinstance(self.mw, tuple) else 1, len(self.steps)

    def sentence(self, label: Label) -> str:
        steps = sorted(self.steps, key=lambda step: -step.below_level_m)
        lower = "".join(f", or {step.mw:,g} MW in a month that begins below {step.below_level_m:g} m" for step in steps)
        return f"{label(self.dam)} releases enough to yield {by_season(self.mw, 'MW')}{lower}."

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


class PassInflow(_Usual):
    title = "Release the inflow"

    kind: Literal["inflow"] = "inflow"
    percent: float = term("Share of the inflow (%)", 0, 200, default=100)

    def sentence(self, label: Label) -> str:
        share = "" if self.percent == 100 else f"{self.percent:g}% of "
        return f"{label(self.dam)} releases {share}what flowed in the month before, less evaporation."

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        memory[DUE, lane] = terms[0, lane] / 100 * net_inflow_m3s(site, lane)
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
        return f"{label(self.dam)} releases {share}what its country needs below it{less}."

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
