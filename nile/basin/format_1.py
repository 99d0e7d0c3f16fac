"""Basins of format 1, brought to today's format so that they give the values that they gave."""

from typing import Any

_VARIABILITY = ("annual_cv", "correlation", "monthly_cv")
_EFFICIENCY = 0.9


def from_format_1(basin: dict[str, Any]) -> dict[str, Any]:
    """What is malformed passes unchanged, so that validation can name it."""
    upgraded = basin | {"format_version": 2}
    if isinstance(basin.get("spells"), list | tuple):
        upgraded["spells"] = [{"exact": True} | each if isinstance(each, dict) else each for each in basin["spells"]]
    if isinstance(basin.get("river"), list | tuple):
        has_climate = basin.get("climate") is not None
        upgraded["river"] = [_part(each, has_climate) if isinstance(each, dict) else each for each in basin["river"]]
    return upgraded


def _part(part: dict[str, Any], has_climate: bool) -> dict[str, Any]:
    part = dict(part)
    if part.get("kind") == "inflow":
        unused = _VARIABILITY if not has_climate else () if part.get("annual_cv") else ("correlation",)
        return {field: value for field, value in part.items() if field not in unused}
    if isinstance(part.get("plant"), dict):
        part["plant"] = {"efficiency": _EFFICIENCY} | part["plant"]
    return part
