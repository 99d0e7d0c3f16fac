"""A search towards a workshop's red lines, which the facilitator starts without seeing them."""

import secrets
import threading
from collections.abc import Sequence

from nile.basin.scenario import Scenario
from nile.basin.schema import MAX_OBJECTIVES
from nile.decisions.baseline import values_of
from nile.decisions.deals import deal_limits
from nile.decisions.limits import RedLines, as_limits, as_red_lines, stricter, within
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.files import free_name, load_front
from nile.fronts.front import Front
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.training.aim import starting_front
from nile.training.request import Request
from nile.training.runs import Run
from nile.workshop.documents import Finding, LatestSearch, Position, Room, lines_in_force
from nile.workshop.seat import Seat

_COLLECTING = threading.Lock()


def aim_search(seat: Seat, fronts: Sequence[Front], scenario: Scenario, evaluations: int | None = None) -> Run:
    """Ready to launch. `collect_searches` takes in what it finds.

    Once some policy meets all lines it aims at deals too. Before that, asking for both could cost the overlap, since a
    line may ask more than any deal gives. The room knows whether there is an overlap, so the choice tells it nothing.
    """
    with seat.acting("facilitator") as (documents, _link):
        lines = lines_in_force(documents.all(Position), describe(scenario.basin))
        room, finding = documents.get(Room), documents.find(Finding)
    table = Collection.of(fronts, scenario).table
    deals = bool(finding and finding.count.acceptable) or not within(table, as_limits(lines)).empty
    if deals:
        lines = _with_stakes(lines, room, scenario)
    limits, usual = as_limits(lines), scenario.basin.objective_names
    count = min(max(len(limits), len(usual) + 2), MAX_OBJECTIVES)  # the request adds whatever else has a limit
    request = Request(
        objectives=tuple(dict.fromkeys([*limits, *usual]))[:count],
        limits=dict(limits),
        deals=deals,
        baseline=room.baseline,
        evaluations=evaluations,
        seed=len(fronts) + room.searches,
    )
    folder = seat.store.path.with_name("searches")
    try:
        folder.mkdir(0o700, exist_ok=True)  # what it finds would outline the lines to other accounts
    except OSError as error:
        raise InputError(f"{folder}: cannot be created: {error.strerror}") from error
    out = folder / f"{seat.store.name}.{secrets.token_hex(4)}.json"
    run = Run.create(free_name("workshop"), scenario, request, out, starting_front(fronts, scenario, request))
    with seat.acting("facilitator", writing=True) as (documents, _link):
        documents.put(documents.get(Room).changed(latest_search=LatestSearch(run=run.name)))
    return run


def is_searching(room: Room) -> bool:
    name = room.latest_search and room.latest_search.run
    return bool(name) and any(run.name == name and run.status().is_active for run in Run.all())


def _with_stakes(lines: RedLines, room: Room, scenario: Scenario) -> dict[Objective, float]:
    """A search for deals guards the basin's interests, but a delegation may bargain on something else."""
    stakes = describe(scenario.basin, [name for name, weight in room.weights.items() if weight])
    if not stakes:
        return dict(lines)
    baseline = {each.name: value for each, value in values_of(room.baseline, scenario, stakes).items()}
    return stricter(lines, as_red_lines(deal_limits(baseline, stakes), stakes))


def collect_searches(seat: Seat) -> bool:
    """Whether there was a finished search to take in. The room also learns of one that stopped with no result."""
    with _COLLECTING:  # a room's screens all ask at once
        room = seat.look().room
        has_stopped = bool(room.latest_search and room.latest_search.run) and not is_searching(room)
        found = sorted(seat.store.path.parent.rglob(f"{seat.store.name}.*.json"))
        for path in found:
            seat.add_search(load_front(path))
            path.unlink(missing_ok=True)
        if has_stopped and not found:
            with seat.acting("facilitator", writing=True) as (documents, _link):
                room = documents.get(Room)
                documents.put(room.changed(latest_search=LatestSearch(step=room.step)))
    return bool(found)
