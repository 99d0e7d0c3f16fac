"""The first page: brush the plot, pick a policy, see what it does."""

from functools import partial

import streamlit as st

from nile.charts.style import POLICY_COLOURS
from nile.decisions.picks import Limits, best_for, compromise_by_rank, compromise_by_value, within
from nile.fronts.collection import Collection
from nile.objective import Objective
from nile.simulation.indicators import OBJECTIVES
from nile.training.request import AIMED_EVALUATIONS, Request

from .. import library
from ..plot.parallel import Axis, parallel_plot
from ..view import View, current_view
from ..widgets import csv_button, errors_after_rerun, plain, value_columns
from . import quality, replay, sidebar

_REPLAY, _TABLE, _QUALITY = "Replay", "Table", "Compare fronts"


def page() -> None:
    view, scenario = current_view(), library.default_scenario()
    st.title("How should the Nile's dams be run?")
    st.markdown(
        "Each line is one way to run the dams of Ethiopia, Sudan and Egypt, and higher is always better. "
        "Drag along an axis to keep what you could accept, and click a line to see what it does to the river."
    )
    fronts = sidebar.fronts_panel(view, scenario)
    sidebar.training_panel(scenario, view.axes)
    policies = library.collection(fronts, scenario)
    _fit(view, policies)
    _plot(view, policies)
    _details(view, policies)
    st.caption("Model results for discussion, not operating guidance. A BCM is a billion cubic metres.")


def _fit(view: View, policies: Collection) -> None:
    """Drop what a URL or an earlier page names but these fronts do not have."""
    axes = [name for name in view.axes if name in policies.objectives]
    view.axes = axes if len(axes) > 1 else [name for name in OBJECTIVES if name in policies.objectives]
    view.limits = {name: ends for name, ends in view.limits.items() if name in view.axes and ends != (None, None)}
    view.pinned = [name for name in view.pinned if name in policies.table.index]
    if view.picked not in policies.table.index:
        view.picked = compromise_by_value(policies.table, _axes(view, policies))


def _axes(view: View, policies: Collection) -> list[Objective]:
    return [policies.objectives[name] for name in view.axes]


def _brush(view: View, limits: Limits) -> None:
    view.limits = {name: ends for name, ends in limits.items() if ends != (None, None)}
    st.rerun(["plot"] if st.session_state.get("details", _REPLAY) == _REPLAY else ["plot", "details"])


def _pick(view: View, policy: str) -> None:
    view.picked = policy
    st.rerun(["plot", "details"])


def _aim(view: View, policies: Collection) -> None:
    with errors_after_rerun():
        aims = {"objectives": view.axes, "limits": view.limits, "evaluations": AIMED_EVALUATIONS}
        sidebar.launch_aimed(policies, Request.checked(aims, "The search"))
    st.rerun()


@st.fragment(key="plot")
def _plot(view: View, policies: Collection) -> None:
    axes, table = _axes(view, policies), policies.table
    kept = within(table[view.axes], view.limits)
    parallel_plot(
        table,
        [Axis(each.name, each.title, each.country, each.unit, each.lower_is_better) for each in axes],
        {name: colour for name, colour in library.front_colours().items() if name in policies.fronts},
        limits=view.limits,
        marked=dict(zip(replay.shown_policies(view), POLICY_COLOURS, strict=False)),
        key="parallel",
        on_brush=partial(_brush, view),
        on_pick=partial(_pick, view),
        height_px=350,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(kept):,} of {len(table):,} policies**", width="content")
        st.caption(plain(f"Values are means over {policies.scenario.futures.label}."), width="stretch")
        _typed_limits(view, axes)
        st.button(
            "Find more here",
            help="Searches in the background, from the fronts shown, for policies within your limits.",
            disabled=not view.limits,
            on_click=_aim,
            args=(view, policies),
        )
        st.button("Clear limits", disabled=not view.limits, on_click=_brush, args=(view, {}))
    finders = {
        f"Best for {country}": partial(best_for, country=country)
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
    view.publish()


def _typed_limits(view: View, axes: list[Objective]) -> None:
    def typed() -> None:
        state = st.session_state
        _brush(view, {axis.name: (state[f"lowest-{axis.name}"], state[f"highest-{axis.name}"]) for axis in axes})

    popover = st.popover("Type limits", key="typing", on_change="rerun")
    if popover.open:
        for axis in axes:
            popover.markdown(plain(axis.label))
            row = popover.container(horizontal=True)
            ends = view.limits.get(axis.name, (None, None))
            for side, label, end in zip(("lowest", "highest"), ("At least", "At most"), ends, strict=True):
                st.session_state[key := f"{side}-{axis.name}"] = end
                row.number_input(label, value=None, key=key, format="%g", on_change=typed, width=140)


@st.fragment(key="details")
def _details(view: View, policies: Collection) -> None:
    replay_tab, table_tab, quality_tab = st.tabs([_REPLAY, _TABLE, _QUALITY], key="details", on_change="rerun")
    if replay_tab.open:
        with replay_tab:
            replay.panel(view, policies)
    elif table_tab.open:
        with table_tab:
            _table(view, policies)
    else:
        with quality_tab:
            quality.panel(view, policies, _axes(view, policies))


def _table(view: View, policies: Collection) -> None:
    kept = within(policies.table[["front", *view.axes]], view.limits)
    key = f"table-{hash((*policies.fronts, *view.limits.items()))}"  # a selected row means nothing in another table

    def selected() -> None:
        for row in st.session_state[key].selection.rows:
            _pick(view, str(kept.index[row]))

    columns = value_columns(_axes(view, policies))
    st.dataframe(kept, column_config=columns, key=key, on_select=selected, selection_mode="single-row", height=300)
    csv_button("Download this table", kept.reset_index, "policies")
