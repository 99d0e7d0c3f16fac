"""Where a river's parts are drawn, in pixels: at their places, or else one above the other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nile.basin.parts import Dam, Inflow
from nile.basin.schema import Basin
from nile.units import Floats

WIDTH_PX = 380
_MAP_HEIGHT_PX = 640
_EDGE_PX = 24
_ROW_PX = 36
_LANE_PX = 70
_STUB_PX = 30


@dataclass
class Layout:
    """Each path is by the name of its part, and has one row of x and y for each point."""

    width_px: float
    height_px: float
    onward: dict[str, Floats] = field(default_factory=dict)
    """From the part to the one that it flows into."""
    aside: dict[str, Floats] = field(default_factory=dict)
    """An inflow's headwater, or a dam's side spillway, in the direction of flow."""


def has_map(basin: Basin) -> bool:
    """Whether most parts have a place. The others are drawn at the nearest one downstream."""
    places = [part.place for part in basin.river if part.place]
    return len(set(places)) > 1 and 2 * len(places) > len(basin.river)


def river_layout(basin: Basin) -> Layout:
    layout = _map(basin) if has_map(basin) else _schematic(basin)
    for part in basin.river:
        stub = layout.onward[part.name][0] - [[_STUB_PX, 0], [0, 0]]
        if isinstance(part, Inflow) and not has_map(basin) and basin.network.feeders(part):
            layout.aside[part.name] = stub
        elif isinstance(part, Dam) and part.spillway:
            layout.aside.setdefault(part.name, stub[::-1])
    return layout


def _map(basin: Basin) -> Layout:
    river, targets = basin.river, basin.network.target
    places = [next(part.place for part in reversed(river) if part.place)] * (len(river) + 1)
    for index in reversed(range(len(river))):
        places[index] = river[index].place or places[targets[index]]
    onward, aside = {}, {}
    for part, place, target in zip(river, places, targets, strict=False):
        onward[part.name] = [place, *part.course, *([places[target]] if target < len(river) else [])]
        if isinstance(part, Inflow) and part.headwater:
            aside[part.name] = [*part.headwater, place]
        elif isinstance(part, Dam) and part.spillway and part.spillway.course:
            # A spillway leaves the lake, which may be far from the dam.
            course = part.spillway.course
            aside[part.name] = list(course) if len(course) > 1 else [place, *course]
    degrees = np.vstack([*onward.values(), *aside.values()])[:, ::-1]
    squeeze = np.array([np.cos(np.radians(degrees[:, 1].mean())), 1])
    spans = np.ptp(degrees, axis=0) * squeeze
    px_per_degree = 1 / (spans / (np.array([WIDTH_PX, _MAP_HEIGHT_PX]) - 2 * _EDGE_PX)).max()

    def projected(path: Sequence[tuple[float, float]]) -> Floats:
        return (np.array(path)[:, ::-1] - degrees.min(axis=0)) * squeeze * px_per_degree + _EDGE_PX

    width_px, height_px = spans * px_per_degree + 2 * _EDGE_PX
    return Layout(
        width_px,
        height_px,
        {name: projected(path) for name, path in onward.items()},
        {name: projected(path) for name, path in aside.items()},
    )


def _lanes(basin: Basin) -> list[int]:
    """By part, and then the sea: 0 on the main stem, and for a tributary the first lane that is free beside it."""
    river, network = basin.river, basin.network
    lanes, taken = [0] * (len(river) + 1), set()
    for index in reversed(range(len(river))):
        target = network.target[index]
        if target == len(river) or network.feeders(river[target])[0] is river[index]:
            lanes[index] = lanes[target]
            continue
        source = river[index]
        while feeders := network.feeders(source):
            source = feeders[0]
        rows = range(network.index[source.name], target)
        lanes[index] = next(lane for lane in range(1, len(lanes)) if all((lane, row) not in taken for row in rows))
        taken |= {(lanes[index], row) for row in rows}
    return lanes


def _schematic(basin: Basin) -> Layout:
    lanes = _lanes(basin)
    lane_px = min(_LANE_PX, (WIDTH_PX - _STUB_PX - 2 * _EDGE_PX) / max(1, *lanes))
    layout = Layout(_STUB_PX + lane_px * max(lanes) + 2 * _EDGE_PX, _ROW_PX * len(basin.river) + 2 * _EDGE_PX)
    for row, (part, target) in enumerate(zip(basin.river, basin.network.target, strict=True)):
        path = np.array([(lanes[row], row), (lanes[row], target - 0.8), (lanes[target], target)])
        layout.onward[part.name] = path * [lane_px, _ROW_PX] + [_EDGE_PX + _STUB_PX, _EDGE_PX]
    return layout


def spread(wanted_px: Floats, sizes_px: Floats, height_px: float) -> Floats:
    """Heights for labels of these sizes: in the order of the wanted ones and near them, with no overlap."""
    order = np.argsort(wanted_px, kind="stable")
    packed_px = np.cumsum(sizes_px[order]) - sizes_px[order] / 2
    # Labels do not overlap if the free room below them never shrinks from one to the next.
    room_px = wanted_px[order] - packed_px
    evened_px = (np.maximum.accumulate(room_px) + np.minimum.accumulate(room_px[::-1])[::-1]) / 2
    return (packed_px + evened_px.clip(0, height_px - sizes_px.sum()))[np.argsort(order)]
