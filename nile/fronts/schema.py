"""A front as a document."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nile.documents import Document
from nile.fronts.front import Front, Origin, Stamp
from nile.objective import Objective
from nile.policies.form import Factor, Form
from nile.policies.rule_terms import Rule

FORMAT_VERSION = 2
MAX_POLICIES = 100_000


class FrontFile(Document):
    format_version: Literal[1, 2] = 2
    form: Form
    objectives: tuple[Objective, ...] = Field(min_length=1)
    origin: Origin | None = None
    stamp: Stamp | None = None
    values: dict[str, list[float]]
    parameters: list[Annotated[list[Factor], Field(fail_fast=True)]] = Field(
        min_length=1, max_length=MAX_POLICIES, fail_fast=True
    )

    @model_validator(mode="after")
    def sizes_agree(self) -> Self:
        for row, parameters in enumerate(self.parameters):
            if len(parameters) != self.form.parameter_count:
                raise ValueError(f"policy {row} has {len(parameters)} parameters, not {self.form.parameter_count}")
        for name, column in self.values.items():
            if len(column) != len(self.parameters):
                raise ValueError(f"values > {name}: {len(column)} values for {len(self.parameters)} policies")
        for row, parameters in enumerate(self.parameters if self.form.family == "rule" else ()):
            Rule.from_parameters(np.array(parameters), f"policy {row}")
        return self

    @classmethod
    def of(cls, front: Front) -> Self:
        return cls(
            form=front.simulated_form(),
            objectives=front.objectives,
            origin=front.origin,
            stamp=front.stamp,
            values={name: column.tolist() for name, column in front.values.items()},
            parameters=front.parameters.tolist(),
        )

    def front(self, name: str) -> Front:
        values = {column: np.array(numbers) for column, numbers in self.values.items()}
        return Front(name, self.objectives, values, self.form, np.array(self.parameters), self.stamp, self.origin)
