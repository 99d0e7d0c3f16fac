"""Policies on the board: as a table, as the great lakes' levels, as a plot, and as what each country gains."""

from collections.abc import Callable, Mapping, Sequence
from html import escape

import streamlit as st

from nile.charts.lakes import lake_chart, pen_sample
from nile.charts.style import NO_AGREEMENT_PEN, POLICY_PENS, Pen
from nile.decisions.bargaining import weighted
from nile.decisions.limits import Values
from nile.decisions.preview import lake_levels
from nile.decisions.verdict import verdict_on
from nile.fronts.rules import NO_AGREEMENT, policy_title
from nile.language import _, named
from nile.simulation.replay import Replay
from nile.workshop.minutes import Minute

from ..frame import draw_lines
from . import own_lines
from .board import PAGE_WIDTH, lines_of
from .screen import Screen

_LAKES_HEIGHT, _PLOT_HEIGHT = 16.2, 19.2
"""On the projector, in rem."""


def comparison(screen: Screen, policies: Sequence[str], key: str) -> None:
    """Against no agreement."""
    names = list(dict.fromkeys([NO_AGREEMENT, *policies]))
    table = screen.once(("comparison", names), lambda: screen.agenda.comparison(names).astype(object))
    screen.board.table(own_lines.with_row(screen, table, map(screen.values, names)), key)


def minute_table(screen: Screen, minute: Minute, key: str, columns: Mapping[str, Values] | None = None) -> None:
    """`columns` has every indicator for each of the minute's cases, unless the minute has them itself."""
    assert minute.figures is not None
    table = screen.once(("written", key, minute.figures.values), lambda: minute.written().astype(object))
    if every := columns or (minute.all_indicators and minute.all_indicators.values):
        cases = sorted(minute.figures.values, key=lambda name: name != NO_AGREEMENT)
        table = own_lines.with_row(screen, table, [every[name] for name in cases])
    screen.board.table(table, key)


def gains(screen: Screen, values: Values) -> None:
    """Whether it is a deal, for whom, and whether it keeps the seat's own lines."""
    interests = weighted(screen.agenda.stakes)
    verdict = verdict_on(values, screen.values(NO_AGREEMENT), interests)
    standings = (
        _("{country}: {standing}.", country=each, standing=verdict.standing(each)) for each in screen.room.countries
    )
    screen.board.say(" ".join(standings), "good" if verdict.is_deal else "warning", lead=verdict.heading)
    own_lines.verdict(screen, values)


def lakes(screen: Screen, question: object, replays: Callable[[], Mapping[str, Replay]]) -> None:
    """The replays are by title, with no agreement's first."""
    for html, key_lines in screen.once(("lakes", question), lambda: _lakes(replays())):
        screen.board.add(html, _LAKES_HEIGHT + 1.35 * key_lines)


def _lakes(replays: Mapping[str, Replay]) -> list[tuple[str, int]]:
    """So few policies at a time that no two lines look alike: their HTML, and the lines that their key takes."""
    (without, *others), scenario = replays, next(iter(replays.values())).scenario
    levels, blocks = {title: lake_levels(replay) for title, replay in replays.items()}, []
    note = _("Lines: a dry future. Shaded: all futures, with no agreement.") if len(scenario.futures) > 1 else ""
    for first in range(0, max(1, len(others)), len(POLICY_PENS)):
        pens = {without: NO_AGREEMENT_PEN} | dict(zip(others[first:], POLICY_PENS, strict=False))
        charts = "".join(
            lake_chart(dam, {pen: levels[title][dam.name] for title, pen in pens.items()}, scenario.futures.first_year)
            for dam in scenario.basin.largest_dams
        )
        key = "".join(f"<span>{pen_sample(pen)} <bdi>{escape(title)}</bdi></span>" for title, pen in pens.items())
        html = f'<div class="lakes">{charts}</div><p class="lake-key">{key}<br>{escape(note)}</p>'
        blocks.append((html, 1 + lines_of(" ".join(f"sample_{title.replace(' ', '_')}" for title in pens), PAGE_WIDTH)))
    return blocks if scenario.basin.largest_dams else []


def replays_of(screen: Screen, policies: Mapping[str, str]) -> dict[str, Replay]:
    """No agreement's, and these policies' by their titles."""
    titled = {policy_title(NO_AGREEMENT): NO_AGREEMENT} | {named(title): name for title, name in policies.items()}
    return {title: screen.agenda.policies.replay(name) for title, name in titled.items()}


def plot(
    screen: Screen,
    policies: Sequence[str],
    marked: Mapping[str, Pen],
    key: str,
    on_pick: Callable[[str], None] | None = None,
) -> None:
    """The projector has room for the basin's objectives only."""
    objectives, usual = screen.agenda.objectives, screen.scenario.basin.objective_names
    axes = [each for each in objectives if each.name in usual][:5] if screen.is_projector else objectives

    def draw() -> None:
        with st.container(key="plot"):
            names = list(dict.fromkeys([*policies, *marked]))
            table = screen.once(("plot", names), lambda: screen.for_plots.loc[names])
            draw_lines(
                marked,
                table,
                axes if len(axes) > 1 else objectives,
                key,
                on_pick=on_pick,
                height_px=230 if screen.is_projector else 300,
            )

    screen.board.add(draw, _PLOT_HEIGHT)


def futures_note(screen: Screen) -> None:
    screen.board.say(_("The table is over {futures}.", futures=screen.scenario.futures.label), "aside")
