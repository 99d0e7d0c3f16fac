"""The picked policy against no agreement, the price of moving from it, and what happens if one country leaves it."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from nile.decisions.bargaining import against_baseline, prices_in_words
from nile.decisions.deals import NearMiss, near_miss, power_prices, steps_gained
from nile.decisions.defection import defection, defection_title
from nile.decisions.rule_review import at_stake
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _
from nile.objective import Objective, by_objective

from .. import library, setting
from ..shown import Shown
from ..widgets import plain, text_table
from . import no_agreement


def panel(shown: Shown, pick: Callable[[str], None]) -> None:
    view, policies = shown.view, shown.policies
    if shown.without is None:
        no_agreement.required(setting.assumed(view))
        st.rerun()
    basin = policies.scenario.basin
    text_table(against_baseline(policies.table, view.marked, at_stake(basin, shown.axes)), "gains")
    for each in power_prices(policies.table.loc[shown.picked], shown.without, basin):
        st.markdown(plain(each.sentence))
    if shown.interests and len(shown.table) and not shown.are_deals.any():
        nearest = nearest_of(shown.table, shown)
        st.info(plain(nearest.sentence))
        st.button(_("Show the nearest"), on_click=pick, args=(nearest.policy,))
    no_agreement.standing(setting.assumed(view))
    st.subheader(_("The price of a concession"), anchor=False)
    st.caption(_("The cheapest small step from this policy, among those within your limits."))
    near = policies.table.loc[list(dict.fromkeys([shown.picked, *shown.kept.index]))]
    for title, words in prices_in_words(near, shown.axes, shown.picked).items():
        st.markdown(f"**{plain(title)}:** {plain(words)}")
    if_one_leaves(policies, policies.fronts[NO_AGREEMENT], shown.axes, shown.picked)


def nearest_of(table: pd.DataFrame, shown: Shown) -> NearMiss:
    return near_miss(steps_gained(table, shown.without, shown.interests), shown.interests)


def if_one_leaves(policies: Collection, baseline: Front, objectives: Sequence[Objective], policy: str) -> None:
    st.subheader(_("If one country leaves"), anchor=False)
    st.caption(
        _("That country runs its dams as with no agreement from the start, while the others keep to the policy.")
    )
    ask = partial(defection, policies.front_of(policy), policy, baseline, policies.scenario, objectives)
    table = library.once(policies, ("defection", objectives, policy, baseline.identity), ask)
    columns = {defection_title(str(country)): column for country, column in table.items()}
    text_table(by_objective(columns, objectives), "defection")
