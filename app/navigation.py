"""The pages, and what they share."""

import streamlit as st

from .views import explore
from .widgets import reporting_errors, show_pending_error

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.6rem min(2.5rem, 4vw) 3rem; max-width: 90rem; }
h1 { padding: 0.4rem 0 0.2rem !important; }
</style>"""


def run() -> None:
    st.set_page_config("Nile", layout="wide")
    st.html(_STYLE)
    pages = [st.Page(explore.page, title="Explore", url_path="explore", default=True)]
    show_pending_error()
    with reporting_errors():
        st.navigation(pages, position="top").run()
