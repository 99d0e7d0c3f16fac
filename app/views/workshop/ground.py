"""The overlap of the red lines, or what stands in its way."""

import streamlit as st

from nile.charts.style import NO_AGREEMENT_PEN
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, listed, plural
from nile.training.runs import Run
from nile.workshop.documents import GROUND_STEP, PROPOSALS_STEP
from nile.workshop.search import aim_search

from ...widgets import acting
from . import lock, position, showing
from .screen import Screen

_MOST_CONFLICTS = 6


def search_news(screen: Screen) -> None:
    """While a search runs, at the step at which it ended, and wherever its finds matter."""
    search, step, say = screen.room.latest_search, screen.room.step, screen.board.say
    if search is None or not (search.run or step in (search.step, GROUND_STEP, PROPOSALS_STEP)):
        return
    if search.run:
        say(_("A search is running. Every screen will say what it found."), "warning")
    elif not search.has_result:
        say(_("The search stopped before it had a result."), "warning")
    elif step < GROUND_STEP:
        say(_("The search has ended. What it found is shown at the step Common ground."))
    elif found := screen.common_ground.searched:
        added = plural(
            "The search has ended, and found {count} new policy.",
            "The search has ended, and found {count} new policies.",
            found.policies,
        )
        if not found.policies:
            say(_("The search has ended, and found nothing new."), "warning")
        elif not found.acceptable:
            say(f"{added} {_('None of them meets every red line.')}", "warning")
        else:
            meeting = plural(
                "{count} of them meets every red line.", "{count} of them meet every red line.", found.acceptable
            )
            say(f"{added} {meeting}", "good")


def which_are_shown(screen: Screen) -> str:
    if (shown := len(screen.common_ground.shown)) == screen.common_ground.count.acceptable:
        return _("All acceptable policies are shown.")
    return plural(
        "{count} of them is shown, chosen to keep away from private red lines.",
        "{count} of them are shown, chosen to keep away from private red lines.",
        shown,
    )


def common_ground(screen: Screen) -> None:
    lock.warn_of_plain_http(screen)
    ground, board = screen.common_ground, screen.board
    board.say("", "good" if ground.shown else "warning", lead=ground.count.sentence)
    if ground.count.acceptable and not ground.deals:
        board.say(
            _(
                "None of them is a deal: each leaves some party noticeably worse off than no agreement, "
                "or none better off."
            )
        )
    obstacles(screen)
    search_button(screen)
    position.revealed(screen)
    if ground.shown:
        board.say(which_are_shown(screen), "aside")
        showing.plot(screen, ground.shown, {NO_AGREEMENT: NO_AGREEMENT_PEN}, "acceptable")


def search_button(screen: Screen) -> None:
    if not screen.leads:
        return
    fronts = list(screen.agenda.policies.fronts.values())
    st.button(
        _("Search towards the red lines") if screen.seat_view.with_red_lines else _("Search for deals"),
        help=_("What it finds joins the count. Once a policy is acceptable to all, it aims at deals within the lines."),
        on_click=acting(lambda: aim_search(screen.seat, fronts, screen.scenario).launch()),
        disabled=any(run.status().is_active for run in Run.all()),
    )


def obstacles(screen: Screen) -> None:
    """Who is in conflict, and in private what a delegation would have to move, or that it need not."""
    ground, board = screen.common_ground, screen.board
    for conflict in ground.conflicts[:_MOST_CONFLICTS]:
        board.say(conflict)
    if ground.could_open:
        countries = listed(ground.could_open, alternatives=True)
        board.say(_("A concession by {countries} alone would end the conflict.", countries=countries))
    elif ground.conflicts:
        board.say(_("No country can end the conflict alone."))
    for country, known in screen.seat_view.positions.items():
        is_own = screen.seat_view.is_unlocked and country == screen.country
        if is_own or (known.red_lines and ground.conflicts):
            must_move = country in ground.alone or any(each.country == country for each in ground.shared)
            lead = _("For our eyes only.") if is_own and not known.lines_revealed else ""
            board.say(" ".join(ground.advice(country)), "warning" if must_move else "good", lead)
    if ground.conflicts and not screen.seat_view.is_unlocked:
        board.say(_("Each delegation's unlocked screens say what it would have to move, or that it need not."), "aside")
