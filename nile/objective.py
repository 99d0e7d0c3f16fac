"""What search, fronts and plots know of an objective."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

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


def by_objective(
    columns: Mapping[str, Iterable[float]], objectives: Sequence[Objective], sign: str = ""
) -> pd.DataFrame:
    """One row per objective, each written to its own precision."""
    cells = {
        name: [objective.written(value, sign) for objective, value in zip(objectives, values, strict=True)]
        for name, values in columns.items()
    }
    return pd.DataFrame(cells, [objective.label for objective in objectives])
