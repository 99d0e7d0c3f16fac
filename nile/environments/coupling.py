"""Between an environment's spaces and a policy's inputs and outputs."""

from itertools import product
from math import prod
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from nile.environments.catalogue import PROBE_STEPS, make, spec_of
from nile.errors import InputError
from nile.policies.form import Coupling, Family, Form
from nile.policies.q_network import CONVOLVED_FEATURES, IMAGE_SHAPE
from nile.units import Floats

_MOST_CELLS = 256
_LEVELS = {1: 11, 2: 5, 3: 3, 4: 3}


def _probe(name: str, seed: int) -> tuple[Floats, Floats]:
    """Observations and rewards under a fixed run of random actions."""
    env, observations, rewards = make(spec_of(name)), [], []
    env.action_space.seed(0)
    observations.append(env.reset(seed=seed)[0])
    for _ in range(PROBE_STEPS):
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        observations.append(env.reset()[0] if terminated or truncated else observation)
        rewards.append(reward)
    return np.array(observations, float).reshape(len(observations), -1), np.array(rewards, float)


def looks_deterministic(name: str) -> bool:
    return all(np.array_equal(first, second) for first, second in zip(_probe(name, 0), _probe(name, 1), strict=True))


def _finite(low: Any, high: Any, size: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
    low, high = (np.ravel(end).astype(float) for end in (low, high))
    low = np.where(np.abs(low) < 1e9, low, np.minimum(high, 0) - size)
    return tuple(low), tuple(np.where(np.abs(high) < 1e9, high, np.maximum(low, 0) + size))


def form_for(name: str, family: Family, hidden: int) -> Form:
    """Where a space is unbounded, the size of the first observations stands in for its bound."""
    env: Any = make(spec_of(name))
    seen, acted = env.observation_space, env.action_space
    if isinstance(seen, Discrete):
        seen = Box(int(seen.start), int(seen.start + seen.n - 1), (1,), np.int64)
    is_image = family == "q" and seen.shape == IMAGE_SHAPE
    if not isinstance(seen, Box) or not (is_image or len(seen.shape) == 1):
        raise InputError(f"{name}: the observation must be a vector or, for DQN, an 84×84×4 image; it is {seen}")
    if not isinstance(acted, Discrete | Box):
        raise InputError(f"{name}: actions must be Discrete or a Box; they are {acted}")
    coupling: dict[str, Any] = {"environment": name, "encoding": "image"}
    size, inputs = 1.0, CONVOLVED_FEATURES
    if not is_image:
        size = max(1.0, float(np.abs(_probe(name, 0)[0][:10]).max()))
        low, high = _finite(seen.low, seen.high, size)
        cells = prod(int(top - bottom) + 1 for bottom, top in zip(low, high, strict=True))
        by_cell = family == "q" and np.issubdtype(seen.dtype, np.integer) and cells <= _MOST_CELLS
        coupling |= {"encoding": "cell" if by_cell else "scaled", "low": low, "high": high}
        inputs = cells if by_cell else len(low)
    if isinstance(acted, Box):
        coupling["action_low"], coupling["action_high"] = _finite(acted.low, acted.high, size)
    outputs = int(acted.n) if isinstance(acted, Discrete) else prod(acted.shape)
    form: dict[str, Any] = {
        "family": family,
        "inputs": inputs,
        "hidden": 512 if is_image else hidden,
        "outputs": outputs,
        "coupling": coupling,
    }
    if family == "q":
        if isinstance(acted, Box) and outputs not in _LEVELS:
            raise InputError(f"{name}: DQN takes at most {max(_LEVELS)} continuous actions")
        choices = (
            np.eye(outputs)
            if isinstance(acted, Discrete)
            else product(np.linspace(0, 1, _LEVELS[outputs]), repeat=outputs)
        )
        form |= {"choices": [list(choice) for choice in choices], "objectives": env.unwrapped.reward_space.shape[0]}
    return Form.checked(form, name)


def cells_of(form: Form, observations: NDArray[Any]) -> NDArray[Any]:
    assert form.coupling is not None
    low, high = np.array(form.coupling.low, int), np.array(form.coupling.high, int)
    offsets = np.reshape(observations, (len(observations), -1)) - low
    return np.ravel_multi_index(tuple(offsets.T), tuple(high - low + 1), "clip")


def encode(form: Form, observations: NDArray[Any]) -> NDArray[Any]:
    """A batch of observations as a policy's inputs, by observation. Images stay as they are."""
    coupling = form.coupling
    if coupling is None or coupling.encoding == "image":
        return observations
    low, high = np.array(coupling.low), np.array(coupling.high)
    observations = np.reshape(observations, (len(observations), -1))
    if coupling.encoding == "cell":
        return (cells_of(form, observations)[:, None] == np.arange(form.inputs)).astype(np.float32)
    shares = (observations - low) / np.where(high > low, high - low, 1)
    return shares if form.family == "rbf" else 2 * shares - 1


def decode(form: Form, coupling: Coupling, outputs: Floats, space: Any) -> NDArray[Any]:
    """A batch of outputs, by policy, as actions."""
    if isinstance(space, Discrete):
        return outputs.argmax(axis=1) + space.start
    shares = np.clip((outputs + 1) / 2 if form.family == "network" else outputs, 0, 1)
    low, high = np.array(coupling.action_low), np.array(coupling.action_high)
    return (low + shares * (high - low)).astype(space.dtype).reshape(len(outputs), *space.shape)
