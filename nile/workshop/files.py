"""Starting a workshop, and taking one in or out as a single file."""

from collections.abc import Iterator, Sequence

from nile.basin.scenario import Scenario, StoredScenario
from nile.decisions.bargaining import stakes_on
from nile.decisions.in_force import in_force, worked_out
from nile.documents import digest
from nile.errors import InputError
from nile.fronts.evaluation import runs_on, simulator_for
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, load_rule, preset_rules, rule_front
from nile.fronts.schema import FrontFile
from nile.workshop.agenda import countries_of, stored_fronts
from nile.workshop.amendment import Amendment, MarginSeed, Suggestion, WorkingCopy
from nile.workshop.documents import Ballot, Finding, Link, Position, Room, SearchResult
from nile.workshop.minutes import Minute
from nile.workshop.passphrase import Passphrase
from nile.workshop.store import Documents, Row, Store, file_bytes, opened, row_of


def stored_scenario(scenario: Scenario) -> tuple[StoredScenario, str]:
    """With the name to store it under."""
    stored = StoredScenario.of(scenario)
    return stored, digest(stored.model_dump_json())


def create_workshop(title: str, scenario: Scenario, fronts: Sequence[Front]) -> Store:
    """It has a seat for each party, and keeps copies of the scenario, the fronts and the presets for this river."""
    countries = countries_of(scenario.basin)
    presets = [rule_front(name, load_rule(name)) for name in preset_rules()]
    presets = [front for front in presets if runs_on(front, scenario)]
    # The room holds no agreement itself, since it can edit it.
    chosen = {front.name: front for front in (*fronts, *presets) if front.name != NO_AGREEMENT}
    for front in chosen.values():
        simulator_for(front, scenario)
    stored, name = stored_scenario(scenario)
    no_agreement = in_force(scenario) or worked_out(scenario)
    content = {
        "title": title,
        "countries": countries,
        "scenario": name,
        "fronts": list(chosen),
        "baseline": no_agreement.rule,
        "baseline_for": no_agreement.worked_out_for,
        "draft": no_agreement.rule.changed(description=""),
        "draft_start": NO_AGREEMENT,
    }
    room = Room.checked(content, "The workshop")
    return Store.create(
        [row_of(room), row_of(stored, name), *(row_of(FrontFile.of(each), each.name) for each in chosen.values())]
    )


def _public_rows(documents: Documents) -> Iterator[Row]:
    yield row_of(documents.get(Room))
    for kind in (StoredScenario, FrontFile, Minute, Ballot, Amendment, Suggestion):
        yield from (row_of(document, name) for name, document in documents.all(kind).items())


def exported(documents: Documents) -> bytes:
    """Only what every seat may see."""
    rows = list(_public_rows(documents))
    for country, position in documents.all(Position).items():
        behind = position.lines_left_behind or (bool(position.red_lines) and not position.lines_revealed)
        rows.append(row_of(position.public().changed(lines_left_behind=behind), country))
    return file_bytes(rows)


def import_workshop(content: bytes, source: str) -> Store:
    """As a new workshop; none is replaced. Links stay behind, so that an old link opens no door to the copy."""
    with opened(content, source) as documents:
        _check_references(documents)
        rows = list(_public_rows(documents))
        for kind in (Position, Passphrase, SearchResult, Finding, WorkingCopy, MarginSeed):
            rows += [row_of(document, name) for name, document in documents.all(kind).items()]
        return Store.create(rows)


def _check_references(documents: Documents) -> None:
    room = documents.get(Room)
    fronts = stored_fronts(documents, room)
    policies = {policy for front in fronts for policy in front.policies}
    named = {
        *room.shortlist,
        room.on_show or NO_AGREEMENT,
        room.draft_start or NO_AGREEMENT,
        *(policy for each in room.rounds for policy in each.finalists),
    }
    if finding := documents.find(Finding):
        named.update(finding.shown, finding.proposed.nearest)
    if missing := named - policies:
        raise InputError(f"{documents.source}: the policy {missing.pop()} is missing")
    if any(ballot.round > len(room.rounds) for ballot in documents.all(Ballot).values()):
        raise InputError(f"{documents.source}: a ballot belongs to no round")
    if any(name != amendment.key for name, amendment in documents.all(Amendment).items()):
        raise InputError(f"{documents.source}: an amendment is stored under another's number")
    for name in scenarios_in_use(documents):
        documents.scenario(name)
    scenario = documents.scenario(room.scenario)
    for front in (*fronts, rule_front("draft", room.draft)):
        simulator_for(front, scenario)
    if room.countries != countries_of(scenario.basin):
        raise InputError(f"{documents.source}: its seats are not the parties of its basin")
    if strangers := countries_with_work(documents) - set(room.countries):
        raise InputError(f"{documents.source}: {strangers.pop()} has no seat")
    stakes_on(scenario.basin, room.weights)


def countries_with_work(documents: Documents) -> set[str]:
    """Those for whose seat anything is stored."""
    return {
        *documents.get(Room).stakes,
        *documents.names(Passphrase),
        *documents.names(WorkingCopy),
        *(each.proposer for each in documents.all(Amendment).values() if each.proposer),
        *(country for country, position in documents.all(Position).items() if position != Position()),
        *(ballot.country for ballot in documents.all(Ballot).values()),
        *(link.country for link in documents.all(Link).values() if link.country),
    }


def scenarios_in_use(documents: Documents) -> set[str]:
    """The names of those that a round, a minute or an amendment refers to."""
    return {
        *(each.scenario for each in documents.get(Room).rounds),
        *(each.scenario for each in documents.all(Minute).values()),
        *(each.effects.scenario for each in documents.all(Amendment).values()),
    }
