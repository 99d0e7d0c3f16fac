"""Inflow files: a user's monthly flows, as futures."""

from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from nile.basin.dates import month_label, months_of_columns, months_of_dates
from nile.basin.futures import Futures, mean_flows, monthly_means_m3s, repeated_means_m3s
from nile.basin.inflow_columns import (
    KEY_COLUMNS,
    UNIT_LABELS,
    Unit,
    choose_units,
    has_units_row,
    identify_columns,
    with_units_row,
)
from nile.basin.schema import Basin
from nile.basin.traces import from_january, rows_by_trace
from nile.errors import InputError
from nile.files import read_bytes
from nile.tables.reading import LIMIT_MB, read_table
from nile.tables.table import Table, normalise
from nile.tables.writing import to_csv
from nile.units import BCM, MCM, MONTH_SECONDS, Floats, Integers, yearly_bcm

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
    table = read_table(content, source, lambda key: key in KEY_COLUMNS or key.startswith(names))
    keys, catchments, units = identify_columns(table, basin)
    if has_units_row(table, keys, catchments.values()):
        units = with_units_row(table, units)
        table = table.without_first_row()
    if not len(table):
        raise InputError(f"{source}: there are no rows below the header")

    chosen_units = choose_units(table, units, unit)
    months, notes = _months(table, keys)
    given_m3s = _flows_m3s(table, chosen_units, months, basin)
    rows = rows_by_trace(table, keys.get("trace"), months)
    rows = from_january(table, rows, months, notes)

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
