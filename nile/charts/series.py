"""Replays over time, and searches over their budget."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from nile.basin.parts import Dam
from nile.charts.style import COLOURS, GREY, POLICY_PENS, Pen, Trace, band, escaped, figure, labels_px, line
from nile.language import _, month_name, named
from nile.simulation.replay import Replay
from nile.units import BCM, Floats, yearly_bcm

Replays = Mapping[str, Replay]
"""By policy name, all of one length. The first gets the band of its other futures."""
Pens = Sequence[Pen]
"""In the order of the replays."""


def _over_time(
    replays: Replays,
    future: int,
    pens: Pens,
    read: Callable[[Replay], Floats],
    title: str,
    unit: str,
    yearly: bool = False,
) -> go.Figure:
    traces: list[Trace] = []
    for (name, replay), pen in zip(replays.items(), cycle(pens)):
        values = read(replay)
        if yearly:
            values = values[:, : values.shape[1] // 12 * 12].reshape(len(values), -1, 12).sum(axis=2)
        steps = np.arange(values.shape[1])
        first = np.datetime64(f"{replay.scenario.futures.first_year:04}-01")
        x = (first + steps * (12 if yearly else 1)).astype(str).tolist()
        if not traces and len(values) > 1:
            others = np.delete(values, future, axis=0)
            traces += band(x, others.min(axis=0), others.max(axis=0))
        traces.append(line(name, x, values[future], *pen))
    axes: dict[str, Any] = {
        "xaxis": {"type": "date", "hoverformat": "%Y" if yearly else "%Y-%m"},
        "yaxis": {"hoverformat": ",.2f"},
    }
    height = 260 + 22 * (len(replays) - 1)  # the legend must not squeeze the lines
    return figure(traces, title, y=unit, height=height, hovermode="x unified", showlegend=len(replays) > 1, **axes)


def level_chart(replays: Replays, future: int, dam: Dam, pens: Pens = POLICY_PENS) -> go.Figure:
    title = _("{dam} level ({country})", dam=dam.label, country=dam.country)
    chart = _over_time(replays, future, pens, lambda replay: replay.series[f"{dam.name}_level_m"], title, _("m"))
    markers = sorted(dam.markers_m.items(), key=lambda marker: marker[1])
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GREY, "width": 1, "dash": "dot"}}
    beside = {"xref": "paper", "x": 1, "xanchor": "left", "showarrow": False, "font": {"size": 11}}
    chart.layout.shapes = [across | {"y0": level_m, "y1": level_m} for name, level_m in markers]
    labels = {f"{level_m:g} {named(name)}": level_m for name, level_m in markers}
    chart.layout.annotations = [beside | {"y": level_m, "text": escaped(label)} for label, level_m in labels.items()]
    chart.layout.margin = {"l": 10, "r": labels_px(labels, 100), "t": 34, "b": 10}
    return chart


def release_chart(replays: Replays, future: int, dam: Dam, pens: Pens = POLICY_PENS) -> go.Figure:
    title = _("{dam} release ({country})", dam=dam.label, country=dam.country)
    return _over_time(replays, future, pens, lambda replay: replay.series[f"{dam.name}_release_m3s"], title, _("m³/s"))


def shortage_chart(replays: Replays, future: int, country: str, pens: Pens = POLICY_PENS) -> go.Figure:
    def read(replay: Replay) -> Floats:
        names = [district.name for district in replay.scenario.basin.districts if district.country == country]
        return replay.total(names, "deficit_m3s") * replay.seconds / BCM

    title = _("{who}'s water shortage", who=country)
    return _over_time(replays, future, pens, read, title, _("BCM a year"), yearly=True)


def energy_chart(replays: Replays, future: int, dam: Dam, pens: Pens = POLICY_PENS) -> go.Figure:
    def read(replay: Replay) -> Floats:
        return replay.series[f"{dam.name}_energy_mwh"] / 1e6

    title = _("{dam} hydropower ({country})", dam=dam.label, country=dam.country)
    return _over_time(replays, future, pens, read, title, _("TWh a year"), yearly=True)


def convergence_chart(
    curves: Mapping[str, Sequence[tuple[int, float, float]]], colours: Mapping[str, str], height: int = 280
) -> go.Figure:
    """Each search's hypervolume against its evaluations."""
    traces = []
    for name, curve in curves.items():
        evaluations = [count for count, _seconds, _hypervolume in curve]
        hypervolumes = [hypervolume for _count, _seconds, hypervolume in curve]
        traces.append(line(name, evaluations, hypervolumes, colours[name]))
    xaxis = {"type": "log", "dtick": 1} if len(curves) > 1 else {}
    return figure(
        traces, x=_("Evaluations"), y=_("Hypervolume"), height=height, showlegend=len(curves) > 1, xaxis=xaxis
    )


def season_chart(name: str, record_m3s: Floats, basin_m3s: Floats) -> go.Figure:
    """A record's twelve monthly means beside the basin's own."""
    months = [month_name(month, short=True) for month in range(1, 13)]
    traces = [
        line(_("Your record"), months, record_m3s, COLOURS[0]),
        line(_("The basin"), months, basin_m3s, GREY, "dot"),
    ]
    own, usual = (f"{yearly_bcm(each):.1f}" for each in (record_m3s, basin_m3s))
    title = _("{river}: {own} BCM a year (basin: {usual})", river=name, own=own, usual=usual)
    return figure(traces, title, y=_("m³/s"), height=220)
