"""Inflow files: a user's own flows, as futures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from nile.basin import flow_doubts
from nile.basin.dates import month_label
from nile.basin.flow_series import rows_in_words
from nile.basin.futures import Futures, check_future_count, mean_flows, repeated_means_m3s
from nile.basin.inflow_mapping import Column, FlowFile, check_mapping, columns_of
from nile.basin.monthly import MonthlyFlows, monthly_flows
from nile.basin.reading import UNIT_LABELS, Doubt, Reading, Unit
from nile.basin.schema import MAX_MONTHS, Basin
from nile.errors import InputError
from nile.files import read_bytes
from nile.tables.reading import LIMIT_MB
from nile.tables.table import quoted
from nile.tables.writing import to_csv
from nile.units import Floats

InflowFiles = str | Path | Sequence[str | Path] | Mapping[str, str | Path]
"""One file, several, or one for each named inflow."""
_TELLING_SHARE = 0.1
"""A month with less than this share of the mean flow says little about the year's wetness."""


def load_inflows(
    files: InflowFiles | Sequence[FlowFile], basin: Basin, reading: Reading | Unit | None = None
) -> Futures:
    """`reading` says what the files do not, or just their unit."""
    if not isinstance(reading, Reading):
        reading = Reading.checked({"unit": reading}, "the inflows")
    if isinstance(files, Mapping):
        return parse_inflows([flow_file(path, inflow) for inflow, path in files.items()], basin, reading)
    listed = [files] if isinstance(files, str | Path) else files
    return parse_inflows([each if isinstance(each, FlowFile) else flow_file(each) for each in listed], basin, reading)


def flow_file(path: str | Path, inflow: str | None = None) -> FlowFile:
    return FlowFile(read_bytes(Path(path), LIMIT_MB), str(path), inflow)


def parse_inflows(files: Sequence[FlowFile], basin: Basin, reading: Reading) -> Futures:
    notes: list[str] = []
    columns = check_mapping(columns_of(files, basin, reading, notes), basin, notes)
    records = _common_span([_monthly(column, columns, reading) for column in columns], reading, notes)
    records = [_without_gaps(flows, reading, notes) for flows in records]
    for flows in records:
        flow_doubts.check_size(flows, basin)
    if not reading.trust:
        flow_doubts.check_figures(records, basin)

    count, months = records[0].flows_m3s.shape
    check_future_count(count, months)
    flows_m3s, by_name = (
        np.tile(repeated_means_m3s(basin, months), (count, 1, 1)),
        {each.inflow: each for each in records},
    )
    for index, inflow in enumerate(basin.inflows):
        if inflow.name in by_name:
            flows_m3s[..., index] = by_name[inflow.name].flows_m3s
    if lacking := [inflow.name for inflow in basin.inflows if inflow.name not in by_name]:
        notes.append(f"No column for {', '.join(lacking)}: the basin's monthly means are used.")
    notes += flow_doubts.volume_notes(records, basin)
    given = tuple(inflow.name if inflow.name in by_name else None for inflow in basin.inflows)
    names = {file.source: PureWindowsPath(file.source).name for file in files}  # it splits at both kinds of slash
    for source, short in names.items():  # notes are stored and passed around, so they keep no folders
        notes = [note.replace(source, short) for note in notes]
    name = " and ".join(names.values())
    first_year, traces = int(records[0].first_months[0]) // 12, records[0].series.calendar.trace_labels
    label = f"{count:,} traces of {name}" if count > 1 else f"the record {name}"
    if reading.window_years:
        flows_m3s, traces = _windows(flows_m3s, reading.window_years, records[0])
        label = f"{len(flows_m3s):,} runs of {reading.window_years} years in {name}"
    return Futures.recorded(flows_m3s, first_year, label, tuple(dict.fromkeys(notes)), given, traces)


def template_csv(basin: Basin) -> str:
    """An inflow file to fill in, holding the basin's monthly means."""
    months = np.arange(basin.horizon_months)
    calendar = pd.DataFrame({"year": basin.first_year + months // 12, "month": months % 12 + 1})
    flows = pd.DataFrame(mean_flows(basin).flows_m3s[0], columns=[inflow.name for inflow in basin.inflows])
    return to_csv(pd.concat([calendar, flows], axis="columns"))


def _monthly(column: Column, used: Sequence[Column], reading: Reading) -> MonthlyFlows:
    series = column.series
    if series.unit and reading.unit and series.unit != reading.unit:
        conflict = f"is in {UNIT_LABELS[series.unit]}, but {UNIT_LABELS[reading.unit]} was chosen"
        raise InputError(f"{series.table.source}: column {quoted(series.heading)} {conflict}")
    try:
        values = series.values()
    except InputError:  # another column may show whether 1,234 has a decimal mark
        values = series.values(
            tuple(name for each in used if each.series.table is series.table for name in each.series.columns)
        )
    values[np.isin(values, [code for code in reading.missing if code])] = np.nan
    years = (series.calendar.months + reading.shift_months) // 12
    judged = (
        np.where((years >= reading.years[0]) & (years <= reading.years[1]), values, np.nan) if reading.years else values
    )
    flow_doubts.check_signs(series, judged)
    if not reading.trust:
        flow_doubts.check_codes(series, judged)
    flows = monthly_flows(
        str(column.inflow), series, values, series.unit or reading.unit or "m3s", reading.shift_months
    )
    if 0 in reading.missing:  # a month may well be dry, but not a year
        flows.flows_m3s[flow_doubts.dry_years(flows.flows_m3s)] = np.nan
    if np.isnan(flows.flows_m3s).all():
        raise InputError(f"{flows.place}: has no whole month of flows: each cell is empty{series.table.hint_for_empty}")
    return flows


def _span(first: int, last: int) -> str:
    return month_label(first) if first == last else f"{month_label(first)} to {month_label(last)}"


def _common_span(records: list[MonthlyFlows], reading: Reading, notes: list[str]) -> list[MonthlyFlows]:
    """From the first January that every inflow has, to the last month that every inflow has."""
    source, traces = records[0].series.table.source, records[0].series.calendar.trace_labels
    for flows in records:
        if flows.series.calendar.trace_labels != traces:
            raise InputError(f"{flows.place}: has other traces than {records[0].place}")
    first, last = min(int(each.months[0]) for each in records), max(int(each.months[-1]) for each in records)
    if reading.years:
        if np.ptp(records[0].first_months):
            raise InputError(f"{source}: years cannot be chosen, since its traces start in different years")
        if not first // 12 <= reading.years[0] <= reading.years[1] <= last // 12:
            raise InputError(
                f"{source}: runs from {_span(first, last)}, so it lacks some of the years {reading.years[0]} to {reading.years[1]}"
            )
        first, last = max(first, 12 * reading.years[0]), min(last, 12 * reading.years[1] + 11)
    months = np.arange(first, last + 1)
    is_known = np.all([~np.isnan(each.between(first, last).flows_m3s).all(axis=0) for each in records], axis=0)
    januaries = months[(months % 12 == 0) & is_known]
    start, end = (int(januaries[0]), int(months[is_known][-1])) if len(januaries) else (0, -1)
    if not 12 <= end - start + 1 <= MAX_MONTHS:
        length = f"{end - start + 1:,} months{' from its first January' if start != first else ''}"
        raise InputError(f"{source}: the record has {length}, but needs from 12 to {MAX_MONTHS:,}")
    if start > first:
        notes.append(
            f"The simulation starts in the first January that has every flow, so it leaves out {_span(first, start - 1)}."
        )
    if end < last:
        notes.append(f"Left out, since some flow is missing: {_span(end + 1, last)}.")
    return [each.between(start, end) for each in records]


def _without_gaps(flows: MonthlyFlows, reading: Reading, notes: list[str]) -> MonthlyFlows:
    gaps = np.isnan(flows.flows_m3s)
    if not gaps.any():
        return flows
    trace, month = np.argwhere(gaps)[0]
    first, count = month_label(flows.first_months[trace] + month), int(gaps.sum())
    if not reading.fill_gaps:
        listed = flows.rows[gaps & (flows.rows > 0)]
        before = flows.rows[trace, :month]
        rows = rows_in_words(listed) if len(listed) else f"after row {before[before > 0][-1]}"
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
    notes.append(
        f"{count:,} missing month{'s were' if count > 1 else ' was'} filled for {flows.inflow}, the first being {first}."
    )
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


def _windows(flows_m3s: Floats, years: int, flows: MonthlyFlows) -> tuple[Floats, tuple[str, ...]]:
    """Every run of so many whole years, and its label."""
    count, months = flows_m3s.shape[:2]
    starts = months // 12 - years + 1
    if starts < 1:
        raise InputError(f"{flows.series.table.source}: has {months // 12} whole years, too few for runs of {years}")
    check_future_count(count * starts, 12 * years)
    runs = sliding_window_view(flows_m3s, 12 * years, axis=1)[:, ::12][:, :starts].swapaxes(2, 3)
    labels = [
        f"{trace} {first // 12 + start} to {first // 12 + start + years - 1}".strip()
        for trace, first in zip(flows.series.calendar.trace_labels or [""], flows.first_months.tolist(), strict=True)
        for start in range(starts)
    ]
    return runs.reshape(count * starts, 12 * years, -1), tuple(labels)
