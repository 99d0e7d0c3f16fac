"""A written rule as a form, and as clauses."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

import streamlit as st
from nile.policies.rule_terms import CLAUSES, Rule, term_details

from ..widgets import bound, plain


def rule_form(rule: Rule, key: str, change_term: Callable[[str, float], None]) -> None:
    """Each clause in words, with its terms folded beneath it.

    `change_term` must start from the latest rule, which after two quick edits is newer than this one.
    """
    clauses = rule.clauses()
    for clause, terms in groupby(term_details().items(), lambda term: term[1]["clause"]):
        with st.expander(f"{clause + 1}\\. {CLAUSES[clause]}", key=f"{key}-clause-{clause}"):
            row = st.container(horizontal=True, vertical_alignment="bottom")
            for name, term in terms:
                number: Any = int if term["type"] == "integer" else float
                value = number(getattr(rule, name))
                row.number_input(
                    plain(term["title"]),
                    number(term["minimum"]),
                    number(term["maximum"]),
                    value,
                    step=number(term["step"]),
                    format="%d" if number is int else "%g",
                    width=170,
                    **bound(f"{key}-{name}", value, partial(change_term, name)),
                )
            st.caption(plain(clauses[clause]))


def show_clauses(rule: Rule) -> None:
    numbered = enumerate(zip(CLAUSES, rule.clauses(), strict=True), 1)
    st.markdown("\n".join(f"{number}. **{title}.** {plain(clause)}" for number, (title, clause) in numbered))
