"""One policy under named stresses, and under deep uncertainty."""

from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, described, stress_named, stresses_of
from nile.basin.uncertainty import Ranges, uncertainties
from nile.charts.failures import failure_map
from nile.charts.series import level_chart
from nile.decisions.picks import Limits
from nile.decisions.robustness import red_lines
from nile.decisions.stress import Study, possible_stresses, under_each, where_it_breaks
from nile.decisions.success import usual_limit
from nile.fronts.collection import Collection
from nile.fronts.evaluation import replay_policy
from nile.objective import by_objective
from nile.simulation.summary import TAIL, describe, indicators_behind

from .. import setting
from ..view import View
from ..widgets import bound, chart, chart_grid, csv_button, future_choice, plain, reporting_errors, text_table
from .frame import axes_of, frame

_OWN = "=own"  # no basin can give a stress this name
_SAMPLED_MONTHS = 2000 * 240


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
    known = stresses_of(scenario.basin)
    titles = {name: plain(known[name].title) for name in possible_stresses(scenario)} | {_OWN: "Your own drought"}
    name = view.stress if view.stress in known else _OWN
    choosing = {"default": name, **bound("stress", name, chosen)}
    st.pills("Stress", list(titles), format_func=titles.__getitem__, required=True, wrap=True, **choosing)
    if name == _OWN:
        _shape_drought(view)
    applies = "" if view.stress == NO_STRESS else " It applies on the other pages too, until you choose No stress."
    description = described(stress_named(scenario.basin, view.stress), scenario.futures.months)
    st.caption(plain(f"{description.removesuffix('.')}.{applies}"))


def _shape_drought(view: View) -> None:
    spell, years = setting.current(view).basin.spells[-1], max(2, setting.assumed(view).futures.months // 12)
    shape = [spell.start_year, spell.years, round(100 * spell.mean_factor)]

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
    count, basin = len(setting.assumed(view).futures), setting.assumed(view).basin
    scenarios = {
        stress_named(basin, view.stress).title: setting.current(view),
        stress_named(basin, NO_STRESS).title: setting.assumed(view),
    }
    future = future_choice("Future on the charts", setting.assumed(view).futures, "stress-future")
    replays = {title: replay_policy(study.front, study.policies[0], scenario) for title, scenario in scenarios.items()}
    chart_grid([level_chart(replays, future, dam) for dam in basin.largest_dams], "stressed")
    st.caption(f"Lines show one future, and the band all others. The table is over all {count}.")
    objectives = describe(basin, [name + suffix for name in indicators_behind(view.axes) for suffix in ("", TAIL)])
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
        start = brushed.get(each.name, brushed.get(each.name + TAIL)) if brushed else usual_limit(policies, each)
        label = f"{each.label}, {each.worst_allowed}"
        if (end := row.number_input(plain(label), value=start, format="%g", width=205)) is not None:
            limits[each.name] = (None, end) if each.lower_is_better else (end, None)
    return limits


def _ranges(scenario: Scenario) -> Ranges:
    ranges, columns = {}, st.columns(2, gap="large")
    for index, each in enumerate(uncertainties(scenario)):
        # A slider over all that is allowed would leave the usual range a few pixels wide.
        margin, (least, most) = 2 * (each.highest - each.lowest), each.allowed
        ends = float(max(least, each.lowest - margin)), float(min(most, each.highest + margin))
        label = f"{each.title[0].upper()}{each.title[1:]} ({each.unit.strip()})"
        usual = float(each.lowest), float(each.highest)
        ranges[each.name] = columns[index % 2].slider(plain(label), *ends, usual, 0.05)
    return ranges


def _where_it_breaks(view: View, policies: Collection, study: Study) -> None:
    hint = (
        "They start at your limits on the Explore page. Without any, they start at the worse end of the basin file's "
        "scale, or else at what the median policy reaches in its worst futures."
    )
    st.markdown("A future counts as a success if all of these hold in it.", help=hint)
    limits = _success(view, policies)
    scenario = setting.current(view)
    with st.expander("What is uncertain"):
        ranges = _ranges(scenario)
    if not limits:
        st.info("Give at least one limit.")
        return
    with st.spinner("Sampling futures"):
        count = max(500, _SAMPLED_MONTHS // scenario.futures.months)
        table = Study(study.front, study.policies, study.indicators, limits).sampled(scenario, count, ranges)
        found = where_it_breaks(table, uncertainties(scenario, ranges))[study.policies[0]]
    st.info(plain(found.sentence))
    chart(failure_map(table, found), "failures")
    st.caption(f"Each mark is one of {count:,} sampled futures, placed by the two conditions that matter most.")
    csv_button("Download these futures", lambda: table, "sampled")
