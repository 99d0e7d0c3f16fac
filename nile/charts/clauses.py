"""A written rule's clauses over time."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.charts.style import COLOURS, GREY, escaped, figure, line
from nile.language import _, named
from nile.rules.outcome import APPLIED, MET, UNMET
from nile.rules.rule import Rule
from nile.simulation.replay import Replay
from nile.units import Booleans


def clause_chart(rule: Rule, replay: Replay, future: int) -> go.Figure:
    """A row for each clause, with the months in which it applied, was met without acting, or was not met."""
    count, futures = len(rule.clauses), replay.scenario.futures
    states = np.array([replay.series[f"clause_{number}_state"][future] for number in range(1, count + 1)])
    first = np.datetime64(f"{futures.first_year:04}-01")
    traces = []
    for name, state, colour, width in (
        (_("Applied"), APPLIED, COLOURS[0], 8),
        (_("Met without acting"), MET, GREY, 2),
        (_("Not met"), UNMET, COLOURS[5], 14),
    ):
        x, y = _segments(states.reshape(count, futures.months) == state, first)
        style = {"line": {"color": colour, "width": width}}
        traces.append(line(name, x, y, colour, hoverinfo="x+name") | style)
    labels = replay.scenario.basin.labels
    # Above its line, a title leaves the whole width to the years.
    above = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 6, "showarrow": False}
    titles = [
        above | {"y": row, "text": escaped(f"{row + 1}. {_(each.title)}, {named(labels.get(each.dam, each.dam))}")}
        for row, each in enumerate(rule.clauses)
    ]
    yaxis = {"tickvals": list(range(count)), "showticklabels": False, "range": [count - 0.6, -0.8]}
    xaxis = {"type": "date", "range": [str(first), str(first + futures.months)], "hoverformat": "%Y-%m"}
    layout: dict[str, Any] = {"showlegend": True, "xaxis": xaxis, "yaxis": yaxis, "annotations": titles}
    return figure(traces, _("When each clause applied"), height=110 + 38 * count, **layout)


def _segments(is_on: Booleans, first_month: np.datetime64) -> tuple[list[str | None], list[int | None]]:
    """The x and y of a line with a segment for each run of months in each row. None breaks the line."""
    x: list[str | None] = []
    y: list[int | None] = []
    for row, months in enumerate(is_on):
        edges = first_month + np.flatnonzero(np.diff(months, prepend=False, append=False))
        for start, end in edges.astype(str).reshape(-1, 2).tolist():
            x += [start, end, None]
            y += [row, row, None]
    return x or [None], y or [None]  # an empty line would drop out of the legend
