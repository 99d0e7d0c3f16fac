"""The look that all charts share."""

from html import escape
from typing import Any

import plotly.graph_objects as go

# After Okabe and Ito, whose colours people with colour blindness can tell apart. None stands for a country.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7a00", "#666666")
POLICY_COLOURS = ("#111111", "#d55e00", "#0072b2", "#009e73", "#cc79a7")
POLICY_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
GREY = "#6b7280"

Trace = dict[str, Any]


def text(label: str) -> str:
    """Plotly reads tags in labels."""
    return escape(label, quote=False)


def line(name: str, x: Any, y: Any, colour: str, dash: str = "solid", **more: Any) -> Trace:
    style = {"color": colour, "width": 1.8, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": text(name), "x": x, "y": y, "line": style} | more


def figure(
    traces: list[Trace], title: str = "", x: str = "", y: str = "", height: int = 260, **layout: Any
) -> go.Figure:
    axis = {"gridcolor": "#eceff3", "zeroline": False, "automargin": True}
    base = {
        "template": {},
        "title": {"text": text(title), "x": 0, "font": {"size": 14}},
        "xaxis": axis | {"title": {"text": text(x)}} | layout.pop("xaxis", {}),
        "yaxis": axis | {"title": {"text": text(y)}} | layout.pop("yaxis", {}),
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34 if title else 10, "b": 10},
        "font": {"family": "sans-serif", "size": 12, "color": "#31333f"},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        "plot_bgcolor": "white",
    }
    # Plotly's validation takes ten times as long as the simulation behind a chart.
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)
