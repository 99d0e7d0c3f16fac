"""A search aimed at limits or at deals, shown where it was started."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from nile.api.train import start_among
from nile.decisions.bargaining import first_choice
from nile.decisions.deals import deals_in
from nile.decisions.limits import within
from nile.decisions.picks import compromise_by_value
from nile.fronts.files import free_name
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, plural
from nile.objective import by_objective
from nile.simulation.summary import describe
from nile.training.request import Request
from nile.training.runs import Run

from .. import library, setting
from ..shown import Shown
from ..view import AimedSearch, View
from ..widgets import acting, plain, reporting_errors, text_table
from . import deal, no_agreement

_LOOK_EVERY_S = 0.3


def _starts(shown: Shown | None) -> list[Front]:
    return [shown.policies.fronts[name] for name in shown.table["front"].unique()] if shown else []


def _launch(view: View, fronts: Sequence[Front], request: Request) -> None:
    scenario = setting.current(view)
    start = start_among(fronts, scenario, request)
    seed = len(library.stored_fronts()[0])  # a second click does not repeat the first search
    name = free_name("deals" if request.deals else "aimed")
    Run.create(name, scenario, request.changed(seed=seed), start=start, shows_finds=True).launch()
    view.search = AimedSearch(name=name, limits=request.limits, deals=request.deals)


def _run_of(view: View) -> Run | None:
    return next((run for run in Run.all() if run.name == view.search.name), None) if view.search else None


def is_searching(view: View) -> bool:
    return (run := _run_of(view)) is not None and run.status().is_active


def limits_button(shown: Shown) -> None:
    view = shown.view

    def aim() -> None:
        terms = {"objectives": view.axes, "limits": view.limits, "baseline": library.baseline_rule(view)}
        _launch(view, _starts(shown), Request.checked(terms | {"deals": shown.eligible is not None}, _("The search")))

    def clicked() -> None:
        acting(aim)()
        st.rerun()

    st.button(_("Find more here"), disabled=is_searching(view), on_click=clicked)


def deals_button(view: View, shown: Shown | None) -> None:
    basin = setting.assumed(view).basin
    if st.button(_("Find deals"), disabled=not basin.interests or not basin.operated_dams or is_searching(view)):
        with reporting_errors():
            _launch(view, _starts(shown), Request(deals=True, baseline=no_agreement.required(setting.assumed(view))))
            st.rerun()


def panel(view: View, shown: Shown | None) -> None:
    with st.container(key="notice-search"):
        if (search := view.search) is None:
            return
        if (run := _run_of(view)) and run.status().is_active:
            with st.container(border=True, gap="xsmall"):
                _under_way(view, search, run)
        elif shown and search.name in shown.policies.fronts:
            _outcome(shown, search)
        elif run:
            st.warning(plain(f"{_('The search {name} has stopped early.', name=run.name)} {run.status().message}"))


def _hits(view: View, search: AimedSearch, table: pd.DataFrame) -> pd.DataFrame:
    """The policies that are what the search is for. None, if they were measured for another basin."""
    scenario = setting.current(view)
    alone = library.baseline(view, scenario) if search.deals else None
    if not {*search.limits, *(scenario.basin.interests if search.deals else ())} <= set(table):
        return table.iloc[:0]
    return within(deals_in(table, alone.table.iloc[0], scenario.basin) if alone else table, search.limits)


@st.fragment(run_every=_LOOK_EVERY_S)
def _under_way(view: View, search: AimedSearch, run: Run) -> None:
    status, scenario = run.status(), setting.current(view)
    if not run.folder.exists() or not status.is_active:
        st.rerun()
    st.progress(
        status.share, plain(_("{name} is searching. What it finds joins the plot when it ends.", name=search.name))
    )
    finds = _hits(view, search, pd.DataFrame(status.finds))
    if not finds.empty:
        objectives = [each for each in describe(scenario.basin) if each.name in finds]
        names = [each.name for each in objectives]
        columns = {_("Find {number}", number=number): row for number, row in enumerate(finds[names].to_numpy(), 1)}
        if search.deals and (alone := library.baseline(view, scenario)):
            columns = {policy_title(NO_AGREEMENT): alone.table.iloc[0][names].to_numpy(float)} | columns
        text_table(by_objective(columns, objectives), "finds")


def _outcome(shown: Shown, search: AimedSearch) -> None:
    view, table = shown.view, shown.policies.table
    table = table[table["front"] == search.name]
    hits = _hits(view, search, table)
    if hits.empty and search.deals and shown.without is not None and not search.limits:
        words = deal.nearest_of(table, shown).sentence
    elif hits.empty:
        words = _("It found nothing within the limits, and kept the nearest that it came.")
    elif search.deals:
        words = plural("It found {count} deal.", "It found {count} deals.", len(hits))
    else:
        words = plural(
            "It found {count} policy within the limits.", "It found {count} policies within the limits.", len(hits)
        )
    if hits.empty:
        best = compromise_by_value(table, shown.axes)
    else:
        best = first_choice(hits, shown.without, shown.policies.scenario.basin, shown.axes)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.info(plain(f"{_('{name} has ended.', name=search.name)} {words}"))
        st.button(_("Show one"), on_click=setattr, args=(view, "picked", best))
        st.button(_("Close"), on_click=setattr, args=(view, "search", None))
