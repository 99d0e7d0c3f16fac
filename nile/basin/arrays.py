"""A basin compiled to the flat arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nile.basin.parts import Dam, DefaultRule, Part, Plant
from nile.basin.schema import Basin
from nile.units import MCM, MONTH_SECONDS, MW_PER_M3S_M, Floats, Integers

Records = NDArray[Any]
"""A structured array, whose fields kernels read by name."""

INFLOW, DAM, DISTRICT, REACH, GAUGE, LEFT_OUT = range(6)
NO_REQUEST = -1.0
"""In place of a dam's request: it follows its rule curve or its default rule."""
FIRST_LOSS_COLUMN = 2
"""Of a future's trends: whether the districts keep their own growth, a growth on top, then each reach's loss."""
_BEYOND_ANY_FLOOD_M3 = 1e24

NODE = np.dtype(
    [
        ("kind", "i8"),
        ("column", "i8"),  # of an inflow in the flows, or of a reach's loss in the trends
        ("demand_of", "i8"),  # the district whose demand a district draws: as a rule, itself
        ("detour", "i8"),  # the node that it flows into if that is not the next, or else 0
        ("is_junction", "i8"),
        ("first_piece", "i8"),
        ("last_piece", "i8"),
        ("served", "i8", 2),  # where `River.districts` lists those that a dam serves
        ("down_to_next_dam", "i8", 2),
        ("has_default_rule", "i8"),
        ("grows", "i8"),
        ("initial", "f8"),  # a dam's storage in m³, or a reach's first arrival in m³/s
        ("monthly", "f8", 12),  # a district's demand in m³/s, or a dam's evaporation in m/s
        ("growth_factor", "f8"),
        ("largest_growth_factor", "f8"),
        ("reserved_m3s", "f8"),
        ("natural_m3s", "f8", 12),  # what a rule takes a dam's inflow to have been before the start
        ("least_release_m3s", "f8"),
        ("least_served_share", "f8"),
        ("safe_release_m3s", "f8"),
        ("largest_request_m3s", "f8"),
        ("capacity_mw", "f8"),
        ("turbine_flow_m3s", "f8"),
        ("tailwater_m", "f8"),
        ("mw_per_m3s_m", "f8"),
        ("default_inflow_share", "f8"),
        ("default_demand_share", "f8"),
        ("default_fixed_m3s", "f8"),
        ("curve_m3", "f8", 12),
        ("curve_area_m2", "f8", 12),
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
            *("spillway_m3s", "spillway_slope"),
        )
    ]
)
PIECE_FIELDS = PIECE.itemsize // 8


class River(NamedTuple):
    nodes: Records
    """One for each part."""
    pieces: Records
    piece_values: Floats
    """The same, by piece and field."""
    districts: Integers
    head_start_years: float
    initial_inflow_m3s: float
    first_season: int
    """The water year's first month, counted from 0."""


def compile_river(basin: Basin) -> River:
    nodes, pieces, network = np.zeros(len(basin.river), NODE), np.zeros(0, PIECE), basin.network
    districts: list[int] = []
    for index, (part, node) in enumerate(zip(basin.river, nodes, strict=True)):
        fields = {"kind": LEFT_OUT} if part.left_out else _fields(basin, part)
        if network.target[index] != index + 1:
            fields["detour"] = network.target[index]
            nodes["is_junction"][network.target[index]] = True
        if isinstance(part, Dam) and not part.left_out:
            first_piece = len(pieces)
            pieces = np.concatenate([pieces, _pieces(part)])
            fields |= {"first_piece": first_piece, "last_piece": len(pieces) - 1}
            for field, listed in (
                ("served", network.served_by(part)),
                ("down_to_next_dam", network.down_to_next_dam(part)),
            ):
                node[field] = len(districts), len(districts) + len(listed)
                districts += [network.index[district.name] for district in listed]
        for field, value in fields.items():
            node[field] = value
    initial_inflow_m3s = basin.initial_inflow_m3s
    if initial_inflow_m3s is None:
        initial_inflow_m3s = sum(inflow.mean_m3s[-1] for inflow in basin.inflows if not inflow.left_out)
    return River(
        nodes,
        pieces,
        pieces.view(float).reshape(-1, PIECE_FIELDS),
        np.array(districts, np.int64),
        float(basin.demand_head_start_years),
        float(initial_inflow_m3s),
        basin.water_year_starts - 1,
    )


def _fields(basin: Basin, part: Part) -> dict[str, Any]:
    match part.kind:
        case "inflow":
            return {"kind": INFLOW, "column": basin.inflows.index(part)}
        case "dam":
            return _dam_fields(basin, part)
        case "district":
            return {
                "kind": DISTRICT,
                "demand_of": basin.network.index[part.takes_demand_of or part.name],
                "monthly": np.array(part.demand_mcm) * MCM / MONTH_SECONDS,
                "grows": part.grows,
                "growth_factor": 1 + basin.growth_of(part),
                "largest_growth_factor": basin.largest_growth_factor(part.country),
                "reserved_m3s": basin.network.reserved_m3s(part),
            }
        case "reach":
            column = FIRST_LOSS_COLUMN + basin.reaches.index(part)
            return {"kind": REACH, "initial": basin.first_arrival_m3s(part), "column": column}
        case "gauge":
            return {"kind": GAUGE}


def _dam_fields(basin: Basin, dam: Dam) -> dict[str, Any]:
    plant = dam.plant or Plant(capacity_mw=0, turbine_flow_m3s=0, efficiency=0, tailwater_m=0)
    rule = dam.default_rule or DefaultRule(fixed_m3s=0)
    curve_mcm = np.full(12, dam.initial_storage_mcm)
    if dam.rule_curve_m:
        curve_mcm = np.interp(dam.rule_curve_m, dam.level_m, dam.storage_mcm)
    return {
        "kind": DAM,
        "initial": dam.initial_storage_mcm * MCM,
        "monthly": np.array(dam.evaporation_cm) / 100 / MONTH_SECONDS * basin.evaporation_factor,
        "reserved_m3s": basin.network.reserved_m3s(dam),
        "natural_m3s": basin.network.natural_m3s(dam),
        "least_release_m3s": dam.least_release_m3s,
        "least_served_share": 1 - basin.deepest_cut,
        "safe_release_m3s": _BEYOND_ANY_FLOOD_M3 if dam.safe_release_m3s is None else dam.safe_release_m3s,
        "largest_request_m3s": dam.largest_request_m3s,
        "capacity_mw": plant.capacity_mw,
        "turbine_flow_m3s": plant.turbine_flow_m3s,
        "tailwater_m": plant.tailwater_m,
        "mw_per_m3s_m": MW_PER_M3S_M * plant.efficiency,
        "has_default_rule": dam.default_rule is not None,
        "default_inflow_share": rule.inflow_share,
        "default_demand_share": rule.demand_share,
        "default_fixed_m3s": rule.fixed_m3s,
        "curve_m3": curve_mcm * MCM,
        "curve_area_m2": np.interp(curve_mcm, dam.storage_mcm, dam.area_km2) * 1e6,
    }


def _limits_m3s(dam: Dam, storage_mcm: Floats) -> tuple[Floats, Floats]:
    limits = dam.limits
    position = np.interp(storage_mcm, dam.storage_mcm, dam.level_m) if limits.level_m else storage_mcm
    axis = limits.level_m or limits.storage_mcm or ()
    return np.interp(position, axis, limits.min_m3s), np.interp(position, axis, limits.max_m3s)


def _knots_mcm(dam: Dam) -> Floats:
    """Every storage at which a curve bends, or the two release limits cross."""
    limit_knots = dam.limits.storage_mcm or np.interp(dam.limits.level_m or (), dam.level_m, dam.storage_mcm)
    spillway_knots = np.interp(dam.spillway.level_m if dam.spillway else (), dam.level_m, dam.storage_mcm)
    knots = np.unique(np.concatenate([dam.storage_mcm, limit_knots, spillway_knots]))
    gap = np.subtract(*_limits_m3s(dam, knots))
    left = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    knots = np.union1d(knots, knots[left] + np.diff(knots)[left] * gap[left] / (gap[left] - gap[left + 1]))
    return knots[knots <= dam.capacity_mcm] if dam.spills else np.append(knots, _BEYOND_ANY_FLOOD_M3 / MCM)


def _pieces(dam: Dam) -> Records:
    knots_mcm = _knots_mcm(dam)
    knots_m3, first = np.unique(knots_mcm * MCM, return_index=True)
    knots_mcm = knots_mcm[first]
    min_m3s, max_m3s = _limits_m3s(dam, knots_mcm)
    pieces = np.zeros(len(knots_m3) - 1, PIECE)
    pieces["bottom_m3"], pieces["top_m3"] = knots_m3[:-1], knots_m3[1:]
    levels_m = np.interp(knots_mcm, dam.storage_mcm, dam.level_m)
    spilled_m3s = np.interp(levels_m, dam.spillway.level_m, dam.spillway.flow_m3s) if dam.spillway else 0 * levels_m
    for value, slope, curve in (
        ("level_m", "level_slope", levels_m),
        ("spillway_m3s", "spillway_slope", spilled_m3s),
        ("area_m2", "area_slope", np.interp(knots_mcm, dam.storage_mcm, dam.area_km2) * 1e6),
        ("min_m3s", "min_slope", np.minimum(min_m3s, max_m3s)),
        ("max_m3s", "max_slope", max_m3s),
    ):
        pieces[value], pieces[slope] = curve[:-1], np.diff(curve) / np.diff(knots_m3)
    for limit in ("min", "max"):
        slopes = pieces[f"{limit}_slope"]
        np.divide(1, slopes, out=pieces[f"{limit}_inverse_slope"], where=np.abs(slopes) > 1e-100)
    return pieces
