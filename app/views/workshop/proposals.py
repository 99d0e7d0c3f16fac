"""From proposals to finalists: bargaining, stress tests, and the written rule."""

from collections.abc import Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from nile.basin.stresses import NO_STRESS, stresses_of
from nile.charts.series import level_chart
from nile.charts.style import NO_AGREEMENT_PEN, POLICY_PENS
from nile.decisions.bargaining import METHODS
from nile.decisions.stress import possible_stresses, stressed
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import NO_AGREEMENT
from nile.workshop.documents import MOST_FINALISTS
from nile.workshop.minutes import Minute

from ... import library
from ...widgets import acting, bound, chart_grid, plain, text_table
from .. import deal, picked, rules
from ..frame import draw_lines
from ..rule_form import rule_form, show_clauses
from .ground import which_are_shown
from .opening import baseline_standing
from .scene import Scene


def shortlist(scene: Scene) -> None:
    if scene.leads:
        names, listed = scene.agenda.policies.table.index, list(scene.room.shortlist)
        st.multiselect(
            "Shortlist", names, listed, max_selections=MOST_FINALISTS, **scene.arranging("shortlist", listed)
        )
    elif scene.room.shortlist:
        st.markdown(f"**Shortlist:** {plain(', '.join(scene.room.shortlist))}")


def _proposed(scene: Scene) -> list[str]:
    """Returns the proposed policies, or else the one nearest to a deal."""
    ground = scene.ground
    proposed = ground.proposed.proposals
    if ground.shown:
        st.caption(f"{ground.count.sentence} {which_are_shown(scene)} The proposals are among those shown.")
    else:
        st.warning("No policy meets every red line yet, so these proposals are chosen among all policies.")
    names = [each.policy for each in proposed.values() if each.policy]
    if not names:
        note = next(iter(proposed.values())).note
        if ground.shown:
            note = f"Among those shown: {note}"
        if len(ground.shown) < ground.count.acceptable:
            note += " A search towards the red lines may bring in others, and so may a delegation that reveals its own."
        st.warning(plain(note))
        return list(dict.fromkeys(each.nearest for each in proposed.values() if each.nearest))
    for column, (method, choice) in zip(st.columns(len(proposed), border=True), proposed.items(), strict=True):
        title, explanation = METHODS[method]
        column.markdown(f"**{title}**  \n{plain(choice.policy or 'No proposal')}")
        column.caption(plain(f"{explanation} {choice.note if choice.policy else ''}"))
        if scene.leads and choice.policy:
            full = choice.policy in scene.room.shortlist or len(scene.room.shortlist) >= MOST_FINALISTS
            add = acting(partial(scene.seat.add_finalist, choice.policy))
            column.button("Shortlist", key=method, disabled=full, on_click=add)
    return names


def proposals(scene: Scene) -> None:
    agenda, ground = scene.agenda, scene.ground
    with st.container():  # one element, so that the shortlist's box keeps its place and what is being typed
        names = _proposed(scene)
        baseline_standing(scene, with_buttons=False)
    on_show = scene.room.on_show or next(iter(names), NO_AGREEMENT)
    compared = list(dict.fromkeys([on_show, *scene.room.shortlist, *names]))
    shortlist(scene)
    text_table(scene.once(compared, partial(agenda.comparison, compared)), "proposed")
    _closer_look(
        scene, on_show, list(dict.fromkeys([*(ground.shown or agenda.policies.table.index), *compared, NO_AGREEMENT]))
    )


def _closer_look(scene: Scene, policy: str, names: Sequence[str]) -> None:
    policies, objectives = scene.agenda.policies, scene.agenda.objectives
    st.subheader(plain(f"A closer look at {policy}"), anchor=False)
    interests = [each for each, weight in scene.agenda.stakes.items() if weight]
    effects = picked.effects(policies.table.loc[policy], policies.table.loc[NO_AGREEMENT], interests)
    st.html(f'<div class="picked">{effects}</div>')
    pick = (lambda name: acting(lambda: scene.seat.arrange(on_show=name))()) if scene.leads else None
    draw_lines(
        {policy: POLICY_PENS[0], NO_AGREEMENT: NO_AGREEMENT_PEN},
        scene.lines.loc[list(names)],
        objectives,
        "candidates",
        on_pick=pick,
        height_px=280,
    )
    if scene.leads:
        st.caption("Click a line to show another policy on every screen.")
    deal.prices(policies.table, objectives, policy)
    deal.if_one_leaves(policies, policies.fronts[NO_AGREEMENT], objectives, policy)
    if scene.leads:
        scene.seat.keep_minute(scene.once(("leaving", policy), partial(scene.agenda.if_one_leaves, policy)))


def stress_tests(scene: Scene) -> None:
    agenda, finalists = scene.agenda, scene.room.shortlist
    possible = library.once(agenda.policies, "stresses", lambda: possible_stresses(scene.scenario))
    stress = scene.room.stress if scene.room.stress in possible else NO_STRESS
    if scene.leads:
        titles = {name: plain(each.title) for name, each in stresses_of(scene.scenario.basin).items()}
        arguments = {"default": stress, **scene.arranging("stress", stress)}
        st.pills("Stress", possible, format_func=titles.__getitem__, required=True, wrap=True, **arguments)
    shortlist(scene)

    def simulate() -> tuple[Minute, list[go.Figure]]:
        scenario = stressed(scene.scenario, stress)
        replays = {
            name: replay_policy(agenda.policies.front_of(name), name, scenario) for name in (NO_AGREEMENT, *finalists)
        }
        charts = [level_chart(replays, 0, dam) for dam in scenario.basin.largest_dams]
        return agenda.under_stress(finalists, stress), charts

    minute, charts = scene.once(("stress", stress, finalists), simulate)
    st.subheader(plain(minute.subject), anchor=False)
    scene.show(minute, "stressed")
    chart_grid(charts, "stressed")
    st.caption(plain(scene.caption))


def written_rule(scene: Scene) -> None:
    policies, room = scene.agenda.policies, scene.room
    editing, beside = rules.side_by_side() if scene.leads else (st.container(), st.container())
    with beside:  # first, because it is what people wait for
        rules.effects(room.draft, room.baseline, scene.scenario, policies, scene.agenda.objectives)
    with editing:
        if scene.leads:
            _edit_draft(scene)
        else:
            show_clauses(room.draft, scene.scenario.basin)
        shortlist(scene)


def _edit_draft(scene: Scene) -> None:
    policies, room = scene.agenda.policies, scene.room
    written = [name for front in policies.fronts.values() if front.holds_rules for name in front.policies]
    is_known = not any(each.lines_left_behind for each in scene.sight.positions.values())
    acceptable = scene.ground.shown if is_known else []
    written.sort(
        key=lambda name: (name not in room.shortlist, len(policies.front_of(name)) > 1, name not in acceptable)
    )

    def chosen(name: str) -> None:
        scene.seat.arrange(draft=policies.front_of(name).rule(name), draft_start=name)

    label = lambda name: f"{name}, acceptable to all" if name in acceptable else name  # noqa: E731
    st.selectbox("Start again from", written, None, label, **bound("draft-start", None, chosen))
    start = room.draft_start
    original = policies.front_of(start).rule(start) if start and start in written else None
    rule_form(room.draft, scene.scenario, "draft", partial(scene.seat.edit_rule, "draft"), original)
    is_full = len(room.shortlist) >= MOST_FINALISTS
    st.button("Put this rule on the shortlist", on_click=acting(scene.seat.shortlist_draft), disabled=is_full)
