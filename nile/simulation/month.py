"""The one month step, which the environment, batch rollouts and replay all use."""

import math
from typing import Any

import numpy as np

from nile.basin.arrays import DAM, DISTRICT, GAUGE, INFLOW, NO_REQUEST, PIECE_FIELDS, REACH, River
from nile.compiled import inlined, kernel
from nile.simulation.reservoir import area_m2, cross_bends, drift, level_m, look_ahead, piece_at, spillway_m3s
from nile.simulation.state import State
from nile.units import MONTH_SECONDS, Floats, Integers

MODEL_VERSION = 2
"""Raise it with any change to the results, so that stored values are simulated again."""

ROUNDING_M3S = 1e-6
_SINE = np.sin(np.arange(12) * np.pi / 6)
_COSINE = np.cos(np.arange(12) * np.pi / 6)


@inlined
def _enter_piece(river: River, now: Any, index: int, lane: int) -> None:
    now.piece[lane] = index
    for field in range(PIECE_FIELDS):
        now.piece_columns[field, lane] = river.piece_values[np.uintp(index), field]


@kernel
def start_episodes(river: River, state: State, trends: Floats, futures: Integers) -> None:
    """Reset every lane. `futures` gives each active lane's row of `trends`."""
    lanes, basin = state.rows.shape[1], state.basin[0]
    for row in range(len(state.rows)):
        for lane in range(lanes):
            state.rows[row, lane] = 0.0
    for lane in range(len(futures)):
        basin.total_inflow_m3s[lane] = river.initial_inflow_m3s
        basin.keeps_own_growth[lane] = trends[futures[lane], 0]
        basin.extra_growth[lane] = 1 + trends[futures[lane], 1]
        basin.extra_factor[lane] = math.pow(basin.extra_growth[lane], river.head_start_years)
    for index in range(len(river.nodes)):
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == DAM:
            piece = node.first_piece
            while node.initial > river.pieces[piece].top_m3:
                piece += 1
            for lane in range(lanes):
                _enter_piece(river, now, piece, lane)
                now.storage_m3[lane] = node.initial
                now.level_m[lane] = level_m(river.pieces[piece], node.initial)
                now.request_m3s[lane] = NO_REQUEST
        elif node.kind == REACH:
            for lane in range(len(futures)):
                now.transit_m3s[lane] = node.initial
                now.loss_fraction[lane] = trends[futures[lane], node.column]


@kernel
def _grow_demands(river: River, state: State, year: int) -> None:
    lanes, basin = state.rows.shape[1], state.basin[0]
    for lane in range(lanes):
        basin.extra_factor[lane] *= basin.extra_growth[lane] if year else 1.0
    for index in range(len(river.nodes)):
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == DISTRICT:
            own = min(math.pow(node.growth_factor, river.head_start_years + year), node.largest_growth_factor)
            grows = node.grows
            for lane in range(lanes):
                factor = (own if basin.keeps_own_growth[lane] else 1.0) * basin.extra_factor[lane]
                now.demand_factor[lane] = factor if grows else 1.0


@kernel
def begin_month(river: River, state: State, month: int) -> None:
    """Set what a policy may know of the month ahead: the calendar and the demands."""
    lanes, basin, season = state.rows.shape[1], state.basin[0], month % 12
    if season == 0:
        _grow_demands(river, state, month // 12)
    for lane in range(lanes):
        basin.month[lane] = season + 1
        basin.month_sine[lane] = _SINE[season]
        basin.month_cosine[lane] = _COSINE[season]
    for index in range(len(river.nodes) - 1, -1, -1):  # from the sea up, since a dam sums the demands below it
        node, now = river.nodes[index], state.nodes[index]
        if node.kind == DISTRICT:
            base_m3s = node.monthly[season]
            for lane in range(lanes):
                now.demand_m3s[lane] = base_m3s * now.demand_factor[lane]
        elif node.kind == DAM:
            base_m3s = reserved_m3s = node.reserved_m3s
            for lane in range(lanes):
                now.served_m3s[lane] = reserved_m3s
            for entry in range(node.served[0], node.served[1]):
                district = state.nodes[river.districts[entry]]
                base_m3s += river.nodes[river.districts[entry]].monthly[season]
                for lane in range(lanes):
                    now.served_m3s[lane] += district.demand_m3s[lane]
            tailwater_m, mw_per_m3s_m = node.tailwater_m, node.mw_per_m3s_m
            for lane in range(lanes):
                now.base_served_m3s[lane] = base_m3s
                now.m3s_per_mw[lane] = 1 / max((now.level_m[lane] - tailwater_m) * mw_per_m3s_m, 1e-3)


@kernel
def _settle_requests(river: River, state: State, index: int, season: int) -> None:
    """The policy's request or else the dam's own, within the operating limits."""
    dam, now, basin, lanes = river.nodes[index], state.nodes[index], state.basin[0], state.rows.shape[1]
    if dam.has_default_rule:
        fixed_m3s, inflow_share, demand_share = (
            dam.default_fixed_m3s,
            dam.default_inflow_share,
            dam.default_demand_share,
        )
        for lane in range(lanes):
            basin.request_m3s[lane] = fixed_m3s + inflow_share * basin.outflow_m3s[lane]
        for entry in range(dam.down_to_next_dam[0], dam.down_to_next_dam[1]):
            district = state.nodes[river.districts[entry]]
            for lane in range(lanes):
                basin.request_m3s[lane] += demand_share * district.demand_m3s[lane]
    else:  # towards its rule curve
        target_m3, target_area_m2 = dam.curve_m3[season], dam.curve_area_m2[season]
        loss_ms, per_second = dam.monthly[season], 1 / MONTH_SECONDS[season]
        for lane in range(lanes):
            storage_m3 = now.storage_m3[lane]
            evaporation_m3s = loss_ms * (area_m2(piece_at(now.piece_columns, lane), storage_m3) + target_area_m2) / 2
            basin.request_m3s[lane] = basin.outflow_m3s[lane] - evaporation_m3s + (storage_m3 - target_m3) * per_second
    reserved_m3s, served_share = dam.reserved_m3s, dam.least_served_share
    least_m3s, safe_m3s = dam.least_release_m3s, dam.safe_release_m3s
    for lane in range(lanes):
        request_m3s = basin.request_m3s[lane] if now.request_m3s[lane] == NO_REQUEST else now.request_m3s[lane]
        needed_m3s = reserved_m3s + served_share * (now.served_m3s[lane] - reserved_m3s)
        basin.request_m3s[lane] = min(max(request_m3s, least_m3s, needed_m3s), safe_m3s)


@kernel
def _pass_dam(river: River, state: State, index: int, season: int, active: int) -> None:
    """Only the walk from bend to bend branches, and most months need none. The rest runs on all lanes at once."""
    dam, now, basin = river.nodes[index], state.nodes[index], state.basin[0]
    seconds, loss_ms, lanes = MONTH_SECONDS[season], dam.monthly[season], state.rows.shape[1]
    capacity_m3 = river.pieces[dam.last_piece].top_m3
    for lane in range(lanes):
        piece, storage_m3 = piece_at(now.piece_columns, lane), now.storage_m3[lane]
        net_m3s, rate_per_s, may_cross = look_ahead(
            piece, storage_m3, basin.outflow_m3s[lane], basin.request_m3s[lane], loss_ms, seconds
        )
        overflows = (storage_m3 == capacity_m3) & (net_m3s > 0)
        basin.must_walk[lane] = 1.0 if may_cross & (not overflows) else 0.0
        basin.net_m3s[lane] = 0.0 if may_cross else net_m3s
        basin.rate_per_s[lane] = rate_per_s
        basin.bend_m3[lane] = storage_m3
        basin.seconds_left[lane] = seconds
        basin.evaporated_m3[lane] = basin.spilled_m3[lane] = 0.0
    walkers = 0
    for lane in range(active):
        basin.walkers[walkers] = lane
        walkers += int(basin.must_walk[lane])
    for walker in range(walkers):
        lane = basin.walkers[walker]
        inflow_m3s, request_m3s = basin.outflow_m3s[lane], basin.request_m3s[lane]
        (
            reached,
            basin.bend_m3[lane],
            basin.net_m3s[lane],
            basin.rate_per_s[lane],
            basin.seconds_left[lane],
            basin.evaporated_m3[lane],
            basin.spilled_m3[lane],
        ) = cross_bends(
            river.pieces, dam, now.piece[lane], now.storage_m3[lane], inflow_m3s, request_m3s, loss_ms, seconds
        )
        _enter_piece(river, now, reached, lane)
    for lane in range(lanes):
        piece, bend_m3, left_s = piece_at(now.piece_columns, lane), basin.bend_m3[lane], basin.seconds_left[lane]
        change_m3, integral_m3s = drift(basin.net_m3s[lane], basin.rate_per_s[lane], left_s)
        basin.evaporated_m3[lane] += loss_ms * (area_m2(piece, bend_m3) * left_s + piece.area_slope * integral_m3s)
        basin.spilled_m3[lane] += spillway_m3s(piece, bend_m3) * left_s + piece.spillway_slope * integral_m3s
        basin.bend_m3[lane] = min(max(bend_m3 + change_m3, piece.bottom_m3), piece.top_m3)
        now.level_m[lane] = level_m(piece, basin.bend_m3[lane])
    turbine_m3s, tailwater_m, capacity_mw = dam.turbine_flow_m3s, dam.tailwater_m, dam.capacity_mw
    mw_per_m3s_m, per_second = dam.mw_per_m3s_m, 1 / seconds
    for lane in range(lanes):
        kept_m3 = basin.bend_m3[lane] - now.storage_m3[lane] + basin.evaporated_m3[lane] + basin.spilled_m3[lane]
        release_m3s = basin.outflow_m3s[lane] - kept_m3 * per_second
        release_m3s = release_m3s if release_m3s > ROUNDING_M3S else 0.0
        mw_per_m3s = max(0.0, now.level_m[lane] - tailwater_m) * mw_per_m3s_m
        turbined_m3s = min(release_m3s, turbine_m3s, capacity_mw / max(mw_per_m3s, 1e-30))
        now.storage_m3[lane] = basin.bend_m3[lane]
        now.evaporation_m3s[lane] = basin.evaporated_m3[lane] * per_second
        now.spillway_m3s[lane] = basin.spilled_m3[lane] * per_second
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
        if node.is_junction:
            for lane in range(lanes):
                basin.outflow_m3s[lane] += now.joining_m3s[lane]
                now.joining_m3s[lane] = 0.0
        if node.kind == INFLOW:
            column = node.column
            for lane in range(len(futures)):
                now.inflow_m3s[lane] = flows_m3s[futures[lane], month, column]
            for lane in range(lanes):
                basin.outflow_m3s[lane] += now.inflow_m3s[lane]
                basin.total_inflow_m3s[lane] += now.inflow_m3s[lane]
        elif node.kind == DAM:
            _settle_requests(river, state, index, month % 12)
            _pass_dam(river, state, index, month % 12, len(futures))
        elif node.kind == DISTRICT:
            drawn, reserved_m3s = state.nodes[node.demand_of], node.reserved_m3s
            for lane in range(lanes):
                supply_m3s = min(drawn.demand_m3s[lane], max(0.0, basin.outflow_m3s[lane] - reserved_m3s))
                deficit_m3s = now.demand_m3s[lane] - supply_m3s
                now.supply_m3s[lane] = supply_m3s
                now.deficit_m3s[lane] = deficit_m3s if deficit_m3s > ROUNDING_M3S else 0.0
                basin.outflow_m3s[lane] -= supply_m3s
        elif node.kind == REACH:
            for lane in range(lanes):
                entering_m3s = basin.outflow_m3s[lane]
                basin.outflow_m3s[lane] = now.transit_m3s[lane]
                now.loss_m3s[lane] = entering_m3s * now.loss_fraction[lane]
                now.transit_m3s[lane] = entering_m3s - now.loss_m3s[lane]
        elif node.kind == GAUGE:
            for lane in range(lanes):
                now.flow_m3s[lane] = basin.outflow_m3s[lane]
        if node.detour:
            junction = state.nodes[node.detour]
            for lane in range(lanes):
                junction.joining_m3s[lane] += basin.outflow_m3s[lane]
                basin.outflow_m3s[lane] = 0.0
