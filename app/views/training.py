"""The sidebar's trainings."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from nile.basin.scenario import Scenario
from nile.charts.series import convergence_chart
from nile.charts.style import COLOURS
from nile.fronts.collection import Collection
from nile.fronts.files import free_name
from nile.language import _, later, named, plural
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.training.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, FORMS, QLearning, forms_for
from nile.training.deep_q import require_torch
from nile.training.documents import Status
from nile.training.request import Request
from nile.training.runs import Run

from .. import library, setting
from ..shown import Shown
from ..view import View, current_view
from ..widgets import acting, chart, choice, plain, reporting_errors

_STAGES = {
    "starting": later("starting"),
    "searching": later("searching"),
    "finishing": later("finishing"),
    "cancelled": later("cancelled"),
    "interrupted": later("interrupted"),
    "failed": later("failed"),
}


def training_panel(where: Scenario | str, view: View | None = None, policies: Collection | None = None) -> None:
    """`where` is a scenario, or an environment's id."""
    with st.sidebar:
        st.header(_("Train a new front"), anchor=False)
        _form(where, view or current_view())
        runs_panel()
        if view and policies:
            _outcome(Shown(view, policies))


def _outcome(shown: Shown) -> None:
    """Of the training that this browser started."""
    name = shown.view.options.get("trained", "")
    if name not in shown.policies.fronts or any(run.name == name for run in Run.all()):
        return
    sentences = [
        _("{name} has ended.", name=name),
        plural("It found {count} policy.", "It found {count} policies.", len(shown.policies.fronts[name])),
    ]
    if shown.without is not None and name not in shown.view.hidden:
        sentences.append(_("Deals among them: {count}.", count=shown.are_deals[shown.table["front"] == name].sum()))
    st.success(plain(" ".join(sentences)))
    st.button(_("Close"), "close-training", on_click=acting(partial(shown.view.options.pop, "trained", None)))


@st.fragment
def _form(where: Scenario | str, view: View) -> None:
    titles = {name: _(each.title) for name, each in ALGORITHMS.items() if each.shape or not isinstance(where, str)}
    algorithm = choice(_("Algorithm"), titles, f"algorithm-{len(titles)}")
    policy = None
    if not isinstance(where, str):
        forms = {name: _(FORMS[name].title) for name in forms_for(algorithm)}
        policy = choice(_("Policy form"), forms, f"form-of-{algorithm}", disabled=len(forms) == 1)
    chosen = ALGORITHMS[algorithm]
    is_dqn = isinstance(chosen, QLearning)
    if is_dqn:
        with reporting_errors():
            require_torch()
    with st.form("training", border=False), reporting_errors():
        left, right = st.columns([3, 2], gap="xsmall")
        label = _("Steps") if is_dqn else _("Policies to try")
        settings: dict[str, Any] = {
            "algorithm": algorithm,
            "policy": policy,
            "evaluations": left.number_input(
                label, 100, 10**8, None, 10_000, placeholder=_("Default"), key=f"budget-{is_dqn}"
            ),
            "seed": right.number_input(_("Seed"), 0, 2**31, key="training-seed"),
        }
        if not isinstance(where, str):
            settings["baseline"] = library.baseline_rule(view)
            if isinstance(chosen, QLearning):
                with st.popover(_("Thresholds") if chosen.thresholded else _("Weights")):
                    learned = describe(where.basin, where.basin.objective_names)
                    settings["preferences"] = _preferences(learned, chosen.thresholded)
                st.caption(_("It optimises the basin's objectives."))
            else:
                settings["objectives"] = view.axes
                st.caption(_("It optimises the plot's axes, under the current assumptions."))
        name = st.text_input(_("Name"), placeholder=_("Optional"), max_chars=40, key="training-name").strip()
        if st.form_submit_button(_("Train"), type="primary"):
            run = Run.create(name or free_name(algorithm), where, Request.checked(settings, _("The training")))
            run.launch()
            view.options["trained"] = run.name
            st.rerun()


def _preferences(objectives: Sequence[Objective], thresholded: bool) -> list[list[float]]:
    if thresholded:
        *objectives, last = objectives
        meaning = _("A row holds the worst acceptable values, in order. Then “{title}” is optimised.", title=last.title)
    else:
        meaning = _("A row says what one unit of each objective weighs.")
    st.caption(plain(f"{meaning} {_('Each row gives one policy. With no row, they are chosen automatically.')}"))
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


def offer_first_front(view: View) -> None:
    """In place of the plot, on a river for which there is no front."""
    scenario = setting.assumed(view)

    def launch() -> None:
        view.options["trained"] = name = free_name(DEFAULT_ALGORITHM)
        Run.create(name, scenario, Request(objectives=tuple(view.axes))).launch()

    if not scenario.basin.operated_dams:
        st.info(_("This river has no dam for a policy to operate. See the Assumptions page."))
        return
    under_way = [run.name for run in Run.all() if run.status().is_active and run.is_for(scenario.basin)]
    with st.container(border=True, key="first-front"):
        if under_way:
            st.markdown(
                plain(
                    _(
                        "Training {name}. Its progress is in the sidebar. Its policies will appear here.",
                        name=under_way[0],
                    )
                )
            )
            return
        st.markdown(_("There are no policies for the dams of this river yet."))
        st.button(_("Train a first front"), type="primary", on_click=acting(launch))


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
        st.progress(status.share, plain(f"{run.name}: {_(_STAGES[status.stage])}"))
        if status.policies == 1:
            st.caption(_("So far its front is a single policy."))
        elif status.curve:
            chart(convergence_chart({run.name: status.curve}, {run.name: COLOURS[0]}, 170), f"curve-{run.name}")
        if st.button(_("Cancel"), key=f"cancel-{run.name}", help=_("It keeps what it has found.")):
            with reporting_errors():
                run.cancel()


def _stopped_run(run: Run, status: Status) -> None:
    stage = _(_STAGES[status.stage])
    if status.message:
        st.warning(plain(f"{run.name}: {stage}: {named(status.message)}"))
    else:
        st.warning(plain(_("{name}: {stage} at {share}", name=run.name, stage=stage, share=f"{status.share:.0%}")))
    if run.log.is_file() and run.log.stat().st_size:
        st.caption(plain(_("Its log is {path}", path=run.log)))
    with st.container(horizontal=True):
        st.button(_("Resume"), key=f"resume-{run.name}", on_click=acting(run.launch))
        if not run.has_unsaved_policies():
            hint = _("Drops the checkpoint. A saved front stays.")
            st.button(_("Dismiss"), key=f"dismiss-{run.name}", help=hint, on_click=acting(run.discard))
            return
        with st.popover(_("Dismiss"), key=f"asking-{run.name}"):
            st.markdown(plain(_("{name} has found policies that are not saved.", name=run.name)))
            st.button(
                _("Save them as a front"), key=f"conclude-{run.name}", type="primary", on_click=acting(run.conclude)
            )
            st.button(
                _("Delete them"), key=f"delete-{run.name}", on_click=acting(partial(run.discard, even_unsaved=True))
            )
