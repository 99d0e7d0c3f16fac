"""Two policies against each other, future by future."""

from collections.abc import Sequence

import pandas as pd

from nile.fronts.collection import Collection
from nile.objective import Objective
from nile.simulation.summary import indicators_behind


def chances(policies: Collection, first: str, second: str, objectives: Sequence[Objective]) -> pd.DataFrame:
    """By indicator: the shares of the futures in which the `first` is noticeably better, the `second`, or `neither`.

    Both meet the same futures, so the weather is never the reason for a difference.
    """
    names = indicators_behind([each.name for each in objectives])
    ours, theirs = policies.outcomes(first, names), policies.outcomes(second, names)
    rows = {}
    for name in names:
        objective = policies.objectives[name]
        steps = objective.gain(ours[name][0], theirs[name][0]) / objective.noticeable
        rows[name] = {"first": (steps >= 1).mean(), "neither": (abs(steps) < 1).mean(), "second": (steps <= -1).mean()}
    return pd.DataFrame.from_dict(rows, orient="index")
