"""Users' tables: CSV, compressed CSV and xlsx in, CSV out."""

import bz2
import csv
import gzip
import io
import lzma
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath
from typing import Self

import numpy as np
import pandas as pd

from nile.errors import InputError
from nile.files import MEGABYTE, check_size, decode
from nile.units import Floats

LIMIT_MB = 100
UNPACKED_LIMIT_MB = 200
MAX_ROWS = 1_250_000
MAX_CELLS = 15_000_000
HEADER_WITHIN_ROWS = 100

IsHeading = Callable[[str], bool]
_OPENERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NUMBER_WITH = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+)([{mark}]\d*)?([eE][+-]?\d+)?")
    for mark, other in (".,", ",.")
}
_ASCII_SIGNS = str.maketrans("−．\N{ARABIC DECIMAL SEPARATOR}", "-..")
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)([\t\r]|\s*[=+\-@])")


class _StoredNumber(str):
    """A workbook's numeric cell. Its point is ours, and says nothing of how the text cells write numbers."""


def normalise(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading).casefold()))


def quoted(cell: str) -> str:
    """A cell as a message shows it: short, and on one line."""
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    source: str
    headings: tuple[str, ...]
    columns: list[list[str]]
    row_numbers: list[int]
    """As a spreadsheet shows them, with the title, header and empty rows counted."""
    point_is_usual: bool
    """Where semicolons or tabs divide the cells, a point may well mark thousands."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def cells(self, heading: str) -> list[str]:
        return self.columns[self.headings.index(heading)]

    def without_first_row(self) -> Self:
        return replace(self, columns=[column[1:] for column in self.columns], row_numbers=self.row_numbers[1:])

    def error(self, row: int, heading: str, cause: str) -> InputError:
        """The cause continues a sentence that starts with the cell's value."""
        cell = self.cells(heading)[row].strip()
        place = f"{self.source}: row {self.row_numbers[row]}, column {' '.join(heading.split()) or 'without a name'}"
        return InputError(f"{place}: {quoted(cell)} {cause}" if cell else f"{place}: the cell is empty")

    def numbers(self, headings: Sequence[str]) -> Floats:
        """Finite numbers by row and column."""
        columns = [self.cells(heading) for heading in headings]
        values = self._plain_numbers(columns)
        if values is None:
            values = self._local_numbers(headings, columns)
        return np.ascontiguousarray(values.reshape(len(headings), len(self)).T)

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
        texts = {cell for column in columns for cell in column if not isinstance(cell, _StoredNumber)}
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
            [[float(cell) if isinstance(cell, _StoredNumber) else known[cell] for cell in column] for column in columns]
        )
        for row, column in np.argwhere(~np.isfinite(values.T))[:1]:
            cause = "is not a finite number"
            if len(choices := sorted(set(readings.get(columns[column][row], {}).values()))) > 1:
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


def read_table(content: bytes, source: str, is_heading: IsHeading) -> Table:
    """The header is the row near the top with the most cells that `is_heading` accepts, once normalised."""
    check_size(len(content), source, LIMIT_MB)
    suffix = PurePath(source).suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{source}: {suffix} files cannot be read; save it as .xlsx or CSV")
    try:
        if suffix in (".xlsx", ".xlsm"):
            return _read_workbook(content, source, is_heading)
        content = _unpack(content, source, suffix)
    except InputError:
        raise
    except Exception as error:  # On damaged files these libraries raise nearly every kind of exception.
        raise InputError(f"{source}: the file is damaged, or is not a {suffix} file") from error
    try:
        return _read_csv(decode(content, source), source, is_heading)
    except csv.Error as error:
        raise InputError(f"{source}: not a CSV table, or a quotation mark is never closed ({error})") from error


def _unpack(content: bytes, source: str, suffix: str) -> bytes:
    if suffix == ".zip":
        archive = _open_zip(content, source)
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/]*$|__MACOSX/)", name)]
        names = [name for name in names if name.lower().endswith((".csv", ".tsv"))] or names
        if len(names) != 1:
            raise InputError(f"{source}: the archive must hold one CSV file, not {len(names)}")
        return archive.open(names[0]).read(UNPACKED_LIMIT_MB * MEGABYTE)
    if suffix in _OPENERS:
        content = _OPENERS[suffix](io.BytesIO(content)).read(UNPACKED_LIMIT_MB * MEGABYTE + 1)
        check_size(len(content), f"{source}, unpacked", UNPACKED_LIMIT_MB)
    return content


def _open_zip(content: bytes, source: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()), f"{source}, unpacked", UNPACKED_LIMIT_MB)
    # zipfile cannot bound what the other methods unpack.
    if any(member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED for member in archive.infolist()):
        raise InputError(f"{source}: the archive has a password or an unusual compression; unpack it first")
    return archive


def _read_csv(text: str, source: str, is_heading: IsHeading) -> Table:
    def rows(part: str, delimiter: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(part, newline=""), delimiter=delimiter, skipinitialspace=True)

    _check_counts(max(text.count("\n"), text.count("\r")), 0, source)
    # No cell of a part this short passes the csv module's limit, even with the wrong delimiter.
    top = text[: csv.field_size_limit()]
    headers = {delimiter: _find_header(rows(top, delimiter), is_heading) for delimiter in ",;\t|"}
    delimiter = max(headers, key=lambda delimiter: headers[delimiter][0])
    _check_counts(0, text.count(delimiter), source)
    return _collect(rows(text, delimiter), headers[delimiter][1], source, point_is_usual=delimiter == ",")


def _read_workbook(content: bytes, source: str, is_heading: IsHeading) -> Table:
    import openpyxl  # Slow to import, and seldom needed.

    def rows(title: str) -> Iterator[list[str]]:
        book[title].reset_dimensions()  # Some programs record a wrong size.
        for row in book[title].iter_rows(values_only=True):
            yield ["" if cell is None else (_StoredNumber if type(cell) is float else str)(cell) for cell in row]

    _open_zip(content, source)
    with warnings.catch_warnings(action="ignore"):  # About styles and extensions that we do not read.
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        headers = {title: _find_header(rows(title), is_heading) for title in visible}
        best, *others = sorted(headers, key=lambda title: -headers[title][0])
        if others and headers[others[0]][0] == headers[best][0] > 0:
            raise InputError(f"{source}: sheets {quoted(best)} and {quoted(others[0])} both hold a table; keep one")
        return _collect(rows(best), headers[best][1], source, point_is_usual=True)


def _find_header(rows: Iterable[list[str]], is_heading: IsHeading) -> tuple[int, int]:
    """The number of known headings, and the row that has them. Both are 0 if there is none."""
    best = (0, 0)
    for number, row in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        if (count := sum(bool(is_heading(normalise(cell))) for cell in set(row) if cell)) > best[0]:
            best = (count, number)
    return best


def _check_counts(rows: int, cells: int, source: str) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise InputError(f"{source}: the table is larger than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def _collect(rows: Iterator[list[str]], header_row: int, source: str, point_is_usual: bool) -> Table:
    if not header_row:
        first = next((row for row in islice(rows, HEADER_WITHIN_ROWS) if "".join(row).strip()), None)
        found = f"it starts with {quoted(','.join(first))}" if first else "it is empty"
        raise InputError(f"{source}: found no header row with a known column name; {found}")
    headings = [cell.strip() for cell in next(islice(rows, header_row - 1, None))]
    while not headings[-1]:
        headings.pop()
    seen = set()
    for heading in headings:
        if (key := normalise(heading) or heading) and key in seen:
            raise InputError(f"{source}: row {header_row}: column {quoted(heading)} appears twice")
        seen.add(key)
    # One flat list, because a list for each row would keep the garbage collector busy.
    cells: list[str] = []
    width, row_numbers, cells_read = len(headings), [], 0
    for number, row in enumerate(rows, header_row + 1):
        cells_read += len(row)
        _check_counts(number, max(cells_read, len(cells)), source)
        if len(row) > width and (extra := next(filter(str.strip, row[width:]), None)):
            raise InputError(f"{source}: row {number}: {quoted(extra)} lies beyond the {width} columns of the header")
        if "".join(row).strip():
            cells += row if len(row) == width else (row + [""] * width)[:width]
            row_numbers.append(number)
    columns = [cells[index::width] for index in range(width)]
    kept = [index for index in range(width) if headings[index] or any(map(str.strip, columns[index]))]
    return Table(source, tuple(headings[i] for i in kept), [columns[i] for i in kept], row_numbers, point_is_usual)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV at full precision, in which a spreadsheet takes no text for a formula."""
    safe = frame.set_axis(range(frame.shape[1]), axis="columns").reset_index(drop=True)
    for index, column in safe.items():
        if column.dtype.kind not in "biufcmM":
            safe[index] = pd.Series(map(_defused, column.tolist()), dtype=object)
    return safe.to_csv(index=False, header=[str(_defused(heading)) for heading in frame.columns], lineterminator="\n")


def _defused(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone CR unquoted, and what follows it would start a row.
    return ("'" + cell if _FORMULA.match(cell) else cell).replace("\r\n", "\n").replace("\r", "\n")
