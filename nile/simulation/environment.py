"""The river as a multi-objective Gymnasium environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import ArrayLike, NDArray

from nile.basin.arrays import River, compile_river
from nile.basin.files import DEFAULT_BASIN, load_basin
from nile.basin.futures import Futures, Stream, generate, on_basin
from nile.basin.inflows import load_inflows
from nile.basin.schema import Basin
from nile.compiled import entry_point, lane_array
from nile.errors import InputError
from nile.objective import signs
from nile.policies.form import Form
from nile.policies.wirings import choice_form, published_rbf_form
from nile.simulation.episodes import Controls, compile_controls, forcing, place_requests
from nile.simulation.indicators import Reduction, objective_of, recipe, select
from nile.simulation.month import begin_month, run_month, start_episodes
from nile.simulation.state import Probes, State, compile_signals, new_state, read_signals, row_of
from nile.units import MONTH_SECONDS, Floats, Integers

Observation = NDArray[np.float32]
_LARGEST_OBSERVATION = 10.0
_RESET = -1


@entry_point
def _advance(
    river: River,
    controls: Controls,
    recorded: Probes,
    rewards: Floats,
    state: State,
    scratch: Floats,
    flows_m3s: Floats,
    trends: Floats,
    future: Integers,
    month: int,
    action: Floats,
    observation: Observation,
    reward: Floats,
) -> bool:
    """Run one month in the first lane, or reset. False, with nothing changed, if the action is not finite."""
    seconds = MONTH_SECONDS[month % 12]
    if month == _RESET:
        start_episodes(river, state, trends, future)
    else:
        for dam in range(len(action)):
            # Kernels assume finite numbers, so only the bits can tell.
            if (np.float64(action[dam]).view(np.int64) >> 52) & 0x7FF == 0x7FF:
                return False
            scratch[0, dam, 0] = min(max(action[dam], 0.0), 1.0)
        place_requests(controls, scratch[0][: len(action)], state.rows, seconds, scratch[1])
        run_month(river, state, month, flows_m3s, future)
        read_signals(recorded, state.rows, seconds, scratch[1])
        for objective in range(len(reward)):
            method, threshold, sign = rewards[objective]
            value = scratch[1, objective, 0]
            if method == Reduction.SHARE_BELOW.value:
                value = 1.0 if value < threshold else 0.0
            reward[objective] = sign * value
    begin_month(river, state, month + 1)
    read_signals(controls.inputs, state.rows, seconds, scratch[1])
    for index in range(len(observation)):
        observation[index] = min(max(scratch[1, index, 0], 0.0), _LARGEST_OBSERVATION)
    return True


class NileEnv(gymnasium.Env[Observation, Any]):
    """One step is a month. See docs/python.md for the observation, the action and the reward."""

    def __init__(
        self,
        basin: str | Path | Basin = DEFAULT_BASIN,
        inflows: str | Path | Futures | None = None,
        render_mode: None = None,
        without: Sequence[str] = (),
    ) -> None:
        self.basin = load_basin(basin).without(without)
        record = load_inflows(inflows, self.basin) if isinstance(inflows, str | Path) else inflows
        self._record = None if record is None else on_basin(record, self.basin)
        self.months = self.basin.horizon_months if self._record is None else self._record.months
        chosen = select(self.basin, self.basin.objective_names)
        self.objectives = tuple(objective_of(self.basin, indicator) for indicator in chosen)
        recipes = [recipe(self.basin, indicator) for indicator in chosen]
        for objective, each in zip(self.objectives, recipes, strict=True):
            if each.reduction not in (Reduction.YEARLY_SUM, Reduction.SHARE_BELOW):
                raise InputError(f"{self.basin.name}: the objective {objective.name} is no sum of monthly rewards")
        self._signs = -signs(self.objectives)
        self._is_share = np.array([objective.is_share for objective in self.objectives])
        rewards = np.column_stack([[(each.reduction, each.setting) for each in recipes], self._signs])
        self.form = form = self._form()
        recorded = compile_signals(self.basin, [each.signal for each in recipes])
        self._program = compile_river(self.basin), compile_controls(self.basin, form), recorded, rewards
        self._state = new_state(len(self.basin.river))
        self._scratch = lane_array(2, max(form.inputs, form.outputs, len(recipes)))
        self._month = self.months
        self._action_shape, self._observation_size = (form.outputs,), form.inputs

        dams = self.basin.operated_dams
        bounded = [dam.spills and dam.capacity_mcm <= (dam.storage_scale_mcm or np.inf) for dam in dams]
        highest = np.where(
            [*bounded, *[True] * (form.inputs - len(bounded) - 1), False], 1, _LARGEST_OBSERVATION
        ).astype(np.float32)
        self.observation_space = Box(np.zeros_like(highest), highest)
        self.action_space = Box(0, 1, self._action_shape, np.float32)
        self.reward_dim = len(recipes)
        largest = np.where(self._is_share, 1, np.inf) * self._signs
        self.reward_space = Box(np.minimum(largest, 0), np.maximum(largest, 0), dtype=np.float64)

    def _form(self) -> Form:
        return published_rbf_form(self.basin)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if self._record is None:
            self.future = generate(self.basin, 1, int(self.np_random.integers(2**63)), Stream.ENVIRONMENT)
        else:
            trace = int(self.np_random.integers(len(self._record)))
            self.future = self._record.part(trace, trace + 1)
        self._forcing = (*forcing(self.basin, self.future), np.zeros(1, np.int64))
        self._month = _RESET
        return self._run(np.zeros(self._action_shape))[0], {}

    def step(self, action: ArrayLike) -> tuple[Observation, Floats, bool, bool, dict[str, Any]]:
        if self._month >= self.months:
            raise gymnasium.error.ResetNeeded("the episode is over or has not begun: call reset() before step()")
        action = np.array(action, float)
        if action.shape != self._action_shape:
            raise ValueError(f"the action must have shape {self._action_shape}, one per dam, not {action.shape}")
        observation, reward = self._run(action)
        return observation, reward, False, self._month == self.months, {}

    def objectives_of(self, episode_return: ArrayLike) -> Floats:
        """The objectives, in their own units, from the sum of an episode's rewards."""
        return np.asarray(episode_return) * self._signs / np.where(self._is_share, self.months, self.months / 12) + 0.0

    def read(self, name: str, quantity: str) -> float:
        """A quantity of one part of the river after the last step, such as a dam's "level_m"."""
        return float(self._state.rows[row_of(self.basin, name, quantity), 0])

    def _run(self, action: Floats) -> tuple[Observation, Floats]:
        observation, reward = np.empty(self._observation_size, np.float32), np.empty(self.reward_dim)
        if not _advance(
            *self._program, self._state, self._scratch, *self._forcing, self._month, action, observation, reward
        ):
            raise ValueError(f"the action must be finite, not {action}")
        self._month += 1
        return observation, reward

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        # The state's arrays are views of one another, and a plain copy would part them.
        self.__dict__.update(attributes)
        self._state = new_state(len(self.basin.river))
        self._state.rows[:] = attributes["_state"].rows


class DiscreteNileEnv(NileEnv):
    """An action is one of `form.choices`: for each dam, a share of the demand that it serves or of its mean flow."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._choices = np.array(self.form.choices)
        self.action_space = Discrete(len(self._choices))

    def _form(self) -> Form:
        return choice_form(self.basin)

    def step(self, action: Any) -> tuple[Observation, Floats, bool, bool, dict[str, Any]]:
        if not isinstance(action, int | np.integer | np.ndarray) or not 0 <= action < len(self._choices):
            raise ValueError(f"the action must be a whole number from 0 to {len(self._choices) - 1}, not {action}")
        return super().step(self._choices[action])
