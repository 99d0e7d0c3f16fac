"""A search towards a workshop's red lines, which the facilitator starts without seeing them."""

import secrets
import threading
from collections.abc import Sequence

from nile.basin.scenario import Scenario
from nile.basin.schema import MAX_OBJECTIVES
from nile.decisions.overlap import as_limits
from nile.errors import InputError
from nile.fronts.files import free_name, load_front
from nile.fronts.front import Front
from nile.simulation.summary import describe
from nile.training.aim import starting_front
from nile.training.request import AIMED_EVALUATIONS, Request
from nile.training.runs import Run
from nile.workshop.documents import Position, Room, lines_in_force
from nile.workshop.seat import Seat

_COLLECTING = threading.Lock()


def aim_search(seat: Seat, fronts: Sequence[Front], scenario: Scenario, evaluations: int = AIMED_EVALUATIONS) -> Run:
    """Ready to launch. `collect_searches` takes in what it finds."""
    with seat.acting("facilitator") as (documents, _):
        lines = lines_in_force(documents.all(Position), describe(scenario.basin))
        seed = len(fronts) + documents.get(Room).searches
    limits, usual = as_limits(lines), scenario.basin.objective_names
    count = min(max(len(limits), len(usual) + 2), MAX_OBJECTIVES)  # the request adds whatever else has a limit
    objectives = tuple(dict.fromkeys([*limits, *usual]))[:count]
    request = Request(objectives=objectives, limits=dict(limits), evaluations=evaluations, seed=seed)
    folder = seat.store.path.with_name("searches")
    try:
        folder.mkdir(0o700, exist_ok=True)  # what it finds would outline the lines to other accounts
    except OSError as error:
        raise InputError(f"{folder}: cannot be created: {error.strerror}") from error
    out = folder / f"{seat.store.name}.{secrets.token_hex(4)}.json"
    return Run.create(free_name("workshop"), scenario, request, out, starting_front(fronts, scenario, request))


def collect_searches(seat: Seat) -> bool:
    """Whether there was a finished search to take in."""
    with _COLLECTING:  # the facilitator may have two screens open
        found = sorted(seat.store.path.parent.rglob(f"{seat.store.name}.*.json"))
        for path in found:
            seat.add_search(load_front(path))
            path.unlink(missing_ok=True)
    return bool(found)
