"""A written rule's clauses over time."""

import numpy as np
import plotly.graph_objects as go

from nile.charts.style import COLOURS, GREY, figure, line, text
from nile.rules.outcome import APPLIED, MET, UNMET
from nile.rules.rule import Rule
from nile.simulation.replay import Replay


def clause_chart(rule: Rule, replay: Replay, future: int) -> go.Figure:
    count, futures = len(rule.clauses), replay.scenario.futures
    states = np.array([replay.series[f"clause_{number}_state"][future] for number in range(1, count + 1)])
    first = np.datetime64(f"{futures.first_year:04}-01")
    traces = []
    for name, state, colour, width in (
        ("Applied", APPLIED, COLOURS[0], 9),
        ("Met without acting", MET, GREY, 2),
        ("Not met", UNMET, COLOURS[5], 15),
    ):
        clauses, months = np.nonzero(states.reshape(count, futures.months) == state)
        x = [end for month in months for end in (str(first + month), str(first + month + 1), None)]
        y = [end for clause in clauses.tolist() for end in (clause, clause, None)]
        style = {"line": {"color": colour, "width": width}}
        traces.append(line(name, x or [None], y or [None], colour, hoverinfo="x+name") | style)
    labels = replay.scenario.basin.labels
    titles = [text(f"{n}. {each.title}, {labels.get(each.dam, each.dam)} ") for n, each in enumerate(rule.clauses, 1)]
    yaxis = {"tickvals": list(range(count)), "ticktext": titles, "range": [count - 0.5, -0.5]}
    xaxis = {"type": "date", "range": [str(first), str(first + futures.months)], "hoverformat": "%b %Y"}
    return figure(
        traces, "When each clause applied", height=120 + 24 * count, showlegend=True, xaxis=xaxis, yaxis=yaxis
    )
