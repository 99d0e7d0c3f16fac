"""A table of text cells, and the numbers that people mean by them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nile.errors import InputError
from nile.units import Floats, Integers

_NUMBER_WITH = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{thousands}'’\s]\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?")
    for mark, thousands in ((".", ","), (",", "."))
}
"""By decimal mark."""
_GAP_MARKS = re.compile(r"[-–—.]{0,3}|#?n[/.]?a\.?|nan|null|none|nd|missing|-99+([.,](0*|9+0*))?", re.IGNORECASE)
_ASCII_SIGNS = str.maketrans("−．\N{ARABIC DECIMAL SEPARATOR}", "-..")


class StoredNumber(str):
    """A workbook's numeric cell. Its point is ours, and says nothing of how the text cells write numbers."""


def normalise(heading: str) -> str:
    """Only its letters and digits, in lower case, so that spellings compare equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading).casefold()))


def is_gap(cell: str) -> bool:
    """Such as "", "NA" or -9999."""
    return bool(_GAP_MARKS.fullmatch(cell.strip()))


def is_number(cell: str) -> bool:
    return bool(_readings(cell))


def quoted(cell: str) -> str:
    """A cell as a message shows it: short, and on one line."""
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


def rows_in_words(numbers: Integers | list[int]) -> str:
    """Such as "rows 3 to 7, 9 and 2 more".

    >>> rows_in_words([9, 3, 4, 5]), rows_in_words([4])
    ('rows 3 to 5, 9', 'row 4')
    """
    distinct = np.unique(numbers)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
    words = ", ".join(f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs[:6])
    more = f" and {sum(map(len, runs[6:])):,} more" if len(runs) > 6 else ""
    return f"{'row' if len(distinct) == 1 else 'rows'} {words}{more}"


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Text cells by column, with what a message needs to point at one of them."""

    source: str
    headings: tuple[str, ...]
    columns: list[list[str]]
    row_numbers: list[int]
    """As a spreadsheet shows them, with the title, header and empty rows counted."""
    point_is_usual: bool
    """Where semicolons or tabs divide the cells, a point may well mark thousands."""
    titles: tuple[str, ...] = ()
    """The rows above the header."""
    sheet: str = ""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def cells(self, heading: str) -> list[str]:
        return self.columns[self.headings.index(heading)]

    def only(self, rows: Sequence[int]) -> Self:
        """With these rows, counted from 0."""
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, row_numbers=[self.row_numbers[row] for row in rows])

    def with_cells(self, heading: str, cells: list[str]) -> Self:
        columns = [cells if own == heading else column for own, column in zip(self.headings, self.columns, strict=True)]
        return replace(self, columns=columns)

    @property
    def hint_for_empty(self) -> str:
        return ", or holds a formula with no stored value: open the workbook and save it" if self.sheet else ""

    def error(self, row: int, heading: str, cause: str) -> InputError:
        """The cause continues a sentence that starts with the cell's value."""
        cell = self.cells(heading)[row].strip()
        place = f"{self.source}: row {self.row_numbers[row]}, column {' '.join(heading.split()) or 'without a name'}"
        return InputError(
            f"{place}: {quoted(cell)} {cause}" if cell else f"{place}: the cell is empty{self.hint_for_empty}"
        )

    def numbers(self, headings: Sequence[str]) -> Floats:
        """Finite numbers by row and column."""
        columns = [self.cells(heading) for heading in headings]
        values = self._plain_numbers(columns)
        if values is None:
            values = self._local_numbers(headings, columns)
        return np.ascontiguousarray(values.reshape(len(headings), len(self)).T)

    def numbers_or_gaps(self, headings: Sequence[str]) -> Floats:
        """As `numbers`, with NaN where a cell is empty or says that nothing was measured."""
        table, gaps = self, np.zeros((len(self), len(headings)), bool)
        for column, heading in enumerate(headings):
            cells = self.cells(heading)
            if marks := {cell for cell in set(cells) if is_gap(cell)}:
                gaps[:, column] = [cell in marks for cell in cells]
                table = table.with_cells(heading, ["0" if cell in marks else cell for cell in cells])
        return np.where(gaps, np.nan, table.numbers(headings))

    def _plain_numbers(self, columns: list[list[str]]) -> Floats | None:
        """The fast path, for numbers as programs write them."""
        try:
            values = np.array([np.fromiter(map(float, column), float, len(self)) for column in columns])
        except ValueError:
            return None
        if not np.isfinite(values).all() or any("_" in "".join(column) for column in columns):
            return None
        with_point = (cell for column in columns for cell in column if "." in cell)
        return values if self.point_is_usual or any(list(_readings(cell)) == ["."] for cell in with_point) else None

    def _local_numbers(self, headings: Sequence[str], columns: list[list[str]]) -> Floats:
        """Decimal commas and thousands marks. Cells such as 1,5 settle what 1,234 means."""
        texts = {cell for column in columns for cell in column if not isinstance(cell, StoredNumber)}
        readings = {text: _readings(text) for text in texts}
        marks = {mark for reading in readings.values() if len(reading) == 1 for mark in reading}
        if not marks and self.point_is_usual and not any("," in text for text in texts):
            marks = {"."}
        known = {}
        for text, reading in readings.items():
            meant = set(reading.values())
            if len(meant) > 1:
                meant = {reading[mark] for mark in marks}
            known[text] = meant.pop() if len(meant) == 1 else math.nan
        values = np.array(
            [[float(cell) if isinstance(cell, StoredNumber) else known[cell] for cell in column] for column in columns]
        )
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values.T))[0]
            cause = "is not a finite number"
            choices = sorted(set(readings.get(columns[column][row], {}).values()))
            if len(choices) > 1:
                cause = f"could be {choices[0]:g} or {choices[1]:g}; save with decimal points and no thousands marks"
            raise self.error(row, headings[column], cause)
        return values


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that fits it."""
    text = cell.strip().translate(_ASCII_SIGNS)
    readings = {}
    for mark, pattern in _NUMBER_WITH.items():
        if len(text) < 400 and pattern.fullmatch(text):
            with suppress(ValueError):
                readings[mark] = float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(",", "."))
    return readings
