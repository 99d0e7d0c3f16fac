"""Each browser's language. It is kept in the URL and in a cookie, and changing it reloads nothing."""

import json
from html import escape
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.runtime.scriptrunner import get_script_run_ctx

from nile.basin.readers import reader_of
from nile.basin.schema import Basin
from nile.language import ENGLISH, LANGUAGES, Reader, _, find_readers_with, reader

_COOKIE = "nile-language"
_YEAR_S = 365 * 86_400
_TRANSLATED = Path(__file__).with_name("translated.css").read_text(encoding="utf-8")
_RIGHT_TO_LEFT = Path(__file__).with_name("right_to_left.css").read_text(encoding="utf-8")


def _reader_at_this_browser() -> Reader:
    return st.session_state.get("reader", Reader()) if get_script_run_ctx(suppress_warning=True) else Reader()


find_readers_with(_reader_at_this_browser)


def in_url() -> dict[str, list[str]]:
    """English needs no mention, unless it was chosen over another."""
    return {"language": [reader().language]} if st.session_state.get("language_is_chosen") else {}


def settle() -> None:
    """At the start of a run."""
    if "reader" not in st.session_state:
        wishes = (st.query_params.get("language"), st.context.cookies.get(_COOKIE))
        st.session_state.reader = Reader()
        if language := next((each for each in wishes if each in LANGUAGES), None):
            _choose(language)


def _choose(language: str) -> None:
    st.session_state.reader, st.session_state.language_is_chosen = reader_of(language), True
    st.query_params["language"] = language


def learn_names(basin: Basin) -> None:
    st.session_state.reader = reader_of(reader().language, basin)


def menu() -> None:
    who = reader()
    with st.container(key="language", gap=None):
        st.segmented_control(
            _("Language"),
            list(LANGUAGES),
            default=who.language,
            required=True,
            format_func=LANGUAGES.__getitem__,
            label_visibility="collapsed",
            key=f"language-{who.language}",
            on_change=lambda: _choose(st.session_state[f"language-{who.language}"]),
        )
        if st.session_state.get("language_is_chosen"):
            unchecked = _("This is a machine translation, which no native speaker has checked.")
            note = "" if who.language == ENGLISH else f'<p class="unchecked" dir="auto">{escape(unchecked)}</p>'
            st.html(f'<img hidden alt="" src="/language/{who.language}">{note}')


def style() -> str:
    """Its direction, room for its words, and words for those that Streamlit has only in English."""
    who = reader()
    if who.language == ENGLISH:
        return ""
    choose = json.dumps(_("Choose a file"), ensure_ascii=False)
    return f"""
{_TRANSLATED}
[data-testid="stFileUploaderDropzone"] > span > button::after {{ content: {choose}; }}
{_RIGHT_TO_LEFT if who.direction == "rtl" else ""}
"""


def _remember(request: Request) -> Response:
    response = Response(status_code=204, headers={"Cache-Control": "no-store"})
    if (language := request.path_params["language"]) in LANGUAGES:
        response.set_cookie(_COOKIE, language, max_age=_YEAR_S, httponly=True, samesite="lax")
    return response


ROUTES = [Route("/language/{language}", _remember)]
