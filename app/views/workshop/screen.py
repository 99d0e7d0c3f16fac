"""What a step needs to draw itself for one seat."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nile.basin.scenario import Scenario
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.language import reader
from nile.workshop.agenda import Agenda, fronts_of
from nile.workshop.documents import Room
from nile.workshop.minutes import Minute
from nile.workshop.seat import Seat
from nile.workshop.seat_view import CommonGround, SeatView

from ... import library
from ...widgets import bound, reporting_errors
from .board import Board

Answer = TypeVar("Answer")
_MOST_ANSWERS = 300

# These caches are shared by all browsers, so they hold only what everyone may see. Nothing changes under its name.


@st.cache_resource(max_entries=16, show_spinner=False)
def _scenario(_seat: Seat, workshop: str, name: str) -> Scenario:
    return _seat.scenario(name)


@st.cache_resource(max_entries=100, show_spinner=False)
def _front(_seat: Seat, workshop: str, name: str) -> Front:
    return _seat.front(name)


@st.cache_resource(max_entries=16, show_spinner=False)
def _round_minute(_seat: Seat, workshop: str, number: int) -> Minute:
    return _seat.round_minute(number)


@dataclass
class _Shared:
    """What all of a room's screens work out once."""

    policies: Collection | None = None
    """Simulated by the first screen, which shows its progress while it does."""
    answers: dict[str, Any] = field(default_factory=dict)
    answering: threading.RLock = field(default_factory=threading.RLock)


@st.cache_resource(max_entries=4, show_spinner=False)
def _shared_by(workshop: str, contents: str) -> _Shared:
    return _Shared()


@dataclass(frozen=True)
class Screen:
    seat: Seat
    seat_view: SeatView
    notices: DeltaGenerator
    """A place for progress, which moves nothing else."""

    @property
    def room(self) -> Room:
        return self.seat_view.room

    @property
    def leads(self) -> bool:
        return self.seat_view.link.role == "facilitator"

    @property
    def is_delegation(self) -> bool:
        return self.seat_view.link.role == "delegation"

    @property
    def is_projector(self) -> bool:
        return self.seat_view.link.role == "projector"

    @property
    def country(self) -> str:
        """Of a delegation's seat."""
        return str(self.seat_view.link.country)

    @cached_property
    def scenario(self) -> Scenario:
        return self.scenario_named(self.room.scenario)

    def scenario_named(self, name: str) -> Scenario:
        return _scenario(self.seat, self.seat.store.name, name)

    def round_minute(self, number: int) -> Minute:
        return _round_minute(self.seat, self.seat.store.name, number)

    @cached_property
    def board(self) -> Board:
        return Board(in_pages=self.is_projector)

    @cached_property
    def _shared(self) -> _Shared:
        room, workshop = self.room, self.seat.store.name
        shared = _shared_by(workshop, repr((room.scenario, room.fronts, room.baseline)))
        if shared.policies is None:
            fronts = fronts_of(room, lambda name: _front(self.seat, workshop, name))
            with self.notices:
                shared.policies = library.collection(fronts, self.scenario)
        return shared

    @cached_property
    def agenda(self) -> Agenda:
        assert self._shared.policies is not None
        return Agenda(self.room, self._shared.policies)

    @property
    def for_plots(self) -> pd.DataFrame:
        """The policies' table. The room cares what kind a policy is, not which search found it."""
        policies = self.agenda.policies
        kinds = {
            name: library.WRITTEN if front.holds_rules else library.LEARNED for name, front in policies.fronts.items()
        }
        return self.once("kinds", lambda: policies.table.assign(front=policies.table["front"].map(kinds)))

    def values(self, policy: str) -> dict[str, float]:
        """Every indicator's."""
        return self.once(("values", policy), lambda: self.agenda.policies.table.loc[policy].drop("front").to_dict())

    @cached_property
    def common_ground(self) -> CommonGround:
        ground = self.seat.common_ground(self.agenda.policies)
        if self.seat.look() != self.seat_view:  # as when it has brought a search's policies into the room
            st.rerun()
        return ground

    def steady(self) -> AbstractContextManager[object]:
        """For what comes and goes above the facilitator's fields, which then keep their place and their text."""
        return st.container() if self.leads else nullcontext()

    def keep(self, minute: Minute) -> None:
        """The facilitator's screen puts into the minutes what the room is shown."""
        if self.leads:
            with reporting_errors():
                self.seat.keep_minute(minute)

    def once(self, question: object, answer: Callable[[], Answer]) -> Answer:
        """For what every screen asks of the agenda at the same moment. Never for anything private."""
        shared, key = self._shared, repr((question, self.room.stakes, reader().language))
        with shared.answering:
            if key not in shared.answers:
                shared.answers[key] = answer()
                if len(shared.answers) > _MOST_ANSWERS:
                    del shared.answers[next(iter(shared.answers))]
            return shared.answers[key]

    def arranging(self, field: str, value: object, options: object = None) -> dict[str, Any]:
        """Arguments for a widget that shows this value, and sets one field of the room. New options renew it."""
        latest = st.session_state.setdefault("arranging", {})
        name = latest[field] = f"room-{field}-{hash(repr(options))}"

        def arrange(chosen: object) -> None:
            if name == latest[field]:  # a late poll still reports the widget with the old options, and its old value
                self.seat.arrange(**{field: chosen})

        return bound(name, value, arrange)
