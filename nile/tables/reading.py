"""From a CSV, compressed CSV or xlsx file to a table."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PurePath

from nile.errors import InputError
from nile.files import MEGABYTE, check_size, decode
from nile.tables.table import StoredNumber, Table, normalise, quoted

LIMIT_MB = 100
UNPACKED_LIMIT_MB = 200
MAX_ROWS = 1_250_000
MAX_CELLS = 15_000_000
HEADER_WITHIN_ROWS = 100

IsHeading = Callable[[str], bool]
_OPENERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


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
            yield ["" if cell is None else (StoredNumber if type(cell) is float else str)(cell) for cell in row]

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
