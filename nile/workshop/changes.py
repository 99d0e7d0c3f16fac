"""Changes to the room that are checked against its basin, each within the transaction of a seat that may make it."""

from collections.abc import Mapping
from typing import Any

from nile.basin.scenario import Scenario, StoredScenario
from nile.basin.schema import Basin
from nile.basin.stresses import stress_named
from nile.errors import InputError
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.fronts.schema import FrontFile
from nile.language import _
from nile.simulation.summary import describe
from nile.workshop.agenda import stored_fronts
from nile.workshop.documents import (
    MOST_FINALISTS,
    Room,
)
from nile.workshop.store import Documents


def basin_of(documents: Documents) -> Basin:
    return documents.get(StoredScenario, documents.get(Room).scenario).basin


def check_seat(documents: Documents, country: str) -> None:
    if country not in (countries := documents.get(Room).countries):
        raise InputError(f"There is no delegation {country}; there are {', '.join(countries)}")


def check_fit(documents: Documents, scenario: Scenario) -> None:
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
    room = documents.get(Room).changed(**({"page": 0} if "step" in changes else {}) | dict(changes))
    if "stress" in changes:
        stress_named(basin_of(documents), room.stress)
    for which, name in (("baseline", NO_AGREEMENT), ("draft", "draft")):
        if which in changes:
            simulator_for(
                rule_front(name, getattr(room, which)), documents.get(StoredScenario, room.scenario).scenario()
            )
    documents.put(room)


def store_front(documents: Documents, front: Front, stem: str) -> str:
    room = documents.get(Room)
    simulator_for(front, documents.get(StoredScenario, room.scenario).scenario())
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
