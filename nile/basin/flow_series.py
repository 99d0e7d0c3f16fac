"""The flows in one table, whatever its layout, as series of dated cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PureWindowsPath

import numpy as np

from nile.basin import dates
from nile.basin.calendars import Calendar, Keys, calendar_across, calendar_down
from nile.basin.inflow_columns import is_no_flow, key_column, unit_of, unit_within
from nile.basin.reading import UNITS_HINT, Reading, Unit
from nile.errors import InputError
from nile.tables.table import Table, is_gap, is_number, normalise, quoted, rows_in_words
from nile.units import Floats, Integers

_SUMMARY_ROW = re.compile(
    r"(?i)\s*((yearly|monthly|long.term) )?(total|sum|mean|average|avg|annual|min|max|median|std).*"
)
_FOOTNOTE = re.compile(r"(?i)\s*(source|note|remark|prepared|printed|exported)s?\b")
_QUANTITY = re.compile(r"(?i)\b\d{1,3}([.,]\d+)*\s*([bm]cm|km[3³]|m[3³]/s|milliard|[bm]illion)")
"""Such as "74 BCM": a fact about the river, not the table's unit."""


@dataclass(frozen=True, eq=False)
class Series:
    """A column; or twelve months across; or one station's rows."""

    heading: str
    table: Table
    columns: tuple[str, ...]
    """The table's columns that hold it, whose cells follow each other row by row."""
    calendar: Calendar
    unit: Unit | None
    """As the file states it."""
    other_headings: tuple[str, ...] = ()
    """The sheet's name, the titles and the file's name, where it is the only series there."""
    cells: Integers | None = None
    """Which of those cells, if not all."""

    @property
    def has_months_across(self) -> bool:
        return len(self.columns) > 1

    @property
    def is_numeric(self) -> bool:
        sample = list(islice((cell for cell in self.table.cells(self.columns[-1]) if not is_gap(cell)), 30))
        return bool(sample) and sum(map(is_number, sample)) > len(sample) / 2

    def values(self, beside: tuple[str, ...] = ()) -> Floats:
        """NaN where there is none. The columns beside it help to tell a decimal mark from a thousands mark."""
        headings = list(dict.fromkeys([*self.columns, *beside]))
        values = self.table.numbers_or_gaps(headings)[:, : len(self.columns)].ravel()
        return values if self.cells is None else values[self.cells]


def series_in(table: Table, file: str, reading: Reading, notes: list[str]) -> list[Series]:
    """Whatever is left out or assumed is added to the `notes`."""
    keys: Keys = {}
    for position, heading in enumerate(table.headings):
        if position == 0 and normalise(heading) in ("", "unnamed0"):  # the index that pandas and R write
            keys["index"] = heading
        elif (key := key_column(heading)) and heading not in reading.columns:
            keys.setdefault(key, heading)
    others = [heading for heading in table.headings if heading not in keys.values()]
    across = _months_across(others) if keys.keys().isdisjoint({"month", "date"}) else {}
    table, stated = _without_units_row(table, keys, list(across) or others)
    table = _dated_rows(table, keys, notes)
    lacks_unit = any(not unit and not is_no_flow(heading) for heading, unit in stated.items())
    general = _general_unit(table, keys) if lacks_unit else None
    file_stem = PureWindowsPath(file).name.split(".")[0]
    context = (table.sheet, *table.titles, file_stem) if table.sheet else (*table.titles, file_stem)
    if across:
        if left_out := [heading for heading in others if heading not in across]:
            notes.append(f"Left out of {table.source}: {', '.join(map(quoted, left_out))}.")
        heading, unit = table.sheet or file_stem, next(filter(None, stated.values()), None)
        found = [Series(heading, table, tuple(across), calendar_across(table, keys, across, reading, notes), unit)]
    else:
        calendar = calendar_down(table, keys, reading, notes)
        found = [Series(heading, table, (heading,), calendar, stated[heading]) for heading in others]
    found = [replace(each, unit=each.unit or general, other_headings=context) for each in found]
    return list(_by_station(found, keys["station"])) if "station" in keys else found


def _months_across(headings: list[str]) -> dict[str, int]:
    """By heading, if there is one for each month."""
    named = {heading: dates.month_named(re.sub(r"\s*[(\[].*", "", heading)) for heading in headings}
    months = {heading: month for heading, month in named.items() if month is not None}
    return months if sorted(months.values()) == list(range(12)) else {}


def _general_unit(table: Table, keys: Keys) -> Unit | None:
    """From a column of units, or else from the titles."""
    if "unit" in keys:
        codes, texts = dates.distinct_cells(table, keys["unit"])
        for code, text in enumerate(texts):
            if unit_of(text) is None or unit_of(text) != unit_of(texts[0]):
                cause = "is not the unit of the first row" if unit_of(text) else f"is an unknown unit; {UNITS_HINT}"
                raise table.error(int((codes == code).argmax()), keys["unit"], cause)
        return unit_of(texts[0])
    units = {unit for title in (*table.titles, table.sheet) if (unit := unit_within(_QUANTITY.sub("", title)))}
    if len(units) > 1:
        raise InputError(
            f"{table.source}: its title rows name more than one unit; leave one, or put them in the headings"
        )
    return units.pop() if units else None


def _without_units_row(table: Table, keys: Keys, headings: list[str]) -> tuple[Table, dict[str, Unit | None]]:
    """The table, and the unit that each heading, or the row under it, names."""
    units = {heading: unit_within(heading) for heading in headings}
    _check_has_rows(table)
    has_date = any(
        re.search(r"\d", table.cells(heading)[0]) for key, heading in keys.items() if key not in ("index", "unit")
    )
    if has_date or any(is_number(table.cells(heading)[0]) for heading in headings):
        return table, units
    for heading in headings:
        cell = table.cells(heading)[0]
        if normalise(cell) and len(table) > 1 and is_number(table.cells(heading)[1]):
            if (unit := unit_of(cell)) is None:
                raise table.error(0, heading, f"is an unknown unit; {UNITS_HINT}")
            if units[heading] not in (None, unit):
                raise table.error(0, heading, "is not the unit that the heading names")
            units[heading] = unit
    return table.only(range(1, len(table))), units


def _dated_rows(table: Table, keys: Keys, notes: list[str]) -> Table:
    """Without rows of totals, and words under the table."""
    columns = [table.cells(heading) for key, heading in keys.items() if key not in ("trace", "station", "time", "unit")]
    summaries = {cell for column in columns for cell in set(column) if _SUMMARY_ROW.fullmatch(cell)}
    dropped = (
        {row for column in columns for row, cell in enumerate(column) if cell in summaries} if summaries else set()
    )
    for row in range(len(table) - 1, 0, -1):
        has_figure = any(is_number(column[row]) for column in table.columns)
        has_date = any(re.match(r"\s*\d", column[row]) for column in columns)
        if (has_figure or has_date) and row not in dropped and not _FOOTNOTE.match(table.columns[0][row]):
            break
        dropped.add(row)
    if dropped:
        numbers = [table.row_numbers[row] for row in sorted(dropped)]
        notes.append(f"Left out of {table.source}, since they have no date: {rows_in_words(numbers)}.")
        table = table.only([row for row in range(len(table)) if row not in dropped])
    _check_has_rows(table)
    return table


def _check_has_rows(table: Table) -> None:
    if not len(table):
        raise InputError(f"{table.source}: there are no rows below the header")


def _by_station(found: list[Series], heading: str) -> Iterator[Series]:
    is_alone = sum(each.is_numeric for each in found) == 1
    for series in found:
        codes, stations = dates.distinct_cells(series.table, heading)
        if len(stations) == 1 or not series.is_numeric:
            yield replace(series, other_headings=(stations[0], *series.other_headings))
            continue
        for code, station in enumerate(stations):
            cells = np.flatnonzero(np.repeat(codes, len(series.columns)) == code)
            title = station if is_alone else f"{station} {series.heading}"
            yield replace(series, heading=title, calendar=series.calendar.only(cells), cells=cells, other_headings=())
