"""The sidebar's trainings."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.charts.series import convergence_chart
from nile.charts.style import COLOURS
from nile.errors import InputError
from nile.fronts.files import free_name
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.training.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, FORMS, forms_for
from nile.training.deep_q import require_torch
from nile.training.request import Request
from nile.training.runs import Run, Status

from ..widgets import acting, chart, plain, reporting_errors


def training_panel(where: Scenario | str, objectives: list[str] | None = None) -> None:
    """`where` is a scenario, or an environment's id."""
    with st.sidebar:
        st.header("Train a new front")
        _form(where, objectives or [])
        runs_panel()


@st.fragment
def _form(where: Scenario | str, objectives: list[str]) -> None:
    titles = {name: each.title for name, each in ALGORITHMS.items() if each.shape or not isinstance(where, str)}
    hint = "How it searches. By default Compass, MONES and EMODPS give their policies the same inputs and outputs."
    algorithm = st.selectbox("Algorithm", list(titles), format_func=titles.__getitem__, help=hint)
    policy = None
    if not isinstance(where, str):
        forms, hint = forms_for(algorithm), "What turns the river's state into releases. The first is the usual one."
        policy = st.selectbox(
            "Policy form", forms, format_func=lambda name: FORMS[name].title, help=hint, disabled=len(forms) == 1
        )
    is_dqn = ALGORITHMS[algorithm].optimiser is None
    if is_dqn:
        with reporting_errors():
            require_torch()
    with st.form("training", border=False), reporting_errors():
        left, right = st.columns([3, 2])
        budget = left.number_input(
            "Steps" if is_dqn else "Policies to try", 100, 10**8, None, 10_000, placeholder="Default"
        )
        settings: dict[str, Any] = {
            "algorithm": algorithm,
            "policy": policy,
            "evaluations": budget,
            "seed": right.number_input("Seed", 0, 2**31),
        }
        if not isinstance(where, str) and is_dqn:
            with st.popover("Thresholds" if algorithm == "dqn-tlo" else "Weights"):
                learned = describe(where.basin, where.basin.objective_names)
                settings["preferences"] = _preferences(learned, algorithm == "dqn-tlo")
            st.caption("It optimises the basin's objectives. Its preferences are automatic unless you type some.")
        elif not isinstance(where, str):
            settings["objectives"] = objectives
            st.caption("It optimises the plot's axes, under the current assumptions.")
        name = st.text_input("Name", placeholder="Optional", max_chars=40).strip()
        if st.form_submit_button("Train", type="primary"):
            Run.create(name or free_name(algorithm), where, Request.checked(settings, "The training")).launch()
            st.rerun()


def _preferences(objectives: Sequence[Objective], thresholded: bool) -> list[list[float]]:
    if thresholded:
        *objectives, last = objectives
        meaning = f"the worst value that is acceptable, from left to right. Then “{last.title}” is optimised"
    else:
        meaning = "what one unit of each objective weighs"
    st.caption(plain(f"One row for each policy: {meaning}. With no row, they are chosen automatically."))
    lowest = None if thresholded else 0
    columns = {
        each.name: st.column_config.NumberColumn(each.label, min_value=lowest, required=True) for each in objectives
    }
    edited = st.data_editor(
        pd.DataFrame(columns=list(columns), dtype=float),
        num_rows="dynamic",
        hide_index=True,
        column_config=columns,
        height=220,
        width="content",
        key=f"preferences-{thresholded}-{'-'.join(columns)}",
    )
    return edited.to_numpy(float).tolist()


def offer_first_front(scenario: Scenario, objectives: list[str]) -> None:
    """In place of the plot, on a river for which there is no front."""

    def launch() -> None:
        Run.create(free_name(DEFAULT_ALGORITHM), scenario, Request(objectives=tuple(objectives))).launch()

    def is_for_this_river(run: Run) -> bool:
        with suppress(InputError):  # it may end while it is read
            where = run.order().where
            return not isinstance(where, str) and where.basin.fingerprint == scenario.basin.fingerprint
        return False

    if not scenario.basin.operated_dams:
        st.info(plain(f"{scenario.basin.label} has no dam for a policy to operate. See the Assumptions page."))
        return
    under_way = [run.name for run in Run.all() if run.status().is_active and is_for_this_river(run)]
    with st.container(border=True, key="first-front"):
        if under_way:
            st.markdown(
                plain(f"Training {under_way[0]}. Its progress is in the sidebar. Its policies will appear here.")
            )
            return
        st.markdown(plain(f"There are no policies for the dams of {scenario.basin.label} yet."))
        hint = "With the recommended algorithm and its usual budget. The sidebar has others."
        st.button("Train a first front", type="primary", help=hint, on_click=acting(launch))


def runs_panel() -> None:
    active = [run for run in Run.all() if run.status().is_active]
    if active:
        _active_runs(active)
    for run in Run.all():
        if run not in active:
            _stopped_run(run, run.status())


@st.fragment(run_every=1)
def _active_runs(runs: list[Run]) -> None:
    for run in runs:
        status = run.status()
        if not run.folder.exists() or not status.is_active:
            st.rerun()
        st.progress(status.share, plain(f"{run.name}: {status.stage}"))
        if status.policies == 1:
            st.caption("So far its front is a single policy.")
        elif status.curve:
            chart(convergence_chart({run.name: status.curve}, {run.name: COLOURS[0]}, 170), f"curve-{run.name}")
        if st.button("Cancel", key=f"cancel-{run.name}", help="It keeps what it has found."):
            with reporting_errors():
                run.cancel()


def _stopped_run(run: Run, status: Status) -> None:
    st.warning(
        plain(f"{run.name}: {status.stage}" + (f": {status.message}" if status.message else f" at {status.share:.0%}"))
    )
    if run.log.is_file() and run.log.stat().st_size:
        st.caption(plain(f"Its log is {run.log}"))
    with st.container(horizontal=True):
        st.button("Resume", key=f"resume-{run.name}", on_click=acting(run.launch))
        if not run.has_unsaved_policies():
            hint = "Drops the checkpoint. A saved front stays."
            st.button("Dismiss", key=f"dismiss-{run.name}", help=hint, on_click=acting(run.discard))
            return
        with st.popover("Dismiss", key=f"asking-{run.name}"):
            st.markdown(plain(f"{run.name} has found policies that are not saved."))
            st.button("Save them as a front", key=f"conclude-{run.name}", type="primary", on_click=acting(run.conclude))
            st.button("Delete them", key=f"delete-{run.name}", on_click=acting(partial(run.discard, even_unsaved=True)))
