"""What to train."""

from typing import Self

from pydantic import Field, JsonValue, model_validator

from nile.basin.schema import MAX_OBJECTIVES, Basin
from nile.documents import Document
from nile.errors import InputError
from nile.rules.rule import Rule
from nile.training.algorithms import AIMABLE, DEFAULT_ALGORITHM, RULES, QLearning, algorithm_named, forms_for

DEFAULT_EVALUATIONS = 50_000
_USUAL_FUTURES, _FRESH_FUTURES, _MANY_FUTURES = 8, 4, 32
AIMED_EVALUATIONS = 20_000
DEAL_EVALUATIONS = 12_000


class Request(Document):
    algorithm: str = DEFAULT_ALGORITHM
    policy: str | None = Field(default=None, description="The form. By default the algorithm's own")
    evaluations: int | None = Field(default=None, ge=1, le=10**10)
    seconds: float | None = Field(default=None, gt=0)
    seed: int = Field(default=0, ge=0, lt=2**63)
    futures: int | None = Field(default=None, ge=1, le=1000, description="How many futures one evaluation covers")
    size: int = Field(default=200, ge=1, le=1000, description="The most policies that the front keeps")
    objectives: tuple[str, ...] = Field(default=(), max_length=MAX_OBJECTIVES, description="By default the basin's")
    limits: dict[str, tuple[float | None, float | None]] = Field(
        default={}, description="The lowest and highest values to aim for. They are never written into the front"
    )
    deals: bool = Field(default=False, description="Aim at what leaves no party noticeably worse off")
    baseline: Rule | None = Field(default=None, description="No agreement, if not the basin's")
    keep_start: bool = Field(default=False, description="The policies that it starts from stay in the front")
    preferences: tuple[tuple[float, ...], ...] = Field(default=(), description="For DQN: weights or thresholds")
    paper: bool = Field(default=False, description="For DQN: the paper's settings")
    dqn: dict[str, JsonValue] = Field(default={}, description="For DQN: changes to its settings")
    command: str = ""

    @property
    def is_dqn(self) -> bool:
        return isinstance(algorithm_named(self.algorithm), QLearning)

    @property
    def has_thresholds(self) -> bool:
        algorithm = algorithm_named(self.algorithm)
        return isinstance(algorithm, QLearning) and algorithm.thresholded

    @property
    def form_name(self) -> str:
        return self.policy or algorithm_named(self.algorithm).policy

    @property
    def is_aimed(self) -> bool:
        return bool(self.limits) or self.deals

    def objectives_on(self, basin: Basin) -> tuple[str, ...]:
        """What has a limit is among them."""
        interests = basin.interests if self.deals else []
        names = tuple(
            dict.fromkeys([*(self.objectives or interests or basin.objective_names), *interests, *self.limits])
        )
        if len(names) < 2:
            raise InputError(f"a front needs two or more objectives; {basin.name} has {', '.join(basin.indicators)}")
        if self.is_dqn and names != basin.objective_names:
            raise InputError("DQN learns only the basin's own objectives")
        return names

    @property
    def usual_evaluations(self) -> int:
        """On a river. Every algorithm that is not aimed gets as many episodes."""
        if self.deals:
            return DEAL_EVALUATIONS
        return AIMED_EVALUATIONS if self.is_aimed else DEFAULT_EVALUATIONS * _USUAL_FUTURES // self.future_count

    def with_budget(self, evaluations: int) -> Self:
        """That many, unless it has a budget of its own."""
        return self if self.evaluations or self.seconds else self.changed(evaluations=evaluations)

    @property
    def _usual_futures(self) -> int:
        if self.is_aimed or self.is_dqn:
            return _MANY_FUTURES  # limits are often near zero, which futures without a drought would meet too easily
        return _FRESH_FUTURES if self.algorithm == "compass" and self.form_name != RULES else _USUAL_FUTURES

    @property
    def future_count(self) -> int:
        return self.futures or self._usual_futures

    @property
    def budget(self) -> tuple[int | None, float | None]:
        """Evaluations and seconds, of which one is None."""
        return self.evaluations, self.seconds

    def share_spent(self, evaluations: int, seconds: float) -> float:
        return min(1.0, seconds / self.seconds if self.seconds else evaluations / (self.evaluations or 1))

    @model_validator(mode="after")
    def is_coherent(self) -> Self:
        if self.form_name not in (forms := forms_for(self.algorithm)):
            raise ValueError(f"{self.algorithm} has no policy form {self.policy}; choose from {', '.join(forms)}")
        if self.evaluations and self.seconds:
            raise ValueError("give either evaluations or seconds, not both")
        if (self.preferences or self.paper or self.dqn) and not self.is_dqn:
            raise ValueError("preferences and DQN's settings are only for dqn-tlo and dqn-linear")
        if "steps" in self.dqn:
            raise ValueError("DQN's steps are its budget; give them as evaluations")
        if len(set(self.objectives)) < len(self.objectives):
            raise ValueError("an objective is named twice")
        for name, (lowest, highest) in self.limits.items():
            if lowest is not None and highest is not None and lowest > highest:
                raise ValueError(f"{name} cannot be at least {lowest:g} and at most {highest:g}")
        if self.deals and self.futures:
            raise ValueError("a search for deals runs on the futures that deals are judged on, so it takes no futures")
        if self.is_aimed and self.algorithm not in AIMABLE:
            raise ValueError(f"only {' and '.join(AIMABLE)} can be aimed at limits or deals")
        return self
