"""Fronts that were made for an environment rather than a river."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nile.environments.catalogue import objectives_of
from nile.environments.play import check_fit, coupling_of, mean_returns, path_of
from nile.errors import InputError
from nile.fronts.front import Front
from nile.parallel import ALL_CORES

EPISODES = 20


def evaluate_returns(front: Front, jobs: int = ALL_CORES) -> Front:
    """With each policy's mean undiscounted return over episodes that no training sees."""
    form = front.simulated_form()
    try:
        name = coupling_of(form).environment
        check_fit(form)
    except InputError as error:
        raise InputError(f"{front.name}: {error}") from error
    objectives, returns = objectives_of(name), mean_returns(form, front.parameters, range(EPISODES), jobs)
    values = {objective.name: column.round(6) + 0.0 for objective, column in zip(objectives, returns.T, strict=True)}
    return replace(front, objectives=objectives).with_values(values, label := f"{name}, {EPISODES} episodes", label)


def path_table(front: Front, policy: str | int, episode: int = 0) -> pd.DataFrame:
    """One row for each step. Images are left out."""
    form = front.simulated_form()
    steps = path_of(form, front.parameters[front.row(policy)], episode)
    table = pd.DataFrame({"step": range(1, len(steps) + 1)})
    for field in ("action",) if form.sees_images else ("observation", "action", "next_observation"):
        for index, column in enumerate(np.array([np.ravel(getattr(step, field)) for step in steps]).T, 1):
            table[f"{field}_{index}"] = column
    names = [objective.name for objective in objectives_of(coupling_of(form).environment)]
    return table.join(pd.DataFrame([step.reward for step in steps], columns=names))
