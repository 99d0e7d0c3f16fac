"""Inflow files: a user's monthly flows, as futures."""

import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np
import pandas as pd

from nile.basin.dates import distinct_cells, month_label, months_of_columns, months_of_dates
from nile.basin.futures import Futures, mean_flows, monthly_means_m3s, repeated_means_m3s
from nile.basin.schema import MAX_MONTHS, Basin
from nile.errors import InputError
from nile.files import read_bytes
from nile.tables import LIMIT_MB, Table, normalise, quoted, read_table, to_csv
from nile.units import BCM, MCM, MONTH_SECONDS, Floats, Integers, yearly_bcm

Unit = Literal["m3s", "mcm", "bcm"]

UNIT_LABELS: dict[Unit, str] = {"m3s": "m³/s", "mcm": "MCM a month", "bcm": "BCM a month"}
_A_MONTH = r"((per|a)?(month|mo)1?)?"
_UNIT_SPELLINGS: dict[Unit, str] = {
    "m3s": r"(m3|cubicmet(er|re)s)(per)?(s|sec|second)1?|cms|cumecs?",
    "mcm": r"(mcm|mm3|hm3|(million|106|1e6)(m3|cubicmet(er|re)s))" + _A_MONTH,
    "bcm": r"(bcm|km3|(billion|109|1e9)(m3|cubicmet(er|re)s))" + _A_MONTH,
}
_KEY_COLUMNS = ("trace", "year", "month", "date")
_USUAL_VOLUME_RATIO = (0.67, 1.5)
_NEGLIGIBLE_BCM = 0.005
# Far above any flood, yet on the Nile below 99999, a common code for a missing value.
_LARGEST_OVER_PEAK = 10
_ALWAYS_POSSIBLE_M3S = 50_000


def load_inflows(path: str | Path, basin: Basin, unit: Unit | None = None) -> Futures:
    return parse_inflows(read_bytes(Path(path), LIMIT_MB), str(path), basin, unit)


def parse_inflows(content: bytes, source: str, basin: Basin, unit: Unit | None = None) -> Futures:
    """`unit` is that of the columns whose header names none."""
    if unit is not None and unit not in UNIT_LABELS:
        raise InputError(f"{source}: unknown unit {unit!r}; choose from {', '.join(UNIT_LABELS)}")
    names = tuple(normalise(inflow.name) for inflow in basin.inflows)
    table = read_table(content, source, lambda key: key in _KEY_COLUMNS or key.startswith(names))
    keys, catchments, units = _identify_columns(table, basin)
    if _has_units_row(table, keys, catchments.values()):
        units = _with_units_row(table, units)
        table = table.without_first_row()
    if not len(table):
        raise InputError(f"{source}: there are no rows below the header")

    chosen_units = _choose_units(table, units, unit)
    months, notes = _months(table, keys)
    given_m3s = _flows_m3s(table, chosen_units, months, basin)
    rows = _rows_by_trace(table, keys.get("trace"), months)
    rows = _from_january(table, rows, months, notes)

    flows_m3s = np.tile(repeated_means_m3s(basin, rows.shape[1]), (len(rows), 1, 1))
    flows_m3s[..., list(catchments)] = given_m3s[rows]
    if left_out := [inflow.name for index, inflow in enumerate(basin.inflows) if index not in catchments]:
        notes.append(f"No column for {', '.join(left_out)}: the basin's monthly means are used.")
    notes += _volume_notes(flows_m3s, basin, {index: chosen_units[heading] for index, heading in catchments.items()})
    given = tuple(inflow.name if index in catchments else None for index, inflow in enumerate(basin.inflows))
    name = PureWindowsPath(source).name  # It splits at both kinds of slash.
    label = f"{len(rows):,} traces of {name}" if len(rows) > 1 else f"the record {name}"
    return Futures.recorded(flows_m3s, int(months[rows[0, 0]]) // 12, label, tuple(notes), given)


def template_csv(basin: Basin) -> str:
    """An inflow file to fill in, holding the basin's monthly means."""
    months = np.arange(basin.horizon_months)
    calendar = pd.DataFrame({"year": basin.first_year + months // 12, "month": months % 12 + 1})
    flows = pd.DataFrame(mean_flows(basin).flows_m3s[0], columns=[inflow.name for inflow in basin.inflows])
    return to_csv(pd.concat([calendar, flows], axis="columns"))


def _unit_named(text: str) -> Unit | None:
    return next((unit for unit, spelling in _UNIT_SPELLINGS.items() if re.fullmatch(spelling, text)), None)


def _identify_columns(table: Table, basin: Basin) -> tuple[dict[str, str], dict[int, str], dict[str, Unit | None]]:
    """Headings by key column, headings by the index of their catchment, and the unit that each of those names."""
    names = [normalise(inflow.name) for inflow in basin.inflows]
    known = ", ".join(inflow.name for inflow in basin.inflows)
    keys: dict[str, str] = {}
    catchments: dict[int, str] = {}
    units: dict[str, Unit | None] = {}
    for position, heading in enumerate(table.headings):
        key = normalise(heading)
        if key in _KEY_COLUMNS:
            keys[key] = heading
            continue
        if position == 0 and key in ("", "unnamed0"):  # The index that pandas and R write.
            keys["index"] = heading
            continue
        endings = {index: key.removeprefix(name) for index, name in enumerate(names) if key.startswith(name)}
        fitting = [index for index, ending in endings.items() if not ending or _unit_named(ending)]
        if not fitting:
            column = f"column {quoted(heading)}" if heading else "column without a name"
            raise InputError(
                f"{table.source}: unknown {'unit or name in ' if endings else ''}{column}. The known columns are "
                f"{', '.join(_KEY_COLUMNS)}, {known}; a catchment may be followed by m³/s, MCM or BCM"
            )
        index = min(fitting, key=lambda index: (len(endings[index]), basin.inflows[index].name != heading))
        if index in catchments:
            both = f"{quoted(catchments[index])} and {quoted(heading)}"
            raise InputError(f"{table.source}: columns {both} are both {basin.inflows[index].name}")
        catchments[index], units[heading] = heading, _unit_named(endings[index])
    if not catchments:
        raise InputError(f"{table.source}: no column is a catchment; the known ones are {known}")
    return keys, catchments, units


def _has_units_row(table: Table, keys: dict[str, str], headings: Iterable[str]) -> bool:
    """A first row with neither a date nor a flow in it."""
    if not len(table):
        return False
    has_date = any(re.search(r"\d", table.cells(heading)[0]) for key, heading in keys.items() if key != "index")
    return not has_date and not any(re.fullmatch(r"[\d\s.,eE+-]*\d\s*", table.cells(name)[0][:40]) for name in headings)


def _with_units_row(table: Table, units: dict[str, Unit | None]) -> dict[str, Unit | None]:
    merged = dict(units)
    for heading, in_heading in units.items():
        if text := normalise(table.cells(heading)[0]):
            if (in_row := _unit_named(text)) is None:
                raise table.error(0, heading, "is an unknown unit; use m³/s, MCM or BCM")
            if in_heading not in (None, in_row):
                raise table.error(0, heading, "is not the unit that the heading names")
            merged[heading] = in_row
    return merged


def _choose_units(table: Table, stated: dict[str, Unit | None], asked: Unit | None) -> dict[str, Unit]:
    for heading, unit in stated.items():
        if unit and asked and unit != asked:
            conflict = f"is in {UNIT_LABELS[unit]}, but {UNIT_LABELS[asked]} was chosen"
            raise InputError(f"{table.source}: column {quoted(heading)} {conflict}")
    return {heading: unit or asked or "m3s" for heading, unit in stated.items()}


def _months(table: Table, keys: dict[str, str]) -> tuple[Integers, list[str]]:
    if "year" in keys and "month" in keys:
        months = months_of_columns(table, keys["year"], keys["month"])
        if "date" in keys and (differs := months_of_dates(table, keys["date"])[0] != months).any():
            row = int(differs.argmax())
            raise table.error(row, keys["date"], f"disagrees with the year and month, {month_label(months[row])}")
        return months, []
    if "date" in keys:
        return months_of_dates(table, keys["date"])
    for key in ("month", "index"):
        first = table.cells(keys[key])[0].strip() if key in keys else ""
        if len(first) >= len("Jan-27") and not first.isalpha():  # Whole dates, not months alone or row numbers.
            return months_of_dates(table, keys[key])
    raise InputError(f"{table.source}: needs the columns year and month, or a column date")


def _flows_m3s(table: Table, units: dict[str, Unit], months: Integers, basin: Basin) -> Floats:
    headings = list(units)
    flows_m3s = table.numbers(headings)
    for column, unit in enumerate(units.values()):
        if unit != "m3s":
            with np.errstate(over="ignore"):
                flows_m3s[:, column] *= (MCM if unit == "mcm" else BCM) / MONTH_SECONDS[months % 12]
    largest_m3s = max(_LARGEST_OVER_PEAK * repeated_means_m3s(basin, 12).sum(axis=1).max(), _ALWAYS_POSSIBLE_M3S)
    for row, column in np.argwhere((flows_m3s < 0) | (flows_m3s > largest_m3s))[:1]:
        if flows_m3s[row, column] < 0:
            raise table.error(row, headings[column], "is negative; a flow must be 0 or more")
        cause = f"{UNIT_LABELS[units[headings[column]]]} is above the limit of {largest_m3s:,.0f} m³/s; check the unit"
        raise table.error(row, headings[column], cause)
    return flows_m3s + 0.0  # So that -0.0 gives the same fingerprint as 0.


def _rows_by_trace(table: Table, trace_heading: str | None, months: Integers) -> Integers:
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


def _from_january(table: Table, rows: Integers, months: Integers, notes: list[str]) -> Integers:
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


def _volume_notes(flows_m3s: Floats, basin: Basin, units: dict[int, Unit]) -> list[str]:
    volumes_bcm, usual_bcm = yearly_bcm(monthly_means_m3s(flows_m3s).T), yearly_bcm(repeated_means_m3s(basin, 12).T)
    least, most = _USUAL_VOLUME_RATIO
    return [
        f"{basin.inflows[index].name} brings {volumes_bcm[index]:,.2f} BCM a year, against the basin's "
        f"{usual_bcm[index]:,.2f}. It was read as {UNIT_LABELS[unit]}: is that the right unit?"
        for index, unit in sorted(units.items())
        if not least * usual_bcm[index] <= volumes_bcm[index] <= most * usual_bcm[index]
        and abs(volumes_bcm[index] - usual_bcm[index]) > _NEGLIGIBLE_BCM
    ]
