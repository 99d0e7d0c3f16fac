"""The first page: brush the plot, pick a policy, see what it does."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nile.basin.demands import growth_in_words
from nile.basin.schema import Basin
from nile.decisions.bargaining import against_baseline, propose, stakes_on
from nile.decisions.deals import deals_in
from nile.decisions.picks import Limits, best_for, compromise_by_rank, compromise_by_value, within
from nile.decisions.rule_review import at_stake
from nile.fronts.collection import Collection
from nile.fronts.rules import NO_AGREEMENT
from nile.objective import Objective
from nile.simulation.summary import describe

from .. import library, setting
from ..view import MAX_AXES, View
from ..widgets import bound, csv_button, plain, reporting_errors, text_table, value_columns
from . import aimed, deal, no_agreement, quality, replay, robustness
from .frame import axes_of, draw_lines, open_frame

_REPLAY, _DEAL, _TABLE, _ROBUSTNESS, _QUALITY = _TABS = (
    "Replay",
    "Gains and losses",
    "Table",
    "Robustness",
    "Compare fronts",
)
_SIDES = ("At least", "At most")


def page() -> None:
    st.title("How should the river's dams be run?")
    introduction = st.container(gap="xsmall")
    with open_frame() as (view, policies):
        _introduce(introduction, setting.current(view).basin, policies is not None)
        if policies is None:
            aimed.deals_button(view, None)
            aimed.panel(view, None)
            return
        _plot(view, policies)
        aimed.panel(view, policies)
        _details(view, policies)


def _introduce(place: DeltaGenerator, basin: Basin, has_plot: bool) -> None:
    if has_plot:
        *others, last = dict.fromkeys(dam.country for dam in basin.river if dam.kind == "dam")
        owners = f"{', '.join(others)} and {last}" if others else last
        place.markdown(
            f"Each line is one way to run the dams of {plain(owners)}, and higher is always better. "
            "Drag along an axis to keep what you could accept, and click a line to see what it does to the river."
        )
    if demands := growth_in_words(basin):
        place.caption(plain(f"Assumed: {demands}"))


def _brush(view: View, limits: Limits) -> None:
    view.limits = {name: ends for name, ends in limits.items() if ends != (None, None)}
    st.rerun(["plot"] if st.session_state.get("details", _REPLAY) in (_REPLAY, _DEAL) else ["plot", "details"])


def _pick(view: View, policy: str) -> None:
    view.picked = policy
    st.rerun(["plot", "details"])


@st.fragment(key="plot")
def _plot(view: View, policies: Collection) -> None:
    axes, table = axes_of(view, policies), policies.table
    kept = within(table[view.axes], view.limits)
    draw_lines(view.marked, table, axes, "parallel", view.limits, partial(_brush, view), partial(_pick, view))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(kept):,} of {len(table):,} policies**", width="content")
        st.caption(plain(f"Means over {policies.scenario.futures.label}"), width="stretch")
        _choose_axes(view, policies)
        _typed_limits(view, axes)
        aimed.limits_button(view, policies)
        st.button("Clear limits", disabled=not view.limits, on_click=_brush, args=(view, {}))
    finders = {
        f"Best for {plain(country)}": partial(best_for, country=country)
        for country in sorted({axis.country for axis in axes if axis.country})
    }
    with st.container(horizontal=True):
        for label, find, explanation in (
            *((label, find, "Among the policies within the limits.") for label, find in finders.items()),
            ("Compromise by rank", compromise_by_rank, "Its worst place in the ranking on any axis is the best."),
            ("Compromise by value", compromise_by_value, "It lies least far from the top on its worst axis."),
        ):
            pick = lambda find=find: _pick(view, find(kept, axes))  # noqa: E731
            st.button(label, help=explanation, disabled=kept.empty, on_click=pick)
        aimed.deals_button(view, policies)
    view.publish()


def _choose_axes(view: View, policies: Collection) -> None:
    def chosen(names: list[str]) -> None:
        view.own_axes = names if len(names) > 1 else view.own_axes
        st.rerun()

    popover = st.popover("Axes", key="choosing", on_change="rerun")
    if popover.open:
        popover.multiselect(
            "Two or more indicators",
            sorted(policies.objectives, key=lambda name: (policies.objectives[name].country, name)),
            view.axes,
            format_func=lambda name: policies.objectives[name].title,
            max_selections=MAX_AXES,
            width=420,
            **bound("axes", view.axes, chosen),
        )
        popover.caption("An axis shows the mean over all futures, or with “worst futures” over their worst tenth.")


def _typed_limits(view: View, axes: list[Objective]) -> None:
    def typed(name: str, side: int, end: float) -> None:
        lowest, highest = view.limits.get(name, (None, None))
        _brush(view, view.limits | {name: (lowest, end) if side else (end, highest)})

    popover = st.popover("Type limits", key="typing", on_change="rerun")
    if popover.open:
        for axis in axes:
            popover.markdown(plain(axis.label))
            row = popover.container(horizontal=True, vertical_alignment="bottom")
            for side, end in enumerate(view.limits.get(axis.name, (None, None))):
                typing = bound(f"limit-{side}-{axis.name}", end, partial(typed, axis.name, side))
                row.number_input(_SIDES[side], value=end, format="%g", width=120, **typing)
            cleared = view, view.limits | {axis.name: (None, None)}
            unset = axis.name not in view.limits
            row.button(
                "Clear", key=f"clear-{axis.name}", type="tertiary", disabled=unset, on_click=_brush, args=cleared
            )


@st.fragment(key="details")
def _details(view: View, policies: Collection) -> None:
    tabs = st.tabs(_TABS, key="details", on_change="rerun")
    title, tab = next((title, tab) for title, tab in zip(_TABS, tabs, strict=True) if tab.open)
    with tab, reporting_errors():
        if title == _REPLAY:
            replay.panel(view, policies, partial(_replay_heading, view, policies))
        elif title == _DEAL:
            _deal(view, policies)
        elif title == _TABLE:
            _table(view, policies)
        elif title == _ROBUSTNESS:
            robustness.panel(view, policies, partial(_pick, view))
        else:
            quality.panel(view, policies, axes_of(view, policies))


def _verdict(view: View, policies: Collection) -> None:
    """On the picked policy, and on all that are shown if none of them is a deal."""
    basin, alone = policies.scenario.basin, library.baseline(view, policies.scenario)
    if alone is None or not basin.interests:
        return
    without = alone.table.iloc[0]
    deal.verdict(policies.table.loc[view.marked[0]], without, describe(basin, basin.interests), basin)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(deals := deals_in(policies.table, without, basin)):
            st.caption(f"Deals among the {len(policies.table):,} policies shown: {len(deals):,}.", width="content")
            label, hint = "Show a deal", "The one with the largest product of the parties' gains, as Nash proposed."
            policy = propose(deals, without, stakes_on(basin, {}))[0].policy
        else:
            nearest = deal.nearest_of(policies.table, alone)
            st.caption(plain(nearest.sentence), width="stretch")
            label, hint, policy = "Show the nearest", None, nearest.policy
        st.button(label, help=hint, disabled=policy == view.picked, on_click=_pick, args=(view, policy))


def _replay_heading(view: View, policies: Collection) -> None:
    with st.container(gap="xsmall"):
        _verdict(view, policies)
        if policies.scenario.basin.interests:
            no_agreement.standing(setting.assumed(view), with_check=False)


def _deal(view: View, policies: Collection) -> None:
    axes, picked = axes_of(view, policies), view.marked[0]
    st.subheader("Against no agreement", anchor=False)
    no_agreement.required(setting.assumed(view))
    without = library.baseline(view, policies.scenario)
    assert without is not None
    with st.container(gap="xsmall"):
        _verdict(view, policies)
    table = pd.concat([policies.table.loc[[name for name in view.marked if name != NO_AGREEMENT]], without.table])
    text_table(against_baseline(table, view.marked, at_stake(policies.scenario.basin, axes)), "gains")
    no_agreement.standing(setting.assumed(view))
    deal.prices(policies, axes, picked)
    deal.if_one_leaves(policies, without.fronts[NO_AGREEMENT], axes, picked)


def _table(view: View, policies: Collection) -> None:
    kept = within(policies.table[["front", *view.axes]], view.limits)
    key = f"table-{hash((*policies.fronts, *view.limits.items()))}"  # a selected row means nothing in another table

    def selected() -> None:
        for row in st.session_state[key].selection.rows:
            _pick(view, str(kept.index[row]))

    columns = value_columns(axes_of(view, policies))
    st.dataframe(kept, column_config=columns, key=key, on_select=selected, selection_mode="single-row", height=300)
    csv_button("Download this table", kept.reset_index, "policies")
