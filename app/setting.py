"""What the fronts are simulated under: assumptions and a record, kept on disk so that a URL can name them."""

import re

import streamlit as st

from nile.basin.scenario import Scenario, StoredScenario, load_scenario
from nile.basin.stresses import NO_STRESS, stress_named
from nile.decisions.stress import stressed
from nile.documents import digest
from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically

from .view import View
from .widgets import plain

_LIMIT_MB = 1000
_MOST_FUTURE_MONTHS = 250_000


@st.cache_resource(max_entries=16, show_spinner=False)
def _stored(name: str | None) -> Scenario:
    if name is None:
        return load_scenario()
    if not re.fullmatch(r"[0-9a-f]{16}", name):
        raise InputError("This link names assumptions that do not exist")
    path = home() / "assumptions" / f"{name}.json"
    return StoredScenario.from_json(read_bytes(path, _LIMIT_MB), str(path)).scenario()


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
            st.session_state.setdefault("fallbacks", []).append(f"{error}. Showing the default {field} instead.")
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
    content = StoredScenario.of(scenario).model_dump_json().encode()
    write_atomically(home() / "assumptions" / f"{(name := digest(content))}.json", content)
    return name


def banner(view: View) -> None:
    slot, changes = st.empty(), []
    if view.assumptions:
        record = assumed(view).record
        changes.append("your own assumptions" + (f" and {record.label}" if record else ""))
    if view.stress != NO_STRESS:
        changes.append(f"a stress: {stress_named(view.stress).described(assumed(view).futures.months)}")
    if changes:
        slot.info(plain(f"Everything is simulated under {', and '.join(changes)}."))
