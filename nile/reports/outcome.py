"""What a workshop came to: the first page of its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from nile.decisions.bargaining import against_baseline
from nile.decisions.verdict import Verdict, verdict_on
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, listed, named, plural
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.workshop.minutes import Figures, Minute
from nile.workshop.seat_view import SeatView, countries_approving


@dataclass(frozen=True)
class Outcome:
    """Of the last closed round."""

    number: int
    minute: Minute
    approved: list[str]
    """By every country."""
    leading: list[str]
    """Those that most countries approve, which are all finalists if no country approves any."""
    dissents: int

    @classmethod
    def of(cls, seat_view: SeatView, rounds: Sequence[Minute]) -> Self | None:
        number = len(seat_view.room.closed_rounds)
        if not number:
            return None
        support = {policy: len(countries_approving(votes)) for policy, votes in seat_view.approvals(number).items()}
        leading = [policy for policy, count in support.items() if count == max(support.values())]
        dissents = len([each for each in seat_view.ballots if each.round == number and each.dissent])
        return cls(number, rounds[number - 1], seat_view.approved_by_all(number), leading, dissents)

    @property
    def text(self) -> Rule | None:
        """Of the one finalist that leads, whether or not all approve it."""
        is_one = len(self.leading) == 1 and self.leading != [NO_AGREEMENT]
        return self.minute.rules.get(self.leading[0]) if is_one else None

    @property
    def is_agreed(self) -> bool:
        return bool(self.approved) and self.text is not None

    @property
    def headline(self) -> str:
        if self.is_agreed:
            return _("A text was agreed.")
        return _("No single text was agreed.") if len(self.approved) > 1 else _("No text was agreed.")

    @property
    def explanation(self) -> str:
        if not self.approved:
            return _("In round {number} no finalist was approved by every country.", number=self.number)
        values = {"number": self.number, "policies": listed(map(policy_title, self.approved))}
        if len(self.approved) > 1:
            return _("In round {number} every country approved {policies}. The vote does not choose one.", **values)
        if self.approved == [NO_AGREEMENT]:
            return _(
                "In round {number} the only finalist that every country approved was to have no agreement.", **values
            )
        if self.text is None:
            return _(
                "In round {number} every country approved {policies}, "
                "but that is a learned policy, which has no clauses to sign.",
                **values,
            )
        return _("In round {number} every country approved {policies}.", **values)

    @property
    def text_heading(self) -> str:
        if self.is_agreed:
            return _("The agreed text")
        return _("The text that came nearest, {policy}, which is not agreed", policy=self.leading[0])

    @property
    def dissent(self) -> str:
        if not self.dissents:
            return _("No ballot records dissent.")
        return plural(
            "{count} ballot records dissent, which follows in full.",
            "{count} ballots record dissent, which follows in full.",
            self.dissents,
        )

    @property
    def _figures(self) -> Figures:
        assert self.minute.figures is not None
        return self.minute.figures

    @property
    def compared(self) -> list[str]:
        """The policies whose gains over no agreement the first page gives."""
        return [policy for policy in self.leading if policy != NO_AGREEMENT]

    @property
    def _interests(self) -> tuple[Objective, ...]:
        return self._figures.objectives

    def _verdict(self, policy: str) -> Verdict:
        return verdict_on(self._figures.values[policy], self._figures.values[NO_AGREEMENT], self._interests)

    def gains(self) -> list[tuple[str, list[str], pd.DataFrame]]:
        """For each country: its name, how it fares under each of the compared, and its figures."""
        gains = []
        for country in sorted({each.country for each in self._interests}):
            standings = [self._verdict(policy).standing(country) for policy in self.compared]
            own = [each for each in self._interests if each.country == country]
            gains.append((named(country), standings, against_baseline(self._figures.table, self.compared, own)))
        return gains
