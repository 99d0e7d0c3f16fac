"""The finalists beside no agreement, under named stresses and under deep uncertainty."""

from functools import partial

import pandas as pd
import streamlit as st

import nile
from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, described, stress_named, stresses_of
from nile.charts.series import level_chart
from nile.charts.style import NO_AGREEMENT_PEN
from nile.decisions.finalists import Finalists, standings
from nile.decisions.robustness import REGRET
from nile.decisions.stress import own_drought, possible_stresses
from nile.fronts.collection import Collection
from nile.fronts.evaluation import replay_policy
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, policy_title, rule_front
from nile.language import _, later, named
from nile.simulation.replay import Replay
from nile.simulation.summary import TAIL, describe, indicators_behind

from .. import library, setting
from ..view import MAX_PINNED, View
from ..widgets import bound, chart_grid, csv_button, future_choice, plain, reporting_errors, text_table
from . import breaking, no_agreement, stress_tables
from .frame import frame

_OWN = "=own"  # no basin can give a stress this name
_TABS = {"all": later("All stresses"), "one": later("One stress"), "breaks": later("Where it breaks")}


def page() -> None:
    heading, choice = st.columns([2, 3], vertical_alignment="center")
    heading.title(_("What if the future is worse?"), anchor=False)
    with frame(stress=False) as (view, policies):
        with choice:
            _choose_finalists(view, policies)
        with st.container(key="notice-no-agreement"):
            baseline = no_agreement.required(setting.assumed(view))
        marked = [name for name in view.marked if name != NO_AGREEMENT]
        finalists = {NO_AGREEMENT: rule_front(NO_AGREEMENT, baseline)} | {
            name: policies.front_of(name) for name in marked
        }
        titles = {NO_AGREEMENT: policy_title(NO_AGREEMENT)} | {name: policies.title_of(name) for name in marked}
        tab = _choose_tab(view)
        with st.container(key=f"stress-{tab}", gap="xsmall"), reporting_errors():
            if tab == "all":
                _all_stresses(view, finalists, titles)
            elif tab == "one":
                _choose_stress(view, tab)
                _one_stress(view, finalists, titles)
            else:
                _choose_stress(view, tab)
                breaking.panel(view, policies, finalists, titles)
        no_agreement.standing(setting.assumed(view), with_check=False)


def _choose_finalists(view: View, policies: Collection) -> None:
    def chosen(names: list[str]) -> None:
        if names and view.picked not in names:
            view.picked = names[0]
        pinned = [name for name in names if name != view.picked or name in view.pinned]
        view.pinned = pinned if len(pinned) <= MAX_PINNED else [name for name in names if name != view.picked]

    names = policies.table.index.tolist()
    st.multiselect(
        _("Finalists: the picked and pinned policies"),
        names,
        view.marked,
        policies.title_of,
        max_selections=MAX_PINNED + 1,
        select_all=False,
        **bound("finalists", view.marked, chosen),
    )


def _choose_tab(view: View) -> str:
    if (tab := view.options.get("stress-tab", "")) not in _TABS:
        tab = "all" if view.stress == NO_STRESS else "one"
    st.segmented_control(
        _("View"),
        list(_TABS),
        default=tab,
        format_func=lambda name: _(_TABS[name]),
        required=True,
        label_visibility="collapsed",
        **bound("stress-tab", tab, partial(view.options.__setitem__, "stress-tab")),
    )
    return tab


def _choose_stress(view: View, tab: str) -> None:
    def chosen(name: str) -> None:
        view.options["stress-tab"] = tab
        if view.stress not in known:
            view.options["drought"] = view.stress
        view.stress = own_drought(setting.assumed(view), view.options.get("drought")) if name == _OWN else name

    scenario = setting.assumed(view)
    known = stresses_of(scenario.basin)
    titles = {name: plain(named(known[name].title)) for name in possible_stresses(scenario)}
    titles[_OWN] = _("Your own drought")
    name = view.stress if view.stress in known else _OWN
    choosing = {"default": name, "label_visibility": "collapsed", **bound("stress", name, chosen)}
    st.pills(_("Stress"), list(titles), format_func=titles.__getitem__, required=True, wrap=True, **choosing)
    if name == _OWN:
        _shape_drought(view)
    if name != NO_STRESS:
        description = _description(scenario, view.stress)
        st.caption(plain(_("{stress}. It applies on the other pages too.", stress=description)))


def _description(scenario: Scenario, stress: str) -> str:
    return named(described(stress_named(scenario.basin, stress), scenario.futures.months)).removesuffix(".")


def _shape_drought(view: View) -> None:
    spell, years = setting.current(view).basin.spells[-1], max(2, setting.assumed(view).futures.months // 12)
    shape = [spell.start_year, spell.years, round(100 * spell.mean_factor)]

    def shaped(part: int, value: int) -> None:
        shape[part] = value
        view.stress = view.options["drought"] = f"{shape[0]}:{shape[1]}:{shape[2] / 100}"

    sliders = (
        (_("Starts after (years)"), 0, years - 1),
        (_("Lasts (years)"), 1, years),
        (_("Flow (% of the mean)"), 0, 100),
    )
    for part, (column, (label, lowest, highest)) in enumerate(zip(st.columns(3), sliders, strict=True)):
        value = shape[part]
        column.slider(
            label, lowest, max(highest, value), value, **bound(f"drought-{part}", value, partial(shaped, part))
        )


@st.cache_resource(max_entries=40, hash_funcs=library.KEYS, show_spinner=False)
def _simulated(
    fronts: list[Front], policies: list[str], scenario: Scenario, stresses: list[str], indicators: list[str]
) -> pd.DataFrame:
    """Means and bad tails, by stress and policy."""
    table = nile.stress(fronts, scenario, policies=policies, stresses=stresses, indicators=indicators, jobs=1)
    return table.set_index(["stress", "policy"]).drop(columns=REGRET.name)


@st.cache_resource(max_entries=12, hash_funcs=library.KEYS, show_spinner=False)
def _replay(front: Front, policy: str, scenario: Scenario) -> Replay:
    return replay_policy(front, policy, scenario)


def _values(view: View, finalists: Finalists, stresses: list[str]) -> pd.DataFrame:
    scenario = setting.assumed(view)
    indicators = indicators_behind([*view.axes, *view.limits, *scenario.basin.interests])
    with st.spinner(_("Simulating")):
        return _simulated(list(dict.fromkeys(finalists.values())), list(finalists), scenario, stresses, indicators)


def _all_stresses(view: View, finalists: Finalists, titles: dict[str, str]) -> None:
    scenario = setting.assumed(view)
    basin, stresses = scenario.basin, list(dict.fromkeys([*possible_stresses(scenario), view.stress]))
    values = _values(view, finalists, stresses)
    rows = [
        stress_tables.StressRow(
            named(stress_named(basin, name).title),
            _description(scenario, name),
            standings(values.xs(name), basin, view.limits),
            is_in_force=name == view.stress != NO_STRESS,
        )
        for name in stresses
    ]
    stress_tables.overview(rows, titles)
    csv_button(_("Download the results of all stresses"), values.reset_index, "stresses")


def _one_stress(view: View, finalists: Finalists, titles: dict[str, str]) -> None:
    scenario = setting.current(view)
    basin, values = scenario.basin, _values(view, finalists, list(dict.fromkeys([NO_STRESS, view.stress])))
    stress_tables.by_country(standings(values.xs(view.stress), basin, view.limits), values.xs(view.stress), titles)

    charts = st.container()
    future = future_choice(_("Future on the charts"), scenario.futures, "stress-future", scenario.dry_future)
    in_order = [*(name for name in finalists if name != NO_AGREEMENT), NO_AGREEMENT]
    replays = {titles[name]: _replay(finalists[name], name, scenario) for name in in_order}
    pens = [view.pens.get(name, NO_AGREEMENT_PEN) for name in in_order]
    figures = [level_chart(replays, future, dam, pens) for dam in basin.largest_dams]
    with charts:
        chart_grid(figures, "stressed")
        if len(scenario.futures) > 1:
            words = _("Lines show one future. The band spans all others, for {policy}.", policy=titles[in_order[0]])
            st.caption(plain(words))
    with st.expander(_("All figures, and how the stress changes them")):
        text_table(_changes(view, values, titles), "effects")


def _changes(view: View, values: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    names = [name + suffix for name in indicators_behind(view.axes) for suffix in ("", TAIL)]
    objectives, columns = describe(setting.assumed(view).basin, names), {}
    for policy, title in titles.items():
        calm, under = (values.xs(stress).loc[policy] for stress in (NO_STRESS, view.stress))
        columns[title] = [
            each.written(under[each.name])
            + ("" if view.stress == NO_STRESS else f" ({each.change(under[each.name], calm[each.name])})")
            for each in objectives
        ]
    return pd.DataFrame(columns, [each.label for each in objectives])
