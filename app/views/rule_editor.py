"""A written rule as a form, and as clauses."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.decisions.drafting import Differences, Edit, added, differences, is_own_description, moved, replaced
from nile.decisions.new_clauses import NewClauses
from nile.decisions.rule_review import Usage, overruled, usage
from nile.errors import InputError
from nile.fronts.evaluation import replay_policy
from nile.fronts.rules import rule_front
from nile.language import _, named
from nile.rules.clause import Clause
from nile.rules.rule import KINDS, Rule
from nile.rules.text import TABLE_NOTE, table_of
from nile.simulation.replay import Replay

from ..library import KEYS
from ..widgets import bound, choice, plain, text_table
from .term_inputs import Grid, TermInputs

DRAFT = "draft"
RULE_KEYS = KEYS | {Rule: lambda rule: repr(rule.clauses)}


@st.cache_resource(max_entries=4, hash_funcs=RULE_KEYS, show_spinner=False)
def replay_of(rule: Rule, scenario: Scenario) -> Replay:
    return replay_policy(rule_front(DRAFT, rule), 0, scenario)


@st.cache_resource(max_entries=8, hash_funcs=KEYS, show_spinner=False)
def _new_clauses(scenario: Scenario, basin: str) -> NewClauses:
    """The basin's text is part of the key for its labels."""
    return NewClauses(scenario)


@dataclass(eq=False)
class _Card:
    """A clause as this screen knows it. Its widgets follow it when it moves, and go when another screen changes it."""

    clause: Clause
    key: str = field(default_factory=lambda: f"clause-{secrets.token_hex(4)}")
    grids: dict[str, Grid] = field(default_factory=dict)


@dataclass
class _Form:
    """What one screen remembers of a form."""

    on_change: Callable[[Edit], object]
    original: Rule | None = None
    cards: list[_Card] = field(default_factory=list)
    opened: _Card | None = None
    refusal: tuple[_Card | None, str] | None = None
    typed_description: str = ""
    dropped_description: str = ""

    def follow(self, rule: Rule) -> None:
        spare, self.cards = self.cards, []
        for clause in rule.clauses:
            card = next((card for card in spare if card.clause == clause), None)
            self.cards.append(spare.pop(spare.index(card)) if card else _Card(clause))

    def change(self, card: _Card, changed: Callable[[Clause], Clause | None]) -> None:
        if card not in self.cards:  # a second click on one that has gone
            return
        try:
            clause = changed(card.clause)
        except InputError as error:
            self.refusal = card, _("{problem}. The clause is as it was.", problem=error)
            return
        if self._send(partial(replaced, seen=self._seen(), index=self.cards.index(card), clause=clause)):
            if clause is None:
                self.cards.remove(card)
            else:
                card.clause = clause

    def move(self, card: _Card, by: int) -> None:
        if card in self.cards and self._send(partial(moved, seen=self._seen(), index=self.cards.index(card), by=by)):
            place = self.cards.index(card)
            self.cards.insert(max(0, place + by), self.cards.pop(place))

    def add(self, clause: Clause) -> None:
        if self._send(partial(added, clause=clause)):
            self.opened = _Card(clause)
            self.cards.append(self.opened)

    def show(self, card: _Card | None) -> None:
        self.opened, self.refusal = card, None

    def describe(self, description: str) -> None:
        self.typed_description, self.dropped_description = description, ""
        self.on_change(lambda rule: rule.changed(description=description))

    def _seen(self) -> list[Clause]:
        return [card.clause for card in self.cards]

    def _send(self, edit: Edit) -> bool:
        def keeping_own_words(rule: Rule) -> Rule:
            edited, words = edit(rule), rule.description
            if words == edited.description:
                return edited
            if words == self.typed_description or is_own_description(words, self.original):
                return edited.changed(description=words)
            self.dropped_description = words
            return edited

        self.refusal = None
        try:
            self.on_change(keeping_own_words)
        except InputError as error:
            self.refusal = None, f"{error}."
        return self.refusal is None


def rule_editor(
    rule: Rule, scenario: Scenario, key: str, on_change: Callable[[Edit], object], original: Rule | None = None
) -> None:
    """Each clause in words, with how it fares and how it differs from the `original`. One at a time shows its terms.

    `on_change` must apply the edit to the latest rule, which may be newer than this one. It may raise InputError.
    """
    form = st.session_state.setdefault(f"{key}-form", _Form(on_change))
    if form.original != original:
        form.dropped_description, form.refusal = "", None
    form.on_change, form.original = on_change, original
    form.follow(rule)
    basin, changes = scenario.basin, differences(rule if original is None else original, rule)
    menu = _new_clauses(scenario, repr(basin.labels))
    try:
        usages: list[Usage | None] = [*usage(rule, replay_of(rule, scenario))]
    except InputError as error:
        usages, problem = [None] * len(rule.clauses), str(error)
    else:
        problem = ""
    _adding(form, menu, key)
    with st.container(key=f"notice-{key}"):  # one element, so that the cards below keep their places
        if problem:
            st.error(plain(_("This rule cannot run here. {problem}", problem=problem.removeprefix(f"{DRAFT}: "))))
        if form.refusal and form.refusal[0] is None:
            st.error(plain(form.refusal[1]))
        if not rule.clauses:
            st.info(_("This rule has no clauses yet. Choose a dam, and add one."))
    with st.container(gap="xsmall", key=f"{key}-clauses"):
        for index, card in enumerate(form.cards):
            with st.container(border=True, gap="xsmall", key=card.key):
                _card(form, card, index, menu, changes, usages[index])
        for number, clause in enumerate(changes.removed):
            with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
                badge = _("removed")
                st.markdown(f":gray-badge[{badge}] {plain(_sentence(clause, basin))}", width="stretch")
                name = f"{key}-put-back-{number}-{hash(clause)}"
                st.button(_("Put back"), name, size="small", on_click=partial(form.add, clause))
    _description(form, rule, key)


def _sentence(clause: Clause, basin: Basin) -> str:
    return clause.sentence(lambda name: named(basin.labels.get(name, name)))


def _adding(form: _Form, menu: NewClauses, key: str) -> None:
    def add() -> None:
        form.add(kinds[st.session_state[f"{key}-add-{dam}"]][0])

    labels = {name: named(menu.basin.labels[name]) for name in menu.offered}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dam = choice(_("New clause about"), labels, f"{key}-dam") if labels else ""
        kinds = menu.offered.get(dam, {})
        if kinds:
            name = f"{key}-add-{dam}"
            st.menu_button(
                _("Add a clause"), list(kinds), key=name, on_click=add, format_func=lambda kind: _(KINDS[kind].title)
            )


def _card(form: _Form, card: _Card, index: int, menu: NewClauses, changes: Differences, use: Usage | None) -> None:
    clause, basin, is_open = card.clause, menu.basin, form.opened is card
    badges = (
        ("blue", _("added"), index in changes.added),
        ("blue", _("changed"), index in changes.changed),
        ("orange", _("never acts"), use and use.never_acts),
        ("orange", _("not always met"), use and use.unmet),
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        shown = " ".join(f":{colour}-badge[{words}]" for colour, words, applies in badges if applies)
        st.markdown(f"**{index + 1}\\. {_(clause.title)}** {shown}", width="stretch")
        show = partial(form.show, None if is_open else card)
        st.button(_("Close") if is_open else _("Edit"), f"{card.key}-edit", size="small", on_click=show)
    notes = [use.in_words()] if use else []
    if index in changes.changed:
        before = _sentence(changes.changed[index], basin)
        is_reworded = before != _sentence(clause, basin)
        notes.append(_("It was: {clause}", clause=before) if is_reworded else _("Its figures have changed."))
    lines = [f":small[{plain(note)}]" for note in notes]
    warning = _("Overruled:")
    lines += [f":small[:orange-background[{warning}] {plain(note)}]" for note in overruled(clause, basin)]
    st.markdown("  \n".join([plain(_sentence(clause, basin)), *([] if is_open else lines)]))
    if not is_open:
        return
    TermInputs(clause, menu, card.key, partial(form.change, card), card.grids).draw()
    # What comes and goes stands below the inputs, so that a button stays under the pointer.
    with st.container(key=f"notice-{card.key}"):
        if form.refusal and form.refusal[0] is card:
            st.error(plain(form.refusal[1]))
    st.markdown("  \n".join(lines))
    with st.container(horizontal=True):
        for label, by, is_at_end in ((_("Move up"), -1, index == 0), (_("Move down"), 1, card is form.cards[-1])):
            move = partial(form.move, card, by)
            st.button(label, f"{card.key}-move{by}", size="small", disabled=is_at_end, on_click=move)
        remove = partial(form.change, card, lambda clause: None)
        st.button(_("Remove this clause"), f"{card.key}-remove", size="small", on_click=remove)


def _description(form: _Form, rule: Rule, key: str) -> None:
    options = bound(f"{key}-description", _(rule.description), form.describe)
    st.text_area(
        _("Description"), _(rule.description), "content", 2000, placeholder=_("What this rule is for"), **options
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if form.dropped_description and not rule.description:
            st.caption(_("The earlier description was written for other terms, so it has been left out."))
            restore = partial(form.describe, form.dropped_description)
            st.button(_("Use it all the same"), f"{key}-restore", size="small", on_click=restore)


def show_clauses(rule: Rule, basin: Basin) -> None:
    """The rule's whole text."""
    for number, (clause, sentence) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
        st.markdown(f"{number}. **{_(clause.title)}.** {plain(sentence)}")
        if (table := table_of(clause)) is not None:
            text_table(table.rename_axis(columns=table.index.name), f"rule-table-{secrets.token_hex(4)}")
            st.caption(_(TABLE_NOTE))
    heading = _("How they combine.")
    st.markdown(f"**{heading}** {plain(' '.join(rule.combination(basin)))}")
