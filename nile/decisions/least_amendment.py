"""The smallest amendment to a written rule that meets every red line.

Amendments are bred on a few futures, and the best of each generation are checked on all. It is a search with a fixed
effort, so a smaller amendment may exist, and so may one where it finds none.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from math import ceil, floor
from typing import TypeVar

import numpy as np
import pandas as pd

from nile.basin.scenario import Scenario
from nile.decisions.drafting import added
from nile.decisions.limits import RedLines
from nile.decisions.new_clauses import NewClauses
from nile.decisions.overlap import LEAST_MARGIN, MOST_MARGIN, secret_draw
from nile.decisions.terms import Entry, check_fit, terms_entered_as
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front, Progress
from nile.fronts.rule_space import RuleSpace
from nile.objective import Objective, signs
from nile.rules.clause import Clause, Stage
from nile.rules.rule import MAX_CLAUSES, Rule
from nile.units import Floats

MOST_CHANGES = 8
"""A changed term is one change, and a clause or a row that comes or goes is two."""
_GENERATIONS, _CHILDREN, _PARENTS, _CHECKED = 12, 110, 12, 10
_FEW_FUTURES, _DRAWS = 16, 12
_STRIDES = (1, 2, 3, 5, 8, 13, 20)
_ADD_BELOW, _CROSS_BELOW, _REVISIT_BELOW, _RESHAPE_ABOVE = 0.15, 0.35, 0.75, 0.95
"""One draw from 0 to 1 chooses how a child is made. To revisit is to edit a clause that is changed already."""
_NARROW = 0.25
"""Of a margin. To keep this much of it is worth any number of changes, and to keep all of it is worth one."""

Item = TypeVar("Item")


def secret_margins(private: Collection[Objective], policies: pd.DataFrame, seed: int) -> dict[Objective, float]:
    """How far inside each private line to aim: a secret share of the spread of the middle half of these policies."""
    margins = {}
    for each in private:
        spread = policies[each.name].quantile(0.75) - policies[each.name].quantile(0.25)
        share = LEAST_MARGIN + secret_draw(each, seed) * (MOST_MARGIN - LEAST_MARGIN)
        margins[each] = float(share * max(spread, each.noticeable / LEAST_MARGIN))
    return margins


@dataclass(frozen=True)
class _Candidate:
    kept: tuple[Clause | None, ...]
    """In place of each of the draft's clauses."""
    new: tuple[Clause, ...] = ()

    @property
    def places(self) -> tuple[Clause | None, ...]:
        return (*self.kept, *self.new)

    def put(self, place: int, clause: Clause | None) -> "_Candidate":
        places = [*self.places[:place], clause, *self.places[place + 1 :]]
        return _Candidate(tuple(places[: len(self.kept)]), tuple(filter(None, places[len(self.kept) :])))

    def rule(self) -> Rule:
        rule = Rule.checked({"clauses": [clause for clause in self.kept if clause]}, "The draft")
        for clause in self.new:
            rule = added(rule, clause)
        return rule


def _terms(clause: Clause) -> list[tuple[str, list[int]]]:
    """Each with its places among the clause's numbers. Twelve months' values, or a table's, move as one."""
    names = [name for name, _ in clause.terms]
    return [(name, list(places)) for name, places in groupby(range(len(names)), lambda place: names[place])]


class _Edits:
    """The ways to change a draft, all in round figures, and how large each is."""

    def __init__(self, draft: Rule, scenario: Scenario, random: np.random.Generator) -> None:
        self.start = _Candidate(draft.clauses)
        self._new_clauses, self._random = NewClauses(scenario), random
        self._moved, self._size_at = cache(self._moved_term), cache(self._size_of_change)
        space = RuleSpace(scenario)
        rows = space.tidy(space.space.draw(_DRAWS, random))
        rows[:, space.switches] = 1
        ruled = {clause.dam for clause in draft.clauses if clause.stage == Stage.USUAL}
        self._additions = [
            clause
            for clause in dict.fromkeys(clause for rule in space.rules(rows) for clause in rule.clauses)
            if (clause.stage != Stage.USUAL or clause.dam not in ruled) and self._fits(clause)
        ]

    def _fits(self, clause: Clause) -> bool:
        try:
            check_fit(clause, self._new_clauses.basin)
        except InputError:
            return False
        return True

    def _step(self, clause: Clause, name: str) -> float:
        is_whole = any(term == name and isinstance(value, int) for term, value in clause.terms) and name != "percent"
        return 1 if is_whole else self._new_clauses.step(clause, name)

    def _moved_term(self, clause: Clause, term: int, stride: int) -> Clause | None:
        """With one term so many round steps higher. None if that is no valid clause."""
        name, places = _terms(clause)[term]
        step, numbers = self._step(clause, name), clause.numbers
        for place in places:
            steps = round(numbers[place] / step, 6)
            numbers[place] = round(((floor(steps) if stride > 0 else ceil(steps)) + stride) * step, 9)
        try:
            moved = clause.with_numbers(numbers)
        except InputError:
            return None
        return moved if self._fits(moved) else None

    def _size_of_change(self, old: Clause, new: Clause | None) -> tuple[int, float]:
        """The number of changes, and the steps by which the terms move."""
        if new is None:
            return 2, 0
        rows = abs(len(_terms(new)) - len(_terms(old)))  # a row has two terms, and comes last
        before, after = old.numbers, new.numbers
        moves = [
            max(abs(after[place] - before[place]) for place in places) / self._step(old, name)
            for name, places in _terms(old)
        ]
        return rows + len([move for move in moves if move > 0]), sum(moves)

    def size(self, candidate: _Candidate) -> float:
        """The number of changes, and as a fraction how far the terms move."""
        pairs = zip(self.start.kept, candidate.kept, strict=True)
        sizes = [self._size_at(old, new) for old, new in pairs if old is not new]
        steps = sum(steps for _, steps in sizes)
        return 2 * len(candidate.new) + sum(count for count, _ in sizes) + steps / (steps + 10)

    def _with_rows(self, clause: Clause) -> Iterator[Clause]:
        for term in terms_entered_as(type(clause), Entry.ROWS):
            with suppress(InputError):
                yield self._new_clauses.with_row(clause, term)

    def first_generation(self) -> list[_Candidate]:
        """Single changes, which a long draft has too many of to try all."""
        found = [replace(self.start, new=(clause,)) for clause in self._additions]
        for place, clause in enumerate(filter(None, self.start.kept)):
            strides = [sign * stride for stride in _STRIDES for sign in (-1, 1)]
            moved = (self._moved(clause, term, stride) for term in range(len(_terms(clause))) for stride in strides)
            found += [self.start.put(place, each) for each in (None, *self._with_rows(clause), *filter(None, moved))]
        return [found[index] for index in self._random.permutation(len(found))[: 4 * _CHILDREN]]

    def _one_of(self, items: Sequence[Item]) -> Item:
        return items[int(self._random.integers(len(items)))]

    def child(self, parents: Sequence[_Candidate]) -> _Candidate:
        """A parent with one more clause, crossed with another, with a row more or a clause fewer, or a term moved."""
        parent, draw = self._one_of(parents), self._random.random()
        present = [place for place, clause in enumerate(parent.places) if clause]
        if draw < _ADD_BELOW or not present:
            return replace(parent, new=(*parent.new, self._one_of(self._additions))) if self._additions else parent
        if draw < _CROSS_BELOW:
            mate = self._one_of(parents)
            triples = zip(self.start.kept, parent.kept, mate.kept, strict=True)
            kept = tuple(own if other == old else other for old, own, other in triples)
            return _Candidate(kept, tuple(dict.fromkeys((*parent.new, *mate.new))))
        touched = [place for place in present if parent.places[place] not in self.start.kept]
        place = self._one_of(touched if touched and draw < _REVISIT_BELOW else present)
        clause = parent.places[place]
        assert clause is not None
        if draw > _RESHAPE_ABOVE:
            return parent.put(place, next(self._with_rows(clause), None))
        if not (terms := _terms(clause)):
            return parent
        stride = self._one_of(_STRIDES[:5]) * self._one_of((-1, 1))
        return parent.put(place, self._moved(clause, self._one_of(range(len(terms))), stride) or clause)

    def smaller(self, candidate: _Candidate) -> Iterator[_Candidate]:
        """With one change undone, or taken a little way back."""
        for place, clause in enumerate(candidate.places):
            old = self.start.kept[place] if place < len(candidate.kept) else None
            if clause == old:
                continue
            yield candidate.put(place, old)
            if old is None or clause is None:
                continue
            before, after = old.numbers, clause.numbers
            for term, (_, places) in enumerate(_terms(old)):
                if gap := sum(before[each] - after[each] for each in places):
                    undone = [before[each] if each in places else number for each, number in enumerate(after)]
                    with suppress(InputError):
                        yield candidate.put(place, clause.with_numbers(undone))
                    for stride in _STRIDES[:3]:
                        yield candidate.put(place, self._moved(clause, term, stride if gap > 0 else -stride) or clause)


class _Slack:
    """On some futures: how far inside each line a candidate is, and then its interests. More is better."""

    def __init__(self, lines: RedLines, interests: Sequence[Objective], scenario: Scenario) -> None:
        self._objectives, self._scenario = (*lines, *interests), scenario
        self._ends = np.array([*lines.values(), *[0] * len(interests)]) * signs(self._objectives)
        self.known: dict[_Candidate, Floats] = {}

    def measure(self, candidates: Sequence[_Candidate]) -> None:
        if fresh := [each for each in dict.fromkeys(candidates) if each not in self.known]:
            front = Front.of_rules("amended", [each.rule() for each in fresh])
            names = list(dict.fromkeys(each.name for each in self._objectives))
            costs = evaluate(front, self._scenario, names).costs(self._objectives)
            self.known.update(zip(fresh, self._ends - costs, strict=True))


def least_amendment(
    draft: Rule,
    scenario: Scenario,
    lines: RedLines,
    margins: dict[Objective, float],
    seed: int,
    interests: Sequence[Objective] = (),
    progress: Progress = lambda share: None,
) -> Rule | None:
    """The draft itself if it meets the lines, and None if no amendment is found that does.

    It keeps the `margins` inside their lines as far as it can, since the very smallest would lie on one. A few words
    that cost one of the `interests` dearly are no small change.
    """
    if not lines:
        return draft
    start, exact = _Candidate(draft.clauses), _Slack(lines, interests, scenario)
    exact.measure([start])
    at_start, interests_at_start = np.split(exact.known[start], [len(lines)])
    if (at_start >= 0).all():
        return draft
    random = np.random.default_rng(seed)
    edits = _Edits(draft, scenario, random)
    few = replace(scenario, futures=scenario.futures.subset(0, _FEW_FUTURES))
    rough = _Slack(lines, interests, few) if len(scenario.futures) > _FEW_FUTURES else exact
    rough.measure([start])
    wanted = np.array([margins.get(each, 0.0) for each in lines])
    # A line that the draft keeps narrowly is no reason to change more.
    wanted = np.where(at_start >= 0, np.minimum(wanted, at_start * random.uniform(0.3, 0.6, len(lines))), wanted)
    scale = np.maximum(np.abs(at_start), [each.noticeable for each in lines])
    size, noticeable = cache(edits.size), np.array([max(each.noticeable, 1e-9) for each in interests])

    def meets_the_lines(candidate: _Candidate) -> bool:
        return bool((exact.known[candidate][: len(lines)] >= 0).all())

    def rank(candidate: _Candidate, measured: Floats) -> tuple[bool, float]:
        """Whether it crosses a line, and then its cost. The least is the best."""
        slack = measured[: len(lines)]
        if (slack < 0).any():
            return True, float(np.log1p(np.maximum(wanted * _NARROW - slack, 0) / scale).sum()) + 0.02 * size(candidate)
        kept = np.divide(slack, wanted, out=np.ones(len(lines)), where=wanted > 0)
        exposed = (kept < _NARROW).sum() + np.maximum(1 - kept / _NARROW, 0).sum()
        # In noticeable differences, of which a hundred weigh as much as four or five changes.
        lost = np.maximum((interests_at_start - measured[len(lines) :]) / noticeable - 1, 0).sum()
        return False, float(MOST_CHANGES * exposed + 1.5 * (kept < 1).sum() + np.log1p(lost) + size(candidate))

    def best_checked() -> _Candidate:
        return min(exact.known, key=lambda each: rank(each, exact.known[each]))

    def ranked() -> list[_Candidate]:
        """The few futures are taken to err as they do for the best that has been checked."""
        rough.measure([best := best_checked()])
        error = exact.known[best] - rough.known[best]
        return sorted(rough.known, key=lambda each: rank(each, exact.known.get(each, rough.known[each] + error)))

    def allowed(candidates: Sequence[_Candidate]) -> list[_Candidate]:
        return [each for each in candidates if size(each) < MOST_CHANGES + 1 and len(each.places) <= MAX_CLAUSES]

    children = edits.first_generation()
    for generation in range(_GENERATIONS):
        rough.measure(allowed(children))
        exact.measure([each for each in ranked() if each not in exact.known][:_CHECKED])
        parents = _varied(ranked(), start)
        children = [*edits.smaller(parents[0]), *(edits.child(parents) for _ in range(_CHILDREN))]
        progress((generation + 1) / (_GENERATIONS + 1))
    best = start
    while (better := best_checked()) != best:
        best = better
        if not meets_the_lines(best):
            break
        exact.measure(list(edits.smaller(best)))
    return best.rule() if meets_the_lines(best) else None


def _varied(ranked: Sequence[_Candidate], start: _Candidate) -> list[_Candidate]:
    """The best, but at most two that touch the same clauses, so that one idea does not crowd out the rest."""
    chosen: dict[object, list[_Candidate]] = {}
    for each in ranked:
        touched = tuple(new != old for new, old in zip(each.kept, start.kept, strict=True))
        alike = chosen.setdefault((touched, frozenset((clause.kind, clause.dam) for clause in each.new)), [])
        if len(alike) < 2:
            alike.append(each)
        if sum(map(len, chosen.values())) == _PARENTS:
            break
    return [each for alike in chosen.values() for each in alike]
