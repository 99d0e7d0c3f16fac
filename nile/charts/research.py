"""Fronts and paths on benchmark environments."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nile.charts.style import COLOURS, GREY, Trace, figure, line
from nile.objective import Objective
from nile.units import Floats

_SYMBOLS = ("circle-open", "square-open", "diamond-open", "x-thin-open", "cross-thin-open", "triangle-up-open")
_MOST_TRACE_CHARTS = 8


def fronts_chart(
    returns: Mapping[str, Floats],
    true_front: Floats | None,
    colours: Mapping[str, str],
    axes: Sequence[Objective],
    pair: tuple[int, int],
) -> go.Figure:
    """Open marks of different shapes, because good fronts lie on top of each other."""
    across, up = pair
    traces: list[Trace] = []
    if true_front is not None:
        x, y = true_front[np.argsort(true_front[:, across])][:, pair].T
        traces.append(line("True front", x, y, GREY, "dot", mode="lines+markers"))
    for index, (name, points) in enumerate(returns.items()):
        marker = {
            "color": colours[name],
            "symbol": _SYMBOLS[index % len(_SYMBOLS)],
            "size": 11 + index,
            "line": {"width": 2},
        }
        traces.append(line(name, points[:, across], points[:, up], colours[name], mode="markers", marker=marker))
    return figure(traces, "Returns; higher is better", axes[across].title, axes[up].title, 380, showlegend=True)


def sea_path_chart(sea_map: Floats, path: pd.DataFrame) -> go.Figure:
    """An episode's path over Deep Sea Treasure's map."""
    shades = [[0, "#9ca3af"], [0.5, "#e3f1fb"], [1, "#f5d58c"]]
    sea = {
        "type": "heatmap",
        "z": np.sign(sea_map).tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": shades,
        "showscale": False,
    }
    cells = np.vstack(
        [path[["observation_1", "observation_2"]].iloc[:1], path[["next_observation_1", "next_observation_2"]]]
    )
    labels = [
        {"x": int(column), "y": int(row), "text": f"{sea_map[row, column]:g}", "showarrow": False, "yshift": -12}
        for row, column in np.argwhere(sea_map > 0)
    ]
    hidden: dict[str, Any] = {"visible": False}
    return figure(
        [
            sea | {"xgap": 2, "ygap": 2, "hoverinfo": "skip"},
            line("Path", cells[:, 1], cells[:, 0], COLOURS[0], mode="lines+markers"),
        ],
        height=380,
        annotations=labels,
        showlegend=False,
        xaxis=hidden,
        yaxis=hidden | {"autorange": "reversed", "scaleanchor": "x"},
    )


def trace_charts(path: pd.DataFrame, steps: int, titles: Sequence[str] = ()) -> list[go.Figure]:
    """Each observation and action over the first steps, on the whole episode's time axis. The titles are theirs."""
    names = [name for name in path.columns if name.startswith(("observation", "action"))]
    titled = {name: name.replace("_", " ").capitalize() for name in names} | dict(zip(names, titles, strict=False))
    shown = path.iloc[:steps]
    return [
        figure(
            [line(name, shown["step"].to_numpy(), shown[name].to_numpy(), COLOURS[0], mode="lines+markers")],
            title,
            "Step",
            height=220,
            xaxis={"range": [0, len(path) + 1]},
        )
        for name, title in list(titled.items())[:_MOST_TRACE_CHARTS]
    ]
