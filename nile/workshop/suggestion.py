"""The search for the smallest amendment that meets every red line, which the facilitator starts without seeing them."""

import secrets

from nile.basin.scenario import StoredScenario
from nile.decisions.least_amendment import least_amendment, secret_margins
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.front import Progress
from nile.language import _, listed
from nile.simulation.summary import describe
from nile.workshop.agenda import stored_fronts
from nile.workshop.amendment import MarginSeed, Suggestion, SuggestionOutcome
from nile.workshop.amendments import (
    bargained_on,
    effects_of,
    is_unchanged,
    next_turn,
    open_duplicate,
    put_on_the_floor,
)
from nile.workshop.documents import (
    GROUND_STEP,
    Position,
    Room,
    countries_with_lines_left_behind,
    lines_in_force,
    private_lines,
)
from nile.workshop.minutes import now
from nile.workshop.seat import NotAllowed, Seat
from nile.workshop.store import Documents


def _positions_with_lines(documents: Documents) -> dict[str, Position]:
    """Without their notes."""
    return {
        country: Position(red_lines=each.red_lines, lines_revealed=each.lines_revealed)
        for country, each in documents.all(Position).items()
        if each.red_lines
    }


def suggest(seat: Seat, simulated: Collection | None = None, progress: Progress = lambda share: None) -> Suggestion:
    """It takes seconds, and stores its last word for every screen. `simulated` spares simulating the room's fronts."""
    with seat.acting("facilitator", writing=True) as (documents, _link):
        room, positions = documents.get(Room), _positions_with_lines(documents)
        if room.step < GROUND_STEP:
            raise NotAllowed(_("The search can suggest an amendment once the red lines have been compared"))
        if behind := countries_with_lines_left_behind(documents.all(Position)):
            raise InputError(
                _("The private red lines of {countries} stayed behind in an export", countries=listed(behind))
            )
        secret = documents.find(MarginSeed) or MarginSeed(seed=secrets.randbits(128))
        documents.put(secret)
        stored, fronts = documents.get(StoredScenario, room.scenario), stored_fronts(documents, room, simulated)
    scenario = stored.scenario()
    objectives = describe(scenario.basin)
    private = private_lines(positions, objectives)
    margins = secret_margins(private, Collection.of(fronts, scenario).table, secret.seed)
    lines, interests = lines_in_force(positions, objectives), describe(scenario.basin, bargained_on(room, scenario))
    after = least_amendment(room.draft, scenario, lines, margins, secret.seed, interests, progress)
    effects = effects_of(after, room, scenario) if after and after != room.draft else None
    with seat.acting("facilitator", writing=True) as (documents, _link):
        latest, number = documents.get(Room), None
        outcome: SuggestionOutcome = "none" if after is None else "met"
        if not is_unchanged(room, latest) or _positions_with_lines(documents) != positions:
            outcome = "overtaken"
        elif after and effects:
            amendment = open_duplicate(documents, after) or put_on_the_floor(documents, None, "", after, effects)
            outcome, number = "suggested", amendment.number
        suggestion = Suggestion(
            outcome=outcome,
            at=now(),
            turn=next_turn(documents),
            draft=latest.draft,
            draft_start=latest.draft_start,
            amendment=number,
        )
        documents.put(suggestion, f"{suggestion.turn:06}")
    return suggestion
