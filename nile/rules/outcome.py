"""When a written rule's clauses applied, and whether they were met."""

from collections.abc import Mapping, Sequence

import numpy as np

from nile.rules.clause import SLACK_M3S, Clause, Conduct, Stage
from nile.units import Booleans, Floats

IDLE, APPLIED, UNMET, MET = range(4)
"""A clause is MET where it was in force, and the dam kept it without the clause having to act."""


def clause_states(
    clauses: Sequence[Clause], acts: Sequence[Booleans], due: Sequence[Floats], conduct: Mapping[str, Conduct]
) -> list[Floats]:
    """For each clause, by future and month. `acts` says where it changed the release as it stood at its turn."""
    states = []
    for index, clause in enumerate(clauses):
        if clause.dam not in conduct:
            states.append(np.full(due[index].shape, float(IDLE)))
            continue
        own, in_force = conduct[clause.dam], due[index] > 0
        for year in own.years() if clause.is_judged_by_the_year else ():
            in_force[:, year] = in_force[:, year].any(axis=1, keepdims=True) & own.has_ended(year)
        applied = acts[index].copy()
        for rival in _later_rivals(clauses, index):
            applied &= ~acts[rival]
        if clause.stage in (Stage.LEAST, Stage.EXTRA, Stage.ONWARD):  # a spill may have released more anyway
            applied &= own.release_m3s <= own.request_m3s + SLACK_M3S
        states.append(np.select([clause.is_short(own, due[index]), applied, in_force], [UNMET, APPLIED, MET]) + 0.0)
    return states


def _later_rivals(clauses: Sequence[Clause], index: int) -> list[int]:
    """The clauses of the same dam that take their turn after it, and of which only the largest counts."""
    clause = clauses[index]
    for group in ((Stage.USUAL, Stage.LEAST), (Stage.EXTRA,)):
        if clause.stage in group:
            rivals = [n for n, other in enumerate(clauses) if other.dam == clause.dam and other.stage in group]
            return [n for n in rivals if (clauses[n].stage, n) > (clause.stage, index)]
    return []
