"""How the fronts compare, within the brush."""

from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from nile.charts.series import convergence_chart
from nile.decisions.picks import costs_of, within
from nile.fronts.collection import Collection
from nile.fronts.quality import Yardstick, coverage
from nile.objective import Objective
from nile.search.pareto import REFERENCE
from nile.training.deep_q import preference_report

from .. import library
from ..view import View
from ..widgets import chart, csv_button, plain, text_table


@st.cache_resource(max_entries=8, hash_funcs={Collection: id, Objective: lambda each: each.name}, show_spinner=False)
def _yardstick(policies: Collection, axes: list[Objective]) -> tuple[Yardstick, Collection]:
    # Returning the collection keeps it alive, so that its id is not used again.
    return Yardstick([front.costs(tuple(axes)) for front in policies.fronts.values()], axes), policies


def panel(view: View, policies: Collection, axes: list[Objective]) -> None:
    yardstick, _ = _yardstick(policies, axes)
    kept = within(policies.table[["front", *view.axes]], view.limits)
    every = costs_of(kept, axes).to_numpy()
    costs = {name: every[kept["front"] == name] for name in policies.fronts}
    table = pd.DataFrame(
        {"front": name, **asdict(yardstick.measure(points))}
        | {f"covers {other}": None if other == name else coverage(points, costs[other]) for other in costs}
        for name, points in costs.items()
    )
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {
        "front": "Front",
        "size": "Unbeaten policies",
        "hypervolume": number("Hypervolume ↑", format="%.3f"),
        "epsilon": number("ε ↓", format="%.3f"),
        "igd_plus": number("IGD+ ↓", format="%.3f"),
    } | {f"covers {name}": number(format="percent") for name in costs}
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="–", key="quality")
    st.caption(
        "A front is the set of policies that one search found. The shipped fronts of Compass, MONES and EMODPS share "
        "their inputs and outputs, but their budgets differ, so this does not rank the searches. "
        "These measures follow your limits, on a scale that is set by the whole fronts "
        "and holds still.  \n"
        f"**Hypervolume**: how much of the space of outcomes it beats; at most {REFERENCE ** len(axes):.2f}.  \n"
        "**ε**: the front's largest gap to the best policies of all fronts; 0 is best.  \n"
        "**IGD+**: its mean gap to them; 0 is best.  \n"
        "**Covers**: the share of the other front's unbeaten policies that this one equals or beats on every axis."
    )
    csv_button("Download this table", lambda: table, "fronts")
    for name, front in policies.fronts.items():
        if (report := preference_report(front)) is not None:
            with st.expander(plain(f"What {name} was asked for, and what it achieves")):
                text_table(report, f"preferences-{name}")
    curves = {name: front.curve for name, front in policies.fronts.items() if front.curve}
    if curves:
        st.subheader("How each search converged")
        st.caption(
            "Measured on each search's own training futures and scale, so these are not the values above. "
            "For DQN, an evaluation is one month of training."
        )
        chart(convergence_chart(curves, library.front_colours(curves)), "convergence")
