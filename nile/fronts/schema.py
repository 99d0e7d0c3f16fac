"""A front as a document."""

from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nile.documents import Document
from nile.fronts.format_2 import from_format_2
from nile.fronts.front import Front, Origin, Stamp
from nile.objective import Objective
from nile.policies.form import BoundedFloat, Form
from nile.rules.rule import Rule

FORMAT_VERSION = 3
MAX_POLICIES = 100_000


class FrontFile(Document):
    """Learned policies are a form and rows of parameters. Written rules are stored as they read."""

    format_version: Literal[3] = 3
    form: Form | None = None
    objectives: tuple[Objective, ...]
    origin: Origin | None = None
    stamp: Stamp | None = None
    values: dict[str, list[float]]
    parameters: list[Annotated[list[BoundedFloat], Field(fail_fast=True)]] | None = Field(
        default=None, min_length=1, max_length=MAX_POLICIES, fail_fast=True
    )
    rules: list[Rule] | None = Field(default=None, min_length=1, max_length=MAX_POLICIES, fail_fast=True)

    @model_validator(mode="before")
    @classmethod
    def upgraded(cls, content: Any) -> Any:
        is_old = isinstance(content, dict) and content.get("format_version") in (1, 2)
        return from_format_2(content) if is_old else content

    @model_validator(mode="after")
    def sizes_agree(self) -> Self:
        is_learned = self.form is not None and self.form.family != "rule" and self.parameters is not None
        if not (self.rules is None if is_learned else self.rules and not self.form and not self.parameters):
            raise ValueError("a front has either a form and parameters, or rules")
        if is_learned and not self.objectives:
            raise ValueError("objectives: needs at least 1")
        for row, parameters in enumerate(self.parameters or ()):
            if self.form and len(parameters) != self.form.parameter_count:
                raise ValueError(f"policy {row} has {len(parameters)} parameters, not {self.form.parameter_count}")
        count = len(self.rules or self.parameters or ())
        for name, column in self.values.items():
            if len(column) != count:
                raise ValueError(f"values > {name}: {len(column)} values for {count} policies")
        return self

    @classmethod
    def of(cls, front: Front) -> Self:
        return cls(
            form=None if front.holds_rules else front.simulated_form(),
            objectives=front.objectives,
            origin=front.origin,
            stamp=front.stamp,
            values={name: column.tolist() for name, column in front.values.items()},
            parameters=None if front.holds_rules else front.parameters.tolist(),
            rules=[front.rule(row) for row in range(len(front))] if front.holds_rules else None,
        )

    def front(self, name: str) -> Front:
        values = {column: np.array(numbers) for column, numbers in self.values.items()}
        if self.rules:
            front = Front.of_rules(name, self.rules, self.objectives)
            return replace(front, values=values, stamp=self.stamp, origin=self.origin)
        return Front(
            name,
            self.objectives,
            values,
            form=self.form,
            parameters=np.array(self.parameters),
            stamp=self.stamp,
            origin=self.origin,
        )
