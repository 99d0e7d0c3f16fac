"""Deals: policies that leave no party noticeably worse off than no agreement, and some party noticeably better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nile.basin.parties import own_indicator_name
from nile.basin.schema import Basin
from nile.decisions.limits import Limits, Values
from nile.language import _
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.units import BCM, Floats, Integers

ROUNDING = 1e-9


def steps_gained(table: pd.DataFrame, baseline: Values, interests: Sequence[Objective]) -> pd.DataFrame:
    """By policy and interest: the gain over no agreement, in least noticeable differences."""
    steps = {each.name: each.gain(table[each.name], baseline[each.name]) / each.noticeable for each in interests}
    return pd.DataFrame(steps, table.index, dtype=float)


def is_gain(steps: pd.DataFrame) -> pd.DataFrame:
    """One that would be noticed."""
    return steps >= 1 - ROUNDING


def is_deal(steps: pd.DataFrame) -> pd.Series:
    return is_gain(steps).any(axis=1) & (steps > -1 + ROUNDING).all(axis=1)


def deals_in(table: pd.DataFrame, baseline: Values, basin: Basin) -> pd.DataFrame:
    """The rows that are deals on the basin's interests."""
    return table[is_deal(steps_gained(table, baseline, describe(basin, basin.interests)))]


def distinct(steps: Floats, known: Floats | None = None) -> Integers:
    """Rows that differ noticeably on some interest from each other and from the known, the largest gains first."""
    chosen: list[int] = []
    for row in np.argsort(-steps.sum(axis=1), kind="stable"):
        others = steps[chosen] if known is None else np.vstack([known, steps[chosen]])
        if (np.abs(others - steps[row]).max(axis=1) >= 1).all():
            chosen.append(row)
    return np.array(chosen, np.int64)


def deal_limits(baseline: Values, interests: Sequence[Objective], steps: float = 1 - 2 * ROUNDING) -> Limits:
    """What allows each interest to be so many noticeable differences worse than no agreement."""
    return {
        each.name: (None, baseline[each.name] + steps * each.noticeable)
        if each.lower_is_better
        else (baseline[each.name] - steps * each.noticeable, None)
        for each in interests
    }


@dataclass(frozen=True)
class NearMiss:
    """The policy that comes nearest to a deal."""

    policy: str
    losses: dict[Objective, float]
    """Each noticeable loss against no agreement."""

    @property
    def sentence(self) -> str:
        if not self.losses:
            return _(
                "There is no deal: {policy} costs nobody anything, but no party would notice a gain either.",
                policy=self.policy,
            )
        blocks = (
            _(
                "{country} loses {amount} in “{title}”.",
                country=each.country,
                amount=each.amount(loss),
                title=each.title,
            )
            for each, loss in self.losses.items()
        )
        return " ".join([_("There is no deal. The nearest is {policy}.", policy=self.policy), *blocks])


def near_miss(steps: pd.DataFrame, interests: Sequence[Objective]) -> NearMiss:
    """Of the policies from which someone gains, if there are any, the one whose noticeable losses sum to least."""
    gaining = steps[is_gain(steps).any(axis=1)]
    candidates = steps if gaining.empty else gaining
    policy = str((-1 - candidates).clip(lower=0).sum(axis=1).idxmin())
    own = candidates.loc[policy]
    return NearMiss(
        policy, {each: -own[each.name] * each.noticeable for each in interests if own[each.name] <= -1 + ROUNDING}
    )


@dataclass(frozen=True)
class PowerPrice:
    """What one party's lost hydropower is worth, against the shortage that all are spared."""

    country: str
    lost_twh: float
    usd_a_year: float
    avoided_bcm: float

    @property
    def usd_per_m3(self) -> float | None:
        return self.usd_a_year / (self.avoided_bcm * BCM) if self.avoided_bcm > 0 else None

    @property
    def sentence(self) -> str:
        cost = _(
            "It costs {country} {twh} TWh a year, worth {millions} million dollars.",
            country=self.country,
            twh=f"{self.lost_twh:.2f}",
            millions=f"{self.usd_a_year / 1e6:,.1f}",
        )
        if self.usd_per_m3 is None:
            return f"{cost} {_('It avoids no shortage.')}"
        cents = f"{100 * self.usd_per_m3:,.1f}"
        return f"{cost} {_('That is {cents} cents for each m³ of shortage avoided.', cents=cents)}"


def power_prices(values: Values, baseline: Values, basin: Basin) -> list[PowerPrice]:
    """For each party that loses a noticeable amount of hydropower. Empty if the basin has no tariff."""
    if basin.tariff_usd_per_mwh is None:
        return []
    shortages, energies = (describe(basin, names) for names in priced_indicators(basin))
    avoided_bcm = sum(each.gain(values[each.name], baseline[each.name]) for each in shortages)
    if shortages and avoided_bcm < min(each.noticeable for each in shortages):
        avoided_bcm = 0
    prices = []
    for energy in energies:
        lost_twh = -energy.gain(values[energy.name], baseline[energy.name])
        if lost_twh >= energy.noticeable:
            prices.append(PowerPrice(energy.country, lost_twh, lost_twh * 1e6 * basin.tariff_usd_per_mwh, avoided_bcm))
    return prices


def priced_indicators(basin: Basin) -> tuple[list[str], list[str]]:
    """Every party's shortage, and the hydropower of those that bargain on it."""
    shortages = [own_indicator_name(country, "shortage") for country in basin.countries]
    energies = [own_indicator_name(country, "energy") for country in basin.countries]
    return (
        [name for name in shortages if name in basin.indicators],
        [name for name in energies if name in basin.interests],
    )
