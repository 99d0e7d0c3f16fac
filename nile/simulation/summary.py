"""From many futures to one number: the mean, the bad tail, or a quantile of all their months."""

from collections.abc import Sequence

import numpy as np

from nile.basin.schema import Basin
from nile.language import later
from nile.objective import Objective, signs
from nile.simulation.indicators import indicator_names, objective_of, select
from nile.simulation.rollout import Outcomes
from nile.units import Floats

TAIL = "_tail"
"""After an indicator's name: its mean over the worst tenth of the futures."""


def indicators_behind(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name.removesuffix(TAIL) for name in names))


def describe(basin: Basin, names: Sequence[str] | None = None) -> tuple[Objective, ...]:
    """The named summaries, or all that the basin has."""
    if names is None:
        names = [name + suffix for suffix in ("", TAIL) for name in indicator_names(basin)]
    means = [objective_of(basin, each) for each in select(basin, [name.removesuffix(TAIL) for name in names])]
    return tuple(
        mean.changed(name=name, title=later("{title}, worst futures").format(title=mean.title))
        if name.endswith(TAIL)
        else mean
        for name, mean in zip(names, means, strict=True)
    )


def summarise(outcomes: Outcomes, objectives: Sequence[Objective]) -> Floats:
    """Values by policy and objective."""
    columns = []
    for objective, sign in zip(objectives, signs(objectives), strict=True):
        if objective.name in outcomes.pooled:
            columns.append(outcomes.pooled[objective.name])
            continue
        values = outcomes[objective.name.removesuffix(TAIL)]
        if objective.name.endswith(TAIL):
            worst = -(-values.shape[1] // 10)
            values = np.sort(values * sign, axis=1)[:, -worst:] * sign
        columns.append(np.ascontiguousarray(values).mean(axis=1) + 0.0)
    return np.column_stack(columns)
