"""The policies as one browser sees them: its fronts, its limits and its marks."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nile.charts.style import NO_AGREEMENT_PEN, Pen
from nile.decisions.deals import is_deal, steps_gained
from nile.decisions.limits import within
from nile.fronts.collection import Collection
from nile.fronts.rules import NO_AGREEMENT
from nile.objective import Objective

from . import library
from .view import View


@dataclass(frozen=True, eq=False)
class Shown:
    """It lasts from one full run to the next. Limits and marks change in between, so they are never cached."""

    view: View
    policies: Collection

    @cached_property
    def axes(self) -> list[Objective]:
        return [self.policies.objectives[name] for name in self.view.axes]

    @cached_property
    def interests(self) -> list[Objective]:
        return [self.policies.objectives[name] for name in self.policies.scenario.basin.interests]

    @cached_property
    def without(self) -> pd.Series | None:
        """No agreement's values, once it is known."""
        return self.policies.table.loc[NO_AGREEMENT] if NO_AGREEMENT in self.policies.fronts else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """The policies of the fronts that are ticked, on the axes and the parties' interests."""
        table, columns = self.policies.table, [*self.view.axes, *(each.name for each in self.interests)]
        return table.loc[
            ~table["front"].isin([*self.view.hidden, NO_AGREEMENT]), list(dict.fromkeys(["front", *columns]))
        ]

    @cached_property
    def legend(self) -> dict[str, tuple[str, str]]:
        return library.legend(self.table["front"].unique())

    @cached_property
    def are_deals(self) -> pd.Series:
        if self.without is None:
            return pd.Series(False, self.table.index)
        return is_deal(steps_gained(self.table, self.without, self.interests))

    @property
    def eligible(self) -> pd.Series | None:
        return self.are_deals if self.view.only_deals and self.without is not None else None

    @property
    def kept(self) -> pd.DataFrame:
        return within(self.table if self.eligible is None else self.table[self.eligible], self.view.limits)

    @property
    def picked(self) -> str:
        return self.view.marked[0]

    @property
    def pens(self) -> dict[str, Pen]:
        """The marked policies, and always no agreement."""
        return self.view.pens | ({} if self.without is None else {NO_AGREEMENT: NO_AGREEMENT_PEN})
