"""Where a river is drawn, in pixels from the top left: at its places, or else as a tree with the sea at the top."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nile.basin.parts import Dam, Inflow, Part
from nile.basin.schema import Basin
from nile.units import Floats

WIDTH_PX = 356
"""What a phone has."""
_HEIGHT_PX = 540
_SIDE_PX, _TOP_PX, _BOTTOM_PX = 52, 28, 32
_MOST_WIDENING = 1.4
"""Of a long and narrow basin, so that its tributaries stand apart."""
_STEP_PX = 6
_LEAST_ROW_PX, _LANE_PX, _LABEL_ROOM_PX = 16, 120, 105
_SIDE_STREAM_PX = np.array([(-46, 26), (-20, 18), (0, 0)])
_SPILLWAY_PX = np.array([(0, 26), (-24, 24), (-48, 12)])


@dataclass
class Layout:
    """Each path is by the name of its part, runs with the flow, and has one row of x and y for each point."""

    height_px: float
    onward: dict[str, Floats] = field(default_factory=dict)
    """From the part to the one that it flows into."""
    aside: dict[str, Floats] = field(default_factory=dict)
    """An inflow's headwater, or a dam's side spillway."""

    @property
    def mouth(self) -> Floats:
        return list(self.onward.values())[-1][-1]

    @property
    def points(self) -> Floats:
        return np.vstack([*self.onward.values(), *self.aside.values()])


def has_map(basin: Basin) -> bool:
    """Whether most parts have a place. The others are drawn at the nearest one downstream."""
    places = [part.place for part in basin.river if part.place]
    return len(set(places)) > 1 and 2 * len(places) > len(basin.river)


def river_layout(basin: Basin) -> Layout:
    bends = _geographic(basin) if has_map(basin) else _schematic(basin)
    layout = Layout(bends.height_px)
    for part, target in zip(basin.river, basin.network.target, strict=True):
        path, feeders = bends.onward[part.name], basin.network.feeders(part)
        above = bends.onward[feeders[0].name][:-1] if feeders else bends.aside.get(part.name, path[:1])[:-1]
        below = bends.onward[basin.river[target].name][1:] if target < len(basin.river) else path[:0]
        layout.onward[part.name] = _smooth(path, above[-1:], below[:1])
        if isinstance(part, Dam) and part.spillway:
            layout.aside[part.name] = _smooth(bends.aside.get(part.name, path[0] + _SPILLWAY_PX), path[:0], path[:0])
        elif part.name in bends.aside:
            layout.aside[part.name] = _smooth(bends.aside[part.name], path[:0], path[1:2])
    return layout


def _geographic(basin: Basin) -> Layout:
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
    middle = (degrees.min(axis=0) + degrees.max(axis=0)) / 2
    east_and_south = np.array([np.cos(np.radians(middle[1])), -1])
    room_px = np.array([WIDTH_PX - 2 * _SIDE_PX, _HEIGHT_PX - _TOP_PX - _BOTTOM_PX])
    fitting = room_px / np.maximum(np.ptp(degrees * east_and_south, axis=0), 1e-9)
    px_per_degree = np.minimum(fitting, _MOST_WIDENING * fitting.min()) * east_and_south

    def projected(path: Sequence[tuple[float, float]]) -> Floats:
        return (np.array(path)[:, ::-1] - middle) * px_per_degree + room_px / 2 + [_SIDE_PX, _TOP_PX]

    return Layout(
        _HEIGHT_PX,
        {name: projected(path) for name, path in onward.items()},
        {name: projected(path) for name, path in aside.items()},
    )


def _lanes_and_rows(basin: Basin) -> dict[str, tuple[int, float]]:
    """By part: 0 on the main stem or else its tributary's lane, and how far it lies from the sea."""
    found, lanes = {}, 0
    waiting: list[tuple[Part, int | None, float]] = [(basin.river[-1], 0, 1.8)]
    while waiting:
        part, lane, row = waiting.pop()
        if lane is None:
            lanes += 1
            lane = lanes
        found[part.name] = lane, row
        above = row + (2.2 if isinstance(part, Dam) else 1)  # room for the lake
        # The main stem is walked first, so that no tributary crosses one that joins further up.
        for rank, feeder in reversed(list(enumerate(basin.network.feeders(part)))):
            waiting.append((feeder, lane, above) if rank == 0 else (feeder, None, above + 0.4))
    return found


def _schematic(basin: Basin) -> Layout:
    river, grid = basin.river, _lanes_and_rows(basin)
    lanes, rows = np.max(list(grid.values()), axis=0) + np.array([0, 1])
    row_px = max(_LEAST_ROW_PX, (_HEIGHT_PX - _TOP_PX - _BOTTOM_PX) / rows)
    lane_px = min(_LANE_PX, (WIDTH_PX - 2 * _LABEL_ROOM_PX) / max(1, lanes))

    def point(lane: float, row: float) -> Floats:
        meander_px = 9 * np.sin(row * row_px / 38 + 2 * lane)
        return np.array([WIDTH_PX / 2 + (lane - lanes / 2) * lane_px + meander_px, _TOP_PX + row * row_px])

    layout = Layout(_TOP_PX + rows * row_px + _BOTTOM_PX)
    for part, target in zip(river, basin.network.target, strict=True):
        lane, row = grid[part.name]
        end_lane, end_row = grid[river[target].name] if target < len(river) else (0, 0)
        bend = point(lane - 0.25 * (lane - end_lane), (row + end_row) / 2)
        layout.onward[part.name] = np.array([point(lane, row), bend, point(end_lane, end_row)])
        if isinstance(part, Inflow) and basin.network.feeders(part):
            layout.aside[part.name] = point(lane, row) + _SIDE_STREAM_PX
        elif isinstance(part, Inflow):
            layout.aside[part.name] = np.array([point(lane, row + 1), point(lane, row)])
    return layout


def _smooth(bends: Floats, before: Floats, after: Floats) -> Floats:
    """A curve through the bends that runs on smoothly from a point before them to one after, if there are such."""
    points = np.vstack([before if len(before) else bends[:1], bends, after if len(after) else bends[-1:]])
    chords = np.diff(points, axis=0)
    lengths_px = np.hypot(*chords.T)
    directions = chords / np.maximum(lengths_px, 1e-9)[:, None]
    tangents = (directions[:-1] + directions[1:]) / 2
    pieces = [bends[:1]]  # each further one is a cubic Hermite curve
    for at, length_px in enumerate(lengths_px[1:-1]):
        t = np.linspace(0, 1, 2 + int(length_px / _STEP_PX))[1:, None]
        straight = bends[at] + t * t * (3 - 2 * t) * chords[at + 1]
        pieces.append(straight + length_px * t * (1 - t) * ((1 - t) * tangents[at] - t * tangents[at + 1]))
    return np.vstack(pieces)


def distances_px(path: Floats) -> Floats:
    """Of each point from the path's start, along the path."""
    return np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])


def along(path: Floats, wanted_px: Floats) -> Floats:
    """The points at these distances from the path's start."""
    return np.column_stack([np.interp(wanted_px, distances_px(path), values) for values in path.T])


def upstream_of(dam: Dam, basin: Basin, layout: Layout) -> Floats:
    """The main stem from a dam up to the next dam or the source, where its lake can lie."""
    pieces = [layout.onward[dam.name][:1]]
    part: Part = dam
    while feeders := basin.network.feeders(part):
        part = feeders[0]
        pieces.append(layout.onward[part.name][::-1])
        if isinstance(part, Dam):
            break
    if isinstance(part, Inflow) and part.name in layout.aside:
        pieces.append(layout.aside[part.name][::-1])
    path = np.vstack(pieces)
    return path if distances_px(path)[-1] > _STEP_PX else path[0] + np.array([(0, 0), (0, 4 * _STEP_PX)])


def sea(layout: Layout) -> Floats:
    """The outline of the sea on the side where the river ends. It has no points if the river ends inland."""
    size_px, points = np.array([WIDTH_PX, layout.height_px]), layout.points
    for axis, outward in ((1, -1), (1, 1), (0, -1), (0, 1)):
        if (outward * (points[:, axis] - layout.mouth[axis])).max() > _STEP_PX:
            continue
        shore_px = np.linspace(-size_px[1 - axis], 2 * size_px[1 - axis], 120)
        # The river has built its mouth out into the sea.
        bay_px = 9 * (1 - np.exp(-(((shore_px - layout.mouth[1 - axis]) / 32) ** 2))) + 2
        far_px = size_px[axis] if outward > 0 else 0
        across_px = [far_px, *(layout.mouth[axis] - outward * bay_px), far_px]
        outline = np.column_stack([[shore_px[0], *shore_px, shore_px[-1]], across_px])
        return outline if axis else outline[:, ::-1]
    return np.empty((0, 2))
