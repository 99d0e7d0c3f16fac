"""A briefing on the picked policy for each party to take home."""

from functools import partial

import streamlit as st

from nile.basin.fields import key_of
from nile.decisions.stakes import briefed_parties
from nile.fronts.collection import Collection
from nile.fronts.rules import policy_title
from nile.language import _
from nile.reports.briefing import briefing

from .. import library, setting
from ..downloads import download_button
from ..view import View
from ..widgets import plain


def panel(view: View, policies: Collection) -> None:
    """A briefing has a drought of its own, so it leaves out the view's stress."""
    policy, rule, scenario = view.picked, library.baseline_rule(view), setting.assumed(view)
    if policy is None or policy not in policies.table.index:
        st.caption(_("Pick a policy to get each party's briefing on it."))
        return
    if rule is None:
        st.caption(_("A briefing compares the policy with no agreement, which is not worked out yet."))
        return
    about = _(
        "Two pages to print: what is at stake with no agreement, why, and what {policy} changes. "
        "It uses your assumptions, without any stress.",
        policy=policy_title(policy),
    )
    st.caption(plain(about))
    with st.container(horizontal=True):
        for party in briefed_parties(scenario.basin):
            download_button(
                plain(_("Briefing for {party}", party=party)),
                partial(briefing, policies.front_of(policy), policy, scenario, party, rule),
                f"briefing-{key_of(party)}-{policy}.html",
                key=f"briefing-{key_of(party)}",
            )
