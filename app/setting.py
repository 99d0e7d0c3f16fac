"""What the fronts are simulated under: assumptions and a record, kept on disk so that a URL can name them."""

import streamlit as st

from nile.basin.scenario import Scenario, StoredScenario, load_scenario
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


def banner(view: View) -> None:
    slot, changes = st.empty(), []
    if view.assumptions:
        record = assumed(view).record
        changes.append("your own assumptions" + (f" and {record.label}" if record else ""))
    if view.stress != NO_STRESS:
        changes.append(
            f"a stress: {described(stress_named(assumed(view).basin, view.stress), assumed(view).futures.months)}"
        )
    if changes:
        slot.info(plain(f"Everything is simulated under {', and '.join(changes)}."))
