"""The first page: brush the plot, pick a policy, and see beside it what that does."""

from functools import partial

import streamlit as st

from nile.decisions.limits import Limits, keeps
from nile.language import _, later, plural

from .. import library, setting
from ..shown import Shown
from ..view import MAX_PINNED, View
from ..widgets import bound, plain, reporting_errors
from . import (
    aimed,
    briefing,
    controls,
    deal,
    guide,
    no_agreement,
    pair,
    picked,
    quality,
    replay,
    robustness,
    sidebar,
    table,
)
from .frame import draw_shown, open_frame

_PLOT_PX = 462
_TABS = {
    "guide": later("How to read this"),
    "gains": later("Gains and losses"),
    "pair": later("Compare two"),
    "map": later("River map"),
    "replay": later("Month by month"),
    "briefings": later("Briefings"),
    "table": later("Table"),
    "robustness": later("Robustness"),
    "quality": later("Compare fronts"),
}
_FOLLOW_LIMITS = ("gains", "table", "robustness", "quality")
_FOLLOW_MARKS = ("gains", "pair", "map", "replay", "briefings", "robustness")


def page() -> None:
    with open_frame() as (view, policies):
        if policies is None:
            _title()
            aimed.deals_button(view, None)
            aimed.panel(view, None)
            return
        shown = Shown(view, policies)
        left, right = st.container(key="first-screen").columns([62, 38], gap="small")
        with left.container(gap="xsmall"):
            _plot(shown)
            aimed.panel(view, shown)
            if shown.interests and _open_tab(view) != "gains":
                no_agreement.standing(setting.assumed(view), with_check=False)
        with right:
            _picked(shown)
        st.html(f'<span id="{sidebar.DETAILS}" tabindex="-1"></span>')
        _details(shown)


def _title() -> None:
    st.title(_("How should the river's dams be run?"), anchor=False, width="stretch")


def _open_tab(view: View) -> str:
    return tab if (tab := view.options.get("tab", "")) in _TABS else next(iter(_TABS))


def _brush(view: View, limits: Limits) -> None:
    view.limits = {name: ends for name, ends in limits.items() if ends != (None, None)}
    _after_filtering(view)


def _after_filtering(view: View) -> None:
    st.rerun(["plot", "scores", *(["details"] if _open_tab(view) in _FOLLOW_LIMITS else [])])


def _pick(view: View, policy: str) -> None:
    view.picked = policy
    _after_marking(view)


def _after_marking(view: View) -> None:
    st.rerun(["picked", "plot", *(["details"] if _open_tab(view) in _FOLLOW_MARKS else [])])


@st.fragment(key="plot")
def _plot(shown: Shown) -> None:
    view, kept = shown.view, shown.kept
    brush, pick = partial(_brush, view), partial(_pick, view)

    def switch(field: str, on: bool) -> None:
        setattr(view, field, on)
        _after_filtering(view)

    with st.container(gap="xsmall"):
        _title()
        count = plural(
            "{kept} of {count} policy.", "{kept} of {count} policies.", len(shown.table), kept=f"{len(kept):,}"
        )
        how = _("Each line is one; higher is better. Click a line, or drag along an axis to set a limit.")
        st.caption(f"**{plain(count)}** {plain(how)}")
        with st.container(key="tools", horizontal=True, vertical_alignment="center", gap="xsmall"):
            label = _("Only deals ({count})", count=f"{shown.are_deals.sum():,}")
            only_deals = bound("only-deals", view.only_deals, partial(switch, "only_deals"))
            st.toggle(plain(label), view.only_deals, disabled=shown.without is None, **only_deals)
            st.toggle(_("Zoom in"), view.zoom, width="stretch", **bound("zoom", view.zoom, partial(switch, "zoom")))
            controls.pick_menu(shown, pick)
            controls.axes_and_limits(shown, brush)
            aimed.deals_button(view, shown)
        draw_shown(shown, "parallel", on_brush=brush, on_pick=pick, height_px=_PLOT_PX)
        with st.container(key="limited", horizontal=True, vertical_alignment="center", gap="xsmall"):
            if view.limits:
                st.button(_("Clear limits"), on_click=brush, args=({},))
                aimed.limits_button(shown)
                if view.search and aimed.is_searching(view):  # its progress is below a laptop's fold
                    words = _("{name} is searching. What it finds joins the plot when it ends.", name=view.search.name)
                    st.caption(plain(words), width="stretch")
                elif not keeps(shown.policies.table, view.limits)[shown.policies.table.index.get_loc(shown.picked)]:
                    st.caption(_("The picked policy is outside your limits."), width="stretch")
    view.publish()


@st.fragment(key="picked")
def _picked(shown: Shown) -> None:
    view, policy = shown.view, shown.picked

    def pin(on: bool) -> None:
        view.pinned = [name for name in view.pinned if name != policy] + ([policy] if on else [])
        _after_marking(view)

    with st.container(key="picked", gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            picked.heading(shown)
            is_pinned = policy in view.pinned
            is_full = len(view.pinned) >= MAX_PINNED and not is_pinned
            st.toggle(_("Pin"), is_pinned, disabled=is_full, **bound("pin", is_pinned, pin))
        picked.card(shown)


@st.fragment(key="details")
def _details(shown: Shown) -> None:
    view, titles = shown.view, {name: _(title) for name, title in _TABS.items()}
    name = _open_tab(view)

    def opened(title: str) -> None:
        view.options["tab"] = next(name for name in titles if titles[name] == title)

    choosing = bound(f"details-{titles['guide']}", titles[name], opened)
    tabs = dict(zip(titles, st.tabs(list(titles.values()), default=titles[name], **choosing), strict=True))
    pick = partial(_pick, view)
    with tabs[name], reporting_errors():
        if name == "guide":
            guide.panel()
        elif name == "table":
            table.panel(shown, pick)
        elif name == "quality":
            quality.panel(shown)
        elif name == "briefings":
            briefing.panel(view, shown.policies)
        elif not library.is_simulator_ready():
            picked.wait_for_simulator()
        elif name == "gains":
            deal.panel(shown, pick)
        elif name == "pair":
            pair.panel(shown, pick)
        elif name == "map":
            replay.map_panel(shown)
        elif name == "replay":
            replay.panel(shown, partial(_after_marking, view))
        else:
            robustness.panel(shown, pick)
    view.publish()
