"""The river as a multi-objective Gymnasium environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from nile.basin.files import DEFAULT_BASIN
from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.policies.form import Form
from nile.policies.wirings import choice_form, published_rbf_form
from nile.simulation.stepping import Observation, SteppedEpisodes
from nile.units import Floats


class NileEnv(SteppedEpisodes, gymnasium.Env[Observation, Any]):
    """One step is a month. See docs/python.md for the observation, the action and the reward."""

    def __init__(
        self,
        basin: str | Path | Basin = DEFAULT_BASIN,
        inflows: str | Path | Futures | None = None,
        render_mode: None = None,
        without: Sequence[str] = (),
    ) -> None:
        super().__init__(1, self._form, basin, inflows, without)
        self.observation_space, self.action_space = self._spaces()
        self._action_shape = (self.form.outputs,)

    def _form(self, basin: Basin) -> Form:
        return published_rbf_form(basin)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        observations, self.future = self._begin(self.np_random)
        return observations[0], {}

    def step(self, action: ArrayLike) -> tuple[Observation, Floats, bool, bool, dict[str, Any]]:
        if self._month >= self.months:
            raise gymnasium.error.ResetNeeded("the episode is over or has not begun: call reset() before step()")
        action = np.array(action, float)
        if action.shape != self._action_shape:
            raise ValueError(f"the action must have shape {self._action_shape}, one per dam, not {action.shape}")
        observations, rewards = self._run(action[None])
        return observations[0], rewards[0], False, self._month == self.months, {}

    def read(self, name: str, quantity: str) -> float:
        """A quantity of one part of the river after the last step, such as a dam's "level_m"."""
        return float(self._read(name, quantity)[0])


class DiscreteNileEnv(NileEnv):
    """An action is one of `form.choices`: for each dam, a share of the demand that it serves or of its mean flow."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._choices = np.array(self.form.choices)
        self.action_space = Discrete(len(self._choices))

    def _form(self, basin: Basin) -> Form:
        return choice_form(basin)

    def step(self, action: Any) -> tuple[Observation, Floats, bool, bool, dict[str, Any]]:
        if not isinstance(action, int | np.integer | np.ndarray) or not 0 <= action < len(self._choices):
            raise ValueError(f"the action must be a whole number from 0 to {len(self._choices) - 1}, not {action}")
        return super().step(self._choices[action])
