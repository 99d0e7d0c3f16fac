"""MO-Gymnasium's mountain car as Nguyen (2018) runs it."""

from typing import Any

from mo_gymnasium.envs.mountain_car.mountain_car import MOMountainCar

_REPEATS = 5


class MountainCar(MOMountainCar):
    """An action lasts five steps, and is paid for once: -1 each for time, for reversing and for accelerating."""

    def step(self, action: int) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        for _ in range(_REPEATS):
            observation, reward, terminated, truncated, info = super().step(action)
            if terminated:
                break
        reward[0] = -1  # MO-Gymnasium makes the last step free
        return observation, reward, terminated, truncated, info
