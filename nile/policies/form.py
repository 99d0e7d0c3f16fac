"""A policy's form: its family and size, and how it is wired to a river."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from nile.basin.fields import Name
from nile.documents import Document
from nile.rules.clause import Clause
from nile.rules.layout import first_columns, first_rows
from nile.rules.rule import AnyClause, dams_named

Family = Literal["rbf", "network", "rule", "q"]
Width = Annotated[int, Field(ge=1, le=100_000)]
BoundedFloat = Annotated[float, Field(ge=-1e15, le=1e15)]

CONVOLUTIONS = ((32, 4, 8, 4), (64, 32, 4, 2), (64, 64, 3, 1))
"""Filters, channels, size and stride of a Q-network's layers on images."""


class Signal(Document):
    """offset + scale × a quantity, summed over the named parts of the river, or of the whole basin.

    Policies name only dams. They find the districts through a dam's `served_m3s`.
    """

    quantity: Name = "none"
    of: tuple[Name, ...] = ()
    scale: BoundedFloat = 1
    offset: BoundedFloat = 0
    per_month: bool = Field(
        default=False, description="Also multiply by the month's seconds, which makes a flow a volume"
    )


class Outlet(Document):
    """One output y adds (bias + y) × `times` m³/s to a dam's request, but no more than `at_most`."""

    dam: Name
    times: Signal
    bias: BoundedFloat = 0
    at_most: Signal | None = None
    is_floor: bool = Field(default=False, description="In place of adding, it raises the outlets before it to its flow")


class Wiring(Document):
    inputs: tuple[Signal, ...]
    outlets: tuple[Outlet, ...]
    storage_scales_m3: dict[Name, BoundedFloat] = Field(
        default={}, description="By which its dams are known if all are renamed"
    )


class Coupling(Document):
    """How a policy meets an environment: the ranges that scale its observations and, if continuous, its actions."""

    environment: str = Field(max_length=200)
    encoding: Literal["scaled", "cell", "image"]
    low: tuple[BoundedFloat, ...] = ()
    high: tuple[BoundedFloat, ...] = ()
    action_low: tuple[BoundedFloat, ...] = ()
    action_high: tuple[BoundedFloat, ...] = ()

    @property
    def shape(self) -> tuple[object, ...]:
        cells = (self.low, self.high) if self.encoding == "cell" else None
        return self.encoding, cells, *map(len, (self.low, self.high, self.action_low, self.action_high))


class Form(Document):
    family: Family
    inputs: Width
    hidden: Width
    outputs: Width
    wiring: Wiring | None = Field(default=None, description="None for a policy that is not for a river")
    coupling: Coupling | None = None
    choices: tuple[tuple[BoundedFloat, ...], ...] = Field(default=(), description="A Q-network's actions, as outputs")
    objectives: int = Field(default=0, ge=0, le=100, description="How many a Q-network values")
    clauses: tuple[AnyClause, ...] = Field(default=(), description="The layout of written rules")

    @classmethod
    def of_rules(cls, layout: Sequence[Clause]) -> Self:
        sizes = {"inputs": 1, "hidden": first_rows(layout)[-1], "outputs": 1}
        return cls.checked({"family": "rule", "clauses": layout} | sizes, "rules")

    @classmethod
    def wired(cls, family: Family, hidden: int, wiring: Wiring, **more: Any) -> Self:
        inputs, outputs = len(wiring.inputs), len(wiring.outlets)
        return cls(family=family, inputs=inputs, hidden=hidden, outputs=outputs, wiring=wiring, **more)

    @property
    def dams(self) -> list[str]:
        """The names of those that it operates or watches."""
        if self.wiring is None:
            return dams_named(self.clauses)
        return list(dict.fromkeys(outlet.dam for outlet in self.wiring.outlets))

    @property
    def sees_images(self) -> bool:
        return self.coupling is not None and self.coupling.encoding == "image"

    @property
    def hidden_layers(self) -> int:
        return 2 if self.family == "q" and not self.sees_images else 1

    @cached_property
    def parameter_count(self) -> int:
        if self.family == "q":
            sizes = [self.inputs, *[self.hidden] * self.hidden_layers, len(self.choices) * self.objectives]
            convolved = sum(filters * (1 + channels * size**2) for filters, channels, size, _ in CONVOLUTIONS)
            dense = sum((1 + below) * above for below, above in pairwise(sizes))
            return 1 + self.objectives + dense + self.sees_images * convolved
        if self.family == "rule":
            return first_columns(self.clauses)[-1]
        if self.family == "rbf":
            return self.outputs + self.hidden * (2 * self.inputs + self.outputs)
        return self.outputs + self.hidden * (self.inputs + 1 + self.outputs)

    @model_validator(mode="after")
    def wiring_fits(self) -> Self:
        if self.wiring and (len(self.wiring.inputs), len(self.wiring.outlets)) != (self.inputs, self.outputs):
            raise ValueError("the wiring does not have the stated numbers of inputs and outputs")
        if (self.family == "q") != bool(self.choices and self.objectives) or {*map(len, self.choices)} - {self.outputs}:
            raise ValueError("a Q-network, and nothing else, has objectives, and choices as long as its outputs")
        if self.family == "rule" and (self.wiring or self.coupling or self.hidden != first_rows(self.clauses)[-1]):
            raise ValueError("written rules are made of clauses, and have no wiring")
        if self.wiring and self.coupling:
            raise ValueError("a policy is for a river or for an environment, not both")
        return self
