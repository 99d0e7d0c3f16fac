"""A delegation's red lines and stakes."""

from functools import partial

import streamlit as st

from nile.charts.style import NO_AGREEMENT_PEN
from nile.decisions.limits import Limits, as_limits, as_red_lines, keeps
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, named
from nile.objective import Objective
from nile.workshop.documents import LINES_STEP, MOST_RED_LINES, lines_in_force

from ...widgets import acting, bound, drawer, errors_after_rerun, limit_input, plain
from ..frame import draw_lines
from . import lock, own_lines
from .screen import Screen


def red_lines(screen: Screen) -> None:
    lock.warn_of_plain_http(screen)
    if screen.seat_view.is_unlocked:
        screen.board.add(partial(_plot, screen), 0)
    elif not screen.is_delegation:
        ready = screen.seat_view.with_red_lines
        screen.board.cards(
            [(named(each), _("Lines set") if each in ready else _("None yet")) for each in screen.room.countries]
        )
    privacy = _(
        "Red lines and notes open only with their delegation's passphrase, unless it reveals them. The room learns how "
        "many policies are acceptable to all, sees at most a dozen of them, and learns which countries are in conflict."
    )
    screen.board.say(privacy, "aside")
    revealed(screen)


def _own_objectives(screen: Screen) -> dict[str, Objective]:
    return {name: each for name, each in screen.agenda.policies.objectives.items() if each.country == screen.country}


def _offered(screen: Screen) -> list[Objective]:
    """The delegation's indicators that have a field."""
    wanted = {
        *screen.seat_view.positions[screen.country].red_lines,
        *st.session_state.get("further", []),
        *screen.agenda.names,
    }
    return [each for name, each in _own_objectives(screen).items() if name in wanted]


def _plot(screen: Screen) -> None:
    lines, own, every = own_lines.of(screen), _offered(screen), screen.agenda.policies.objectives

    def brushed(limits: Limits) -> None:
        ends = as_red_lines(limits, own)
        with errors_after_rerun():
            screen.seat.move_red_lines({each.name: ends.get(each) for each in own if ends.get(each) != lines.get(each)})

    others = [every[name] for name in screen.scenario.basin.objective_names if every[name].country != screen.country]
    marked = {NO_AGREEMENT: NO_AGREEMENT_PEN}
    draw_lines(marked, screen.for_plots, [*own, *others], "own", as_limits(lines), brushed, height_px=300)


def editor(screen: Screen) -> None:
    """It stays on every later step, so that a delegation can see its lines, and concede, at any time."""
    with st.container(key="lines"):
        if screen.room.step >= LINES_STEP:
            _fields(screen)
        if screen.room.step == LINES_STEP:
            drawer(_("What we bargain on"), "stakes", partial(_stakes, screen))


def _line_in_words(indicator: Objective, end: float) -> str:
    value = f"{100 * end:g}%" if indicator.is_share else f"{end:g}"
    return _("{indicator}, {bound} {value}.", indicator=indicator.label, bound=indicator.worst_allowed, value=value)


def _fields(screen: Screen) -> None:
    own, lines, table = _own_objectives(screen), own_lines.of(screen), screen.agenda.policies.table

    def move(name: str, end: float | None) -> None:
        screen.seat.move_red_lines({name: end})

    meeting = f"{keeps(table, as_limits(lines)).sum():,}"
    with screen.board.in_one_element():
        screen.board.say(_("Our red lines"), "heading")
        screen.board.say(
            _(
                "You can set up to {most}. A number counts once you press Enter or leave its field.",
                most=MOST_RED_LINES,
            ),
            lead=_("{meeting} of {total} policies meet your lines.", meeting=meeting, total=f"{len(table):,}"),
        )
    row = st.container(horizontal=True, vertical_alignment="bottom")
    for each in _offered(screen):
        with row.container(horizontal=True, wrap=False, vertical_alignment="bottom", width=345):
            limit_input(
                plain(_("{indicator}, {bound}", indicator=each.label, bound=each.worst_allowed)),
                each,
                lines.get(each),
                f"line-{each.name}",
                partial(move, each.name),
                step=10.0 ** ((3 if each.is_share else 1) - each.decimals),
                placeholder=_("No agreement gives {value}", value=each.written(screen.values(NO_AGREEMENT)[each.name])),
            )
            if each in lines:
                st.button(
                    _("Clear"), f"clear-{each.name}", type="tertiary", on_click=acting(partial(move, each.name, None))
                )
    further = st.session_state.get("further", [])
    row.multiselect(
        _("Other indicators"),
        list(own),
        further,
        lambda name: named(own[name].title),
        max_selections=3,
        placeholder=_("Choose"),
        width=300,
        **bound("further", further, lambda names: st.session_state.update(further=names)),
    )
    reveal(screen, "lines_revealed", _("Show our red lines to everyone"))
    for name in sorted(screen.seat_view.positions[screen.country].red_lines.keys() - own.keys()):
        st.warning(
            plain(_("Your line on {name} does not count, because the present basin has no such indicator.", name=name))
        )
        st.button(_("Clear"), key=f"clear-{name}", on_click=acting(partial(move, name, None)))


def reveal(screen: Screen, field: str, label: str) -> None:
    shown = getattr(screen.seat_view.positions[screen.country], field)
    st.toggle(label, shown, **bound(field, shown, lambda chosen: screen.seat.set_position(**{field: chosen})))


def _stakes(screen: Screen) -> None:
    own = _own_objectives(screen)
    weights = {each.name: weight for each, weight in screen.agenda.stakes.items() if each.country == screen.country}

    def chosen(names: list[str]) -> None:
        screen.seat.set_stakes({name: 1 / len(names) for name in names})

    def weighed(name: str, percent: int) -> None:
        screen.seat.weigh_stake(name, percent / 100)

    st.multiselect(
        _("One or more indicators. Everyone sees this choice."),
        list(own),
        list(weights),
        format_func=lambda name: named(own[name].title),
        **bound("stakes", list(weights), chosen),
    )
    if len(weights) > 1:
        row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
        for name, weight in weights.items():
            label = plain(_("Weight of “{title}” (%)", title=own[name].title))
            percent = round(100 * weight / sum(weights.values()))
            row.slider(label, 0, 100, percent, width=320, **bound(f"weight-{name}", percent, partial(weighed, name)))


def revealed(screen: Screen) -> None:
    for country, position in screen.seat_view.positions.items():
        shown = position.public()
        for each, end in lines_in_force({country: shown}, screen.agenda.policies.objectives.values()).items():
            screen.board.say(_line_in_words(each, end), lead=_("{country} reveals:", country=country))
        if shown.notes:
            screen.board.say(_("{country}'s notes", country=country), "heading")
            for paragraph in shown.paragraphs:
                screen.board.say(paragraph)
