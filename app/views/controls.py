"""The menus under the plot. They are drawn only while open, so that a brush stays quick."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from nile.decisions.bargaining import fairest
from nile.decisions.limits import Limits
from nile.decisions.picks import best_for, compromise_by_rank, compromise_by_value
from nile.language import _, named

from ..shown import Shown
from ..view import MAX_AXES
from ..widgets import bound, limit_input, plain


def pick_menu(shown: Shown, pick: Callable[[str], None]) -> None:
    popover = st.popover(_("Pick"), key="picking", on_change="rerun")
    if not popover.open:
        return
    kept, axes, basin = shown.kept, shown.axes, shown.policies.scenario.basin
    choices: dict[str, str | None] = {}
    if not kept.empty:
        choices[_("A fair deal")] = None if shown.without is None else fairest(kept, shown.without, basin)
        for country in basin.countries:
            if any(axis.country == country for axis in axes):
                choices[_("Best for {country}", country=country)] = best_for(kept, axes, country)
        choices[_("Compromise by rank")] = compromise_by_rank(kept, axes)
        choices[_("Compromise by value")] = compromise_by_value(kept, axes)
    with popover.container(gap="xsmall", width=260):
        st.caption(_("Among the policies within your limits."))
        for label, policy in choices.items():
            st.button(plain(label), disabled=policy is None, width="stretch", on_click=pick, args=(policy,))
        names = list(dict.fromkeys([*shown.pens, *kept.index]))
        st.selectbox(_("By name"), names, 0, shown.policies.title_of, **bound("by-name", shown.picked, pick))


def axes_and_limits(shown: Shown, brush: Callable[[Limits], None]) -> None:
    popover = st.popover(_("Axes and limits"), key="typing", on_change="rerun")
    if popover.open:
        with popover.container(gap="xsmall", width=480):
            _axes(shown)
            _limits(shown, brush)


def _axes(shown: Shown) -> None:
    view, objectives = shown.view, shown.policies.objectives

    def chosen(names: list[str]) -> None:
        view.own_axes = names if len(names) > 1 else view.own_axes
        st.rerun()

    st.multiselect(
        _("Two or more axes"),
        sorted(objectives, key=lambda name: (objectives[name].country, name)),
        view.axes,
        format_func=lambda name: named(objectives[name].title),
        max_selections=MAX_AXES,
        select_all=False,
        **bound("axes", view.axes, chosen),
    )
    st.caption(_("An axis shows the mean over all futures, or with “worst futures” over their worst tenth."))


def _limits(shown: Shown, brush: Callable[[Limits], None]) -> None:
    view = shown.view

    def typed(name: str, side: int, end: float | None) -> None:
        lowest, highest = view.limits.get(name, (None, None))
        brush(view.limits | {name: (lowest, end) if side else (end, highest)})

    for axis in shown.axes:
        st.markdown(plain(axis.label))
        ends = lowest, highest = view.limits.get(axis.name, (None, None))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for side, (label, end) in enumerate(zip((_("At least"), _("At most")), ends, strict=True)):
                limit_input(label, axis, end, f"limit-{side}-{axis.name}", partial(typed, axis.name, side), width=130)
            cleared, is_unset = view.limits | {axis.name: (None, None)}, axis.name not in view.limits
            st.button(
                _("Clear"), f"clear-{axis.name}", type="tertiary", disabled=is_unset, on_click=brush, args=(cleared,)
            )
        if lowest is not None and highest is not None and lowest > highest:
            st.error(_("“At least” is above “At most”, so no policy can meet both."))
