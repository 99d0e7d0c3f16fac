"""Room on a map for symbols and names, so that they cover neither the river nor each other."""

from dataclasses import dataclass

import numpy as np

from nile.units import Floats

_ANGLES = np.radians(np.arange(0, 360, 22.5))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# Costs are in pixels of distance from what is named.
_WATER_COST, _OVERLAP_COST, _CROSSING_COST, _NOT_BESIDE_COST, _CROWDING_COST = 25, 1000, 20, 3, 1.5
_CROWDED_PX = 14


@dataclass(frozen=True)
class Spot:
    """Where a box goes. It is clear if it covers nothing."""

    centre: Floats
    anchor: Floats
    gap_px: float
    is_clear: bool


class MapSpace:
    def __init__(self, width_px: float, height_px: float) -> None:
        self._size_px = np.array([width_px, height_px])
        self._water, self._water_radii_px = np.empty((0, 2)), np.empty(0)
        self._centres, self._sizes_px = np.empty((0, 2)), np.empty((0, 2))

    def add_water(self, points: Floats, width_px: float | Floats) -> None:
        radii_px = np.broadcast_to(width_px, len(points)) / 2
        self._water = np.vstack([self._water, points])
        self._water_radii_px = np.append(self._water_radii_px, radii_px)

    def take(self, centre: Floats, size_px: Floats) -> None:
        """Marks a box as occupied."""
        self._centres, self._sizes_px = np.vstack([self._centres, centre]), np.vstack([self._sizes_px, size_px])

    def best_spot(self, anchors: Floats, size_px: Floats, gaps_px: tuple[float, ...], keep_apart: bool = False) -> Spot:
        """For a box that stands one of these gaps from one of the anchors. Earlier anchors are preferred.

        `keep_apart` leaves room around it too, as a river's name has no symbol to show whose it is.
        """
        ranks, gaps, sides = np.indices((len(anchors), len(gaps_px), len(_DIRECTIONS))).reshape(3, -1)
        directions, distances_px = _DIRECTIONS[sides], np.array(gaps_px)[gaps]
        to_centre_px = (1.5 * directions).clip(-1, 1) * size_px / 2
        centres = anchors[ranks] + directions * distances_px[:, None] + to_centre_px

        water, water_sizes_px = self._water, 2 * self._water_radii_px[:, None]
        outside = (np.abs(centres - self._size_px / 2) > (self._size_px - size_px) / 2).any(axis=1)
        claimed_px = size_px + _CROWDED_PX / 2 if keep_apart else size_px
        overlaps = _overlaps(centres, self._centres, self._sizes_px + claimed_px) + np.where(outside, 2, 0)
        on_water = _overlaps(centres, water, water_sizes_px + size_px)
        covering = _OVERLAP_COST * overlaps + _WATER_COST * on_water
        costs = covering + distances_px + ranks + _NOT_BESIDE_COST * np.abs(directions[:, 1])
        has_leader = distances_px > gaps_px[0]
        for share in (0.4, 0.6, 0.8):  # of the line that leads to it
            on_line = anchors[ranks] + share * directions * distances_px[:, None]
            costs += np.where(has_leader, _CROSSING_COST * _overlaps(on_line, self._centres, self._sizes_px), 0)
        if keep_apart:
            costs += _CROWDING_COST * _overlaps(centres, water, size_px[None] + 2 * _CROWDED_PX)
        best = np.argmin(costs)
        return Spot(centres[best], anchors[ranks[best]], distances_px[best], not covering[best])


def _overlaps(points: Floats, centres: Floats, sizes_px: Floats) -> Floats:
    """For each point, how many of these boxes hold it."""
    across, down = (np.abs(points[:, None, at] - centres[:, at]) < sizes_px[:, at] / 2 for at in (0, 1))
    return (across & down).sum(axis=1)
