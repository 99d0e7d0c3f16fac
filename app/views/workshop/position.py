"""A delegation's red lines, notes and stakes."""

from functools import partial

import streamlit as st

from nile.charts.style import NO_AGREEMENT_PEN
from nile.decisions.overlap import as_limits
from nile.decisions.picks import Limits, within
from nile.decisions.robustness import red_lines as worse_ends
from nile.fronts.rules import NO_AGREEMENT
from nile.objective import Objective
from nile.workshop.documents import MOST_CHARACTERS, MOST_RED_LINES, lines_in_force

from ...widgets import acting, bound, errors_after_rerun, plain
from ..frame import draw_lines
from . import lock
from .scene import Scene

PRIVACY = (
    "Red lines and notes open only with their delegation's passphrase, unless it reveals them. The room learns how "
    "many policies are acceptable to all, sees at most a dozen of them, and learns which countries are in conflict."
)


def red_lines(scene: Scene) -> None:
    lock.warn_of_plain_http()
    if scene.sight.is_unlocked:
        own_lines(scene)
        _stakes(scene)
    elif not scene.is_delegation:
        ready = scene.sight.with_red_lines
        scene.by_country({country: "Lines set" if country in ready else "None yet" for country in scene.room.countries})
    revealed(scene)
    st.caption(PRIVACY)


def _own_objectives(scene: Scene) -> dict[str, Objective]:
    return {name: each for name, each in scene.agenda.policies.objectives.items() if each.country == scene.country}


def own_lines(scene: Scene, plot: bool = True) -> None:
    position, own, table = scene.sight.positions[scene.country], _own_objectives(scene), scene.lines
    lines = {name: end for name, end in position.red_lines.items() if name in own}
    names = [name for name in own if name in (*lines, *st.session_state.get("further", []), *scene.agenda.names)]

    def brushed(limits: Limits) -> None:
        ends = {each.name: end for each, end in worse_ends(limits, [own[name] for name in names]).items()}
        with errors_after_rerun():
            scene.seat.move_red_lines({name: ends.get(name) for name in names if ends.get(name) != lines.get(name)})

    def move(name: str, end: float | None) -> None:
        scene.seat.move_red_lines({name: end})

    limits = as_limits({own[name]: end for name, end in lines.items()})
    if plot:
        others = [
            scene.agenda.policies.objectives[name] for name in scene.scenario.basin.objective_names if name not in own
        ]
        draw_lines(
            {NO_AGREEMENT: NO_AGREEMENT_PEN},
            table,
            [*(own[name] for name in names), *others],
            "own",
            limits,
            brushed,
            height_px=300,
        )
    st.markdown(
        f"**{len(within(table, limits)):,} of {len(table):,} policies meet your lines.** "
        f"You can set up to {MOST_RED_LINES}."
    )
    st.caption("A number counts once you press Enter or leave its field.")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    for name in names:
        cell = row.container(horizontal=True, wrap=False, vertical_alignment="bottom", width=345)
        cell.number_input(
            plain(f"{own[name].label}, {own[name].worst_allowed}"),
            value=lines.get(name),
            format="%g",
            step=10.0 ** (1 - own[name].decimals),
            placeholder=f"No agreement gives {own[name].written(table[name][NO_AGREEMENT])}",
            **bound(f"line-{name}", lines.get(name), partial(move, name)),
        )
        clear = acting(partial(move, name, None))
        cell.button("Clear", key=f"clear-{name}", type="tertiary", disabled=name not in lines, on_click=clear)
    row.multiselect(
        "Other indicators",
        list(own),
        format_func=lambda name: own[name].title,
        key="further",
        max_selections=3,
        width=300,
    )
    for name in sorted(position.red_lines.keys() - own.keys()):
        st.warning(plain(f"Your line on {name} does not count, because the present basin has no such indicator."))
        st.button("Clear", key=f"clear-{name}", on_click=acting(partial(move, name, None)))
    _reveal(scene, "lines_revealed", "Show our red lines to everyone")


def _reveal(scene: Scene, field: str, label: str) -> None:
    shown = getattr(scene.sight.positions[scene.country], field)
    st.toggle(label, shown, **bound(field, shown, lambda chosen: scene.seat.set_position(**{field: chosen})))


def notes(scene: Scene) -> None:
    """Added one by one, because two devices that edit one text would overwrite each other."""

    def add() -> None:
        scene.seat.add_note(st.session_state.note)
        st.session_state.note = ""

    st.subheader("Our notes", anchor=False)
    saved = st.container(gap="xsmall")  # one element, so that the box below keeps its place and what is being typed
    for note in dict.fromkeys(scene.sight.positions[scene.country].paragraphs):
        with saved.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.text(note, width="stretch")
            remove = acting(partial(scene.seat.remove_note, note))
            st.button("Remove", key=f"note-{hash(note)}", type="tertiary", on_click=remove)
    with st.form("new-note", border=False):
        st.text_area("A new note", key="note", max_chars=MOST_CHARACTERS, height=68)
        st.form_submit_button("Add the note", on_click=acting(add))
    _reveal(scene, "notes_revealed", "Show our notes to everyone")


def _stakes(scene: Scene) -> None:
    own = _own_objectives(scene)
    weights = {each.name: weight for each, weight in scene.agenda.stakes.items() if each.country == scene.country}

    def chosen(names: list[str]) -> None:
        scene.seat.set_stakes({name: 1 / len(names) for name in names})

    def weighed(name: str, percent: int) -> None:
        scene.seat.weigh_stake(name, percent / 100)

    st.subheader("What we bargain on", anchor=False)
    st.multiselect(
        "One or more indicators. Everyone sees this choice.",
        list(own),
        list(weights),
        format_func=lambda name: own[name].title,
        **bound("stakes", list(weights), chosen),
    )
    if len(weights) > 1:
        row = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
        for name, weight in weights.items():
            label, percent = plain(f"Weight of “{own[name].title}” (%)"), round(100 * weight / sum(weights.values()))
            row.slider(label, 0, 100, percent, width=320, **bound(f"weight-{name}", percent, partial(weighed, name)))


def revealed(scene: Scene) -> None:
    for country, position in scene.sight.positions.items():
        shown = position.public()
        for objective, end in lines_in_force({country: shown}, scene.agenda.policies.objectives.values()).items():
            line = f"{objective.title}, {objective.worst_allowed} {end:g} {objective.unit}."
            st.markdown(f"**{plain(country)} reveals:** {plain(line)}")
        if shown.notes:
            st.markdown(f"**{plain(country)}'s notes**")
            st.text(shown.notes)
