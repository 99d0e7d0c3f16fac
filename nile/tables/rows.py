"""From rows of cells to a table: its titles, its header and its body."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from nile.errors import InputError
from nile.tables.table import Table, is_number, normalise, quoted

MAX_ROWS = 1_250_000
MAX_CELLS = 15_000_000
HEADER_WITHIN_ROWS = 100

IsHeading = Callable[[str], bool]
Rows = Iterator[list[str]]
_NUMBERED_LABEL = re.compile(r"#\d{1,3}")


@dataclass(frozen=True)
class Header:
    row: int = 0
    """From 1, or 0 if there is none."""
    known_headings: int = 0
    has_several_cells: bool = False
    """As a title has not."""

    @property
    def score(self) -> tuple[int, bool]:
        """Higher for a likelier header."""
        return self.known_headings, self.has_several_cells


def find_header(rows: Iterable[list[str]], is_heading: IsHeading) -> Header:
    """The row with the most known headings. Of equals above the figures, the last: the others describe the file."""
    best, has_figures = Header(), False
    for number, row in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        cells = {cell for cell in row if cell.strip()}
        known = sum(bool(is_heading(normalise(cell))) for cell in cells)
        has_empty_corner = len(row) > 1 and not row[0].strip()
        header = Header(number, known, has_several_cells=len(cells) > 1 or has_empty_corner)
        wins_tie = header.score == best.score and not has_figures and not any(map(is_number, cells))
        if known and (header.score > best.score or wins_tie):
            best, has_figures = header, False
        elif row and (row[0].strip()[:1].isdecimal() or sum(map(is_number, cells)) > 1):
            has_figures = True
    return best


def check_counts(source: str, *, rows: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise InputError(f"{source}: the table is larger than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def quoted_first_row(rows: Iterable[list[str]]) -> str:
    """The first that is not empty, for a message."""
    return next((quoted(",".join(row)) for row in rows if "".join(row).strip()), "")


def table_from_rows(rows: Rows, header_row: int, source: str, point_is_usual: bool) -> Table:
    """Comments, empty rows, and columns with neither a heading nor a cell are dropped."""
    if not header_row:
        first = quoted_first_row(islice(rows, HEADER_WITHIN_ROWS))
        found = f"it starts with {first}" if first else "it is empty"
        raise InputError(f"{source}: found no header row with a known column name; {found}")
    above = [" ".join(row).strip("# ") for row in islice(rows, header_row - 1)]
    headings = _headings(next(rows), f"{source}: row {header_row}")
    # One flat list, because a list for each row would keep the garbage collector busy.
    cells: list[str] = []
    width, row_numbers, cells_read = len(headings), [], 0
    for number, row in enumerate(rows, header_row + 1):
        cells_read += len(row)
        check_counts(source, rows=number, cells=max(cells_read, len(cells)))
        if row and row[0].startswith("#") and not _NUMBERED_LABEL.fullmatch(row[0]):
            continue
        if len(row) > width and (extra := next(filter(str.strip, row[width:]), None)):
            raise InputError(f"{source}: row {number}: {quoted(extra)} lies beyond the {width} columns of the header")
        if "".join(row).strip():
            cells += row if len(row) == width else (row + [""] * width)[:width]
            row_numbers.append(number)
    columns = [cells[index::width] for index in range(width)]
    kept = [index for index in range(width) if headings[index] or any(map(str.strip, columns[index]))]
    return Table(
        source,
        headings=tuple(headings[index] for index in kept),
        columns=[columns[index] for index in kept],
        row_numbers=row_numbers,
        point_is_usual=point_is_usual,
        titles=tuple(title for title in above if title),
    )


def _headings(row: list[str], place: str) -> list[str]:
    headings = [cell.strip() for cell in row]
    headings[0] = headings[0].lstrip("# ")
    while not headings[-1]:
        headings.pop()
    seen = set()
    for heading in filter(None, headings):
        key = normalise(heading) or heading
        if key in seen:
            raise InputError(f"{place}: column {quoted(heading)} appears twice")
        seen.add(key)
    return headings
