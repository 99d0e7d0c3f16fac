"""A clause's terms as people edit them, read from the fields of its class."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np
from pydantic import ValidationError

from nile.basin.schema import Basin
from nile.documents import Document
from nile.errors import InputError
from nile.language import _, later
from nile.rules.clause import Clause
from nile.rules.kernel import compile_rule

CHOICE_TITLES = {"inflow": later("inflow"), "release": later("release"), "month": later("month"), "year": later("year")}
_REFUSALS = {
    "greater_than_equal": later("{term} must be greater than or equal to {limit}"),
    "less_than_equal": later("{term} must be less than or equal to {limit}"),
    "too_short": later("{term} needs at least {limit} entries"),
    "too_long": later("{term} takes at most {limit} entries"),
    "float_type": later("{term} needs a number in every place"),
}
"""By Pydantic's kind of error."""


class Entry(Enum):
    """How a term is entered."""

    DAM = auto()
    CHOICE = auto()
    MONTH = auto()
    WHOLE_NUMBER = auto()
    NUMBER = auto()
    SEASONAL = auto()
    """One number, or twelve."""
    ROWS = auto()
    """Steps or cuts, which have terms of their own."""
    AXIS = auto()
    TABLE = auto()
    """Its rows are the clause's first axis, and its columns the second."""


@dataclass(frozen=True)
class Term:
    """One field of a clause, or of its steps or cuts."""

    name: str
    title: str
    entry: Entry
    choices: tuple[str, ...] = ()
    row: type[Document] | None = None
    """The class of its rows, if it has any."""


@cache
def terms_of(kind: type[Document]) -> tuple[Term, ...]:
    return tuple(_terms(kind))


def _terms(kind: type[Document]) -> Iterator[Term]:
    for name, field in kind.model_fields.items():
        if name == "kind":
            continue
        title, annotation = field.title or name, field.annotation
        inner = [get_args(each)[0] if get_origin(each) is Annotated else each for each in get_args(annotation)]
        if annotation is str and name.endswith("dam"):
            yield Term(name, title, Entry.DAM)
        elif get_origin(annotation) is Literal:
            yield Term(name, title, Entry.CHOICE, choices=tuple(inner))
        elif annotation is int:
            yield Term(name, title, Entry.MONTH if name.endswith("month") else Entry.WHOLE_NUMBER)
        elif annotation is float:
            yield Term(name, title, Entry.NUMBER)
        elif get_origin(annotation) is not tuple and [get_origin(each) or each for each in inner] == [float, tuple]:
            yield Term(name, title, Entry.SEASONAL)
        elif get_origin(annotation) is not tuple:
            raise TypeError(f"{kind.__name__}.{name} is no known kind of term")
        elif inner[0] is float:
            yield Term(name, title, Entry.AXIS)
        elif get_origin(inner[0]) is tuple:
            yield Term(name, title, Entry.TABLE)
        else:
            yield Term(name, title, Entry.ROWS, row=inner[0])


def terms_entered_as(kind: type[Document], entry: Entry) -> list[Term]:
    return [term for term in terms_of(kind) if term.entry == entry]


def check_fit(clause: Clause, basin: Basin) -> None:
    """Refuses what the simulator would, in the same words."""
    compile_rule(basin, [clause], {dam.name: dam for dam in basin.dams})


def with_terms(clause: Clause, basin: Basin, **values: Any) -> Clause:
    """The clause with these terms changed. A refusal calls them by their titles."""
    try:
        changed = clause.checked(clause.model_dump() | values, _(clause.title))
    except InputError as error:
        own = terms_of(type(clause))
        inner = [each for term in own if term.row for each in terms_of(term.row)]
        titles = {term.name: _("“{title}”", title=_(term.title)) for term in (*own, *inner) if term.entry != Entry.DAM}
        raise InputError(_refusal(error, titles)) from error
    check_fit(changed, basin)
    return changed


def _refusal(error: InputError, titles: dict[str, str]) -> str:
    """What an editor can cause is a sentence in the reader's language."""
    assert isinstance(error.__cause__, ValidationError)
    problem = error.__cause__.errors()[0]
    term = next((titles[key] for key in reversed(problem["loc"]) if isinstance(key, str) and key in titles), "")
    if term and problem["type"] in _REFUSALS:
        bounds = problem.get("ctx", {})
        limit = next((bounds[key] for key in ("ge", "le", "min_length", "max_length") if key in bounds), 0)
        return _(_REFUSALS[problem["type"]], term=term, limit=f"{limit:,.10g}")
    cause = problem["msg"].removeprefix("Value error, ")
    cause = re.sub(r"[a-z]+(?:_[a-z0-9]+)+", lambda word: titles.get(word[0], word[0]), cause)
    return f"{term}: {cause}" if term else cause


def with_axis(clause: Clause, basin: Basin, name: str, text: str) -> Clause:
    """A new entry gets the figures that the table gave there. If none is added or removed, the figures stay."""
    axes = [term.name for term in terms_entered_as(type(clause), Entry.AXIS)]
    before, entries = getattr(clause, name), _numbers(text)
    values: dict[str, Any] = {name: entries}
    if entries and len(entries) != len(before):
        for table in terms_entered_as(type(clause), Entry.TABLE):
            figures = np.apply_along_axis(
                lambda line: np.interp(entries, before, line), axes.index(name), getattr(clause, table.name)
            )
            values[table.name] = figures.round(6).tolist()
    return with_terms(clause, basin, **values)


def axis_text(entries: Sequence[float]) -> str:
    return ", ".join(f"{entry:.10g}" for entry in entries)


def _numbers(text: str) -> list[float]:
    numbers = []
    for word in re.findall(r"[^\s,;]+", text):
        try:
            numbers.append(float(word))
        except ValueError:
            raise InputError(_("“{word}” is not a number. Write the entries like 10, 12.5, 15", word=word)) from None
    return numbers
