"""Environments by id, and what is known about the usual ones."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import moocore
import numpy as np

from nile.environments.global_random import PrivateRandom, SeededGlobals
from nile.errors import InputError
from nile.objective import Objective
from nile.units import Floats

MOST_STEPS = 1000
"""For an environment that sets no limit of its own."""
PROBE_STEPS = 300
_draws_globally: dict[str, bool] = {}


@dataclass(frozen=True)
class Benchmark:
    title: str
    objectives: tuple[str, ...]
    reference: tuple[float, ...]
    """Of the hypervolume."""
    weights: tuple[tuple[float, ...], ...] = ()
    thresholds: tuple[tuple[float, ...], ...] = ()
    traces: tuple[str, ...] = ()
    """Titles of its observations, then of its actions."""

    @property
    def is_deterministic(self) -> bool:
        return self.objectives == _SEA


_SEA, _CAR = ("treasure", "time"), ("time", "reversing", "accelerating")
_SEA_WEIGHTS = tuple((weight, 1 - weight) for weight in (0.01, 0.25, 0.5, 0.75))
_NARROW = Benchmark(
    "Deep Sea Treasure, 3 wide",
    _SEA,
    reference=(-20, -10),
    weights=_SEA_WEIGHTS,
    thresholds=((0,), (13.625,), (63.125,)),
)
_WIDE = Benchmark(
    "Deep Sea Treasure, 5 wide",
    _SEA,
    reference=(-20, -20),
    weights=_SEA_WEIGHTS,
    thresholds=((0,), (3.08,), (11.2,), (33.225,), (74.605,)),
)
BENCHMARKS = {
    "nile/DeepSeaTreasure3-v0": _NARROW,
    "nile/DeepSeaTreasure5-v0": _WIDE,
    "nile/MountainCar-v0": Benchmark(
        "Mountain car",
        _CAR,
        reference=(-110, -60, -60),
        weights=((1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0), (0.5, 0, 0.5), (0, 0.5, 0.5)),
        thresholds=((0, -110), (-110, 0), (-110, -110), (-5, -3), (-5, -110), (-110, -3)),
        traces=("Position", "Velocity", "Action: 0 reverse, 1 coast, 2 accelerate"),
    ),
    "water-reservoir-v0": Benchmark(
        "Water reservoir", ("flooding", "supply"), reference=(-500, -1200), traces=("Water stored", "Release")
    ),
    "deep-sea-treasure-v0": Benchmark("MO-Gymnasium's Deep Sea Treasure", _SEA, reference=(0, -25)),
    "nile/DeepSeaTreasure3Image-v0": replace(_NARROW, title="Deep Sea Treasure, 3 wide, from pixels"),
    "nile/DeepSeaTreasure5Image-v0": replace(_WIDE, title="Deep Sea Treasure, 5 wide, from pixels"),
}

_REWARDS = {
    "breakable-bottles": ("Time", "Bottles delivered", "Bottles left lying"),
    "deep-sea-treasure": ("Treasure", "Time"),
    "fishwood": ("Fish", "Wood"),
    "four-room": ("Blue squares", "Green triangles", "Red circles"),
    "fruit-tree": ("Protein", "Carbohydrates", "Fats", "Vitamins", "Minerals", "Water"),
    "minecart": ("First ore", "Second ore", "Fuel"),
    "mo-lunar-lander": ("Landing", "Shaping", "Main engine's fuel", "Side engines' fuel"),
    "mo-mountaincar-v": ("Time", "Reversing", "Accelerating"),
    "mo-mountaincarcontinuous": ("Time", "Fuel"),
    "resource-gathering": ("Enemies", "Gold", "Gems"),
}
"""Titles for MO-Gymnasium's rewards, by the start of an environment's id."""


def spec_of(name: str) -> Any:
    """Only registered ids: gymnasium.make would import any module that an id from a file names."""
    import mo_gymnasium  # noqa: F401  registers its environments

    if name not in gymnasium.registry:
        raise InputError(
            f"no environment {name} is registered; try {', '.join(BENCHMARKS)} or another of MO-Gymnasium's"
        )
    return gymnasium.registry[name]


def make(spec: Any) -> gymnasium.Env[Any, Any]:
    """Its episodes follow from their seeds alone."""
    if spec.id not in _draws_globally:
        _draws_globally[spec.id] = spec.namespace != "nile" and _seen_to_draw_globally(spec)
    if not _draws_globally[spec.id]:
        return _made(spec)
    with PrivateRandom().as_global():
        return SeededGlobals(_made(spec))


def _seen_to_draw_globally(spec: Any) -> bool:
    """Swapping generators costs more than most steps do, so it is kept for the environments that need it."""
    with (private := PrivateRandom()).as_global():
        env = _made(spec)
        env.action_space.seed(0)
        env.reset(seed=0)
        for _ in range(PROBE_STEPS):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
    return private.was_drawn_from


def _made(spec: Any) -> gymnasium.Env[Any, Any]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about other authors' spaces
            env = gymnasium.make(spec, disable_env_checker=True, max_episode_steps=spec.max_episode_steps or MOST_STEPS)
    except (ImportError, gymnasium.error.Error) as error:
        raise InputError(f"{spec.id} cannot be made: {error}") from error
    if not hasattr(env.unwrapped, "reward_space"):
        raise InputError(f"{spec.id} is not multi-objective: it has no reward_space")
    return env


def objectives_of(name: str) -> tuple[Objective, ...]:
    env: Any = make(spec_of(name)).unwrapped
    if hasattr(env, "objectives"):
        titles = {f"{each.name}_return": f"{each.title}, as a return" for each in env.objectives}
    elif name in BENCHMARKS:
        titles = {each: each.capitalize() for each in BENCHMARKS[name].objectives}
    else:
        count = env.reward_space.shape[0]
        known = (words for start, words in _REWARDS.items() if name.startswith(start) and len(words) == count)
        rewards = next(known, [f"Reward {number} of {count}" for number in range(1, count + 1)])
        titles = {f"objective_{number}": title for number, title in enumerate(rewards, 1)}
    return tuple(Objective(name=each, title=title, lower_is_better=False) for each, title in titles.items())


def true_front(name: str) -> Floats | None:
    """Undiscounted returns, where the environment knows them."""
    known = getattr(make(spec_of(name)).unwrapped, "pareto_front", None)
    with PrivateRandom().as_global():
        return None if known is None else np.array(known(gamma=1.0), float)


def raw_hypervolume(name: str, returns: Floats) -> float:
    """In the rewards' own units, from the benchmark's reference point."""
    return float(moocore.hypervolume(returns, ref=BENCHMARKS[name].reference, maximise=True))
