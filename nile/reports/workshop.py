"""A workshop's record: a printable file in the reader's language, whose first page says what was agreed."""

from datetime import date

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from nile.basin.assumptions import assumption_table
from nile.basin.schema import Basin
from nile.charts.series import level_chart
from nile.decisions.bargaining import METHODS
from nile.decisions.redraft import changed_passages
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, listed, translation_note
from nile.objective import by_objective
from nile.reports.page import render
from nile.reports.proceedings import Proceedings, heading_of, setting_of, time_of
from nile.reports.workbook import workbook_of
from nile.rules.rule import Rule
from nile.rules.text import TABLE_NOTE, table_of
from nile.simulation.replay import Replay
from nile.workshop.amendment import AFTER, BEFORE, Amendment, Effects, Suggestion
from nile.workshop.history import Start
from nile.workshop.minutes import Minute


class WorkshopRecord(Proceedings):
    """`WorkshopRecord.of(seat)`, as an .xlsx workbook or as an HTML page."""

    def workbook(self) -> bytes:
        return workbook_of(self)

    def page(self) -> str:
        minutes, outcome = self._last_shown(), self.outcome
        printed = {(outcome.leading[0], outcome.text)} if outcome else set()

        def unprinted(minute: Minute) -> dict[str, Rule]:
            """A rule's clauses are given once, and no agreement's with the assumptions."""
            rules = {name: rule for name, rule in minute.rules.items() if (name, rule) not in printed}
            printed.update(rules.items())
            return {name: rule for name, rule in rules.items() if name != NO_AGREEMENT}

        return render(
            "workshop.html",
            title=self.seat_view.room.title,
            today=date.today().isoformat(),
            translation_note=translation_note(),
            record=self,
            seat_view=self.seat_view,
            outcome=outcome,
            minutes=minutes,
            charted=[*(each for each in minutes if each.topic == "shortlist"), *self.rounds][-1:],
            charts=self._charts,
            unprinted=unprinted,
            heading_of=heading_of,
            time_of=time_of,
            setting_of=setting_of,
            title_of=policy_title,
            listed=listed,
            methods=METHODS,
            stakes_in=_stakes_in,
            table_of=table_of,
            table_note=TABLE_NOTE,
            assumption_table=lambda scenario: assumption_table(scenario).map("{:.4g}".format),
            is_start=lambda event: isinstance(event, Start),
            is_amendment=lambda event: isinstance(event, Amendment),
            is_suggestion=lambda event: isinstance(event, Suggestion),
            passages=_passages,
            effects_table=_effects_table,
        )

    def _last_shown(self) -> list[Minute]:
        """A table that the room built up, one finalist after another, is printed as it last stood."""
        last: dict[object, int] = {}
        for number, minute in enumerate(self.minutes):
            if minute.topic in ("starting-points", "stress", "shortlist"):
                last[minute.topic, minute.subject, minute.scenario, minute.baseline] = number
            else:
                last[number] = number
        return [self.minutes[number] for number in sorted(last.values())]

    def _charts(self, minute: Minute) -> list[go.Figure]:
        scenario, charts = self.scenarios[minute.scenario], []
        for dam in scenario.basin.dams:
            if levels := minute.levels_m.get(dam.name):
                replays = {
                    policy_title(name): Replay(scenario, {f"{dam.name}_level_m": np.array(rows)})
                    for name, rows in levels.items()
                }
                charts.append(level_chart(replays, 0, dam))
        return charts


def _stakes_in(minute: Minute) -> str:
    objectives = minute.figures.objectives if minute.figures else ()
    return listed(
        _("{title} (weight {weight})", title=each.title, weight=f"{minute.weights[each.name]:.2g}")
        for each in objectives
        if each.name in minute.weights
    )


def _passages(before: Rule, after: Rule, basin: Basin) -> list[Markup]:
    return [Markup(each.html) for each in changed_passages(before, after, basin)]


def _effects_table(effects: Effects) -> pd.DataFrame:
    """The amended draft's gains and losses are against the draft."""
    values, interests = effects.figures.values, effects.interests
    titles = {NO_AGREEMENT: policy_title(NO_AGREEMENT), BEFORE: _("Draft")}
    table = by_objective({titles[case]: [values[case][each.name] for each in interests] for case in titles}, interests)
    after, before = values[AFTER], values[BEFORE]
    table[_("Amended")] = [
        f"{each.written(after[each.name])} ({each.change(after[each.name], before[each.name])})" for each in interests
    ]
    return table
