"""What the pages about fronts have in common: the sidebar, the scenario, and the plot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.charts.style import POLICY_COLOURS
from nile.decisions.picks import Limits, compromise_by_value
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.objective import Objective
from nile.simulation.summary import describe

from .. import library, setting
from ..plot.parallel import parallel_plot
from ..view import View, current_view
from ..widgets import plain, reporting_errors
from . import sidebar, training


@contextmanager
def frame(stress: bool = True) -> Iterator[tuple[View, Collection]]:
    """For a page that needs policies. Without any, it ends after saying how to get some."""
    with open_frame(stress) as (view, policies):
        if policies is not None:
            yield view, policies
    if policies is None:
        st.stop()


@contextmanager
def open_frame(stress: bool = True) -> Iterator[tuple[View, Collection | None]]:
    """For a page that also works when no front is shown."""
    view = current_view()
    with st.container(key="notice-setting"):
        setting.repair(view)
        setting.banner(view, stress)
    scenario = setting.current(view) if stress else setting.assumed(view)
    _fit_axes(view, scenario)
    fronts, policies = sidebar.fronts_panel(view, scenario), None
    with ExitStack() as stack:
        # One element, so that the page below stays in place when the fronts come and go.
        with st.container(key="notice-fronts"), reporting_errors():
            if fronts or library.fronts_for(scenario):
                _say_what_is_assumed(fronts, scenario)
                policies = stack.enter_context(library.provisionally(fronts, scenario))
                _fit_policies(view, policies)
            else:
                training.offer_first_front(setting.assumed(view), view.axes)
        training.training_panel(setting.current(view), view.axes)
        yield view, policies
        st.caption("Model results for discussion, not operating guidance. A BCM is a billion cubic metres.")
        view.publish()


def _say_what_is_assumed(fronts: list[Front], scenario: Scenario) -> None:
    slot, notes = st.empty(), library.notes(fronts, scenario)
    if notes:
        slot.info("  \n".join(plain(f"For {', '.join(names)}: {note}") for note, names in notes.items()))


def _fit_axes(view: View, scenario: Scenario) -> None:
    """Drop what a URL or an earlier basin names but this basin does not have."""
    known, usual = [each.name for each in describe(scenario.basin)], list(scenario.basin.objective_names)
    own = [name for name in view.own_axes if name in known]
    view.own_axes, view.usual_axes = own if len(own) > 1 else [], usual if len(usual) > 1 else known[:2]
    view.limits = {name: ends for name, ends in view.limits.items() if name in view.axes and ends != (None, None)}


def _fit_policies(view: View, policies: Collection) -> None:
    view.pinned = [name for name in view.pinned if name in policies.table.index]
    if view.picked not in policies.table.index:
        view.picked = compromise_by_value(policies.table, axes_of(view, policies))


def axes_of(view: View, policies: Collection) -> list[Objective]:
    return [policies.objectives[name] for name in view.axes]


def draw_lines(
    marked: Sequence[str],
    table: pd.DataFrame,
    axes: Sequence[Objective],
    key: str,
    limits: Limits | None = None,
    on_brush: Callable[[Limits], None] | None = None,
    on_pick: Callable[[str], None] | None = None,
    height_px: int = 350,
) -> None:
    parallel_plot(
        table,
        axes,
        library.front_colours(table["front"].unique()),
        limits=dict(limits or {}),
        marked=dict(zip(marked, POLICY_COLOURS, strict=False)),
        key=key,
        on_brush=on_brush,
        on_pick=on_pick,
        height_px=height_px,
    )
