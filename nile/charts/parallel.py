"""A still parallel-coordinates chart, for reports."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nile.charts.style import POLICY_PENS, escaped, figure, line
from nile.decisions.picks import scaled_costs
from nile.language import _
from nile.objective import Objective


def parallel_chart(table: pd.DataFrame, objectives: Sequence[Objective], marked: Mapping[str, str]) -> go.Figure:
    """Every row in grey, with better upward. `marked` maps a legend entry to the row to emphasise."""
    heights, x = 1 - scaled_costs(table, objectives), np.arange(len(objectives))
    # One trace holds all rows, with NaN between them.
    all_rows = np.column_stack([heights, np.full(len(table), np.nan)]).ravel()
    traces = [line("", np.tile([*x, 0], len(table)), all_rows, "#d5d9e0", showlegend=False)]
    for (label, row), pen in zip(marked.items(), cycle(POLICY_PENS)):
        traces.append(line(label, x, heights.loc[row].to_numpy(), *pen))
    ends = [
        {"x": place, "y": y, "text": objective.written(table[objective.name][str(row)]), "showarrow": False}
        for place, objective in enumerate(objectives)
        for y, row in ((1.06, heights[objective.name].idxmax()), (-0.06, heights[objective.name].idxmin()))
    ]
    titles = ["<br>".join(map(escaped, wrap(objective.label, 22))) for objective in objectives]
    xaxis = {
        "tickvals": x.tolist(),
        "ticktext": titles,
        "side": "top",
        "gridcolor": "#6b7280",
        "range": [-0.4, len(x) - 0.6],
    }
    return figure(traces, y=_("Better →"), height=400, annotations=ends, xaxis=xaxis, yaxis={"tickvals": []})
