"""The frame around a workshop's steps, which keeps every screen on the facilitator's."""

import streamlit as st

from nile.errors import InputError
from nile.workshop.documents import STEPS
from nile.workshop.search import collect_searches
from nile.workshop.seat import Seat
from nile.workshop.sight import Sight

from ... import access
from ...widgets import acting, plain, reporting_errors
from . import desk, ground, lock, opening, position, proposals, vote
from .scene import Scene

_FOLLOW_EVERY_S = 0.7
# Plotly measures its room after the zoom, so it must not be zoomed twice.
_PROJECTOR_STYLE = """<style>
[data-testid="stMainBlockContainer"] { zoom: 1.3; padding-top: 1.5rem; }
[data-testid="stPlotlyChart"] { zoom: calc(1 / 1.3); }
[data-testid="stHeader"] { display: none; }
</style>"""
_STEPS = (
    (opening.assumptions, "Agree on what the model assumes."),
    (opening.starting_points, "What happens with no agreement, and what would each country choose alone?"),
    (position.red_lines, "Each delegation sets, in private, the worst that it could accept."),
    (ground.common_ground, "Which policies meet everyone's red lines?"),
    (proposals.proposals, "Four ways to choose fairly. Put the finalists on the shortlist."),
    (proposals.stress_tests, "The finalists meet drought and flood."),
    (proposals.written_rule, "Turn it into clauses that could be signed."),
    (vote.vote, "Approve every finalist that you could accept."),
    (vote.record, "What was assumed, proposed and voted, dissent included."),
)


def page() -> None:
    seat = access.guest_seat() or desk.open_workshop()
    if seat is None:
        return
    if seat.secret is None:
        with reporting_errors():
            collect_searches(seat)
    seat = lock.with_key(seat)
    scene = Scene(seat, seat.look())
    if scene.is_projector:
        st.html(_PROJECTOR_STYLE)
    step, (draw, purpose) = scene.room.step, _STEPS[scene.room.step]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.caption(plain(f"{scene.room.title} · {scene.sight.link.title}"))
            st.title(f"{step + 1}\\. {STEPS[step]}", anchor=False)
        if scene.leads:
            st.button("Back", disabled=step == 0, on_click=acting(lambda: seat.arrange(step=step - 1)))
            last = step + 1 == len(STEPS)
            st.button("Next step", type="primary", disabled=last, on_click=acting(lambda: seat.arrange(step=step + 1)))
        if scene.sight.is_unlocked:
            lock.button()
    st.markdown(purpose)
    if scene.leads:
        desk.sidebar(scene)
    # The ballot and the notes keep their place from step to step, and with it whatever is being typed.
    with st.container(key="lock"):
        if scene.is_delegation and not scene.sight.is_unlocked:
            lock.form(scene)
    with st.container(key="ballot"), reporting_errors():
        if scene.is_delegation:
            vote.ballot(scene)
    with st.container(key=f"step-{step}"), reporting_errors():
        draw(scene)
    with st.container(key="notes"):
        if scene.sight.is_unlocked:
            position.notes(scene)
    _follow(seat, scene.sight)  # last, so that its timer starts once the page is whole


@st.fragment(run_every=_FOLLOW_EVERY_S)
def _follow(seat: Seat, drawn: Sight) -> None:
    try:
        changed = seat.look() != drawn
    except InputError:  # revoked, which the full run will say
        changed = True
    if changed:
        st.rerun()
