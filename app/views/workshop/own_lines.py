"""Whether a policy keeps a delegation's own red lines. Only that delegation's unlocked screens are told."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from nile.decisions.limits import RedLines, Values, broken
from nile.language import _, listed
from nile.workshop.documents import lines_in_force

from .screen import Screen


def of(screen: Screen) -> RedLines:
    if not screen.seat_view.is_unlocked:
        return {}
    own = {screen.country: screen.seat_view.positions[screen.country]}
    return lines_in_force(own, screen.agenda.policies.objectives.values())


def in_words(lines: RedLines, values: Values) -> str:
    if crossed := broken(lines, values):
        return "✕ " + _("Crosses our red line on {titles}.", titles=listed(each.title for each in crossed))
    return "✓ " + _("Keeps our red lines.")


def verdict(screen: Screen, values: Values) -> None:
    """`values` has every indicator of one policy."""
    if lines := of(screen):
        screen.board.say(in_words(lines, values), "warning" if broken(lines, values) else "good")


def with_row(screen: Screen, table: pd.DataFrame, columns: Iterable[Values]) -> pd.DataFrame:
    """A table of policies, with a first row on whether each keeps the lines. `columns` has their every indicator."""
    if not (lines := of(screen)):
        return table
    cells = [_mark(lines, values) for values in columns]
    titles = pd.Index([_("Our red lines"), *table.index], object)
    return pd.DataFrame(np.vstack([cells, table.to_numpy(object)]), titles, table.columns, object)


def _mark(lines: RedLines, values: Values) -> str:
    if any(each.name not in values for each in lines):  # figures from before the basin had that indicator
        return "?"
    return "✕ " + _("crossed") if broken(lines, values) else "✓ " + _("kept")
