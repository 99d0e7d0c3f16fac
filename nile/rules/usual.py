"""The clauses that set a dam's usual release."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from nile.basin.fields import Monthly
from nile.basin.parts import Dam
from nile.compiled import inlined
from nile.documents import Document
from nile.language import _, later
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
    one_or_another,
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
    below_level_m: float = level_term(later("Below (m)"))
    mw: Megawatts = Field(title=later("Target (MW)"))


class Power(_Usual):
    title = later("Power target")

    kind: Literal["power"] = "power"
    mw: Megawatts | Monthly[Megawatts] = Field(title=later("Target (MW)"))
    steps: tuple[PowerStep, ...] = Field(default=(), max_length=MAX_STEPS, title=later("Targets at lower levels"))

    _is_seasonal = field_validator("mw", mode="wrap")(checked_by_season)

    @property
    def settings(self) -> tuple[int, int]:
        return 12 if isinstance(self.mw, tuple) else 1, len(self.steps)

    def sentence(self, label: Label) -> str:
        steps = sorted({step.below_level_m: step.mw for step in self.steps}.items(), reverse=True)
        lower = [
            _("{power} MW in a month that begins below {level} m", power=f"{mw:,g}", level=f"{level_m:g}")
            for level_m, mw in steps
        ]
        return _(
            "{dam} releases enough to yield {power}, as far as its plant can and counting on no inflow that month.",
            dam=label(self.dam),
            power=one_or_another([by_season(self.mw, _("MW")), *lower]),
        )

    def misfit(self, dam: Dam, other: Dam | None) -> str | None:
        if dam.plant is None and any(self.numbers):
            return _("{dam} has no power plant", dam=dam.label)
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
        for _pass in range(4):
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
    title = later("Release the inflow")
    own_rows = 12

    kind: Literal["inflow"] = "inflow"
    percent: float = term(later("Share of the inflow (%)"), 0, 200, default=100)
    period: Literal["month", "year"] = Field(default="month", title=later("Inflow of the last"))

    @property
    def settings(self) -> tuple[int, int]:
        return int(self.period == "year"), 0

    def sentence(self, label: Label) -> str:
        values = {"dam": label(self.dam), "percent": f"{self.percent:g}"}
        if self.period == "month" and self.percent == 100:
            return _("{dam} releases what flowed in the month before, less evaporation.", **values)
        if self.period == "month":
            return _("{dam} releases {percent}% of what flowed in the month before, less evaporation.", **values)
        if self.percent == 100:
            return _(
                "{dam} releases its mean inflow of the last 12 months, "
                "less what evaporated and what spills or operating limits have already let out.",
                **values,
            )
        return _(
            "{dam} releases {percent}% of its mean inflow of the last 12 months, "
            "less what evaporated and what spills or operating limits have already let out.",
            **values,
        )

    @staticmethod
    @inlined
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        inflow_m3s = _yearly_net_inflow_m3s(site, memory, lane) if site.settings[0] else net_inflow_m3s(site, lane)
        memory[DUE, lane] = terms[0, lane] / 100 * inflow_m3s
        return memory[DUE, lane]


class Cut(Document):
    below_storage_bcm: float = term(later("Storage under (BCM)"), 0, 100_000)
    percent: float = term(later("Cut (%)"), 0, 100)


class MeetDemand(_Usual):
    title = later("Meet the demand")

    kind: Literal["demand"] = "demand"
    percent: float = term(later("Share of the demand (%)"), 0, 1000, default=100)
    cuts: tuple[Cut, ...] = Field(default=(), max_length=MAX_STEPS, title=later("Cuts"))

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
        cuts = [
            _(
                "by {percent}% when it holds under {volume} BCM",
                percent=f"{cut.percent:g}",
                volume=f"{cut.below_storage_bcm:g}",
            )
            for cut in self.effective_cuts
        ]
        values = {"dam": label(self.dam), "percent": f"{self.percent:g}", "cuts": one_or_another(cuts) if cuts else ""}
        if self.percent == 100 and cuts:
            return _("{dam} releases what its country's districts below it need, cut {cuts}.", **values)
        if self.percent == 100:
            return _("{dam} releases what its country's districts below it need.", **values)
        if cuts:
            return _("{dam} releases {percent}% of what its country's districts below it need, cut {cuts}.", **values)
        return _("{dam} releases {percent}% of what its country's districts below it need.", **values)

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
