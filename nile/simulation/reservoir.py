"""One reservoir over one month, in closed form.

The net inflow is piecewise linear in the storage, so the storage follows one exponential from each bend to the next.
"""

import math
from typing import Any

import numpy as np

from nile.basin.arrays import Records
from nile.compiled import exp, inlined


@inlined
def _net_inflow_m3s(piece: Any, storage_m3: float, inflow_m3s: float, request_m3s: float, loss_ms: float) -> float:
    depth_m3 = storage_m3 - piece.bottom_m3
    least_m3s = piece.min_m3s + piece.min_slope * depth_m3
    most_m3s = piece.max_m3s + piece.max_slope * depth_m3
    area_m2 = piece.area_m2 + piece.area_slope * depth_m3
    return inflow_m3s - min(most_m3s, max(least_m3s, request_m3s)) - loss_ms * area_m2


@inlined
def _next_bend_m3(piece: Any, storage_m3: float, request_m3s: float, rising: bool) -> float:
    """The end of the piece, or the nearest storage before it at which a limit crosses the request."""
    if piece.min_inverse_slope == 0 and piece.max_inverse_slope == 0:
        return piece.top_m3 if rising else piece.bottom_m3
    at_min_m3 = piece.bottom_m3 + (request_m3s - piece.min_m3s) * piece.min_inverse_slope
    at_max_m3 = piece.bottom_m3 + (request_m3s - piece.max_m3s) * piece.max_inverse_slope
    if rising:
        end_m3 = piece.top_m3
        end_m3 = min(end_m3, at_min_m3 if at_min_m3 > storage_m3 else end_m3)
        return min(end_m3, at_max_m3 if at_max_m3 > storage_m3 else end_m3)
    end_m3 = piece.bottom_m3
    end_m3 = max(end_m3, at_min_m3 if at_min_m3 < storage_m3 else end_m3)
    return max(end_m3, at_max_m3 if at_max_m3 < storage_m3 else end_m3)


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
def glide(start_m3s: float, rate_per_s: float, seconds: float) -> tuple[float, float]:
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
    """Go from a storage in piece `index` to the last bend that the month reaches. `glide` does the rest.

    Returns the piece and the storage there, the net inflow, its change per m³, the seconds left, the m³ that
    evaporate if the area holds still from there, and the evaporation's change per m³.
    """
    piece = pieces[np.uintp(index)]
    net_m3s = _net_inflow_m3s(piece, storage_m3, inflow_m3s, request_m3s, loss_ms)
    rising = net_m3s > 0
    evaporated_m3 = 0.0
    while True:
        evaporation_m3s = loss_ms * (piece.area_m2 + piece.area_slope * (storage_m3 - piece.bottom_m3))
        if storage_m3 == (piece.top_m3 if rising else piece.bottom_m3):
            if index == (dam.last_piece if rising else dam.first_piece):
                # A full reservoir spills. From an empty one, no more evaporates than flows in.
                evaporation_m3s = evaporation_m3s if rising else min(evaporation_m3s, inflow_m3s)
                return index, storage_m3, 0.0, 0.0, 0.0, evaporated_m3 + evaporation_m3s * seconds, 0.0
            index += 1 if rising else -1
            piece = pieces[np.uintp(index)]
        end_m3 = _next_bend_m3(piece, storage_m3, request_m3s, rising)
        end_m3s = _net_inflow_m3s(piece, end_m3, inflow_m3s, request_m3s, loss_ms)
        distance_m3 = end_m3 - storage_m3
        if net_m3s * end_m3s <= 0 or abs(distance_m3) >= max(abs(net_m3s), abs(end_m3s)) * seconds:
            break
        taken_s, integral_m3s = _crossing(distance_m3, net_m3s, end_m3s)
        if taken_s >= seconds:
            break
        evaporated_m3 += evaporation_m3s * taken_s + loss_ms * piece.area_slope * integral_m3s
        storage_m3, net_m3s, seconds = end_m3, end_m3s, seconds - taken_s
    rate_per_s = (end_m3s - net_m3s) / distance_m3
    evaporated_m3 += evaporation_m3s * seconds
    return index, storage_m3, net_m3s, rate_per_s, seconds, evaporated_m3, loss_ms * piece.area_slope
