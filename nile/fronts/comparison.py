"""Fronts side by side: which objectives they share, and their quality on those."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from nile.errors import InputError
from nile.fronts.front import Front
from nile.fronts.quality import Yardstick
from nile.objective import Objective

_POSSIBLE = {
    ("_fraction",): (0, 1, "a share lies from 0 to 1"),
    ("_deficit_bcm", "_twh", "_mw", "_m3s", "_months"): (0, np.inf, "it cannot be negative. Was its sign turned?"),
}
_ROUNDING = 1e-6


def check_same_problem(fronts: Sequence[Front]) -> None:
    places = {front.environment or "a river" for front in fronts}
    if len(places) > 1:
        raise InputError(f"these fronts are for different problems: {', '.join(sorted(places))}")


def shared_objectives(fronts: Sequence[Front]) -> tuple[Objective, ...] | None:
    """Those that all were trained for, in whatever order. None if they differ."""
    names = {frozenset(objective.name for objective in front.objectives) for front in fronts}
    return fronts[0].objectives if len(names) == 1 and fronts[0].objectives else None


def check_recorded(front: Front) -> None:
    """Refuses values that no river can give."""
    for name, values in front.values.items():
        for endings, (lowest, highest, reason) in _POSSIBLE.items():
            impossible = (values < lowest - _ROUNDING) | (values > highest + _ROUNDING)
            if name.removesuffix("_tail").endswith(endings) and impossible.any():
                row = int(impossible.argmax())
                raise InputError(f"{front.name}: policy {row} has {values[row]:g} for {name}, but {reason}")


def quality_table(fronts: Sequence[Front], objectives: Sequence[Objective]) -> pd.DataFrame:
    """One row for each front, on the scale of all of them."""
    costs = [front.costs(tuple(objectives)) for front in fronts]
    yardstick = Yardstick(costs, objectives)
    return pd.DataFrame([asdict(yardstick.measure(points)) for points in costs], [front.name for front in fronts])
