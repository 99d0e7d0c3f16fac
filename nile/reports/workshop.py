"""A workshop's record, from its minutes and ballots: one printable page, and a workbook of its numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nile.basin.assumptions import assumption_table
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.charts.series import level_chart
from nile.decisions.bargaining import METHODS
from nile.fronts.rules import NO_AGREEMENT
from nile.reports.page import render
from nile.rules.least import ReleaseTable
from nile.rules.rule import Rule
from nile.rules.text import TABLE_NOTE, table_of
from nile.simulation.replay import Replay
from nile.simulation.summary import describe
from nile.tables.writing import workbook_bytes
from nile.workshop.documents import lines_in_force
from nile.workshop.minutes import Minute, Topic
from nile.workshop.seat import Seat
from nile.workshop.sight import Sight

_HEADINGS: dict[Topic, str] = {
    "starting-points": "Starting points",
    "common-ground": "Common ground",
    "proposals": "Proposals",
    "leaving": "If one country goes back to its no-agreement operation",
    "stress": "Stress test",
    "shortlist": "Shortlist",
    "round": "Round",
}


@dataclass(frozen=True)
class Record:
    sight: Sight
    minutes: list[Minute]
    """In the order in which the room saw them."""
    rounds: list[Minute]
    scenarios: dict[str, Scenario]

    @classmethod
    def of(cls, seat: Seat) -> Self:
        """The same for every seat."""
        sight = seat.look()
        public = replace(sight, positions={country: each.public() for country, each in sight.positions.items()})
        rounds = [seat.round_minute(number) for number in range(1, len(sight.room.rounds) + 1)]
        minutes = [each for each in seat.minutes() if each.topic != "round"]
        names = {sight.room.scenario, *(each.scenario for each in (*rounds, *minutes))}
        return cls(public, minutes, rounds, {name: seat.scenario(name) for name in names})

    @property
    def assumed(self) -> list[tuple[str, Rule]]:
        """Each scenario and no-agreement rule that the room worked under. The record numbers them from 1."""
        timed = sorted((*self.minutes, *self.rounds), key=lambda each: each.at.timestamp() if each.at else 0)
        room = self.sight.room
        return list(
            dict.fromkeys([*((each.scenario, each.baseline) for each in timed), (room.scenario, room.baseline)])
        )

    def _assumed_in(self, minute: Minute) -> int:
        return self.assumed.index((minute.scenario, minute.baseline)) + 1

    def _last_shown(self) -> list[Minute]:
        """A table that the room built up, one finalist after another, is printed as it last stood."""
        last = {}
        for number, minute in enumerate(self.minutes):
            is_rebuilt = minute.topic in ("starting-points", "stress", "shortlist")
            last[(minute.topic, minute.subject, minute.scenario, minute.baseline) if is_rebuilt else number] = number
        return [self.minutes[number] for number in sorted(last.values())]

    def _revealed(self) -> pd.DataFrame:
        lines = lines_in_force(self.sight.positions, describe(self.scenarios[self.sight.room.scenario].basin))
        rows = [(each.country, each.label, each.worst_allowed, end) for each, end in lines.items()]
        return pd.DataFrame(rows, columns=["Country", "Indicator", "Must be", "Value"])

    def _charts(self, minute: Minute) -> list[go.Figure]:
        scenario, charts = self.scenarios[minute.scenario], []
        for dam in scenario.basin.dams:
            if levels := minute.levels_m.get(dam.name):
                replays = {
                    name: Replay(scenario, {f"{dam.name}_level_m": np.array(rows)}) for name, rows in levels.items()
                }
                charts.append(level_chart(replays, 0, dam))
        return charts

    def page(self) -> str:
        minutes = self._last_shown()
        charted = [*(each for each in minutes if each.topic == "shortlist"), *self.rounds][-1:]
        return render(
            "workshop.html",
            title=self.sight.room.title,
            today=date.today().isoformat(),
            sight=self.sight,
            rounds=self.rounds,
            minutes=minutes,
            charted=charted,
            charts=self._charts,
            headings=_HEADINGS,
            methods=METHODS,
            time_of=_time_of,
            assumed_in=self._assumed_in,
            scenarios=self.scenarios,
            table_of=table_of,
            table_note=TABLE_NOTE,
            revealed=self._revealed().set_index("Country"),
            assumed=[
                (self.scenarios[name], assumption_table(self.scenarios[name]).map("{:.4g}".format), baseline)
                for name, baseline in self.assumed
            ],
        )

    def _sheet(self, *topics: Topic) -> pd.DataFrame:
        """A row for each policy or case of each minute on these topics."""
        rows = [
            self._heading(minute) | {"policy or case": name} | values
            for minute in (*self.minutes, *self.rounds)
            if minute.topic in topics and (figures := minute.all_indicators or minute.figures)
            for name, values in figures.values.items()
        ]
        return pd.DataFrame(rows, dtype=object).fillna("")

    def _heading(self, minute: Minute) -> dict[str, object]:
        shown = f"{_HEADINGS[minute.topic]}: {minute.subject}" if minute.subject else _HEADINGS[minute.topic]
        return {"time": _time_of(minute), "shown": shown, "assumptions": self._assumed_in(minute)}

    def _rules(self) -> Iterator[tuple[dict[str, object], Rule, Basin]]:
        """The finalists' and no agreement's, each with the cells that start its rows."""
        for minute in (*self.minutes, *self.rounds):
            for name, rule in minute.rules.items():
                yield self._heading(minute) | {"policy": name}, rule, self.scenarios[minute.scenario].basin
        for number, (scenario, baseline) in enumerate(self.assumed, 1):
            heading = {"time": "", "shown": "Assumptions", "assumptions": number, "policy": NO_AGREEMENT}
            yield heading, baseline, self.scenarios[scenario].basin

    def _clauses(self) -> Iterator[dict[str, object]]:
        for heading, rule, basin in self._rules():
            for number, (clause, text) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
                yield heading | {"clause": number, "title": clause.title, "text": text}
            for text in rule.combination(basin):
                yield heading | {"clause": "", "title": "How the clauses combine", "text": text}

    def _tables_of_clauses(self) -> Iterator[dict[str, object]]:
        for heading, rule, _ in self._rules():
            for number, clause in enumerate(rule.clauses, 1):
                if isinstance(clause, ReleaseTable):
                    for inflow_bcm, row in zip(clause.inflow_bcm, clause.release_bcm, strict=True):
                        for level_m, release_bcm in zip(clause.level_m, row, strict=True):
                            entry = {"inflow_bcm": inflow_bcm, "level_m": level_m, "release_bcm": release_bcm}
                            yield heading | {"clause": number} | entry

    def workbook(self) -> bytes:
        sight, minutes = self.sight, [*self.minutes, *self.rounds]
        assumptions = [
            (number, label, value)
            for number, (name, _) in enumerate(self.assumed, 1)
            for label, value in assumption_table(self.scenarios[name])["Value"].items()
        ]
        counts = [
            self._heading(minute) | {"acceptable": minute.count.acceptable, "policies": minute.count.policies}
            for minute in minutes
            if minute.count
        ]
        methods = [
            self._heading(minute) | {"method": METHODS[method][0], "policy": choice.policy, "note": choice.note}
            for minute in minutes
            for method, choice in minute.proposals.items()
        ]
        ballots = [each.model_dump() | {"approved": ", ".join(each.approved)} for each in sight.ballots]
        indicators = {
            objective.name: objective.model_dump()
            for minute in minutes
            if (figures := minute.all_indicators or minute.figures)
            for objective in figures.objectives
        }
        labels = [self.scenarios[name].label for name, _ in self.assumed]
        return workbook_bytes(
            {
                "Workshop": pd.DataFrame(
                    {"title": sight.room.title, "assumptions": range(1, len(labels) + 1), "simulated on": labels}
                ),
                "Assumptions": pd.DataFrame(assumptions, columns=["assumptions", "Assumption", "Value"]),
                "Finalists": self._sheet("round", "shortlist"),
                "Clauses": pd.DataFrame(self._clauses()),
                "Tables of clauses": pd.DataFrame(self._tables_of_clauses()),
                "Starting points": self._sheet("starting-points"),
                "Common ground": pd.DataFrame(counts),
                "Proposals": pd.DataFrame(methods),
                "Proposed policies": self._sheet("proposals"),
                "Stresses": self._sheet("stress"),
                "If one leaves": self._sheet("leaving"),
                "Ballots": pd.DataFrame(ballots, columns=["round", "country", "voter", "approved", "dissent"]),
                "Revealed red lines": self._revealed(),
                "Revealed notes": pd.DataFrame(
                    [(country, each.notes) for country, each in sight.positions.items() if each.notes],
                    columns=["Country", "Notes"],
                ),
                "Indicators": pd.DataFrame(list(indicators.values())),
            }
        )


def _time_of(minute: Minute) -> str:
    return f"{minute.at:%Y-%m-%d %H:%M}" if minute.at else "worked out afterwards"
