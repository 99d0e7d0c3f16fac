"""What every kind of clause has, and what its kernel may know."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler

from nile.basin.arrays import Records
from nile.basin.fields import Name
from nile.basin.parts import Dam
from nile.compiled import inlined
from nile.documents import Document
from nile.language import _, later, listed, month_name
from nile.units import Booleans, Floats

ASKED, DUE, ACTS, OWN = range(4)
"""Rows of a clause's memory: the release that it asks for, what it holds the dam to, whether it decides the release,
and from OWN on its own books."""
SILENT = -1.0
"""In place of a release: the clause asks for nothing this month."""
SLACK_M3S = 0.5

Label = Callable[[str], str]
"""From a dam's name to what people call it."""


class Stage(IntEnum):
    """The order in which a dam's clauses combine."""

    USUAL = 0
    LEAST = 1
    EXTRA = 2
    ONWARD = 3
    RAMP = 4
    FLOOR = 5


class Site(NamedTuple):
    """A dam at the start of a month. Its flows in `now` are last month's."""

    pieces: Records
    dam: Any
    now: Any
    other: Any
    """The state of the clause's other dam."""
    month: int
    months_into_year: int
    seconds: float
    last_seconds: float
    seconds_left: float
    """Of the water year, this month included."""
    settings: tuple[int, int]


@dataclass(frozen=True)
class Conduct:
    """What a dam did, by future and month."""

    request_m3s: Floats
    release_m3s: Floats
    level_m: Floats
    power_mw: Floats
    seconds: Floats
    first_season: int

    def years(self) -> list[slice]:
        """The water years. The first and the last may be cut short."""
        months = len(self.seconds)
        starts = sorted({0, *range(self.first_season, months, 12)})
        return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], months], strict=True)]

    def has_ended(self, year: slice) -> bool:
        return year.stop % 12 == self.first_season


def term(title: str, lowest: float, highest: float, **more: Any) -> Any:
    return Field(title=title, ge=lowest, le=highest, **more)


def level_term(title: str) -> Any:
    return term(title, -500, 9000)


class Clause(Document):
    """A kernel reads the clause's numbers as rows of `terms`, in the order of its fields."""

    title: ClassVar[str]
    own_rows: ClassVar[int] = 0

    kind: str
    dam: Name = Field(title=later("Dam"))

    @property
    def stage(self) -> Stage:
        raise NotImplementedError

    @property
    def settings(self) -> tuple[int, int]:
        """What its kernel needs besides numbers, such as the lengths of its lists."""
        return 0, 0

    @property
    def other_dam(self) -> str | None:
        return None

    @property
    def is_judged_by_the_year(self) -> bool:
        return False

    def sentence(self, label: Label) -> str:
        raise NotImplementedError

    @staticmethod
    def ask(site: Site, terms: Floats, memory: Floats, lane: int, so_far_m3s: float) -> float:
        """The kernel: the release that it asks for in one lane, or SILENT."""
        raise NotImplementedError

    def is_short(self, conduct: Conduct, due: Floats) -> Booleans:
        """By future and month: where the dam fell short of the clause. `due` is a release, unless it says otherwise."""
        if not self.is_judged_by_the_year:
            return conduct.release_m3s < due - SLACK_M3S
        short = np.zeros(due.shape, bool)
        for year in filter(conduct.has_ended, conduct.years()):
            missing_m3 = (due[:, year] - conduct.release_m3s[:, year] - SLACK_M3S) @ conduct.seconds[year]
            short[:, year] = missing_m3[:, None] > 0
        return short

    def misfit(self, dam: Dam, other: Dam | None) -> str | None:
        """Why it cannot apply to these dams, if so."""
        return level_misfit([value for name, value in self.terms if name.endswith("level_m")], dam)

    @property
    def terms(self) -> list[tuple[str, float]]:
        """Every number, with the name of the field that holds it."""
        return list(_leaves(self.model_dump()))

    @property
    def numbers(self) -> list[float]:
        return [float(value) for name, value in self.terms]

    @property
    def shape(self) -> str:
        """Equal for clauses that differ only in their numbers."""
        return repr(_with_leaves(self.model_dump(), iter([0.0] * len(self.numbers))))

    def with_numbers(self, numbers: Sequence[float]) -> Self:
        return self.checked(_with_leaves(self.model_dump(), iter(numbers)), self.title)


def level_misfit(levels_m: Sequence[float], dam: Dam) -> str | None:
    for level_m in levels_m:
        if not dam.level_m[0] <= level_m <= dam.level_m[-1]:
            return _(
                "{level} m is outside {dam}'s {lowest} to {highest} m",
                level=f"{level_m:g}",
                dam=dam.label,
                lowest=f"{dam.level_m[0]:g}",
                highest=f"{dam.level_m[-1]:g}",
            )
    return None


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _leaves(inner, field)
    elif isinstance(value, tuple):
        for inner in value:
            yield from _leaves(inner, name)
    elif not isinstance(value, str):
        yield name, value


def _with_leaves(value: Any, numbers: Iterator[float]) -> Any:
    if isinstance(value, dict):
        return {field: _with_leaves(inner, numbers) for field, inner in value.items()}
    if isinstance(value, tuple):
        return [_with_leaves(inner, numbers) for inner in value]
    return value if isinstance(value, str) else next(numbers)


def checked_by_season(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """For a term with one value or twelve. Pydantic would only say that a wrong list is no number."""
    try:
        return validate(value)
    except ValidationError as error:
        if isinstance(value, list | tuple):
            raise ValueError("must be one number, or twelve from January, none of them negative or huge") from error
        raise


def by_season(values: float | tuple[float, ...], unit: str) -> str:
    """One figure, or one for each run of months.

    >>> by_season((5, 5, 5, 5, 5, 9, 7, 7, 7, 5, 5, 5), "MW")
    '9 MW in June, 7 MW from July to September and 5 MW from October to May'
    """
    if not isinstance(values, tuple):
        return _("{number} {unit}", number=f"{values:,g}", unit=unit)
    starts = [month for month in range(12) if values[month] != values[month - 1]]
    if not starts:
        return by_season(values[0], unit)
    phrases = []
    for first, following in zip(starts, [*starts[1:], starts[0]], strict=True):
        amount, since, until = by_season(values[first], unit), month_name(first + 1), month_name(following or 12)
        if since == until:
            phrases.append(_("{amount} in {month}", amount=amount, month=since))
        else:
            phrases.append(_("{amount} from {first} to {last}", amount=amount, first=since, last=until))
    return listed(phrases)


def one_or_another(phrases: Sequence[str]) -> str:
    """Such as "A, or B, or C"."""
    return reduce(lambda first, second: _("{first}, or {second}", first=first, second=second), phrases)


@inlined
def seasonal(terms: Floats, count: int, month: int, lane: int) -> float:
    """The month's value of a first term that has one value or twelve."""
    return terms[month % 12 if count == 12 else 0, lane]


@inlined
def storage_at_m3(site: Site, level_m: float) -> float:
    index = site.dam.first_piece
    while index < site.dam.last_piece and site.pieces[index + 1].level_m <= level_m:
        index += 1
    piece = site.pieces[index]
    return min(piece.bottom_m3 + max(0.0, level_m - piece.level_m) / max(piece.level_slope, 1e-30), piece.top_m3)


@inlined
def net_inflow_m3s(site: Site, lane: int) -> float:
    """The flow that passes on last month's inflow, less evaporation. No clause knows this month's."""
    if site.month == 0:
        return site.dam.natural_m3s[11]
    return max(0.0, site.now.inflow_m3s[lane] - site.now.evaporation_m3s[lane]) * site.last_seconds / site.seconds
