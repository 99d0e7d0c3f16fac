"""Limits on indicators. A red line is a limit on the worse side alone; a search sees limits as `CostLimits`."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from nile.objective import Objective

Values: TypeAlias = Mapping[str, float] | pd.Series
"""By indicator."""
Limits = Mapping[str, tuple[float | None, float | None]]
"""The lowest and the highest value allowed in a column, both included. None leaves a side open."""
RedLines = Mapping[Objective, float]
"""The worst acceptable value of each indicator. Its country is the one that holds the line."""


def within(table: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    return table[keeps(table, limits)]


def keeps(table: pd.DataFrame, limits: Limits) -> np.ndarray:
    """By row: whether it is within the limits."""
    keep = np.ones(len(table), bool)
    for name, (lowest, highest) in limits.items():
        if lowest is not None:
            keep &= table[name].to_numpy() >= lowest
        if highest is not None:
            keep &= table[name].to_numpy() <= highest
    return keep


def as_red_lines(limits: Limits, objectives: Sequence[Objective]) -> dict[Objective, float]:
    """The worse end of each limit. A future that beats the better end is no failure."""
    ends = {each: limits[each.name][int(each.lower_is_better)] for each in objectives if each.name in limits}
    return {objective: end for objective, end in ends.items() if end is not None}


def as_limits(lines: RedLines) -> Limits:
    return {each.name: (None, end) if each.lower_is_better else (end, None) for each, end in lines.items()}


def broken(lines: RedLines, values: Values) -> list[Objective]:
    """The lines that one policy crosses."""
    return [each for each, end in lines.items() if each.gain(values[each.name], end) < 0]


def stricter(lines: RedLines, others: RedLines) -> dict[Objective, float]:
    """Both sets of lines. Of two on one indicator, the one that asks more."""
    return {**lines} | {
        each: end for each, end in others.items() if each not in lines or each.gain(end, lines[each]) > 0
    }
