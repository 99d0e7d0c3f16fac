"""From a text file, a compressed one or a workbook to tables."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath

import charset_normalizer

from nile.errors import InputError
from nile.files import MEGABYTE, check_size
from nile.tables.rows import (
    HEADER_WITHIN_ROWS,
    IsHeading,
    Rows,
    check_counts,
    find_header,
    quoted_first_row,
    table_from_rows,
)
from nile.tables.table import StoredNumber, Table, quoted

LIMIT_MB = 100
UNPACKED_LIMIT_MB = 200
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_OPENERS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252", "cp1256"]
_FEWEST_FIGURES = 12
"""A sheet with fewer, beside one with more, is a cover or a list of stations."""
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)(\.[^/]*$|__MACOSX/)")
_ZIP_ENCRYPTED_FLAG = 1
_ALIGNED, _SPACED = r"\s{2,}", r"\s+"


def read_tables(
    content: bytes, source: str, is_heading: IsHeading, sheets: Sequence[str] = ()
) -> tuple[list[Table], list[str]]:
    """The file's tables, and the names of the sheets that hold something else.

    The header is the row near the top with the most cells that `is_heading` accepts, once normalised. Of a workbook,
    the named sheets are read, or else the visible ones.
    """
    check_size(len(content), source, LIMIT_MB)
    suffix = PurePath(source).suffix.lower()
    try:
        if suffix in WORKBOOKS:
            return _read_workbook(content, source, is_heading, sheets)
        content = _unpack(content, source, suffix)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # On damaged files these libraries raise nearly anything, Rust's panics too.
        raise InputError(f"{source}: the file is damaged, or is not a {suffix} file") from error
    if sheets:
        raise InputError(f"{source}: has no sheets to choose from")
    try:
        return [_read_text(text_of(content, source), source, is_heading)], []
    except csv.Error as error:
        raise InputError(f"{source}: not a CSV table, or a quotation mark is never closed ({error})") from error


def read_table(content: bytes, source: str, is_heading: IsHeading) -> Table:
    """As `read_tables`, for a file that must hold only one."""
    (first, *others), _ = read_tables(content, source, is_heading)
    if others:
        raise InputError(
            f"{source}: sheets {quoted(first.sheet)} and {quoted(others[0].sheet)} both hold a table; keep one"
        )
    return first


def text_of(content: bytes, source: str) -> str:
    """In whichever of the usual encodings fits."""
    match = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{source}: is not text; save it as CSV or .xlsx")
    return str(match)


def _unpack(content: bytes, source: str, suffix: str) -> bytes:
    if suffix == ".zip":
        zipped = _open_zip(content, source)
        names = [name for name in zipped.namelist() if not _FOLDER_OR_HIDDEN.search(name)]
        names = [name for name in names if name.lower().endswith((".csv", ".tsv"))] or names
        if len(names) != 1:
            raise InputError(f"{source}: the archive must hold one CSV file, not {len(names)}")
        return zipped.open(names[0]).read(UNPACKED_LIMIT_MB * MEGABYTE)
    if suffix in _OPENERS:
        content = _OPENERS[suffix](io.BytesIO(content)).read(UNPACKED_LIMIT_MB * MEGABYTE + 1)
        check_size(len(content), f"{source}, unpacked", UNPACKED_LIMIT_MB)
    return content


def _open_zip(content: bytes, source: str) -> zipfile.ZipFile:
    zipped = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in zipped.infolist()), f"{source}, unpacked", UNPACKED_LIMIT_MB)
    for member in zipped.infolist():
        # zipfile cannot bound what the other methods unpack.
        if member.flag_bits & _ZIP_ENCRYPTED_FLAG or member.compress_type > zipfile.ZIP_DEFLATED:
            raise InputError(f"{source}: the archive has a password or an unusual compression; unpack it first")
    return zipped


def _read_text(text: str, source: str, is_heading: IsHeading) -> Table:
    def rows(part: str, delimiter: str) -> Rows:
        if delimiter in (_ALIGNED, _SPACED):
            return (re.split(delimiter, line.strip()) for line in part.splitlines())
        return csv.reader(io.StringIO(part, newline=""), delimiter=delimiter, skipinitialspace=True)

    check_counts(source, rows=max(text.count("\n"), text.count("\r")))
    # No cell of a part this short passes the csv module's limit, even with the wrong delimiter.
    top = text[: csv.field_size_limit()]
    headers = {delimiter: find_header(rows(top, delimiter), is_heading) for delimiter in (*",;\t|", _ALIGNED)}
    if not max(headers.values(), key=lambda header: header.score).has_several_cells:
        headers[_SPACED] = find_header(rows(top, _SPACED), is_heading)
    delimiter = max(headers, key=lambda delimiter: headers[delimiter].score)
    header_row = headers[delimiter].row
    if delimiter in (_ALIGNED, _SPACED):
        return table_from_rows(_spaced_rows(text, header_row, source), header_row, source, point_is_usual=True)
    check_counts(source, cells=text.count(delimiter))
    return table_from_rows(rows(text, delimiter), header_row, source, point_is_usual=delimiter == ",")


def _spaced_rows(text: str, header_row: int, source: str) -> Rows:
    """Spaces do not show where a cell is empty, so every row must have as many cells as the header."""
    lines = [line.strip() for line in text.splitlines()]
    body = [line for line in lines[header_row:] if re.search(r"\d", line) and not line.startswith("#")]
    widths = {len(re.split(delimiter, line)) for line in body[:2] for delimiter in (_ALIGNED, _SPACED)}
    choices = [re.split(delimiter, lines[header_row - 1].lstrip("# ")) for delimiter in (_ALIGNED, _SPACED)]
    headings = next((each for each in choices if len(each) in widths and len(each) > 1), choices[0])
    last = max(number for number, line in enumerate(lines, 1) if line)
    yield from ([line] for line in lines[: header_row - 1])
    yield headings
    for number, line in enumerate(lines[header_row:], header_row + 1):
        fitting = [cells for cells in (re.split(_ALIGNED, line), line.split()) if len(cells) == len(headings)]
        if line.startswith("#") or not re.search(r"\w", line):
            yield []
        elif fitting:
            yield fitting[0]
        elif number == last and len(re.split(_ALIGNED, line)) == 1 and line[0].isalpha():  # a footnote
            yield [line]
        else:
            cause = f"has {len(line.split())} cells for {len(headings)} headings"
            raise InputError(f"{source}: row {number} {cause}. Mark an empty cell with NA, or save the file as CSV")


def _read_workbook(
    content: bytes, source: str, is_heading: IsHeading, chosen: Sequence[str]
) -> tuple[list[Table], list[str]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if content.startswith(b"PK"):
        _check_extent(_open_zip(content, source), source)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for name in chosen:
        if name not in book.sheet_names:
            raise InputError(f"{source}: no sheet {quoted(name)}; it has {', '.join(map(quoted, book.sheet_names))}")
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = {}
    for name in chosen or visible:
        cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        check_counts(source, rows=len(cells), cells=sum(map(len, cells)))
        sheets[name] = [[_cell_text(cell) for cell in row] for row in cells]
    headers = {name: find_header(rows, is_heading) for name, rows in sheets.items()}
    headed = [name for name, header in headers.items() if header.has_several_cells]
    filled = [name for name in headed if _has_figures(sheets[name][headers[name].row :])]
    tables = []
    for name in filled or headed:
        place = f"{source}, sheet {quoted(name)}"
        table = table_from_rows(iter(sheets.pop(name)), headers[name].row, place, point_is_usual=True)
        tables.append(replace(table, sheet=name))
    first_rows = {name: quoted_first_row(rows) for name, rows in sheets.items()}
    others = {name: start for name, start in first_rows.items() if start}
    if not tables:
        found = "; ".join(f"sheet {quoted(name)} starts with {start}" for name, start in others.items())
        raise InputError(f"{source}: found no header row with a known column name; {found or 'it is empty'}")
    return tables, list(others)


def _has_figures(rows: list[list[str]]) -> bool:
    return sum(cell.strip()[:1].isdecimal() for row in rows[:HEADER_WITHIN_ROWS] for cell in row) >= _FEWEST_FIGURES


def _cell_text(cell: object) -> str:
    if type(cell) is float:
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else StoredNumber(cell)
    return str(cell)


def _check_extent(zipped: zipfile.ZipFile, source: str) -> None:
    """The reader sets aside room for every cell up to the farthest."""
    for name in zipped.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', zipped.read(name))
            widest = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters), default=b"")
            columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(widest)))
            rows = int(cells[-1][1]) if cells else 0
            check_counts(source, rows=rows, cells=rows * columns)
