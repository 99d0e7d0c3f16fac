"""The fronts on disk and their simulations, cached for all browsers."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from nile.basin.files import load_basin
from nile.basin.futures import mean_flows
from nile.basin.scenario import Scenario, load_scenario
from nile.charts.style import COLOURS
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate, is_current
from nile.fronts.files import load_front, shipped_fronts, user_fronts
from nile.fronts.front import Front
from nile.policies.wirings import rbf_form
from nile.simulation.replay import Replay
from nile.simulation.rollout import Simulator

from .widgets import plain

_KEYS: dict[Any, Any] = {
    Front: lambda front: (front.name, front.identity),
    Scenario: lambda scenario: (scenario.fingerprint, scenario.label),
    Collection: lambda each: (
        each.scenario.fingerprint,
        [(name, front.identity) for name, front in each.fronts.items()],
    ),
}


@st.cache_resource(show_spinner=False)
def default_scenario() -> Scenario:
    return load_scenario()


@st.cache_resource(max_entries=100, show_spinner=False)
def _read(path: Path, modified_ns: int) -> Front | str:
    try:
        front = load_front(path)
        front.simulated_form()
    except InputError as error:
        return str(error)
    return front


def stored_fronts() -> tuple[dict[str, Front], list[str]]:
    """The shipped fronts, then the user's, oldest first; and what is wrong with the files that are left out."""
    fronts, problems = {}, []
    own = sorted(user_fronts().values(), key=lambda path: path.lstat().st_mtime_ns)
    for path in (*shipped_fronts().values(), *own):
        front = _read(path, path.lstat().st_mtime_ns)
        if isinstance(front, str) or front.name in fronts:
            problems.append(front if isinstance(front, str) else f"{path}: a shipped front has this name; rename it")
        else:
            fronts[front.name] = front
    return fronts, problems


def front_colours() -> dict[str, str]:
    return {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(stored_fronts()[0])}


@st.cache_resource(max_entries=60, hash_funcs=_KEYS, show_spinner=False)
def _simulated(front: Front, scenario: Scenario) -> Front:
    return evaluate(front, scenario)


@st.cache_resource(max_entries=12, hash_funcs=_KEYS, show_spinner=False)
def _collected(fronts: list[Front], scenario: Scenario) -> Collection:
    return Collection.of(fronts, scenario)


def collection(fronts: list[Front], scenario: Scenario) -> Collection:
    """Fronts that cannot run on this scenario are left out, with a warning."""
    ready, slot = [], st.empty()
    for index, front in enumerate(fronts):
        if not is_current(front, scenario):
            slot.progress(index / len(fronts), plain(f"Simulating {front.name}"))
        try:
            ready.append(_simulated(front, scenario))
        except InputError as error:
            st.warning(plain(f"Left out: {error}"))
    slot.empty()
    if not ready:
        raise InputError("No front is shown. Choose one in the sidebar.")
    return _collected(ready, scenario)


@st.cache_resource(max_entries=8, hash_funcs=_KEYS, show_spinner=False)
def replay(policies: Collection, policy: str) -> Replay:
    return policies.replay(policy)


@st.cache_resource(show_spinner=False)
def simulator_start() -> Future[object]:
    """Loads the simulator, or compiles it after a fresh install, without holding up the page."""
    basin = load_basin()
    form = rbf_form(basin)
    parameters = np.zeros((1, form.parameter_count))
    return ThreadPoolExecutor(1).submit(Simulator(basin, form).run, parameters, mean_flows(basin))
