"""DQN's settings: ours, and the paper's."""

from typing import Any, Literal

from pydantic import Field

from nile.documents import Document
from nile.errors import ArgumentError


class Settings(Document):
    """Steps are counted over all learners together."""

    steps: int = Field(default=60_000, ge=1, description="The budget, unless one is given")
    double: bool = True
    dueling: bool = False
    discount: float = Field(default=0.99, ge=0, le=1)
    descent: Literal["adam", "rmsprop"] = "adam"
    learning_rate: float = Field(default=0.002, gt=0, le=1)
    batch: int = Field(default=64, ge=1, le=4096)
    replay: int = Field(default=100_000, ge=1000, le=2_000_000)
    warm_up_steps: int = Field(default=1000, ge=0)
    steps_per_update: int = Field(default=16, ge=1)
    updates_per_target: int = Field(default=50, ge=1)
    last_epsilon: float = Field(default=0.05, ge=0, le=1)
    annealing_share: float = Field(default=0.5, gt=0, le=1, description="Of the budget, over which ε falls from 1")
    longest_action_repeat: int = Field(default=10, ge=1, description="The most steps that a random action lasts")
    even_replay: bool = Field(default=True, description="On a grid, replay every state and action equally often")
    reward_scale: float | None = Field(default=None, gt=0, description="Divides rewards. By default, measured at first")


_FORMER_NAMES = {"longest_whim": "longest_action_repeat"}


def with_current_names(settings: dict[str, Any]) -> dict[str, Any]:
    """Fronts and commands from version 0.2.0 use a former name."""
    return {_FORMER_NAMES.get(name, name): value for name, value in settings.items()}


_SEA = Settings(discount=1.0, steps=40_000, steps_per_update=8, updates_per_target=25)
_PIXELS = _SEA.changed(steps=3000, learning_rate=0.0005, batch=16, replay=3000, warm_up_steps=300, steps_per_update=3)
OURS = {
    "river": Settings(
        steps=600_000,
        discount=0.98,
        learning_rate=0.001,
        batch=128,
        steps_per_update=48,
        replay=200_000,
        warm_up_steps=10_000,
        updates_per_target=100,
        longest_action_repeat=24,
    ),
    "cell": _SEA,
    "image": _PIXELS,
    "scaled": Settings(),
}
"""By what the policy observes."""

WEIGHTED_GRID_DISCOUNT = 0.97
"""With none, a wasted step weighs less than the network's error on a large reward, and policies walk in circles."""

_PAPER = Settings(
    double=False,
    discount=0.9,
    descent="rmsprop",
    learning_rate=1e-4,
    batch=32,
    steps_per_update=1,
    updates_per_target=1000,
    last_epsilon=0,
    longest_action_repeat=1,
    even_replay=False,
    reward_scale=1,
)
_PAPER_BUDGETS = {
    "nile/DeepSeaTreasure3": (50_000, 46_000, 50_000, 5000),
    "nile/DeepSeaTreasure5": (200_000, 190_000, 100_000, 10_000),
    "nile/MountainCar": (200_000, 200_000, 20_000, 2000),
}


def paper_settings(environment: str) -> Settings:
    for stem, (steps, annealing, replay, warm_up) in _PAPER_BUDGETS.items():
        if environment.startswith(stem):
            return _PAPER.changed(steps=steps, annealing_share=annealing / steps, replay=replay, warm_up_steps=warm_up)
    raise ArgumentError(f"`paper`: the paper has settings only for {', '.join(_PAPER_BUDGETS)}")
