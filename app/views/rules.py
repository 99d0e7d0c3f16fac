"""Write a rule, and see what it does."""

from functools import partial

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from nile.charts.clauses import clause_chart
from nile.charts.series import level_chart
from nile.decisions.bargaining import against_baseline, best_improvement
from nile.fronts.collection import Collection
from nile.fronts.files import save_new_rule
from nile.fronts.rules import NO_AGREEMENT, load_rule, parse_rule, preset_rules, rule_bytes, rule_front, user_rules
from nile.objective import Objective
from nile.rules.rule import Rule

from .. import library
from ..downloads import download_button
from ..view import View
from ..widgets import bound, chart, chart_grid, plain, reporting_errors, text_table
from .frame import axes_of, frame
from .rule_form import Edit, rule_form, show_clauses

DRAFT = "draft"


def page() -> None:
    st.title("Write a rule that people could sign")
    st.markdown("Open a clause to change its terms. The rule is simulated like any other policy.")
    with frame() as (view, policies):
        _starting_point(view, policies)
        rule = view.draft or load_rule()
        editing, reading = st.columns([2, 3], gap="medium")
        with editing:
            rule_form(rule, policies.scenario, "rule", partial(_change, view))
        with reading:
            show_clauses(rule, policies.scenario.basin)
            _keep(view, rule)
        effects(rule, load_rule(), policies, axes_of(view, policies))


def _change(view: View, edit: Edit) -> None:
    view.draft = edit(view.draft or load_rule())


def _starting_point(view: View, policies: Collection) -> None:
    rules = {name: name for name in preset_rules() | user_rules()}
    picked = [name for name in view.marked if policies.front_of(name).holds_rules and name not in rules]

    def chosen(name: str) -> None:
        view.draft = policies.front_of(name).rule(name) if name in picked else load_rule(name)

    st.selectbox("Start again from", [*picked, *rules], None, width=280, **bound("rule-start", None, chosen))
    if view.draft and view.draft.description:
        st.caption(plain(view.draft.description))


def _keep(view: View, rule: Rule) -> None:
    with (
        st.form("keep-rule", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
        reporting_errors(),
    ):
        name = st.text_input("Name of this rule", max_chars=40).strip()
        if st.form_submit_button("Save, and add to the plot", type="primary"):
            save_new_rule(name, rule)
            view.rules, view.picked = [*view.rules, name], name
            st.rerun()
    row = st.container(horizontal=True)
    with row:
        download_button("Download as a file", partial(rule_bytes, rule), "rule.toml")
    with row.popover("Open a rule file"), reporting_errors():
        turn = st.session_state.setdefault("rule_uploads", 0)
        if file := st.file_uploader("A rule file", ["toml"], key=f"rule-file-{turn}", max_upload_size=1):
            view.draft = parse_rule(file.getvalue(), file.name)
            st.session_state.rule_uploads += 1
            st.rerun()


def effects(rule: Rule, baseline: Rule, policies: Collection, objectives: list[Objective]) -> None:
    def simulate() -> tuple[pd.DataFrame, str, list[go.Figure], go.Figure]:
        pair = Collection.of([rule_front(DRAFT, rule), rule_front(NO_AGREEMENT, baseline)], policies.scenario)
        values = pair.table.loc[[DRAFT], [each.name for each in objectives]].iloc[0]
        replays = {name: pair.replay(name) for name in (DRAFT, NO_AGREEMENT)}
        return (
            against_baseline(pair.table, [DRAFT], objectives),
            _price_of_words(values, policies, objectives),
            [level_chart(replays, 0, dam) for dam in pair.scenario.basin.largest_dams],
            clause_chart(rule, replays[DRAFT], 0),
        )

    st.subheader("What it does")
    with st.spinner("Simulating"):  # after an install, this may be what compiles the simulator
        table, price, levels, clauses = library.once(policies, ("rule", rule, baseline, objectives), simulate)
    text_table(table, "rule-effects")
    st.caption(plain(f"Means over {policies.scenario.futures.label}. The charts show the first."))
    st.markdown(f"**What it gives up:** {plain(price)}")
    chart_grid(levels, "rule-levels")
    chart(clauses, "rule-clauses")


def _price_of_words(values: pd.Series, policies: Collection, objectives: list[Objective]) -> str:
    learned = policies.table[[not policies.fronts[name].holds_rules for name in policies.table["front"]]]
    better = best_improvement(learned, objectives, values)
    if better is None:
        return "nothing that a learned policy here gains without a loss to someone."
    gaps = {each: abs(learned[each.name][better] - values[each.name]) for each in objectives}
    gains = ", ".join(
        f"{each.amount(gap)} in “{each.title}”" for each, gap in gaps.items() if round(gap, each.decimals)
    )
    return f"the learned policy {better} is nowhere worse, and better by {gains or 'a trace'}."
