"""The frame around a workshop's steps, which keeps every screen on the facilitator's."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from html import escape
from pathlib import Path

import streamlit as st

from nile.errors import InputError
from nile.language import _, later, named, reader, translation_note, writing_for
from nile.workshop.documents import STEPS
from nile.workshop.search import collect_searches, is_searching
from nile.workshop.seat import Seat
from nile.workshop.sight import Sight

from ... import languages
from ...widgets import acting, plain, reporting_errors
from . import ballot, desk, device, draft, ground, lock, notes, opening, position, proposals, vote
from .scene import Scene

_FOLLOW_EVERY_S = 0.4
_TURN, _LONGEST_WAIT_S = threading.Lock(), 1.0
_STYLE, _PROJECTOR_STYLE = (
    f"<style>{Path(__file__).with_name(name).read_text(encoding='utf-8')}</style>"
    for name in ("workshop.css", "projector.css")
)
_STEPS = (
    (opening.assumptions, later("Agree on what the model assumes.")),
    (opening.starting_points, later("What happens with no agreement, and what would each country choose alone?")),
    (position.red_lines, later("Each delegation sets, in private, the worst that it could accept.")),
    (ground.common_ground, later("Which policies meet everyone's red lines?")),
    (proposals.proposals, later("Four ways to choose fairly. Put the finalists on the shortlist.")),
    (proposals.stress_tests, later("The finalists meet drought and flood.")),
    (draft.written_rule, later("One text goes round. Any delegation can propose an amendment.")),
    (vote.vote, later("Approve every finalist that you could accept.")),
    (vote.record, later("What was assumed, proposed and voted, dissent included.")),
)
_PROJECTOR_PAGES: dict[str, tuple[int, int]] = {}
"""By workshop: the step that its projector last drew, and in how many pages. That depends on its language."""


def page(seat: Seat | None = None) -> None:
    """For a guest's seat, or else for the facilitator."""
    st.html(_STYLE)
    seat = seat or desk.open_workshop()
    if seat is None:
        return
    seat = lock.with_key(seat)
    sight = seat.look()
    is_stuck = False  # on a result that cannot be taken in, which drawing again would not help
    if seat.secret is None or _search_has_ended(sight):
        try:
            collect_searches(Seat(seat.store))
        except InputError as error:
            is_stuck = True
            st.toast(plain(named(str(error))))
        sight = seat.look()
    scene = Scene(seat, sight, st.container(key="notice-simulating"))
    languages.learn_names(scene.scenario.basin)
    pages = _pages(seat, sight)
    with writing_for(reader()):  # which spares every sentence a look into the session
        if scene.is_projector:
            _projected(scene)
        else:
            with _in_turn() if scene.is_delegation else nullcontext():
                _at_a_desk(scene, pages)
    _follow(seat, sight, pages, is_stuck)  # last, so that its timer starts once the page is whole


@contextmanager
def _in_turn() -> Iterator[None]:
    """Thirty phones are drawn sooner one after another than by threads that fight over the interpreter."""
    has_turn = _TURN.acquire(timeout=_LONGEST_WAIT_S)
    try:
        yield
    finally:
        if has_turn:
            _TURN.release()


def _search_has_ended(sight: Sight) -> bool:
    """And the room has yet to hear of it."""
    search = sight.room.latest_search
    return search is not None and search.run is not None and not is_searching(sight.room)


def _pages(seat: Seat, sight: Sight) -> int:
    """How many the facilitator can turn."""
    step, count = _PROJECTOR_PAGES.get(seat.store.name, (None, 1))
    return count if step == sight.room.step and sight.link.role == "facilitator" else 1


def _step(scene: Scene) -> None:
    at_once = scene.board.in_one_element() if scene.is_delegation else nullcontext()
    with st.container(key=f"step-{scene.room.step}"), reporting_errors(), at_once:
        with scene.steady():
            ground.search_news(scene)
        _STEPS[scene.room.step][0](scene)


def _title(scene: Scene, above: str = "") -> str:
    title, purpose = f"{scene.room.step + 1}. {_(STEPS[scene.room.step])}", _(_STEPS[scene.room.step][1])
    return f'<div class="step-title">{above}<h1>{escape(title)}</h1><p>{escape(purpose)}</p></div>'


def _projected(scene: Scene) -> None:
    st.html(_PROJECTOR_STYLE)
    st.html(_title(scene))
    _step(scene)
    count = len(scene.board.pages)
    _PROJECTOR_PAGES[scene.seat.store.name] = scene.room.step, count
    number = min(scene.room.page, count - 1)
    scene.board.show(number)
    where = _("Page {number} of {count}", number=number + 1, count=count) if count > 1 else ""
    note = _("Machine translation, unchecked") if translation_note() else ""
    name = f'<span class="title"><bdi>{escape(scene.room.title)}</bdi></span>'
    parts = f"{name}<span>{escape(note)}</span><b>{escape(where)}</b>"
    st.html(f'<div class="footer" dir="{reader().direction}" data-page="{number + 1}/{count}">{parts}</div>')


def _at_a_desk(scene: Scene, pages: int) -> None:
    """The facilitator's screen, or a delegation's."""
    with st.container(horizontal=True, vertical_alignment="center"):
        seat = f"<bdi>{escape(scene.room.title)}</bdi> · {escape(scene.sight.link.title)}"
        st.html(_title(scene, f'<p class="said aside">{seat}</p>'), width="stretch")
        if scene.leads:
            _controls(scene, pages)
        if scene.sight.is_unlocked:
            lock.button()
    if scene.leads:
        desk.sidebar(scene)
    # What is typed into keeps its place from step to step, and with that its text.
    with st.container(key="lock"):
        if scene.is_delegation and not scene.sight.is_unlocked:
            lock.form(scene)
    with st.container(key="ballot"), reporting_errors():
        if scene.is_delegation:
            ballot.ballot(scene)
    _step(scene)
    if scene.sight.is_unlocked:
        with reporting_errors():
            position.editor(scene)
            notes.notes(scene)
    if scene.is_delegation:
        device.introduce()
    if note := translation_note():
        st.caption(note)


def _controls(scene: Scene, pages: int) -> None:
    def setting(**changes: int) -> Callable[[], None]:
        return acting(lambda: scene.seat.arrange(**changes))

    step, page = scene.room.step, min(scene.room.page, pages - 1)
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        if pages > 1:
            st.caption(_("Projector: page {number} of {count}", number=page + 1, count=pages), width="content")
            st.button(_("Previous page"), disabled=page == 0, on_click=setting(page=page - 1))
            st.button(_("Next page"), disabled=page + 1 == pages, on_click=setting(page=page + 1))
    st.button(_("Back"), disabled=step == 0, on_click=setting(step=step - 1))
    st.button(_("Next step"), type="primary", disabled=step + 1 == len(STEPS), on_click=setting(step=step + 1))


@st.fragment(run_every=_FOLLOW_EVERY_S)
def _follow(seat: Seat, drawn: Sight, pages: int, is_stuck: bool) -> None:
    try:
        sight = seat.look()
        changed = sight != drawn or _pages(seat, sight) != pages or (_search_has_ended(sight) and not is_stuck)
    except InputError:  # revoked, which the full run will say
        changed = True
    if changed:
        st.rerun()
