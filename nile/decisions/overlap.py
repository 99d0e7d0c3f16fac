"""What red lines leave acceptable to all, and what would have to give if nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from nile.decisions.picks import Limits, costs_of
from nile.objective import Objective, signs

RedLines = Mapping[Objective, float]
"""The worst acceptable value of each indicator. Its country is the one that holds the line."""


@dataclass(frozen=True)
class Overlap:
    acceptable: list[str]
    conflicts: list[tuple[Objective, ...]]
    """The smallest sets of lines that no policy meets together."""
    alone: dict[str, dict[Objective, float]]
    """For each country that could open an overlap by itself: where its lines would have to move."""
    shared: dict[Objective, float]
    """Where lines would move if the largest concession is to be as small as possible."""


def as_limits(lines: RedLines) -> Limits:
    return {each.name: (None, end) if each.lower_is_better else (end, None) for each, end in lines.items()}


def overlap(table: pd.DataFrame, lines: RedLines) -> Overlap:
    objectives = list(lines)
    costs = costs_of(table, objectives).to_numpy()
    excess = np.maximum(costs - np.array(list(lines.values())) * signs(objectives), 0)
    met = excess == 0
    if met.all(axis=1).any():
        return Overlap(list(table.index[met.all(axis=1)]), [], {}, {})
    spans = np.ptp(costs, axis=0)
    excess /= np.where(spans > 0, spans, 1)

    def concessions(rows: np.ndarray) -> dict[Objective, float]:
        row = rows[np.lexsort((excess[rows].sum(axis=1), excess[rows].max(axis=1)))[0]]
        return {
            each: float(table[each.name].iloc[row]) for each, held in zip(objectives, met[row], strict=True) if not held
        }

    alone = {}
    for country in sorted({objective.country for objective in objectives}):
        others = [objective.country != country for objective in objectives]
        if len(rows := np.flatnonzero(met[:, others].all(axis=1))):
            alone[country] = concessions(rows)
    conflicts: list[tuple[Objective, ...]] = []
    for size in range(1, len(objectives) + 1):
        for columns in combinations(range(len(objectives)), size):
            subset = tuple(objectives[column] for column in columns)
            if not met[:, columns].all(axis=1).any() and not any(set(known) <= set(subset) for known in conflicts):
                conflicts.append(subset)
    return Overlap([], conflicts, alone, concessions(np.arange(len(table))))
