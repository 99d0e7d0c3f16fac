"""A seat in a workshop. Everything that is read or changed goes through one, and each call checks its link anew."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from nile.basin.scenario import Scenario, StoredScenario
from nile.decisions.overlap import overlap
from nile.errors import InputError
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.fronts.schema import FrontFile
from nile.objective import Objective
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import describe
from nile.workshop.archive import exported, stored_scenario
from nile.workshop.documents import COUNTRIES, STEPS, Ballot, Link, Position, Role, Room, Round
from nile.workshop.sight import GROUND_STEP, Ground, Sight, ground_for, sight_of
from nile.workshop.store import Documents, Store

FACILITATOR = ("facilitator",)
_FACILITATOR_SETS = {"title", "step", "baseline", "draft", "shortlist", "on_show", "stress"}


class NotAllowed(InputError):
    pass


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@dataclass(frozen=True)
class Seat:
    store: Store
    secret: str | None = field(default=None, repr=False)
    """None for the facilitator, who is whoever runs this code on the workshop's machine."""

    @classmethod
    def at_link(cls, key: str) -> Self:
        name, _, secret = key.partition(".")
        try:
            with (seat := cls(Store.named(name), secret)).acting():
                return seat
        except InputError as error:
            raise NotAllowed(
                "This link is not valid, or has been revoked. Ask the facilitator for a new one"
            ) from error

    @contextmanager
    def acting(self, allowed: Sequence[str] | None = None, writing: bool = False) -> Iterator[tuple[Documents, Role]]:
        """One transaction, if this seat's link still holds and its role is allowed."""
        with self.store.transaction(writing) as documents:
            link = Link(role="facilitator") if self.secret is None else documents.find(Link, _hashed(self.secret))
            if link is None:
                raise NotAllowed("This link has been revoked. Ask the facilitator for a new one")
            if allowed is not None and link.role not in allowed:
                raise NotAllowed(f"Only {'the facilitator' if allowed == FACILITATOR else 'a delegation'} can do that")
            yield documents, link.role

    def look(self) -> Sight:
        with self.acting() as (documents, role):
            room, positions = documents.get(Room), documents.all(Position)
            ballots = documents.all(Ballot).values() if role not in COUNTRIES or not room.is_voting else []
        return sight_of(role, room, positions, list(ballots))

    def scenario(self, name: str) -> Scenario:
        with self.acting() as (documents, _):
            return documents.get(StoredScenario, name).scenario()

    def front(self, name: str) -> Front:
        with self.acting() as (documents, _):
            return documents.get(FrontFile, name).front(name)

    def ground(self, table: pd.DataFrame, objectives: Mapping[str, Objective]) -> Ground:
        """The overlap of all red lines among the table's policies, with only what this seat may know of them."""
        with self.acting() as (documents, role):
            if documents.get(Room).step < GROUND_STEP:
                raise NotAllowed(f"The overlap is shown from the step {STEPS[GROUND_STEP]} on")
            positions = documents.all(Position)
        lines = {objectives[name]: end for position in positions.values() for name, end in position.red_lines.items()}
        known = {country for country, position in positions.items() if country == role or position.lines_revealed}
        return ground_for(overlap(table, lines), known)

    # A delegation's actions

    def _revise_position(self, changes: Callable[[Position], dict[str, Any]]) -> None:
        """Read and written in one transaction, because a delegation's members work on several devices at once."""
        with self.acting(COUNTRIES, writing=True) as (documents, country):
            position = documents.find(Position, country) or Position()
            position = position.changed(**changes(position))
            _check_own(documents, country, list(position.red_lines))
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

    def set_stakes(self, weights: Mapping[str, float]) -> None:
        with self.acting(COUNTRIES, writing=True) as (documents, country):
            _check_own(documents, country, list(weights))
            if not any(weights.values()):
                raise InputError("Choose at least one indicator to bargain on")
            room = documents.get(Room)
            documents.put(room.changed(stakes={**room.stakes, country: weights}))

    def vote(
        self, round_number: int, voter: str, approved: Sequence[str], dissent: str = "", replace: bool = False
    ) -> None:
        with self.acting(COUNTRIES, writing=True) as (documents, country):
            room = documents.get(Room)
            if not room.is_voting or round_number != len(room.rounds):
                raise InputError("This round is closed, so the ballot was not counted")
            if not set(approved) <= set(room.rounds[-1].finalists):
                raise InputError("Only this round's finalists can be approved")
            if not voter.strip():
                raise InputError("Give your name, so that your ballot is kept apart from your colleagues'")
            content = {
                "round": round_number,
                "country": country,
                "voter": voter,
                "approved": approved,
                "dissent": dissent,
            }
            ballot = Ballot.checked(content, "The ballot")
            name = f"{round_number} {country} {ballot.voter.casefold()}"
            if documents.find(Ballot, name) and not replace:
                raise InputError("A ballot under this name is in already. Replace it, or use another name")
            documents.put(ballot, name)

    # The facilitator's actions

    def arrange(self, **changes: Any) -> None:
        """Set the title, step, baseline, draft, shortlist, on_show or stress."""
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            if unknown := changes.keys() - _FACILITATOR_SETS:
                raise NotAllowed(f"The facilitator cannot set {unknown.pop()}")
            documents.put(documents.get(Room).changed(**changes))

    def adopt(self, scenario: Scenario) -> None:
        stored, name = stored_scenario(scenario)
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            room = documents.get(Room)
            before = documents.get(StoredScenario, room.scenario).basin
            # Asking whether red lines use a missing part would tell what they are.
            if lost := {node.name for node in before.river} - {node.name for node in scenario.basin.river}:
                raise InputError(
                    f"This basin lacks {lost.pop()}, which the workshop may refer to; start a new workshop"
                )
            if not set(describe(before)) <= set(describe(scenario.basin)):
                raise InputError("This basin lacks indicators that the workshop may refer to; start a new workshop")
            if room.scenario not in {each.scenario for each in room.rounds}:
                documents.delete(StoredScenario, room.scenario)
            documents.put(stored, name)
            documents.put(room.changed(scenario=name))

    def add_front(self, front: Front, stem: str) -> str:
        """Returns its name: `stem` and a number. A workshop's policies never change."""
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            room = documents.get(Room)
            simulator_for(front, documents.get(StoredScenario, room.scenario).scenario(), OBJECTIVES)
            name = next(
                name for number in range(1, len(room.fronts) + 2) if (name := f"{stem}{number}") not in room.fronts
            )
            documents.put(FrontFile.of(front), name)
            documents.put(room.changed(fronts=(*room.fronts, name)))
        return name

    def set_voting(self, is_open: bool) -> None:
        """Open a round on the shortlist, or close the open one."""
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            room = documents.get(Room)
            if is_open == room.is_voting:
                return
            if not is_open:
                rounds = (*room.rounds[:-1], room.rounds[-1].changed(is_open=False))
            elif room.shortlist:
                rounds = (*room.rounds, Round(finalists=room.shortlist, scenario=room.scenario, baseline=room.baseline))
            else:
                raise InputError("Put at least one policy on the shortlist first")
            documents.put(room.changed(rounds=rounds))

    def new_link(self, role: Role) -> str:
        """Returns the link's key. Only its hash is kept, so it cannot be shown again."""
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            if role == "facilitator":
                raise NotAllowed("The facilitator's link comes from nile dashboard --share")
            documents.put(Link(role=role), _hashed(secret := secrets.token_urlsafe(18)))
        return f"{self.store.name}.{secret}"

    def revoke_links(self, role: Role) -> None:
        with self.acting(FACILITATOR, writing=True) as (documents, _):
            for name, link in documents.all(Link).items():
                if link.role == role:
                    documents.delete(Link, name)

    def export(self) -> bytes:
        with self.acting(FACILITATOR) as (documents, _):
            return exported(documents)


def _check_own(documents: Documents, country: str, names: list[str]) -> None:
    for objective in describe(documents.get(StoredScenario, documents.get(Room).scenario).basin, names):
        if objective.country != country:
            raise NotAllowed(f"{objective.title} is not one of {country}'s indicators")
