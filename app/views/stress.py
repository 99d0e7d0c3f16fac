"""One policy under named stresses, and under deep uncertainty."""

from functools import partial

import streamlit as st

from nile.basin.stresses import NO_STRESS, STRESSES, stress_named
from nile.basin.uncertainty import GROWTH, factors, usual_ranges
from nile.charts.failures import failure_map
from nile.charts.series import level_chart
from nile.decisions.picks import Limits
from nile.decisions.robustness import red_lines
from nile.decisions.stress import Study, possible_stresses, under_each, where_it_breaks
from nile.fronts.collection import Collection
from nile.fronts.evaluation import replay_policy
from nile.objective import by_objective
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import TAIL, describe, indicators_behind

from .. import setting
from ..view import View
from ..widgets import bound, chart, chart_grid, csv_button, future_choice, plain, reporting_errors, text_table
from .frame import axes_of, frame

_OWN = "own"
_SAMPLED_MONTHS = 2000 * 240
_SUCCESS = dict(zip(OBJECTIVES, (2.0, 0.25, 0.5, 13.0), strict=True))
_RANGES = {
    GROWTH: ("Demand growth, % a year", -2.0, 6.0),
    "flow_factor": ("Mean flows, times the assumed", 0.25, 2.0),
    "variability_factor": ("Variability, times the assumed", 0.0, 3.0),
}


def page() -> None:
    st.title("What if the future is worse?")
    with frame(stress=False) as (view, policies):
        names, hint = policies.table.index.tolist(), "The one that you picked on the Explore page, or any other."
        picking = bound("policy", view.picked, partial(setattr, view, "picked"))
        st.selectbox("Policy", names, names.index(view.picked), help=hint, width=260, **picking)
        study = Study(policies.front_of(str(view.picked)), [str(view.picked)], indicators_behind(view.axes))
        stresses, breaks = st.tabs(
            ["Droughts and other stresses", "Where it breaks"], key="stress-tabs", on_change="rerun"
        )
        with stresses if stresses.open else breaks, reporting_errors():
            _choose_stress(view)
            if stresses.open:
                _effects(view, study)
            else:
                _where_it_breaks(view, policies, study)


def _choose_stress(view: View) -> None:
    def chosen(name: str) -> None:
        view.stress = ("2:5:0.6" if scenario.futures.months > 24 else "0:1:0.6") if name == _OWN else name

    scenario = setting.assumed(view)
    titles = {name: STRESSES[name].title for name in possible_stresses(scenario)} | {_OWN: "Your own drought"}
    name = view.stress if view.stress in STRESSES else _OWN
    choosing = {"default": name, **bound("stress", name, chosen)}
    st.pills("Stress", list(titles), format_func=titles.__getitem__, required=True, wrap=True, **choosing)
    if name == _OWN:
        _shape_drought(view)
    applies = "" if view.stress == NO_STRESS else " It applies on the other pages too, until you choose No stress."
    st.caption(plain(f"{stress_named(view.stress).described(scenario.futures.months)}.{applies}"))


def _shape_drought(view: View) -> None:
    spell, years = setting.current(view).basin.spells[-1], max(2, setting.assumed(view).futures.months // 12)
    shape = [spell.start_year, spell.years, round(100 * spell.flow_factor)]

    def shaped(part: int, value: int) -> None:
        shape[part] = value
        view.stress = f"{shape[0]}:{shape[1]}:{shape[2] / 100}"

    sliders = (("Starts after (years)", 0, years - 1), ("Lasts (years)", 1, years), ("Flow (% of the mean)", 0, 100))
    for part, (column, (label, lowest, highest)) in enumerate(zip(st.columns(3), sliders, strict=True)):
        value = shape[part]
        column.slider(
            label, lowest, max(highest, value), value, **bound(f"drought-{part}", value, partial(shaped, part))
        )


def _effects(view: View, study: Study) -> None:
    scenarios = {
        stress_named(view.stress).title: setting.current(view),
        STRESSES[NO_STRESS].title: setting.assumed(view),
    }
    count, basin = len(setting.assumed(view).futures), setting.assumed(view).basin
    future = future_choice("Future on the charts", count, "stress-future")
    replays = {title: replay_policy(study.front, study.policies[0], scenario) for title, scenario in scenarios.items()}
    chart_grid([level_chart(replays, future, dam) for dam in basin.largest_dams], "stressed")
    st.caption(f"Lines show one future, and the band all others. The table is over all {count}.")
    objectives = describe(basin, [name + suffix for name in study.indicators for suffix in ("", TAIL)])
    names = [objective.name for objective in objectives]
    columns = {title: study.by_policy(scenario)[names].iloc[0] for title, scenario in reversed(scenarios.items())}
    text_table(by_objective(columns, objectives), "effects")
    assumed = setting.assumed(view)
    csv_button(
        "Download the results of all stresses",
        lambda: under_each(assumed, [*possible_stresses(assumed), view.stress], study.by_policy),
        "stresses",
    )


def _success(view: View, policies: Collection) -> Limits:
    brushed = {each.name: end for each, end in red_lines(view.limits, axes_of(view, policies)).items()}
    limits, row = {}, st.container(horizontal=True, vertical_alignment="bottom")
    for each in describe(policies.scenario.basin, indicators_behind(view.axes)):
        start = brushed.get(each.name, brushed.get(each.name + TAIL)) if brushed else _SUCCESS.get(each.name)
        label = f"{each.label}, {each.worst_allowed}"
        if (end := row.number_input(plain(label), value=start, format="%g", width=205)) is not None:
            limits[each.name] = (None, end) if each.lower_is_better else (end, None)
    return limits


def _where_it_breaks(view: View, policies: Collection, study: Study) -> None:
    st.markdown("A future counts as a success if all of these hold in it.")
    limits = _success(view, policies)
    scenario, ranges = setting.current(view), {}
    with st.expander("What is uncertain"):
        for name, usual in usual_ranges(scenario).items():
            label, lowest, highest = _RANGES[name]
            ranges[name] = st.slider(label, min(lowest, usual[0]), max(highest, usual[1]), usual, 0.05)
    if not limits:
        st.info("Give at least one limit.")
        return
    with st.spinner("Sampling futures"):
        count = max(500, _SAMPLED_MONTHS // scenario.futures.months)
        table = Study(study.front, study.policies, study.indicators, limits).sampled(scenario, count, ranges)
        found = where_it_breaks(table, factors(scenario, ranges))[study.policies[0]]
    st.info(plain(found.sentence))
    chart(failure_map(table, found), "failures")
    st.caption(f"Each mark is one of {count:,} sampled futures, placed by the two conditions that matter most.")
    csv_button("Download these futures", lambda: table, "sampled")
