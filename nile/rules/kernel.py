"""A layout of clauses, compiled against a basin and run."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nile.basin.arrays import NO_REQUEST, Records, River
from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.compiled import kernel, spliced
from nile.errors import InputError
from nile.language import _
from nile.rules.clause import ACTS, ASKED, DUE, SILENT, Clause, Site, Stage, net_inflow_m3s
from nile.rules.layout import SHARED_ROWS, first_columns, first_rows
from nile.rules.rule import KINDS
from nile.units import MONTH_SECONDS, Floats

_CLAUSE = np.dtype([(name, "i8") for name in ("kind", "other", "column", "row")] + [("settings", "i8", 2)])
_DAM = np.dtype([("node", "i8"), ("stages", "i8", len(Stage) + 1)])
_RELEASE, _USUAL, _CLAUSE_COUNT = range(SHARED_ROWS)
_USUAL_STAGE, _LEAST_STAGE, _EXTRA_STAGE, _ONWARD_STAGE, _END = (*map(int, list(Stage)[:4]), len(Stage))


class CompiledRule(NamedTuple):
    clauses: Records
    """By dam, upstream first, and then by stage."""
    dams: Records
    """Each with where its stages start among the clauses."""


def compile_rule(
    basin: Basin, layout: Sequence[Clause], dams: Mapping[str, Dam], only: Collection[str] | None = None
) -> CompiledRule:
    """`dams` gives the basin's dam for each name in the clauses. A clause that needs a dam not among them is idle."""
    columns, rows, nodes = first_columns(layout), first_rows(layout), basin.network.index
    usable = [
        index for index, clause in enumerate(layout) if {clause.dam, clause.other_dam or clause.dam} <= dams.keys()
    ]
    clauses: list[tuple[Any, ...]] = []
    ruled = []
    for dam in basin.dams:
        own = [index for index in usable if dams[layout[index].dam].name == dam.name]
        if not (own if only is None else dam.name in only):
            continue
        starts = [len(clauses) + sum(layout[index].stage < stage for index in own) for stage in range(_END + 1)]
        ruled.append((nodes[dam.name], starts))
        for index in sorted(own, key=lambda index: layout[index].stage):
            clause = layout[index]
            other = dams[clause.other_dam] if clause.other_dam else None
            if misfit := clause.misfit(dam, other) or _misplaced(basin, clause, dam, other):
                raise InputError(
                    _("{clause} at {dam}: {problem}", clause=_(clause.title), dam=dam.label, problem=misfit)
                )
            kind = list(KINDS).index(clause.kind)
            clauses.append((kind, nodes[(other or dam).name], columns[index], rows[index], clause.settings))
    return CompiledRule(np.array(clauses, _CLAUSE), np.array(ruled, _DAM))


def _misplaced(basin: Basin, clause: Clause, dam: Dam, other: Dam | None) -> str | None:
    """Water runs downhill: help goes to a dam below, and is passed on from one above."""
    if other is None:
        return None
    upper, lower = (other, dam) if clause.stage == Stage.ONWARD else (dam, other)
    return (
        None
        if lower in basin.network.below(upper)
        else _("{lower} does not lie below {upper}", lower=lower.label, upper=upper.label)
    )


def _dispatcher(kinds: Sequence[type[Clause]]) -> Callable[..., None]:
    """One kernel that runs any of these kinds, by its place among them, on every lane that has the clause."""
    ask = kinds[0].ask

    @kernel
    def run_first(kind: int, site: Site, terms: Floats, memory: Floats, so_far_m3s: Floats) -> None:
        own_terms = terms[1:]
        for lane in range(len(so_far_m3s)):
            memory[DUE, lane] = 0.0
            memory[ASKED, lane] = ask(site, own_terms, memory, lane, so_far_m3s[lane]) if terms[0, lane] else SILENT

    if len(kinds) == 1:
        return run_first
    run_others = _dispatcher(kinds[1:])

    @spliced
    def run(kind: int, site: Site, terms: Floats, memory: Floats, so_far_m3s: Floats) -> None:
        if kind == 0:
            run_first(kind, site, terms, memory, so_far_m3s)
        else:
            run_others(kind - 1, site, terms, memory, so_far_m3s)

    return run


_run_clause = _dispatcher(list(KINDS.values()))


@kernel
def act(rule: CompiledRule, river: River, nodes: Records, month: int, parameters: Floats, memory: Floats) -> None:
    """Set the request of every dam that the rule is about."""
    lanes, months_into_year = memory.shape[1], (month + 12 - river.first_season) % 12
    seconds, last_seconds, seconds_left = MONTH_SECONDS[month % 12], MONTH_SECONDS[(month + 11) % 12], 0.0
    for ahead in range(12 - months_into_year):
        seconds_left += MONTH_SECONDS[(month + ahead) % 12]
    for row in range(len(memory) if month == 0 else 0):
        for lane in range(lanes):
            memory[row, lane] = 0.0
    release_m3s, usual_m3s, clause_count = memory[_RELEASE], memory[_USUAL], memory[_CLAUSE_COUNT]
    for place in range(len(rule.dams)):
        stages, index = rule.dams[place].stages, rule.dams[place].node
        dam, now = river.nodes[index], nodes[index]
        calendar = (month, months_into_year, seconds, last_seconds, seconds_left)
        for lane in range(lanes):
            release_m3s[lane] = SILENT
            now.help_m3s[lane] = 0.0
            clause_count[lane] = 0.0
        for number in range(stages[_USUAL_STAGE], stages[_END]):
            clause = rule.clauses[number]
            site = Site(
                river.pieces, dam, now, nodes[clause.other], *calendar, (clause.settings[0], clause.settings[1])
            )
            terms, own = parameters[clause.column :], memory[clause.row :]
            if number == stages[_LEAST_STAGE]:
                for lane in range(lanes):
                    release_m3s[lane] = net_inflow_m3s(site, lane) if release_m3s[lane] == SILENT else release_m3s[lane]
            if number == stages[_EXTRA_STAGE]:
                for lane in range(lanes):
                    usual_m3s[lane] = release_m3s[lane]
            present = 0.0
            for lane in range(lanes):
                present = max(present, terms[0, lane])
            if not present:
                continue
            applies_in_turn = number >= stages[_ONWARD_STAGE]
            _run_clause(clause.kind, site, terms, own, release_m3s if applies_in_turn else usual_m3s)
            for lane in range(lanes):
                asked_m3s = own[ASKED, lane]
                if applies_in_turn:
                    acts = asked_m3s != SILENT and asked_m3s != release_m3s[lane]
                else:
                    acts = asked_m3s > release_m3s[lane]
                own[ACTS, lane] = 1.0 if acts else 0.0
                release_m3s[lane] = asked_m3s if acts else release_m3s[lane]
                clause_count[lane] += terms[0, lane]
        for lane in range(lanes):
            request_m3s = min(release_m3s[lane], dam.largest_request_m3s)
            now.request_m3s[lane] = request_m3s if clause_count[lane] else NO_REQUEST
            now.help_m3s[lane] = min(now.help_m3s[lane], max(0.0, release_m3s[lane] - usual_m3s[lane]))
