"""Whether a policy is a deal, the price of moving from it, and what happens if one country leaves it."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from nile.basin.schema import Basin
from nile.decisions.bargaining import price
from nile.decisions.deals import NearMiss, near_miss, power_prices, steps_gained
from nile.decisions.defection import defection
from nile.decisions.verdict import verdict_on
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.objective import Objective, by_objective
from nile.simulation.summary import describe

from .. import library
from ..widgets import plain, text_table


def verdict(values: pd.Series, alone: pd.Series, interests: Sequence[Objective], basin: Basin) -> None:
    """With the price of any hydropower that it costs."""
    found = verdict_on(values, alone, interests)
    sentences = [found.sentence, *(each.sentence for each in power_prices(values, alone, basin))]
    with st.container(key="verdict"):
        st.markdown(f"**{found.heading}** {plain(' '.join(sentences))}")


def nearest_of(table: pd.DataFrame, alone: Collection) -> NearMiss:
    basin = alone.scenario.basin
    interests = describe(basin, basin.interests)
    return near_miss(steps_gained(table, alone.table.iloc[0], interests), interests)


def prices(policies: Collection, objectives: Sequence[Objective], policy: str) -> None:
    st.subheader("The price of a concession", anchor=False)
    ask = lambda: {wanted: price(policies.table, objectives, policy, wanted) for wanted in objectives}  # noqa: E731
    for wanted, step in library.once(policies, ("prices", objectives, policy), ask).items():
        if step is None:
            st.markdown(f"**{plain(wanted.title)}.** No policy does clearly better.")
            continue
        # A whole unit of a share would be every month, so shares are priced by the hundredth.
        unit, size = ("percentage point", 0.01) if wanted.is_share else (wanted.unit, 1)
        costs = [
            f"{each.amount(loss * size)} in “{each.title}”"
            for each, loss in step.losses_per_unit.items()
            if loss * step.gain >= 0.5 * 10**-each.decimals
        ]
        cost = f"Each {unit} costs {' and '.join(costs)}." if costs else "It costs nothing on the other measures."
        st.markdown(
            f"**{plain(wanted.title)}.** " + plain(f"{step.policy} is better by {wanted.amount(step.gain)}. {cost}")
        )


def if_one_leaves(policies: Collection, baseline: Front, objectives: Sequence[Objective], policy: str) -> None:
    st.subheader("If one country leaves", anchor=False)
    st.caption(
        "That country goes back to its no-agreement operation from the start, while the others keep to the policy."
    )
    ask = partial(defection, policies.front_of(policy), policy, baseline, policies.scenario, objectives)
    table = library.once(policies, ("defection", objectives, policy, baseline.identity), ask)
    text_table(by_objective({str(title): column for title, column in table.items()}, objectives), "defection")
