"""What to train."""

from typing import Self

from pydantic import Field, model_validator

from nile.documents import Document
from nile.simulation.indicators import OBJECTIVES
from nile.training.algorithms import DEFAULT_ALGORITHM, algorithm_named

DEFAULT_EVALUATIONS = 50_000


class Request(Document):
    algorithm: str = DEFAULT_ALGORITHM
    evaluations: int | None = Field(default=None, ge=1, le=10**10)
    seconds: float | None = Field(default=None, gt=0)
    seed: int = Field(default=0, ge=0, lt=2**63)
    futures: int = Field(default=8, ge=1, le=1000, description="How many futures one evaluation covers")
    size: int = Field(default=200, ge=1, le=1000, description="The most policies that the front keeps")
    objectives: tuple[str, ...] = Field(default=OBJECTIVES, min_length=2, max_length=6)
    command: str = ""

    @property
    def budget(self) -> tuple[int | None, float | None]:
        """Evaluations and seconds, of which one is None."""
        return (None, self.seconds) if self.seconds else (self.evaluations or DEFAULT_EVALUATIONS, None)

    def share_spent(self, evaluations: int, seconds: float) -> float:
        return min(1.0, seconds / self.seconds if self.seconds else evaluations / (self.budget[0] or 1))

    @model_validator(mode="after")
    def is_coherent(self) -> Self:
        algorithm_named(self.algorithm)
        if self.evaluations and self.seconds:
            raise ValueError("give either evaluations or seconds, not both")
        if len(set(self.objectives)) < len(self.objectives):
            raise ValueError("an objective is named twice")
        return self
