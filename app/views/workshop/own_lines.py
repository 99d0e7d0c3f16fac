"""Whether a policy keeps a delegation's own red lines. Only that delegation's unlocked screens are told."""

import pandas as pd
import streamlit as st

from nile.decisions.overlap import RedLines, broken
from nile.language import _, listed
from nile.workshop.documents import lines_in_force

from ...widgets import plain
from .scene import Scene


def of(scene: Scene) -> RedLines:
    if not scene.sight.is_unlocked:
        return {}
    own = {scene.country: scene.sight.positions[scene.country]}
    return lines_in_force(own, scene.agenda.policies.objectives.values())


def in_words(lines: RedLines, values: pd.Series) -> str:
    if crossed := broken(lines, values):
        return "✕ " + _("Crosses our red line on {titles}.", titles=listed(each.title for each in crossed))
    return "✓ " + _("Keeps our red lines.")


def verdict(scene: Scene, values: pd.Series) -> None:
    """`values` has every indicator of one policy."""
    if lines := of(scene):
        (st.warning if broken(lines, values) else st.success)(plain(in_words(lines, values)))
