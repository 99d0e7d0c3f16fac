"""The researchers' page: every algorithm on benchmark problems."""

from functools import partial

import numpy as np
import streamlit as st

import nile
from nile.charts.research import fronts_chart, sea_path_chart, trace_charts
from nile.charts.series import convergence_chart
from nile.charts.style import COLOURS
from nile.environments.catalogue import BENCHMARKS, make, spec_of, true_front
from nile.fronts.comparison import benchmark_table
from nile.fronts.files import front_bytes, research_fronts, user_fronts
from nile.fronts.front import Front
from nile.fronts.returns import EPISODES, evaluate_returns
from nile.training.deep_q import preference_report

from .. import library
from ..downloads import download_button
from ..view import current_view
from ..widgets import bound, chart, chart_grid, csv_button, text_table
from . import training


@st.cache_resource(max_entries=100, hash_funcs=library.KEYS, show_spinner="Playing")
def _played(front: Front) -> Front:
    return evaluate_returns(front, jobs=1)


def page() -> None:
    st.title("How do the algorithms compare?")
    st.markdown("The same searches, on benchmark problems. For the river itself, see the Explore page.")
    stored = [
        front for front in map(library.read, (research_fronts() | user_fronts()).values()) if isinstance(front, Front)
    ]
    names = dict.fromkeys(
        [
            *(name for name in BENCHMARKS if "Image" not in name),
            *(front.environment for front in stored if front.environment),
        ]
    )
    view = current_view()
    name = next(name for name in (view.options.get("problem"), *names) if name and name in names)
    st.selectbox(
        "Problem",
        list(names),
        list(names).index(name),
        lambda name: BENCHMARKS[name].title if name in BENCHMARKS else name,
        width=360,
        **bound("problem", name, partial(view.options.__setitem__, "problem")),
    )
    view.publish()
    training.training_panel(name)
    fronts = {front.name: _played(front) for front in stored if front.environment == name}
    if not fronts:
        st.info("There is no front for this problem yet. Train one from the sidebar.")
        return
    _fronts(name, fronts)
    _path(name, fronts)


def _fronts(name: str, fronts: dict[str, Front]) -> None:
    axes, true = next(iter(fronts.values())).objectives, true_front(name)
    colours = {front: COLOURS[index % len(COLOURS)] for index, front in enumerate(fronts)}
    returns = {title: -front.costs(axes) for title, front in fronts.items()}
    pairs = [(first, second) for first in range(len(axes)) for second in range(first + 1, len(axes))]
    pair = pairs[0]
    if len(pairs) > 1:
        pair = st.selectbox(
            "Objectives", pairs, format_func=lambda each: " and ".join(axes[i].title for i in each), width=360
        )
    left, right = st.columns(2)
    with left:
        chart(fronts_chart(returns, true, colours, axes, pair), "fronts")
    with right:
        chart(
            convergence_chart({title: front.curve for title, front in fronts.items() if front.curve}, colours, 380),
            "curves",
        )
    every = returns | ({} if true is None else {"True front": true})
    table = benchmark_table(name, every, axes)
    titles = {"size": "Unbeaten policies", "hypervolume": "Hypervolume ↑", "epsilon": "ε ↓", "igd_plus": "IGD+ ↓"}
    text_table(table.rename(columns=titles).map(lambda value: f"{round(value, 3):,.8g}"), "research")
    reference = f" The hypervolume's reference point is {BENCHMARKS[name].reference}." if name in BENCHMARKS else ""
    st.caption(
        f"Undiscounted returns, as means over {EPISODES} episodes.{reference} ε and IGD+ are on a scale from 0 to 1. "
        "An evaluation is one policy's episodes or, for DQN, a single step. "
        "The fronts differ in their policy form too, so this does not rank the searches."
    )


def _path(name: str, fronts: dict[str, Front]) -> None:
    st.subheader("Watch a policy", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        front = fronts[st.selectbox("Front", list(fronts), width=260)]

        def label(policy: str) -> str:
            return f"{policy}: {', '.join(f'{value:.4g}' for value in front.table().loc[policy])}"

        policy = st.selectbox("Policy", front.policies, 0, label, width=380)
        download_button("Download this front", partial(front_bytes, front), f"{front.name}.json")
    path = nile.replay(front, policy)
    steps = st.slider("Step", 1, len(path), len(path), key=f"step-{policy}") if len(path) > 1 else 1
    sea_map = getattr(make(spec_of(name)).unwrapped, "sea_map", None)
    if sea_map is not None and "observation_2" in path:
        chart(sea_path_chart(np.asarray(sea_map), path.iloc[:steps]), "path")
    else:
        chart_grid(trace_charts(path, steps, BENCHMARKS[name].traces if name in BENCHMARKS else ()), "path")
    csv_button("Download this path", lambda: path, "path")
    if (report := preference_report(front)) is not None:
        text_table(report, "preferences")
