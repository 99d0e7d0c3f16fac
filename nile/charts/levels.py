"""Several reservoirs' levels in one small chart, which a browser redraws quickly enough to follow an editor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.basin.parts import Dam
from nile.charts.series import Replays
from nile.charts.style import GREY, POLICY_COLOURS, POLICY_DASHES, figure, labels_px, line, text
from nile.language import _, named

_MEAN_MONTH_MS = 365.2425 * 86_400_000 / 12
_PANEL_PX = 140


def levels_chart(replays: Replays, future: int, dams: Sequence[Dam]) -> go.Figure:
    """A panel for each dam. The first replay gets the band of all its futures.

    Dates are a start and a step, markers are ticks, and margins are fixed: each saves the browser a pass.
    """
    first = next(iter(replays.values()))
    months = {"x0": f"{first.scenario.futures.first_year:04}-01-16", "dx": _MEAN_MONTH_MS}
    traces, titles, layout = [], [], dict[str, Any]()
    for place, dam in enumerate(dams):
        suffix, name, top = str(place + 1) if place else "", f"{dam.name}_level_m", 1 - place / len(dams)
        on_panel = months | {"yaxis": f"y{suffix}"}
        edge = on_panel | {"showlegend": False, "hoverinfo": "skip", "line": {"width": 0}}
        panel = [
            line("", None, first.series[name].min(axis=0), GREY) | edge,
            line("", None, first.series[name].max(axis=0), GREY, fill="tonexty", fillcolor="rgba(107,114,128,.2)")
            | edge,
        ]
        for (label, replay), colour, dash in zip(replays.items(), POLICY_COLOURS, POLICY_DASHES, strict=False):
            panel.append(line(label, None, replay.series[name][future], colour, dash, showlegend=not place) | on_panel)
        traces += panel
        levels_m = np.concatenate([list(dam.markers_m.values()), *(trace["y"] for trace in panel)])
        axis = {
            "range": [levels_m.min() - 1, levels_m.max() + 1],
            "domain": [top - 1 / len(dams), top - 0.16 / len(dams)],
        }
        layout[f"yaxis{suffix}"] = axis | _marked(dam)
        words = _("{dam} level, m ({country})", dam=dam.label, country=dam.country)
        title = {"text": text(words), "font": {"size": 13}, "showarrow": False}
        titles.append(title | {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "top"})
    ticks = [tick for axis in layout.values() for tick in axis.get("ticktext", ())]
    layout |= {
        "xaxis": {"type": "date", "hoverformat": "%Y-%m", "anchor": "free", "position": 0, "automargin": False},
        "margin": {"l": 0, "r": labels_px(ticks, 112), "t": 4, "b": 46, "autoexpand": False},
        "annotations": titles,
        "hovermode": "x unified",
        "showlegend": True,
    }
    return figure(traces, height=50 + _PANEL_PX * len(dams), **layout)


def _marked(dam: Dam) -> dict[str, Any]:
    axis = {"side": "right", "hoverformat": ",.2f", "automargin": False, "zeroline": False, "tickfont": {"size": 11}}
    if len(dam.markers_m) < 2:
        return axis
    names = [text(f"{level_m:g} {named(name)}") for name, level_m in dam.markers_m.items()]
    return axis | {"tickvals": list(dam.markers_m.values()), "ticktext": names, "gridcolor": GREY, "griddash": "dot"}
