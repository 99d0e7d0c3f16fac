"""The fronts on disk and their simulations, cached for all browsers."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import streamlit as st

import nile
from nile.basin.futures import mean_flows
from nile.basin.scenario import Scenario
from nile.charts.style import COLOURS, front_colour
from nile.decisions.in_force import in_force
from nile.decisions.preview import Preview, preview_key, preview_of, shipped_opening, with_shipped_values
from nile.documents import digest
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate, is_current, notes_on, runs_on
from nile.fronts.files import shipped_fronts, user_fronts
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, preset_rules, rule_front, user_rules
from nile.language import _, in_english, later, reader
from nile.policies.wirings import published_rbf_form
from nile.rules.rule import Rule
from nile.simulation.replay import Replay
from nile.simulation.rollout import Outcomes, Simulator
from nile.training.algorithms import ALGORITHMS, Algorithm

from . import setting
from .view import View
from .widgets import plain

LEARNED, WRITTEN = later("Learned policies"), later("Written rules")
_KINDS = {LEARNED: COLOURS[4], WRITTEN: COLOURS[1]}
Answer = TypeVar("Answer")

_SIMULATING = threading.Lock()
_PROVISIONAL_MONTHS = 3_000_000
_LEAST_PROVISIONAL_FUTURES = 4
_LOADING_S = 0.3
_SMALL_FRONT = 50  # these come last, so that the large ones get the clearest colours


def _front_key(front: Front) -> object:
    return front.name, front.identity, front.description


def _scenario_key(scenario: Scenario) -> object:
    # A fingerprint leaves out what changes no value, such as titles, objectives and places, but pages show those.
    futures = scenario.futures
    about = futures.fingerprint, futures.label, futures.first_year, scenario.growth_is_fixed
    return digest(scenario.basin.model_dump_json(), repr(about))


KEYS: dict[Any, Any] = {
    Front: _front_key,
    Scenario: _scenario_key,
    Collection: lambda each: repr((_scenario_key(each.scenario), *map(_front_key, each.fronts.values()))),
}


@st.cache_resource(max_entries=100, show_spinner=False)
def _read(path: Path, modified_ns: int) -> Front | str:
    try:
        front = nile.load_front(path)
        front.simulated_form()
    except InputError as error:
        return str(error)
    return front


def read(path: Path) -> Front | str:
    """The front, or what is wrong with its file."""
    return _read(path, path.lstat().st_mtime_ns)


@st.cache_resource(max_entries=400, hash_funcs=KEYS, show_spinner=False)
def runs(front: Front, scenario: Scenario) -> bool:
    return runs_on(front, scenario)


@st.cache_resource(max_entries=12, hash_funcs=KEYS, show_spinner=False)
def notes(fronts: list[Front], scenario: Scenario) -> dict[str, list[str]]:
    """What is assumed so that these fronts run on an edited basin, each with the fronts that it concerns."""
    concerned: dict[str, list[str]] = {}
    for front in fronts:
        with in_english():
            found = notes_on(front, scenario)
        for note in found:
            concerned.setdefault(note.removeprefix(f"{front.name}: "), []).append(front.name)
    return concerned


def fronts_for(scenario: Scenario) -> dict[str, Front]:
    """The stored fronts, less those for other rivers."""
    return {name: front for name, front in stored_fronts()[0].items() if runs(front, scenario)}


def rules_for(scenario: Scenario) -> dict[str, Front | str]:
    """The written rules, less those for other rivers. One that cannot be read comes as what is wrong with it."""
    presets = preset_rules()
    rules = {name: read(path) for name, path in (presets | user_rules() | presets).items()}
    if known := in_force(scenario):
        rules[NO_AGREEMENT] = rule_front(NO_AGREEMENT, known.rule)
    return {name: rule for name, rule in rules.items() if isinstance(rule, str) or runs(rule, scenario)}


def added_rules(view: View) -> list[Front]:
    rules = rules_for(setting.assumed(view)) if view.rules else {}
    added = [rules[name] for name in view.rules if name in rules]
    for problem in added:
        if isinstance(problem, str):
            st.warning(plain(_("Left out: {problem}", problem=problem)))
    return [front for front in added if isinstance(front, Front)]


def shown_fronts(view: View) -> list[Front]:
    fronts = fronts_for(setting.assumed(view))
    return [*(front for name, front in fronts.items() if name not in view.hidden), *added_rules(view)]


def baseline_rule(view: View) -> Rule | None:
    """The no agreement in force, if there is one. The parties settle it without foreseeing a stress."""
    known = in_force(setting.assumed(view))
    return known.rule if known else None


def baseline(view: View, scenario: Scenario) -> Collection | None:
    """It, simulated on this scenario."""
    if (rule := baseline_rule(view)) is None:
        return None
    return _collected([_simulated(rule_front(NO_AGREEMENT, rule), scenario)], scenario)


def stored_fronts() -> tuple[dict[str, Front], list[str]]:
    """The shipped fronts, then the user's, oldest first; and what is wrong with the files that are left out."""
    fronts, problems = {}, []
    own = sorted(user_fronts().values(), key=lambda path: path.lstat().st_mtime_ns)
    largest_first = sorted(shipped_fronts().values(), key=lambda path: len(read(path)) < _SMALL_FRONT)
    for path in (*largest_first, *own):
        front = read(path)
        if isinstance(front, str) or front.name in fronts:
            problems.append(front if isinstance(front, str) else f"{path}: a shipped front has this name; rename it")
        elif not front.environment:
            fronts[front.name] = front
    return fronts, problems


def front_colours(names: Iterable[str]) -> dict[str, str]:
    """A front keeps its colour when others are hidden."""
    if set(names := list(names)) <= _KINDS.keys():  # a room's screens need not read the files
        return _KINDS
    order = list(dict.fromkeys([*stored_fronts()[0], *names]))
    return {name: front_colour(order.index(name)) for name in names}


def legend(fronts: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Each front's title and colour."""
    titles, colours = front_titles(fronts := list(fronts)), front_colours(fronts)
    return {name: (titles[name], colours[name]) for name in fronts}


def algorithm_of(front: Front) -> Algorithm | None:
    return ALGORITHMS.get(front.origin.algorithm) if front.origin else None


def front_titles(names: Iterable[str]) -> dict[str, str]:
    """What people see: a shipped front goes by its algorithm's name."""
    names = list(names)
    shipped = {name: read(path) for name, path in shipped_fronts().items() if name in names}
    algorithms = {name: algorithm_of(front) for name, front in shipped.items() if isinstance(front, Front)}
    titles = {name: _(algorithm.title) for name, algorithm in algorithms.items() if algorithm}
    titles |= {kind: _(kind) for kind in _KINDS}
    return {name: titles.get(name, name) for name in names}


@dataclass
class _Simulation:
    """A page can tell from it, without waiting, whether a front has yet to be simulated."""

    result: Front | None


@st.cache_resource(max_entries=100, hash_funcs=KEYS, show_spinner=False)
def _simulation(front: Front, scenario: Scenario) -> _Simulation:
    front = with_shipped_values(front, scenario)
    return _Simulation(front if is_current(front, scenario) else None)


def _is_simulated(front: Front, scenario: Scenario) -> bool:
    return _simulation(front, scenario).result is not None


def _simulated(front: Front, scenario: Scenario) -> Front:
    simulation = _simulation(front, scenario)
    if simulation.result is None:
        with _SIMULATING:  # a room's browsers all ask at once
            if simulation.result is None:
                simulation.result = evaluate(front, scenario)
    return simulation.result


@st.cache_resource(max_entries=12, hash_funcs=KEYS, show_spinner=False)
def _collected(fronts: list[Front], scenario: Scenario) -> Collection:
    return Collection.of(fronts, scenario)


def collection(fronts: list[Front], scenario: Scenario, waiting: str = "") -> Collection:
    """Fronts that cannot run on this scenario are left out, with a warning."""
    ready, slot, warnings = [], st.empty(), []
    for index, front in enumerate(fronts):
        if not _is_simulated(front, scenario):
            slot.progress(index / len(fronts), plain(waiting or _("Simulating")))
        try:
            ready.append(_simulated(front, scenario))
        except InputError as error:
            warnings.append(plain(_("Left out: {problem}", problem=error)))
    if warnings:
        slot.warning("  \n".join(warnings))
    else:
        slot.empty()
    if not ready:
        raise InputError(_("No front can be simulated on this river."))
    return _collected(ready, scenario)


@contextmanager
def provisionally(fronts: list[Front], scenario: Scenario) -> Iterator[Collection]:
    """If simulating would take long, the page is first drawn from fewer futures, and again when all are done."""
    waiting = [front for front in fronts if not _is_simulated(front, scenario) and runs(front, scenario)]
    months = sum(map(len, waiting)) * scenario.futures.months
    count = max(_LEAST_PROVISIONAL_FUTURES, _PROVISIONAL_MONTHS // max(months, 1))
    notice = st.container(key="notice-progress")
    if not waiting or 2 * count > len(scenario.futures):
        with notice:
            policies = collection(fronts, scenario)
        yield policies
        return
    with notice:
        policies = collection(fronts, replace(scenario, futures=scenario.futures.subset(0, count)))
    yield policies
    with notice:
        collection(
            fronts, scenario, _("Provisional values, from {futures}", futures=policies.scenario.futures_in_words)
        )
    st.rerun()


@st.cache_resource(max_entries=4, hash_funcs=KEYS, show_spinner=False)
def outcomes(policies: Collection, indicators: list[str]) -> Outcomes:
    return policies.all_outcomes(indicators)


@st.cache_resource(max_entries=40, hash_funcs=KEYS, show_spinner=False)
def _once(policies: Collection, question: str, _answer: Callable[[], Any]) -> Any:
    return _answer()


def once(policies: Collection, question: object, answer: Callable[[], Answer]) -> Answer:
    """For what every screen in a room asks at the same moment. Never for anything private."""
    return _once(policies, repr((question, reader().language)), answer)


@st.cache_resource(max_entries=8, hash_funcs=KEYS, show_spinner=False)
def replay(policies: Collection, policy: str) -> Replay:
    return policies.replay(policy)


@st.cache_resource(max_entries=200, show_spinner=False)
def _preview(key: str, _policies: Collection, _policy: str) -> Preview:
    without = replay(_policies, NO_AGREEMENT) if NO_AGREEMENT in _policies.fronts else None
    return preview_of(without if without and _policy == NO_AGREEMENT else _policies.replay(_policy), without)


def preview(policies: Collection, policy: str) -> Preview | None:
    """None while the simulator is being prepared."""
    key = preview_key(policies, policy)
    if known := shipped_opening().previews.get(key):
        return known
    return _preview(key, policies, policy) if is_simulator_ready() else None


def is_simulator_ready() -> bool:
    return bool(wait([simulator_start()], timeout=_LOADING_S).done)


@st.cache_resource(show_spinner=False)
def simulator_start() -> Future[object]:
    """Loads the simulator, or compiles it after a fresh install, without holding up the page."""
    basin = nile.load_basin()
    form = published_rbf_form(basin)
    parameters = np.zeros((1, form.parameter_count))
    return ThreadPoolExecutor(1).submit(Simulator(basin, form).run, parameters, mean_flows(basin))
