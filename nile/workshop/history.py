"""How a workshop's draft came to be, worked out from its amendments."""

from dataclasses import dataclass

from nile.fronts.rules import NO_AGREEMENT
from nile.rules.rule import Rule
from nile.workshop.agenda import stored_fronts
from nile.workshop.amendment import Amendment, Suggestion
from nile.workshop.documents import Room
from nile.workshop.seat import Seat
from nile.workshop.store import Documents


@dataclass(frozen=True)
class Start:
    """The draft began, or began again, as a copy of a policy."""

    policy: str | None
    """None if that is not known."""
    rule: Rule


@dataclass(frozen=True)
class Edited:
    """All that the facilitator changed between two other events."""

    before: Rule
    after: Rule


Event = Start | Edited | Amendment | Suggestion


def starting_rule(documents: Documents, policy: str | None, baseline: Rule) -> Rule | None:
    """The written rule of the policy that a draft began as, if that is known."""
    if policy is None:
        return None
    if policy == NO_AGREEMENT:
        return baseline
    fronts = stored_fronts(documents, documents.get(Room))
    return next((each.rule(policy) for each in fronts if each.holds_rules and policy in each.policies), None)


def _turn(event: Amendment | Suggestion) -> int:
    if isinstance(event, Suggestion):
        return event.turn
    assert event.decision is not None
    return event.decision.turn


def history_of(seat: Seat) -> list[Event]:
    """An amendment stands where it was decided, and the open ones come last."""
    with seat.acting() as (documents, _link):
        room, amendments = documents.get(Room), documents.all(Amendment).values()
        settled: list[Amendment | Suggestion] = [each for each in amendments if each.decision]
        settled += documents.all(Suggestion).values()
        events: list[Event] = []
        start: Start | None = None
        draft = Rule()

        def catch_up(policy: str | None, latest: Rule, baseline: Rule) -> None:
            nonlocal start, draft
            if start is None or start.policy != policy:
                start = Start(policy, starting_rule(documents, policy, baseline) or latest)
                events.append(start)
                draft = start.rule
            if latest.clauses != draft.clauses:
                events.append(Edited(draft, latest))
            draft = latest

        for event in sorted(settled, key=_turn):
            if isinstance(event, Suggestion):
                catch_up(event.draft_start, event.draft, room.baseline)
            elif event.decision:
                catch_up(event.decision.draft_start, event.decision.draft, event.effects.baseline)
                if event.status == "accepted":
                    draft = event.after
            events.append(event)
        catch_up(room.draft_start, room.draft, room.baseline)
    return [*events, *(each for each in amendments if not each.decision)]
