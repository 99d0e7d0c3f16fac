"""A written rule's clauses over time."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.charts.style import COLOURS, GREY, figure, line, text
from nile.language import _, named
from nile.rules.outcome import APPLIED, MET, UNMET
from nile.rules.rule import Rule
from nile.simulation.replay import Replay


def clause_chart(rule: Rule, replay: Replay, future: int) -> go.Figure:
    count, futures = len(rule.clauses), replay.scenario.futures
    states = np.array([replay.series[f"clause_{number}_state"][future] for number in range(1, count + 1)])
    first = np.datetime64(f"{futures.first_year:04}-01")
    traces = []
    for name, state, colour, width in (
        (_("Applied"), APPLIED, COLOURS[0], 8),
        (_("Met without acting"), MET, GREY, 2),
        (_("Not met"), UNMET, COLOURS[5], 14),
    ):
        # Each run of months has two edges.
        rows, edges = np.nonzero(np.diff(states.reshape(count, futures.months) == state, prepend=False, append=False))
        x = [end for run in (first + edges).astype(str).reshape(-1, 2).tolist() for end in (*run, None)]
        y = [end for row in rows[::2].tolist() for end in (row, row, None)]
        style = {"line": {"color": colour, "width": width}}
        traces.append(line(name, x or [None], y or [None], colour, hoverinfo="x+name") | style)
    labels = replay.scenario.basin.labels
    # Above its line, a title leaves the whole width to the years.
    above = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "yshift": 6, "showarrow": False}
    titles = [
        above | {"y": row, "text": text(f"{row + 1}. {_(each.title)}, {named(labels.get(each.dam, each.dam))}")}
        for row, each in enumerate(rule.clauses)
    ]
    yaxis = {"tickvals": list(range(count)), "showticklabels": False, "range": [count - 0.6, -0.8]}
    xaxis = {"type": "date", "range": [str(first), str(first + futures.months)], "hoverformat": "%Y-%m"}
    layout: dict[str, Any] = {"showlegend": True, "xaxis": xaxis, "yaxis": yaxis, "annotations": titles}
    return figure(traces, _("When each clause applied"), height=110 + 38 * count, **layout)
