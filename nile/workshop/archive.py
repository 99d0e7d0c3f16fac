"""Starting a workshop, and taking one in or out as a single file."""

from collections.abc import Iterator, Sequence

from nile.basin.scenario import Scenario, StoredScenario
from nile.basin.stresses import stress_named
from nile.decisions.bargaining import stakes_on
from nile.documents import digest
from nile.errors import InputError
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, load_rule, preset_rules, rule_front
from nile.fronts.schema import FrontFile
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import describe
from nile.workshop.documents import Ballot, Position, Room
from nile.workshop.store import Documents, Row, Store, file_bytes, opened, row_of


def stored_scenario(scenario: Scenario) -> tuple[StoredScenario, str]:
    stored = StoredScenario.of(scenario)
    return stored, digest(stored.model_dump_json())


def create_workshop(title: str, scenario: Scenario, fronts: Sequence[Front]) -> Store:
    """It keeps copies of the scenario, the fronts and the preset rules."""
    presets = [rule_front(name, load_rule(name)) for name in preset_rules()]
    chosen = {front.name: front for front in (*fronts, *presets)}
    for front in chosen.values():
        simulator_for(front, scenario, OBJECTIVES)
    del chosen[NO_AGREEMENT]  # the room holds this one, since it can edit it
    stored, name = stored_scenario(scenario)
    room = Room.checked(
        {"title": title, "scenario": name, "fronts": list(chosen), "baseline": load_rule()}, "The workshop"
    )
    return Store.create(
        [row_of(room), row_of(stored, name), *(row_of(FrontFile.of(each), each.name) for each in chosen.values())]
    )


def _rows(documents: Documents, private: bool) -> Iterator[Row]:
    """Links stay behind, so a copy opens no door to the original, and an old link none to the copy."""
    yield row_of(documents.get(Room))
    for kind in (StoredScenario, FrontFile, Ballot):
        yield from (row_of(document, name) for name, document in documents.all(kind).items())
    for country, position in documents.all(Position).items():
        yield row_of(position if private else position.public(), country)


def exported(documents: Documents) -> bytes:
    """All but the red lines and notes that have not been revealed."""
    return file_bytes(_rows(documents, private=False))


def import_workshop(content: bytes, source: str) -> Store:
    """As a new workshop; none is replaced."""
    with opened(content, source) as documents:
        _check_references(documents)
        return Store.create(list(_rows(documents, private=True)))


def _check_references(documents: Documents) -> None:
    room = documents.get(Room)
    fronts = [documents.get(FrontFile, name).front(name) for name in room.fronts]
    policies = {NO_AGREEMENT, *(policy for front in fronts for policy in front.policies)}
    named = {
        *room.shortlist,
        room.on_show or NO_AGREEMENT,
        *(policy for each in room.rounds for policy in each.finalists),
    }
    if missing := named - policies:
        raise InputError(f"{documents.source}: the policy {missing.pop()} is missing")
    if any(ballot.round > len(room.rounds) for ballot in documents.all(Ballot).values()):
        raise InputError(f"{documents.source}: a ballot belongs to no round")
    for name in {room.scenario, *(each.scenario for each in room.rounds)}:
        scenario = documents.get(StoredScenario, name).scenario()
        for front in fronts:
            simulator_for(front, scenario, OBJECTIVES)
    basin = documents.get(StoredScenario, room.scenario).basin
    stress_named(room.stress)
    stakes_on(basin, room.weights)
    describe(basin, [name for position in documents.all(Position).values() for name in position.red_lines])
