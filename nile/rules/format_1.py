"""Rules of format 1, which had eight fixed clauses about four dams, as clauses that give the same releases."""

import math
from collections.abc import Sequence
from typing import Any

# By term: its default, its lowest and its highest value. Fronts of rules stored the terms in this order.
_TERMS = {
    "power_target_mw": (1600, 0, 3000),
    "minimum_release_bcm": (0, 0, 60),
    "drought_inflow_bcm": (0, 0, 60),
    "drought_release_percent": (0, 0, 100),
    "drought_release_years": (1, 1, 8),
    "prolonged_inflow_bcm": (0, 0, 60),
    "prolonged_release_percent": (0, 0, 100),
    "prolonged_release_years": (4, 1, 8),
    "safeguard_level_m": (165, 147, 180),
    "safeguard_release_bcm": (0, 0, 30),
    "floor_level_m": (590, 590, 635),
    "first_cut_storage_bcm": (60, 30, 130),
    "first_cut_percent": (5, 0, 50),
    "second_cut_storage_bcm": (55, 30, 130),
    "second_cut_percent": (10, 0, 50),
    "third_cut_storage_bcm": (50, 30, 130),
    "third_cut_percent": (15, 0, 50),
    "sudan_release_percent": (100, 50, 200),
}


def named_terms(parameters: Sequence[float]) -> dict[str, Any]:
    """A rule of format 1, from a row of an old front or an old link."""
    if len(parameters) != len(_TERMS):
        raise ValueError(f"a rule of format 1 has {len(_TERMS)} terms, not {len(parameters)}")
    return {"format_version": 1, **dict(zip(_TERMS, parameters, strict=True))}


def _checked_terms(rule: dict[str, Any]) -> dict[str, float]:
    for name in rule:
        if name not in (*_TERMS, "format_version", "description"):
            raise ValueError(f"{name}: unknown field" + ("; it needs format_version = 2" if name == "clauses" else ""))
    terms = {}
    for name, (default, lowest, highest) in _TERMS.items():
        is_whole = name.endswith("_years")
        try:
            terms[name] = float(rule.get(name, default))
        except (TypeError, ValueError, OverflowError):
            terms[name] = math.nan
        if not lowest <= terms[name] <= highest or (is_whole and terms[name] % 1):
            raise ValueError(f"{name}: must be a {'whole ' if is_whole else ''}number from {lowest} to {highest}")
    return terms


def from_format_1(rule: dict[str, Any]) -> dict[str, Any]:
    terms = _checked_terms(rule)
    gerd: list[dict[str, Any]] = [{"kind": "power", "mw": terms["power_target_mw"]}]
    if terms["minimum_release_bcm"]:
        gerd.append({"kind": "yearly-release", "bcm": terms["minimum_release_bcm"]})
    for drought, years in (("drought", 1), ("prolonged", 4)):
        if terms[f"{drought}_inflow_bcm"] and terms[f"{drought}_release_percent"]:
            duty = {
                "kind": "drought-duty",
                "mean_of_years": years,
                "below_bcm": terms[f"{drought}_inflow_bcm"],
                "percent": terms[f"{drought}_release_percent"],
                "above_level_m": terms["floor_level_m"],
                "over_years": terms[f"{drought}_release_years"],
            }
            gerd.append(duty)
    if terms["safeguard_release_bcm"]:
        safeguard = {"below_level_m": terms["safeguard_level_m"], "bcm_a_year": terms["safeguard_release_bcm"]}
        gerd.append({"kind": "help", "to_dam": "HAD", **safeguard})
    gerd.append({"kind": "floor", "level_m": terms["floor_level_m"]})
    cuts = [
        {"below_storage_bcm": terms[f"{step}_cut_storage_bcm"], "percent": terms[f"{step}_cut_percent"]}
        for step in ("first", "second", "third")
    ]
    clauses = [
        *({"dam": "GERD", **clause} for clause in gerd),
        *({"kind": "demand", "dam": dam, "percent": terms["sudan_release_percent"]} for dam in ("Roseires", "Sennar")),
        {"kind": "demand", "dam": "HAD", "cuts": cuts},
    ]
    return {"format_version": 2, "description": rule.get("description", ""), "clauses": clauses}
