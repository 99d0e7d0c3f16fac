"""Fronts from EMA Workbench's tables."""

import re

import numpy as np

from nile.basin.files import load_basin
from nile.errors import InputError
from nile.fronts.front import Front, Origin
from nile.fronts.schema import MAX_POLICIES
from nile.policies.wirings import published_rbf_form
from nile.simulation.summary import describe
from nile.tables.reading import read_table
from nile.tables.table import Table, normalise

_OBJECTIVES = ("egypt_deficit_bcm", "had_low_fraction", "sudan_deficit_bcm", "ethiopia_energy_twh")
_PUBLISHED_COLUMNS = ("egypt_irr", "egypt_low_had", "sudan_irr", "ethiopia_hydro")
_OBJECTIVE_OF = {
    normalise(column): name
    for columns in (_OBJECTIVES, _PUBLISHED_COLUMNS)
    for column, name in zip(columns, _OBJECTIVES, strict=True)
}


def is_from_workbench(table: Table) -> bool:
    return any(normalise(heading) in ("v0", *map(normalise, _PUBLISHED_COLUMNS)) for heading in table.headings)


def parse_table(content: bytes, source: str, name: str) -> Front:
    table = read_table(content, source, lambda heading: heading == "v0" or heading in _OBJECTIVE_OF)
    if not 1 <= len(table) <= MAX_POLICIES:
        raise InputError(f"{source}: has {len(table):,} policies, but a front holds from 1 to {MAX_POLICIES:,}")
    headings = {normalise(heading): heading for heading in table.headings}
    recorded = {_OBJECTIVE_OF[key]: heading for key, heading in headings.items() if key in _OBJECTIVE_OF}
    values = dict(zip(recorded, table.numbers(list(recorded.values())).T.copy(), strict=True)) if recorded else {}
    basin = load_basin("sari-2022")
    objectives, form = describe(basin, basin.objective_names), published_rbf_form(basin)
    found = [key for key in headings if re.fullmatch(r"v\d+", key)]
    if not found:
        return Front(name, objectives, values)
    levers = [f"v{index}" for index in range(form.parameter_count)]
    if odd := next((key for key in (*levers, *found) if (key in levers) != (key in found)), None):
        raise InputError(f"{source}: column {odd} is {'missing' if odd in levers else 'unknown'}; expected v0 to v163")
    parameters = table.numbers([headings[lever] for lever in levers])
    if len(outside := np.argwhere(np.abs(parameters) > 1 + 1e-9)):
        row, column = outside[0]
        raise InputError(f"{source}: policy {row}, column v{column}: {parameters[row, column]:g} is outside -1 to 1")
    return Front(name, objectives, values, form, np.ascontiguousarray(parameters), origin=Origin(algorithm="imported"))
