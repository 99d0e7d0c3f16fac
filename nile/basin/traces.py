"""The rows of an inflow file, put in order as unbroken traces that start in January."""

import numpy as np

from nile.basin.dates import distinct_cells, month_label
from nile.basin.schema import MAX_MONTHS
from nile.errors import InputError
from nile.tables.table import Table, quoted
from nile.units import Integers


def rows_by_trace(table: Table, trace_heading: str | None, months: Integers) -> Integers:
    """The table's rows by trace and month."""
    traces, labels = np.zeros(len(table), dtype=np.int64), [""]
    if trace_heading:
        traces, labels = distinct_cells(table, trace_heading)
        if "" in labels:
            raise table.error(int((traces == labels.index("")).argmax()), trace_heading, "is empty")

    def error(row: int, cause: str) -> InputError:
        trace = f", trace {quoted(labels[traces[row]])}" if trace_heading else ""
        return InputError(f"{table.source}: row {table.row_numbers[row]}{trace}: {cause}")

    order = np.lexsort((months, traces))
    for step in np.flatnonzero((np.diff(months[order]) != 1) & (np.diff(traces[order]) == 0))[:1]:
        before, row = order[step : step + 2]
        if months[before] == months[row]:
            hint = "give one row a month" + ("" if trace_heading else ", and a trace column for several futures")
            raise error(row, f"{month_label(months[row])} is in row {table.row_numbers[before]} already; {hint}")
        missing = _span(months[before] + 1, months[row] - 1)
        raise error(row, f"there is a gap before {month_label(months[row])}, with no row for {missing}")
    lengths = np.bincount(traces)
    usual = np.bincount(lengths)[lengths].argmax()
    for trace in np.flatnonzero(lengths != lengths[usual])[:1]:
        cause = f"ends after {lengths[trace]:,} months, but trace {quoted(labels[usual])} has {lengths[usual]:,}"
        raise error(order[lengths[: trace + 1].sum() - 1], f"{cause}; traces must be equally long")
    rows = order.reshape(len(labels), -1)
    for row in rows[months[rows[:, 0]] % 12 != months[rows[0, 0]] % 12, 0][:1]:
        cause = f"starts in {month_label(months[row])}, but the first trace in {month_label(months[rows[0, 0]])}"
        raise error(row, f"{cause}; traces must start in the same month of the year")
    return rows


def _span(first: int, last: int) -> str:
    return month_label(first) if first == last else f"{month_label(first)} to {month_label(last)}"


def from_january(table: Table, rows: Integers, months: Integers, notes: list[str]) -> Integers:
    start = int(months[rows[0, 0]])
    skipped = -start % 12
    kept = rows[:, skipped:]
    if not 12 <= kept.shape[1] <= MAX_MONTHS:
        length = f"{kept.shape[1]:,} months{' from its first January' if skipped else ''}"
        raise InputError(f"{table.source}: the record has {length}, but needs from 12 to {MAX_MONTHS:,}")
    if skipped:
        others = ", and the same months of the other traces" if len(rows) > 1 else ""
        notes.append(f"The simulation starts in January, so it leaves out {_span(start, start + skipped - 1)}{others}.")
    return kept
