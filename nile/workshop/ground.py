"""Common ground: worked out once from all red lines and all searches, of which the room is shown a safe part.

What a search towards the lines finds would outline them. So it is stored apart from the room's fronts, and a policy
moves over only when it is chosen to be shown.
"""

import re
import secrets
import threading
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from nile.basin.scenario import StoredScenario
from nile.decisions.bargaining import propose, weighted
from nile.decisions.deals import is_deal, steps_gained
from nile.decisions.limits import as_limits, within
from nile.decisions.nearest import MOST_NEAREST, nearest_to_a_deal, nearest_to_the_lines
from nile.decisions.overlap import MOST_SHOWN, overlap, spread, well_inside
from nile.decisions.picks import scaled_costs
from nile.documents import digest
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT
from nile.fronts.schema import FrontFile
from nile.language import _, in_english, listed
from nile.simulation.month import MODEL_VERSION
from nile.simulation.summary import describe
from nile.workshop.agenda import Agenda, stored_fronts
from nile.workshop.documents import GROUND_STEP, PROPOSALS_STEP, Finding, Position, Room, SearchResult, lines_in_force
from nile.workshop.minutes import Choice, Count, Figures, Topic
from nile.workshop.store import Documents, Store

_TOPICS: dict[int, Topic] = {GROUND_STEP: "common-ground", PROPOSALS_STEP: "proposals"}
_FINDING = threading.Lock()  # a room's screens all ask at once


@dataclass(frozen=True)
class _Question:
    """All that a finding depends on."""

    room: Room
    positions: dict[str, Position]

    @classmethod
    def stored(cls, documents: Documents) -> Self:
        return cls(documents.get(Room), documents.all(Position))

    @property
    def digest(self) -> str:
        room = self.room.model_dump_json(include={"scenario", "fronts", "baseline", "stakes", "searches"})
        lines = {name: (each.red_lines, each.lines_revealed) for name, each in self.positions.items() if each.red_lines}
        return digest(room, repr(lines), str(MODEL_VERSION))


def current_finding(store: Store, simulated: Collection | None) -> Finding:
    """It goes into the minutes if the room is at a step that shows it."""
    with _FINDING:
        while True:
            with store.transaction() as documents:
                question, finding = _Question.stored(documents), documents.find(Finding)
            if behind := [country for country, each in question.positions.items() if each.lines_left_behind]:
                raise InputError(
                    _(
                        "The private red lines of {countries} stayed behind when this workshop was exported. Each sets "
                        "its lines again, or the facilitator resets its seat. The record has what the room saw",
                        countries=listed(behind),
                    )
                )
            topic = _TOPICS.get(question.room.step)
            if finding is None or finding.question != question.digest:
                _find(store, finding, simulated)
            elif topic is None or topic in finding.minuted:
                return finding
            else:
                with store.transaction(writing=True) as documents:
                    if documents.find(Finding) == finding:
                        documents.add_minute(finding.minute(topic))
                        documents.put(finding.changed(minuted=(*finding.minuted, topic)))


@in_english()
def _find(store: Store, before: Finding | None, simulated: Collection | None) -> None:
    """It simulates outside any transaction, and stores nothing if the question has changed meanwhile."""
    with store.transaction() as documents:
        question = _Question.stored(documents)
        fronts = stored_fronts(documents, question.room, simulated)
        scenario = documents.get(StoredScenario, question.room.scenario).scenario()
        stored = {name: each.front(name) for name, each in documents.all(SearchResult).items()}
    public = Collection.of(fronts, scenario)
    searches = {name: evaluate(front, scenario) for name, front in stored.items()}
    everything = Collection(scenario, public.fronts | searches)
    table = everything.table.drop(_repeats(list(public.fronts.values()), list(searches.values())))
    agenda = Agenda(question.room, everything)
    objectives, positions = public.objectives.values(), question.positions
    lines = lines_in_force(positions, objectives)
    private = lines_in_force({name: each for name, each in positions.items() if not each.lines_revealed}, objectives)
    alone, stakes = table.loc[[NO_AGREEMENT], agenda.names].iloc[0], agenda.stakes
    deals = is_deal(steps_gained(table, alone, weighted(stakes)))
    seed = before.seed if before else secrets.randbits(128)
    found = overlap(table, lines)
    acceptable, acceptable_deals = found.acceptable, int(deals[found.acceptable].sum())
    if acceptable and not acceptable_deals and deals.any():
        found = overlap(table[deals], lines)
    safe = well_inside(table, acceptable, private, deals, seed)

    proposals = propose(table.loc[safe], alone, stakes) if deals[safe].any() else []
    nearest: dict[str, tuple[str, ...]] = {}
    if not acceptable_deals:
        known = public.table.index  # a search's own would crowd against the lines
        among = known[deals[known]] if acceptable or deals[known].any() else known
        nearest = nearest_to_the_lines(table, list(among), lines, private, alone, stakes, seed)
    if not proposals:
        others = [policy for policy in safe if policy != NO_AGREEMENT] or safe
        count_left = max(1, MOST_NEAREST - 1 - len(nearest))
        nearest = dict.fromkeys(nearest_to_a_deal(table.loc[others], alone, stakes, count_left), ()) | nearest
    proposed = [*(str(each.policy) for each in proposals), *nearest]
    # Those that the room has seen come before new ones, so that asking again shows little more.
    first = [*proposed, *(before.shown if before else ())]
    shown = spread(_points(table, agenda).loc[safe], first, MOST_SHOWN)

    room, new_fronts, names = _brought_over(question.room, searches, shown)
    figures = Figures.of(table.loc[list(dict.fromkeys([NO_AGREEMENT, *proposed]))].rename(names), agenda.objectives)
    count = Count(
        acceptable=len(acceptable),
        policies=len(table),
        with_red_lines=tuple(country for country, each in question.positions.items() if each.red_lines),
    )
    added = _added_by_latest(searches, everything)
    finding = Finding(
        question=replace(question, room=room).digest,
        seed=seed,
        count=count,
        deals=acceptable_deals,
        searched=count.changed(acceptable=len(within(added, as_limits(lines))), policies=len(added))
        if searches
        else None,
        shown=tuple(names.get(policy, policy) for policy in shown),
        proposed=agenda.minute(
            "proposals",
            figures=figures,
            count=count,
            weights={objective.name: weight for objective, weight in agenda.stakes.items()},
            proposals={
                each.method: Choice(policy=names.get(str(each.policy), str(each.policy)), note=each.note)
                for each in proposals
            },
            nearest={names.get(policy, policy): crossed for policy, crossed in nearest.items()},
        ),
        conflicts=tuple(found.conflicts),
        alone={country: tuple(ends.items()) for country, ends in found.alone.items()},
        shared=tuple(found.shared.items()),
    )
    usual = describe(scenario.basin, scenario.basin.objective_names)  # a search's own would name the lines
    new_fronts = [evaluate(replace(front, objectives=usual), scenario) for front in new_fronts]
    with store.transaction(writing=True) as documents:
        latest = _Question.stored(documents)
        if latest.digest != question.digest:
            return
        for front in new_fronts:
            documents.put(FrontFile.of(front), front.name)
        for name, front in searches.items():
            if front is not stored[name]:
                documents.put(SearchResult.of(front), name)
        documents.put(latest.room.changed(fronts=room.fronts))
        documents.put(finding)


def _added_by_latest(searches: Mapping[str, Front], everything: Collection) -> pd.DataFrame:
    """Those of its policies that have moved over to the room since still count as its own."""
    given = [front for name, front in everything.fronts.items() if not re.fullmatch(r"search ?\d+", name)]
    latest = everything.table[everything.table["front"] == max(searches, default=None)]
    return latest.drop(_repeats(given, list(searches.values())), errors="ignore")


def _repeats(public: Sequence[Front], searches: Sequence[Front]) -> list[str]:
    """The searches' policies that they started from, or that have moved over."""
    forms = {front.holds_rules for front in searches}
    seen = {each for front in public if front.holds_rules in forms for each in _contents(front)}
    repeats = []
    for front in searches:
        for policy, content in zip(front.policies, _contents(front), strict=True):
            if content in seen:
                repeats.append(policy)
            seen.add(content)
    return repeats


def _contents(front: Front) -> list[Hashable]:
    """One for each policy, and the same in whichever front it is. A rule's row depends on its neighbours."""
    if front.holds_rules:
        return [frozenset(Counter(front.rule(row).clauses).items()) for row in range(len(front))]
    return [row.tobytes() for row in front.parameters]


def _points(table: pd.DataFrame, agenda: Agenda) -> pd.DataFrame:
    """Being written counts as a difference, so that a rule that could be signed is among those shown."""
    written = [float(agenda.policies.fronts[name].holds_rules) for name in table["front"]]
    return scaled_costs(table, agenda.objectives).assign(written=written)


def _brought_over(
    room: Room, searches: Mapping[str, Front], shown: Sequence[str]
) -> tuple[Room, list[Front], dict[str, str]]:
    """The room with new fronts of just the shown policies, those fronts, and the policies' new names."""
    fronts: list[Front] = []
    names: dict[str, str] = {}
    for search in searches.values():
        if policies := [policy for policy in shown if policy in search.policies]:
            name, rows = room.free_name("search"), [search.row(policy) for policy in policies]
            if search.holds_rules:  # its form holds clauses of the rules that stay unseen
                front = Front.of_rules(name, [search.rule(row) for row in rows])
            else:
                front = Front(name, (), {}, search.form, search.parameters[rows])
            room = room.changed(fronts=(*room.fronts, front.name))
            fronts.append(front)
            names |= dict(zip(policies, front.policies, strict=True))
    return room, fronts, names
