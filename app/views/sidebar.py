"""The sidebar: which fronts are shown, their files, and new trainings."""

import re
from dataclasses import replace

import streamlit as st

from nile.basin.scenario import Scenario
from nile.charts.series import convergence_chart
from nile.charts.style import COLOURS
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate
from nile.fronts.files import front_bytes, new_front_path, parse_front, save_front
from nile.fronts.front import Front
from nile.fronts.rules import preset_rules, user_rules
from nile.training.aim import starting_front
from nile.training.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from nile.training.request import DEFAULT_EVALUATIONS, Request
from nile.training.runs import Run, Status, free_name

from .. import library
from ..view import View
from ..widgets import chart, plain, reporting_errors


def fronts_panel(view: View, scenario: Scenario) -> list[Front]:
    """Returns the fronts to show."""
    with st.sidebar:
        st.header("Fronts")
        st.caption("Each is the set of policies that one search found.")
        choices = st.container(gap="xsmall")
        with st.expander("Upload or download"):
            _upload(scenario)
            fronts, problems = library.stored_fronts()
            if name := st.selectbox("Front to download", list(fronts)):
                front = fronts[name]
                st.download_button("Download", lambda: front_bytes(front), f"{name}.json", on_click="ignore")
        for name, front in fronts.items():
            st.session_state[key := f"show-{name}"] = name not in view.hidden
            choices.checkbox(plain(f"{name} ({len(front):,})"), key=key, on_change=_toggle, args=(view, name))
        rules = list(preset_rules() | user_rules())
        st.session_state.rules = [name for name in view.rules if name in rules]
        choices.multiselect(
            "Written rules",
            rules,
            key="rules",
            placeholder="Add to the plot",
            on_change=lambda: setattr(view, "rules", st.session_state.rules),
        )
        for problem in problems:
            st.warning(plain(f"Left out: {problem}"))
        return library.shown_fronts(view)


def _toggle(view: View, name: str) -> None:
    view.hidden = [other for other in view.hidden if other != name] if name in view.hidden else [*view.hidden, name]


def _upload(scenario: Scenario) -> None:
    turn = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader("A front file, or a CSV from EMA Workbench", ["json", "csv"], key=f"front-file-{turn}")
    if file is None:
        return
    with reporting_errors(), st.spinner("Simulating"):
        front = parse_front(file.getvalue(), file.name)
        path = new_front_path(re.sub(r"[^\w\-]+", "-", front.name).strip("-")[:40])
        # Values from elsewhere are never taken on trust.
        save_front(evaluate(replace(front, stamp=None), scenario), path)
        st.session_state.uploads += 1
        st.rerun()


def training_panel(scenario: Scenario, objectives: list[str]) -> None:
    with st.sidebar:
        st.header("Train a new front", help="It optimises the plot's axes, under the current assumptions.")
        with st.form("training", border=False):
            names = list(ALGORITHMS)
            title = {name: algorithm.title for name, algorithm in ALGORITHMS.items()}
            algorithm = st.selectbox("Algorithm", names, names.index(DEFAULT_ALGORITHM), title.__getitem__)
            left, right = st.columns([3, 2])
            evaluations = left.number_input("Policies to try", 100, 10_000_000, DEFAULT_EVALUATIONS, 10_000)
            seed = right.number_input("Seed", 0, 2**31, 0)
            name = st.text_input("Name", placeholder="Optional", max_chars=40).strip()
            if st.form_submit_button("Train", type="primary"):
                with reporting_errors():
                    settings = {"algorithm": algorithm, "evaluations": evaluations, "seed": seed}
                    request = Request.checked(settings | {"objectives": objectives}, "The training")
                    Run.create(name or free_name(algorithm), scenario, request).launch()
        runs_panel()


def launch_aimed(policies: Collection, request: Request) -> None:
    start = starting_front(list(policies.fronts.values()), policies.scenario, request)
    seed = len(library.stored_fronts()[0])  # a second click does not repeat the first search
    Run.create(free_name("aimed"), policies.scenario, request.changed(seed=seed), start=start).launch()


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
        if status.curve:
            chart(convergence_chart({run.name: status.curve}, {run.name: COLOURS[0]}, 170), f"curve-{run.name}")
        if st.button("Cancel", key=f"cancel-{run.name}", help="It keeps what it has found."):
            with reporting_errors():
                run.cancel()


def _stopped_run(run: Run, status: Status) -> None:
    st.warning(
        plain(f"{run.name}: {status.stage}" + (f": {status.message}" if status.message else f" at {status.share:.0%}"))
    )
    with st.container(horizontal=True), reporting_errors():
        if st.button("Resume", key=f"resume-{run.name}"):
            run.launch()
            st.rerun()
        if st.button("Dismiss", key=f"dismiss-{run.name}", help="Drops the checkpoint. A saved front stays."):
            run.discard()
            st.rerun()
