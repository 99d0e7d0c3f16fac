"""A basin compiled to the flat arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nile.basin.schema import Basin, Dam, District, Inflow, Plant
from nile.units import MCM, MONTH_SECONDS, Floats

Records = NDArray[Any]

INFLOW, DAM, DISTRICT, REACH = range(4)
_BEYOND_ANY_FLOOD_M3 = 1e24

NODE = np.dtype(
    [
        ("kind", "i8"),
        ("partner", "i8"),  # an inflow's column in the futures, or the district whose demand a district draws
        ("first_piece", "i8"),
        ("last_piece", "i8"),
        ("initial", "f8"),  # a dam's storage in m³, or a reach's first arrival in m³/s
        ("monthly", "f8", 12),  # a district's demand in m³/s, or a dam's evaporation in m/s
        ("grows", "f8"),
        ("loss_fraction", "f8"),
        ("largest_request_m3s", "f8"),
        ("capacity_mw", "f8"),
        ("turbine_flow_m3s", "f8"),
        ("tailwater_m", "f8"),
        ("mw_per_m3s_m", "f8"),
        ("default_inflow_share", "f8"),
        ("default_demand_share", "f8"),
        ("default_fixed_m3s", "f8"),
    ]
)

# A stretch of storage over which every curve is a straight line: its value at the bottom, and its slope per m³.
PIECE = np.dtype(
    [
        (name, "f8")
        for name in (
            *("bottom_m3", "top_m3"),
            *("level_m", "level_slope", "area_m2", "area_slope"),
            *("min_m3s", "min_slope", "max_m3s", "max_slope"),
            *("min_inverse_slope", "max_inverse_slope"),  # zero where the limit is flat
        )
    ]
)


class River(NamedTuple):
    nodes: Records
    pieces: Records
    head_start_years: float
    initial_inflow_m3s: float


def compile_river(basin: Basin) -> River:
    nodes = np.zeros(len(basin.river), NODE)
    pieces = np.zeros(0, PIECE)
    names = [node.name for node in basin.river]
    columns = [inflow.name for inflow in basin.inflows]
    for node, record in zip(basin.river, nodes, strict=True):
        fields: dict[str, Any]
        if isinstance(node, Inflow):
            fields = {"kind": INFLOW, "partner": columns.index(node.name)}
        elif isinstance(node, District):
            fields = {
                "kind": DISTRICT,
                "partner": names.index(node.takes_demand_of or node.name),
                "monthly": np.array(node.demand_mcm) * MCM / MONTH_SECONDS,
                "grows": node.grows,
            }
        elif isinstance(node, Dam):
            first_piece = len(pieces)
            pieces = np.concatenate([pieces, _pieces(node)])
            fields = _dam_fields(node) | {"first_piece": first_piece, "last_piece": len(pieces) - 1}
            fields["monthly"] *= basin.evaporation_factor
        else:
            fields = {"kind": REACH, "initial": basin.first_arrival_m3s(node), "loss_fraction": node.loss_fraction}
        for name, value in fields.items():
            record[name] = value
    return River(nodes, pieces, float(basin.demand_head_start_years), float(basin.initial_inflow_m3s))


def _dam_fields(dam: Dam) -> dict[str, Any]:
    plant = dam.plant or Plant(capacity_mw=0, turbine_flow_m3s=0, efficiency=0, tailwater_m=0)
    return {
        "kind": DAM,
        "initial": dam.initial_storage_mcm * MCM,
        "monthly": np.array(dam.evaporation_cm) / 100 / MONTH_SECONDS,
        "largest_request_m3s": dam.largest_request_m3s,
        "capacity_mw": plant.capacity_mw,
        "turbine_flow_m3s": plant.turbine_flow_m3s,
        "tailwater_m": plant.tailwater_m,
        "mw_per_m3s_m": 9.80665e-3 * plant.efficiency,
        "default_inflow_share": dam.default_rule.inflow_share,
        "default_demand_share": dam.default_rule.demand_share,
        "default_fixed_m3s": dam.default_rule.fixed_m3s,
    }


def _limits_m3s(dam: Dam, storage_mcm: Floats) -> tuple[Floats, Floats]:
    limits = dam.limits
    position = np.interp(storage_mcm, dam.storage_mcm, dam.level_m) if limits.level_m else storage_mcm
    axis = limits.level_m or limits.storage_mcm or ()
    return np.interp(position, axis, limits.min_m3s), np.interp(position, axis, limits.max_m3s)


def _knots_mcm(dam: Dam) -> Floats:
    """Every storage at which a curve bends, or the two release limits cross."""
    limit_knots = dam.limits.storage_mcm or np.interp(dam.limits.level_m or (), dam.level_m, dam.storage_mcm)
    knots = np.union1d(dam.storage_mcm, limit_knots)
    gap = np.subtract(*_limits_m3s(dam, knots))
    left = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    knots = np.union1d(knots, knots[left] + np.diff(knots)[left] * gap[left] / (gap[left] - gap[left + 1]))
    return knots[knots <= dam.capacity_mcm] if dam.spills else np.append(knots, _BEYOND_ANY_FLOOD_M3 / MCM)


def _pieces(dam: Dam) -> Records:
    knots_m3, first = np.unique((knots_mcm := _knots_mcm(dam)) * MCM, return_index=True)
    knots_mcm = knots_mcm[first]
    min_m3s, max_m3s = _limits_m3s(dam, knots_mcm)
    pieces = np.zeros(len(knots_m3) - 1, PIECE)
    pieces["bottom_m3"], pieces["top_m3"] = knots_m3[:-1], knots_m3[1:]
    for value, slope, curve in (
        ("level_m", "level_slope", np.interp(knots_mcm, dam.storage_mcm, dam.level_m)),
        ("area_m2", "area_slope", np.interp(knots_mcm, dam.storage_mcm, dam.area_km2) * 1e6),
        ("min_m3s", "min_slope", np.minimum(min_m3s, max_m3s)),
        ("max_m3s", "max_slope", max_m3s),
    ):
        pieces[value], pieces[slope] = curve[:-1], np.diff(curve) / np.diff(knots_m3)
    for limit in ("min", "max"):
        slopes = pieces[f"{limit}_slope"]
        np.divide(1, slopes, out=pieces[f"{limit}_inverse_slope"], where=np.abs(slopes) > 1e-100)
    return pieces
