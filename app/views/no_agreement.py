"""The no agreement in force: what it was worked out for, and whether a party could do better alone."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from nile.basin.scenario import Scenario
from nile.decisions.baseline import baseline_key
from nile.decisions.in_force import Check, check_question, checked, in_force, kept_check, worked_out
from nile.fronts.front import Progress
from nile.language import _, later, named
from nile.rules.rule import Rule

from .. import jobs
from ..widgets import plain

_WORKING = later("Working out what each party would do with no agreement. This takes about 15 s.")
_CHECKING = later("Searching for what each party could do alone. This takes about 15 s.")
HOW = later("Upstream first, each party takes the clauses for its own dams that serve its interests best.")


def required(assumed: Scenario) -> Rule:
    """The one in force. On a river that has none yet, the page waits for it."""
    if in_force(assumed) is None:
        jobs.start(name := baseline_key(assumed), _WORKING, partial(worked_out, assumed))
        jobs.wait_for(name)
    return (in_force(assumed) or worked_out(assumed)).rule


def standing(assumed: Scenario, with_check: bool = True) -> None:
    """What people should know of the one in force, with the buttons that go with it."""
    known, key = in_force(assumed), baseline_key(assumed)
    if known and known.worked_out_for == key and not with_check:
        return
    with st.container(gap="xsmall"):
        if known is None:
            st.caption(
                _("Whether a policy is a deal depends on no agreement, which is not worked out for this river yet.")
            )
        elif known.worked_out_for != key:
            warn_of_other_assumptions()
        elif with_check:
            st.caption(f"{_('No agreement is worked out for the assumptions in force.')} {_(HOW)}")
        with st.container(horizontal=True):
            if known is None or known.worked_out_for != key:
                offer_working_out(key, partial(worked_out, assumed), _(HOW))
            check = kept_check(assumed, known.rule) if known and with_check else None
            if known and with_check and not check:
                offer_check(check_question(assumed, known.rule), partial(checked, assumed, known.rule))
        if check:
            show_check(check)


def warn_of_other_assumptions() -> None:
    st.warning(_("The no agreement in use was worked out for other assumptions than those in force."))


def offer_working_out(job: str, work: Callable[[Progress], object], hint: str) -> None:
    if not jobs.shows_progress(job):
        st.button(_("Work out no agreement"), help=hint, on_click=jobs.start, args=(job, _WORKING, work))


def offer_check(job: str, work: Callable[[Progress], object]) -> None:
    if not jobs.shows_progress(job):
        hint = _(
            "For each party, searches for clauses for its own dams that serve it better than those of no agreement."
        )
        st.button(_("Could a party do better alone?"), help=hint, on_click=jobs.start, args=(job, _CHECKING, work))


def show_check(check: Check) -> None:
    if check.better_alone:
        st.warning("  \n".join(plain(named(each)) for each in check.better_alone))
    else:
        st.caption(_("A search found no clauses with which a party does noticeably better alone."))
