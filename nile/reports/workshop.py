"""A workshop's record: one printable page, and a workbook of its numbers."""

import io
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

import openpyxl
import pandas as pd

from nile.basin.assumptions import assumption_table
from nile.charts.parallel import parallel_chart
from nile.charts.series import level_chart
from nile.decisions.bargaining import METHODS
from nile.fronts.collection import Collection
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.objective import by_objective
from nile.policies.rule_terms import CLAUSES, Rule
from nile.reports.page import render
from nile.workshop.agenda import Agenda, fronts_of
from nile.workshop.documents import Round, printable
from nile.workshop.seat import Seat
from nile.workshop.sight import GROUND_STEP, Sight


@dataclass(frozen=True)
class Record:
    sight: Sight
    agenda: Agenda
    acceptable: list[str] | None
    """None if the room has not come to the overlap."""
    earlier: dict[int, Agenda]
    """By round, for those held under other assumptions than the last."""

    @classmethod
    def of(cls, seat: Seat, policies: Collection | None = None) -> Self:
        """The same for every seat. `policies` spares simulating the workshop's fronts again."""
        sight = seat.look()
        public = replace(sight, positions={country: each.public() for country, each in sight.positions.items()})
        room = sight.room
        policies = policies or Collection.of(fronts_of(room, seat.front), seat.scenario(room.scenario))

        def as_voted(vote: Round) -> Agenda:
            fronts = {policies.front_of(name).name: policies.front_of(name) for name in vote.finalists}
            fronts[NO_AGREEMENT] = rule_front(NO_AGREEMENT, vote.baseline)
            return Agenda(
                room.changed(baseline=vote.baseline), Collection.of(list(fronts.values()), seat.scenario(vote.scenario))
            )

        numbered = enumerate(room.rounds, 1)
        earlier = {
            number: as_voted(each)
            for number, each in numbered
            if (each.scenario, each.baseline) != (room.scenario, room.baseline)
        }
        acceptable = seat.ground(policies.table, policies.objectives).acceptable if room.step >= GROUND_STEP else None
        return cls(public, Agenda(room, policies), acceptable, earlier)

    @property
    def finalists(self) -> list[str]:
        room = self.sight.room
        return list(dict.fromkeys([*room.shortlist, *(name for each in room.rounds for name in each.finalists)]))

    def _rules(self) -> dict[str, Rule]:
        fronts = {name: self.agenda.policies.front_of(name) for name in [*self.finalists, NO_AGREEMENT]}
        return {name: front.rule(name) for name, front in fronts.items() if front.holds_rules}

    def _revealed(self) -> pd.DataFrame:
        objectives = self.agenda.policies.objectives
        rows = [
            (country, objectives[name].label, objectives[name].worst_allowed, end)
            for country, position in self.sight.positions.items()
            for name, end in position.red_lines.items()
        ]
        return pd.DataFrame(rows, columns=["Country", "Indicator", "Must be", "Value"])

    def page(self) -> str:
        agenda, room, finalists = self.agenda, self.sight.room, self.finalists
        shown = list(dict.fromkeys([*(room.shortlist or finalists), NO_AGREEMENT]))
        replays = {name: agenda.policies.replay(name) for name in shown}
        stresses = agenda.under_stresses(finalists).groupby("stress", sort=False)
        return render(
            "workshop.html",
            title=room.title,
            today=date.today().isoformat(),
            sight=self.sight,
            scenario=agenda.policies.scenario,
            assumptions=assumption_table(agenda.policies.scenario).map("{:.4g}".format),
            stakes=agenda.stakes,
            policy_count=len(agenda.policies.table),
            acceptable=self.acceptable,
            proposals=[(*METHODS[each.method], each) for each in agenda.proposals(self.acceptable or [])],
            revealed=self._revealed().set_index("Country"),
            finalists=agenda.comparison(finalists),
            lines=parallel_chart(agenda.policies.table, agenda.objectives, {name: name for name in shown}),
            levels=[level_chart(replays, 0, dam) for dam in agenda.policies.scenario.basin.largest_dams],
            rules={name: list(zip(CLAUSES, rule.clauses(), strict=True)) for name, rule in self._rules().items()},
            stresses={
                title: by_objective(rows.set_index("policy")[agenda.names].T.to_dict("list"), agenda.objectives)
                for title, rows in stresses
            },
            defections={
                name: by_objective(agenda.if_one_leaves(name).to_dict("list"), agenda.objectives) for name in finalists
            },
            earlier={
                number: (
                    assumption_table(then.policies.scenario).map("{:.4g}".format),
                    then.comparison(room.rounds[number - 1].finalists),
                    then,
                )
                for number, then in self.earlier.items()
            },
        )

    def workbook(self) -> bytes:
        agenda, sight = self.agenda, self.sight
        ballots = [each.model_dump() | {"approved": ", ".join(each.approved)} for each in sight.ballots]
        clauses = [
            (name, number, text)
            for name, rule in self._rules().items()
            for number, text in enumerate(rule.clauses(), 1)
        ]
        leaving = {name: agenda.if_one_leaves(name) for name in [*self.finalists, NO_AGREEMENT]}
        sheets = {
            "Workshop": pd.DataFrame({"title": [sight.room.title], "simulated on": [agenda.policies.scenario.label]}),
            "Assumptions": assumption_table(agenda.policies.scenario).reset_index(names="Assumption"),
            "Finalists": agenda.policies.table.loc[list(leaving)].reset_index(),
            "Clauses": pd.DataFrame(clauses, columns=["policy", "clause", "text"]),
            "Stresses": agenda.under_stresses(self.finalists),
            "If one leaves": pd.concat(leaving, names=["policy", "indicator"]).reset_index(),
            "Ballots": pd.DataFrame(ballots, columns=["round", "country", "voter", "approved", "dissent"]),
            "Revealed red lines": self._revealed(),
            "Revealed notes": pd.DataFrame(
                [(country, each.notes) for country, each in sight.positions.items() if each.notes],
                columns=["Country", "Notes"],
            ),
            "Indicators": pd.DataFrame([each.model_dump() for each in agenda.policies.objectives.values()]),
        }
        for number, then in self.earlier.items():
            sheets[f"Round {number} assumptions"] = assumption_table(then.policies.scenario).reset_index(
                names="Assumption"
            )
            sheets[f"Round {number} finalists"] = then.policies.table.loc[
                list(sight.room.rounds[number - 1].finalists)
            ].reset_index()
        return _workbook(sheets)


def _workbook(sheets: dict[str, pd.DataFrame]) -> bytes:
    book: Any = openpyxl.Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in [list(table.columns), *table.to_numpy(object).tolist()]:
            sheet.append([printable(value) if isinstance(value, str) else value for value in row])
        for column in sheet.columns:
            sheet.column_dimensions[column[0].column_letter].width = min(
                60, 2 + max(len(str(cell.value)) for cell in column)
            )
            for cell in column:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # never a formula
        sheet.freeze_panes = "A2"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
