"""The state of a block of episodes, and signals: weighted sums read from it by policies and indicators."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nile.basin.arrays import Records
from nile.basin.schema import Basin
from nile.compiled import LANES, kernel, lane_array
from nile.errors import InputError
from nile.policies.form import Signal
from nile.policies.rule_terms import CLAUSES
from nile.units import Floats, Integers

# Flows are means over the month just simulated. Demand and the calendar are those of the month about to start.
# The base demand is the demand before any growth.
_QUANTITIES = {
    "inflow": ("inflow_m3s",),
    "dam": (
        *("inflow_m3s", "request_m3s", "release_m3s", "evaporation_m3s", "unturbined_m3s"),
        *("storage_m3", "level_m", "power_mw"),
    ),
    "district": ("demand_m3s", "base_demand_m3s", "supply_m3s", "deficit_m3s"),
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


_PROBE = np.dtype([("start", "i8"), ("stop", "i8"), ("scale", "f8"), ("offset", "f8"), ("per_month", "i8")])


class Probes(NamedTuple):
    """Signals compiled against a basin. Each sums the state's rows that `rows[start:stop]` lists."""

    signals: Records
    rows: Integers


def new_state(node_count: int) -> State:
    rows = lane_array(_FIRST_NODE_ROW + node_count * len(_NODE_ROWS))
    basin, nodes = np.split(rows, [_FIRST_NODE_ROW])
    return State(rows, basin.reshape(-1).view(_BASIN_STATE), nodes.reshape(-1).view(_NODE_STATE))


def quantities(kind: str) -> tuple[str, ...]:
    """Those that a replay reports."""
    return tuple(name for name in _QUANTITIES[kind] if name != "base_demand_m3s")


def row_of(basin: Basin, name: str, quantity: str) -> int:
    for index, node in enumerate(basin.river):
        if node.name == name and quantity in _QUANTITIES[node.kind]:
            return _FIRST_NODE_ROW + index * len(_NODE_ROWS) + _NODE_ROWS.index(quantity)
    kind = next((kind for kind, names in reversed(_QUANTITIES.items()) if quantity in names), "part")
    raise InputError(f"this needs the {kind} {name}, which the basin {basin.name} has not")


def compile_signals(basin: Basin, signals: Sequence[Signal]) -> Probes:
    compiled, rows = [], list[int]()
    for signal in signals:
        start = len(rows)
        rows += [row_of(basin, name, signal.quantity) for name in signal.of]
        if not signal.of and signal.quantity in _BASIN_ROWS:
            rows.append(_BASIN_ROWS.index(signal.quantity))
        elif signal.quantity not in ("none", *_NODE_ROWS):
            raise InputError(f"{basin.name}: there is no quantity {signal.quantity}")
        compiled.append((start, len(rows), signal.scale, signal.offset, signal.per_month))
    return Probes(np.array(compiled, _PROBE), np.array(rows, np.int64))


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
