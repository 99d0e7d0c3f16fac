"""The kinds of value that a basin's fields take."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from nile.language import _

_CONTROL = r"\x00-\x1f\x7f"


def _increasing(values: tuple[float, ...]) -> tuple[float, ...]:
    for earlier, later in pairwise(values):
        if later <= earlier:
            raise ValueError(
                _("values must increase, but {later} follows {earlier}", later=f"{later:g}", earlier=f"{earlier:g}")
            )
    return values


def _plain_name(name: str) -> str:
    if not re.fullmatch(rf"\w[^={_CONTROL}]{{0,79}}", name):
        raise ValueError('a name is 1 to 80 characters, starts with a letter or a digit, and has no "="')
    return name


def _one_line(title: str) -> str:
    if not title.strip() or len(title) > 80 or re.search(f"[{_CONTROL}]", title):
        raise ValueError("this must be one line of 1 to 80 characters")
    return title


def check_same_length(**columns: Sequence[object]) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ValueError(f"these lists need the same number of values: {lengths}")


def key_of(name: str) -> str:
    """A name as it stands in those of indicators and assumptions.

    >>> key_of("South Bank"), key_of("Côte d'Or")
    ('south_bank', 'côte_d_or')
    """
    return re.sub(r"[\s!-/:-@\[-^`{-~’]+", "_", name.casefold()).strip("_")


T = TypeVar("T")
Name = Annotated[str, AfterValidator(_plain_name)]
Title = Annotated[str, AfterValidator(_one_line)]
Amount = Annotated[float, Field(ge=0, le=1e8)]
Level = Annotated[float, Field(ge=-500, le=9000)]
Share = Annotated[float, Field(ge=0, le=1)]
Growth = Annotated[float, Field(ge=-0.2, le=0.2)]
"""A year, as a fraction."""
Month = Annotated[int, Field(ge=1, le=12)]
Monthly = Annotated[tuple[T, ...], Field(min_length=12, max_length=12)]
Axis = Annotated[tuple[T, ...], Field(min_length=2, max_length=1000), AfterValidator(_increasing)]
Place = tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]]
"""Latitude and longitude."""
Course = Annotated[tuple[Place, ...], Field(max_length=2000)]
