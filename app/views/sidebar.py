"""The sidebar: which fronts are shown, and their files."""

import re
from dataclasses import replace
from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.fronts.evaluation import evaluate
from nile.fronts.files import front_bytes, new_front_path, parse_front, save_front
from nile.fronts.front import Front
from nile.fronts.returns import evaluate_returns

from .. import library, setting
from ..downloads import download_button
from ..view import View
from ..widgets import bound, plain, reporting_errors


def fronts_panel(view: View, scenario: Scenario) -> list[Front]:
    """Returns the fronts to show."""
    with st.sidebar:
        st.header("Fronts")
        st.caption("Each is the set of policies that one search found.")
        choices = st.container(gap="xsmall")  # one element, so that the fields below keep what is being typed
        with st.expander("Upload or download"):
            _upload(scenario)
            fronts, problems = library.stored_fronts()
            if name := st.selectbox("Front to download", list(fronts)):
                download_button("Download", partial(front_bytes, fronts[name]), f"{name}.json")
        fitting = library.fronts_for(scenario)
        for name, front in fitting.items():
            shown = name not in view.hidden
            label = plain(f"{name} ({len(front):,})")
            choices.checkbox(label, shown, **bound(f"show-{name}", shown, partial(_show, view, name)))
        if others := [name for name in fronts if name not in fitting]:
            hint = plain(f"They need dams that this basin does not have: {', '.join(others)}.")
            choices.caption(f"Not for this river: {len(others)}", help=hint)
        rules = list(library.rules_for(setting.assumed(view)))
        added = [name for name in view.rules if name in rules]
        adding = bound("rules", added, partial(setattr, view, "rules"))
        choices.multiselect("Written rules", rules, added, placeholder="Add to the plot", **adding)
        for problem in problems:
            choices.warning(plain(f"Left out: {problem}"))
        return library.shown_fronts(view)


def _show(view: View, name: str, shown: bool) -> None:
    view.hidden = [other for other in view.hidden if other != name] + ([] if shown else [name])


def _upload(scenario: Scenario) -> None:
    turn = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader("A front file, or a CSV from EMA Workbench", ["json", "csv"], key=f"front-file-{turn}")
    if file is None:
        return
    with reporting_errors(), st.spinner("Simulating"):
        front = parse_front(file.getvalue(), file.name)
        path = new_front_path(re.sub(r"[^\w\-]+", "-", front.name).strip("-")[:40])
        # Values from elsewhere are never taken on trust.
        save_front(
            evaluate_returns(front) if front.environment else evaluate(replace(front, stamp=None), scenario), path
        )
        if front.environment:
            st.toast("That front is for an environment, so it is on the Research page.")
        st.session_state.uploads += 1
        st.rerun()
