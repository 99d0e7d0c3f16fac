"""All that is on a workshop's record, which is the same for every seat."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple, Self

import pandas as pd

from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.fronts.rules import policy_title
from nile.language import _, later, listed, named, plural
from nile.reports.outcome import Outcome
from nile.rules.rule import Rule
from nile.simulation.summary import describe
from nile.workshop.amendment import Amendment
from nile.workshop.documents import lines_in_force
from nile.workshop.history import Event, history_of
from nile.workshop.minutes import Minute, Topic
from nile.workshop.seat import Seat
from nile.workshop.seat_view import SeatView

_HEADINGS: dict[Topic, str] = {
    "starting-points": later("Starting points"),
    "common-ground": later("Common ground"),
    "proposals": later("Proposals"),
    "leaving": later("If one country leaves"),
    "stress": later("Stress test"),
    "shortlist": later("Shortlist"),
    "round": later("Round"),
}


class Assumptions(NamedTuple):
    """A stored scenario's name, and the no agreement that went with it."""

    scenario: str
    baseline: Rule


@dataclass(frozen=True)
class Proceedings:
    seat_view: SeatView
    minutes: list[Minute]
    """In the order in which the room saw them."""
    rounds: list[Minute]
    history: list[Event]
    scenarios: dict[str, Scenario]

    @classmethod
    def of(cls, seat: Seat) -> Self:
        seat_view, history = seat.look(), history_of(seat)
        positions = {country: each.public() for country, each in seat_view.positions.items()}
        rounds = [seat.round_minute(number) for number in range(1, len(seat_view.room.rounds) + 1)]
        minutes = [each for each in seat.minutes() if each.topic != "round"]
        names = {seat_view.room.scenario, *(each.scenario for each in (*rounds, *minutes))}
        names |= {each.effects.scenario for each in history if isinstance(each, Amendment)}
        public = replace(seat_view, positions=positions)
        return cls(public, minutes, rounds, history, {name: seat.scenario(name) for name in names})

    @property
    def basin(self) -> Basin:
        return self.scenarios[self.seat_view.room.scenario].basin

    @property
    def amendments(self) -> list[Amendment]:
        return sorted((each for each in self.history if isinstance(each, Amendment)), key=lambda each: each.number)

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.of(self.seat_view, self.rounds)

    @cached_property
    def assumptions(self) -> list[Assumptions]:
        """All that the room worked under, the earliest first."""
        uses = [(each.at, Assumptions(each.scenario, each.baseline)) for each in (*self.minutes, *self.rounds)]
        for each in self.amendments:
            at = each.decision.at if each.decision else each.at
            uses.append((at, Assumptions(each.effects.scenario, each.effects.baseline)))
        undated = [used for at, used in uses if at is None]
        dated = sorted(((at, used) for at, used in uses if at is not None), key=itemgetter(0))
        present = Assumptions(self.seat_view.room.scenario, self.seat_view.room.baseline)
        return list(dict.fromkeys([*undated, *(used for _at, used in dated), present]))

    def assumptions_number(self, scenario: str, baseline: Rule) -> int:
        """As the record numbers them, from 1."""
        return self.assumptions.index(Assumptions(scenario, baseline)) + 1

    def revealed_lines(self) -> pd.DataFrame:
        lines = lines_in_force(self.seat_view.positions, describe(self.basin))
        rows = [(named(each.country), each.label, each.worst_allowed, end) for each, end in lines.items()]
        return pd.DataFrame(rows, columns=[_("Country"), _("Indicator"), _("Must be"), _("Value")])


def heading_of(minute: Minute) -> str:
    # A stress's subject is its title and its description.
    parts = map(named, minute.subject.split(": ", 1)) if minute.topic == "stress" else [policy_title(minute.subject)]
    return ": ".join(filter(None, [_(_HEADINGS[minute.topic]), *parts]))


def time_of(minute: Minute) -> str:
    return f"{minute.at:%Y-%m-%d %H:%M}" if minute.at else _("Worked out afterwards")


def setting_of(scenario: Scenario) -> str:
    """The river and its inflows, in sentences."""
    basin, futures = scenario.basin, scenario.futures
    sentences = [
        _("The river's dams: {dams}.", dams=listed(dam.label for dam in basin.dams)),
        plural(
            "The inflows: {futures}, for {count} month from January {year}.",
            "The inflows: {futures}, for {count} months from January {year}.",
            futures.months,
            futures=futures.label,
            year=futures.first_year,
        ),
    ]
    if left_out := [part.label for part in basin.river if part.left_out]:
        sentences.append(_("Left out of the river: {parts}.", parts=listed(left_out)))
    return " ".join(sentences)
