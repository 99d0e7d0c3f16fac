"""A front: a set of policies of one form, their values, and what made them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, JsonValue

from nile.documents import Document, digest
from nile.errors import InputError
from nile.objective import Objective, signs
from nile.policies.form import Form
from nile.rules.layout import layout_of, parameters_of, rule_of
from nile.rules.rule import Rule
from nile.units import Floats


class Origin(Document):
    algorithm: str
    settings: dict[str, JsonValue] = Field(default={})
    seed: int | None = None
    trained_on: str = ""
    basin: dict[str, JsonValue] | None = None
    command: str = ""
    curve: tuple[tuple[int, float, float], ...] = ()
    """Evaluations, seconds and the hypervolume on the training futures."""


class Stamp(Document):
    """What a front's values were simulated on."""

    label: str
    fingerprint: str


@dataclass(frozen=True, eq=False)
class Front:
    name: str
    objectives: tuple[Objective, ...]
    """What it was trained for."""
    values: dict[str, Floats]
    """One value per policy, for the objectives and perhaps further indicators."""
    form: Form | None = None
    """None if only values are known, which cannot be verified."""
    parameters: Floats = field(default_factory=lambda: np.empty((0, 0)))
    stamp: Stamp | None = None
    origin: Origin | None = None
    description: str = ""
    """Of a single written rule."""

    @classmethod
    def of_rules(cls, name: str, rules: Sequence[Rule], objectives: tuple[Objective, ...] = ()) -> Self:
        layout, description = layout_of(rules), rules[0].description if len(rules) == 1 else ""
        return cls(name, objectives, {}, Form.of_rules(layout), parameters_of(rules, layout), description=description)

    def __len__(self) -> int:
        return len(self.parameters) if self.form else len(next(iter(self.values.values())))

    @cached_property
    def policies(self) -> list[str]:
        """A policy is named after its front and its row, counted from 0. A single written rule needs no row."""
        if len(self) == 1 and self.holds_rules and not re.search(r"-\d+$", self.name):
            return [self.name]
        return [f"{self.name}-{row}" for row in range(len(self))]

    @cached_property
    def identity(self) -> str:
        return digest(self.simulated_form().model_dump_json(exclude_defaults=True), self.parameters.tobytes())

    @property
    def environment(self) -> str | None:
        """The id of the environment that it is for, or None for a river."""
        return self.form.coupling.environment if self.form and self.form.coupling else None

    @property
    def holds_rules(self) -> bool:
        return self.form is not None and self.form.family == "rule"

    def rule(self, policy: str | int = 0) -> Rule:
        if not self.holds_rules:
            raise InputError(f"{self.name}: holds learned policies, not written rules")
        rule = rule_of(self.parameters[self.row(policy)], self.simulated_form().clauses)
        return rule.model_copy(update={"description": self.description})

    @property
    def curve(self) -> tuple[tuple[int, float, float], ...]:
        return self.origin.curve if self.origin else ()

    def simulated_form(self) -> Form:
        if self.form is None:
            raise InputError(
                f"{self.name}: holds objective values but no policies, so it cannot be simulated. "
                "It can only be compared as recorded: nile compare --as-recorded"
            )
        return self.form

    def row(self, policy: str | int) -> int:
        """A policy's row, from its name or its number."""
        number = "0" if [policy] == self.policies else str(policy).removeprefix(f"{self.name}-")
        if not number.isdecimal() or len(number) > 9 or int(number) >= len(self):
            raise InputError(f"{self.name}: no policy {policy}; they run from 0 to {len(self) - 1}")
        return int(number)

    def table(self, names: list[str] | None = None) -> pd.DataFrame:
        """Values by policy name: the named columns, or all."""
        return pd.DataFrame(
            {name: self.values[name] for name in names or self.values}, pd.Index(self.policies, name="policy")
        )

    def costs(self, objectives: tuple[Objective, ...]) -> Floats:
        for objective in objectives:
            if objective.name not in self.values:
                raise InputError(f"{self.name}: has no values for {objective.name}")
        return np.column_stack([self.values[objective.name] for objective in objectives]) * signs(objectives)

    def holds_values_for(self, fingerprint: str) -> bool:
        return self.stamp is not None and self.stamp.fingerprint == self._seal(fingerprint)

    def with_values(self, values: dict[str, Floats], label: str, fingerprint: str) -> Self:
        measured = replace(self, values=values)
        return replace(measured, stamp=Stamp(label=label, fingerprint=measured._seal(fingerprint)))

    def _seal(self, fingerprint: str) -> str:
        # The parameters and values are part of it, so that an edited file is simulated again.
        return digest(fingerprint, self.identity, *self.values, *(column.tobytes() for column in self.values.values()))


Progress = Callable[[float], object]
"""Told the share of the work that is done."""
