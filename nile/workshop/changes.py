"""Checked changes to a workshop, each within the transaction of a seat that may make it."""

from collections.abc import Mapping, Sequence
from typing import Any

from nile.basin.scenario import Scenario, StoredScenario
from nile.basin.schema import Basin
from nile.basin.stresses import stress_named
from nile.decisions.bargaining import stakes_on
from nile.errors import InputError
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.fronts.schema import FrontFile
from nile.language import _, listed
from nile.simulation.summary import describe
from nile.workshop.agenda import countries_of, stored_fronts
from nile.workshop.amendment import WorkingCopy
from nile.workshop.documents import MOST_FINALISTS, Ballot, Finding, Position, Room, SearchResult, Unsent
from nile.workshop.files import countries_with_work, scenarios_in_use, stored_scenario
from nile.workshop.passphrase import Passphrase
from nile.workshop.store import Documents


def basin_of(documents: Documents) -> Basin:
    return documents.get(StoredScenario, documents.get(Room).scenario).basin


def check_seat(documents: Documents, country: str) -> None:
    if country not in (countries := documents.get(Room).countries):
        raise InputError(f"There is no delegation {country}; there are {', '.join(countries)}")


def _check_fit(documents: Documents, scenario: Scenario) -> None:
    """Whether the room's policies run on this scenario, and its countries can still bargain on what they chose."""
    room, before = documents.get(Room), basin_of(documents)
    if {(part.kind, part.name) for part in before.parts} - {(part.kind, part.name) for part in scenario.basin.parts}:
        try:
            for front in (*stored_fronts(documents, room), rule_front("draft", room.draft)):
                simulator_for(front, scenario)
        except InputError as error:
            raise InputError(_("{error}. Start a new workshop on this basin", error=error)) from error
    offered = {(each.country, each.name) for each in describe(scenario.basin)}
    for stake in describe(before, list(room.weights)):
        if (stake.country, stake.name) not in offered:
            raise InputError(
                _("This basin lacks “{title}”, which {country} bargains on", title=stake.title, country=stake.country)
            )


def arrange_room(documents: Documents, changes: Mapping[str, Any]) -> None:
    """A new step starts on its first page. A stress or a rule that does not fit the basin is refused."""
    if "step" in changes:
        changes = {"page": 0, **changes}
    room = documents.get(Room).changed(**changes)
    if "stress" in changes:
        stress_named(basin_of(documents), room.stress)
    for which, name in (("baseline", NO_AGREEMENT), ("draft", "draft")):
        if which in changes:
            simulator_for(rule_front(name, getattr(room, which)), documents.scenario(room.scenario))
    documents.put(room)


def store_front(documents: Documents, front: Front, stem: str) -> str:
    """For all to see. Returns its name: `stem` and a number. A workshop's policies never change."""
    room = documents.get(Room)
    simulator_for(front, documents.scenario(room.scenario))
    name = room.free_name(stem)
    documents.put(FrontFile.of(front), name)
    documents.put(room.changed(fronts=(*room.fronts, name)))
    return name


def shortlist_policy(documents: Documents, policy: str) -> None:
    room = documents.get(Room)
    shortlist = list(dict.fromkeys([*room.shortlist, policy]))
    if len(shortlist) > MOST_FINALISTS:
        raise InputError(_("The shortlist holds {most} policies. Take one off first", most=MOST_FINALISTS))
    documents.put(room.changed(shortlist=shortlist, on_show=policy))


def shortlist_the_draft(documents: Documents) -> str:
    room = documents.get(Room)
    same = [
        policy
        for front in stored_fronts(documents, room)
        if front.holds_rules and front.name != NO_AGREEMENT
        for row, policy in enumerate(front.policies)
        if front.rule(row).clauses == room.draft.clauses
    ]
    same.sort(key=lambda policy: policy not in room.shortlist)
    policy = same[0] if same else store_front(documents, rule_front("draft", room.draft), "draft")
    shortlist_policy(documents, policy)
    return policy


def adopt_scenario(documents: Documents, scenario: Scenario) -> None:
    stored, name = stored_scenario(scenario)
    room, countries = documents.get(Room), countries_of(scenario.basin)
    if countries != room.countries and (countries_with_work(documents) or room.rounds):
        raise InputError(
            _(
                "This basin's parties are {parties}, but the workshop has links, positions or votes for the "
                "seats of {seats}. Start a new workshop on it",
                parties=listed(countries),
                seats=listed(room.countries),
            )
        )
    _check_fit(documents, scenario)
    if room.scenario not in scenarios_in_use(documents):
        documents.delete(StoredScenario, room.scenario)
    documents.put(stored, name)
    documents.put(room.changed(scenario=name, countries=countries))


def reweighed_stakes(documents: Documents, country: str, name: str, share: float) -> dict[str, float]:
    """The country's weights, once one has this share and the others divide the rest."""
    stakes = stakes_on(basin_of(documents), documents.get(Room).weights)
    others = {each.name: weight for each, weight in stakes.items() if each.country == country}
    order = list(others)
    if others.pop(name, None) is None:
        raise InputError(f"{country} does not bargain on {name}")
    total = sum(others.values())
    rest = {each: (1 - share) * (weight / total if total else 1 / len(others)) for each, weight in others.items()}
    return {each: rest.get(each, share) for each in order}


def cast_ballot(
    documents: Documents,
    country: str,
    round_number: int,
    voter: str,
    approved: Sequence[str],
    dissent: str,
    replace: bool,
) -> None:
    room = documents.get(Room)
    if not room.is_voting or round_number != len(room.rounds):
        raise InputError(_("This round is closed, so the ballot was not counted"))
    if not set(approved) <= set(room.rounds[-1].finalists):
        raise InputError(_("Only this round's finalists can be approved"))
    if not voter.strip():
        raise InputError(_("Give your name, so that your ballot is kept apart from your colleagues'"))
    content = {
        "round": round_number,
        "country": country,
        "voter": voter,
        "approved": approved,
        "dissent": dissent,
    }
    ballot = Ballot.checked(content, "The ballot")
    if documents.find(Ballot, ballot.key) and not replace:
        raise InputError(_("A ballot under this name is in already. Replace it, or use another name"))
    documents.put(ballot, ballot.key)


def forget_private_work(documents: Documents, country: str) -> None:
    check_seat(documents, country)
    position = documents.find(Position, country) or Position()
    kept = position.public()
    if kept.red_lines != position.red_lines:
        documents.delete(Finding, "")
        for name in documents.names(SearchResult):
            documents.delete(SearchResult, name)
    documents.delete(Passphrase, country)
    documents.delete(WorkingCopy, country)
    for name, unsent in documents.all(Unsent).items():
        if unsent.country == country:
            documents.put(unsent.changed(note=""), name)
    documents.put(
        Position(
            red_lines=kept.red_lines,
            notes=kept.notes,
            lines_revealed=bool(kept.red_lines),
            notes_revealed=bool(kept.notes),
        ),
        country,
    )
