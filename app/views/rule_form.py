"""A written rule as a form, and as clauses."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.rules.rule import Rule
from nile.rules.text import TABLE_NOTE, table_of

from ..widgets import acting, plain, text_table

Edit = Callable[[Rule], Rule]


def rule_form(
    rule: Rule, scenario: Scenario, key: str, on_change: Callable[[Edit], object], original: Rule | None = None
) -> None:
    """`on_change` must apply the edit to the latest rule, which may be newer than this one."""
    for index, (clause, sentence) in enumerate(zip(rule.clauses, rule.sentences(scenario.basin), strict=True)):
        with st.expander(plain(f"{index + 1}. {clause.title}"), key=f"{key}-clause-{index}"):
            st.caption(plain(sentence))
            edit = partial(_without, clause)
            st.button("Remove", key=f"{key}-remove-{index}", on_click=acting(partial(on_change, edit)))


def _without(clause: object, rule: Rule) -> Rule:
    return rule.changed(clauses=[each for each in rule.clauses if each != clause])


def show_clauses(rule: Rule, basin: Basin, key: str = "clauses") -> None:
    for number, (clause, sentence) in enumerate(zip(rule.clauses, rule.sentences(basin), strict=True), 1):
        st.markdown(f"{number}. **{clause.title}.** {plain(sentence)}")
        if (table := table_of(clause)) is not None:
            text_table(table, f"{key}-table-{number}")
            st.caption(TABLE_NOTE)
    st.markdown(plain(" ".join(rule.combination(basin))))
