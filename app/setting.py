"""What the fronts are simulated under: assumptions and a record, kept on disk so that a URL can name them."""

import streamlit as st

import nile
from nile.basin.files import DEFAULT_BASIN, shipped_basins
from nile.basin.scenario import Scenario, StoredScenario
from nile.basin.schema import Basin
from nile.basin.stresses import NO_STRESS
from nile.decisions.stress import stressed
from nile.errors import InputError
from nile.language import _

from . import kept
from .view import View, note_fallback
from .widgets import plain

_MOST_FUTURE_MONTHS = 250_000


@st.cache_resource(max_entries=16, show_spinner=False)
def _stored(name: str | None) -> Scenario:
    return nile.load_scenario() if name is None else kept.load("assumptions", name, StoredScenario).scenario()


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
            note_fallback(_("{error}. Showing the default instead.", error=error))
            setattr(view, field, default)


def show_fallbacks() -> None:
    """They stay until they are read: a rerun that follows at once would otherwise wipe them."""
    if messages := st.session_state.get("fallbacks"):
        st.error("  \n".join(map(plain, messages)))
        st.button(_("Understood"), on_click=messages.clear)


def checked(scenario: Scenario) -> Scenario:
    count = len(scenario.futures)
    if count * scenario.futures.months > _MOST_FUTURE_MONTHS:
        raise InputError(
            _(
                "With {count} futures the dashboard takes at most {most} years, not {years}. "
                "The command line takes more",
                count=f"{count:,}",
                most=f"{_MOST_FUTURE_MONTHS // count // 12:,}",
                years=f"{scenario.futures.months / 12:,.0f}",
            )
        )
    return scenario


def keep(scenario: Scenario) -> str | None:
    """Returns the name under which it is kept."""
    if checked(scenario).record is None and scenario.basin == _stored(None).basin:
        return None
    return kept.keep("assumptions", StoredScenario.of(scenario))


@st.cache_resource(show_spinner=False)
def _shipped(name: str) -> Basin:
    return nile.load_basin(name)


def defaults_of(basin: Basin) -> Basin:
    """The shipped basin of this name, or else the default one."""
    return _shipped(basin.name if basin.name in shipped_basins() else DEFAULT_BASIN)


def whole(basin: Basin) -> Basin:
    """With every part put back."""
    return basin.changed(river=[part.changed(left_out=False) for part in basin.river])


def is_edited(basin: Basin) -> bool:
    """Whether it is the user's own, or differs from the shipped one by more than what is left out."""
    return basin.name not in shipped_basins() or whole(basin) != defaults_of(basin)
