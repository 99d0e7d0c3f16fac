"""Any two policies side by side, with the chance that one is better than the other."""

from collections.abc import Callable
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from nile.decisions.chances import chances
from nile.decisions.rule_review import at_stake
from nile.language import _

from ..shown import Shown
from ..widgets import bound, plain, text_table

_LEAST_LABELLED_SHARE = 0.12


def other_choice(shown: Shown, label: str) -> str:
    """The policy that the picked one is set against: at first a pinned one, or else no agreement."""
    view = shown.view
    names = list(dict.fromkeys([*list(shown.pens)[1:], *shown.policies.table.index]))
    other = chosen if (chosen := view.options.get("against", "")) in names else names[0]
    choosing = bound("against", other, partial(view.options.__setitem__, "against"))
    st.selectbox(label, names, names.index(other), shown.policies.title_of, width=240, **choosing)
    return other


def panel(shown: Shown, pick: Callable[[str], None]) -> None:
    policies, first = shown.policies, shown.picked
    with st.container(horizontal=True):
        names = list(dict.fromkeys([*shown.pens, *policies.table.index]))
        st.selectbox(
            _("This policy"), names, 0, shown.policies.title_of, width=240, **bound("first-of-two", first, pick)
        )
        second = other_choice(shown, _("Against"))
    odds = chances(policies, first, second, at_stake(policies.scenario.basin, shown.axes))
    titles = {"first": shown.policies.title_of(first), "second": shown.policies.title_of(second)}
    headings = [*titles.values(), _("Better in how many futures?")]
    rows = {}
    for name, shares in odds.iterrows():
        objective = policies.objectives[str(name)]
        values = [objective.written(policies.table.at[policy, name]) for policy in (first, second)]
        rows[escape(objective.label)] = [*values, _bar(shares, titles)]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=[escape(heading) for heading in headings])
    text_table(table, "pair", escape=False)
    note = _(
        "Blue: {first} is noticeably better. Brown: {second} is. Grey: neither. Both meet the same futures.", **titles
    )
    st.caption(plain(note))


def _bar(shares: pd.Series, titles: dict[str, str]) -> str:
    labels = {side: f"{share:.0%}" for side, share in shares.items() if share >= _LEAST_LABELLED_SHARE}
    parts = (
        f'<span class="{side}" style="width:{share:.1%}">{labels.get(side, "")}</span>'
        for side, share in shares.items()
    )
    spoken = escape(", ".join(f"{title} {shares[side]:.0%}" for side, title in titles.items()))
    return f'<div class="chances" role="img" title="{spoken}" aria-label="{spoken}">{"".join(parts)}</div>'
