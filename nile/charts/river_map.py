"""The river month by month, as a Vega-Lite chart that plays in the browser.

Plotly's animation controls cannot be reached by keyboard, and each of its frames repeats every trace. Here the
controls are the browser's own, and a month adds one number to each series.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from nile.charts.map_content import LONGEST_NAME_PX, SLOTS, MapContent, river_scale
from nile.charts.river_layout import WIDTH_PX
from nile.language import _, month_name
from nile.simulation.replay import Replay
from nile.units import yearly_bcm

RIVER, RIVER_BED = "#2372b3", "#9a8b6c"
LAKE, LAKE_BED, SHORE, LAND, SEA = "#4ba0dc", "#fffdf8", "#8fa9bd", "#f4eee1", "#cde3f2"
FIELD, FIELD_EDGE, ALARM, INK = "#a8d294", "#4c7f45", "#b93a0c", "#1f2937"
USUAL_YEAR, DRY_YEAR = "#a9c8e0", "#d9a441"
DRY_SHARE = 0.9
GAP_PX = 12
SLIDER_INSETS_PX = (52, 8)
"""Where the slider's first and last months stand, from either side."""
_RIVER_NAME, QUIET = "#1b5e94", "#5b6472"
_HEADING_PX, _TIMELINE_PX, _BAR_PX = 24, 44, 18
_MONTH_MS = 250

Spec = dict[str, Any]


def river_map(replays: Mapping[str, Replay], future: int) -> Spec:
    """A map for each replay under its name, all in the same month: side by side if there is room, or else stacked."""
    first = next(iter(replays.values()))
    contents = [MapContent(replay, future) for replay in replays.values()]
    months = min(replay.scenario.futures.months for replay in replays.values())
    height_px, count = max(content.height_px for content in contents), len(contents)

    def rows(layer: str) -> list[Spec]:
        return [row | {"map": number} for number, content in enumerate(contents) for row in content.rows[layer]]

    values = {
        "series": [content.series for content in contents],
        "monthNames": [month_name(month, short=True) for month in range(1, 13)],
        "riverScale": river_scale(first),
        "mapHeight": height_px,
        "firstYear": first.scenario.futures.first_year,
    }
    formulas = {
        "columns": f"width >= {count * (WIDTH_PX + GAP_PX) - GAP_PX} ? {count} : 1",
        "mapWidth": f"(width + {GAP_PX}) / columns - {GAP_PX}",
        "squeeze": f"min(1, mapWidth / {WIDTH_PX})",
        "height": f"{count} / columns * (mapHeight + {_HEADING_PX}) + {_TIMELINE_PX}",
        "monthWidth": f"(width - {sum(SLIDER_INSETS_PX)}) / {months - 1}",
        "dateText": "monthNames[(month - 1) % 12] + ' ' + (firstYear + floor((month - 1) / 12))",
    }
    tick = {"events": {"type": "timer", "throttle": _MONTH_MS}, "update": f"playing ? month % {months} + 1 : month"}
    slider = {"input": "range", "min": 1, "max": months, "step": 1, "name": _("Month")}
    return {
        "autosize": {"type": "none", "resize": True},
        "padding": {"bottom": 0},
        "background": "transparent",
        "config": {"view": {"stroke": None}, "font": "inherit", "mark": {"aria": False}},
        "params": [
            {"name": "playing", "value": False, "bind": {"input": "checkbox", "name": _("Play")}},
            {"name": "month", "value": 1, "bind": slider, "on": [tick]},
            *({"name": name, "value": value} for name, value in values.items()),
            *({"name": name, "expr": formula} for name, formula in formulas.items()),
        ],
        "layer": [
            *_backdrop(list(replays), rows("sea")),
            *_water(rows("rivers"), rows("lakes"), rows("canals")),
            _paths("leaders", rows("leaders"), {"color": QUIET, "strokeWidth": 0.6}),
            *_symbols(rows("districts"), rows("dams"), rows("gauges"), rows("reaches")),
            *_words(rows("names"), rows("notes")),
            *_timeline(first, future, months),
        ],
    }


def _expr(formula: str) -> Spec:
    return {"expr": formula}


def _value(place: int = 0) -> str:
    """A formula for this month's value of one of the row's series."""
    return f"series[datum.map][datum.values[{place}]][month - 1]"


def _text(pattern: str = ",") -> str:
    """The row's text with this month's values. Users' words are only ever data, never part of a formula."""
    formula = "datum.text"
    for place, slot in enumerate(SLOTS):
        value = f"length(datum.values) > {place} ? format({_value(place)}, '{pattern}') : ''"
        formula = f"replace({formula}, '{slot}', {value})"
    return formula


_LEFT = f"datum.map % columns * (mapWidth + {GAP_PX})"
_TOP = f"floor(datum.map / columns) * (mapHeight + {_HEADING_PX}) + {_HEADING_PX}"
_X = f"{_LEFT} + clamp(mapWidth / 2 + (datum.x - {WIDTH_PX / 2}) * squeeze, 0, mapWidth)"
_Y = f"{_TOP} + clamp(datum.y, 0, mapHeight)"
_HOVER = f"dateText + '\\n' + {_text()}"


def _layer(name: str, rows: list[Spec], mark: Spec, **formulas: str) -> Spec:
    """A mark for each row, at the row's place on its map unless the formulas say otherwise."""
    encoding = {channel: {"value": _expr(formula)} for channel, formula in ({"x": _X, "y": _Y} | formulas).items()}
    return {"name": name, "data": {"values": rows}, "mark": mark, "encoding": encoding}


def _paths(name: str, rows: list[Spec], mark: Spec, **formulas: str) -> Spec:
    """A line for each row, whose x and y are lists."""
    numbered = [row | {"path": number} for number, row in enumerate(rows)]
    layer = _layer(name, numbered, {"type": "line", "order": False, "strokeJoin": "round"} | mark, **formulas)
    layer["encoding"]["detail"] = {"field": "path", "type": "nominal"}
    return layer | {"transform": [{"flatten": ["x", "y", "width"] if mark.get("type") == "trail" else ["x", "y"]}]}


def _backdrop(names: list[str], seas: list[Spec]) -> list[Spec]:
    maps = [{"map": number, "text": name} for number, name in enumerate(names)]
    heading = {"type": "text", "fontSize": 15, "fontWeight": 600, "color": INK, "baseline": "bottom", "dy": -4}
    right, name_limit = f"{_LEFT} + mapWidth", _expr("mapWidth - 90")
    return [
        _layer("land", maps, {"type": "rect", "fill": LAND}, x=_LEFT, x2=right, y=_TOP, y2=f"{_TOP} + mapHeight"),
        _paths("sea", seas, {"fill": SEA, "strokeWidth": 0}),
        _layer("headings", maps, heading | {"align": "left", "limit": name_limit}, x=_LEFT, y=_TOP, text="datum.text"),
        _layer("dates", maps, heading | {"align": "right"}, x=right, y=_TOP, text="dateText"),
    ]


def _water(rivers: list[Spec], lakes: list[Spec], canals: list[Spec]) -> list[Spec]:
    river = {"color": RIVER, "strokeCap": "round"}
    stored = f"datum.width * min(1, {_value()} / datum.full)"
    return [
        _paths("canals", canals, {"color": FIELD_EDGE, "strokeWidth": 1}),
        # A thin river is hard to point at.
        _paths("banks", rivers, {"color": "transparent", "strokeWidth": 12}, tooltip=_HOVER),
        _paths("shores", lakes, {"type": "trail", "color": SHORE}, size="datum.width + 2"),
        _paths("lake_beds", lakes, {"type": "trail", "color": LAKE_BED}, size="datum.width", tooltip=_HOVER),
        _paths("beds", rivers, {"color": RIVER_BED, "strokeDash": [2, 2]}, strokeWidth=f"{_value()} ? 0 : 1"),
        _paths("rivers", rivers, river, strokeWidth=f"riverScale * sqrt({_value()})"),
        _paths("lakes", lakes, {"type": "trail", "color": LAKE}, size=stored, tooltip=_HOVER),
    ]


def _symbols(districts: list[Spec], dams: list[Spec], gauges: list[Spec], reaches: list[Spec]) -> list[Spec]:
    point = {"type": "point", "opacity": 1, "stroke": "white", "strokeWidth": 1}
    wall = point | {"fill": INK, "shape": "M-9,-2.5H9V2.5H-9Z", "size": 4}
    sector = {"type": "arc", "radius": _expr("datum.radius"), "theta": 0}
    whole = sector | {"theta2": 2 * np.pi, "fill": FIELD}
    short = sector | {"theta2": _expr(f"{_value()} * PI / 50"), "fill": ALARM}

    def alarmed(usual: str) -> str:
        return f"{_value()} ? '{ALARM}' : '{usual}'"

    return [
        _layer("reaches", reaches, point | {"fill": QUIET, "size": 30}, tooltip=_HOVER),
        _layer("districts", districts, whole | {"strokeWidth": 1.2}, stroke=alarmed(FIELD_EDGE), tooltip=_HOVER),
        _layer("shortages", districts, short, tooltip=_HOVER),
        _layer("dams", dams, wall, angle="datum.angle", tooltip=_HOVER),
        _layer("gauges", gauges, point | {"shape": "diamond", "size": 150}, fill=alarmed(INK), tooltip=_HOVER),
    ]


def _words(names: list[Spec], notes: list[Spec]) -> list[Spec]:
    text = {"type": "text", "baseline": "middle", "align": _expr("datum.align"), "limit": LONGEST_NAME_PX}
    styles = {
        "dam": {"color": INK, "size": 13, "weight": 700, "slant": "normal"},
        "gauge": {"color": INK, "size": 13, "weight": 400, "slant": "normal"},
        "district": {"color": "#35612f", "size": 13, "weight": 400, "slant": "normal"},
        "minor": {"color": "#35612f", "size": 11, "weight": 400, "slant": "normal"},
        "river": {"color": _RIVER_NAME, "size": 13, "weight": 400, "slant": "italic"},
        "absent": {"color": QUIET, "size": 12, "weight": 400, "slant": "italic"},
    }
    name = text | {"fontWeight": _expr("datum.weight"), "fontStyle": _expr("datum.slant")}
    styled = [row | styles[row["kind"]] for row in names]
    note = text | {"fontSize": 12, "fontWeight": _expr("datum.alarm ? 700 : 400")}
    note_text = f"datum.alarm && !{_value()} ? '' : {_text(',.0f')}"
    return [
        _layer("names", styled, name, text="datum.text", color="datum.color", size="datum.size"),
        _layer("notes", notes, note, text=note_text, color=f"datum.alarm ? '{ALARM}' : '{INK}'"),
    ]


def _timeline(replay: Replay, future: int, months: int) -> list[Spec]:
    """Each year's inflow above the slider, so that a drought is easy to find."""
    inflows = [inflow for inflow in replay.scenario.basin.inflows if not inflow.left_out]
    total_m3s = replay.total([inflow.name for inflow in inflows], "inflow_m3s")[future, : months // 12 * 12]
    volumes_bcm = yearly_bcm(total_m3s.reshape(-1, 12)).tolist()
    mean_bcm = sum(float(yearly_bcm(inflow.mean_m3s)) for inflow in inflows)
    first_year, step = replay.scenario.futures.first_year, 5 * math.ceil(len(volumes_bcm) / 30)
    years = [
        {
            "start": 12 * year,
            "year": str(first_year + year),
            "bar": round(_BAR_PX * volume_bcm / (max(volumes_bcm) or 1), 1),
            "color": DRY_YEAR if volume_bcm < DRY_SHARE * mean_bcm else USUAL_YEAR,
            "text": _("Inflow in {year}: {volume} BCM", year=first_year + year, volume=f"{volume_bcm:,.1f}"),
        }
        for year, volume_bcm in enumerate(volumes_bcm)
    ]

    def x(month: str) -> str:
        return f"{SLIDER_INSETS_PX[0]} + ({month}) * monthWidth"

    foot, start, now = "height - 15", x("datum.start"), x("month - 1")
    bar = {"x2": x("datum.start + 11"), "y2": f"{foot} - datum.bar", "fill": "datum.color", "tooltip": "datum.text"}
    label = {"type": "text", "align": "left", "baseline": "top", "dy": 3, "fontSize": 11, "color": QUIET}
    cursor = {"type": "rule", "color": INK, "strokeWidth": 2}
    return [
        _layer("years", years, {"type": "rect"}, x=start, y=foot, **bar),
        _layer("year_names", years[::step], label, x=start, y=foot, text="datum.year"),
        _layer("cursor", [{}], cursor, x=now, x2=now, y=foot, y2=f"{foot} - {_BAR_PX + 4}"),
    ]
