"""The river in one month, as wide as its flow, with a label for each part."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.basin.parts import Part
from nile.charts.river_layout import river_layout, spread
from nile.charts.style import GREY, Trace, figure, line, text
from nile.simulation.replay import Replay
from nile.units import MCM, Floats

_WATER, _SOURCE, _FIELD, _ALARM, _DARK, _LEADER = "#56b4e9", "#0072b2", "#00795a", "#c24f00", "#1f2937", "#d5d9e0"
_SYMBOLS = {"inflow": "circle", "dam": "square", "district": "triangle-up", "reach": "hourglass", "gauge": "diamond"}
_LINE_PX = 15
_LABELS_PX = 230
_WIDEST_PX = 14


@dataclass(frozen=True)
class _Label:
    point: Floats
    lines: list[str]
    colour: str
    symbol: str


def onward_flows_m3s(replay: Replay, future: int, month: int) -> dict[str, float]:
    """By part: what it passes to the one that it flows into."""
    basin, now = replay.scenario.basin, _values(replay, future, month)
    arriving_m3s, flows_m3s = [0.0] * (len(basin.river) + 1), {}
    for index, part in enumerate(basin.river):
        if part.left_out or part.kind == "gauge":
            flow_m3s = arriving_m3s[index]
        elif part.kind == "inflow":
            flow_m3s = arriving_m3s[index] + now[f"{part.name}_inflow_m3s"]
        elif part.kind == "district":
            flow_m3s = max(0.0, arriving_m3s[index] - now[f"{part.name}_supply_m3s"])
        elif part.kind == "dam":
            flow_m3s = now[f"{part.name}_release_m3s"]
        elif month:
            flow_m3s = float(replay.series[f"{part.name}_transit_m3s"][future, month - 1])
        else:
            flow_m3s = basin.first_arrival_m3s(part)
        flows_m3s[part.name] = flow_m3s
        arriving_m3s[basin.network.target[index]] += flow_m3s
    return flows_m3s


def _values(replay: Replay, future: int, month: int) -> dict[str, float]:
    return {name: float(values[future, month]) for name, values in replay.series.items()}


def _words(part: Part, now: Mapping[str, float]) -> tuple[list[str], str]:
    """The lines of a part's label, and its colour."""
    label, name = text(part.label), part.name
    if part.left_out:
        return [f"<i>{label} is left out</i>"], GREY
    if part.kind == "inflow":
        return [f"{label} {now[f'{name}_inflow_m3s']:+,.0f}"], _SOURCE
    if part.kind == "district":
        taking, deficit_m3s = f"{label}: {now[f'{name}_supply_m3s']:,.0f} taken", now[f"{name}_deficit_m3s"]
        return ([taking, f"short by {deficit_m3s:,.0f}"], _ALARM) if deficit_m3s >= 0.5 else ([taking], _FIELD)
    if part.kind == "dam":
        full = now[f"{name}_storage_m3"] / (part.capacity_mcm * MCM)
        release_m3s, level_m = now[f"{name}_release_m3s"], now[f"{name}_level_m"]
        return [f"<b>{label}</b> releases {release_m3s:,.0f}", f"{level_m:.1f} m, {full:.0%} full"], _DARK
    if part.kind == "reach":
        return [f"{label}: {now[f'{name}_loss_m3s']:,.0f} lost", "and a month's delay"], GREY
    flow_m3s = now[f"{name}_flow_m3s"]
    passing = f"{label} gauge: {flow_m3s:,.0f}"
    if part.flood_flow_m3s is not None and flow_m3s > part.flood_flow_m3s:
        return [passing, "a flood"], _ALARM
    return ([passing, "under its least flow"], _ALARM) if flow_m3s < part.least_flow_m3s - 0.5 else ([passing], _DARK)


def _stroke(path: Floats, colour: str, width_px: float) -> Trace:
    return line("", path[:, 0], path[:, 1], colour, hoverinfo="skip") | {"line": {"color": colour, "width": width_px}}


def river_schematic(replay: Replay, future: int, month: int) -> go.Figure:
    basin, now, flows_m3s = (
        replay.scenario.basin,
        _values(replay, future, month),
        onward_flows_m3s(replay, future, month),
    )
    layout = river_layout(basin)
    # One scale for all months, so that the river swells and shrinks.
    largest_m3s = max(basin.network.natural_m3s(part).max() for part in basin.river) or 1

    def stream(path: Floats, flow_m3s: float) -> Trace:
        width_px = 0.6 + _WIDEST_PX * (max(0.0, flow_m3s) / largest_m3s) ** 0.5
        return _stroke(path, _WATER, width_px)

    streams, labels = [], []
    for part in basin.river:
        onward, aside = layout.onward[part.name], layout.aside.get(part.name)
        streams.append(stream(onward, flows_m3s[part.name]))
        labels.append(_Label(onward[0], *_words(part, now), "x" if part.left_out else _SYMBOLS[part.kind]))
        if aside is None or part.left_out:
            continue
        if part.kind == "inflow":
            streams.append(stream(aside, now[f"{part.name}_inflow_m3s"]))
        elif part.kind == "dam" and part.spillway:
            title, spilt_m3s = part.spillway.title or f"{part.label}'s side spillway", now[f"{part.name}_spillway_m3s"]
            streams.append(stream(aside, spilt_m3s))
            labels.append(_Label(aside[-1], [f"{text(title)}: {spilt_m3s:,.0f} spilt"], GREY, "circle-open"))
    last = basin.river[-1].name
    labels.append(_Label(layout.onward[last][-1], [f"To the sea {flows_m3s[last]:,.0f}"], _SOURCE, "circle-open"))
    return _labelled(streams, labels, layout.width_px, layout.height_px)


def _labelled(streams: list[Trace], labels: list[_Label], width_px: float, height_px: float) -> go.Figure:
    """The labels stand in a column of their own, each with a line to its part, so that none covers another."""
    points = np.array([label.point for label in labels])
    sizes_px = np.array([_LINE_PX * len(label.lines) + 4 for label in labels], float)
    height_px = max(height_px, sizes_px.sum())
    heights_px = spread(points[:, 1], sizes_px, height_px).tolist()
    leaders = [
        _stroke(np.array([point, (width_px - 4, y), (width_px, y)]), _LEADER, 1)
        for point, y in zip(points, heights_px, strict=True)
    ]
    marker = {"symbol": [each.symbol for each in labels], "color": [each.colour for each in labels], "size": 9}
    hover = {"hoverinfo": "text", "hovertext": ["<br>".join(label.lines) for label in labels]}
    marks = line("", points[:, 0], points[:, 1], _DARK, mode="markers", marker=marker) | hover
    beside: dict[str, Any] = {"xref": "paper", "x": 1, "xanchor": "left", "align": "left", "showarrow": False}
    annotations = [
        beside | {"y": y, "text": "<br>".join(label.lines), "font": {"color": label.colour, "size": 11}}
        for label, y in zip(labels, heights_px, strict=True)
    ]
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        [*leaders, *streams, marks],
        height=round(height_px),
        width=round(width_px) + _LABELS_PX,
        margin={"l": 0, "r": _LABELS_PX, "t": 0, "b": 0},
        annotations=annotations,
        showlegend=False,
        xaxis=hidden | {"range": [0, width_px]},
        yaxis=hidden | {"range": [0, height_px]},
    )
