"""Several reservoirs' levels in one small chart, which a browser redraws quickly enough to follow an editor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.basin.parts import Dam
from nile.charts.series import Replays
from nile.charts.style import GREY, POLICY_PENS, band, escaped, figure, labels_px, line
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
        is_first, name = place == 0, f"{dam.name}_level_m"
        suffix = "" if is_first else str(place + 1)  # Plotly's axes are y, y2, y3 and so on
        panel = band(None, first.series[name].min(axis=0), first.series[name].max(axis=0))
        for (label, replay), pen in zip(replays.items(), POLICY_PENS, strict=False):
            panel.append(line(label, None, replay.series[name][future], *pen, showlegend=is_first))
        traces += [trace | months | {"yaxis": f"y{suffix}"} for trace in panel]
        levels_m = np.concatenate([list(dam.markers_m.values()), *(trace["y"] for trace in panel)])
        top, bottom = 1 - place / len(dams), 1 - (place + 1) / len(dams)
        axis = {"range": [levels_m.min() - 1, levels_m.max() + 1], "domain": [bottom, top - 0.16 / len(dams)]}
        layout[f"yaxis{suffix}"] = axis | _level_axis(dam)
        words = _("{dam} level, m ({country})", dam=dam.label, country=dam.country)
        title = {"text": escaped(words), "font": {"size": 13}, "showarrow": False}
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


def _level_axis(dam: Dam) -> dict[str, Any]:
    axis = {"side": "right", "hoverformat": ",.2f", "automargin": False, "zeroline": False, "tickfont": {"size": 11}}
    if len(dam.markers_m) < 2:
        return axis
    names = [escaped(f"{level_m:g} {named(name)}") for name, level_m in dam.markers_m.items()]
    return axis | {"tickvals": list(dam.markers_m.values()), "ticktext": names, "gridcolor": GREY, "griddash": "dot"}
