"""Rules as rows of parameters, so that many can run side by side.

A layout is a list of clauses that stand for their kind, dams and sizes. For each of them a row holds 1 if the rule
has such a clause and 0 if not, and then that clause's numbers. Rows are never stored.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from nile.rules.clause import OWN, Clause
from nile.rules.rule import Rule
from nile.units import Floats

SHARED_ROWS = 3
"""Of the memory, before the clauses' own."""
_Slot = tuple[str, int]


def _slots(clauses: Sequence[Clause]) -> list[_Slot]:
    """Each clause's shape, and how many of that shape came before it."""
    seen, slots = Counter[str](), []
    for clause in clauses:
        shape = clause.shape
        slots.append((shape, seen[shape]))
        seen[shape] += 1
    return slots


def layout_of(rules: Sequence[Rule]) -> list[Clause]:
    """The shortest that holds all these rules, with their clauses in their own order where they agree on one."""
    examples: dict[_Slot, Clause] = {}
    earlier: dict[_Slot, set[_Slot]] = {}
    for rule in rules:
        slots = _slots(rule.clauses)
        for slot, clause in zip(slots, rule.clauses, strict=True):
            examples.setdefault(slot, clause)
            earlier.setdefault(slot, set())
        for first, second in pairwise(slots):
            if first not in earlier[second] and second not in earlier[first]:
                for slot, before in earlier.items():
                    if slot == second or second in before:
                        before |= {first, *earlier[first]}
    return [examples[slot] for slot in sorted(examples, key=lambda slot: len(earlier[slot]))]


def first_columns(layout: Sequence[Clause]) -> list[int]:
    """Where each clause's parameters start, and then their number."""
    return [0, *accumulate(1 + len(clause.numbers) for clause in layout)]


def first_rows(layout: Sequence[Clause]) -> list[int]:
    """Where each clause's memory starts, and then its size."""
    return list(accumulate((OWN + clause.own_rows for clause in layout), initial=SHARED_ROWS))


def parameters_of(rules: Sequence[Rule], layout: Sequence[Clause]) -> Floats:
    """One row for each rule. Raises KeyError if the layout has no place for a clause."""
    starts = dict(zip(_slots(layout), first_columns(layout), strict=False))
    parameters = np.tile([number for clause in layout for number in (0.0, *clause.numbers)], (len(rules), 1))
    for row, rule in zip(parameters, rules, strict=True):
        for slot, clause in zip(_slots(rule.clauses), rule.clauses, strict=True):
            numbers = [1.0, *clause.numbers]
            row[starts[slot] : starts[slot] + len(numbers)] = numbers
    return parameters


def extremes_of(parameters: Floats, layout: Sequence[Clause]) -> list[Clause]:
    """Each clause with the lowest terms that any row gives it, and with the highest. If these fit a basin, all do."""
    extremes = []
    for clause, (start, stop) in zip(layout, pairwise(first_columns(layout)), strict=True):
        terms = parameters[parameters[:, start] != 0, start + 1 : stop]
        if len(terms):
            extremes += [clause.with_numbers(numbers.tolist()) for numbers in (terms.min(axis=0), terms.max(axis=0))]
    return extremes


def rule_of(row: Floats, layout: Sequence[Clause]) -> Rule:
    starts, values = first_columns(layout), row.tolist()
    clauses = [
        clause.with_numbers(values[start + 1 : stop])
        for clause, start, stop in zip(layout, starts, starts[1:], strict=False)
        if values[start]
    ]
    return Rule.checked({"clauses": clauses}, "rule")
