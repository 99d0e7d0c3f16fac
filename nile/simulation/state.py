"""The state of a block of episodes, and signals: weighted sums read from it by policies and indicators."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nile.basin.arrays import Records
from nile.basin.schema import Basin
from nile.compiled import LANES, kernel
from nile.errors import InputError
from nile.policies.form import Signal
from nile.policies.rule_terms import CLAUSES
from nile.units import Floats, Integers

# Flows are means over the month just simulated. Demand and the calendar are those of the month about to start.
_QUANTITIES = {
    "inflow": ("inflow_m3s",),
    "dam": (
        *("inflow_m3s", "request_m3s", "release_m3s", "evaporation_m3s", "unturbined_m3s"),
        *("storage_m3", "level_m", "power_mw"),
    ),
    "district": ("demand_m3s", "supply_m3s", "deficit_m3s"),
    "reach": ("loss_m3s", "transit_m3s"),
}
_NODE_ROWS = (*dict.fromkeys(name for names in _QUANTITIES.values() for name in names), "piece")
CLAUSE_ROWS = tuple(f"clause_{number}_m3s" for number in range(1, len(CLAUSES) + 1))
_BASIN_ROWS = (
    "month",
    "month_sine",
    "month_cosine",
    "total_inflow_m3s",
    "outflow_m3s",
    "growth",
    "demand_factor",
    *CLAUSE_ROWS,
)
_SCRATCH_ROWS = ("bend_m3", "net_m3s", "rate_per_s", "seconds_left", "evaporated_m3", "evaporation_slope")
_NODE_STATE = np.dtype([(name, "i8" if name == "piece" else "f8", LANES) for name in _NODE_ROWS])
_BASIN_STATE = np.dtype([(name, "f8", LANES) for name in (*_BASIN_ROWS, *_SCRATCH_ROWS)])
_FIRST_NODE_ROW = len(_BASIN_ROWS) + len(_SCRATCH_ROWS)
FIRST_CLAUSE_ROW = _BASIN_ROWS.index(CLAUSE_ROWS[0])
SPARE_ROW = len(_BASIN_ROWS)
"""Scratch that the month step writes before it reads."""


class State(NamedTuple):
    """`rows` holds everything, by row and lane. The other two are the same memory with names."""

    rows: Floats
    basin: Records
    nodes: Records


class Probes(NamedTuple):
    """Signals compiled against a basin. Signal i sums `rows[starts[i]:starts[i + 1]]`."""

    starts: Integers
    rows: Integers
    scales: Floats
    offsets: Floats
    per_month: Integers


def lane_array(*shape: int) -> Floats:
    """Zeros with one more axis for the lanes, aligned to a cache line."""
    size = int(np.prod(shape)) * LANES
    memory = np.zeros(size + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + size].reshape(*shape, LANES)


def new_state(node_count: int) -> State:
    rows = lane_array(_FIRST_NODE_ROW + node_count * len(_NODE_ROWS))
    basin, nodes = np.split(rows, [_FIRST_NODE_ROW])
    return State(rows, basin.reshape(-1).view(_BASIN_STATE), nodes.reshape(-1).view(_NODE_STATE))


def quantities(kind: str) -> tuple[str, ...]:
    return _QUANTITIES[kind]


def row_of(basin: Basin, name: str, quantity: str) -> int:
    for index, node in enumerate(basin.river):
        if node.name == name and quantity in _QUANTITIES[node.kind]:
            return _FIRST_NODE_ROW + index * len(_NODE_ROWS) + _NODE_ROWS.index(quantity)
    raise InputError(f"{basin.name}: {quantity} of {name} is needed, but the basin has no such thing")


def compile_signals(basin: Basin, signals: Sequence[Signal]) -> Probes:
    starts, rows = [0], []
    for signal in signals:
        rows += [row_of(basin, name, signal.quantity) for name in signal.of]
        if not signal.of and signal.quantity in _BASIN_ROWS:
            rows.append(_BASIN_ROWS.index(signal.quantity))
        elif signal.quantity not in ("none", *_NODE_ROWS):
            raise InputError(f"{basin.name}: there is no quantity {signal.quantity}")
        starts.append(len(rows))
    return Probes(
        np.array(starts, np.int64),
        np.array(rows, np.int64),
        np.array([signal.scale for signal in signals], float),
        np.array([signal.offset for signal in signals], float),
        np.array([signal.per_month for signal in signals], np.int64),
    )


@kernel
def read_signals(probes: Probes, rows: Floats, seconds: float, values: Floats) -> None:
    lanes = rows.shape[1]
    for signal in range(len(probes.scales)):
        scale = probes.scales[signal] * (seconds if probes.per_month[signal] else 1.0)
        offset = probes.offsets[signal]
        for lane in range(lanes):
            values[signal, lane] = offset
        for term in range(probes.starts[signal], probes.starts[signal + 1]):
            row = probes.rows[term]
            for lane in range(lanes):
                values[signal, lane] += scale * rows[row, lane]
