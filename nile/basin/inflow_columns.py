"""Which catchment and which unit each column of an inflow file stands for."""

import re
from collections.abc import Iterable
from typing import Literal

from nile.basin.schema import Basin
from nile.errors import InputError
from nile.tables.table import Table, normalise, quoted

Unit = Literal["m3s", "mcm", "bcm"]

UNIT_LABELS: dict[Unit, str] = {"m3s": "m³/s", "mcm": "MCM a month", "bcm": "BCM a month"}
_A_MONTH = r"((per|a)?(month|mo)1?)?"
_UNIT_SPELLINGS: dict[Unit, str] = {
    "m3s": r"(m3|cubicmet(er|re)s)(per)?(s|sec|second)1?|cms|cumecs?",
    "mcm": r"(mcm|mm3|hm3|(million|106|1e6)(m3|cubicmet(er|re)s))" + _A_MONTH,
    "bcm": r"(bcm|km3|(billion|109|1e9)(m3|cubicmet(er|re)s))" + _A_MONTH,
}
KEY_COLUMNS = ("trace", "year", "month", "date")


def _unit_named(text: str) -> Unit | None:
    return next((unit for unit, spelling in _UNIT_SPELLINGS.items() if re.fullmatch(spelling, text)), None)


def identify_columns(table: Table, basin: Basin) -> tuple[dict[str, str], dict[int, str], dict[str, Unit | None]]:
    """Headings by key column, headings by the index of their catchment, and the unit that each of those names."""
    names = [normalise(inflow.name) for inflow in basin.inflows]
    known = ", ".join(inflow.name for inflow in basin.inflows)
    keys: dict[str, str] = {}
    catchments: dict[int, str] = {}
    units: dict[str, Unit | None] = {}
    for position, heading in enumerate(table.headings):
        key = normalise(heading)
        if key in KEY_COLUMNS:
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
                f"{', '.join(KEY_COLUMNS)}, {known}; a catchment may be followed by m³/s, MCM or BCM"
            )
        index = min(fitting, key=lambda index: (len(endings[index]), basin.inflows[index].name != heading))
        if index in catchments:
            both = f"{quoted(catchments[index])} and {quoted(heading)}"
            raise InputError(f"{table.source}: columns {both} are both {basin.inflows[index].name}")
        catchments[index], units[heading] = heading, _unit_named(endings[index])
    if not catchments:
        raise InputError(f"{table.source}: no column is a catchment; the known ones are {known}")
    return keys, catchments, units


def has_units_row(table: Table, keys: dict[str, str], headings: Iterable[str]) -> bool:
    """A first row with neither a date nor a flow in it."""
    if not len(table):
        return False
    has_date = any(re.search(r"\d", table.cells(heading)[0]) for key, heading in keys.items() if key != "index")
    return not has_date and not any(re.fullmatch(r"[\d\s.,eE+-]*\d\s*", table.cells(name)[0][:40]) for name in headings)


def with_units_row(table: Table, units: dict[str, Unit | None]) -> dict[str, Unit | None]:
    merged = dict(units)
    for heading, in_heading in units.items():
        if text := normalise(table.cells(heading)[0]):
            if (in_row := _unit_named(text)) is None:
                raise table.error(0, heading, "is an unknown unit; use m³/s, MCM or BCM")
            if in_heading not in (None, in_row):
                raise table.error(0, heading, "is not the unit that the heading names")
            merged[heading] = in_row
    return merged


def choose_units(table: Table, stated: dict[str, Unit | None], asked: Unit | None) -> dict[str, Unit]:
    for heading, unit in stated.items():
        if unit and asked and unit != asked:
            conflict = f"is in {UNIT_LABELS[unit]}, but {UNIT_LABELS[asked]} was chosen"
            raise InputError(f"{table.source}: column {quoted(heading)} {conflict}")
    return {heading: unit or asked or "m3s" for heading, unit in stated.items()}
