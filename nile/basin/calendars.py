"""When each cell of a table was measured: in which trace, month and day."""

import re
from dataclasses import dataclass

import numpy as np

from nile.basin import dates
from nile.basin.reading import Doubt, Reading
from nile.errors import InputError
from nile.tables.table import Table
from nile.units import MONTH_NAMES, Booleans, Integers

Keys = dict[str, str]
"""The heading of each column that says something of its row, such as its "year"."""
_NO_DATE = re.compile(r"[^\W\d]+|[\d-]+:.*")


@dataclass(frozen=True, eq=False)
class Calendar:
    """One entry for each cell of a series."""

    rows: Integers
    """As the file numbers them."""
    months: Integers
    days: Integers
    traces: Integers
    """Indices into the labels, or 0 if there are none."""
    trace_labels: tuple[str, ...] = ()

    def only(self, kept: Integers) -> "Calendar":
        return Calendar(self.rows[kept], self.months[kept], self.days[kept], self.traces[kept], self.trace_labels)


def calendar_across(table: Table, keys: Keys, across: dict[str, int], reading: Reading, notes: list[str]) -> Calendar:
    """Of one row a year. `across` gives each heading's month."""
    heading = keys.get("year", keys.get("water year", keys.get("index")))
    if heading is None:
        raise InputError(f"{table.source}: has twelve months across, but no column year")
    years, is_split = dates.read_years(table, heading)
    seasons = np.array(list(across.values()))
    shown = int(seasons[0]) if (np.diff(seasons) % 12 == 1).all() else None
    start = _year_start(table, shown, reading, is_split or heading == keys.get("water year"))
    notes += _water_year_notes(table, start, is_split)
    months = _calendar_months(years[:, None], seasons, start).ravel()
    traces, labels = _traces(table, keys)
    return Calendar(np.repeat(table.row_numbers, 12), months, np.zeros_like(months), np.repeat(traces, 12), labels)


def calendar_down(table: Table, keys: Keys, reading: Reading, notes: list[str]) -> Calendar:
    """Of one row for each date."""
    traces, labels = _traces(table, keys)
    if "month" in keys and ("year" in keys or ("water year" in keys and "date" not in keys)):
        months, days = _from_years_and_months(table, keys, traces == 0, reading, notes)
    else:
        months, days = _from_dates(table, keys, traces == 0, reading, notes)
    return Calendar(np.array(table.row_numbers), months, days, traces, labels)


def _from_years_and_months(
    table: Table, keys: Keys, in_first_trace: Booleans, reading: Reading, notes: list[str]
) -> tuple[Integers, Integers]:
    years, is_split = dates.read_years(table, keys.get("year") or keys["water year"])
    seasons = dates.read_months(table, keys["month"])
    shown = dates.year_start(years[in_first_trace], seasons[in_first_trace])
    is_water_year = is_split or "year" not in keys
    first_month = seasons[0] + 1
    if shown == 0 and first_month != 1 and reading.water_year == first_month:
        raise InputError(f"{table.source}: water_year does not fit, since its years change in January; leave it out")
    start = _year_start(table, shown, reading, is_water_year)
    notes += _water_year_notes(table, start, is_split)
    months = _calendar_months(years, seasons, start)
    if "date" in keys:
        dated, days, _ = dates.read_dates(table, keys["date"])
        if (dated != months).any():
            row = int((dated != months).argmax())
            raise table.error(row, keys["date"], f"disagrees with the year and month, {dates.month_label(months[row])}")
        return months, days
    day_heading = keys.get("day", keys.get("dekad"))
    return months, np.zeros_like(months) if day_heading is None else dates.read_days(table, day_heading)


def _from_dates(
    table: Table, keys: Keys, in_first_trace: Booleans, reading: Reading, notes: list[str]
) -> tuple[Integers, Integers]:
    heading = _date_heading(table, keys)
    months, days, remarks = dates.read_dates(table, heading)
    notes += remarks
    years, seasons = np.divmod(months, 12)
    start = dates.year_start(years[in_first_trace], seasons[in_first_trace])
    if not start and reading.water_year:
        raise InputError(f"{table.source}: water_year would have no effect, since its rows have whole dates")
    if not start:
        return months, days
    if reading.water_year != start + 1:
        raise Doubt(
            f"{table.source}: the year in its dates changes in {MONTH_NAMES[start]}, not in January. "
            f"If they are water years, say water_year={start + 1}; or else sort the rows by date",
            {"water_year": start + 1},
        )
    notes += _water_year_notes(table, start, is_split=False)
    return _calendar_months(years, seasons, start), days


def _calendar_months(water_years: Integers, seasons: Integers, start: int) -> Integers:
    """A season before the one in which a water year starts lies in the next calendar year."""
    return 12 * np.where(seasons < start, water_years + 1, water_years) + seasons


def _date_heading(table: Table, keys: Keys) -> str:
    if "date" in keys:
        return keys["date"]
    for heading in (keys[key] for key in ("time", "month", "day", "index") if key in keys):
        first = table.cells(heading)[0].strip()
        # Whole dates, not months alone, times or row numbers.
        if (len(first) >= len("Jan-27") or re.fullmatch(r"\d{5}", first)) and not _NO_DATE.fullmatch(first):
            return heading
    needed = "needs the columns year and month, or a column date, or twelve months across"
    raise InputError(f"{table.source}: {needed}{'; or say which sheets to read' if table.sheet else ''}")


def _year_start(table: Table, shown: int | None, reading: Reading, is_water_year: bool) -> int:
    """The month, from 0, in which the file's years begin. `shown` is what the order of its months says."""
    if reading.water_year:
        if shown and shown != reading.water_year - 1:
            raise InputError(f"{table.source}: water_year does not fit, since its years begin in {MONTH_NAMES[shown]}")
        return reading.water_year - 1
    if is_water_year and not shown:
        raise Doubt(
            f"{table.source}: has water years, but does not show when they begin. If its month 1 is January, say "
            "water_year=MONTH. If it is the water year's first, say water_year=1 and shift_months (6 for July)"
        )
    return shown or 0


def _water_year_notes(table: Table, start: int, is_split: bool) -> list[str]:
    naming = "" if is_split else ", named after their start (if after their end, say shift_months=-12)"
    return [f"Years in {table.source} were read as water years from {MONTH_NAMES[start]}{naming}."] if start else []


def _traces(table: Table, keys: Keys) -> tuple[Integers, tuple[str, ...]]:
    if "trace" not in keys:
        return np.zeros(len(table), np.int64), ()
    traces, labels = dates.distinct_cells(table, keys["trace"])
    if "" in labels:
        raise table.error(int((traces == labels.index("")).argmax()), keys["trace"], "is empty")
    return traces, tuple(labels)
