"""Deep Sea Treasure with the two concave fronts of Nguyen (2018)."""

from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

TREASURES = {3: ((3, 1.0), (4, 26.25), (5, 100.0)), 5: ((3, 1.0), (4, 5.16), (5, 17.24), (7, 49.21), (9, 100.0))}
"""By width: each column's treasure, as its row and its value."""

_MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))
_PIXELS, _FRAMES = 84, 4
_ROCK, _TREASURE, _SUBMARINE = 60, 130, 255


class DeepSeaTreasure(gymnasium.Env[NDArray[Any], Any]):
    """Actions are up, down, left and right. The reward is (treasure, -1)."""

    def __init__(
        self, width: int, observation: Literal["coordinates", "image"] = "coordinates", render_mode: None = None
    ) -> None:
        if observation not in ("coordinates", "image"):
            raise ValueError(f"observation must be 'coordinates' or 'image', not {observation!r}")
        self.treasures, self._sees_image = TREASURES[width], observation == "image"
        depth = self.treasures[-1][0]
        self.sea_map = np.zeros((depth + 1, width))
        """As in MO-Gymnasium: a treasure's value, or below zero for rock."""
        for column, (row, value) in enumerate(self.treasures):
            self.sea_map[row, column], self.sea_map[row + 1 :, column] = value, -10
        self.action_space = Discrete(len(_MOVES))
        self.observation_space = (
            Box(0, 255, (_PIXELS, _PIXELS, _FRAMES), np.uint8)
            if self._sees_image
            else Box(np.zeros(2, np.int32), np.array([depth, width - 1], np.int32), dtype=np.int32)
        )
        self.reward_dim = 2
        self.reward_space = Box(np.array([0.0, -1]), np.array([100.0, -1]), dtype=np.float64)

    def pareto_front(self, gamma: float = 1.0) -> list[NDArray[np.float64]]:
        steps = [(row + column, value) for column, (row, value) in enumerate(self.treasures)]
        return [np.array([value * gamma ** (count - 1), -(gamma ** np.arange(count)).sum()]) for count, value in steps]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        super().reset(seed=seed)
        self.current_state = (0, 0)
        self._frames = [self._frame()] * _FRAMES if self._sees_image else []
        return self._observe(), {}

    def step(self, action: int) -> tuple[NDArray[Any], Any, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(_MOVES):
            raise ValueError(f"the action must be from 0 to {len(_MOVES) - 1}, not {action}")
        row, column = self.current_state[0] + _MOVES[action][0], self.current_state[1] + _MOVES[action][1]
        if 0 <= row < len(self.sea_map) and 0 <= column < len(self.treasures) and self.sea_map[row, column] >= 0:
            self.current_state = row, column
        if self._sees_image:
            self._frames = [*self._frames[1:], self._frame()]
        treasure = self.sea_map[self.current_state]
        return self._observe(), np.array([treasure, -1.0]), bool(treasure), False, {}

    def _frame(self) -> NDArray[np.uint8]:
        cells = np.select([self.sea_map < 0, self.sea_map > 0], [_ROCK, _TREASURE]).astype(np.uint8)
        cells[self.current_state] = _SUBMARINE
        return cells[np.ix_(*(np.arange(_PIXELS) * size // _PIXELS for size in cells.shape))]

    def _observe(self) -> NDArray[Any]:
        return np.stack(self._frames, axis=-1) if self._sees_image else np.array(self.current_state, np.int32)
