"""A written rule's clauses over time."""

import numpy as np
import plotly.graph_objects as go

from nile.charts.style import COLOURS, figure, line
from nile.policies.rule_terms import CLAUSES
from nile.simulation.clauses import APPLIED, UNMET
from nile.simulation.replay import Replay


def clause_chart(replay: Replay, future: int) -> go.Figure:
    states = np.array([replay.series[f"clause_{number}_state"][future] for number in range(1, len(CLAUSES) + 1)])
    first = np.datetime64(f"{replay.scenario.futures.first_year:04}-01")
    traces = []
    for name, state, colour, width in (
        ("Applied", APPLIED, COLOURS[4], 6),
        ("Could not be met", UNMET, COLOURS[5], 15),
    ):
        clauses, months = np.nonzero(states == state)
        x = [end for month in months for end in (str(first + month), str(first + month + 1), None)]
        y = [end for clause in clauses.tolist() for end in (clause, clause, None)]
        traces.append(
            line(name, x or [None], y or [None], colour, hoverinfo="x+name")
            | {"line": {"color": colour, "width": width}}
        )
    titles = [f"{number}. {title} " for number, title in enumerate(CLAUSES, 1)]
    yaxis = {"tickvals": list(range(len(CLAUSES))), "ticktext": titles, "range": [len(CLAUSES) - 0.5, -0.5]}
    xaxis = {"type": "date", "range": [str(first), str(first + states.shape[1])], "hoverformat": "%b %Y"}
    return figure(traces, "When each clause applied", height=300, showlegend=True, xaxis=xaxis, yaxis=yaxis)
