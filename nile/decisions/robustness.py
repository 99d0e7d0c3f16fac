"""How policies fare future by future, rather than on the mean."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nile.basin.fields import key_of
from nile.decisions.limits import Limits, RedLines, as_red_lines, held_by
from nile.language import later
from nile.objective import Objective, signs
from nile.simulation.rollout import Outcomes
from nile.simulation.summary import TAIL
from nile.units import Booleans, Floats

REGRET = Objective(name="regret", title=later("Regret in a bad future"), unit=later("share of the axis"), is_share=True)
ALL_HOLD = Objective(
    name="all_limits_hold",
    title=later("All limits hold"),
    unit=later("share of futures"),
    is_share=True,
    lower_is_better=False,
)


def limits_hold(outcomes: Outcomes, lines: RedLines) -> Booleans:
    """By policy and future."""
    holding = np.ones(outcomes.values.shape[:2], bool)
    for objective, end in lines.items():
        values = outcomes[objective.name.removesuffix(TAIL)]
        holding &= values <= end if objective.lower_is_better else values >= end
    return holding


def regret(outcomes: Outcomes, objectives: Sequence[Objective]) -> Floats:
    """Each policy's 90th percentile, over the futures, of its largest gap to the best of these policies there.

    A gap on an objective is a share of that objective's range over all these policies and futures.
    """
    gaps = np.zeros(outcomes.values.shape[:2])
    for objective, sign in zip(objectives, signs(objectives), strict=True):
        costs = outcomes[objective.name.removesuffix(TAIL)] * sign
        gaps = np.maximum(gaps, (costs - costs.min(axis=0)) / (np.ptp(costs) or 1))
    return np.quantile(gaps, 0.9, axis=1, method="inverted_cdf")


def robustness(
    outcomes: Outcomes, objectives: Sequence[Objective], limits: Limits
) -> tuple[pd.DataFrame, list[Objective]]:
    """By policy: the share of futures in which each country's limits hold, and all together; and its regret."""
    lines, columns = as_red_lines(limits, objectives), {}
    for country in sorted({objective.country for objective in lines}):
        own = held_by(country, lines)
        column = ALL_HOLD.changed(
            name=f"{key_of(country)}_limits_hold",
            title=later("{country}'s limits hold").format(country=country),
            country=country,
        )
        columns[column] = limits_hold(outcomes, own).mean(axis=1)
    if lines:
        columns[ALL_HOLD] = limits_hold(outcomes, lines).mean(axis=1)
    columns[REGRET] = regret(outcomes, objectives)
    return pd.DataFrame({objective.name: values for objective, values in columns.items()}), list(columns)
