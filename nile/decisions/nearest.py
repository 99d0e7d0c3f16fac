"""What to put on the table while no deal meets every red line."""

from collections.abc import Sequence

import pandas as pd

from nile.decisions.bargaining import Weights, nash_proposal, weighted
from nile.decisions.deals import is_deal, near_miss, steps_gained
from nile.decisions.limits import RedLines, Values, as_limits, held_by, within
from nile.decisions.overlap import well_inside

MOST_NEAREST = 4


def nearest_to_a_deal(table: pd.DataFrame, baseline: Values, stakes: Weights, count: int) -> list[str]:
    """Up to `count` policies, the nearest first."""
    interests = weighted(stakes)
    steps = steps_gained(table, baseline, interests)
    found: list[str] = []
    while len(found) < min(count, len(table)):
        found.append(near_miss(steps.drop(found), interests).policy)
    return found


def nearest_to_the_lines(
    table: pd.DataFrame,
    among: Sequence[str],
    lines: RedLines,
    private: RedLines,
    baseline: Values,
    stakes: Weights,
    seed: int,
) -> dict[str, tuple[str, ...]]:
    """Policies that cross the lines of as few countries as can be, each with those countries.

    For each such set of countries it is the fairest policy, kept a secret margin inside the others' private lines.
    How far a policy is from a line that it crosses has no bearing, because that would give the line away.
    """
    countries = sorted({each.country for each in lines})
    keeping = {country: set(within(table, as_limits(held_by(country, lines))).index) for country in countries}
    by_crossed: dict[tuple[str, ...], list[str]] = {}
    for policy in among:
        if crossed := tuple(country for country, kept in keeping.items() if policy not in kept):
            by_crossed.setdefault(crossed, []).append(policy)
    fewest = min(map(len, by_crossed), default=0)
    deals = is_deal(steps_gained(table, baseline, weighted(stakes)))
    nearest = {}
    for crossed in sorted(each for each in by_crossed if len(each) == fewest)[:MOST_NEAREST]:
        others = {each: end for each, end in private.items() if each.country not in crossed}
        safe = table.loc[well_inside(table, by_crossed[crossed], others, deals, seed)]
        fairest = nash_proposal(safe, baseline, stakes)
        nearest[str(fairest.policy or fairest.nearest)] = crossed
    return nearest
