"""What a written rule's clauses come to on a basin: how often each acts, and what overrules it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.language import _
from nile.objective import Objective
from nile.rules.clause import Clause
from nile.rules.least import MonthlyRelease, ReleaseTable, YearlyRelease
from nile.rules.levels import Floor
from nile.rules.outcome import APPLIED, UNMET
from nile.rules.rule import Rule
from nile.rules.usual import MeetDemand, Power
from nile.simulation.replay import Replay
from nile.simulation.summary import describe
from nile.units import BCM, YEAR_SECONDS, Booleans


@dataclass(frozen=True)
class Usage:
    """Shares of the water years of all futures. A year counts if one of its months does."""

    applied: float
    """It decided a release, or was not met."""
    unmet: float

    @property
    def never_acts(self) -> bool:
        return not self.applied

    def in_words(self) -> str:
        if self.never_acts:
            return _("It decides no release in any future.")
        applied, unmet = percent(self.applied), percent(self.unmet)
        if self.unmet:
            return _("Applies in {applied} of years; not met in {unmet}.", applied=applied, unmet=unmet)
        return _("Applies in {applied} of years; always met.", applied=applied)


def percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    if 0 < share < 0.01:
        return _("under 1%")
    if 0.99 < share < 1:
        return _("over 99%")
    return f"{share:.0%}"


def usage(rule: Rule, replay: Replay) -> list[Usage]:
    """For each clause. A year that the horizon cuts short counts by its length."""
    months = replay.scenario.futures.months
    starts = sorted({0, *range(replay.scenario.basin.water_year_starts - 1, months, 12)})
    lengths = np.diff([*starts, months])

    def share_of_years(in_month: Booleans) -> float:
        in_year = np.logical_or.reduceat(in_month, starts, axis=1)
        return float((in_year * lengths).sum() / in_month.size)

    found = []
    for number in range(1, len(rule.clauses) + 1):
        states = replay.series[f"clause_{number}_state"]
        is_unmet = states == UNMET
        found.append(Usage(applied=share_of_years(is_unmet | (states == APPLIED)), unmet=share_of_years(is_unmet)))
    return found


def overruled(clause: Clause, basin: Basin) -> list[str]:
    """Where the dam will not do what the clause says, because of the basin's limits."""
    dam = next((dam for dam in basin.dams if dam.name == clause.dam), None)
    return list(_overruled(clause, basin, dam)) if dam else []


def _overruled(clause: Clause, basin: Basin, dam: Dam) -> Iterator[str]:
    most_m3s = min(dam.largest_request_m3s, np.inf if dam.safe_release_m3s is None else dam.safe_release_m3s)
    most_bcm = most_m3s * YEAR_SECONDS / BCM
    if isinstance(clause, MeetDemand):
        cut_percent = 100 - clause.percent * (1 - max((cut.percent for cut in clause.cuts), default=0) / 100)
        if cut_percent > 100 * basin.deepest_cut + 1e-9:
            yield _(
                "The basin lets a dam cut the demand by at most {most}%, so the cut of {cut}% stops there.",
                most=f"{100 * basin.deepest_cut:g}",
                cut=f"{cut_percent:g}",
            )
    if isinstance(clause, Power) and dam.plant:
        highest_mw = max([*np.atleast_1d(clause.mw), *(step.mw for step in clause.steps)])
        if highest_mw > dam.plant.capacity_mw:
            most, asked = f"{dam.plant.capacity_mw:,g}", f"{highest_mw:,g}"
            yield _("{dam} yields at most {most} MW, not {asked}.", dam=dam.label, most=most, asked=asked)
    if isinstance(clause, MonthlyRelease) and np.max(clause.m3s) > most_m3s:
        yield _("The basin lets no rule ask {dam} for more than {flow} m³/s.", dam=dam.label, flow=f"{most_m3s:,g}")
    if isinstance(clause, YearlyRelease | ReleaseTable):
        asked_bcm = clause.bcm if isinstance(clause, YearlyRelease) else np.max(clause.release_bcm)
        if asked_bcm > most_bcm:
            yield _(
                "The basin lets no rule ask {dam} for more than {flow} m³/s: {volume} BCM a year.",
                dam=dam.label,
                flow=f"{most_m3s:,g}",
                volume=f"{most_bcm:.3g}",
            )
    if isinstance(clause, Floor):
        if dam.least_release_m3s:
            flow = f"{dam.least_release_m3s:,g}"
            yield _("The basin has {dam} release {flow} m³/s even below this floor.", dam=dam.label, flow=flow)
        if basin.deepest_cut < 1 and basin.network.served_by(dam):
            share = f"{100 - 100 * basin.deepest_cut:g}"
            yield _("The basin has {dam} serve {share}% of the demand below this floor.", dam=dam.label, share=share)


def at_stake(basin: Basin, objectives: Sequence[Objective]) -> list[Objective]:
    """Every party's interests and these objectives, by party, upstream first."""
    interests = describe(basin, basin.interests)
    places = {country: place for place, country in enumerate(basin.countries)}
    distinct = {each.name: each for each in (*interests, *objectives)}
    return sorted(distinct.values(), key=lambda each: places.get(each.country, len(places)))
