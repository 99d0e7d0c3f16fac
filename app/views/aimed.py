"""A search aimed at limits or at deals, shown where it was started."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.decisions.deals import deals_in
from nile.decisions.picks import within
from nile.fronts.collection import Collection
from nile.fronts.files import free_name
from nile.fronts.front import Front
from nile.objective import by_objective
from nile.simulation.summary import describe
from nile.training.aim import can_vary, starting_front
from nile.training.request import Request
from nile.training.runs import Run

from .. import library, setting
from ..view import AimedSearch, View
from ..widgets import acting, plain, reporting_errors, text_table
from . import deal, no_agreement

_LOOK_EVERY_S = 0.3


def _launch(view: View, fronts: Sequence[Front], request: Request) -> None:
    scenario, fronts = setting.current(view), [front for front in fronts if can_vary(front, request)]
    start = starting_front(fronts, scenario, request) if fronts else None
    seed = len(library.stored_fronts()[0])  # a second click does not repeat the first search
    name = free_name("deals" if request.deals else "aimed")
    Run.create(name, scenario, request.changed(seed=seed), start=start, shows_finds=True).launch()
    view.search = AimedSearch(name=name, limits=request.limits, deals=request.deals)


def _run_of(view: View) -> Run | None:
    return next((run for run in Run.all() if view.search and run.name == view.search.name), None)


def is_searching(view: View) -> bool:
    return (run := _run_of(view)) is not None and run.status().is_active


def limits_button(view: View, policies: Collection) -> None:
    def aim() -> None:
        request = Request.checked({"objectives": view.axes, "limits": view.limits}, "The search")
        _launch(view, list(policies.fronts.values()), request)

    def clicked() -> None:
        acting(aim)()
        st.rerun()

    hint = "Searches in the background, from the fronts shown, for policies within your limits."
    st.button("Find more here", help=hint, disabled=not view.limits or is_searching(view), on_click=clicked)


def deals_button(view: View, policies: Collection | None) -> None:
    hint = "Searches for policies that leave no party noticeably worse off than no agreement, and some party better."
    basin = setting.assumed(view).basin
    is_possible = basin.interests and basin.operated_dams and not is_searching(view)
    if st.button("Find deals", help=hint, disabled=not is_possible):
        with reporting_errors():
            fronts = list(policies.fronts.values()) if policies else []
            _launch(view, fronts, Request(deals=True, baseline=no_agreement.required(setting.assumed(view))))
            st.rerun()


def panel(view: View, policies: Collection | None) -> None:
    with st.container(key="notice-search"):
        if (search := view.search) is None:
            return
        if (run := _run_of(view)) and run.status().is_active:
            with st.container(border=True, gap="xsmall"):
                _under_way(view, search, run)
        elif policies and search.name in policies.fronts:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.info(plain(_outcome(view, search, policies)))
                st.button("Close", on_click=setattr, args=(view, "search", None))
        elif run:
            st.warning(plain(f"The search {run.name} has stopped early. {run.status().message}"))


def _hits(view: View, search: AimedSearch, table: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    """The policies that are what the search is for. None, if they were measured for another basin."""
    alone = library.baseline(view, scenario) if search.deals else None
    if not {*search.limits, *(scenario.basin.interests if search.deals else ())} <= set(table):
        return table.iloc[:0]
    return deals_in(table, alone.table.iloc[0], scenario.basin) if alone else within(table, search.limits)


@st.fragment(run_every=_LOOK_EVERY_S)
def _under_way(view: View, search: AimedSearch, run: Run) -> None:
    status, scenario = run.status(), setting.current(view)
    if not run.folder.exists() or not status.is_active:
        st.rerun()
    aim = "deals" if search.deals else "policies within your limits"
    st.progress(status.share, plain(f"{search.name} is searching for {aim}. They join the plot when it ends."))
    finds = _hits(view, search, pd.DataFrame(status.finds), scenario)
    if not finds.empty:
        shown = [each for each in describe(scenario.basin) if each.name in finds]
        rows = finds[[each.name for each in shown]].to_numpy()
        columns = {f"Find {number}": row for number, row in enumerate(rows, 1)}
        if search.deals and (alone := library.baseline(view, scenario)):
            columns = {"No agreement": alone.table.iloc[0][[each.name for each in shown]].to_numpy(float)} | columns
        text_table(by_objective(columns, shown), "finds")


def _outcome(view: View, search: AimedSearch, policies: Collection) -> str:
    scenario, table = policies.scenario, policies.table[policies.table["front"] == search.name]
    hits = len(_hits(view, search, table, scenario))
    found = f"{search.name} has ended with {len(table):,} {'policy' if len(table) == 1 else 'policies'}"
    if not search.deals:
        nearest = "" if hits else " They are the nearest that it came."
        return f"{found}, {hits or 'none'} of them within the limits that it was given.{nearest}"
    if hits:
        return f"{found}, of which {hits:,} {'is a deal' if hits == 1 else 'are deals'}."
    alone = library.baseline(view, scenario)
    return f"{found}. {deal.nearest_of(table, alone).sentence if alone else ''}"
