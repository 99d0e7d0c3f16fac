"""Basins of format 1, brought to today's format so that they give the values that they gave.

That format knew three countries, and took their indicators from the names of the dams.
"""

from typing import Any

from nile.basin.fields import key_of

Table = dict[str, Any]

_VARIABILITY = ("annual_cv", "correlation", "monthly_cv")
_PLANT = {"capacity_mw": 0, "turbine_flow_m3s": 0, "efficiency": 0.9, "tailwater_m": 0}
_OBJECTIVES = ("egypt_deficit_bcm", "had_low_fraction", "sudan_deficit_bcm", "ethiopia_energy_twh")


def _indicator(name: str, measure: str, country: str, title: str | None = None, **more: float) -> Table:
    return {"name": name, "measure": measure, "country": country, "title": title, **more}


_OF_DAMS = {
    "HAD": [
        _indicator("had_low_fraction", "months_below_level", "Egypt", "Aswan below 159 m", threshold=159),
        _indicator("had_lowest_level_m", "lowest_level", "Egypt", "Aswan's lowest level"),
    ],
    "GERD": [
        _indicator("gerd_lowest_release_bcm", "lowest_yearly_flow", "Egypt", "GERD's lowest yearly release"),
        _indicator("gerd_unturbined_bcm", "unturbined", "Ethiopia"),
        _indicator("gerd_below_625_fraction", "months_below_level", "Ethiopia", threshold=625),
        _indicator("gerd_below_603_fraction", "months_below_level", "Ethiopia", threshold=603),
    ],
    "Sennar": [
        _indicator("sennar_peak_flow_m3s", "peak_flow", "Sudan"),
        _indicator("sennar_largest_swing_m3s", "largest_swing", "Sudan"),
    ],
}
_OF_PARTIES = {
    "Egypt": [
        _indicator("egypt_worst_year_bcm", "worst_year_shortage", "Egypt"),
        _indicator("egypt_month_p90_bcm", "month_p90_shortage", "Egypt"),
        _indicator("egypt_longest_shortage_months", "longest_shortage", "Egypt"),
        _indicator("egypt_energy_twh", "energy", "Egypt"),
    ],
    "Sudan": [
        _indicator("sudan_month_p90_bcm", "month_p90_shortage", "Sudan"),
        _indicator("sudan_energy_twh", "energy", "Sudan"),
    ],
    "Ethiopia": [_indicator("ethiopia_firm_power_mw", "firm_power", "Ethiopia")],
}
_INTERESTS = {
    "Egypt": {"egypt_deficit_bcm": 0.001, "had_low_fraction": 0.0001},
    "Sudan": {"sudan_deficit_bcm": 0.001},
    "Ethiopia": {"ethiopia_energy_twh": 0.001},
}
_SUDAN_AT_ITS_SHARE = {
    "name": "sudan-18.5",
    "title": "Sudan draws 18.5 BCM",
    "description": "Sudan asks for 18.5 BCM every year",
    "fixed_demand_bcm": {"Sudan": 18.5},
}


def from_format_1(basin: Table) -> Table:
    """What is malformed passes unchanged, so that validation can name it."""
    upgraded = basin | {"format_version": 2}
    for field in ("objectives", "parties", "stresses"):
        if field in basin:
            raise ValueError(f"{field} needs format_version = 2")
    if isinstance(basin.get("spells"), list | tuple):
        upgraded["spells"] = [{"exact": True} | each if isinstance(each, dict) else each for each in basin["spells"]]
    river = basin.get("river")
    if not isinstance(river, list | tuple) or not all(isinstance(part, dict) for part in river):
        return upgraded
    upgraded["river"] = [_part(part, basin.get("climate") is not None) for part in river]
    has_had = any(part.get("name") == "HAD" and part.get("kind") == "dam" for part in river)
    upgraded["objectives"] = objectives = [name for name in _OBJECTIVES if has_had or name != "had_low_fraction"]
    if not has_had:
        upgraded["scale"] = None
    upgraded["parties"] = [
        {
            "name": country,
            "indicators": _OF_PARTIES[country],
            "interests": {name: least for name, least in interests.items() if name in objectives},
        }
        for country, interests in _INTERESTS.items()
    ]
    if any(part.get("kind") == "district" and part.get("country") == "Sudan" for part in river):
        upgraded["stresses"] = [_SUDAN_AT_ITS_SHARE]
    return upgraded


def _part(part: Table, has_climate: bool) -> Table:
    kind, name = part.get("kind"), str(part.get("name"))
    if kind == "inflow":
        if has_climate and part.get("annual_cv"):
            return dict(part)
        unused = ("correlation",) if has_climate else _VARIABILITY
        return {field: value for field, value in part.items() if field not in unused}
    part = dict(part)
    # Spaces and hyphens stayed in the names of indicators.
    has_odd_name = key_of(name) != name.casefold()
    if kind == "district" and (has_odd_name or part.get("country") == "Ethiopia"):
        own = {"name": f"district_{name.casefold()}_deficit_bcm", "measure": "shortage", "title": f"Shortage in {name}"}
        part.setdefault("indicators", [own])
    if kind == "dam":
        own = {"name": f"{name.casefold()}_storage_change_bcm", "measure": "storage_change"}
        part.setdefault("indicators", [own] if has_odd_name else _OF_DAMS.get(name, []))
        if isinstance(rule := part.get("default_rule", {}), dict) and "rule_curve_m" not in part:
            part["default_rule"] = {"inflow_share": 1} | rule
    if isinstance(part.get("plant"), dict):
        part["plant"] = _PLANT | part["plant"]
    return part
