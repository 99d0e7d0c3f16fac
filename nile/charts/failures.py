"""A map of successes and failures."""

import pandas as pd
import plotly.graph_objects as go

from nile.charts.style import COLOURS, figure
from nile.decisions.discovery import Discovery
from nile.language import _


def failure_map(sampled: pd.DataFrame, found: Discovery) -> go.Figure:
    """The sampled futures on the two most telling uncertainties, with a box around those that fail."""
    across = found.ranking[0]
    up = found.ranking[1] if len(found.ranking) > 1 else across
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": rows[across.name].to_numpy(),
            "y": rows[up.name].to_numpy(),
            "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": 0.7},
        }
        for name, rows, colour, symbol in (
            (_("Meets the limits"), sampled[sampled["limits_hold"]], COLOURS[4], "circle"),
            (_("Fails"), sampled[~sampled["limits_hold"]], COLOURS[5], "x"),
        )
    ]
    box: dict[str, object] = {"type": "rect", "line": {"color": "#111111", "width": 2}}
    for axis, uncertainty in (("x", across), ("y", up)):
        lowest, highest = found.box.get(uncertainty.name, (uncertainty.lowest, uncertainty.highest))
        box |= {f"{axis}0": max(lowest, uncertainty.lowest), f"{axis}1": min(highest, uncertainty.highest)}
    x, y = (_("{title} ({unit})", title=uncertainty.title, unit=uncertainty.unit) for uncertainty in (across, up))
    return figure(traces, x=x, y=y, height=340, shapes=[box] if found.box else [], showlegend=True)
