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
    known: int = 0
    is_divided: bool = False
    """Into several cells, as a title is not."""

    @property
    def merit(self) -> tuple[int, bool]:
        return self.known, self.is_divided


def find_header(rows: Iterable[list[str]], is_heading: IsHeading) -> Header:
    """The row with the most known headings. Of equals above the figures, the last: the others describe the file."""
    best, has_figures = Header(), False
    for number, row in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        cells = {cell for cell in row if cell.strip()}
        known = sum(bool(is_heading(normalise(cell))) for cell in cells)
        header = Header(number, known, len(cells) > 1 or (len(row) > 1 and not row[0].strip()))
        is_equal = header.merit == best.merit and not has_figures and not any(map(is_number, cells))
        if known and (header.merit > best.merit or is_equal):
            best, has_figures = header, False
        elif row and (row[0].strip()[:1].isdecimal() or sum(map(is_number, cells)) > 1):
            has_figures = True
    return best


def check_counts(rows: int, cells: int, source: str) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise InputError(f"{source}: the table is larger than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")


def beginning(rows: Iterable[list[str]]) -> str:
    return next((quoted(",".join(row)) for row in rows if "".join(row).strip()), "")


def collect(rows: Rows, header_row: int, source: str, point_is_usual: bool) -> Table:
    if not header_row:
        first = beginning(islice(rows, HEADER_WITHIN_ROWS))
        found = f"it starts with {first}" if first else "it is empty"
        raise InputError(f"{source}: found no header row with a known column name; {found}")
    titles = tuple(text for row in islice(rows, header_row - 1) if (text := " ".join(row).strip("# ")))
    headings = [cell.strip() for cell in next(rows)]
    headings[0] = headings[0].lstrip("# ")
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
        check_counts(number, max(cells_read, len(cells)), source)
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
        headings=tuple(headings[i] for i in kept),
        columns=[columns[i] for i in kept],
        row_numbers=row_numbers,
        point_is_usual=point_is_usual,
        titles=titles,
    )
