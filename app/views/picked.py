"""The picked policy at a glance: its kind, what each country gains or loses, and the great lakes."""

from html import escape

import pandas as pd
import streamlit as st

from nile.charts.lakes import lake_chart, pen_sample
from nile.decisions.character import character
from nile.decisions.preview import Preview
from nile.decisions.verdict import change_in_words, verdict_on
from nile.fronts.rules import NO_AGREEMENT
from nile.language import _, named
from nile.objective import Objective

from .. import library
from ..shown import Shown


def heading(shown: Shown) -> None:
    policy = shown.picked
    st.html(f'<div class="picked"><h2><bdi>{escape(shown.policies.title_of(policy))}</bdi></h2></div>', width="stretch")


def card(shown: Shown) -> None:
    previews = {name: library.preview(shown.policies, name) for name in shown.pens}
    ready = {name: preview for name, preview in previews.items() if preview}
    kind = character(ready[shown.picked].traits) if shown.picked in ready else ""
    words = f'<p class="kind">{escape(kind)}</p>{_effects(shown)}'
    lakes = _lakes(shown, ready) if len(ready) == len(previews) else ""
    st.html(f'<div class="picked" data-policy="{escape(shown.picked)}"><div class="words">{words}</div>{lakes}</div>')
    if len(ready) < len(previews):
        wait_for_simulator()


@st.fragment(run_every=0.5)
def wait_for_simulator() -> None:
    if library.simulator_start().done():
        st.rerun()
    st.status(_("Preparing the simulator. After an install this takes a few seconds, once."))


def _effects(shown: Shown) -> str:
    values = shown.policies.table.loc[shown.picked]
    if shown.without is None or shown.picked == NO_AGREEMENT or not shown.interests:
        return _values(values, shown.interests or shown.axes)
    return effects(values, shown.without, shown.interests)


def _values(values: pd.Series, objectives: list[Objective]) -> str:
    lines = (f"{named(each.title)}: {each.with_unit(values[each.name])}" for each in objectives)
    return "".join(f'<p class="party">{escape(line)}</p>' for line in lines)


def effects(values: pd.Series, without: pd.Series, interests: list[Objective]) -> str:
    """HTML for the class `picked`: whether it is a deal, and what each party would notice."""
    verdict = verdict_on(values, without, interests)
    style = "verdict deal" if verdict.is_deal else "verdict"
    blocks = [f'<p class="{style}"><b>{escape(verdict.heading)}</b> {escape(verdict.sentence)}</p>']
    for country in dict.fromkeys(each.country for each in interests):
        items = []
        for each in interests:
            if each.country == country and each in verdict.gains | verdict.losses:
                style, sign = ("better", "+") if each in verdict.gains else ("worse", "−")
                change = escape(change_in_words(each, values[each.name], without[each.name]))
                items.append(f'<li class="{style}"><i>{sign}</i>{change}</li>')
        standing = f"<b>{escape(named(country))}:</b> {escape(verdict.standing(country))}"
        blocks.append(f'<p class="party">{standing}</p><ul>{"".join(items)}</ul>')
    return "".join(blocks)


def _lakes(shown: Shown, previews: dict[str, Preview]) -> str:
    scenario, pens = shown.policies.scenario, shown.pens
    charts = [
        lake_chart(
            dam, {pen: previews[name].levels[dam.name] for name, pen in pens.items()}, scenario.futures.first_year
        )
        for dam in scenario.basin.largest_dams
    ]
    key = [
        f"<span>{pen_sample(pen)} <bdi>{escape(shown.policies.title_of(name))}</bdi></span>"
        for name, pen in pens.items()
    ]
    if len(scenario.futures) > 1:
        key.append(f"<br>{escape(_('Lines: a dry future. Shaded: all futures, under this policy.'))}")
    return f'{"".join(charts)}<p class="key">{" ".join(key)}</p>'
