"""Fronts side by side: which objectives they share, and their quality on those."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nile.basin.schema import Basin
from nile.environments.catalogue import BENCHMARKS, raw_hypervolume
from nile.errors import InputError
from nile.files import read_bytes
from nile.fronts.files import LIMIT_MB, TABLES, FrontSource, load_front
from nile.fronts.front import Front
from nile.fronts.quality import QualityScale, coverage
from nile.fronts.recorded import SETS, known_objectives, recorded_front, table_of_values
from nile.fronts.workbench import is_from_workbench
from nile.objective import Objective
from nile.tables.table import Table, normalise
from nile.units import Floats

_POSSIBLE = {
    ("_fraction",): (0, 1, "a share lies from 0 to 1"),
    ("_deficit_bcm", "_twh", "_mw", "_m3s", "_months"): (0, np.inf, "it cannot be negative. Was its sign turned?"),
}
_ROUNDING = 1e-6
COVERS = "covers "
"""Before a front's name: the share of it that another front equals or beats."""


def check_same_problem(fronts: Sequence[Front]) -> None:
    places = {front.environment or "a river" for front in fronts}
    if len(places) > 1:
        raise InputError(f"these fronts are for different problems: {', '.join(sorted(places))}")


def shared_objectives(fronts: Sequence[Front]) -> tuple[Objective, ...] | None:
    """Those that all were trained for, in whatever order. None if they differ."""
    names = {frozenset(objective.name for objective in front.objectives) for front in fronts}
    return fronts[0].objectives if len(names) == 1 and fronts[0].objectives else None


def check_recorded(front: Front) -> None:
    """Refuses values that no river can give."""
    for name, values in front.values.items():
        for endings, (lowest, highest, reason) in _POSSIBLE.items():
            impossible = (values < lowest - _ROUNDING) | (values > highest + _ROUNDING)
            if name.removesuffix("_tail").endswith(endings) and impossible.any():
                row = int(impossible.argmax())
                raise InputError(f"{front.name}: policy {row} has {values[row]:g} for {name}, but {reason}")


def load_recorded(sources: Sequence[FrontSource], basin: Basin, columns: Mapping[str, str]) -> list[Front]:
    """Fronts with the values that their files hold. `columns` maps the headings of other tools' files."""
    tables: dict[FrontSource, Table] = {}
    own: dict[FrontSource, Front] = {}
    for source in sources:
        if not isinstance(source, Front) and str(source).lower().endswith((*SETS, *TABLES)):
            table = table_of_values(read_bytes(Path(source), LIMIT_MB), str(source))
            if not is_from_workbench(table):
                tables[source] = table
                continue
        own[source] = load_front(source)
    headings = {normalise(heading) for table in tables.values() for heading in table.headings}
    for heading in columns:
        if normalise(heading) not in headings:
            raise InputError(f"no file has a column {heading} to map")
    known = known_objectives(basin, list(own.values()))
    fronts = [own[each] if each in own else recorded_front(tables[each], known, columns) for each in sources]
    check_same_problem(list(own.values()))
    for front in fronts:
        check_recorded(front)
    return fronts


def recorded_objectives(fronts: Sequence[Front], names: Sequence[str] = ()) -> tuple[Objective, ...]:
    """The named ones, or else the fewest that any front has. All fronts must hold them, and agree on what is better."""
    for front in fronts:
        if not front.values:
            raise InputError(f"{front.name}: holds no values")
    known = {each.name: each for front in reversed(fronts) for each in front.objectives}
    for name in names:
        if name not in known:
            raise InputError(f"no objective {name}; there are {', '.join(known)}")
    objectives = tuple(known[name] for name in names) or min((front.objectives for front in fronts), key=len)
    for front in fronts:
        directions = {each.name: each.lower_is_better for each in front.objectives}
        for each in objectives:
            if each.name not in front.values:
                own = ", ".join(directions)
                raise InputError(f"{front.name}: has no values for {each.name}, only for {own}. Map its columns")
            if directions.get(each.name, each.lower_is_better) != each.lower_is_better:
                raise InputError(
                    f"{front.name}: disagrees with the others on whether {each.name} is minimised. Map its columns"
                )
    return objectives


def quality_table(
    costs: Mapping[Any, Floats], objectives: Sequence[Objective], scale: QualityScale | None = None
) -> pd.DataFrame:
    """By front: size, hypervolume, epsilon and igd_plus, on the scale of all of them unless another is given."""
    scale = scale or QualityScale(list(costs.values()), objectives)
    return pd.DataFrame([vars(scale.measure(points)) for points in costs.values()], list(costs))


def coverage_table(costs: Mapping[str, Floats]) -> pd.DataFrame:
    """By front: a `COVERS` column for each of the others."""
    columns = {
        COVERS + other: [None if name == other else coverage(costs[name], costs[other]) for name in costs]
        for other in costs
    }
    return pd.DataFrame(columns, list(costs))


def benchmark_table(environment: str, returns: Mapping[str, Floats], objectives: Sequence[Objective]) -> pd.DataFrame:
    """`quality_table` of an environment's returns. A benchmark's hypervolume is in its own units, as papers give it."""
    table = quality_table({name: -points for name, points in returns.items()}, objectives)
    if environment in BENCHMARKS:
        table["hypervolume"] = [raw_hypervolume(environment, points) for points in returns.values()]
    return table
