"""A map of successes and failures."""

import pandas as pd
import plotly.graph_objects as go

from nile.charts.style import COLOURS, figure
from nile.decisions.discovery import Discovery
from nile.language import _


def failure_map(sampled: pd.DataFrame, found: Discovery) -> go.Figure:
    across, up = found.ranking[0], found.ranking[:2][-1]
    traces = [
        {
            **{"type": "scatter", "mode": "markers", "name": name},
            **{"x": rows[across.name].to_numpy(), "y": rows[up.name].to_numpy()},
            "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": 0.7},
        }
        for name, rows, colour, symbol in (
            (_("Meets the limits"), sampled[sampled["limits_hold"]], COLOURS[4], "circle"),
            (_("Fails"), sampled[~sampled["limits_hold"]], COLOURS[5], "x"),
        )
    ]
    box: dict[str, object] = {"type": "rect", "line": {"color": "#111111", "width": 2}}
    for axis, factor in (("x", across), ("y", up)):
        lowest, highest = found.box.get(factor.name, (factor.lowest, factor.highest))
        box |= {f"{axis}0": max(lowest, factor.lowest), f"{axis}1": min(highest, factor.highest)}
    x, y = (_("{title} ({unit})", title=factor.title, unit=factor.unit) for factor in (across, up))
    return figure(traces, x=x, y=y, height=340, shapes=[box] if found.box else [], showlegend=True)
