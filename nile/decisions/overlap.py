"""What red lines leave acceptable to all, and what would have to give if nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, takewhile
from math import comb
from operator import and_

import numpy as np
import pandas as pd

from nile.decisions.limits import RedLines
from nile.decisions.picks import costs_of
from nile.objective import Objective, signs
from nile.units import Booleans, Integers

MOST_SHOWN = 12
LEAST_MARGIN, MOST_MARGIN = 0.1, 0.25
"""Between a private line and the policies that are shown, as shares of its indicator's range."""
_MOST_SETS = 20_000  # of one size. Eight parties' lines would make 16 million in all


@dataclass(frozen=True)
class Overlap:
    """Either the policies that meet every line, or why there are none."""

    acceptable: list[str]
    conflicts: list[tuple[Objective, ...]]
    """The smallest sets of lines that no policy meets together."""
    alone: dict[str, dict[Objective, float]]
    """For each country that could open an overlap by itself: where its lines would have to move."""
    shared: dict[Objective, float]
    """Where lines would move if the largest concession is to be as small as possible."""


def overlap(table: pd.DataFrame, lines: RedLines) -> Overlap:
    objectives = list(lines)
    costs = costs_of(table, objectives).to_numpy()
    excess = np.maximum(costs - np.array(list(lines.values())) * signs(objectives), 0)
    met = excess == 0
    if met.all(axis=1).any():
        return Overlap(acceptable=list(table.index[met.all(axis=1)]), conflicts=[], alone={}, shared={})
    spans = np.ptp(costs, axis=0)
    excess /= np.where(spans > 0, spans, 1)

    def concessions(rows: Integers) -> dict[Objective, float]:
        """To the one of these rows whose largest excess is least, and among equals whose sum is."""
        row = rows[np.lexsort((excess[rows].sum(axis=1), excess[rows].max(axis=1)))[0]]
        return {
            each: float(table[each.name].iloc[row]) for each, held in zip(objectives, met[row], strict=True) if not held
        }

    alone = {}
    for country in sorted({objective.country for objective in objectives}):
        others = [objective.country != country for objective in objectives]
        if len(rows := np.flatnonzero(met[:, others].all(axis=1))):
            alone[country] = concessions(rows)
    conflicts = [tuple(objectives[column] for column in columns) for columns in _conflicts(met)]
    return Overlap(acceptable=[], conflicts=conflicts, alone=alone, shared=concessions(np.arange(len(table))))


def _conflicts(met: Booleans) -> list[tuple[int, ...]]:
    """Sets of columns that no row meets together, and from which none can be spared. At least one, smallest first."""
    # Each column as the bits of one number, since there are thousands of sets to try.
    rows_meeting = [int.from_bytes(np.packbits(column).tobytes()) for column in met.T]

    def is_met(columns: Iterable[int]) -> bool:
        return reduce(and_, (rows_meeting[column] for column in columns), -1) != 0

    lines, found = range(met.shape[1]), []
    for size in takewhile(lambda size: comb(len(lines), size) <= _MOST_SETS, range(1, len(lines) + 1)):
        found += [
            columns
            for columns in combinations(lines, size)
            if not is_met(columns) and all(map(is_met, combinations(columns, size - 1)))
        ]
    if found:
        return found
    needed = set(lines)
    for column in lines:
        if not is_met(needed - {column}):
            needed.remove(column)
    return [tuple(sorted(needed))]


def secret_draw(objective: Objective, seed: int) -> float:
    """From 0 to 1. It is the same on every call, so that asking again reveals nothing more."""
    return float(np.random.default_rng([seed, *objective.name.encode()]).random())


def well_inside(
    table: pd.DataFrame, acceptable: Sequence[str], private: RedLines, preferred: pd.Series, seed: int
) -> list[str]:
    """The acceptable policies that can be shown without outlining the private lines: at least one, if there is any.

    They keep a margin from each line. It is drawn from `seed`, which must stay secret, because a known margin could
    be added back. If no policy keeps the least margin from all lines, they keep it from as many as one policy can.
    Among such policies, room is made for a `preferred` one.
    """
    if not acceptable or not private:
        return list(acceptable)
    objectives = list(private)
    costs = costs_of(table, objectives)
    spans = np.ptp(costs.to_numpy(), axis=0)
    slack = np.array(list(private.values())) * signs(objectives) - costs.loc[list(acceptable)].to_numpy()
    slack = np.minimum(slack / np.where(spans > 0, spans, 1), MOST_MARGIN)
    cleared = (slack > LEAST_MARGIN).sum(axis=1)
    ranking = np.lexsort((slack.sum(axis=1), slack.prod(axis=1), preferred.loc[list(acceptable)].to_numpy(), cleared))
    widest = slack[ranking[-1]]
    narrowest = np.where(widest > LEAST_MARGIN, LEAST_MARGIN, widest / 2)
    draws = np.array([secret_draw(each, seed) for each in objectives])
    margins = np.minimum(narrowest + draws * (widest - narrowest), widest)
    return [policy for policy, is_inside in zip(acceptable, (slack >= margins).all(axis=1), strict=True) if is_inside]


def spread(points: pd.DataFrame, first: Sequence[str], count: int) -> list[str]:
    """Up to `count` rows: those of `first` that it has, and then each time the one furthest from all chosen."""
    chosen = [name for name in dict.fromkeys([*first, *points.index[:1]]) if name in points.index][:count]
    while len(chosen) < min(count, len(points)):
        rest = points.drop(chosen)
        gaps = np.linalg.norm(rest.to_numpy()[:, None] - points.loc[chosen].to_numpy(), axis=2).min(axis=1)
        chosen.append(str(rest.index[gaps.argmax()]))
    return chosen
