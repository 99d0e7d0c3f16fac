"""A series of dated cells as monthly flows, by trace and month."""

from calendar import monthrange
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nile.basin.calendars import Calendar
from nile.basin.dates import month_label
from nile.basin.flow_series import Series
from nile.basin.reading import Unit
from nile.basin.schema import MAX_MONTHS
from nile.errors import InputError
from nile.tables.table import quoted
from nile.units import BCM, MCM, MONTH_SECONDS, Floats, Integers

_DAY_S = 86_400
_STRAY_MONTHS = 120
"""A few rows this far from all others have a mistyped year."""


@dataclass(frozen=True, eq=False)
class MonthlyFlows:
    """One inflow's record, by trace and month."""

    inflow: str
    series: Series
    unit: Unit
    flows_m3s: Floats
    """NaN where a month is missing or incomplete."""
    rows: Integers
    """The first of the file's rows for each, or 0."""
    first_months: Integers
    """Of each trace."""

    @property
    def place(self) -> str:
        return f"{self.series.table.source}, {quoted(self.series.heading)}"

    @property
    def months(self) -> Integers:
        """Those of the first trace."""
        return self.first_months[0] + np.arange(self.flows_m3s.shape[1])

    def between(self, first: int, last: int) -> Self:
        """Months that it lacks are missing."""
        columns = np.arange(first, last + 1) - self.first_months[0]
        inside = (columns >= 0) & (columns < self.flows_m3s.shape[1])
        columns = np.where(inside, columns, 0)
        return replace(
            self,
            flows_m3s=np.where(inside, self.flows_m3s[:, columns], np.nan),
            rows=np.where(inside, self.rows[:, columns], 0),
            first_months=self.first_months + first - self.first_months[0],
        )


def monthly_flows(inflow: str, series: Series, values: Floats, unit: Unit, shift_months: int) -> MonthlyFlows:
    """Volumes are summed over each month, and rates are averaged. `values` are the series' own, in `unit`."""
    calendar = series.calendar
    months = calendar.months + shift_months
    _check_strays(series)
    first_months = _first_months(series) + shift_months
    columns = months - first_months[calendar.traces]
    trace_count, month_count = len(first_months), int(columns.max()) + 1
    if month_count > 10 * MAX_MONTHS:
        raise InputError(
            f"{series.table.source}: the record has {month_count:,} months, but needs from 12 to {MAX_MONTHS:,}"
        )
    slots = calendar.traces * month_count + columns
    weights, expected = _days_covered(series, slots)

    def by_month(amounts: Floats) -> Floats:
        return np.bincount(slots, amounts, trace_count * month_count).astype(float).reshape(trace_count, -1)

    counts = by_month(np.ones(len(slots)))
    is_whole = counts >= by_month(expected) / np.maximum(counts, 1)
    with np.errstate(over="ignore", invalid="ignore"):
        if unit in ("mcm", "bcm"):
            seconds = MONTH_SECONDS[(first_months[0] + np.arange(month_count)) % 12]
            flows_m3s = by_month(values * ((MCM if unit == "mcm" else BCM) / seconds[columns]))
        else:
            flows_m3s = by_month(values * (weights / by_month(weights).ravel()[slots]))
            flows_m3s *= MCM / _DAY_S if unit == "mcm-day" else 1
    rows = np.zeros((trace_count, month_count), np.int64)
    rows.flat[slots[::-1]] = calendar.rows[::-1]  # backwards, so that each month's first row stays
    return MonthlyFlows(
        inflow,
        series,
        unit,
        flows_m3s=np.where(is_whole & (rows > 0), flows_m3s + 0.0, np.nan),  # the sum turns -0.0 into 0.0
        rows=rows,
        first_months=first_months,
    )


def _error(series: Series, cell: int, cause: str) -> InputError:
    calendar = series.calendar
    trace = f", trace {quoted(calendar.trace_labels[calendar.traces[cell]])}" if calendar.trace_labels else ""
    return InputError(f"{series.table.source}: row {calendar.rows[cell]}{trace}: {cause}")


def _check_strays(series: Series) -> None:
    calendar = series.calendar
    if calendar.trace_labels:
        return
    months = np.unique(calendar.months)
    runs = np.split(months, np.flatnonzero(np.diff(months) > _STRAY_MONTHS) + 1)
    stray = min(runs, key=len)
    if len(runs) > 1 and len(stray) <= 12:
        cause = f"{month_label(stray[0])} lies far from the other rows. Is its year mistyped?"
        raise _error(series, int((calendar.months == stray[0]).argmax()), cause)


def _first_months(series: Series) -> Integers:
    calendar = series.calendar
    count = max(1, len(calendar.trace_labels))
    first, last = np.full(count, calendar.months.max()), np.full(count, calendar.months.min())
    np.minimum.at(first, calendar.traces, calendar.months)
    np.maximum.at(last, calendar.traces, calendar.months)
    lengths = last - first + 1
    usual = int(np.bincount(lengths)[lengths].argmax())
    for trace in range(count):
        if lengths[trace] != lengths[usual]:
            other = quoted(calendar.trace_labels[usual])
            cause = f"ends after {lengths[trace]:,} months, but trace {other} has {lengths[usual]:,}"
            raise _error(series, _cell_at(calendar, trace, last[trace]), f"{cause}; traces must be equally long")
        if first[trace] % 12 != first[0] % 12:
            cause = f"starts in {month_label(first[trace])}, but the first trace in {month_label(first[0])}"
            raise _error(
                series, _cell_at(calendar, trace, first[trace]), f"{cause}; traces must start in the same month"
            )
    return first


def _cell_at(calendar: Calendar, trace: int, month: int) -> int:
    return int(((calendar.traces == trace) & (calendar.months == month)).argmax())


def _days_covered(series: Series, slots: Integers) -> tuple[Floats, Floats]:
    """For each cell: its weight within its month, and how many cells that month should have."""
    calendar, counts = series.calendar, np.bincount(slots)
    usual = int(np.median(counts[counts > 0]))
    days = calendar.days if usual > 1 else np.zeros_like(slots)
    order = np.lexsort((days, slots))
    repeated = (np.diff(slots[order]) == 0) & (np.diff(days[order]) == 0)
    if repeated.any():
        before, cell = order[repeated.argmax()], order[repeated.argmax() + 1]
        date = f"{days[cell] or ''} {month_label(calendar.months[cell])}".strip()
        hint = "give one row for each date"
        if not calendar.trace_labels:
            hint += ", and a trace column for several futures"
        raise _error(series, cell, f"{date} is in row {calendar.rows[before]} already; {hint}")
    if usual == 1:
        return np.ones(len(slots)), np.ones(len(slots))
    distinct, place = np.unique(calendar.months, return_inverse=True)
    lengths = np.array([monthrange(max(month // 12, 1), month % 12 + 1)[1] for month in distinct.tolist()])[place]
    if usual == 3 and counts.max() == 3:  # the last of the three runs to the month's end
        is_last = np.empty(len(slots), bool)
        is_last[order] = np.append(np.diff(slots[order]) != 0, True)
        return np.where(is_last, lengths - 20.0, 10.0), np.full(len(slots), 3.0)
    if usual < 20:
        raise InputError(
            f"{series.table.source}: has about {usual} rows a month; give one a month, three, or one a day"
        )
    if (days > lengths).any():
        cell = int((days > lengths).argmax())
        raise _error(series, cell, f"{month_label(calendar.months[cell])} has no day {days[cell]}")
    lacks_leap_day = (lengths == 29) & ~np.isin(slots, slots[days == 29])  # as some models' calendars do
    return np.ones(len(slots)), np.where(lacks_leap_day, 28.0, lengths)
