"""The replay memory, as arrays in a search's memory."""

from typing import Any

import numpy as np

from nile.environments.coupling import cells_of
from nile.policies.form import Form
from nile.units import Floats

_FIELDS = ("observations", "choices", "rewards", "following", "terminated")
_MOST_BYTES = 500_000_000


class ReplayBuffer:
    def __init__(self, form: Form, memory: dict[str, Any], evenly: bool) -> None:
        self.form, self.memory = form, memory
        self.columns = [memory[name] for name in _FIELDS]
        self.evenly = evenly and form.coupling is not None and form.coupling.encoding == "cell"

    @staticmethod
    def empty(form: Form, space: Any, capacity: int) -> dict[str, Any]:
        observation = np.zeros(space.shape, space.dtype)
        capacity = min(capacity, _MOST_BYTES // (2 * observation.nbytes))
        row: tuple[Any, ...] = (observation, np.int64(0), np.zeros(form.objectives), observation, np.False_)
        columns = {name: np.zeros((capacity, *cell.shape), cell.dtype) for name, cell in zip(_FIELDS, row, strict=True)}
        return columns | {"steps": np.array(0), "cumulative": np.zeros(0)}

    @property
    def steps(self) -> int:
        return int(self.memory["steps"])

    def __len__(self) -> int:
        return min(self.steps, len(self.columns[0]))

    def add(self, *transition: Any) -> None:
        row = self.steps % len(self.columns[0])
        for column, value in zip(self.columns, transition, strict=True):
            column[row] = value
        self.memory["steps"] += 1

    def reweigh(self) -> None:
        """Far corners of a grid are rarely visited, and would otherwise be rarely learnt from."""
        if self.evenly:
            observations, choices = (column[: len(self)] for column in self.columns[:2])
            pairs = cells_of(self.form, observations) * len(self.form.choices) + choices
            self.memory["cumulative"] = np.cumsum(1 / np.bincount(pairs)[pairs])

    def sample(self, count: int, random: np.random.Generator) -> list[Any]:
        if self.evenly:
            cumulative = self.memory["cumulative"]
            rows = np.searchsorted(cumulative, random.random(count) * cumulative[-1])
        else:
            rows = random.integers(len(self), size=count)
        return [column[rows] for column in self.columns]

    def typical_values(self, discount: float) -> Floats:
        """Roughly the size of each objective's Q-values, so that all weigh alike in the loss."""
        rewards, terminated = np.abs(self.columns[2][: len(self)]), self.columns[4][: len(self)]
        horizon = 1 / max(1 - discount * (1 - terminated.mean()), 0.01)
        sizes = np.maximum(rewards.max(axis=0), rewards.mean(axis=0) * horizon)
        return np.where(sizes > 0, sizes, 1)
