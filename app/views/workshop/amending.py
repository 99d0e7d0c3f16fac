"""Amendments to the draft: a delegation's own copy, the floor, and the projector's pages."""

from collections.abc import Iterator
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from nile.decisions.redraft import changed_passages
from nile.decisions.verdict import change_in_words, verdict_on
from nile.errors import InputError
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, named
from nile.workshop import amendments
from nile.workshop.amendment import AFTER, BEFORE, MOST_REASON_CHARACTERS, Amendment, Effects, WorkingCopy
from nile.workshop.suggestion import suggest

from ... import jobs
from ...widgets import acting, plain, reporting_errors, text_table
from ..rule_editor import rule_editor
from . import own_lines
from .board import PAGE_WIDTH, lines_of
from .screen import Screen

_LINE_HEIGHT = 1.45
_ANSWER = "amendment_answer"


def _paragraph(style: str, inner: str) -> str:
    return f'<p class="{style}">{inner}</p>'


def _gains(effects: Effects) -> Iterator[tuple[str, str]]:
    """For each party, against the draft: its name, and what it would notice."""
    values, interests = effects.figures.values, effects.interests
    verdict = verdict_on(values[AFTER], values[BEFORE], interests)
    for country in dict.fromkeys(each.country for each in interests):
        noticed = [each for each in interests if each.country == country and each in verdict.gains | verdict.losses]
        changes = (change_in_words(each, values[AFTER][each.name], values[BEFORE][each.name]) for each in noticed)
        yield named(country), " · ".join([verdict.standing(country), *changes])


def _blocks(screen: Screen, amendment: Amendment, current: Amendment | None) -> Iterator[tuple[str, str]]:
    """Paragraphs of HTML, each with its text."""
    if amendment.reason:
        yield _paragraph("reason", f"<bdi>{escape(amendment.reason)}</bdi>"), amendment.reason
    shown = current or amendment
    for passage in changed_passages(shown.before, shown.after, screen.scenario.basin):
        yield _paragraph("passage", passage.html), passage.text
    if current is None:
        words = _("It no longer applies, because what it changes has changed since.")
        yield _paragraph("aside", escape(words)), words
        return
    for country, words in _gains(current.effects):
        yield _paragraph("party", f"<b><bdi>{escape(country)}</bdi>:</b> {escape(words)}"), f"{country}: {words}"
    words = _("Gains and losses are against the draft.")
    yield _paragraph("aside", escape(words)), words


def _section(title: str, blocks: list[str]) -> str:
    return f'<div class="amendment"><h3>{escape(title)}</h3>{"".join(blocks)}</div>'


def _open(screen: Screen, floor: amendments.AmendmentFloor) -> list[tuple[Amendment, Amendment | None]]:
    """Each as it was proposed, and as it stands now."""
    room, scenario = screen.room, screen.scenario

    def standing() -> list[tuple[Amendment, Amendment | None]]:
        return [(each, amendments.as_it_stands(each, room, scenario)) for each in floor.open]

    asked = "amendments", screen.seat.store.name, [each.number for each in floor.open], room.draft, room.stakes
    return screen.once(asked, standing) if floor.open else []


def on_the_projector(screen: Screen) -> None:
    floor, board = amendments.floor_of(screen.seat), screen.board
    for amendment, current in _open(screen, floor):
        board.say(amendment.title, "heading")
        for block, text in _blocks(screen, amendment, current):
            board.add(f'<div class="amendment">{block}</div>', _LINE_HEIGHT * lines_of(text, PAGE_WIDTH - 4))
        board.new_page()
    if news := floor.news(screen.room.draft):
        board.say(news[0], "warning")


def on_the_floor(screen: Screen) -> None:
    floor = amendments.floor_of(screen.seat)
    with st.container(key="floor"):
        st.subheader(_("Amendments"), anchor=False)
        if sentences := floor.news(screen.room.draft):
            st.info(plain(" ".join(sentences)))
        if not floor.open:
            st.caption(_("No amendment is on the floor."))
        for amendment, current in _open(screen, floor):
            with st.container(border=True, key=f"amendment-{amendment.number}"):
                st.html(_section(amendment.title, [block for block, text in _blocks(screen, amendment, current)]))
                if current:
                    values = current.effects.figures.values
                    deal = verdict_on(values[AFTER], values[NO_AGREEMENT], current.effects.interests)
                    st.caption(plain(f"{deal.heading} {deal.sentence}"))
                    own_lines.verdict(screen, values[AFTER])
                _buttons(screen, amendment, applies=current is not None)
        if screen.leads:
            _suggesting(screen)


def _buttons(screen: Screen, amendment: Amendment, applies: bool) -> None:
    seat, number = screen.seat, amendment.number
    if screen.leads:
        with st.container(horizontal=True):
            accept = acting(partial(amendments.accept, seat, number))
            st.button(_("Accept"), f"accept-{number}", type="primary", disabled=not applies, on_click=accept)
            st.button(_("Decline"), f"decline-{number}", on_click=acting(partial(amendments.decline, seat, number)))
    elif screen.seat_view.is_unlocked and amendment.proposer == screen.country:
        st.button(_("Withdraw"), f"withdraw-{number}", on_click=acting(partial(amendments.withdraw, seat, number)))


def _suggesting(screen: Screen) -> None:
    job = f"amendment for {screen.seat.store.name}"
    with st.container():
        is_busy = jobs.shows_progress(job)
    work = partial(suggest, screen.seat, screen.agenda.policies)
    st.button(
        _("Suggest an amendment"),
        "suggest-amendment",
        help=_("The search looks for the smallest change to the draft that meets every red line. All see its answer."),
        disabled=is_busy,
        on_click=partial(jobs.start, job, _("Searching for an amendment"), work),
    )


def propose(screen: Screen) -> None:
    """For a delegation."""
    with st.container(key="proposing"):
        if not screen.seat_view.is_unlocked:
            st.caption(_("Unlock our seat to propose an amendment."))
            return
        copy = amendments.working_copy(screen.seat)
        # The form simulates, so it is drawn only for those who ask for it or have begun.
        if st.container(key="amending").toggle(_("Propose an amendment"), copy.is_begun, _form_key(screen, "amending")):
            with reporting_errors():
                _own_copy(screen, copy, _form_key(screen, "amend-reason"))
    # On a phone the floor, and the page's own refusals, are several screens above the button that sends.
    if answer := st.session_state.pop(_ANSWER, None):
        st.toast(plain(answer), duration="long")


def _form_key(screen: Screen, name: str) -> str:
    """It changes, so that sending an amendment shuts and empties the form, and withdrawing one fills it again."""
    return f"{name}-{amendments.floor_of(screen.seat).moves_by(screen.country)}"


def _own_copy(screen: Screen, copy: WorkingCopy, reason_key: str) -> None:
    seat, is_behind = screen.seat, copy.draft.clauses != screen.room.draft.clauses
    st.caption(_("This is our own copy of the draft. No one else sees it until we send it."))
    rule_editor(copy.rule, screen.scenario, "amend", partial(amendments.edit_copy, seat), copy.draft)
    with st.container(), reporting_errors():  # one element, so that the reason keeps its place
        if is_behind:
            st.warning(_("The draft has changed where our copy changes it. Start again from the draft"))
        elif copy.is_changed:
            _own_effects(screen, copy)

    def send() -> None:
        if amendments.working_copy(seat).is_changed:  # not a second click
            amendments.give_reason(seat, st.session_state.get(reason_key, copy.reason))
            try:
                st.session_state[_ANSWER] = amendments.propose(seat, copy.rule).sentence
            except InputError as error:
                st.session_state[_ANSWER] = named(str(error))
                raise

    _reason(screen, copy.reason, reason_key)
    with st.container(horizontal=True):
        is_ready = copy.is_changed and not is_behind
        st.button(_("Send to the room"), "amend-send", type="primary", disabled=not is_ready, on_click=acting(send))
        again = acting(partial(amendments.start_again, seat))
        st.button(_("Start again from the draft"), "amend-again", disabled=not copy.is_changed, on_click=again)


@st.fragment
def _reason(screen: Screen, reason: str, key: str) -> None:
    """Saved as it is typed."""

    def save() -> None:
        if key == _form_key(screen, "amend-reason"):  # a browser may still report the reason of one that is sent
            amendments.give_reason(screen.seat, st.session_state[key])

    label = _("Our reason, if we give one")
    st.text_input(label, reason, MOST_REASON_CHARACTERS, key, autocomplete="off", on_change=acting(save), live=True)


def _own_effects(screen: Screen, copy: WorkingCopy) -> None:
    effects = amendments.effects_of(copy.rule, screen.room, screen.scenario)  # private, so never cached
    passages = changed_passages(copy.draft, copy.rule, screen.scenario.basin)
    st.html(_section(_("Our amendment"), [_paragraph("passage", each.html) for each in passages]))
    before, after = effects.figures.values[BEFORE], effects.figures.values[AFTER]
    own = [*(each for each in effects.interests if each.country == screen.country), *own_lines.of(screen)]
    rows = {
        each.label: (
            each.written(before[each.name]),
            f"{each.written(after[each.name])} ({each.change(after[each.name], before[each.name])})",
        )
        for each in own
    }
    if rows:
        text_table(pd.DataFrame.from_dict(rows, "index", columns=[_("Draft"), _("Amended")]), "amend-effects")
    own_lines.verdict(screen, after)
