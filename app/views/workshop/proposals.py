"""From proposals to finalists: bargaining, and stress tests."""

from functools import partial

import streamlit as st

from nile.basin.stresses import NO_STRESS, described, stresses_of
from nile.charts.style import NO_AGREEMENT_PEN, POLICY_PENS
from nile.decisions.bargaining import METHODS, prices_in_words
from nile.decisions.stress import possible_stresses, stressed
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, listed, named, plural
from nile.simulation.replay import Replay
from nile.workshop.documents import MOST_FINALISTS

from ...widgets import acting, plain
from . import showing
from .ground import obstacles, search_button, which_are_shown
from .opening import baseline_standing
from .screen import Screen


def acceptable(screen: Screen) -> list[str]:
    """Those that are shown. In an exported workshop none is known until the private lines are set again."""
    if any(each.lines_left_behind for each in screen.seat_view.positions.values()):
        return []
    return screen.common_ground.shown


def marked(screen: Screen, policy: str) -> str:
    title = policy_title(policy)
    return _("{policy}, acceptable to all", policy=title) if policy in acceptable(screen) else title


def shortlist(screen: Screen) -> None:
    chosen = list(screen.room.shortlist)
    if screen.leads:
        good = acceptable(screen)
        names = list(dict.fromkeys([*good, *screen.agenda.policies.table.index]))
        st.multiselect(
            _("Shortlist"),
            names,
            chosen,
            partial(marked, screen),
            max_selections=MOST_FINALISTS,
            placeholder=_("Choose"),
            help=_(
                "Only the acceptable policies that the room has been shown are marked. Others may be acceptable too."
            ),
            **screen.arranging("shortlist", chosen, options=good),
        )
    elif chosen:
        screen.board.say(listed(map(policy_title, chosen)), lead=_("Shortlist:"))


def _proposed(screen: Screen) -> list[str]:
    """Returns the proposed policies, or else the nearest to a deal that meets every line."""
    ground, board = screen.common_ground, screen.board
    minute = ground.proposed
    if minute.proposals:
        board.say(
            f"{ground.count.sentence} {which_are_shown(screen)} {_('The proposals are among those shown.')}", "aside"
        )
        board.cards(
            [
                (_(METHODS[method].title), each.policy, _(METHODS[method].explanation), named(each.note))
                for method, each in minute.proposals.items()
            ]
        )
        return list(dict.fromkeys(each.policy for each in minute.proposals.values()))
    if ground.deals:
        lead = plural(
            "{count} deal meets every red line, but lies too near a private one to be shown.",
            "{count} deals meet every red line, but lie too near a private one to be shown.",
            ground.deals,
        )
        board.say(
            _("A search may find others, or a delegation may reveal its lines. These come nearest."), "warning", lead
        )
    else:
        board.say(_("These come nearest."), "warning", _("No deal meets every red line yet."))
    for policy in minute.nearest:
        board.say(" ".join(minute.obstacles(policy)), lead=f"\u2068{policy_title(policy)}\u2069:")
    obstacles(screen)
    return list(minute.nearest)


def proposals(screen: Screen) -> None:
    room = screen.room
    with screen.steady():
        names = _proposed(screen)
        if screen.leads:
            with st.container(horizontal=True):
                for name in names:
                    is_full = name in room.shortlist or len(room.shortlist) >= MOST_FINALISTS
                    label = plain(_("Shortlist {policy}", policy=policy_title(name)))
                    st.button(label, disabled=is_full, on_click=acting(partial(screen.seat.add_finalist, name)))
                if not screen.common_ground.proposed.proposals:
                    search_button(screen)
        baseline_standing(screen, with_buttons=False)
    on_show = room.on_show or next(iter(names), NO_AGREEMENT)
    compared = list(dict.fromkeys([on_show, *room.shortlist, *names]))
    shortlist(screen)
    showing.comparison(screen, compared, "proposed")
    _closer_look(screen, on_show, compared)


def _put_on_show(screen: Screen, policy: str) -> None:
    acting(partial(screen.seat.arrange, on_show=policy))()


def _closer_look(screen: Screen, policy: str, compared: list[str]) -> None:
    agenda, board = screen.agenda, screen.board
    board.new_page()
    board.say(_("A closer look at {policy}", policy=policy_title(policy)), "heading")
    showing.gains(screen, screen.values(policy))
    showing.lakes(screen, policy, partial(showing.replays_of, screen, {policy_title(policy): policy}))
    if screen.leads:
        st.caption(_("Click a line to show another policy on every screen."))
        names = [*(screen.common_ground.shown or agenda.policies.table.index), *compared]
        pens = {policy: POLICY_PENS[0], NO_AGREEMENT: NO_AGREEMENT_PEN}
        showing.plot(screen, names, pens, "candidates", partial(_put_on_show, screen))
    board.say(_("If one country leaves"), "heading")
    leaving = screen.once(("leaving", policy), partial(agenda.if_one_leaves, policy))
    showing.minute_table(screen, leaving, "defection")
    screen.keep(leaving)
    board.say(
        _("That country runs its dams as with no agreement from the start, while the others keep to the policy."),
        "aside",
    )
    board.new_page()
    board.say(_("The price of a concession"), "heading")
    ask = partial(prices_in_words, agenda.policies.table, agenda.objectives, policy)
    prices = screen.once(("prices", policy), ask)
    for title, words in prices.items():
        board.say(words, lead=f"{title}:")


def stress_tests(screen: Screen) -> None:
    agenda, finalists, stresses = screen.agenda, screen.room.shortlist, stresses_of(screen.scenario.basin)
    possible = screen.once("stresses", lambda: possible_stresses(screen.scenario))
    stress = screen.room.stress if screen.room.stress in possible else NO_STRESS
    if screen.leads:
        titles = {name: plain(named(each.title)) for name, each in stresses.items()}
        arguments = {"default": stress, **screen.arranging("stress", stress)}
        st.pills(_("Stress"), possible, format_func=titles.__getitem__, required=True, wrap=True, **arguments)
        shortlist(screen)

    def replays() -> dict[str, Replay]:
        scenario, names = stressed(screen.scenario, stress), (NO_AGREEMENT, *finalists)
        return {policy_title(name): replay_policy(agenda.policies.front_of(name), name, scenario) for name in names}

    minute = screen.once(("stress", stress, finalists), partial(agenda.under_stress, finalists, stress))
    screen.board.say(named(stresses[stress].title), "heading")
    screen.board.say(named(described(stresses[stress], screen.scenario.futures.months)), "aside")
    showing.minute_table(screen, minute, "stressed")
    screen.keep(minute)
    showing.futures_note(screen)
    showing.lakes(screen, (stress, finalists), replays)
