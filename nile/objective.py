"""What search, fronts and plots know of an objective."""

from collections.abc import Sequence

import numpy as np

from nile.documents import Document
from nile.units import Floats


class Objective(Document):
    name: str
    title: str
    unit: str = ""
    country: str = ""
    lower_is_better: bool = True

    @property
    def decimals(self) -> int:
        return {"MW": 0, "m³/s": 0, "m": 1, "months": 1, "share of months": 3}.get(self.unit, 2)

    def written(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z,.{self.decimals}f}"

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


def signs(objectives: Sequence[Objective]) -> Floats:
    """Values times these are costs: lower is better in every column."""
    return np.array([1.0 if objective.lower_is_better else -1.0 for objective in objectives])
