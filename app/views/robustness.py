"""The brushed policies, future by future."""

from collections.abc import Callable

import streamlit as st

from nile.decisions.limits import Limits, within
from nile.decisions.robustness import robustness
from nile.language import _, plural
from nile.simulation.rollout import Outcomes
from nile.simulation.summary import indicators_behind

from .. import library
from ..shown import Shown
from ..widgets import csv_button, plain, values_grid
from .frame import draw_lines


def panel(shown: Shown, on_pick: Callable[[str], None]) -> None:
    view, policies = shown.view, shown.policies
    kept = shown.kept[["front", *view.axes]]
    if not view.limits or kept.empty:
        st.info(
            _("Set limits that some policies meet on the plot above. This shows how often they hold in single futures.")
        )
        return
    with st.spinner(_("Simulating")):
        every = library.outcomes(policies, indicators_behind(view.axes))
    outcomes = Outcomes(every.values[policies.table.index.get_indexer(kept.index)], every.indicators)
    table, axes = robustness(outcomes, shown.axes, view.limits)
    table = table.set_axis(kept.index).assign(front=kept["front"])
    view.risk_limits = {name: ends for name, ends in view.risk_limits.items() if name in {axis.name for axis in axes}}

    def brushed(limits: Limits) -> None:
        view.risk_limits = dict(limits)

    mean = _("A policy can meet your limits on the mean and still break them in many futures.")
    regret = _("Regret is how far it falls behind the best of these policies on its worst axis, in one future in ten.")
    st.caption(f"{mean} {regret}")
    if len(axes) > 1:
        draw_lines(view.pens, table, axes, "risk", view.risk_limits, brushed, on_pick, 300)
    robust = within(table, view.risk_limits).drop(columns="front").sort_values(axes[-1].name)
    count = plural("{kept} of {count} policy.", "{kept} of {count} policies.", len(kept), kept=f"{len(robust):,}")
    st.markdown(f"**{plain(count)}**")
    values_grid(robust, axes, height=250)
    csv_button(_("Download this table"), lambda: kept.join(robust, how="right").reset_index(), "robustness")
