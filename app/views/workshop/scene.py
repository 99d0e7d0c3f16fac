"""What a step needs to draw itself for one seat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.workshop.agenda import Agenda, fronts_of
from nile.workshop.documents import Room
from nile.workshop.minutes import Minute
from nile.workshop.seat import Seat
from nile.workshop.sight import Ground, Sight

from ... import library
from ...widgets import bound, plain, reporting_errors, text_table

Answer = TypeVar("Answer")

# These caches are shared by all browsers, so they hold only what everyone may see. Nothing changes under its name.


@st.cache_resource(max_entries=16, show_spinner=False)
def _scenario(_seat: Seat, workshop: str, name: str) -> Scenario:
    return _seat.scenario(name)


@st.cache_resource(max_entries=100, show_spinner=False)
def _front(_seat: Seat, workshop: str, name: str) -> Front:
    return _seat.front(name)


@st.cache_resource(max_entries=4, show_spinner=False)
def _slot(workshop: str, contents: str) -> list[Collection]:
    """Filled by the first screen, which shows its progress while it does."""
    return []


@dataclass(frozen=True)
class Scene:
    seat: Seat
    sight: Sight

    @property
    def room(self) -> Room:
        return self.sight.room

    @property
    def leads(self) -> bool:
        return self.sight.link.role == "facilitator"

    @property
    def is_delegation(self) -> bool:
        return self.sight.link.role == "delegation"

    @property
    def is_projector(self) -> bool:
        return self.sight.link.role == "projector"

    @property
    def country(self) -> str:
        """Of a delegation's seat."""
        return str(self.sight.link.country)

    @property
    def scenario(self) -> Scenario:
        return _scenario(self.seat, self.seat.store.name, self.room.scenario)

    @property
    def caption(self) -> str:
        return (
            f"The table has means over {self.scenario.futures.label}. "
            "The lines show the first, and the band all others with no agreement."
        )

    @cached_property
    def agenda(self) -> Agenda:
        room, workshop = self.room, self.seat.store.name
        with st.container(key="notice-simulating"):
            if not (slot := _slot(workshop, repr((room.scenario, room.fronts, room.baseline)))):
                fronts = fronts_of(room, lambda name: _front(self.seat, workshop, name))
                slot.append(library.collection(fronts, self.scenario))
        return Agenda(room, slot[0])

    @cached_property
    def lines(self) -> pd.DataFrame:
        """For plots. The room cares what kind a policy is, not which search found it."""
        policies = self.agenda.policies
        kinds = {
            name: library.WRITTEN if front.holds_rules else library.LEARNED for name, front in policies.fronts.items()
        }
        return policies.table.assign(front=policies.table["front"].map(kinds))

    @cached_property
    def ground(self) -> Ground:
        ground = self.seat.ground(self.agenda.policies)
        if self.seat.look() != self.sight:  # as when it has brought a search's policies into the room
            st.rerun()
        return ground

    def show(self, minute: Minute, key: str) -> None:
        """Its table, which the facilitator's screen also puts into the minutes."""
        text_table(minute.written(), key)
        if self.leads:
            with reporting_errors():
                self.seat.keep_minute(minute)

    def once(self, question: object, answer: Callable[[], Answer]) -> Answer:
        """For what every screen asks of the agenda. Never for anything private."""
        agenda = self.agenda
        return library.once(agenda.policies, (question, self.room.scenario, self.room.baseline, agenda.names), answer)

    def by_country(self, values: Mapping[str, str | int], label: str = "{}") -> None:
        """A card for each seat, in as many rows as they need."""
        row = st.container(horizontal=True)
        for country in self.room.countries:
            row.metric(plain(label.format(country)), values[country], border=True, width=200)

    def arranging(self, field: str, value: object) -> dict[str, Any]:
        """Arguments for a widget that shows this value, and sets one field of the room."""
        return bound(f"room-{field}", value, lambda chosen: self.seat.arrange(**{field: chosen}))
