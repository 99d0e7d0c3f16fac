"""The picked and the pinned policies, month by month."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

import nile
from nile.charts import series
from nile.charts.clauses import clause_chart
from nile.language import _, later, named
from nile.objective import by_objective
from nile.simulation.replay import Replay
from nile.simulation.summary import indicators_behind

from .. import library
from ..shown import Shown
from ..widgets import chart, chart_grid, csv_button, future_choice, plain, remembered, text_table
from . import pair, river_map
from .rule_editor import show_clauses

_SUBJECTS = {
    "levels": later("Levels"),
    "releases": later("Releases"),
    "shortages": later("Shortages"),
    "energy": later("Energy"),
    "balance": later("Water balance"),
    "clauses": later("Clauses"),
}


def _future(shown: Shown) -> int:
    scenario = shown.policies.scenario
    return future_choice(_("Future"), scenario.futures, "future", scenario.dry_future)


def map_panel(shown: Shown) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        future = _future(shown)
        names = [shown.picked]
        if st.toggle(_("Side by side"), key="two-maps"):
            names.append(pair.other_choice(shown, _("Against")))
    river_map.panel({shown.policies.title_of(name): library.replay(shown.policies, name) for name in names}, future)


def panel(shown: Shown, after_unpinning: Callable[[], None]) -> None:
    view, policies, policy = shown.view, shown.policies, shown.picked

    def unpin(name: str) -> None:
        view.pinned = [other for other in view.pinned if other != name]
        after_unpinning()

    front = policies.front_of(policy)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        subjects = [name for name in _SUBJECTS if name != "clauses" or front.holds_rules]
        subject, choosing = remembered("subject", subjects)
        options = {"default": subject, "required": True, "wrap": True, **choosing}
        st.segmented_control(_("Show"), subjects, format_func=lambda name: _(_SUBJECTS[name]), **options)
        future = _future(shown)
        for name in view.pinned:
            st.button(plain(_("Unpin {policy}", policy=shown.policies.title_of(name))), on_click=unpin, args=(name,))
    replay = library.replay(policies, policy)
    if subject == "clauses":
        chart(clause_chart(front.rule(policy), replay, future), "clauses")
        show_clauses(front.rule(policy), policies.scenario.basin)
    elif subject == "balance":
        _water_balance(replay, future)
    else:
        _charts(shown, subject, future)
    _numbers(shown, future)

    def months() -> pd.DataFrame:
        return nile.replay(front, policy, policies.scenario, future=future + 1).assign(policy=policy)

    csv_button(_("Download this future, month by month"), months, f"{policy}-future-{future + 1}")


def _charts(shown: Shown, subject: str, future: int) -> None:
    replays = {shown.policies.title_of(name): library.replay(shown.policies, name) for name in shown.pens}
    scenario, pens = shown.policies.scenario, list(shown.pens.values())
    basin = scenario.basin
    if len(scenario.futures) > 1:
        lines = _(
            "Lines show future {number}, one run of wet and dry years. The band spans the other futures of {policy}.",
            number=future + 1,
            policy=shown.policies.title_of(shown.picked),
        )
        st.caption(
            plain(f"{lines} {_('The dates are those of future 1.') if future and scenario.futures.traces else ''}")
        )
    if subject == "shortages":
        countries = dict.fromkeys(district.country for district in basin.districts)
        figures = [series.shortage_chart(replays, future, country, pens) for country in countries]
    else:
        draw = {"levels": series.level_chart, "releases": series.release_chart, "energy": series.energy_chart}[subject]
        largest_first = sorted(basin.dams, key=lambda dam: dam not in basin.largest_dams)
        figures = [draw(replays, future, dam, pens) for dam in largest_first if dam.plant or subject != "energy"]
    chart_grid(figures, "replay")


def _water_balance(replay: Replay, future: int) -> None:
    balance = replay.water_balance().rename(columns=lambda heading: named(_(heading)))
    columns = {_("Future {number}", number=future + 1): balance.iloc[future], _("Mean of all futures"): balance.mean()}
    st.caption(_("BCM a year. The inflow equals the sum of the rows below it."))
    text_table(pd.DataFrame(columns).map("{:z,.2f}".format), "balance")


def _numbers(shown: Shown, future: int) -> None:
    policies = shown.policies
    objectives = [policies.objectives[name] for name in indicators_behind(shown.view.usual_axes)]
    columns, table = [objective.name for objective in objectives], {}
    for name in shown.view.marked:
        title = shown.policies.title_of(name)
        in_future = policies.outcomes(name, columns).values[0, future]
        table[_("{policy}, future {number}", policy=title, number=future + 1)] = in_future
        if len(policies.scenario.futures) > 1:
            table[_("{policy}, mean", policy=title)] = policies.table.loc[name, columns].to_numpy()
    text_table(by_objective(table, objectives), "numbers")
