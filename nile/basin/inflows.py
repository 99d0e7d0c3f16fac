"""Inflow files: a user's own flows, as futures."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from nile.basin import flow_doubts
from nile.basin.flow_gaps import common_span, without_gaps
from nile.basin.futures import Futures, check_future_count, mean_flows, repeated_means_m3s
from nile.basin.inflow_mapping import Column, FlowFile, check_mapping, columns_of
from nile.basin.monthly import MonthlyFlows, monthly_flows
from nile.basin.reading import UNIT_LABELS, Reading, Unit
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.files import read_bytes
from nile.language import later
from nile.tables.reading import LIMIT_MB
from nile.tables.table import is_gap, quoted
from nile.tables.writing import to_csv
from nile.units import Floats

InflowFiles = str | Path | Sequence[str | Path] | Mapping[str, str | Path]
"""One file, several, or one for each named inflow."""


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
    """One future for each trace or window. An inflow that the files lack gets the basin's monthly means."""
    notes: list[str] = []
    columns = check_mapping(columns_of(files, basin, reading, notes), basin, notes)
    records = _checked_records(columns, basin, reading, notes)
    count, months = records[0].flows_m3s.shape
    check_future_count(count, months)
    flows_m3s = np.tile(repeated_means_m3s(basin, months), (count, 1, 1))
    by_name = {each.inflow: each for each in records}
    for index, inflow in enumerate(basin.inflows):
        if inflow.name in by_name:
            flows_m3s[..., index] = by_name[inflow.name].flows_m3s
    if lacking := [inflow.name for inflow in basin.inflows if inflow.name not in by_name]:
        notes.append(
            later("No column for {rivers}: the basin's monthly means are used.").format(rivers=", ".join(lacking))
        )
    notes += flow_doubts.volume_notes(records, basin)
    given = tuple(inflow.name if inflow.name in by_name else None for inflow in basin.inflows)
    names = {file.source: PureWindowsPath(file.source).name for file in files}  # it splits at both kinds of slash
    for source, short in names.items():  # notes are stored and passed around, so they keep no folders
        notes = [note.replace(source, short) for note in notes]
    name = " and ".join(names.values())
    first_year, traces = int(records[0].first_months[0]) // 12, records[0].series.calendar.trace_labels
    if reading.window_years:
        flows_m3s, traces = _windows(flows_m3s, reading.window_years, records[0])
        label = later("{count} runs of {years} years in {file}").format(
            count=f"{len(flows_m3s):,}", years=reading.window_years, file=name
        )
    elif count > 1:
        label = later("{count} traces of {file}").format(count=f"{count:,}", file=name)
    else:
        label = later("the record {file}").format(file=name)
    return Futures.recorded(flows_m3s, first_year, label, tuple(dict.fromkeys(notes)), given, traces)


def template_csv(basin: Basin) -> str:
    """An inflow file to fill in, holding the basin's monthly means."""
    months = np.arange(basin.horizon_months)
    calendar = pd.DataFrame({"year": basin.first_year + months // 12, "month": months % 12 + 1})
    flows = pd.DataFrame(mean_flows(basin).flows_m3s[0], columns=[inflow.name for inflow in basin.inflows])
    return to_csv(pd.concat([calendar, flows], axis="columns"))


def _checked_records(columns: list[Column], basin: Basin, reading: Reading, notes: list[str]) -> list[MonthlyFlows]:
    values = [_values(column, columns) for column in columns]
    for code in reading.missing:
        if not is_gap(f"{code:.10g}") and not any((each == code).any() for each in values):
            raise InputError(f"missing={code:.10g} would have no effect, since no flow has that value")
    records = [_monthly(column, each, basin, reading) for column, each in zip(columns, values, strict=True)]
    records = common_span(records, reading, notes)
    if reading.fill_gaps and not any(np.isnan(flows.flows_m3s).any() for flows in records):
        notes.append("There were no gaps to fill.")
    records = [without_gaps(flows, reading, notes) for flows in records]
    for flows in records:
        flow_doubts.check_size(flows, basin)
    if reading.trust:
        notes.append("The figures were taken on trust, and not checked against the basin's.")
    else:
        flow_doubts.check_figures(records, basin, reading)
    return records


def _values(column: Column, used: Sequence[Column]) -> Floats:
    try:
        return column.series.values()
    except InputError:  # another column may show whether 1,234 has a decimal mark
        beside = [each.series for each in used if each.series.table is column.series.table]
        return column.series.values(tuple(heading for series in beside for heading in series.columns))


def _monthly(column: Column, values: Floats, basin: Basin, reading: Reading) -> MonthlyFlows:
    series = column.series
    if series.unit and reading.unit and series.unit != reading.unit:
        conflict = f"is in {UNIT_LABELS[series.unit]}, but {UNIT_LABELS[reading.unit]} was chosen"
        raise InputError(f"{series.table.source}: column {quoted(series.heading)} {conflict}")
    means_m3s = np.array(next(inflow.mean_m3s for inflow in basin.inflows if inflow.name == column.inflow))
    years, seasons = np.divmod(series.calendar.months + reading.shift_months, 12)
    may_be_dry = means_m3s[seasons] <= flow_doubts.DRY_SHARE * means_m3s.mean()
    values = np.where(np.isin(values, reading.missing) & ~((values == 0) & may_be_dry), np.nan, values)
    judged = values
    if reading.years:
        first_year, last_year = reading.years
        judged = np.where((years >= first_year) & (years <= last_year), values, np.nan)
    flow_doubts.check_signs(series, judged)
    if not reading.trust:
        flow_doubts.check_codes(series, judged)
    unit = series.unit or reading.unit
    flows = monthly_flows(str(column.inflow), series, values, unit or "m3s", reading.shift_months)
    if not unit:
        flow_doubts.check_unit_is_telling(series)
    if 0 in reading.missing:  # a month may well be dry, but not a year
        flows.flows_m3s[flow_doubts.in_dry_years(np.nan_to_num(flows.flows_m3s))] = np.nan
    if np.isnan(flows.flows_m3s).all():
        raise InputError(f"{flows.place}: has no whole month of flows: each cell is empty{series.table.hint_for_empty}")
    return flows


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
