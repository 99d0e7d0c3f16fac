"""The state of a block of episodes, and signals: weighted sums read from it by policies and indicators."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nile.basin.arrays import PIECE_FIELDS, Records
from nile.basin.schema import Basin
from nile.compiled import LANES, kernel, lane_array
from nile.errors import InputError
from nile.policies.form import Signal
from nile.units import Floats, Integers

# Flows are means over the month just simulated. Demand and the calendar are those of the month about to start.
REPORTED = {
    "inflow": ("inflow_m3s",),
    "dam": (
        *("inflow_m3s", "request_m3s", "release_m3s", "evaporation_m3s", "unturbined_m3s", "spillway_m3s"),
        *("storage_m3", "level_m", "power_mw"),
    ),
    "district": ("demand_m3s", "supply_m3s", "deficit_m3s"),
    "reach": ("loss_m3s", "transit_m3s"),
    "gauge": ("flow_m3s",),
}
# The demand that a dam serves, with the least flow that it must leave; and the same before any growth.
# The release that yields one MW at the present head.
_READABLE = REPORTED | {"dam": (*REPORTED["dam"], "served_m3s", "base_served_m3s", "m3s_per_mw")}
_QUANTITIES = tuple(dict.fromkeys(name for names in _READABLE.values() for name in names))
_NODE_STATE = np.dtype(
    [(name, "f8", LANES) for name in (*_QUANTITIES, "joining_m3s", "demand_factor", "loss_fraction", "help_m3s")]
    + [("piece", "i8", LANES), ("piece_columns", "f8", (PIECE_FIELDS, LANES))]
)
_BASIN_ROWS = ("month", "month_sine", "month_cosine", "total_inflow_m3s", "outflow_m3s")
_SCRATCH_ROWS = (
    *("spare", "keeps_own_growth", "extra_growth", "extra_factor", "request_m3s", "must_walk"),
    *("bend_m3", "net_m3s", "rate_per_s", "seconds_left", "evaporated_m3", "spilled_m3"),
)
_BASIN_STATE = np.dtype([(name, "f8", LANES) for name in (*_BASIN_ROWS, *_SCRATCH_ROWS)] + [("walkers", "u8", LANES)])
_FIRST_NODE_ROW, _ROWS_PER_NODE = (each.itemsize // (8 * LANES) for each in (_BASIN_STATE, _NODE_STATE))
SPARE_ROW = len(_BASIN_ROWS)
"""Nothing reads it."""


class State(NamedTuple):
    """`rows` holds everything, by row and lane. The other two are the same memory with names."""

    rows: Floats
    basin: Records
    nodes: Records


_PROBE = np.dtype([("start", "i8"), ("stop", "i8"), ("scale", "f8"), ("offset", "f8"), ("per_month", "i8")])


class Probes(NamedTuple):
    """Signals compiled against a basin. Each sums the state's rows that `rows[start:stop]` lists."""

    signals: Records
    rows: Integers


def first_memory_row(node_count: int) -> int:
    """A policy's memory follows the nodes, so that a replay can record it too."""
    return _FIRST_NODE_ROW + node_count * _ROWS_PER_NODE


def new_state(node_count: int, memory_rows: int = 0) -> State:
    rows = lane_array(first_memory_row(node_count) + memory_rows)
    basin, nodes, _ = np.split(rows, [_FIRST_NODE_ROW, first_memory_row(node_count)])
    return State(rows, basin.reshape(-1).view(_BASIN_STATE), nodes.reshape(-1).view(_NODE_STATE))


@kernel
def state_in(rows: Floats) -> State:
    """As `new_state` makes it, with no memory for a policy, from rows that exist already."""
    flat, first_node = rows.reshape(rows.size), _FIRST_NODE_ROW * LANES
    return State(rows, flat[:first_node].view(_BASIN_STATE), flat[first_node:].view(_NODE_STATE))


def row_of(basin: Basin, name: str | None, quantity: str) -> int:
    """Of a part's quantity, or without a name the basin's."""
    if name is None and quantity in _BASIN_ROWS:
        return _BASIN_ROWS.index(quantity)
    if name is None or quantity not in _QUANTITIES:
        raise InputError(f"{basin.name}: there is no quantity {quantity}")
    index = basin.network.index.get(name)
    if index is None or quantity not in _READABLE[basin.river[index].kind]:
        kind = next(kind for kind, names in reversed(_READABLE.items()) if quantity in names)
        raise InputError(f"this needs the {kind} {name}, which the basin {basin.name} has not")
    return _FIRST_NODE_ROW + index * _ROWS_PER_NODE + _QUANTITIES.index(quantity)


def compile_signals(basin: Basin, signals: Sequence[Signal]) -> Probes:
    compiled, rows = [], list[int]()
    for signal in signals:
        start = len(rows)
        rows += [row_of(basin, name, signal.quantity) for name in signal.of]
        if not signal.of and signal.quantity not in ("none", *_QUANTITIES):
            rows.append(row_of(basin, None, signal.quantity))
        compiled.append((start, len(rows), signal.scale, signal.offset, signal.per_month))
    return Probes(np.array(compiled, _PROBE), np.array(rows, np.int64))


def probes_of_rows(rows: Sequence[int]) -> Probes:
    """Each reads one row as it is."""
    return Probes(np.array([(at, at + 1, 1, 0, False) for at in range(len(rows))], _PROBE), np.array(rows, np.int64))


@kernel
def read_signals(probes: Probes, rows: Floats, seconds: float, values: Floats) -> None:
    lanes = rows.shape[1]
    for signal in range(len(probes.signals)):
        probe = probes.signals[signal]
        scale, offset = probe.scale * (seconds if probe.per_month else 1.0), probe.offset
        for lane in range(lanes):
            values[signal, lane] = offset
        for term in range(probe.start, probe.stop):
            row = probes.rows[term]
            for lane in range(lanes):
                values[signal, lane] += scale * rows[row, lane]
