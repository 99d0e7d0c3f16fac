"""What the fronts are simulated under: assumptions and a record, kept on disk so that a URL can name them."""

import streamlit as st

from nile.basin.files import DEFAULT_BASIN, load_basin, shipped_basins
from nile.basin.scenario import Scenario, StoredScenario, load_scenario
from nile.basin.schema import Basin
from nile.basin.stresses import NO_STRESS, described, stress_named
from nile.decisions.stress import stressed
from nile.errors import InputError

from . import kept
from .view import View, note_fallback
from .widgets import plain

_MOST_FUTURE_MONTHS = 250_000


@st.cache_resource(max_entries=16, show_spinner=False)
def _stored(name: str | None) -> Scenario:
    return load_scenario() if name is None else kept.load("assumptions", name, StoredScenario).scenario()


@st.cache_resource(max_entries=16, show_spinner=False)
def _stressed(name: str | None, stress: str) -> Scenario:
    return _stored(name) if stress == NO_STRESS else stressed(_stored(name), stress)


def assumed(view: View) -> Scenario:
    """Before any stress."""
    return _stored(view.assumptions)


def current(view: View) -> Scenario:
    return _stressed(view.assumptions, view.stress)


def repair(view: View) -> None:
    """Fall back, and say so, when a link or a new horizon leaves the view with something that cannot run."""
    for check, field, default in ((assumed, "assumptions", None), (current, "stress", NO_STRESS)):
        try:
            check(view)
        except InputError as error:
            note_fallback(f"{error}. Showing the default {field} instead.")
            setattr(view, field, default)
    # It stays until it is read: a rerun that follows at once would otherwise wipe it.
    if messages := st.session_state.get("fallbacks"):
        st.error("  \n".join(map(plain, messages)))
        st.button("Understood", on_click=messages.clear)


def checked(scenario: Scenario) -> Scenario:
    count = len(scenario.futures)
    if count * scenario.futures.months > _MOST_FUTURE_MONTHS:
        raise InputError(
            f"With {count:,} futures the dashboard takes at most {_MOST_FUTURE_MONTHS // count // 12:,} years, "
            f"not {scenario.futures.months / 12:,.0f}. The command line takes more"
        )
    return scenario


def keep(scenario: Scenario) -> str | None:
    """Returns the name under which it is kept."""
    if checked(scenario).record is None and scenario.basin == _stored(None).basin:
        return None
    return kept.keep("assumptions", StoredScenario.of(scenario))


@st.cache_resource(show_spinner=False)
def _shipped(name: str) -> Basin:
    return load_basin(name)


def defaults_of(basin: Basin) -> Basin:
    """The shipped basin of this name, or else the default one."""
    return _shipped(basin.name if basin.name in shipped_basins() else DEFAULT_BASIN)


def whole(basin: Basin) -> Basin:
    """With every part put back."""
    return basin.changed(river=[part.changed(left_out=False) for part in basin.river])


@st.cache_resource(max_entries=16, show_spinner=False)
def _in_words(name: str | None, stress: str) -> str:
    """How the setting differs from the default one, if it does."""
    scenario, changes = _stored(name), []
    basin = scenario.basin
    if basin.name not in shipped_basins() or whole(basin) != defaults_of(basin):
        changes.append("your own assumptions")
    if scenario.record:
        changes.append(scenario.record.label)
    if stress != NO_STRESS:
        description = described(stress_named(basin, stress), scenario.futures.months)
        changes.append(f"a stress: {description.removesuffix('.')}")
    where = "" if basin.label == DEFAULT_BASIN else f" on {basin.label}"
    how = f" under {' and '.join(changes)}" if changes else ""
    about = "" if basin.name == DEFAULT_BASIN else basin.description
    return f"Everything is simulated{','.join(filter(None, (where, how)))}. {about}" if where or how else ""


def banner(view: View, with_stress: bool = True) -> None:
    slot = st.empty()
    if words := _in_words(view.assumptions, view.stress if with_stress else NO_STRESS):
        slot.info(plain(words))
