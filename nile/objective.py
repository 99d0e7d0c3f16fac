"""What search, fronts and plots know of an objective."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from nile.documents import Document
from nile.language import _, named
from nile.units import Floats


class Objective(Document):
    name: str
    title: str
    unit: str = ""
    country: str = ""
    lower_is_better: bool = True
    decimals: int = Field(default=2, ge=0, le=12)
    noticeable: float = Field(default=0.001, ge=0, description="The least difference that counts as one")
    is_share: bool = False

    def written(self, value: float) -> str:
        return f"{value:z.{max(0, self.decimals - 2)}%}" if self.is_share else f"{value:z,.{self.decimals}f}"

    def with_unit(self, value: float) -> str:
        return self._with_unit(self.written(value))

    def _with_unit(self, number: str) -> str:
        if self.is_share:
            return _("{share} of months", share=number)
        return _("{number} {unit}", number=number, unit=_(self.unit)).strip()

    def gain(self, value: Any, base: Any) -> Any:
        """Positive where the value is the better one."""
        return base - value if self.lower_is_better else value - base

    def amount(self, value: float) -> str:
        """A difference, for a sentence."""
        rounded = float(f"{value:.2g}")
        return self._with_unit(f"{100 * rounded:g}%" if self.is_share else f"{rounded:,g}")

    def change(self, value: float, base: float) -> str:
        """Such as "0.31 better". It is the difference of the two as they are written, so that a table adds up."""
        if not (difference := round(float(value), self.decimals) - round(float(base), self.decimals)):
            return _("same")
        amount = self.written(abs(difference))
        if self.is_share:  # "1% better" would be read as a hundredth of the base
            amount = _("{number} points", number=amount.removesuffix("%"))
        if (difference < 0) == self.lower_is_better:
            return _("{amount} better", amount=amount)
        return _("{amount} worse", amount=amount)

    def conceded(self, value: float) -> float:
        """Rounded towards the worse side, so that a limit set to it admits the value."""
        rounded = round(value, self.decimals)
        if rounded != value and (rounded < value) == self.lower_is_better:
            return round(rounded + (1 if self.lower_is_better else -1) * 10**-self.decimals, self.decimals)
        return rounded

    @property
    def worst_allowed(self) -> str:
        return _("at most") if self.lower_is_better else _("at least")

    @property
    def label(self) -> str:
        return _("{title} ({unit})", title=self.title, unit=_(self.unit)) if self.unit else named(self.title)


def signs(objectives: Sequence[Objective]) -> Floats:
    """Values times these are costs: lower is better in every column."""
    return np.array([1.0 if objective.lower_is_better else -1.0 for objective in objectives])


def by_objective(columns: Mapping[Any, Iterable[float]], objectives: Sequence[Objective]) -> pd.DataFrame:
    """One row per objective, each written to its own precision."""
    cells = {
        name: [objective.written(value) for objective, value in zip(objectives, values, strict=True)]
        for name, values in columns.items()
    }
    return pd.DataFrame(cells, [objective.label for objective in objectives])
