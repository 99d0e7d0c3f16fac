"""The pages, and what they share."""

import streamlit as st

from . import access
from .views import assumptions, explore, research, rules, stress
from .views.workshop import page as workshop
from .widgets import reporting_errors, show_pending_error

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.6rem min(2.5rem, 4vw) 3rem; max-width: 90rem; }
h1 { padding: 0.4rem 0 0.2rem !important; }
table.nile { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums; }
table.nile :is(th, td) { padding: 0.3rem 0.8rem; border-bottom: 1px solid #e5e7eb; text-align: end; }
table.nile tbody th { padding-left: 0; min-width: 6em; text-align: start; font-weight: normal; }
div:has(> [class*="st-key-notice"]):not(:has(.stAlert, .stProgress, .st-key-first-front)) { display: none; }
@media (max-width: 640px) { table.nile { font-size: 0.8rem; } table.nile :is(th, td) { padding: 0.25rem 0.3rem; } }
</style>"""


def run() -> None:
    st.set_page_config("Nile", layout="wide")
    st.html(_STYLE)
    show_pending_error()
    with reporting_errors():
        # Pages that are not listed for a browser cannot be run by it.
        if access.guest_seat() is not None:
            st.navigation([st.Page(workshop.page, title="Workshop", url_path="workshop")], position="hidden").run()
            return
        pages = [
            st.Page(explore.page, title="Explore", url_path="explore", default=True),
            st.Page(assumptions.page, title="Assumptions", url_path="assumptions"),
            st.Page(stress.page, title="Stress tests", url_path="stress"),
            st.Page(rules.page, title="Rules", url_path="rules"),
            st.Page(workshop.page, title="Workshop", url_path="workshop"),
            st.Page(research.page, title="Research", url_path="research"),
        ]
        st.navigation(pages, position="top").run()
