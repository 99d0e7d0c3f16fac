"""Fronts that are nothing but objective values: from Borg, MOEA Framework, morl-baselines or `nile evaluate`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from nile.basin.files import load_basin, shipped_basins
from nile.basin.schema import Basin
from nile.environments.catalogue import BENCHMARKS
from nile.errors import ArgumentError, InputError
from nile.fronts.front import Front
from nile.fronts.schema import MAX_POLICIES
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.tables.reading import read_table, text_of
from nile.tables.table import Table, is_number, normalise, quoted
from nile.units import Floats

SETS = (".set", ".ref", ".pf")
_MOST_UNMAPPED = 10
_COUNT = re.compile(r"(?i)#\s*(?:NumberOf)?(variables|objectives)\s*=\s*(\d{1,6})")
_REWARD = re.compile(r"objective\d+|.+return")


def known_objectives(basin: Basin, fronts: Sequence[Front]) -> dict[str, Objective]:
    """Those whose direction is known, by their normalised names."""
    rewards = [_plain(name, lower_is_better=False) for each in BENCHMARKS.values() for name in each.objectives]
    shipped = [objective for name in shipped_basins() for objective in describe(load_basin(name))]
    others = [objective for front in fronts for objective in front.objectives]
    return {normalise(each.name): each for each in (*rewards, *shipped, *describe(basin), *others)}


def _plain(name: str, lower_is_better: bool) -> Objective:
    return Objective(name=name, title=name, lower_is_better=lower_is_better, noticeable=0)


def table_of_values(content: bytes, source: str) -> Table:
    """The columns of a set have no headings, so they go by their numbers from 1."""
    if not source.lower().endswith(SETS):
        return read_table(content, source, lambda heading: bool(heading) and not heading[0].isdecimal())
    sets: list[dict[int, list[str]]] = [{}]
    lines = text_of(content, source).splitlines()
    for number, line in enumerate(lines, 1):
        if line.strip() == "#" and sets[-1]:
            sets.append({})
        elif line.strip() and not line.lstrip().startswith(("#", "//")):
            sets[-1][number] = line.split()
    filled = [rows for rows in sets if rows]
    if len(filled) != 1:
        raise InputError(f"{source}: holds {len(filled)} sets, but a front is one")
    rows, width = filled[0], len(next(iter(filled[0].values())))
    for number, cells in rows.items():
        if len(cells) != width:
            raise InputError(f"{source}: row {number} has {len(cells)} values, but the first has {width}")
    columns = [list(column) for column in zip(*rows.values(), strict=True)]
    comments = tuple(line for line in lines if line.startswith("#"))
    return Table(
        source,
        headings=tuple(map(str, range(1, width + 1))),
        columns=columns,
        row_numbers=list(rows),
        point_is_usual=True,
        titles=comments,
    )


def recorded_front(table: Table, known: Mapping[str, Objective], columns: Mapping[str, str]) -> Front:
    """`columns` gives for a heading: an objective's name, with "-" before it if the file negates it; "min" or "max";
    or nothing, to leave it out."""
    if not 1 <= len(table) <= MAX_POLICIES:
        raise InputError(f"{table.source}: has {len(table):,} policies, but a front holds from 1 to {MAX_POLICIES:,}")
    chosen = {normalise(heading): meaning.strip() for heading, meaning in columns.items()}
    is_set = table.source.lower().endswith(SETS)
    unmapped = _of_set(table, chosen) if is_set else _of_table(table, known, chosen)
    found: dict[str, tuple[Objective, Floats]] = {}
    for heading in table.headings:
        meaning = chosen.get(normalise(heading), "")
        if meaning in ("min", "max"):
            objective = _plain(f"objective_{heading}" if is_set else heading, meaning == "min")
        elif meaning:
            if normalise(meaning) not in known:
                raise InputError(f"{heading}={meaning}: no such objective; give the name of one, or min or max")
            objective = known[normalise(meaning)]
        elif heading in unmapped:
            objective = unmapped[heading]
        else:
            continue
        if objective.name in found:
            raise InputError(f"{table.source}: two columns are {objective.name}")
        sign = -1 if meaning.startswith("-") else 1
        found[objective.name] = objective, sign * table.numbers([heading])[:, 0] + 0.0
    if len(found) < 2:
        raise InputError(f"{table.source}: a front needs two or more columns of objectives")
    objectives = tuple(objective for objective, _ in found.values())
    return Front(PurePath(table.source).stem, objectives, {name: values for name, (_, values) in found.items()})


def _of_set(table: Table, chosen: Mapping[str, str]) -> dict[str, Objective]:
    """The objectives by heading, unless the user names some. These tools minimise every one."""
    if any(chosen.get(heading) for heading in table.headings):
        return {}
    counts = {match[1].lower(): int(match[2]) for title in table.titles if (match := _COUNT.fullmatch(title.strip()))}
    headings = [heading for heading in table.headings if heading not in chosen]
    variables, objectives = counts.get("variables", 0), counts.get("objectives")
    if objectives and len(headings) == len(table.headings) >= variables + objectives:
        headings = headings[variables : variables + objectives]
    elif len(headings) > _MOST_UNMAPPED:
        raise InputError(f"{table.source}: has {len(table.headings)} columns; say which are objectives, as 1=NAME")
    return {heading: _plain(f"objective_{number}", True) for number, heading in enumerate(headings, 1)}


def _of_table(table: Table, known: Mapping[str, Objective], chosen: Mapping[str, str]) -> dict[str, Objective]:
    """The objectives by heading, among the columns that the user says nothing of."""
    objectives = {}
    for heading in table.headings:
        key = normalise(heading)
        if key in chosen or key in ("", "unnamed0", "policy"):
            continue
        if key in known:
            objectives[heading] = known[key]
        elif _REWARD.fullmatch(key):  # rewards are maximised
            objectives[heading] = _plain(heading, lower_is_better=False)
        elif any(map(is_number, table.cells(heading))):
            raise ArgumentError(
                f"{table.source}: it does not say what {quoted(heading)} is. Map it with `columns` to an objective's "
                "name, to min or max, or to nothing"
            )
    return objectives
