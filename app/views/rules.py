"""Write a rule, and see what it does."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import nile
from nile.basin.scenario import Scenario
from nile.charts.clauses import clause_chart
from nile.charts.levels import levels_chart
from nile.decisions.bargaining import against_baseline, against_learned
from nile.decisions.drafting import Edit, differences
from nile.decisions.rule_review import at_stake
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import notes_on
from nile.fronts.files import own_rules, replace_rule, save_new_rule
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, parse_rule, preset_rules, rule_bytes, rule_front, user_rules
from nile.language import _, later, named
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.simulation.summary import describe

from .. import library, setting
from ..downloads import download_button
from ..view import DraftOrigin, View
from ..widgets import bound, chart, plain, reporting_errors, tabs, text_table
from . import no_agreement
from .frame import open_frame
from .rule_editor import DRAFT, RULE_KEYS, replay_of, rule_editor, show_clauses

_NOTHING, _LEFT = later("an empty rule"), later("the draft that you left")
_OPENED = later("the draft as it was opened")
_STYLE = """<style>
.st-key-rule-effects table.nile { font-size: 0.85rem; line-height: 1.25; display: table; width: 100%; }
.st-key-rule-effects table.nile :is(th, td) { padding-block: 0.12rem; padding-inline: 0.4rem 0; }
.st-key-rule-effects table.nile tbody th { padding-inline-start: 0; }
@media (min-width: 641px) {
  .st-key-rule-effects table.nile td { white-space: nowrap; }
  .stColumn:has(.st-key-beside-clauses) {
    position: sticky; top: 6.25rem; align-self: flex-start; max-height: calc(100vh - 6.25rem); overflow: hidden auto;
  }
}
</style>"""


def page() -> None:
    st.title(_("Write a rule that people could sign"))
    with open_frame() as (view, policies):
        if setting.assumed(view).basin.operated_dams:
            with st.container(key="notice-no-agreement"):
                baseline = no_agreement.required(setting.assumed(view))
            no_agreement.standing(setting.assumed(view))
            _editor(view, policies.scenario if policies else setting.current(view), policies, baseline)


def side_by_side() -> tuple[DeltaGenerator, DeltaGenerator]:
    """A place for the clauses, and one for their effects that stays in view as the clauses scroll."""
    editing, beside = st.columns([9, 11], gap="small")
    return editing, beside.container(key="beside-clauses")


@st.fragment
def _editor(view: View, scenario: Scenario, policies: Collection | None, baseline: Rule) -> None:
    def change(edit: Edit) -> None:
        view.draft = edit(baseline if view.draft is None else view.draft)

    if view.draft is None:
        view.origin = DraftOrigin(name=NO_AGREEMENT, rule=baseline)
    rule = baseline if view.draft is None else view.draft
    view.origin = origin = view.origin or DraftOrigin(name=_OPENED, rule=rule)
    name, original = _title(origin.name), origin.rule
    editing, beside = side_by_side()
    with beside:  # first, because it is what people wait for
        effects(rule, baseline, scenario, policies, list(describe(scenario.basin, view.axes)))
    with editing:
        _starting_point(view, scenario, policies, baseline)
        changes = differences(original, rule).in_words()
        lines = [_("About {rule}: {words}", rule=name, words=original.description)] if original.description else []
        if changes:
            lines.append(_("Against {rule}: {changes}.", rule=name, changes=changes))
        else:
            lines.append(_("The clauses are those of {rule}.", rule=name))
        st.caption("  \n".join(map(plain, lines)))
        rule_editor(rule, scenario, "rule", change, original)
        _keep(view, rule, origin)
    view.publish()


def _title(name: str) -> str:
    """Of a rule to start from."""
    if name == NO_AGREEMENT:
        return _("no agreement")
    return _(name) if name in (_NOTHING, _LEFT, _OPENED) else name


def _start_from(view: View, name: str, rule: Rule) -> None:
    view.draft, view.origin = rule, DraftOrigin(name=name, rule=rule)


def _start_again(view: View, name: str, rule: Rule) -> None:
    """A draft with changes can be taken up again."""
    if view.draft is not None and view.origin and view.draft != view.origin.rule:
        st.session_state.rule_left = view.draft, view.origin
    _start_from(view, name, rule)


def _starting_point(view: View, scenario: Scenario, policies: Collection | None, baseline: Rule) -> None:
    def chosen(name: str) -> None:
        if name == _LEFT:
            draft, origin = st.session_state.pop("rule_left")
            _start_again(view, origin.name, origin.rule)
            view.draft = draft
        else:
            _start_again(view, name, rules[name]())

    fronts = {name: policies.front_of(name) for name in view.marked} if policies else {}
    rules: dict[str, Callable[[], Rule]] = {
        front.name if len(front) == 1 else name: partial(front.rule, name)
        for name, front in fronts.items()
        if front.holds_rules
    }
    for name, path in (user_rules() | preset_rules()).items():
        if isinstance(front := library.read(path), Front) and library.runs(front, scenario):
            rules[name] = front.rule
    rules = {_NOTHING: Rule, **rules, NO_AGREEMENT: lambda: baseline}
    names = [*([_LEFT] if "rule_left" in st.session_state else []), *rules]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choosing = {"placeholder": _("Choose a rule"), **bound("rule-start", None, chosen)}
        st.selectbox(_("Start again from"), names, None, _title, **choosing)
        with st.popover(_("Open a file")), reporting_errors():
            turn = st.session_state.setdefault("rule_uploads", 0)
            if file := st.file_uploader(_("A rule file"), ["toml"], key=f"rule-file-{turn}", max_upload_size=1):
                _start_again(view, file.name, parse_rule(file.getvalue(), file.name))
                st.session_state.rule_uploads += 1
                st.rerun()


def _keep(view: View, rule: Rule, origin: DraftOrigin) -> None:
    """The whole page runs again after a save, for the plot's fronts."""

    def saved(name: str) -> None:
        _start_from(view, name, rule)
        view.rules, view.picked = list(dict.fromkeys([*view.rules, name])), rule_front(name, rule).policies[0]
        state.rule_saved, state.rule_to_replace = (name, rule), None
        st.rerun()

    state = st.session_state
    with reporting_errors():
        with st.form("keep-rule", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input(_("Name of this rule"), max_chars=40, key="rule-name").strip()
            is_submitted = st.form_submit_button(_("Save, and add to the plot"), type="primary")
        if is_submitted:
            state.rule_to_replace = name if name in own_rules() else None
            if not state.rule_to_replace:
                save_new_rule(name, rule)
                saved(name)
        if taken := state.get("rule_to_replace"):
            st.warning(
                plain(_("You have a rule named {name} already. Replace it, or choose another name.", name=taken))
            )
        elif rule != origin.rule and origin.name in own_rules():
            taken = origin.name
        if taken and st.button(plain(_("Replace {name} with this rule", name=taken))):
            replace_rule(taken, rule)
            saved(taken)
        if state.get("rule_saved") == (origin.name, rule):
            st.success(plain(_("Saved as {name}, and picked on the plot in Explore.", name=origin.name)))
    download_button(_("Download as a file"), partial(rule_bytes, rule), "rule.toml", key="download-rule")


@st.cache_resource(max_entries=40, hash_funcs=RULE_KEYS, show_spinner=False)
def _values(rule: Rule, scenario: Scenario, names: list[str]) -> pd.Series:
    return nile.evaluate(rule_front(DRAFT, rule), scenario, indicators=names, jobs=1).iloc[0]


def effects(
    rule: Rule, baseline: Rule, scenario: Scenario, policies: Collection | None, objectives: list[Objective]
) -> None:
    """Every party's interests and these objectives against no agreement, the levels, the clauses' years, the text."""
    shown = at_stake(scenario.basin, objectives)
    st.html(_STYLE)
    titles = [_("Effects"), _("Clauses by year"), _("Full text")]
    outcome, years, words = tabs(titles, "rule-tabs")
    if words.open:
        with words:
            show_clauses(rule, scenario.basin)
        return
    with outcome if outcome.open else years:
        try:
            table = _table(rule, baseline, scenario, shown)
        except InputError as error:
            st.info(plain(_("The effects appear when the rule can run on this basin. {problem}", problem=error)))
            return
        future = st.session_state.get("rule_future", 0) % len(scenario.futures)
        with st.container(gap="xsmall"):
            if outcome.open:
                _outcome({DRAFT: rule, NO_AGREEMENT: baseline}, table, scenario, policies, shown, future)
            else:
                future = _future_choice(scenario, future)
                if rule.clauses:
                    chart(clause_chart(rule, replay_of(rule, scenario), future), "rule-years")
                st.caption(
                    _("A clause applies where it decides the release. A yearly duty is judged over its whole year.")
                )


def _future_choice(scenario: Scenario, future: int) -> int:
    """It is kept while its tab is shut, for the levels."""
    if (count := len(scenario.futures)) > 1:
        options = bound("rule-future", future + 1, lambda number: st.session_state.update(rule_future=number - 1))
        st.number_input(_("Future, of {count}", count=f"{count:,}"), 1, count, future + 1, width=150, **options)
    return future


def _table(rule: Rule, baseline: Rule, scenario: Scenario, shown: list[Objective]) -> pd.DataFrame:
    names = [each.name for each in shown]
    return pd.DataFrame([_values(each, scenario, names) for each in (rule, baseline)], [DRAFT, NO_AGREEMENT])


def _outcome(
    pair: dict[str, Rule],
    table: pd.DataFrame,
    scenario: Scenario,
    policies: Collection | None,
    shown: list[Objective],
    future: int,
) -> None:
    """The table goes to the browser before the levels are simulated."""
    titles = {DRAFT: _("Draft"), NO_AGREEMENT: _("No agreement")}
    text_table(against_baseline(table, [DRAFT], shown).rename(columns=titles), "rule-effects")
    replays = {titles[name]: replay_of(each, scenario) for name, each in pair.items()}
    if dams := scenario.basin.largest_dams:
        chart(levels_chart(replays, future, dams), "rule-levels")
    band = _("The lines are future {number}, and grey spans the draft's levels in all of them.", number=future + 1)
    notes = [
        _("The table is over {futures}.", futures=scenario.futures.label),
        band if len(scenario.futures) > 1 else "",
        *map(named, notes_on(rule_front(DRAFT, pair[DRAFT]), scenario)),
        against_learned(table.loc[DRAFT], policies, shown) if policies else "",
    ]
    st.caption(plain(" ".join(filter(None, notes))))
    _future_choice(scenario, future)
