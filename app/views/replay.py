"""The picked and the pinned policies, month by month."""

from collections.abc import Callable
from concurrent.futures import wait

import pandas as pd
import streamlit as st

from nile.charts import series
from nile.charts.clauses import clause_chart
from nile.fronts.collection import Collection
from nile.objective import by_objective
from nile.simulation.replay import Replay
from nile.simulation.summary import indicators_behind

from .. import library
from ..view import MAX_PINNED, View
from ..widgets import chart, chart_grid, csv_button, future_choice, plain, text_table
from . import river_map
from .rule_form import show_clauses

_SUBJECTS = ("Levels", "Releases", "Shortages", "Energy", "River map", "Water balance")


@st.fragment(run_every=0.5)
def _waiting() -> None:
    if library.simulator_start().done():
        st.rerun()
    st.status("Preparing the simulator. After an install this takes about ten seconds, once.")


def _toggle_pin(view: View, policy: str) -> None:
    view.pinned = [name for name in view.pinned if name != policy] if policy in view.pinned else [*view.pinned, policy]
    st.rerun(["plot", "details"])


def panel(view: View, policies: Collection, below_heading: Callable[[], None]) -> None:
    if not wait([library.simulator_start()], timeout=0.3).done:
        _waiting()
        return
    names, futures = view.marked, policies.scenario.futures
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(f"Policy {names[0]}"), anchor=False, width="content")
        if names[0] not in view.pinned:
            full = len(view.pinned) >= MAX_PINNED
            hint = f"Keep it on the charts while you pick others; up to {MAX_PINNED}."
            st.button("Pin", help=hint, disabled=full, on_click=_toggle_pin, args=(view, names[0]))
        for name in view.pinned:
            st.button(plain(f"Unpin {name}"), on_click=_toggle_pin, args=(view, name))
    below_heading()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        subjects = [*_SUBJECTS, "Clauses"] if policies.front_of(names[0]).holds_rules else _SUBJECTS
        subject = st.segmented_control("Show", subjects, default="Levels", required=True, key="subject", wrap=True)
        future = future_choice("Future", futures, "future")
    replays = {name: library.replay(policies, name) for name in names}
    if subject == "River map":
        river_map.panel({name: replays[name] for name in names[:2]}, future)
    elif subject == "Clauses":
        rule = policies.front_of(names[0]).rule(names[0])
        chart(clause_chart(rule, replays[names[0]], future), "clauses")
        show_clauses(rule, policies.scenario.basin)
    elif subject == "Water balance":
        _water_balance(replays[names[0]], future)
    else:
        _charts(subject or "Levels", replays, future)
    _numbers(view, policies, future)
    csv_button("Download this future, month by month", lambda: replays[names[0]].table(future), "replay")


def _charts(subject: str, replays: dict[str, Replay], future: int) -> None:
    first, replay = next(iter(replays.items()))
    basin, others = replay.scenario.basin, len(replay.scenario.futures) - 1
    if others:
        band = f"The grey band spans the other {others} futures of {first}."
        dates = " The dates are those of future 1." if future and replay.scenario.futures.traces else ""
        st.caption(plain(f"Lines show future {future + 1}, one possible run of wet and dry years. {band}{dates}"))
    if subject == "Shortages":
        countries = dict.fromkeys(district.country for district in basin.districts)
        figures = [series.shortage_chart(replays, future, country) for country in countries]
    else:
        draw = {"Levels": series.level_chart, "Releases": series.release_chart, "Energy": series.energy_chart}[subject]
        largest_first = sorted(basin.dams, key=lambda dam: dam not in basin.largest_dams)
        figures = [draw(replays, future, dam) for dam in largest_first if dam.plant or subject != "Energy"]
    chart_grid(figures, "replay")


def _water_balance(replay: Replay, future: int) -> None:
    balance = replay.water_balance()
    table = pd.DataFrame({f"Future {future + 1}": balance.iloc[future], f"Mean of all {len(balance)}": balance.mean()})
    st.caption("BCM a year. The inflow equals the sum of the rows below it.")
    st.dataframe(table, column_config={str(name): st.column_config.NumberColumn(format="%.2f") for name in table})


def _numbers(view: View, policies: Collection, future: int) -> None:
    objectives = [policies.objectives[name] for name in indicators_behind(view.usual_axes)]
    columns, count = [objective.name for objective in objectives], len(policies.scenario.futures)
    table = {}
    for name in view.marked:
        table[f"{name}, future {future + 1}"] = policies.outcomes(name, columns).values[0, future]
        if count > 1:
            table[f"{name}, mean of {count}"] = policies.table.loc[name, columns].to_numpy()
    text_table(by_objective(table, objectives), "numbers")
