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

from nile.decisions.bargaining import Proposal, propose, weighted
from nile.decisions.deals import is_deal, steps_gained
from nile.decisions.limits import RedLines, as_limits, within
from nile.decisions.nearest import MOST_NEAREST, nearest_to_a_deal, nearest_to_the_lines
from nile.decisions.overlap import MOST_SHOWN, Overlap, overlap, spread, well_inside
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
from nile.workshop.documents import (
    GROUND_STEP,
    PROPOSALS_STEP,
    Finding,
    Position,
    Room,
    SearchResult,
    countries_with_lines_left_behind,
    lines_in_force,
    private_lines,
)
from nile.workshop.minutes import Choice, Count, Figures, Topic
from nile.workshop.store import Documents, Store

_TOPICS: dict[int, Topic] = {GROUND_STEP: "common-ground", PROPOSALS_STEP: "proposals"}
_FINDING = threading.Lock()  # a room's screens all ask at once


@dataclass(frozen=True)
class _Inputs:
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


@dataclass(frozen=True)
class _Selection:
    """What the red lines leave of all policies, under the names that they have before any moves over to the room."""

    acceptable: int
    deals: int
    """Among the acceptable policies."""
    overlap: Overlap
    """Of the deals alone, if some policies are acceptable but no deal is."""
    safe: list[str]
    """Acceptable, and far enough from the private lines not to outline them."""
    proposals: list[Proposal]
    nearest: dict[str, tuple[str, ...]]
    """Each with the countries whose lines it crosses."""

    @property
    def proposed(self) -> list[str]:
        return [*(str(each.policy) for each in self.proposals), *self.nearest]


def current_finding(store: Store, simulated: Collection | None) -> Finding:
    """It goes into the minutes if the room is at a step that shows it."""
    with _FINDING:
        while True:
            with store.transaction() as documents:
                inputs, finding = _Inputs.stored(documents), documents.find(Finding)
            if behind := countries_with_lines_left_behind(inputs.positions):
                raise InputError(
                    _(
                        "The private red lines of {countries} stayed behind when this workshop was exported. Each sets "
                        "its lines again, or the facilitator resets its seat. The record has what the room saw",
                        countries=listed(behind),
                    )
                )
            topic = _TOPICS.get(inputs.room.step)
            if finding is None or finding.question != inputs.digest:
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
    """It simulates outside any transaction, and stores nothing if the inputs have changed meanwhile."""
    with store.transaction() as documents:
        inputs = _Inputs.stored(documents)
        fronts = stored_fronts(documents, inputs.room, simulated)
        scenario = documents.scenario(inputs.room.scenario)
        stored = {name: each.front(name) for name, each in documents.all(SearchResult).items()}
    public = Collection.of(fronts, scenario)
    searches = {name: evaluate(front, scenario) for name, front in stored.items()}
    everything = Collection(scenario, public.fronts | searches)
    table = everything.table.drop(_repeats(list(public.fronts.values()), list(searches.values())))
    agenda = Agenda(inputs.room, everything)
    lines = lines_in_force(inputs.positions, public.objectives.values())
    private = private_lines(inputs.positions, public.objectives.values())
    seed = before.seed if before else secrets.randbits(128)
    chosen = _select(table, public.table.index, agenda, lines, private, seed)
    # Those that the room has seen come before new ones, so that asking again shows little more.
    first = [*chosen.proposed, *(before.shown if before else ())]
    shown = spread(_points(table, agenda).loc[chosen.safe], first, MOST_SHOWN)

    room, new_fronts, names = _brought_over(inputs.room, searches, shown)
    compared = list(dict.fromkeys([NO_AGREEMENT, *chosen.proposed]))
    figures = Figures.of(table.loc[compared].rename(names), agenda.objectives)
    count = Count(
        acceptable=chosen.acceptable,
        policies=len(table),
        with_red_lines=tuple(country for country, each in inputs.positions.items() if each.red_lines),
    )
    added = _added_by_latest(searches, everything)
    searched = count.changed(acceptable=len(within(added, as_limits(lines))), policies=len(added))
    finding = Finding(
        question=replace(inputs, room=room).digest,
        seed=seed,
        count=count,
        deals=chosen.deals,
        searched=searched if searches else None,
        shown=tuple(names.get(policy, policy) for policy in shown),
        proposed=agenda.minute(
            "proposals",
            figures=figures,
            count=count,
            weights={objective.name: weight for objective, weight in agenda.stakes.items()},
            proposals={
                each.method: Choice(policy=names.get(str(each.policy), str(each.policy)), note=each.note)
                for each in chosen.proposals
            },
            nearest={names.get(policy, policy): crossed for policy, crossed in chosen.nearest.items()},
        ),
        conflicts=tuple(chosen.overlap.conflicts),
        alone={country: tuple(ends.items()) for country, ends in chosen.overlap.alone.items()},
        shared=tuple(chosen.overlap.shared.items()),
    )
    usual = describe(scenario.basin, scenario.basin.objective_names)  # a search's own would name the lines
    new_fronts = [evaluate(replace(front, objectives=usual), scenario) for front in new_fronts]
    with store.transaction(writing=True) as documents:
        latest = _Inputs.stored(documents)
        if latest.digest != inputs.digest:
            return
        for front in new_fronts:
            documents.put(FrontFile.of(front), front.name)
        for name, front in searches.items():
            if front is not stored[name]:
                documents.put(SearchResult.of(front), name)
        documents.put(latest.room.changed(fronts=room.fronts))
        documents.put(finding)


def _select(
    table: pd.DataFrame, public: pd.Index, agenda: Agenda, lines: RedLines, private: RedLines, seed: int
) -> _Selection:
    """`public` are the table's policies that the room has already."""
    baseline, stakes = table.loc[[NO_AGREEMENT], agenda.names].iloc[0], agenda.stakes
    deals = is_deal(steps_gained(table, baseline, weighted(stakes)))
    found = overlap(table, lines)
    acceptable, acceptable_deals = found.acceptable, int(deals[found.acceptable].sum())
    if acceptable and not acceptable_deals and deals.any():
        found = overlap(table[deals], lines)
    safe = well_inside(table, acceptable, private, deals, seed)

    proposals = propose(table.loc[safe], baseline, stakes) if deals[safe].any() else []
    nearest: dict[str, tuple[str, ...]] = {}
    if not acceptable_deals:
        # A search's own policies would crowd against the lines.
        among = public[deals[public]] if acceptable or deals[public].any() else public
        nearest = nearest_to_the_lines(table, list(among), lines, private, baseline, stakes, seed)
    if not proposals:
        others = [policy for policy in safe if policy != NO_AGREEMENT] or safe
        count_left = max(1, MOST_NEAREST - 1 - len(nearest))
        nearest = dict.fromkeys(nearest_to_a_deal(table.loc[others], baseline, stakes, count_left), ()) | nearest
    return _Selection(
        acceptable=len(acceptable),
        deals=acceptable_deals,
        overlap=found,
        safe=safe,
        proposals=proposals,
        nearest=nearest,
    )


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
