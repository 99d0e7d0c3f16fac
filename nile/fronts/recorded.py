"""Fronts that are nothing but objective values: from Borg, MOEA Framework, morl-baselines or `nile evaluate`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np

from nile.basin.schema import Basin
from nile.environments.catalogue import BENCHMARKS
from nile.errors import InputError
from nile.fronts.front import Front
from nile.fronts.schema import MAX_POLICIES
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.tables.reading import read_table, text_of
from nile.tables.table import Table, is_number, normalise, quoted

SETS = (".set", ".ref", ".pf")
_MOST_UNMAPPED = 10
_REWARD = re.compile(r"objective\d+|.+return")


def known_objectives(basin: Basin, fronts: Sequence[Front]) -> dict[str, Objective]:
    """Those whose direction is known, by their normalised names."""
    rewards = [_plain(name, lower_is_better=False) for each in BENCHMARKS.values() for name in each.objectives]
    others = [objective for front in fronts for objective in front.objectives]
    return {normalise(each.name): each for each in (*rewards, *describe(basin), *others)}


def _plain(name: str, lower_is_better: bool) -> Objective:
    return Objective(name=name, title=name, lower_is_better=lower_is_better, noticeable=0)


def table_of_values(content: bytes, source: str) -> Table:
    """The columns of a set have no headings, so they go by their numbers from 1."""
    if not source.lower().endswith(SETS):
        return read_table(content, source, lambda heading: bool(heading) and not heading[0].isdecimal())
    sets: list[dict[int, list[str]]] = [{}]
    for number, line in enumerate(text_of(content, source).splitlines(), 1):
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
    return Table(source, tuple(map(str, range(1, width + 1))), columns, list(rows), point_is_usual=True)


def recorded_front(table: Table, known: Mapping[str, Objective], columns: Mapping[str, str]) -> Front:
    """`columns` gives for a heading: an objective's name, with "-" before it if the file negates it; "min" or "max";
    or nothing, to leave it out."""
    if not 1 <= len(table) <= MAX_POLICIES:
        raise InputError(f"{table.source}: has {len(table):,} policies, but a front holds from 1 to {MAX_POLICIES:,}")
    chosen = {normalise(heading): meaning.strip() for heading, meaning in columns.items()}
    is_set, is_mapped = table.source.lower().endswith(SETS), any(normalise(each) in chosen for each in table.headings)
    if is_set and not is_mapped and len(table.headings) > _MOST_UNMAPPED:
        raise InputError(f"{table.source}: has {len(table.headings)} columns; say which are objectives, as 1=NAME")
    found: dict[Objective, np.ndarray] = {}
    for heading in table.headings:
        key, sign = normalise(heading), 1
        meaning = chosen.get(key)
        if meaning == "" or (meaning is None and (key in ("", "policy") or not is_number(table.cells(heading)[0]))):
            continue
        if meaning in ("min", "max"):
            objective = _plain(f"objective_{heading}" if is_set else heading, meaning == "min")
        elif meaning is not None:
            sign = -1 if meaning.startswith("-") else 1
            if normalise(meaning) not in known:
                raise InputError(f"{heading}={meaning}: no such objective; give the name of one, or min or max")
            objective = known[normalise(meaning)]
        elif is_set:  # these tools minimise every objective
            if is_mapped:
                continue
            objective = _plain(f"objective_{heading}", lower_is_better=True)
        elif key in known:
            objective = known[key]
        elif _REWARD.fullmatch(key):  # rewards are maximised
            objective = _plain(heading, lower_is_better=False)
        else:
            raise InputError(
                f"{table.source}: it does not say what {quoted(heading)} is. Map it to an objective's name, "
                "to min or max, or to nothing"
            )
        if any(each.name == objective.name for each in found):
            raise InputError(f"{table.source}: two columns are {objective.name}")
        found[objective] = sign * table.numbers([heading])[:, 0] + 0.0
    if len(found) < 2:
        raise InputError(f"{table.source}: a front needs two or more columns of objectives")
    return Front(PurePath(table.source).stem, tuple(found), {each.name: values for each, values in found.items()})
