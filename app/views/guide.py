"""For someone who has never seen this page."""

import streamlit as st

from nile.language import _

from ..widgets import plain


def panel() -> None:
    topics = {
        _("The plot"): (
            _("A policy is one way to run all the dams. Its line crosses each axis at its mean over all futures."),
            _("Where lines cross, one gain costs another. Read the ticks, since an axis may be stretched or squeezed."),
        ),
        _("No agreement"): (
            _("Upstream first, each party takes the clauses for its own dams that serve its interests best."),
            _("A deal leaves no party noticeably worse off than that, and some party noticeably better."),
        ),
        _("Finding your way"): (
            _("Pin a policy to keep it in view while you pick others. Your browser's Back button undoes a step."),
            _("The sidebar scores each front within your limits: a large hypervolume and a small ε and IGD+ are good."),
        ),
    }
    for column, (title, sentences) in zip(st.columns(len(topics)), topics.items(), strict=True):
        column.markdown(f"**{plain(title)}**  \n{plain(' '.join(sentences))}")
