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
from nile.workshop.seat_view import SeatView

from ... import languages
from ...polling import renew_timer
from ...widgets import acting, plain, reporting_errors
from . import ballot, desk, device, draft, ground, lock, notes, opening, position, proposals, vote
from .screen import Screen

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
    seat_view = seat.look()
    is_stuck = False  # on a result that cannot be taken in, which drawing again would not help
    if seat.secret is None or _search_has_ended(seat_view):
        try:
            collect_searches(Seat(seat.store))
        except InputError as error:
            is_stuck = True
            st.toast(plain(named(str(error))))
        seat_view = seat.look()
    screen = Screen(seat, seat_view, st.container(key="notice-simulating"))
    languages.learn_names(screen.scenario.basin)
    pages = _pages(seat, seat_view)
    with writing_for(reader()):  # which spares every sentence a look into the session
        if screen.is_projector:
            _projected(screen)
        else:
            with _in_turn() if screen.is_delegation else nullcontext():
                _at_a_desk(screen, pages)
    _follow(seat, seat_view, pages, is_stuck)  # last, so that its timer starts once the page is whole


@contextmanager
def _in_turn() -> Iterator[None]:
    """Thirty phones are drawn sooner one after another than by threads that fight over the interpreter."""
    has_turn = _TURN.acquire(timeout=_LONGEST_WAIT_S)
    try:
        yield
    finally:
        if has_turn:
            _TURN.release()


def _search_has_ended(seat_view: SeatView) -> bool:
    """And the room has yet to hear of it."""
    search = seat_view.room.latest_search
    return search is not None and search.run is not None and not is_searching(seat_view.room)


def _pages(seat: Seat, seat_view: SeatView) -> int:
    """How many the facilitator can turn."""
    step, count = _PROJECTOR_PAGES.get(seat.store.name, (None, 1))
    return count if step == seat_view.room.step and seat_view.link.role == "facilitator" else 1


def _step(screen: Screen) -> None:
    at_once = screen.board.in_one_element() if screen.is_delegation else nullcontext()
    with st.container(key=f"step-{screen.room.step}"), reporting_errors(), at_once:
        with screen.steady():
            ground.search_news(screen)
        _STEPS[screen.room.step][0](screen)


def _title(screen: Screen, above: str = "") -> str:
    title, purpose = f"{screen.room.step + 1}. {_(STEPS[screen.room.step])}", _(_STEPS[screen.room.step][1])
    return f'<div class="step-title">{above}<h1>{escape(title)}</h1><p>{escape(purpose)}</p></div>'


def _projected(screen: Screen) -> None:
    st.html(_PROJECTOR_STYLE)
    st.html(_title(screen))
    _step(screen)
    count = len(screen.board.pages)
    _PROJECTOR_PAGES[screen.seat.store.name] = screen.room.step, count
    number = min(screen.room.page, count - 1)
    screen.board.show(number)
    where = _("Page {number} of {count}", number=number + 1, count=count) if count > 1 else ""
    note = _("Machine translation, unchecked") if translation_note() else ""
    name = f'<span class="title"><bdi>{escape(screen.room.title)}</bdi></span>'
    parts = f"{name}<span>{escape(note)}</span><b>{escape(where)}</b>"
    st.html(f'<div class="footer" dir="{reader().direction}" data-page="{number + 1}/{count}">{parts}</div>')


def _at_a_desk(screen: Screen, pages: int) -> None:
    """The facilitator's screen, or a delegation's."""
    with st.container(horizontal=True, vertical_alignment="center"):
        seat = f"<bdi>{escape(screen.room.title)}</bdi> · {escape(screen.seat_view.link.title)}"
        st.html(_title(screen, f'<p class="said aside">{seat}</p>'), width="stretch")
        if screen.leads:
            _controls(screen, pages)
        if screen.seat_view.is_unlocked:
            lock.button()
    if screen.leads:
        desk.sidebar(screen)
    # What is typed into keeps its place from step to step, and with that its text.
    with st.container(key="lock"):
        if screen.is_delegation and not screen.seat_view.is_unlocked:
            lock.form(screen)
    with st.container(key="ballot"), reporting_errors():
        if screen.is_delegation:
            ballot.ballot(screen)
    _step(screen)
    if screen.seat_view.is_unlocked:
        with reporting_errors():
            position.editor(screen)
            notes.notes(screen)
    if screen.is_delegation:
        device.introduce()
    if note := translation_note():
        st.caption(note)


def _controls(screen: Screen, pages: int) -> None:
    def setting(**changes: int) -> Callable[[], None]:
        return acting(lambda: screen.seat.arrange(**changes))

    step, page = screen.room.step, min(screen.room.page, pages - 1)
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        if pages > 1:
            st.caption(_("Projector: page {number} of {count}", number=page + 1, count=pages), width="content")
            st.button(_("Previous page"), disabled=page == 0, on_click=setting(page=page - 1))
            st.button(_("Next page"), disabled=page + 1 == pages, on_click=setting(page=page + 1))
    st.button(_("Back"), disabled=step == 0, on_click=setting(step=step - 1))
    st.button(_("Next step"), type="primary", disabled=step + 1 == len(STEPS), on_click=setting(step=step + 1))


@st.fragment(run_every=_FOLLOW_EVERY_S)
def _follow(seat: Seat, drawn: SeatView, pages: int, is_stuck: bool) -> None:
    try:
        seat_view = seat.look()
        changed = (
            seat_view != drawn or _pages(seat, seat_view) != pages or (_search_has_ended(seat_view) and not is_stuck)
        )
    except InputError:  # revoked, which the full run will say
        changed = True
    if changed:
        st.rerun()
    renew_timer(_FOLLOW_EVERY_S)
