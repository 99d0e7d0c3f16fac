"""Bargaining among countries over a table of policies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from nile.basin.schema import Basin
from nile.decisions.deals import is_deal, is_gain, near_miss, steps_gained
from nile.decisions.limits import Values
from nile.decisions.picks import compromise_by_value, costs_of, scaled_costs
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, later, listed, named
from nile.objective import Objective, by_objective
from nile.search.pareto import non_dominated
from nile.simulation.summary import describe

Weights = Mapping[Objective, float]
"""What the countries bargain on. A weight counts only against the same country's other weights."""


class Method(NamedTuple):
    title: str
    explanation: str


METHODS = {
    "nash": Method(later("Nash"), later("The largest product of the countries' gains.")),
    "kalai-smorodinsky": Method(
        later("Kalai-Smorodinsky"),
        later("Each gets as nearly as possible the same share of the most it could gain."),
    ),
    "fallback": Method(
        later("Fallback bargaining"),
        later("All go down their own rankings in step, until one policy is on every list."),
    ),
    "least-misery": Method(
        later("Least misery"),
        later("The country that is furthest from its best is as near to it as can be."),
    ),
}
_LEAST_MOVE = 0.01
_NEARBY = 10


@dataclass(frozen=True)
class Proposal:
    method: str
    policy: str | None
    note: str = ""
    nearest: str | None = None
    """If there is no deal, the policy that comes nearest to one."""


def stakes_on(basin: Basin, chosen: Mapping[str, float]) -> Weights:
    """The chosen weights by indicator name, and its interests, equally weighted, for each country that chose none."""
    stakes = dict(zip(describe(basin, list(chosen)), chosen.values(), strict=True))
    countries = {objective.country for objective in stakes}
    for country in basin.countries:
        interests = describe(basin, basin.interests_of(country))
        stakes |= {each: 1 / len(interests) for each in interests if country not in countries}
    return dict(sorted(stakes.items(), key=lambda stake: stake[0].country))


def weighted(stakes: Weights) -> list[Objective]:
    """Those that have any weight."""
    return [objective for objective, weight in stakes.items() if weight > 0]


def gains(steps: pd.DataFrame, stakes: Weights) -> pd.DataFrame:
    """By policy and country: the weighted mean of its interests' gains, in noticeable differences."""
    countries = {}
    for country in dict.fromkeys(objective.country for objective in stakes):
        weights = pd.Series(
            {each.name: weight for each, weight in stakes.items() if each.country == country and weight}
        )
        countries[country] = steps[weights.index] @ (weights / weights.sum())
    return pd.DataFrame(countries)


def propose(table: pd.DataFrame, baseline: Values, stakes: Weights) -> list[Proposal]:
    """Each method's choice among the table's deals. Nothing but those deals has a bearing on it."""
    interests = weighted(stakes)
    if min(stakes.values()) < 0 or {each.country for each in interests} != {each.country for each in stakes}:
        raise InputError(_("weights cannot be negative, and each country needs one above zero"))
    if table.empty:
        return [Proposal(method, None, _("There is no policy to choose from.")) for method in METHODS]
    steps = steps_gained(table, baseline, interests)
    if not is_deal(steps).any():
        nearest = near_miss(steps, interests)
        return [Proposal(method, None, nearest.sentence, nearest.policy) for method in METHODS]
    steps = steps[is_deal(steps)]
    gained = gains(steps.where(is_gain(steps), 0), stakes)  # what nobody would notice is no gain and no loss
    # A country that no deal helps would make every share zero, so it only keeps its veto.
    movers = gained.loc[:, gained.max() > 0]
    shares = movers / movers.max()
    scores = {
        "nash": (1 + gained).prod(axis=1),
        "kalai-smorodinsky": shares.min(axis=1),
        "fallback": -movers.rank(method="min", ascending=False).max(axis=1),
        "least-misery": -(movers.max() - movers).max(axis=1),
    }
    proposals = []
    for method, score in scores.items():
        policy = str(shares[score == score.max()].sum(axis=1).idxmax())
        unmoved = [str(country) for country in gained if not gained[country][policy]]
        note = (
            _("No better and no worse than no agreement for {countries}.", countries=listed(unmoved)) if unmoved else ""
        )
        proposals.append(Proposal(method, policy, note))
    return proposals


def nash_proposal(table: pd.DataFrame, baseline: Values, stakes: Weights) -> Proposal:
    return next(each for each in propose(table, baseline, stakes) if each.method == "nash")


def fairest(table: pd.DataFrame, baseline: Values, basin: Basin) -> str | None:
    """Nash's choice on the basin's interests, or None if there is no deal."""
    return nash_proposal(table, baseline, stakes_on(basin, {})).policy if basin.interests else None


def first_choice(table: pd.DataFrame, baseline: Values | None, basin: Basin, objectives: Sequence[Objective]) -> str:
    """The fairest deal. If there is none, or no agreement is not known, a compromise on these objectives."""
    deal = None if baseline is None else fairest(table, baseline, basin)
    return deal or compromise_by_value(table, objectives)


@dataclass(frozen=True)
class Price:
    """A step from one policy to a nearby one."""

    policy: str
    gain: float
    losses: dict[Objective, float]
    """What each other objective loses in this step. Negative if it gains too."""


def price(table: pd.DataFrame, objectives: Sequence[Objective], policy: str, wanted: Objective) -> Price | None:
    """The cheapest of the nearest unbeaten policies that do clearly better on `wanted`. None if there is none."""
    points, costs = scaled_costs(table, objectives), costs_of(table, objectives)
    moves = (points - points.loc[policy]).iloc[non_dominated(points.to_numpy())]
    moves = moves[moves[wanted.name] <= -_LEAST_MOVE]
    if moves.empty:
        return None
    nearby = moves.loc[(moves**2).sum(axis=1).nsmallest(_NEARBY).index]
    cheapest = str((nearby.clip(lower=0).sum(axis=1) / -nearby[wanted.name]).idxmin())
    change = {each: float(costs[each.name][cheapest] - costs[each.name][policy]) for each in objectives}
    gain = -change.pop(wanted)
    return Price(cheapest, gain, change)


def prices_in_words(table: pd.DataFrame, objectives: Sequence[Objective], policy: str) -> dict[str, str]:
    """Each objective's `price`, by the title of what is to be gained."""
    words = {}
    for wanted in objectives:
        if (step := price(table, objectives, policy, wanted)) is None:
            sentences = [_("No policy does clearly better.")]
        else:
            gain = _(
                "{other} is better than {policy} by {amount}.",
                other=step.policy,
                policy=policy,
                amount=wanted.amount(step.gain),
            )
            costs = [
                _("It costs {amount} in “{title}”.", amount=each.amount(loss), title=each.title)
                for each, loss in step.losses.items()
                if loss >= 0.5 * 10**-each.decimals
            ]
            sentences = [gain, *(costs or [_("It costs nothing on the other measures.")])]
        words[named(wanted.title)] = " ".join(sentences)
    return words


def against_baseline(table: pd.DataFrame, policies: Sequence[str], objectives: Sequence[Objective]) -> pd.DataFrame:
    """For people: no agreement's values, then each policy's with its gain or loss."""
    values = table[[objective.name for objective in objectives]]
    without = values.loc[[NO_AGREEMENT]].to_numpy()[0]
    written = by_objective({policy_title(NO_AGREEMENT): without}, objectives)
    for policy in policies:
        if policy != NO_AGREEMENT:
            pairs = zip(objectives, values.loc[[policy]].to_numpy()[0], without, strict=True)
            written[policy_title(policy)] = [
                f"{each.written(value)} ({each.change(value, base)})" for each, value, base in pairs
            ]
    return written


def best_improvement(table: pd.DataFrame, objectives: Sequence[Objective], values: pd.Series) -> str | None:
    """Of the policies that are nowhere worse than these values, the one that gains most in sum. None if none gains."""
    both = pd.concat([table[[each.name for each in objectives]], values.to_frame().T]).astype(float)
    points = scaled_costs(both, objectives)
    gained = points.iloc[-1] - points.iloc[:-1]
    totals = gained[(gained >= 0).all(axis=1)].sum(axis=1)
    return str(totals.idxmax()) if (totals > 0).any() else None


def against_learned(values: pd.Series, policies: Collection, objectives: Sequence[Objective]) -> str:
    """For people: what a written rule with these values gives up against the learned policies, if there are any."""
    fronts = [name for name, front in policies.fronts.items() if not front.holds_rules]
    learned = policies.table[policies.table["front"].isin(fronts)]
    if learned.empty:
        return ""
    better = best_improvement(learned, objectives, values)
    if better is None:
        return _("No learned policy here does better without a loss to someone.")
    gaps = {each: abs(learned[each.name][better] - values[each.name]) for each in objectives}
    gains = [
        _("{amount} in “{title}”", amount=each.amount(gap), title=each.title)
        for each, gap in gaps.items()
        if round(gap, each.decimals)
    ]
    if not gains:
        return _("The learned policy {policy} is nowhere worse, and better by a trace.", policy=better)
    return _("The learned policy {policy} is nowhere worse, and better by {gains}.", policy=better, gains=listed(gains))
