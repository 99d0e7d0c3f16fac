"""The pages, and what they share."""

import gc
import logging
from contextlib import nullcontext
from pathlib import Path

import streamlit as st

from nile.api.arguments import log
from nile.charts import lakes
from nile.language import _, in_english

from . import access, languages
from .view import current_view, follow_history
from .views import assumptions, explore, in_force, research, rules, stress
from .views.workshop import page as workshop
from .widgets import reporting_errors, show_page_error

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8") + lakes.STYLE
_SIDEBAR_PX = 256

log.addHandler(logging.NullHandler())  # the pages say what was doubted or assumed, so the terminal need not
gc.freeze()  # walking through all that has been imported would stall every screen now and then


def run() -> None:
    st.set_page_config("Nile", layout="wide", initial_sidebar_state=_SIDEBAR_PX)
    languages.settle()
    st.html(f"<style>{_STYLE}{languages.style()}</style>")
    languages.menu()
    show_page_error()
    with reporting_errors():
        # Pages that are not listed for a browser cannot be run by it.
        if seat := access.guest_seat():
            own = st.Page(lambda: workshop.page(seat), title=_("Workshop"), url_path="workshop")
            st.navigation([own], position="hidden").run()
            return
        follow_history()
        on_the_river = [
            st.Page(explore.page, title=_("Explore"), url_path="explore", default=True),
            st.Page(assumptions.page, title=_("Assumptions"), url_path="assumptions"),
            st.Page(stress.page, title=_("Stress tests"), url_path="stress"),
            st.Page(rules.page, title=_("Rules"), url_path="rules"),
        ]
        with_their_own_setting = [
            st.Page(workshop.page, title=_("Workshop"), url_path="workshop"),
            st.Page(research.page, title=_("Research"), url_path="research"),
        ]
        page = st.navigation([*on_the_river, *with_their_own_setting], position="top")
        if page in on_the_river:
            in_force.bar(current_view())
        with in_english() if page.url_path == "research" else nullcontext():
            page.run()
