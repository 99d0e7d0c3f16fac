"""Many copies of the environment, stepped in one call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from nile.basin.files import DEFAULT_BASIN
from nile.basin.futures import Futures
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.policies.wirings import published_rbf_form
from nile.simulation.stepping import Observation, SteppedEpisodes
from nile.units import Floats

Flags = NDArray[np.bool_]


class NileVectorEnv(SteppedEpisodes, VectorEnv[Observation, Any, Any]):
    """What `gymnasium.make_vec("nile/EasternNile-v0", 256)` gives. It takes the single environment's options.

    Observations, actions and vector rewards have one row for each copy, and each copy has its own future, all drawn
    from one seed. `reward_space` is that of one copy, as in MO-Gymnasium. All copies are truncated together, and the
    next step resets them, ignores its actions and gives no reward: Gymnasium's next-step autoreset.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        basin: str | Path | Basin = DEFAULT_BASIN,
        inflows: str | Path | Futures | None = None,
        render_mode: None = None,
        without: Sequence[str] = (),
    ) -> None:
        super().__init__(num_envs, published_rbf_form, basin, inflows, without)
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.futures: Futures | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError("the copies share one calendar, so they are all reset together")
        super().reset(seed=seed)
        observations, self.futures = self._begin(self.np_random)
        return observations, {}

    def step(self, actions: ArrayLike) -> tuple[Observation, Floats, Flags, Flags, dict[str, Any]]:
        if self.futures is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        actions = np.array(actions, float, order="C")
        if actions.shape != self.action_space.shape:
            raise ValueError(f"the actions must have shape {self.action_space.shape}, not {actions.shape}")
        if self._month == self.months:
            observations, rewards = self.reset()[0], np.zeros((self.num_envs, self.reward_dim))
        else:
            observations, rewards = self._run(actions)
        terminated = np.zeros(self.num_envs, bool)
        truncated = ~terminated if self._month == self.months else terminated.copy()
        return observations, rewards, terminated, truncated, {}

    def read(self, name: str, quantity: str) -> Floats:
        """A quantity of one part of the river in each copy, such as a dam's "level_m"."""
        return self._read(name, quantity)
