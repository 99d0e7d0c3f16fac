"""From proposals to finalists: bargaining, stress tests, and the written rule."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nile.basin.stresses import NO_STRESS, STRESSES
from nile.charts.series import level_chart
from nile.decisions.bargaining import METHODS, against_baseline
from nile.decisions.stress import possible_stresses, stressed
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.workshop.documents import MOST_FINALISTS

from ... import library
from ...widgets import acting, bound, chart_grid, plain, text_table
from .. import deal, rules
from ..frame import draw_lines
from ..rule_form import rule_form, show_clauses
from .scene import Scene


def _add(scene: Scene, policy: str) -> None:
    scene.seat.arrange(shortlist=list(dict.fromkeys([*scene.room.shortlist, policy])), on_show=policy)


def shortlist(scene: Scene) -> None:
    if scene.leads:
        names, listed = scene.agenda.policies.table.index, list(scene.room.shortlist)
        st.multiselect(
            "Shortlist", names, listed, max_selections=MOST_FINALISTS, **scene.arranging("shortlist", listed)
        )
    elif scene.room.shortlist:
        st.markdown(f"**Shortlist:** {plain(', '.join(scene.room.shortlist))}")


def proposals(scene: Scene) -> None:
    agenda, acceptable = scene.agenda, scene.ground.acceptable
    if not acceptable:
        st.warning("No policy meets every red line yet, so these proposals are chosen among all policies.")
    question = "proposals", acceptable, scene.room.weights  # every screen is shown both
    proposed = library.once(agenda.policies, question, partial(agenda.proposals, acceptable))
    if proposed[0].policy is None:
        st.warning(("Within the red lines: " if acceptable else "") + proposed[0].note)
    for column, proposal in zip(st.columns(len(proposed), border=True), proposed, strict=True):
        title, explanation = METHODS[proposal.method]
        column.markdown(f"**{title}**  \n{plain(proposal.policy or 'No proposal')}")
        column.caption(plain(f"{explanation} {proposal.note if proposal.policy else ''}"))
        if scene.leads and proposal.policy:
            full = proposal.policy in scene.room.shortlist or len(scene.room.shortlist) >= MOST_FINALISTS
            column.button(
                "Shortlist", key=proposal.method, disabled=full, on_click=acting(partial(_add, scene, proposal.policy))
            )
    names = [each.policy for each in proposed if each.policy]
    on_show = scene.room.on_show or next(iter(names), NO_AGREEMENT)
    shown = list(dict.fromkeys([on_show, *scene.room.shortlist, *names]))
    shortlist(scene)
    text_table(library.once(agenda.policies, (shown, agenda.names), partial(agenda.comparison, shown)), "proposed")
    _closer_look(
        scene, on_show, list(dict.fromkeys([*(acceptable or agenda.policies.table.index), *shown, NO_AGREEMENT]))
    )


def _closer_look(scene: Scene, policy: str, names: Sequence[str]) -> None:
    policies, objectives = scene.agenda.policies, scene.agenda.objectives
    st.subheader(plain(f"A closer look at {policy}"), anchor=False)
    pick = (lambda name: acting(lambda: scene.seat.arrange(on_show=name))()) if scene.leads else None
    draw_lines(
        [policy, NO_AGREEMENT], scene.lines.loc[list(names)], objectives, "candidates", on_pick=pick, height_px=280
    )
    if scene.leads:
        st.caption("Click a line to show another policy on every screen.")
    deal.prices(policies, objectives, policy)
    deal.if_one_leaves(policies, policies.fronts[NO_AGREEMENT], objectives, policy)


def stress_tests(scene: Scene) -> None:
    agenda, finalists = scene.agenda, scene.room.shortlist
    possible = library.once(agenda.policies, "stresses", lambda: possible_stresses(scene.scenario))
    stress = scene.room.stress if scene.room.stress in possible else NO_STRESS
    if scene.leads:
        arguments = {"default": stress, **scene.arranging("stress", stress)}
        st.pills(
            "Stress", possible, format_func=lambda name: STRESSES[name].title, required=True, wrap=True, **arguments
        )
    shortlist(scene)
    st.subheader(plain(f"{STRESSES[stress].title}: {STRESSES[stress].description}"), anchor=False)

    def simulate() -> tuple[pd.DataFrame, list[go.Figure]]:
        results, scenario = (
            agenda.under_stresses(finalists, [stress]).set_index("policy"),
            stressed(scene.scenario, stress),
        )
        replays = {
            name: replay_policy(agenda.policies.front_of(name), name, scenario) for name in map(str, results.index)
        }
        return against_baseline(results, finalists, agenda.objectives), [
            level_chart(replays, 0, dam) for dam in scenario.basin.largest_dams
        ]

    table, charts = library.once(agenda.policies, ("stress", stress, finalists, agenda.names), simulate)
    text_table(table, "stressed")
    chart_grid(charts, "stressed")
    st.caption(plain(scene.caption))


def written_rule(scene: Scene) -> None:
    policies, room = scene.agenda.policies, scene.room
    if scene.leads:
        editing, reading = st.columns([2, 3], gap="medium")
        with editing:
            _edit_draft(scene)
        with reading:
            show_clauses(room.draft)
    else:
        show_clauses(room.draft)
    shortlist(scene)
    rules.effects(room.draft, room.baseline, policies, scene.agenda.objectives)


def _edit_draft(scene: Scene) -> None:
    policies, room = scene.agenda.policies, scene.room
    written = [name for front in policies.fronts.values() if front.holds_rules for name in front.policies]
    acceptable = set(scene.ground.acceptable)
    written.sort(
        key=lambda name: (name not in room.shortlist, len(policies.front_of(name)) > 1, name not in acceptable)
    )

    def chosen(name: str) -> None:
        scene.seat.arrange(draft=policies.front_of(name).rule(name))

    def keep() -> None:
        _add(scene, scene.seat.add_front(rule_front("draft", room.draft), "draft"))

    label = lambda name: f"{name}, acceptable to all" if name in acceptable else name  # noqa: E731
    st.selectbox("Start again from", written, None, label, **bound("draft-start", None, chosen))
    rule_form(room.draft, "draft", partial(scene.change_rule, "draft"))
    st.button("Put this rule on the shortlist", on_click=acting(keep), disabled=len(room.shortlist) >= MOST_FINALISTS)
