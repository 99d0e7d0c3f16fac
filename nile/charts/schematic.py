"""The river in one month, drawn from the basin's list of parts, with Egypt at the top."""

from typing import Any

import plotly.graph_objects as go

from nile.charts.style import Trace, figure, line, text
from nile.simulation.replay import Replay
from nile.units import MCM

_WATER, _FIELD, _SHORT, _DAM = "#56b4e9", "#009e73", "#d55e00", "#1f2937"


def _stream(x: tuple[float, float], y: tuple[float, float], flow_m3s: float, colour: str) -> Trace:
    return line("", x, y, colour, hoverinfo="skip") | {"line": {"color": colour, "width": 0.6 + flow_m3s**0.5 / 4}}


def _label(x: float, y: float, words: str, colour: str = _DAM) -> dict[str, Any]:
    anchor = "right" if x < 0 else "left"
    return {
        "x": x,
        "y": y,
        "text": words,
        "xanchor": anchor,
        "align": anchor,
        "showarrow": False,
        "font": {"color": colour},
    }


def river_schematic(replay: Replay, future: int, month: int) -> go.Figure:
    river = replay.scenario.basin.river
    now = {name: float(values[future, month]) for name, values in replay.series.items()}
    streams, dams, labels = [], [], []
    flow_m3s = 0.0
    for y, node in enumerate(river):
        name = text(node.name)
        if node.kind == "inflow":
            flow_m3s += (added_m3s := now[f"{node.name}_inflow_m3s"])
            streams.append(_stream((0.14, 0), (y, y), added_m3s, _WATER))
            labels.append(_label(0.16, y, f"{name} +{added_m3s:,.0f}"))
        elif node.kind == "district":
            supply_m3s, deficit_m3s = now[f"{node.name}_supply_m3s"], now[f"{node.name}_deficit_m3s"]
            flow_m3s = max(0.0, flow_m3s - supply_m3s)
            colour, shortage = (_SHORT, f"<br>short by {deficit_m3s:,.0f}") if deficit_m3s >= 0.5 else (_FIELD, "")
            streams.append(_stream((-0.14, 0), (y, y), supply_m3s, colour))
            labels.append(_label(-0.16, y, f"{name} takes {supply_m3s:,.0f}{shortage}", colour))
        elif node.kind == "dam":
            flow_m3s = now[f"{node.name}_release_m3s"]
            full = now[f"{node.name}_storage_m3"] / (node.capacity_mcm * MCM)
            dams.append(line("", (-0.13, 0.13), (y, y), _DAM, hoverinfo="skip") | {"line": {"color": _DAM, "width": 8}})
            labels.append(_label(-0.16, y, f"<b>{name}</b> releases {flow_m3s:,.0f}"))
            labels.append(_label(0.16, y, f"<b>{now[f'{node.name}_level_m']:.1f} m, {full:.0%} full</b>"))
        else:
            first_m3s = replay.scenario.basin.first_arrival_m3s(node)
            flow_m3s = replay.series[f"{node.name}_transit_m3s"][future, month - 1] if month else first_m3s
            labels.append(_label(0.16, y, f"{name}: a month's delay"))
        streams.append(_stream((0, 0), (y, y + 1), flow_m3s, _WATER))
    labels.append(_label(0.16, len(river), f"To the sea {flow_m3s:,.0f}"))
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        streams + dams,
        height=28 * len(river) + 50,
        annotations=labels,
        showlegend=False,
        xaxis=hidden | {"range": [-1, 1]},
        yaxis=hidden | {"range": [-0.6, len(river) + 0.6]},
    )
