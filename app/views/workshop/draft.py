"""The one text: what it says, what it does, and the amendments to it."""

from functools import partial

import pandas as pd
import streamlit as st

from nile.decisions.bargaining import against_baseline
from nile.fronts.evaluation import evaluate
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.language import _
from nile.simulation.replay import Replay
from nile.workshop.documents import MOST_FINALISTS

from ...widgets import acting, bound
from .. import rules
from ..rule_form import DRAFT, replay_of, rule_form
from . import amending, own_lines, showing
from .proposals import acceptable, marked, shortlist
from .scene import Scene


def written_rule(scene: Scene) -> None:
    if scene.leads:
        _for_the_facilitator(scene)
        return
    board, draft = scene.board, scene.room.draft
    if scene.is_projector:
        amending.on_the_projector(scene)
    else:
        board.add(partial(amending.on_the_floor, scene), 0)
    board.say(_("The draft"), "heading")
    values = scene.once(("draft", draft.clauses), partial(_values, scene))
    showing.gains(scene, values)
    board.clauses(draft, scene.scenario.basin)
    if scene.is_delegation:
        board.add(partial(amending.propose, scene), 0)
    _effects(scene, values)
    shortlist(scene)


def _values(scene: Scene) -> dict[str, float]:
    front = evaluate(rule_front(DRAFT, scene.room.draft), scene.scenario)
    return front.table(list(scene.agenda.policies.objectives)).iloc[0].to_dict()


def _effects(scene: Scene, values: dict[str, float]) -> None:
    draft, columns = scene.room.draft, [scene.values(NO_AGREEMENT), values]

    def written() -> pd.DataFrame:
        table = against_baseline(pd.DataFrame(columns, [NO_AGREEMENT, DRAFT]), [DRAFT], scene.agenda.objectives)
        return table.rename(columns={DRAFT: _("Draft")}).astype(object)

    def replays() -> dict[str, Replay]:
        return showing.replays_of(scene, {}) | {_("Draft"): replay_of(draft, scene.scenario)}

    scene.board.table(
        own_lines.with_row(scene, scene.once(("effects", draft.clauses), written), columns), "rule-effects"
    )
    showing.futures_note(scene)
    showing.lakes(scene, draft.clauses, replays)


def _for_the_facilitator(scene: Scene) -> None:
    policies, room = scene.agenda.policies, scene.room
    amending.on_the_floor(scene)
    editing, beside = rules.side_by_side()
    with beside:  # first, because it is what people wait for
        rules.effects(room.draft, room.baseline, scene.scenario, policies, scene.agenda.objectives)
    written, good = (
        [name for front in policies.fronts.values() if front.holds_rules for name in front.policies],
        acceptable(scene),
    )
    written.sort(key=lambda name: (name not in room.shortlist, name not in good, len(policies.front_of(name)) > 1))

    def chosen(name: str) -> None:
        scene.seat.arrange(draft=policies.front_of(name).rule(name), draft_start=name)

    with editing:
        choosing = {"placeholder": _("Choose a rule"), **bound("draft-start", None, chosen)}
        st.selectbox(_("Start again from"), written, None, partial(marked, scene), **choosing)
        start = room.draft_start
        original = policies.front_of(start).rule(start) if start and start in written else None
        rule_form(room.draft, scene.scenario, "draft", partial(scene.seat.edit_rule, "draft"), original)
        is_full = len(room.shortlist) >= MOST_FINALISTS
        st.button(_("Put this rule on the shortlist"), on_click=acting(scene.seat.shortlist_draft), disabled=is_full)
        shortlist(scene)
