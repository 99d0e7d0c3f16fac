"""A written rule as a form, and as clauses."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import streamlit as st

from nile.policies.rule_terms import CLAUSES, Rule, term_details

from ..widgets import errors_after_rerun, plain, showing


def rule_form(rule: Rule, key: str, on_change: Callable[[Rule], None]) -> None:
    """Each clause in words, with its terms folded beneath it."""

    def changed(name: str) -> None:
        with errors_after_rerun():
            on_change(rule.changed(**{name: st.session_state[f"{key}-{name}"]}))

    clauses = rule.clauses()
    for clause, terms in groupby(term_details().items(), lambda term: term[1]["clause"]):
        with st.expander(f"{clause + 1}\\. {CLAUSES[clause]}", key=f"{key}-clause-{clause}"):
            row = st.container(horizontal=True, vertical_alignment="bottom")
            for name, term in terms:
                number: Any = int if term["type"] == "integer" else float
                showing(f"{key}-{name}", number(getattr(rule, name)))
                row.number_input(
                    plain(term["title"]),
                    number(term["minimum"]),
                    number(term["maximum"]),
                    step=number(term["step"]),
                    format="%d" if number is int else "%g",
                    key=f"{key}-{name}",
                    on_change=changed,
                    args=(name,),
                    width=170,
                )
            st.caption(plain(clauses[clause]))


def show_clauses(rule: Rule) -> None:
    numbered = enumerate(zip(CLAUSES, rule.clauses(), strict=True), 1)
    st.markdown("\n".join(f"{number}. **{title}.** {plain(clause)}" for number, (title, clause) in numbered))
