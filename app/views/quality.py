"""How the fronts compare, within the brush."""

import pandas as pd
import streamlit as st

from nile.charts.series import convergence_chart
from nile.fronts.collection import Collection
from nile.fronts.comparison import COVERS, coverage_table, quality_table
from nile.fronts.quality import QualityScale
from nile.language import _
from nile.objective import Objective
from nile.search.pareto import REFERENCE
from nile.training.deep_q import preference_report
from nile.units import Floats

from .. import library
from ..shown import Shown
from ..widgets import chart, csv_button, plain, text_table


@st.cache_resource(max_entries=8, hash_funcs={Collection: id, Objective: lambda each: each.name}, show_spinner=False)
def _quality_scale(policies: Collection, axes: list[Objective]) -> tuple[QualityScale, Collection]:
    # Returning the collection keeps it alive, so that its id is not used again.
    return policies.quality_scale(axes), policies


def _costs(shown: Shown) -> dict[str, Floats]:
    """By front that is ticked: its policies within the limits."""
    costs = shown.policies.costs_by_front(shown.kept, shown.axes)
    return {name: points for name, points in costs.items() if name not in shown.view.hidden}


def measured(shown: Shown) -> pd.DataFrame:
    """On the scale of all fronts, ticked or not, so that ticking one changes no other's figures."""
    if not (costs := _costs(shown)):
        return pd.DataFrame()
    return quality_table(costs, shown.axes, _quality_scale(shown.policies, shown.axes)[0])


def panel(shown: Shown) -> None:
    if not (costs := _costs(shown)):
        st.info(_("No front is ticked in the sidebar."))
        return
    titles = library.front_titles(costs)
    table = measured(shown).join(coverage_table(costs)).reset_index(names="front")
    columns = {
        "size": (_("Unbeaten policies"), ",.0f"),
        "hypervolume": (f"{_('Hypervolume')} ↑", ".3f"),
        "epsilon": ("ε ↓", ".3f"),
        "igd_plus": ("IGD+ ↓", ".3f"),
    } | {COVERS + name: (_("Covers {front}", front=titles[name]), ".0%") for name in costs}
    written = {
        heading: ["–" if pd.isna(value) else format(value, style) for value in table[name]]
        for name, (heading, style) in columns.items()
    }
    text_table(pd.DataFrame(written, list(titles.values())), "quality")
    lines = (
        _("These follow your limits, on a scale that all whole fronts set, ticked or not."),
        _(
            "Hypervolume: how much of the space of outcomes a front beats; at most {most}.",
            most=f"{REFERENCE ** len(shown.axes):.2f}",
        ),
        _("ε is its largest gap to the best policies of all fronts, and IGD+ its mean gap; 0 is best."),
        _("Covers: the share of the other front's unbeaten policies that it equals or beats on every axis."),
        _("MONES and EMODPS had the same budget. Compass and the written rules had further rounds for deals."),
        _("The fronts differ in their policy form too, so this does not rank the searches."),
    )
    st.caption("  \n".join(map(plain, lines)))
    csv_button(_("Download this table"), lambda: table, "fronts")
    fronts = {name: shown.policies.fronts[name] for name in costs}
    for name, front in fronts.items():
        if (report := preference_report(front)) is not None:
            with st.expander(plain(_("What {front} was asked for, and what it achieves", front=titles[name]))):
                text_table(report, f"preferences-{name}")
    if curves := {name: front.curve for name, front in fronts.items() if front.curve}:
        st.subheader(_("How each search converged"), anchor=False)
        st.caption(
            _("Measured on each search's own futures and scale. For DQN, an evaluation is one month of training.")
        )
        colours = {titles[name]: colour for name, colour in library.front_colours(curves).items()}
        chart(convergence_chart({titles[name]: curve for name, curve in curves.items()}, colours), "convergence")
