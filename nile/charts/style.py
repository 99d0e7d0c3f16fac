"""The look that all charts share."""

import colorsys
from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

import plotly.graph_objects as go

# After Okabe and Ito, whose colours people with colour blindness can tell apart. None stands for a country.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c7a00", "#666666")
GREY = "#6b7280"
_GOLDEN_RATIO = 0.618

Trace = dict[str, Any]


class Pen(NamedTuple):
    colour: str
    dash: str


# Darker than any front's, and each with its own dashes.
POLICY_PENS = (
    Pen("#111111", "solid"),
    Pen("#8e1b6b", "dot"),
    Pen("#16357f", "dashdot"),
    Pen("#7a3e00", "longdash"),
    Pen("#0b5345", "dash"),
)
NO_AGREEMENT_PEN = Pen("#c2410c", "dash")


def front_colour(place: int) -> str:
    """Past the palette, hues that keep away from each other."""
    if place < len(COLOURS):
        return COLOURS[place]
    channels = colorsys.hls_to_rgb(place * _GOLDEN_RATIO % 1, 0.5 + 0.1 * (place % 2), 0.6)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def escaped(label: str) -> str:
    """Plotly reads tags in labels."""
    return escape(label, quote=False)


def labels_px(labels: Iterable[str], least_px: int) -> int:
    """A margin that holds labels in 11 px type, without asking the browser. Ethiopic letters are wide."""
    widths_px = (sum(8.5 if "\u1200" <= letter <= "\u137f" else 5.7 for letter in label) for label in labels)
    return max(least_px, round(8 + max(widths_px, default=0)))


def line(name: str, x: Any, y: Any, colour: str, dash: str = "solid", **more: Any) -> Trace:
    style = {"color": colour, "width": 1.8, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": escaped(name), "x": x, "y": y, "line": style} | more


def band(x: Any, lowest: Any, highest: Any) -> list[Trace]:
    """A grey area between two curves."""
    edge = {"showlegend": False, "hoverinfo": "skip", "line": {"width": 0}}
    filled = {"fill": "tonexty", "fillcolor": "rgba(107,114,128,.2)"}
    return [line("", x, lowest, GREY) | edge, line("", x, highest, GREY) | edge | filled]


def figure(
    traces: list[Trace], title: str = "", x: str = "", y: str = "", height: int = 260, **layout: Any
) -> go.Figure:
    """`x` and `y` are the axes' titles. `layout` is Plotly's, and overrides the shared look."""
    axis = {"gridcolor": "#eceff3", "zeroline": False, "automargin": True, "exponentformat": "none"}
    if layout.get("xaxis", {}).get("type") == "date":  # Plotly names months only in English
        layout["xaxis"] = {"tickformatstops": [{"dtickrange": [None, "M11"], "value": "%Y-%m"}]} | layout["xaxis"]
    base = {
        "template": {},
        "title": {"text": escaped(title), "x": 0, "font": {"size": 14}},
        "xaxis": axis | {"title": {"text": escaped(x)}} | layout.pop("xaxis", {}),
        "yaxis": axis | {"title": {"text": escaped(y)}} | layout.pop("yaxis", {}),
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 34 if title else 10, "b": 10},
        "font": {"family": "sans-serif", "size": 12, "color": "#31333f"},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "traceorder": "normal"},
        "plot_bgcolor": "white",
        "dragmode": False,  # so that a swipe scrolls the page
    }
    # Plotly's validation takes ten times as long as the simulation behind a chart.
    return go.Figure({"data": traces, "layout": base | layout}, _validate=False)
