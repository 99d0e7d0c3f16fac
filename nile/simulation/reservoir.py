"""One reservoir over one month, in closed form.

The net inflow is piecewise linear in the storage, so the storage follows one exponential from each bend to the next.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nile.basin.arrays import Records
from nile.compiled import exp, inlined


class Piece(NamedTuple):
    """The fields of `arrays.PIECE`, in their order."""

    bottom_m3: float
    top_m3: float
    level_m: float
    level_slope: float
    area_m2: float
    area_slope: float
    min_m3s: float
    min_slope: float
    max_m3s: float
    max_slope: float
    min_inverse_slope: float
    max_inverse_slope: float
    spillway_m3s: float
    spillway_slope: float


@inlined
def piece_at(columns: Any, lane: int) -> Piece:
    """From a dam's copy of each lane's piece, which lets all lanes be worked on at once."""
    return Piece(
        *(columns[0, lane], columns[1, lane], columns[2, lane], columns[3, lane], columns[4, lane]),
        *(columns[5, lane], columns[6, lane], columns[7, lane], columns[8, lane], columns[9, lane]),
        *(columns[10, lane], columns[11, lane], columns[12, lane], columns[13, lane]),
    )


@inlined
def level_m(piece: Any, storage_m3: float) -> float:
    return piece.level_m + piece.level_slope * (storage_m3 - piece.bottom_m3)


@inlined
def area_m2(piece: Any, storage_m3: float) -> float:
    return piece.area_m2 + piece.area_slope * (storage_m3 - piece.bottom_m3)


@inlined
def spillway_m3s(piece: Any, storage_m3: float) -> float:
    return piece.spillway_m3s + piece.spillway_slope * (storage_m3 - piece.bottom_m3)


@inlined
def _net_inflow_m3s(piece: Any, storage_m3: float, inflow_m3s: float, request_m3s: float, loss_ms: float) -> float:
    depth_m3 = storage_m3 - piece.bottom_m3
    least_m3s = piece.min_m3s + piece.min_slope * depth_m3
    most_m3s = piece.max_m3s + piece.max_slope * depth_m3
    lost_m3s = loss_ms * area_m2(piece, storage_m3) + spillway_m3s(piece, storage_m3)
    return inflow_m3s - min(most_m3s, max(least_m3s, request_m3s)) - lost_m3s


@inlined
def _next_bend_m3(piece: Any, storage_m3: float, request_m3s: float, rising: bool) -> float:
    """The end of the piece, or the nearest storage before it at which a limit crosses the request."""
    at_min_m3 = piece.bottom_m3 + (request_m3s - piece.min_m3s) * piece.min_inverse_slope
    at_max_m3 = piece.bottom_m3 + (request_m3s - piece.max_m3s) * piece.max_inverse_slope
    above_m3 = min(piece.top_m3, at_min_m3 if at_min_m3 > storage_m3 else piece.top_m3)
    above_m3 = min(above_m3, at_max_m3 if at_max_m3 > storage_m3 else above_m3)
    below_m3 = max(piece.bottom_m3, at_min_m3 if at_min_m3 < storage_m3 else piece.bottom_m3)
    below_m3 = max(below_m3, at_max_m3 if at_max_m3 < storage_m3 else below_m3)
    return above_m3 if rising else below_m3


@inlined
def _is_out_of_reach(distance_m3: float, start_m3s: float, end_m3s: float, seconds: float) -> bool:
    """A quick test, which some bends pass although the month does not reach them."""
    return (start_m3s * end_m3s <= 0) | (abs(distance_m3) >= max(abs(start_m3s), abs(end_m3s)) * seconds)


@inlined
def look_ahead(
    piece: Any, storage_m3: float, inflow_m3s: float, request_m3s: float, loss_ms: float, seconds: float
) -> tuple[float, float, bool]:
    """The net inflow, its change per m³, and whether the month may reach a bend. It has no branches."""
    net_m3s = _net_inflow_m3s(piece, storage_m3, inflow_m3s, request_m3s, loss_ms)
    end_m3 = _next_bend_m3(piece, storage_m3, request_m3s, net_m3s > 0)
    end_m3s, distance_m3 = _net_inflow_m3s(piece, end_m3, inflow_m3s, request_m3s, loss_ms), end_m3 - storage_m3
    stays = (distance_m3 != 0) & _is_out_of_reach(distance_m3, net_m3s, end_m3s, seconds)
    return net_m3s, (end_m3s - net_m3s) / (distance_m3 if stays else 1e30), not stays


@inlined
def _crossing(distance_m3: float, start_m3s: float, end_m3s: float) -> tuple[float, float]:
    """Seconds to the next bend, and the integral over them of the storage's change, in m³·s."""
    inverse_sum = 1 / (start_m3s + end_m3s)
    z = (end_m3s - start_m3s) * inverse_sum
    z2 = z * z
    if z2 < 0.02:
        z4 = z2 * z2  # (atanh(z) / z - 1) / z², as a series
        tail = (1 / 3 + z2 * (1 / 5)) + z4 * ((1 / 7 + z2 * (1 / 9)) + z4 * (1 / 11 + z2 * (1 / 13)))
    else:
        tail = (math.log(end_m3s / start_m3s) - 2 * z) / (2 * z * z2)
    half_seconds = distance_m3 * inverse_sum
    return 2 * half_seconds * (1 + z2 * tail), distance_m3 * half_seconds * (1 + (z2 - z) * tail)


@inlined
def drift(start_m3s: float, rate_per_s: float, seconds: float) -> tuple[float, float]:
    """The storage's change in a time too short to reach the next bend, and that change's integral."""
    x = rate_per_s * seconds
    small = abs(x) < 0.01
    series = 1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))
    exact = (exp(x) - 1 - x) / (1.0 if small else x * x)
    phi = series if small else exact
    return start_m3s * seconds * (1 + x * phi), start_m3s * seconds * seconds * phi


@inlined
def cross_bends(
    pieces: Records,
    dam: Any,
    index: int,
    storage_m3: float,
    inflow_m3s: float,
    request_m3s: float,
    loss_ms: float,
    seconds: float,
) -> tuple[int, float, float, float, float, float, float]:
    """Go from a storage in piece `index` to the last bend that the month reaches. `drift` does the rest.

    Returns the piece and the storage there, the net inflow, its change per m³, the seconds left, and the m³ that
    have evaporated and that have left by the side spillway on the way.
    """
    piece = pieces[np.uintp(index)]
    net_m3s = _net_inflow_m3s(piece, storage_m3, inflow_m3s, request_m3s, loss_ms)
    rising = net_m3s > 0
    evaporated_m3 = spilled_m3 = 0.0
    while True:
        evaporation_m3s = loss_ms * area_m2(piece, storage_m3)
        if storage_m3 == (piece.top_m3 if rising else piece.bottom_m3):
            if index == (dam.last_piece if rising else dam.first_piece):
                if rising:  # a full reservoir spills
                    return index, storage_m3, 0.0, 0.0, seconds, evaporated_m3, spilled_m3
                # From an empty one, no more evaporates than flows in.
                evaporated_m3 += min(evaporation_m3s, inflow_m3s) * seconds
                return index, storage_m3, 0.0, 0.0, 0.0, evaporated_m3, spilled_m3
            index += 1 if rising else -1
            piece = pieces[np.uintp(index)]
        end_m3 = piece.top_m3 if rising else piece.bottom_m3
        if piece.min_inverse_slope != 0 or piece.max_inverse_slope != 0:
            end_m3 = _next_bend_m3(piece, storage_m3, request_m3s, rising)
        end_m3s = _net_inflow_m3s(piece, end_m3, inflow_m3s, request_m3s, loss_ms)
        distance_m3 = end_m3 - storage_m3
        if _is_out_of_reach(distance_m3, net_m3s, end_m3s, seconds):
            break
        taken_s, integral_m3s = _crossing(distance_m3, net_m3s, end_m3s)
        if taken_s >= seconds:
            break
        evaporated_m3 += evaporation_m3s * taken_s + loss_ms * piece.area_slope * integral_m3s
        spilled_m3 += spillway_m3s(piece, storage_m3) * taken_s + piece.spillway_slope * integral_m3s
        storage_m3, net_m3s, seconds = end_m3, end_m3s, seconds - taken_s
    return index, storage_m3, net_m3s, (end_m3s - net_m3s) / distance_m3, seconds, evaporated_m3, spilled_m3
