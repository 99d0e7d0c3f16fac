"""Months without a flow: trimmed at either end of a record, and refused or filled inside it."""

from dataclasses import replace

import numpy as np

from nile.basin.dates import month_label
from nile.basin.monthly import MonthlyFlows
from nile.basin.reading import Doubt, Reading
from nile.basin.schema import MAX_MONTHS
from nile.errors import InputError
from nile.tables.table import rows_in_words
from nile.units import Floats

_TELLING_SHARE = 0.1
"""A month with less than this share of the mean flow says little about the year's wetness."""


def _span(first: int, last: int) -> str:
    return month_label(first) if first == last else f"{month_label(first)} to {month_label(last)}"


def common_span(records: list[MonthlyFlows], reading: Reading, notes: list[str]) -> list[MonthlyFlows]:
    """From the first January that every inflow has, to the last month that every inflow has."""
    source, traces = records[0].series.table.source, records[0].series.calendar.trace_labels
    for flows in records:
        if flows.series.calendar.trace_labels != traces:
            raise InputError(f"{flows.place}: has other traces than {records[0].place}")
    first, last = min(int(each.months[0]) for each in records), max(int(each.months[-1]) for each in records)
    if reading.years:
        if np.ptp(records[0].first_months):
            raise InputError(f"{source}: years cannot be chosen, since its traces start in different years")
        first_year, last_year = reading.years
        if not first // 12 <= first_year <= last_year <= last // 12:
            wanted = f"{first_year} to {last_year}"
            raise InputError(f"{source}: runs from {_span(first, last)}, so it lacks some of the years {wanted}")
        first, last = max(first, 12 * first_year), min(last, 12 * last_year + 11)
    months = np.arange(first, last + 1)
    is_known = np.all([~np.isnan(each.between(first, last).flows_m3s).all(axis=0) for each in records], axis=0)
    januaries = months[(months % 12 == 0) & is_known]
    start, end = (int(januaries[0]), int(months[is_known][-1])) if len(januaries) else (0, -1)
    if not 12 <= end - start + 1 <= MAX_MONTHS:
        length = f"{end - start + 1:,} months{' from its first January' if start != first else ''}"
        raise InputError(f"{source}: the record has {length}, but needs from 12 to {MAX_MONTHS:,}")
    if start > first:
        notes.append(f"Left out, to start in the first January that has every flow: {_span(first, start - 1)}.")
    if end < last:
        notes.append(f"Left out, since some flow is missing: {_span(end + 1, last)}.")
    return [each.between(start, end) for each in records]


def without_gaps(flows: MonthlyFlows, reading: Reading, notes: list[str]) -> MonthlyFlows:
    """A gap is filled if the reading says so, and is otherwise a doubt."""
    gaps = np.isnan(flows.flows_m3s)
    if not gaps.any():
        return flows
    trace, month = np.argwhere(gaps)[0]
    first, count = month_label(flows.first_months[trace] + month), int(gaps.sum())
    if not reading.fill_gaps:
        listed = flows.rows[gaps & (flows.rows > 0)]
        beside = flows.rows[trace, month - 1] if month else flows.rows[trace].max()
        rows = rows_in_words(listed) if len(listed) else f"{'after' if month else 'before'} row {beside}"
        hint = (
            f" A cell may be empty{flows.series.table.hint_for_empty}."
            if len(listed) and flows.series.table.sheet
            else ""
        )
        more = f" and {count - 1:,} more months" if count > 1 else ""
        raise Doubt(
            f"{flows.place}, {rows}: there is a gap, with no whole flow for {first}{more}.{hint} "
            "Supply it, choose other years, or say fill_gaps",
            {"fill_gaps": True},
        )
    amount = "1 missing month was" if count == 1 else f"{count:,} missing months were"
    notes.append(f"{amount} filled for {flows.inflow}, the first being {first}.")
    return replace(flows, flows_m3s=_filled(flows))


def _filled(flows: MonthlyFlows) -> Floats:
    """Each gap gets its month's mean, times a wetness that runs straight between the known months on either side."""
    filled, known = flows.flows_m3s.copy(), ~np.isnan(flows.flows_m3s)
    if not all(known[:, month::12].any() for month in range(12)) or not known.any(axis=1).all():
        raise InputError(f"{flows.place}: too little is known to fill its gaps")
    months = np.arange(filled.shape[1])
    means_m3s = np.array([np.nanmean(filled[:, month::12]) for month in range(12)])[months % 12]
    for trace, is_known in zip(filled, known, strict=True):
        telling = is_known & (means_m3s > _TELLING_SHARE * means_m3s.mean())
        wetness = np.interp(months, months[telling], trace[telling] / means_m3s[telling]) if telling.any() else 1
        trace[~is_known] = (means_m3s * wetness)[~is_known]
    return filled
