"""A seat in a workshop. Everything that is read or changed goes through one, and each call checks its link anew."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from nile.basin.scenario import Scenario
from nile.decisions.in_force import checked, worked_out
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.front import Front, Progress
from nile.fronts.rules import NO_AGREEMENT
from nile.fronts.schema import FrontFile
from nile.language import _
from nile.rules.rule import Rule
from nile.simulation.summary import describe
from nile.workshop.agenda import Agenda, stored_fronts
from nile.workshop.changes import (
    adopt_scenario,
    arrange_room,
    basin_of,
    cast_ballot,
    check_seat,
    forget_private_work,
    reweighed_stakes,
    shortlist_policy,
    shortlist_the_draft,
)
from nile.workshop.documents import (
    GROUND_STEP,
    STEPS,
    Ballot,
    LatestSearch,
    Link,
    Position,
    Role,
    Room,
    Round,
    SearchResult,
    Unsent,
)
from nile.workshop.files import exported
from nile.workshop.ground import current_finding
from nile.workshop.minutes import Minute
from nile.workshop.passphrase import Passphrase
from nile.workshop.seat_view import CommonGround, SeatView, common_ground_for, view_from
from nile.workshop.store import Documents, Store

_FACILITATOR_SETS = {"title", "step", "baseline", "draft", "draft_start", "shortlist", "on_show", "stress", "page"}


class NotAllowed(InputError):
    """The link, its role or its lock forbids this."""


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@dataclass(frozen=True)
class Seat:
    store: Store
    secret: str | None = field(default=None, repr=False)
    """None for the facilitator, who is whoever runs this code on the workshop's machine."""
    key: bytes | None = field(default=None, repr=False)
    """From a delegation's passphrase. Without it the seat is locked: it follows and votes, but sees nothing private."""

    @classmethod
    def at_link(cls, link_key: str) -> Self:
        """The seat that a key from `new_link` opens. A delegation's starts locked."""
        name, _dot, secret = link_key.partition(".")
        try:
            seat = cls(Store.named(name), secret)
            with seat.acting():
                return seat
        except InputError as error:
            raise NotAllowed(
                _("This link is not valid, or has been revoked. Ask the facilitator for a new one")
            ) from error

    @contextmanager
    def acting(self, role: Role | None = None, writing: bool = False) -> Iterator[tuple[Documents, Link]]:
        """One transaction, if this seat's link still holds and has the role that is asked for."""
        with self.store.transaction(writing) as documents:
            link = Link(role="facilitator") if self.secret is None else documents.find(Link, _hashed(self.secret))
            if link is None:
                raise NotAllowed(_("This link has been revoked. Ask the facilitator for a new one"))
            if role not in (None, link.role):
                raise NotAllowed(f"Only {'a' if role == 'delegation' else 'the'} {role} can do that")
            yield documents, link

    @contextmanager
    def acting_for_country(self, writing: bool = False) -> Iterator[tuple[Documents, str]]:
        with self.acting("delegation", writing) as (documents, link):
            yield documents, str(link.country)

    def is_unlocked(self, documents: Documents, country: str) -> bool:
        passphrase = documents.find(Passphrase, country)
        return self.key is not None and passphrase is not None and passphrase.opens_with(self.key)

    @contextmanager
    def _acting_unlocked(self) -> Iterator[tuple[Documents, str]]:
        with self.acting_for_country(writing=True) as (documents, country):
            if not self.is_unlocked(documents, country):
                raise NotAllowed(
                    _("This seat is locked, so nothing was saved. Give your delegation's passphrase first")
                )
            yield documents, country

    def look(self) -> SeatView:
        """All that this seat may see now."""
        with self.acting() as (documents, link):
            room, positions = documents.get(Room), documents.all(Position)
            ballots = documents.closed_ballots(len(room.rounds) - 1 if room.is_voting else len(room.rounds))
            # A delegation is not told the turnout, so that a ballot does not redraw every phone.
            cast = documents.names(Ballot) if room.is_voting and not link.country else []
            is_unlocked = link.country is not None and self.is_unlocked(documents, link.country)
            with_passphrase = documents.names(Passphrase)
        return view_from(link, is_unlocked, room, positions, with_passphrase, ballots, cast)

    def scenario(self, name: str) -> Scenario:
        with self.acting() as (documents, _link):
            return documents.scenario(name)

    def front(self, name: str) -> Front:
        with self.acting() as (documents, _link):
            return documents.get(FrontFile, name).front(name)

    def common_ground(self, simulated: Collection | None = None) -> CommonGround:
        """The overlap of all red lines, with only what this seat may know of it. It may add fronts to the room.

        Here and below, `simulated` spares simulating the workshop's fronts again.
        """
        with self.acting() as (documents, _link):
            if documents.get(Room).step < GROUND_STEP:
                raise NotAllowed(f"The overlap is shown from the step {STEPS[GROUND_STEP]} on")
        finding, seat_view = current_finding(self.store, simulated), self.look()
        return common_ground_for(finding, [country for country, each in seat_view.positions.items() if each.red_lines])

    def minutes(self) -> list[Minute]:
        with self.acting() as (documents, _link):
            return list(documents.all(Minute).values())

    def round_minute(self, number: int) -> Minute:
        """The finalists as they stood when the round opened."""
        with self.acting() as (documents, _link):
            room, minute = documents.get(Room), documents.find(Minute, _round_name(number))
        if minute is None:  # schema 1 kept only what the round was held under
            held = room.rounds[number - 1]
            then = room.changed(scenario=held.scenario, baseline=held.baseline, shortlist=held.finalists)
            minute = self._finalists(then, number, None)
            with suppress(InputError), self.acting(writing=True) as (documents, _link):  # a read-only file still opens
                documents.put(minute, _round_name(number))
        return minute

    def _finalists(self, room: Room, number: int, simulated: Collection | None) -> Minute:
        with self.acting() as (documents, _link):
            fronts = stored_fronts(documents, room, simulated)
        needed = [front for front in fronts if {NO_AGREEMENT, *room.shortlist} & set(front.policies)]
        return Agenda(room, Collection.of(needed, self.scenario(room.scenario))).finalists("round", str(number))

    # A delegation's actions

    def set_passphrase(self, phrase: str) -> Self:
        """Returns the seat, unlocked. Only a delegation without a passphrase can set one."""
        passphrase, key = Passphrase.made_from(phrase)
        with self.acting_for_country(writing=True) as (documents, country):
            if documents.find(Passphrase, country):
                raise NotAllowed(_("Your delegation has a passphrase already. Ask your colleagues for it"))
            documents.put(passphrase, country)
        return replace(self, key=key)

    def unlock(self, phrase: str) -> Self:
        with self.acting_for_country() as (documents, country):
            passphrase = documents.find(Passphrase, country)
        if passphrase is None:
            raise NotAllowed(_("Your delegation has no passphrase yet. Set one first"))
        key = passphrase.key_from(phrase)
        if not passphrase.opens_with(key):
            raise NotAllowed(_("That is not your delegation's passphrase"))
        return replace(self, key=key)

    def _revise_position(self, changes: Callable[[Position], dict[str, Any]]) -> None:
        """Read and written in one transaction, because a delegation's members work on several devices at once."""
        with self._acting_unlocked() as (documents, country):
            before = documents.find(Position, country) or Position()
            position = before.changed(**changes(before))
            _check_own(documents, country, [name for name in position.red_lines if name not in before.red_lines])
            if position.red_lines != before.red_lines:
                position = position.changed(lines_left_behind=False)
            documents.put(position, country)

    def set_position(self, **changes: Any) -> None:
        self._revise_position(lambda position: changes)

    def move_red_lines(self, ends: Mapping[str, float | None]) -> None:
        """None lifts a line. Those that are not named stay."""
        self._revise_position(lambda position: {"red_lines": position.lines_after(ends)})

    def add_note(self, note: str) -> None:
        self._revise_position(lambda position: {"notes": position.notes_with(note)})

    def remove_note(self, note: str) -> None:
        self._revise_position(lambda position: {"notes": position.notes_without(note)})

    def unsent(self, device: str) -> Unsent:
        """`device` is a secret of one browser. A locked seat is not given the note."""
        with self.acting_for_country() as (documents, country):
            unsent = documents.find(Unsent, _hashed(country + device)) or Unsent(country=country)
            return unsent if self.is_unlocked(documents, country) else unsent.changed(note="")

    def keep_unsent(self, device: str, **changes: Any) -> None:
        acting = self._acting_unlocked() if "note" in changes else self.acting_for_country(writing=True)
        with acting as (documents, country):
            name = _hashed(country + device)
            unsent = documents.find(Unsent, name) or Unsent(country=country)
            documents.put(unsent.changed(**changes), name)

    def set_stakes(self, weights: Mapping[str, float]) -> None:
        """What the delegation bargains on, in place of its interests in the basin file."""
        with self._acting_unlocked() as (documents, country):
            _set_stakes(documents, country, weights)

    def weigh_stake(self, name: str, share: float) -> None:
        """Give one stake this share of the weight. The others divide the rest in their present proportions."""
        with self._acting_unlocked() as (documents, country):
            _set_stakes(documents, country, reweighed_stakes(documents, country, name, share))

    def vote(
        self, round_number: int, voter: str, approved: Sequence[str], dissent: str = "", replace: bool = False
    ) -> None:
        with self.acting_for_country(writing=True) as (documents, country):
            cast_ballot(documents, country, round_number, voter, approved, dissent, replace)

    # The facilitator's actions

    def arrange(self, **changes: Any) -> None:
        """Set the title, step, baseline, draft, draft_start, shortlist, on_show, stress or page."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            if unknown := changes.keys() - _FACILITATOR_SETS:
                raise NotAllowed(f"The facilitator cannot set {unknown.pop()}")
            arrange_room(documents, changes)

    def edit_rule(self, which: Literal["baseline", "draft"], edit: Callable[[Rule], Rule]) -> None:
        """Applied to the latest rule, which after two quick edits is newer than the one on the screen."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            arrange_room(documents, {which: edit(getattr(documents.get(Room), which))})

    def work_out_baseline(self, progress: Progress = lambda share: None) -> None:
        """For the room's assumptions, in place of its no agreement. A draft that is still a copy of that follows."""
        with self.acting("facilitator") as (documents, _link):
            name = documents.get(Room).scenario
        no_agreement = worked_out(self.scenario(name), progress)
        with self.acting("facilitator", writing=True) as (documents, _link):
            room = documents.get(Room)
            changes = {"baseline": no_agreement.rule, "baseline_for": no_agreement.worked_out_for}
            if room.draft_start == NO_AGREEMENT and room.draft.clauses == room.baseline.clauses:
                changes["draft"] = no_agreement.rule.changed(description=room.draft.description)
            arrange_room(documents, changes)

    def check_baseline(self, progress: Progress = lambda share: None) -> None:
        """Tell the room whether a party could do noticeably better alone than under its no agreement."""
        with self.acting("facilitator") as (documents, _link):
            room = documents.get(Room)
        check = checked(self.scenario(room.scenario), room.baseline, progress)
        with self.acting("facilitator", writing=True) as (documents, _link):
            arrange_room(documents, {"baseline_check": check})

    def adopt(self, scenario: Scenario) -> None:
        """A red line on an indicator that the new basin lacks rests until it returns: a refusal would betray it."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            adopt_scenario(documents, scenario)

    def add_search(self, front: Front) -> None:
        """What a search towards the red lines found. The room sees only what `ground` chooses of it."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            room = documents.get(Room)
            documents.put(SearchResult.of(front), f"search {room.searches + 1:06}")
            latest = LatestSearch(has_result=True, step=room.step)
            documents.put(room.changed(searches=room.searches + 1, latest_search=latest))

    def add_finalist(self, policy: str) -> None:
        with self.acting("facilitator", writing=True) as (documents, _link):
            shortlist_policy(documents, policy)

    def shortlist_draft(self) -> str:
        """Returns the finalist's name. A rule that the workshop has already keeps the name that it has."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            return shortlist_the_draft(documents)

    def keep_minute(self, minute: Minute) -> None:
        """What the room is being shown. Showing the same again adds nothing."""
        with self.acting("facilitator") as (documents, _link):
            if documents.is_latest(minute):
                return
        with self.acting("facilitator", writing=True) as (documents, _link):
            documents.add_minute(minute)

    def set_voting(self, is_open: bool, simulated: Collection | None = None) -> None:
        """Open a round on the shortlist, whose numbers it then keeps, or close the open one."""
        with self.acting("facilitator") as (documents, _link):
            seen = documents.get(Room)
        if is_open == seen.is_voting:
            return
        if is_open and not seen.shortlist:
            raise InputError(_("Put at least one policy on the shortlist first"))
        number = len(seen.rounds) + 1
        minute = self._finalists(seen, number, simulated) if is_open else None
        with self.acting("facilitator", writing=True) as (documents, _link):
            room = documents.get(Room)
            if room.rounds != seen.rounds:  # the facilitator's other screen came first
                return
            if minute is None:
                rounds = (*room.rounds[:-1], room.rounds[-1].changed(is_open=False))
            else:
                documents.add_minute(minute, _round_name(number))
                rounds = (*room.rounds, Round(finalists=seen.shortlist, scenario=seen.scenario, baseline=seen.baseline))
            documents.put(room.changed(rounds=rounds, page=0))

    def reset_seat(self, country: str) -> None:
        """For a lost passphrase. With it go the unrevealed lines and notes, and the searches that could betray them."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            forget_private_work(documents, country)

    def new_link(self, country: str | None) -> str:
        """The key for a delegation, or with None for the projector. Only its hash is kept."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            if country is not None:
                check_seat(documents, country)
            secret = secrets.token_urlsafe(18)
            documents.put(Link.to(country), _hashed(secret))
        return f"{self.store.name}.{secret}"

    def revoke_links(self, country: str | None) -> None:
        """A delegation's, or with None the projector's."""
        with self.acting("facilitator", writing=True) as (documents, _link):
            if country is not None:
                check_seat(documents, country)
            for name, link in documents.all(Link).items():
                if link.country == country:
                    documents.delete(Link, name)

    def export(self) -> bytes:
        """A workshop file with only what every seat may see."""
        with self.acting("facilitator") as (documents, _link):
            return exported(documents)


def _round_name(number: int) -> str:
    return f"round {number}"


def _set_stakes(documents: Documents, country: str, weights: Mapping[str, float]) -> None:
    _check_own(documents, country, list(weights))
    if not any(weights.values()):
        raise InputError(_("Choose at least one indicator to bargain on"))
    room = documents.get(Room)
    documents.put(room.changed(stakes={**room.stakes, country: weights}))


def _check_own(documents: Documents, country: str, names: list[str]) -> None:
    for objective in describe(basin_of(documents), names):
        if objective.country != country:
            raise NotAllowed(f"{objective.title} is not one of {country}'s indicators")
