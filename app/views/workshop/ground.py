"""The overlap of the red lines, or what stands in its way."""

from collections.abc import Mapping

import streamlit as st

from nile.objective import Objective
from nile.training.runs import Run
from nile.workshop.search import aim_search

from ...widgets import acting, plain, reporting_errors
from ..frame import draw_lines
from . import lock, position
from .scene import Scene


def which_are_shown(scene: Scene) -> str:
    shown, acceptable = len(scene.ground.shown), scene.ground.count.acceptable
    if shown == acceptable:
        return "All acceptable policies are shown."
    return f"{shown} of them {'is' if shown == 1 else 'are'} shown, chosen to keep away from private red lines."


def common_ground(scene: Scene) -> None:
    lock.warn_of_plain_http()
    with st.container():  # one element, so that the fields below keep their place and what is being typed
        with reporting_errors():
            _overlap(scene)
        position.revealed(scene)
    if scene.sight.is_unlocked:
        st.subheader("Our red lines", anchor=False)
        position.own_lines(scene, plot=False)
    st.caption(position.PRIVACY)


def _overlap(scene: Scene) -> None:
    policies, ground = scene.agenda.policies, scene.ground
    if ground.shown:
        st.success(f"**{ground.count.sentence}**")
        draw_lines({}, scene.lines.loc[ground.shown], scene.agenda.objectives, "acceptable", height_px=320)
        st.caption(which_are_shown(scene))
    else:
        st.warning(f"**{ground.count.sentence}**")
        st.markdown("\n".join(f"- {plain(conflict)}" for conflict in ground.conflicts[:6]))
        _concessions(scene)
    if scene.leads:
        search = acting(lambda: aim_search(scene.seat, list(policies.fronts.values()), scene.scenario).launch())
        busy = any(run.status().is_active for run in Run.all())
        hint = "What it finds joins the count. Once a policy is acceptable to all, it aims at deals within the lines."
        label = "Search towards the red lines" if scene.sight.with_red_lines else "Search for deals"
        st.button(label, help=hint, on_click=search, disabled=busy)
    if scene.room.searches:
        st.caption(f"Searches towards the red lines that have ended: {scene.room.searches}.")


def _moves(ends: Mapping[Objective, float]) -> str:
    return plain(" and ".join(f"“{each.title}” to {each.conceded(end):g} {each.unit}" for each, end in ends.items()))


def _concessions(scene: Scene) -> None:
    ground = scene.ground
    if ground.could_open:
        st.markdown(
            f"A concession by **{plain(' or by '.join(ground.could_open).strip())}** alone would open an overlap."
        )
    else:
        st.markdown("No country can open an overlap alone.")
    for country, ends in ground.alone.items():
        st.info(f"{plain(country)} alone would have to move {_moves(ends)}.")
    for country in sorted({objective.country for objective in ground.shared}):
        ends = {objective: end for objective, end in ground.shared.items() if objective.country == country}
        if ends != ground.alone.get(country):
            st.info(f"If the concession is shared as evenly as possible, {plain(country)} moves {_moves(ends)}.")
    st.caption("The size of a concession is shown only to those who may see that red line.")
