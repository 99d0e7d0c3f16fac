"""One text goes round: delegations propose amendments to the draft, and the facilitator accepts or declines them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nile.basin.scenario import Scenario
from nile.decisions.bargaining import stakes_on, weighted
from nile.decisions.drafting import Edit, is_own_description
from nile.decisions.redraft import carried_over
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.language import _, in_english
from nile.rules.rule import Rule
from nile.simulation.summary import describe
from nile.workshop.amendment import AFTER, BEFORE, Amendment, Decision, Effects, Fate, Suggestion, WorkingCopy
from nile.workshop.changes import arrange_room
from nile.workshop.documents import Room
from nile.workshop.history import starting_rule
from nile.workshop.minutes import Figures, now
from nile.workshop.seat import NotAllowed, Seat
from nile.workshop.store import Documents

MOST_OPEN = 10
"""For each delegation, so that none can crowd another out."""


@dataclass(frozen=True)
class AmendmentFloor:
    """All amendments and suggestions so far, oldest first. Every seat sees the same."""

    amendments: list[Amendment]
    suggestions: list[Suggestion]

    @property
    def open(self) -> list[Amendment]:
        return [each for each in self.amendments if each.decision is None]

    def moves_by(self, country: str) -> int:
        """How often it has sent or withdrawn one."""
        own = [each for each in self.amendments if each.proposer == country]
        return len(own) + sum(each.status == "withdrawn" for each in own)

    def news(self, draft: Rule) -> list[str]:
        """The latest decision, and the search's last word if it is about this draft. The newer comes first."""
        decided = [(each.decision.turn, each.sentence) for each in self.amendments if each.decision]
        latest = [max(decided)] if decided else []
        suggestion = self.suggestions[-1] if self.suggestions else None
        if suggestion and suggestion.draft.clauses == draft.clauses:
            latest.append((suggestion.turn, suggestion.sentence))
        return [sentence for turn, sentence in sorted(latest, reverse=True)]


def floor_of(seat: Seat) -> AmendmentFloor:
    with seat.acting() as (documents, _link):
        return AmendmentFloor(list(documents.all(Amendment).values()), list(documents.all(Suggestion).values()))


def bargained_on(room: Room, scenario: Scenario) -> tuple[str, ...]:
    """The names of the indicators that have any weight."""
    return tuple(each.name for each in weighted(stakes_on(scenario.basin, room.weights)))


def effects_of(after: Rule, room: Room, scenario: Scenario) -> Effects:
    """Of this rule in place of the room's draft."""
    with in_english():
        objectives = describe(scenario.basin)
    evaluated = (
        evaluate(rule_front(name, rule), scenario)
        for name, rule in ((BEFORE, room.draft), (AFTER, after), (NO_AGREEMENT, room.baseline))
    )
    figures = Figures(objectives=objectives, values={front.name: _values(front) for front in evaluated})
    return Effects(
        scenario=room.scenario, baseline=room.baseline, figures=figures, bargained_on=bargained_on(room, scenario)
    )


def _values(front: Front) -> dict[str, float]:
    return {name: float(values[0]) for name, values in front.values.items()}


def as_it_stands(amendment: Amendment, room: Room, scenario: Scenario) -> Amendment | None:
    """Carried over to the room's latest draft and assumptions. None if it no longer applies."""
    effects = amendment.effects
    then = amendment.before.clauses, effects.scenario, effects.baseline, effects.bargained_on
    if then == (room.draft.clauses, room.scenario, room.baseline, bargained_on(room, scenario)):
        return amendment
    if (after := carried_over(amendment.before, amendment.after, room.draft)) is None:
        return None
    try:
        return amendment.changed(before=room.draft, after=after, effects=effects_of(after, room, scenario))
    except InputError:  # it does not fit the basin as that is now
        return None


def is_unchanged(seen: Room, latest: Room) -> bool:
    """In all that an amendment's effects depend on.

    Simulating takes too long for a transaction, so the room is looked at again before anything is stored.
    """
    return all(getattr(seen, name) == getattr(latest, name) for name in ("draft", "scenario", "baseline", "stakes"))


def next_turn(documents: Documents) -> int:
    """Counts a change on the floor, so that every screen notices it."""
    room = documents.get(Room)
    documents.put(room.changed(amending=room.amending + 1))
    return room.amending + 1


def open_duplicate(documents: Documents, after: Rule) -> Amendment | None:
    """An open amendment that would give the same text."""
    draft = documents.get(Room).draft
    for each in documents.all(Amendment).values():
        same = None if each.decision else carried_over(each.before, each.after, draft)
        if same and same.clauses == after.clauses:
            return each
    return None


def put_on_the_floor(
    documents: Documents, proposer: str | None, reason: str, after: Rule, effects: Effects
) -> Amendment:
    amendment = Amendment(
        number=1 + max((each.number for each in documents.all(Amendment).values()), default=0),
        proposer=proposer,
        reason=reason,
        at=now(),
        before=documents.get(Room).draft,
        after=after,
        effects=effects,
    )
    documents.put(amendment, amendment.key)
    next_turn(documents)
    return amendment


# A delegation's actions


@contextmanager
def _unlocked(seat: Seat, writing: bool = False) -> Iterator[tuple[Documents, str]]:
    with seat.acting_for_country(writing) as (documents, country):
        if not seat.is_unlocked(documents, country):
            raise NotAllowed(_("This seat is locked. Give your delegation's passphrase first"))
        yield documents, country


def _latest_copy(documents: Documents, country: str) -> WorkingCopy:
    draft = documents.get(Room).draft.changed(description="")
    copy = documents.find(WorkingCopy, country) or WorkingCopy(draft=draft, rule=draft)
    rule = draft if copy.rule.clauses == draft.clauses else carried_over(copy.draft, copy.rule, draft)
    return copy if rule is None else copy.changed(draft=draft, rule=rule)


def working_copy(seat: Seat) -> WorkingCopy:
    """The delegation's own. It follows the draft, unless that has changed a clause which the copy changes too."""
    with _unlocked(seat) as (documents, country):
        return _latest_copy(documents, country)


def _revise(seat: Seat, change: Callable[[WorkingCopy, Rule], WorkingCopy]) -> None:
    with _unlocked(seat, writing=True) as (documents, country):
        documents.put(change(_latest_copy(documents, country), documents.get(Room).draft), country)


def edit_copy(seat: Seat, edit: Edit) -> None:
    """Applied to the latest copy, which a colleague may have changed."""
    _revise(seat, lambda copy, draft: copy.changed(rule=edit(copy.rule)))


def give_reason(seat: Seat, reason: str) -> None:
    _revise(seat, lambda copy, draft: WorkingCopy.checked(dict(copy) | {"reason": reason}, "The amendment"))


def start_again(seat: Seat) -> None:
    """From the latest draft. The reason stays."""
    _revise(seat, lambda copy, draft: copy.changed(draft=draft, rule=draft))


def propose(seat: Seat, seen: Rule | None = None) -> Amendment:
    """Puts the delegation's copy on the floor, unless it is no longer the one `seen`."""
    with _unlocked(seat) as (documents, country):
        room, copy = documents.get(Room), _latest_copy(documents, country)
    if not copy.is_changed:
        raise InputError(_("Our copy is the same as the draft. Change a clause first"))
    if copy.draft.clauses != room.draft.clauses:
        raise InputError(_("The draft has changed where our copy changes it. Start again from the draft"))
    effects = effects_of(copy.rule, room, seat.scenario(room.scenario))
    with _unlocked(seat, writing=True) as (documents, country):
        latest = _latest_copy(documents, country)
        is_as_seen = latest.rule.clauses == copy.rule.clauses == (seen or copy.rule).clauses
        if not is_as_seen or not is_unchanged(room, documents.get(Room)):
            raise InputError(_("The draft or our copy has just changed, so nothing was sent. Look at it again"))
        if duplicate := open_duplicate(documents, copy.rule):
            raise InputError(_("Amendment {number} proposes this already", number=duplicate.number))
        own = [each for each in documents.all(Amendment).values() if each.proposer == country and not each.decision]
        if len(own) >= MOST_OPEN:
            raise InputError(
                _("A delegation has at most {count} amendments on the floor. Withdraw one first", count=MOST_OPEN)
            )
        documents.delete(WorkingCopy, country)
        return put_on_the_floor(documents, country, latest.reason, copy.rule, effects)


def withdraw(seat: Seat, number: int) -> None:
    """It becomes the delegation's copy again, to revise, unless another is begun or it no longer applies."""
    with _unlocked(seat, writing=True) as (documents, country):
        amendment = _still_open(documents, number)
        if amendment.proposer != country:
            raise NotAllowed(_("Only the delegation that proposed an amendment can withdraw it"))
        _settle(documents, amendment, "withdrawn")
        copy = _latest_copy(documents, country)
        rule = carried_over(amendment.before, amendment.after, copy.draft)
        if rule is not None and not copy.is_changed:
            documents.put(copy.changed(rule=rule, reason=copy.reason or amendment.reason), country)


def _still_open(documents: Documents, number: int) -> Amendment:
    if (amendment := documents.find(Amendment, f"{number:06}")) is None:
        raise InputError(_("There is no amendment {number}", number=number))
    if amendment.decision:
        raise InputError(amendment.sentence)
    return amendment


def _settle(documents: Documents, amendment: Amendment, fate: Fate) -> None:
    room = documents.get(Room)
    decision = Decision(fate=fate, at=now(), turn=next_turn(documents), draft=room.draft, draft_start=room.draft_start)
    documents.put(amendment.changed(decision=decision), amendment.key)


# The facilitator's actions


def accept(seat: Seat, number: int) -> None:
    """Its changes go into the latest draft."""
    _decide(seat, number, "accepted")


def decline(seat: Seat, number: int) -> None:
    _decide(seat, number, "declined")


def _decide(seat: Seat, number: int, fate: Fate) -> None:
    with seat.acting("facilitator") as (documents, _link):
        room, amendment = documents.get(Room), _still_open(documents, number)
    current = as_it_stands(amendment, room, seat.scenario(room.scenario))
    if current is None and fate == "accepted":
        raise InputError(
            _(
                "Amendment {number} no longer applies, because what it changes has changed since. "
                "Decline it, and ask for a new one",
                number=number,
            )
        )
    with seat.acting("facilitator", writing=True) as (documents, _link):
        _still_open(documents, number)
        if not is_unchanged(room, documents.get(Room)):
            raise InputError(_("The draft has just changed, so nothing was decided. Look at the amendment again"))
        _settle(documents, current or amendment, fate)
        if current and fate == "accepted":
            words, start = room.draft.description, starting_rule(documents, room.draft_start, room.baseline)
            kept = words if is_own_description(words, start) else ""
            arrange_room(documents, {"draft": current.after.changed(description=kept)})
