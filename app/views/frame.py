"""What the pages about fronts have in common: the sidebar, the scenario, and the plot."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.charts.style import Pen
from nile.decisions.bargaining import first_choice
from nile.decisions.limits import Limits
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, policy_title, rule_front
from nile.language import _, listed, named, translation_note
from nile.objective import Objective
from nile.simulation.summary import describe

from .. import library, setting
from ..plot.parallel import parallel_plot
from ..shown import Shown
from ..view import View, current_view, note_fallback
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
    """For a page that also works when there is no front.

    The policies include those of hidden fronts, which keep their pins and their part in the scale, and no agreement.
    """
    view, fallbacks = current_view(), st.container(key="notice-setting")
    scenario = setting.current(view) if stress else setting.assumed(view)
    _fit_axes(view, scenario)
    scores, policies = sidebar.fronts_panel(view, scenario), None
    with ExitStack() as stack:
        # One element, so that the page below stays in place when the fronts come and go.
        with st.container(key="notice-fronts"), reporting_errors():
            if fronts := [*library.fronts_for(scenario).values(), *library.added_rules(view)]:
                if rule := library.baseline_rule(view):
                    fronts.append(rule_front(NO_AGREEMENT, rule))
                _say_what_is_assumed(fronts, scenario)
                policies = stack.enter_context(library.provisionally(fronts, scenario))
                _fit_policies(view, policies)
            else:
                training.offer_first_front(view)
        with fallbacks:
            setting.show_fallbacks()
        yield view, policies
        st.caption(_("Model results for discussion, not operating guidance. A BCM is a billion cubic metres."))
        if note := translation_note():
            st.caption(note)
        view.publish()
        with scores:
            if policies:
                sidebar.scores(Shown(view, policies))
        training.training_panel(setting.current(view), view, policies)
    library.simulator_start()


def _say_what_is_assumed(fronts: list[Front], scenario: Scenario) -> None:
    slot, notes = st.empty(), library.notes(fronts, scenario)
    if notes:
        lines = (
            f"{listed(library.front_titles(dict.fromkeys(names)).values())}: {named(note)}"
            for note, names in notes.items()
        )
        slot.info("  \n".join(map(plain, lines)))


def _fit_axes(view: View, scenario: Scenario) -> None:
    """Drop what a URL or an earlier basin names but this basin does not have."""
    known, usual = [each.name for each in describe(scenario.basin)], list(scenario.basin.objective_names)
    own = [name for name in view.own_axes if name in known]
    view.own_axes, view.usual_axes = own if len(own) > 1 else [], usual if len(usual) > 1 else known[:2]
    view.limits = {name: ends for name, ends in view.limits.items() if name in view.axes and ends != (None, None)}


def _fit_policies(view: View, policies: Collection) -> None:
    missing = [name for name in view.marked if name not in policies.table.index]
    if missing and view.is_from_link:
        note_fallback(_("This link names policies that are not here: {names}.", names=listed(missing)))
    view.is_from_link = False
    view.pinned = [name for name in view.pinned if name not in missing]
    if view.picked is None or view.picked in missing:
        shown = Shown(view, policies)
        table = policies.table if shown.table.empty else shown.table
        view.picked = first_choice(table, shown.without, policies.scenario.basin, shown.axes)


def draw_lines(
    marked: Mapping[str, Pen],
    table: pd.DataFrame,
    axes: Sequence[Objective],
    key: str,
    limits: Limits | None = None,
    on_brush: Callable[[Limits], None] | None = None,
    on_pick: Callable[[str], None] | None = None,
    height_px: int = 350,
    legend: Mapping[str, tuple[str, str]] | None = None,
    **options: Any,
) -> None:
    """The options are those of `parallel_plot`."""
    options.setdefault("titles", {NO_AGREEMENT: policy_title(NO_AGREEMENT)})
    parallel_plot(
        table,
        axes,
        legend or library.legend(table["front"].unique()),
        limits=dict(limits or {}),
        marked=marked,
        key=key,
        on_brush=on_brush,
        on_pick=on_pick,
        height_px=height_px,
        **options,
    )


def draw_shown(shown: Shown, key: str, **options: Any) -> None:
    """The fronts that are shown, with no agreement and the marked policies."""
    view, pens = shown.view, shown.pens
    references = shown.policies.table.loc[[name for name in pens if name not in shown.table.index], view.axes]
    more = {"references": references, "eligible": shown.eligible, "zoom": view.zoom, "legend": shown.legend}
    more["titles"] = {name: shown.policies.title_of(name) for name in pens}
    draw_lines(pens, shown.table, shown.axes, key, view.limits, **more, **options)
