"""What the river map shows of one replay: rows for each layer, and the monthly series that they refer to."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from nile.basin.parts import Dam, District, Gauge, Inflow, Part, Reach
from nile.charts.map_space import MapSpace
from nile.charts.river_layout import WIDTH_PX, along, distances_px, river_layout, sea, upstream_of
from nile.language import _, named
from nile.simulation.replay import Replay
from nile.units import BCM, MCM, Booleans, Floats

SLOTS = ("\ue000", "\ue001", "\ue002", "\ue003")
"""Stand in a row's text for this month's values of its series. They belong to no language's letters."""
LONGEST_NAME_PX = 135
_LINE_PX = 13
_WIDEST_RIVER_PX = 11
_LONGEST_LAKE_PX, _WIDEST_LAKE_PX, _NARROWEST_LAKE_PX = 76, 32, 15
_LARGEST_DISTRICT_PX, _SMALLEST_DISTRICT_PX = 17, 4
_LETTER_PX = 6.3
_LAKE_SHARES = np.linspace(0.03, 0.97, 18)
_MAIN_DISTRICT_SHARE = 0.05


def onward_flows_m3s(replay: Replay, future: int) -> dict[str, Floats]:
    """By part and month: what it passes to the one that it flows into."""
    basin, flows_m3s = replay.scenario.basin, {}
    arriving_m3s = np.zeros((len(basin.river) + 1, replay.scenario.futures.months))
    for index, part in enumerate(basin.river):
        if part.left_out or part.kind == "gauge":
            flow_m3s = arriving_m3s[index]
        elif part.kind == "inflow":
            flow_m3s = arriving_m3s[index] + replay.series[f"{part.name}_inflow_m3s"][future]
        elif part.kind == "district":
            flow_m3s = (arriving_m3s[index] - replay.series[f"{part.name}_supply_m3s"][future]).clip(0)
        elif part.kind == "dam":
            flow_m3s = replay.series[f"{part.name}_release_m3s"][future]
        else:
            flow_m3s = np.append(basin.first_arrival_m3s(part), replay.series[f"{part.name}_transit_m3s"][future, :-1])
        flows_m3s[part.name] = flow_m3s
        arriving_m3s[basin.network.target[index]] += flow_m3s
    return flows_m3s


def river_scale(replay: Replay) -> float:
    """A river's width in pixels over the root of its flow. It is the same in all months, futures and policies."""
    basin = replay.scenario.basin
    return _WIDEST_RIVER_PX / float(max(basin.network.natural_m3s(part).max() for part in basin.river) or 1) ** 0.5


class _Circle(NamedTuple):
    """A district's symbol."""

    centre: Floats
    radius_px: float
    shortage_series: int


class MapContent:
    """A row's `values` are places in `series`. The first one drives its picture, and all can appear in its `text`."""

    def __init__(self, replay: Replay, future: int) -> None:
        self.rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self.series: list[list[float]] = []
        self._replay, self._future, self._basin = replay, future, replay.scenario.basin
        self._layout = river_layout(self._basin)
        self.height_px = self._layout.height_px
        self._space = MapSpace(WIDTH_PX, self.height_px)
        self._add_water()
        self._add_parts()

    def _monthly(self, part: Part, quantity: str) -> Floats:
        return self._replay.series[f"{part.name}_{quantity}"][self._future]

    def _add_series(self, values: Floats | Booleans, decimals: int = 0) -> int:
        """Gives its place in `series`."""
        rounded = values.astype(float).round(decimals)
        self.series.append((rounded if decimals else rounded.astype(int)).tolist())
        return len(self.series) - 1

    def _add(self, layer: str, point: Floats, **fields: Any) -> None:
        self.rows[layer].append({"x": round(float(point[0]), 1), "y": round(float(point[1]), 1)} | fields)

    def _add_path(self, layer: str, path: Floats, **fields: Any) -> None:
        x, y = path.round(1).T.tolist()
        self.rows[layer].append({"x": x, "y": y} | fields)

    def _add_stream(self, part: Part, path: Floats, flow_m3s: Floats, text: str) -> None:
        self._add_path("rivers", path, part=part.name, values=[self._add_series(flow_m3s)], text=text)
        usual_m3s = self._basin.network.natural_m3s(part).mean()
        self._space.add_water(path, 2 + river_scale(self._replay) * usual_m3s**0.5)

    def _add_water(self) -> None:
        flows_m3s, layout = onward_flows_m3s(self._replay, self._future), self._layout
        self._add_path("sea", sea(layout))
        for part in self._basin.river:
            text = _("Below {place}: {flow} m³/s", place=part.label, flow=SLOTS[0])
            if part is self._basin.river[-1]:
                text = _("To the sea: {flow} m³/s", flow=SLOTS[0])
            elif isinstance(part, Inflow):
                text = _("With {river}: {flow} m³/s", river=part.label, flow=SLOTS[0])
            self._add_stream(part, layout.onward[part.name], flows_m3s[part.name], text)
            if part.name in layout.aside and not part.left_out:
                flow_m3s = self._monthly(part, "spillway_m3s" if isinstance(part, Dam) else "inflow_m3s")
                text = _("{place}: {flow} m³/s", place=_side_name(part), flow=SLOTS[0])
                self._add_stream(part, layout.aside[part.name], flow_m3s, text)

    def _add_parts(self) -> None:
        """Symbols get their room before names, and the larger before the smaller."""
        basin, layout = self._basin, self._layout
        dams = sorted(basin.dams, key=lambda dam: -dam.capacity_mcm)
        levels = [self._add_dam(dam) for dam in dams]
        gauges = [(part, self._add_gauge(part)) for part in basin.parts if isinstance(part, Gauge)]
        districts = sorted(basin.districts, key=lambda district: -sum(district.demand_mcm))
        circles = [self._add_district(district) for district in districts]
        for reach in basin.reaches:
            self._add_reach(reach)

        for dam, level in zip(dams, levels, strict=True):
            note = {"text": _("{level} m", level=SLOTS[0]), "values": [level], "alarm": False}
            self._add_name("dam", dam.label, layout.onward[dam.name][:1], 10, [note])
        for gauge, notes in gauges:
            self._add_name("gauge", gauge.label, layout.onward[gauge.name][:1], 8, notes)
        main = _main_districts(districts)
        for district, circle in zip(districts, circles, strict=True):
            if district.name in main:
                short = _("{percent}% short", percent=SLOTS[0])
                note = {"text": short, "values": [circle.shortage_series], "alarm": True}
                self._add_name("district", district.label, circle.centre[None], circle.radius_px + 4, [note])
        self._add_river_names()
        for district, circle in zip(districts, circles, strict=True):
            if district.name not in main:
                self._add_name("minor", district.label, circle.centre[None], circle.radius_px + 3, needed=False)

    def _add_river_names(self) -> None:
        basin, layout = self._basin, self._layout
        for part in basin.river:
            if part.left_out:
                self._add_name("absent", _("{part} is left out", part=part.label), layout.onward[part.name][:1], 8)
            elif part.name in layout.aside:
                path = layout.aside[part.name]
                shares = [1] if isinstance(part, Dam) else [0.4, 0.25, 0.55, 0.1, 0.7, 0]
                anchors = along(path, distances_px(path)[-1] * np.array(shares))
                needed = isinstance(part, Dam) or part in basin.main_inflows
                self._add_name("river", _side_name(part), anchors, 8, needed=needed)
        self._add_name("river", _("To the sea"), layout.mouth[None] - [0, 8], 12)

    def _add_dam(self, dam: Dam) -> int:
        """Gives the series of its level."""
        size = dam.capacity_mcm / max(each.capacity_mcm for each in self._basin.dams)
        valley = upstream_of(dam, self._basin, self._layout)
        length_px = min(_LONGEST_LAKE_PX * max(0.3, size**0.3), 0.7 * distances_px(valley)[-1])
        spine = along(valley, length_px * _LAKE_SHARES)
        widths_px = max(_NARROWEST_LAKE_PX, _WIDEST_LAKE_PX * size**0.25) * np.sin(np.pi * _LAKE_SHARES**0.7) ** 0.8
        storage_m3, level_m = self._monthly(dam, "storage_m3"), self._monthly(dam, "level_m")
        values = [
            self._add_series(storage_m3 / BCM, 3 if dam.capacity_mcm < 1000 else 1),
            self._add_series(level_m, 1),
            self._add_series(self._monthly(dam, "release_m3s")),
            self._add_series(self._monthly(dam, "power_mw")),
        ]
        lines = [
            _name_and_country(dam),
            _("Level: {level} m", level=SLOTS[1]),
            _("Stored: {stored} of {capacity} BCM", stored=SLOTS[0], capacity=f"{dam.capacity_mcm / 1000:,.4g}"),
            _("Release: {flow} m³/s", flow=SLOTS[2]),
            *([_("Power: {power} MW", power=SLOTS[3])] if dam.plant else []),
        ]
        hover = {"part": dam.name, "values": values, "text": "\n".join(lines)}
        self._add_path("lakes", spine, width=widths_px.round(1).tolist(), full=dam.capacity_mcm * MCM / BCM, **hover)
        east_px, south_px = spine[3] - valley[0]
        self._add("dams", valley[0], angle=round(float(np.degrees(np.arctan2(south_px, east_px))) + 90), **hover)
        self._space.add_water(spine, widths_px)
        self._space.take(valley[0], np.array([12, 12]))
        return values[1]

    def _add_gauge(self, gauge: Gauge) -> list[dict[str, Any]]:
        """Gives the notes that can stand under its name."""
        flow_m3s, point = self._monthly(gauge, "flow_m3s"), self._layout.onward[gauge.name][0]
        flood = flow_m3s > (np.inf if gauge.flood_flow_m3s is None else gauge.flood_flow_m3s)
        low = ~flood & (flow_m3s < gauge.least_flow_m3s - 0.5)
        text = "\n".join([_name_and_country(gauge), _("Flow: {flow} m³/s", flow=SLOTS[1])])
        values = [self._add_series(flood | low), self._add_series(flow_m3s)]
        self._add("gauges", point, part=gauge.name, values=values, text=text)
        self._space.take(point, np.array([10, 10]))
        alarms = ((_("Flood"), flood), (_("Low flow"), low))
        return [{"text": words, "values": [self._add_series(months)], "alarm": True} for words, months in alarms]

    def _add_district(self, district: District) -> _Circle:
        size = sum(district.demand_mcm) / (max(sum(each.demand_mcm) for each in self._basin.districts) or 1)
        radius_px = round(max(_SMALLEST_DISTRICT_PX, _LARGEST_DISTRICT_PX * size**0.5), 1)
        intake = self._layout.onward[district.name][:1]
        spot = self._space.best_spot(intake, np.full(2, 1.7 * radius_px), (5, 8, 12, 17))
        self._space.take(spot.centre, np.full(2, 2 * radius_px))
        demand_m3s, deficit_m3s = self._monthly(district, "demand_m3s"), self._monthly(district, "deficit_m3s")
        short = self._add_series(100 * deficit_m3s / np.maximum(demand_m3s, 1e-9))
        lines = [
            _name_and_country(district),
            _("Asks for {flow} m³/s", flow=SLOTS[1]),
            _("{percent}% short", percent=SLOTS[0]),
        ]
        hover = {"part": district.name, "values": [short, self._add_series(demand_m3s)], "text": "\n".join(lines)}
        self._add("districts", spot.centre, radius=radius_px, **hover)
        self._add_path("canals", np.array([intake[0], spot.centre]))
        return _Circle(spot.centre, radius_px, short)

    def _add_reach(self, reach: Reach) -> None:
        lines = [named(reach.label), _("Loses {flow} m³/s, and delays the rest by a month", flow=SLOTS[0])]
        values = [self._add_series(self._monthly(reach, "loss_m3s"))]
        self._add("reaches", self._layout.onward[reach.name][0], values=values, text="\n".join(lines))

    def _add_name(
        self,
        kind: str,
        label: str,
        anchors: Floats,
        gap_px: float,
        notes: list[dict[str, Any]] | None = None,
        needed: bool = True,
    ) -> None:
        """Notes share the line below it. A name that is not needed is left to the hover unless it has room nearby."""
        name = named(label)
        name_letters = len(name) + 1 if kind == "dam" else len(name)  # bold is wider
        letters = max([name_letters, *(len(note["text"]) + 2 for note in notes or ())])
        size_px = np.array([min(LONGEST_NAME_PX, _LETTER_PX * letters), _LINE_PX * (2 if notes else 1) + 1])
        further_px = (0, 5, 12, 20, 30, 42, 56) if needed else (0, 4)
        gaps_px = tuple(gap_px + each for each in further_px)
        spot = self._space.best_spot(anchors, size_px, gaps_px, keep_apart=kind == "river")
        if not (needed or spot.is_clear):
            return
        self._space.take(spot.centre, size_px)
        corner = spot.centre - size_px / 2
        nearest = spot.anchor.clip(corner, corner + size_px)
        # Text keeps to the side of its box that is nearest to what it names, whatever its true length.
        side = int(np.sign(spot.centre[0] - spot.anchor[0])) if nearest[0] != spot.anchor[0] else 0
        start = np.array([spot.centre[0] - side * size_px[0] / 2, corner[1] + _LINE_PX / 2 + 1])
        align = {-1: "right", 0: "center", 1: "left"}[side]
        self._add("names", start, text=name, kind=kind, align=align)
        for note in notes or ():
            self._add("notes", start + np.array([0, _LINE_PX]), align=align, **note)
        if spot.gap_px > gap_px + 4:
            last_line_px = start[1] + _LINE_PX if kind == "dam" else start[1]  # other notes come and go
            end = np.array([start[0] - 3 * side, spot.anchor[1].clip(start[1], last_line_px)]) if side else nearest
            self._add_path("leaders", np.array([spot.anchor, end]))
            self._space.add_water(np.linspace(spot.anchor, end, 8), 2)  # no later name may cover it either


def _main_districts(largest_first: list[District]) -> set[str]:
    """The names of each country's largest, and of all with a good share of the demand."""
    least_mcm = _MAIN_DISTRICT_SHARE * sum(sum(each.demand_mcm) for each in largest_first)
    largest = {each.country: each.name for each in reversed(largest_first)}
    return {*largest.values(), *(each.name for each in largest_first if sum(each.demand_mcm) >= least_mcm)}


def _name_and_country(part: Dam | District | Gauge) -> str:
    return _("{part} ({country})", part=part.label, country=part.country)


def _side_name(part: Part) -> str:
    """Of an inflow's headwater, or a dam's spillway."""
    if isinstance(part, Dam) and part.spillway:
        return part.spillway.title or _("Spillway of {dam}", dam=part.label)
    return part.label
