"""Limits on indicators. A red line is a limit on the worse side alone; a search sees limits as `CostLimits`."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from nile.objective import Objective
from nile.units import Booleans

Values: TypeAlias = Mapping[str, float] | pd.Series
"""By indicator."""
Limits = Mapping[str, tuple[float | None, float | None]]
"""The lowest and the highest value allowed in a column, both included. None leaves a side open."""
RedLines = Mapping[Objective, float]
"""The worst acceptable value of each indicator. Its country is the one that holds the line."""


def within(table: pd.DataFrame, limits: Limits) -> pd.DataFrame:
    """The rows that keep the limits."""
    return table[keeps(table, limits)]


def keeps(table: pd.DataFrame, limits: Limits) -> Booleans:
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
    lines = {}
    for objective in objectives:
        lowest, highest = limits.get(objective.name, (None, None))
        end = highest if objective.lower_is_better else lowest
        if end is not None:
            lines[objective] = end
    return lines


def as_limits(lines: RedLines) -> Limits:
    return {each.name: (None, end) if each.lower_is_better else (end, None) for each, end in lines.items()}


def held_by(country: str, lines: RedLines) -> dict[Objective, float]:
    return {each: end for each, end in lines.items() if each.country == country}


def broken(lines: RedLines, values: Values) -> list[Objective]:
    """The lines that one policy crosses."""
    return [each for each, end in lines.items() if each.gain(values[each.name], end) < 0]


def stricter(lines: RedLines, others: RedLines) -> dict[Objective, float]:
    """Both sets of lines. Of two on one indicator, the one that asks more."""
    return {**lines} | {
        each: end for each, end in others.items() if each not in lines or each.gain(end, lines[each]) > 0
    }
