"""A delegate's ballot, with what each finalist says and does. What is filled in is kept until it is cast."""

from html import escape

import streamlit as st

from nile.decisions.limits import broken
from nile.decisions.verdict import change_in_words, verdict_on
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, named, plural
from nile.rules.text import table_of
from nile.workshop.documents import MOST_CHARACTERS
from nile.workshop.minutes import Minute

from ...widgets import acting, plain, show_pending_error, table_html
from . import device, own_lines, vote
from .screen import Screen


def ballot(screen: Screen) -> None:
    """On every step while a round is open, and afterwards a word to the devices that had it."""
    number, state = len(screen.room.rounds), st.session_state
    if not (screen.room.is_voting or state.get("round_in_hand")):
        return
    with st.container(key="notice-closed"):
        if (had := state.get("round_in_hand")) and (had < number or not screen.room.is_voting):
            unsent = screen.seat.unsent(device.secret())
            cast = plural(
                "Round {number} is closed, with {count} ballot cast from this screen.",
                "Round {number} is closed, with {count} ballots cast from this screen.",
                unsent.cast if unsent.round == had else 0,
                number=had,
            )
            st.warning(f"{cast} {_('Whatever was filled in but not cast has not been counted.')}")
            st.button(_("Understood"), on_click=lambda: state.pop("round_in_hand", None))
    if screen.room.is_voting:
        state.round_in_hand = state.get("round_in_hand") or number
        st.subheader(_("Round {number}", number=number), anchor=False)
        _form(screen)
        vote.numbers(screen, number)


def _effects(minute: Minute, policy: str, country: str) -> str:
    assert minute.figures is not None
    values, without = minute.figures.values[policy], minute.figures.values[NO_AGREEMENT]
    own = [each for each in minute.figures.objectives if each.country == country]
    verdict = verdict_on(values, without, own)
    changes = "".join(
        f"<li>{escape(change_in_words(each, values[each.name], without[each.name]))}</li>"
        for each in verdict.gains | verdict.losses
    )
    return f"<p><b>{escape(named(country))}:</b> {escape(verdict.standing(country))}</p><ul>{changes}</ul>"


def _clauses(screen: Screen, minute: Minute, policy: str) -> str:
    if (rule := minute.rules.get(policy)) is None:
        return f"<p>{escape(_('A learned policy has no clauses, so it cannot be signed as it is.'))}</p>"
    items = []
    for clause, sentence in zip(
        rule.clauses, rule.sentences(screen.scenario_named(minute.scenario).basin), strict=True
    ):
        table = table_of(clause)
        below = (
            ""
            if table is None
            else f'<div class="scrolling" tabindex="0">{table_html(table.rename_axis(columns=table.index.name))}</div>'
        )
        items.append(f"<li>{escape(sentence)}{below}</li>")
    return f"<details open><summary>{escape(_('Its clauses'))}</summary><ol>{''.join(items)}</ol></details>"


def _finalist(screen: Screen, number: int, policy: str) -> str:
    minute, verdict = screen.round_minute(number), ""
    lines, values = own_lines.of(screen), minute.all_indicators.values[policy] if minute.all_indicators else {}
    if lines and all(each.name in values for each in lines):
        tone = "warning" if broken(lines, values) else "good"
        verdict = f'<p class="said {tone}">{escape(own_lines.in_words(lines, values))}</p>'
    public = screen.once(
        ("finalist", number, policy, screen.country),
        lambda: _effects(minute, policy, screen.country) + _clauses(screen, minute, policy),
    )
    return f'<div class="finalist">{verdict}{public}</div>'


@st.fragment
def _form(screen: Screen) -> None:
    number, finalists, state = len(screen.room.rounds), screen.room.rounds[-1].finalists, st.session_state
    unsent = screen.seat.unsent(device.secret())
    turn, approved = (unsent.cast, unsent.approved) if unsent.round == number else (0, ())
    key = f"ballot-{number}-{turn}"  # a new one empties the form for the next voter

    def filled_in() -> tuple[str, list[str], str]:
        ticked = [name for name in finalists if state.get(f"{key}-approve-{name}")]
        return state.get(f"{key}-voter", ""), ticked, state.get(f"{key}-dissent", "")

    def is_cast() -> bool:
        latest = screen.seat.unsent(device.secret())
        return (latest.round, latest.cast) > (number, turn)

    def keep() -> None:
        voter, ticked, dissent = filled_in()
        if not is_cast():
            screen.seat.keep_unsent(
                device.secret(), round=number, cast=turn, voter=voter, approved=ticked, dissent=dissent
            )

    def cast() -> None:
        if not is_cast():  # as after a second click
            screen.seat.vote(number, *filled_in(), state.get(f"{key}-replace", False))
            screen.seat.keep_unsent(device.secret(), round=number, cast=turn + 1, voter="", approved=(), dissent="")

    with st.container():
        device.typing(_("Your name"), unsent.voter, f"{key}-voter", acting(keep), 100)
    for name in finalists:
        with st.container(border=True, gap="xsmall"):
            label = plain(_("I approve {policy}", policy=policy_title(name)))
            st.checkbox(label, name in approved, f"{key}-approve-{name}", on_change=acting(keep))
            st.html(_finalist(screen, number, name))
    with st.container():
        device.typing(_("Dissent, for the record"), unsent.dissent, f"{key}-dissent", acting(keep), MOST_CHARACTERS)
    st.checkbox(_("Replace my earlier ballot"), key=f"{key}-replace")
    st.caption(_("Ballots are secret while the round is open. Afterwards they are in the record, with your name."))
    st.button(_("Cast my ballot"), f"{key}-cast", type="primary", on_click=acting(cast))
    with st.container(key="notice-ballot"):
        show_pending_error()
        if turn:
            st.success(
                _("Your ballot is in, number {number} from this screen. The form is free for a colleague.", number=turn)
            )
