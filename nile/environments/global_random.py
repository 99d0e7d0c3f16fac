"""For environments that draw from NumPy's or Python's global generator, as minecart-v0 does."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np

_SWAPPING = threading.RLock()


def _global_states() -> tuple[Any, Any]:
    return np.random.get_state(), random.getstate()  # noqa: NPY002


def _set_global_states(states: tuple[Any, Any]) -> None:
    np.random.set_state(states[0])  # noqa: NPY002
    random.setstate(states[1])


class PrivateRandom:
    """Seeded states that stand in for the global ones."""

    def __init__(self, seed: int = 0) -> None:
        self._first = self._states = (
            np.random.RandomState(np.random.MT19937(seed)).get_state(),
            random.Random(seed).getstate(),
        )

    @contextmanager
    def as_global(self) -> Iterator[None]:
        with _SWAPPING:
            callers = _global_states()
            _set_global_states(self._states)
            try:
                yield
            finally:
                self._states = _global_states()
                _set_global_states(callers)

    @property
    def was_drawn_from(self) -> bool:
        numpy_same = all(map(np.array_equal, self._first[0], self._states[0]))
        return not numpy_same or self._first[1] != self._states[1]


class SeededGlobals(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The seed of `reset` decides those draws too, and the caller's generators stay as they were."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._random = PrivateRandom()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        if seed is not None:
            self._random = PrivateRandom(seed)
        with self._random.as_global():
            return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        with self._random.as_global():
            return self.env.step(action)
