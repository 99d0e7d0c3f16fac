"""The flows in one table, whatever its layout, as series of dated cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

import numpy as np

from nile.basin import dates
from nile.basin.inflow_columns import key_column, unit_of, unit_within
from nile.basin.reading import Doubt, Reading, Unit
from nile.errors import InputError
from nile.tables.table import Table, is_gap, is_number, normalise, quoted
from nile.units import MONTH_NAMES, Floats, Integers

_SUMMARY_ROW = re.compile(
    r"(?i)\s*((annual|yearly|monthly) )?(total|sum|mean|average|avg|annual|min|max|median|std)\w*\W*"
)


@dataclass(frozen=True, eq=False)
class Calendar:
    """One entry for each cell of a series."""

    rows: Integers
    months: Integers
    days: Integers
    traces: Integers
    trace_labels: tuple[str, ...] = ()

    def only(self, kept: Integers) -> "Calendar":
        return Calendar(self.rows[kept], self.months[kept], self.days[kept], self.traces[kept], self.trace_labels)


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
    def is_numeric(self) -> bool:
        filled = (cell for cell in self.table.cells(self.columns[-1]) if not is_gap(cell))
        sample = [cell for _, cell in zip(range(30), filled, strict=False)]
        return bool(sample) and sum(map(is_number, sample)) > len(sample) / 2

    def values(self, beside: tuple[str, ...] = ()) -> Floats:
        """NaN where there is none. The columns beside it help to tell a decimal mark from a thousands mark."""
        headings = list(dict.fromkeys([*self.columns, *beside]))
        values = self.table.numbers_or_gaps(headings)[:, : len(self.columns)].ravel()
        return values if self.cells is None else values[self.cells]


def series_in(table: Table, file: str, reading: Reading, notes: list[str]) -> list[Series]:
    keys: dict[str, str] = {}
    for position, heading in enumerate(table.headings):
        if position == 0 and normalise(heading) in ("", "unnamed0"):  # the index that pandas and R write
            keys["index"] = heading
        elif (key := key_column(heading)) and heading not in reading.columns:
            keys.setdefault(key, heading)
    others = [heading for heading in table.headings if heading not in keys.values()]
    across = _months_across(others) if keys.keys().isdisjoint({"month", "date"}) else {}
    table, stated = _without_units_row(table, keys, list(across) or others)
    table = _dated_rows(table, keys, notes)
    general = _unit_in_titles(table)
    context = (*filter(None, [table.sheet]), *table.titles, PureWindowsPath(file).name.split(".")[0])
    if across:
        if left_out := [heading for heading in others if heading not in across]:
            notes.append(f"Left out of {table.source}: {', '.join(map(quoted, left_out))}.")
        heading, unit = table.sheet or context[-1], next(filter(None, stated.values()), None)
        found = [Series(heading, table, tuple(across), _calendar_across(table, keys, across, reading, notes), unit)]
    else:
        calendar = _calendar_down(table, keys, reading, notes)
        found = [Series(heading, table, (heading,), calendar, stated[heading]) for heading in others]
    found = [replace(each, unit=each.unit or general, other_headings=context) for each in found]
    return list(_by_station(found, keys["station"])) if "station" in keys else found


def _months_across(headings: list[str]) -> dict[str, int]:
    """By heading, if there is one for each month."""
    named = {heading: dates.month_named(re.sub(r"\s*[(\[].*", "", heading)) for heading in headings}
    months = {heading: month for heading, month in named.items() if month is not None}
    return months if sorted(months.values()) == list(range(12)) else {}


def _unit_in_titles(table: Table) -> Unit | None:
    units = {unit for title in (*table.titles, table.sheet) if (unit := unit_within(title))}
    if len(units) > 1:
        raise InputError(
            f"{table.source}: its title rows name more than one unit; leave one, or put them in the headings"
        )
    return units.pop() if units else None


def _without_units_row(table: Table, keys: dict[str, str], headings: list[str]) -> tuple[Table, dict[str, Unit | None]]:
    """And the unit that each heading, or the row under it, names."""
    units = {heading: unit_within(heading) for heading in headings}
    if not len(table):
        raise InputError(f"{table.source}: there are no rows below the header")
    has_date = any(re.search(r"\d", table.cells(heading)[0]) for key, heading in keys.items() if key != "index")
    if has_date or any(is_number(table.cells(heading)[0]) for heading in headings):
        return table, units
    for heading in headings:
        cell = table.cells(heading)[0]
        if normalise(cell) and len(table) > 1 and is_number(table.cells(heading)[1]):
            if (unit := unit_of(cell)) is None:
                raise table.error(0, heading, "is an unknown unit; use m³/s, MCM, MCM a day or BCM")
            if units[heading] not in (None, unit):
                raise table.error(0, heading, "is not the unit that the heading names")
            units[heading] = unit
    return table.only(range(1, len(table))), units


def _dated_rows(table: Table, keys: dict[str, str], notes: list[str]) -> Table:
    """Without rows of totals, and words under the table."""
    columns = [table.cells(heading) for key, heading in keys.items() if key not in ("trace", "station", "time")]
    summaries = {cell for column in columns for cell in set(column) if _SUMMARY_ROW.fullmatch(cell)}
    dropped = (
        {row for column in columns for row, cell in enumerate(column) if cell in summaries} if summaries else set()
    )
    for row in range(len(table) - 1, 0, -1):
        if row not in dropped and any(is_number(column[row]) for column in table.columns):
            break
        if row not in dropped and any(re.match(r"\s*\d", column[row]) for column in columns):
            break
        dropped.add(row)
    if dropped:
        numbers = [table.row_numbers[row] for row in sorted(dropped)]
        notes.append(f"Left out of {table.source}, since they have no date: {rows_in_words(numbers)}.")
        table = table.only([row for row in range(len(table)) if row not in dropped])
    if not len(table):
        raise InputError(f"{table.source}: there are no rows below the header")
    return table


def rows_in_words(numbers: "Integers | list[int]") -> str:
    """Such as "rows 3 to 7, 9 and 2 more".

    >>> rows_in_words([9, 3, 4, 5]), rows_in_words([4])
    ('rows 3 to 5, 9', 'row 4')
    """
    distinct = np.unique(numbers)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1)
    words = ", ".join(f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs[:6])
    more = f" and {sum(map(len, runs[6:])):,} more" if len(runs) > 6 else ""
    return f"{'row' if len(distinct) == 1 else 'rows'} {words}{more}"


def _traces(table: Table, keys: dict[str, str]) -> tuple[Integers, tuple[str, ...]]:
    if "trace" not in keys:
        return np.zeros(len(table), np.int64), ()
    traces, labels = dates.distinct_cells(table, keys["trace"])
    if "" in labels:
        raise table.error(int((traces == labels.index("")).argmax()), keys["trace"], "is empty")
    return traces, tuple(labels)


def _counted(
    table: Table, years: Integers, seasons: Integers, start: int | None, is_water_year: bool, notes: list[str]
) -> Integers:
    """Months from the year 0. `start` is the first month of the file's years, where it is known."""
    if start is None and is_water_year:
        raise Doubt(f"{table.source}: has water years, but does not show when they begin; say water_year=MONTH")
    if start:
        notes.append(
            f"Years in {table.source} were read as water years from {MONTH_NAMES[start]}, named after their start."
        )
    return 12 * years + seasons + 12 * (seasons < (start or 0))


def _calendar_across(
    table: Table, keys: dict[str, str], across: dict[str, int], reading: Reading, notes: list[str]
) -> Calendar:
    heading = keys.get("year", keys.get("water year", keys.get("index")))
    if heading is None:
        raise InputError(f"{table.source}: has twelve months across, but no column year")
    (years, is_split), seasons = dates.read_years(table, heading), np.array(list(across.values()))
    start: int | None = int(seasons[0]) if (np.diff(seasons) % 12 == 1).all() else None
    is_water_year = is_split or "water year" in keys
    start = reading.water_year - 1 if reading.water_year else start or None
    months = _counted(table, years[:, None], seasons, start, is_water_year, notes).ravel()
    traces, labels = _traces(table, keys)
    return Calendar(np.repeat(table.row_numbers, 12), months, np.zeros_like(months), np.repeat(traces, 12), labels)


def _calendar_down(table: Table, keys: dict[str, str], reading: Reading, notes: list[str]) -> Calendar:
    traces, labels = _traces(table, keys)
    year_heading = keys.get("year", keys.get("water year"))
    if year_heading is not None and "month" in keys and ("year" in keys or "date" not in keys):
        (years, is_split), seasons = dates.read_years(table, year_heading), dates.read_months(table, keys["month"])
        first = traces == 0
        start = (
            reading.water_year - 1
            if reading.water_year
            else dates.water_year_start(years[first], seasons[first]) or None
        )
        months = _counted(table, years, seasons, start, is_split or "year" not in keys, notes)
        day_heading = keys.get("day", keys.get("dekad"))
        days = np.zeros_like(months) if day_heading is None else dates.read_days(table, day_heading)
        if "date" in keys:
            own, days, _ = dates.read_dates(table, keys["date"])
            if (own != months).any():
                row = int((own != months).argmax())
                raise table.error(
                    row, keys["date"], f"disagrees with the year and month, {dates.month_label(months[row])}"
                )
    else:
        if reading.water_year:
            raise InputError(f"{table.source}: water_year would have no effect, since its rows have whole dates")
        months, days, remarks = dates.read_dates(table, _date_heading(table, keys))
        notes += remarks
    return Calendar(np.array(table.row_numbers), months, days, traces, labels)


def _date_heading(table: Table, keys: dict[str, str]) -> str:
    for key in ("date", "time", "month", "day", "index"):
        first = table.cells(keys[key])[0].strip() if key in keys else ""
        # Whole dates, not months alone, times or row numbers.
        if (
            (key == "date"
            and key in keys)
            or (len(first) >= len("Jan-27")
            and not re.fullmatch(r"[^\W\d]+|[\d-]+:.*", first))
        ):
            return keys[key]
    raise InputError(f"{table.source}: needs the columns year and month, or a column date, or twelve months across")


def _by_station(found: list[Series], heading: str) -> Iterator[Series]:
    for series in found:
        codes, stations = dates.distinct_cells(series.table, heading)
        if len(stations) == 1:
            yield replace(series, other_headings=(stations[0], *series.other_headings))
            continue
        for code, station in enumerate(stations):
            cells = np.flatnonzero(np.repeat(codes, len(series.columns)) == code)
            is_alone = sum(each.is_numeric for each in found) == 1
            title = station if is_alone and series.is_numeric else f"{station} {series.heading}"
            yield replace(series, heading=title, calendar=series.calendar.only(cells), cells=cells, other_headings=())
