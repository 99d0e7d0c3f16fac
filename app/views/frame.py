"""What the pages about fronts have in common: the sidebar, the scenario, and the plot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd
import streamlit as st

from nile.charts.style import POLICY_COLOURS
from nile.decisions.picks import Limits, compromise_by_value
from nile.fronts.collection import Collection
from nile.objective import Objective

from .. import library, setting
from ..plot.parallel import parallel_plot
from ..view import View, current_view
from . import sidebar, training


@contextmanager
def frame(stress: bool = True) -> Iterator[tuple[View, Collection]]:
    view = current_view()
    with st.container(key="notice-setting"):
        setting.repair(view)
        if stress:
            setting.banner(view)
    scenario = setting.current(view) if stress else setting.assumed(view)
    fronts = sidebar.fronts_panel(view, scenario)
    with library.provisionally(fronts, scenario) as policies:
        _fit(view, policies)
        training.training_panel(setting.current(view), view.axes)
        yield view, policies
        st.caption("Model results for discussion, not operating guidance. A BCM is a billion cubic metres.")
        view.publish()


def _fit(view: View, policies: Collection) -> None:
    """Drop what a URL or an earlier page names but these fronts do not have."""
    axes = [name for name in view.own_axes if name in policies.objectives]
    view.own_axes, view.usual_axes = axes if len(axes) > 1 else [], list(policies.scenario.basin.objective_names)
    view.limits = {name: ends for name, ends in view.limits.items() if name in view.axes and ends != (None, None)}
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
