"""The minutes: what the room was shown, kept as numbers when it was shown. The record is made from these."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import AwareDatetime, Field, model_validator

from nile.decisions.bargaining import METHODS, against_baseline
from nile.decisions.verdict import verdict_on
from nile.documents import Document
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, listed, named, plural
from nile.objective import Objective, by_objective
from nile.rules.rule import Rule

Topic = Literal["starting-points", "common-ground", "proposals", "leaving", "stress", "shortlist", "round"]


def now() -> datetime:
    """As a workshop stores times: local, and to the second."""
    return datetime.now().astimezone().replace(microsecond=0)


class Figures(Document):
    """A table that carries its own headings and units, so that it reads the same whatever changes later."""

    objectives: tuple[Objective, ...] = Field(min_length=1)
    values: dict[str, dict[str, float]] = Field(min_length=1)
    """By policy or case, and then by indicator."""

    @classmethod
    def of(cls, table: pd.DataFrame, objectives: Sequence[Objective]) -> Self:
        values = table[[objective.name for objective in objectives]].to_dict("index")
        return cls.checked({"objectives": objectives, "values": values}, "The table")

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        if any(sorted(row) != sorted(each.name for each in self.objectives) for row in self.values.values()):
            raise ValueError("every row needs one value for each indicator")
        return self

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame.from_dict(self.values, "index")[[objective.name for objective in self.objectives]]

    def written(self) -> pd.DataFrame:
        """For people, with gains and losses if no agreement is among the rows."""
        if NO_AGREEMENT in self.values:
            return against_baseline(self.table, list(self.values), self.objectives).rename(columns=named)
        return by_objective(self.table.T.to_dict("list"), self.objectives).rename(columns=named)


class Count(Document):
    """How many policies keep every red line, and which countries have set any."""

    acceptable: int
    policies: int
    with_red_lines: tuple[str, ...]

    @property
    def sentence(self) -> str:
        if not self.with_red_lines:
            return _("No red line is set, so all {total} policies are acceptable to all.", total=f"{self.policies:,}")
        if not self.acceptable:
            return _("No policy is acceptable to all yet.")
        return plural(
            "{count} of {total} policies is acceptable to all.",
            "{count} of {total} policies are acceptable to all.",
            self.acceptable,
            total=f"{self.policies:,}",
        )


class Choice(Document):
    """What one method of bargaining proposed."""

    policy: str
    note: str = ""


class Minute(Document):
    """One thing that the room was shown, with the assumptions behind it."""

    topic: Topic
    subject: str = ""
    """The stress, the policy that a country leaves, or the round's number."""
    scenario: str
    simulated_on: str
    baseline: Rule
    at: AwareDatetime | None = None
    """None for a round of a schema 1 file, whose numbers were worked out afterwards from what it was held under."""
    figures: Figures | None = None
    count: Count | None = None
    weights: dict[str, float] = Field(default={})
    proposals: dict[str, Choice] = Field(default={})
    nearest: dict[str, tuple[str, ...]] = Field(default={})
    """In place of proposals while no deal meets every line: policies, and the countries whose lines they cross."""
    rules: dict[str, Rule] = Field(default={})
    all_indicators: Figures | None = None
    levels_m: dict[str, dict[str, Annotated[list[list[float]], Field(min_length=1)]]] = Field(default={})
    """By dam and policy: the first future's months, then the lowest and the highest of any other futures."""

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        if self.figures is None and self.topic != "common-ground":
            raise ValueError("its figures are missing")
        if unknown := self.proposals.keys() - METHODS.keys():
            raise ValueError(f"there is no method {unknown.pop()}")
        with_figures = set(self.figures.values) if self.figures else set()
        if self.nearest and not {NO_AGREEMENT, *self.nearest} <= with_figures:
            raise ValueError("the figures of its nearest policies are missing")
        if len({len(months) for dam in self.levels_m.values() for rows in dam.values() for months in rows}) > 1:
            raise ValueError("its levels differ in length")
        return self

    def written(self) -> pd.DataFrame:
        return self.figures.written() if self.figures else pd.DataFrame()

    def obstacles(self, policy: str) -> list[str]:
        """In sentences: what keeps one of the nearest from being a deal within every red line."""
        assert self.figures is not None
        interests = [each for each in self.figures.objectives if self.weights.get(each.name)]
        verdict = verdict_on(self.figures.values[policy], self.figures.values[NO_AGREEMENT], interests)
        if crossed := self.nearest[policy]:
            sentences = [_("It crosses a red line of {countries}.", countries=listed(crossed))]
        else:
            sentences = [_("It keeps every red line.")]
        for each, loss in verdict.losses.items():
            terms = {"country": each.country, "amount": each.amount(loss), "title": each.title}
            sentences.append(_("{country} loses {amount} in “{title}”.", **terms))
        return sentences if verdict.losses else [*sentences, verdict.sentence]
