"""The one month step, which the environment, batch rollouts and replay all use."""

import math
from typing import Any

import numpy as np

from nile.basin.arrays import DAM, DISTRICT, INFLOW, REACH, Records, River
from nile.compiled import inlined, kernel
from nile.simulation.reservoir import cross_bends, glide
from nile.simulation.state import State
from nile.units import MONTH_SECONDS, Floats, Integers

MODEL_VERSION = 1
"""Raise it with any change to the results, so that stored values are simulated again."""

_NO_REQUEST = -1.0
_ROUNDING_M3S = 1e-6
_SINE = np.sin(np.arange(12) * np.pi / 6)
_COSINE = np.cos(np.arange(12) * np.pi / 6)


@inlined
def _level_m(piece: Any, storage_m3: float) -> float:
    return piece.level_m + piece.level_slope * (storage_m3 - piece.bottom_m3)


@kernel
def start_episodes(river: River, state: State, growth: Floats, futures: Integers) -> None:
    """Reset every lane. `futures` gives each active lane's index into `growth`."""
    lanes, basin = state.rows.shape[1], state.basin[0]
    for row in range(len(state.rows)):
        for lane in range(lanes):
            state.rows[row, lane] = 0.0
    for lane in range(len(futures)):
        basin.total_inflow_m3s[lane] = river.initial_inflow_m3s
        basin.growth[lane] = 1 + growth[futures[lane]]
        basin.demand_factor[lane] = math.pow(basin.growth[lane], river.head_start_years)
    for index in range(len(river.nodes)):
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == DAM:
            piece = node.first_piece
            while node.initial > river.pieces[piece].top_m3:
                piece += 1
            for lane in range(lanes):
                now.piece[lane] = piece
                now.storage_m3[lane] = node.initial
                now.level_m[lane] = _level_m(river.pieces[piece], node.initial)
                now.request_m3s[lane] = _NO_REQUEST
        elif node.kind == REACH:
            for lane in range(lanes):
                now.transit_m3s[lane] = node.initial


@kernel
def begin_month(river: River, state: State, month: int) -> None:
    """Set what a policy may know of the month ahead: the calendar and the demands."""
    lanes, basin, season = state.rows.shape[1], state.basin[0], month % 12
    new_year = season == 0 and month > 0
    for lane in range(lanes):
        basin.month[lane] = season + 1
        basin.month_sine[lane] = _SINE[season]
        basin.month_cosine[lane] = _COSINE[season]
        basin.demand_factor[lane] *= basin.growth[lane] if new_year else 1.0
    for index in range(len(river.nodes)):
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == DISTRICT:
            base_m3s, grows = node.monthly[season], node.grows
            for lane in range(lanes):
                now.base_demand_m3s[lane] = base_m3s
                now.demand_m3s[lane] = base_m3s * (basin.demand_factor[lane] if grows else 1.0)


@inlined
def _default_request_m3s(river: River, nodes: Records, index: int, lane: int, inflow_m3s: float) -> float:
    dam = river.nodes[index]
    request_m3s = dam.default_fixed_m3s + dam.default_inflow_share * inflow_m3s
    for below in range(index + 1, len(nodes)):
        if river.nodes[below].kind == DAM:
            break
        request_m3s += dam.default_demand_share * nodes[below].demand_m3s[lane]
    return request_m3s


@kernel
def _pass_dam(river: River, state: State, index: int, season: int, active: int) -> None:
    dam, now, basin = river.nodes[index], state.nodes[index], state.basin[0]
    seconds, loss_ms = MONTH_SECONDS[season], dam.monthly[season]
    per_second = 1 / seconds
    # Only the walk from bend to bend branches. The rest runs on all lanes at once.
    for lane in range(active):
        inflow_m3s, request_m3s = basin.outflow_m3s[lane], now.request_m3s[lane]
        if request_m3s == _NO_REQUEST:
            request_m3s = _default_request_m3s(river, state.nodes, index, lane, inflow_m3s)
        (
            now.piece[lane],
            basin.bend_m3[lane],
            basin.net_m3s[lane],
            basin.rate_per_s[lane],
            basin.seconds_left[lane],
            basin.evaporated_m3[lane],
            basin.evaporation_slope[lane],
        ) = cross_bends(
            river.pieces, dam, now.piece[lane], now.storage_m3[lane], inflow_m3s, request_m3s, loss_ms, seconds
        )
    for lane in range(state.rows.shape[1]):
        change_m3, integral_m3s = glide(basin.net_m3s[lane], basin.rate_per_s[lane], basin.seconds_left[lane])
        basin.bend_m3[lane] += change_m3
        basin.evaporated_m3[lane] += basin.evaporation_slope[lane] * integral_m3s
    for lane in range(active):
        piece = river.pieces[np.uintp(now.piece[lane])]
        end_m3 = min(max(basin.bend_m3[lane], piece.bottom_m3), piece.top_m3)
        now.evaporation_m3s[lane] = basin.evaporated_m3[lane] * per_second
        now.release_m3s[lane] = (
            basin.outflow_m3s[lane] - (end_m3 - now.storage_m3[lane] + basin.evaporated_m3[lane]) * per_second
        )
        now.storage_m3[lane] = end_m3
        now.level_m[lane] = _level_m(piece, end_m3)
    turbine_m3s, tailwater_m, capacity_mw = dam.turbine_flow_m3s, dam.tailwater_m, dam.capacity_mw
    mw_per_m3s_m = dam.mw_per_m3s_m
    for lane in range(state.rows.shape[1]):
        release_m3s = now.release_m3s[lane] if now.release_m3s[lane] > _ROUNDING_M3S else 0.0
        mw_per_m3s = max(0.0, now.level_m[lane] - tailwater_m) * mw_per_m3s_m
        turbined_m3s = min(release_m3s, turbine_m3s, capacity_mw / max(mw_per_m3s, 1e-30))
        now.power_mw[lane] = turbined_m3s * mw_per_m3s
        now.unturbined_m3s[lane] = release_m3s - (turbined_m3s if mw_per_m3s > 0 else 0.0)
        now.inflow_m3s[lane] = basin.outflow_m3s[lane]
        now.release_m3s[lane] = release_m3s
        basin.outflow_m3s[lane] = release_m3s


@kernel
def run_month(river: River, state: State, month: int, flows_m3s: Floats, futures: Integers) -> None:
    """Route a month's water down the river. `outflow_m3s` is the flow as it goes, and ends as what reaches the sea."""
    lanes, basin = state.rows.shape[1], state.basin[0]
    for lane in range(lanes):
        basin.outflow_m3s[lane] = 0.0
        basin.total_inflow_m3s[lane] = 0.0
    for index in range(len(river.nodes)):
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == INFLOW:
            column = node.partner
            for lane in range(len(futures)):
                now.inflow_m3s[lane] = flows_m3s[futures[lane], month, column]
            for lane in range(lanes):
                basin.outflow_m3s[lane] += now.inflow_m3s[lane]
                basin.total_inflow_m3s[lane] += now.inflow_m3s[lane]
        elif node.kind == DAM:
            _pass_dam(river, state, index, month % 12, len(futures))
        elif node.kind == DISTRICT:
            drawn = state.nodes[node.partner]
            for lane in range(lanes):
                supply_m3s = min(drawn.demand_m3s[lane], basin.outflow_m3s[lane])
                deficit_m3s = now.demand_m3s[lane] - supply_m3s
                now.supply_m3s[lane] = supply_m3s
                now.deficit_m3s[lane] = deficit_m3s if deficit_m3s > _ROUNDING_M3S else 0.0
                basin.outflow_m3s[lane] -= supply_m3s
        else:
            loss_fraction = node.loss_fraction
            for lane in range(lanes):
                entering_m3s = basin.outflow_m3s[lane]
                basin.outflow_m3s[lane] = now.transit_m3s[lane]
                now.loss_m3s[lane] = entering_m3s * loss_fraction
                now.transit_m3s[lane] = entering_m3s - now.loss_m3s[lane]
