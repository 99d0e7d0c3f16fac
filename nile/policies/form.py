"""A policy's form: its family and size, and how it is wired to a river."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nile.basin.schema import Name
from nile.documents import Document
from nile.policies.rule_terms import TERMS

Family = Literal["rbf", "network", "rule"]
Width = Annotated[int, Field(ge=1, le=100_000)]
Factor = Annotated[float, Field(ge=-1e15, le=1e15)]


class Signal(Document):
    """offset + scale × a quantity, summed over the named parts of the river, or of the whole basin."""

    quantity: Name = "none"
    of: tuple[Name, ...] = ()
    scale: Factor = 1
    offset: Factor = 0
    per_month: bool = Field(
        default=False, description="Also multiply by the month's seconds, which makes a flow a volume"
    )


class Outlet(Document):
    """One output y adds (bias + y) × `times` m³/s to a dam's request."""

    dam: Name
    times: Signal
    bias: Factor = 0


class Wiring(Document):
    inputs: tuple[Signal, ...]
    outlets: tuple[Outlet, ...]


class Form(Document):
    family: Family
    inputs: Width
    hidden: Width
    outputs: Width
    wiring: Wiring | None = Field(default=None, description="None for a policy that is not for a river")

    @classmethod
    def wired(cls, family: Family, hidden: int, inputs: list[Signal], outlets: list[Outlet]) -> Self:
        wiring = Wiring(inputs=tuple(inputs), outlets=tuple(outlets))
        return cls(family=family, inputs=len(inputs), hidden=hidden, outputs=len(outlets), wiring=wiring)

    @property
    def parameter_count(self) -> int:
        if self.family == "rule":
            return len(TERMS)
        if self.family == "rbf":
            return self.outputs + self.hidden * (2 * self.inputs + self.outputs)
        return self.outputs + self.hidden * (self.inputs + 1 + self.outputs)

    @model_validator(mode="after")
    def wiring_fits(self) -> Self:
        if self.wiring and (len(self.wiring.inputs), len(self.wiring.outlets)) != (self.inputs, self.outputs):
            raise ValueError("the wiring does not have the stated numbers of inputs and outputs")
        return self
