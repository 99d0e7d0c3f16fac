"""The one text: what it says, what it does, and the amendments to it."""

from functools import partial

import pandas as pd
import streamlit as st

from nile.decisions.bargaining import against_baseline
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _
from nile.simulation.replay import Replay
from nile.workshop.documents import MOST_FINALISTS

from ...widgets import acting, bound
from .. import rules
from ..rule_editor import DRAFT, replay_of, rule_editor
from . import amending, own_lines, showing
from .proposals import acceptable, marked, shortlist
from .screen import Screen


def written_rule(screen: Screen) -> None:
    if screen.leads:
        _for_the_facilitator(screen)
        return
    board, draft = screen.board, screen.room.draft
    if screen.is_projector:
        amending.on_the_projector(screen)
    else:
        board.add(partial(amending.on_the_floor, screen), 0)
    board.say(_("The draft"), "heading")
    values = screen.once(("draft", draft.clauses), screen.agenda.draft_values)
    showing.gains(screen, values)
    board.clauses(draft, screen.scenario.basin)
    if screen.is_delegation:
        board.add(partial(amending.propose, screen), 0)
    _effects(screen, values)
    shortlist(screen)


def _effects(screen: Screen, values: dict[str, float]) -> None:
    draft, columns = screen.room.draft, [screen.values(NO_AGREEMENT), values]

    def written() -> pd.DataFrame:
        table = against_baseline(pd.DataFrame(columns, [NO_AGREEMENT, DRAFT]), [DRAFT], screen.agenda.objectives)
        return table.rename(columns={DRAFT: _("Draft")}).astype(object)

    def replays() -> dict[str, Replay]:
        return showing.replays_of(screen, {}) | {_("Draft"): replay_of(draft, screen.scenario)}

    screen.board.table(
        own_lines.with_row(screen, screen.once(("effects", draft.clauses), written), columns), "rule-effects"
    )
    showing.futures_note(screen)
    showing.lakes(screen, draft.clauses, replays)


def _for_the_facilitator(screen: Screen) -> None:
    policies, room = screen.agenda.policies, screen.room
    amending.on_the_floor(screen)
    editing, beside = rules.side_by_side()
    with beside:  # first, because it is what people wait for
        rules.effects(room.draft, room.baseline, screen.scenario, policies, screen.agenda.objectives)
    written = [name for front in policies.fronts.values() if front.holds_rules for name in front.policies]
    good = acceptable(screen)
    written.sort(key=lambda name: (name not in room.shortlist, name not in good, len(policies.front_of(name)) > 1))

    def chosen(name: str) -> None:
        screen.seat.arrange(draft=policies.front_of(name).rule(name), draft_start=name)

    with editing:
        choosing = {"placeholder": _("Choose a rule"), **bound("draft-start", None, chosen)}
        st.selectbox(_("Start again from"), written, None, partial(marked, screen), **choosing)
        start = room.draft_start
        original = policies.front_of(start).rule(start) if start and start in written else None
        rule_editor(room.draft, screen.scenario, "draft", partial(screen.seat.edit_rule, "draft"), original)
        is_full = len(room.shortlist) >= MOST_FINALISTS
        st.button(_("Put this rule on the shortlist"), on_click=acting(screen.seat.shortlist_draft), disabled=is_full)
        shortlist(screen)
