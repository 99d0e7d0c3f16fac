"""Fronts of formats 1 and 2, brought to today's format so that their policies do what they did."""

from typing import Any

from nile.dqn.settings import with_current_names
from nile.rules.format_1 import named_terms

Table = dict[str, Any]

_DECIMALS = {"MW": 0, "m³/s": 0, "m": 1, "months": 1, "share of months": 3}
_ROLES = {"demand_m3s": "served_m3s", "base_demand_m3s": "base_served_m3s"}


def from_format_2(front: Table) -> Table:
    """What is malformed passes unchanged, so that validation can name it."""
    upgraded = front | {"format_version": 3}
    try:
        upgraded["objectives"] = [_objective(each) for each in front["objectives"]]
        form = front["form"]
        if form["family"] == "rule":
            upgraded |= {"form": None, "parameters": None, "rules": [named_terms(row) for row in front["parameters"]]}
        elif form.get("wiring"):
            outlets = [_outlet(each) for each in form["wiring"]["outlets"]]
            storages = [each for each in form["wiring"]["inputs"] if each.get("quantity") == "storage_m3"]
            sizes_m3 = {each["of"][0]: (1 - each.get("offset", 0)) / each.get("scale", 1) for each in storages}
            upgraded["form"] = form | {"wiring": form["wiring"] | {"outlets": outlets, "storage_scales_m3": sizes_m3}}
        if origin := front.get("origin"):
            upgraded["origin"] = origin | {"settings": with_current_names(origin["settings"])}
    except (LookupError, TypeError, AttributeError, ZeroDivisionError):
        pass
    return upgraded


def _objective(objective: Table) -> Table:
    """The unit's spelling set these."""
    unit = objective.get("unit", "")
    decimals = _DECIMALS.get(unit, 2)
    return {
        "decimals": decimals,
        "noticeable": 10.0 ** -(decimals + 1),
        "is_share": unit.startswith("share"),
    } | objective


def _outlet(outlet: Table) -> Table:
    """It named the districts that its dam served on the basin of its training."""
    signals = {field: outlet[field] for field in ("times", "at_most") if outlet.get(field)}
    return outlet | {
        field: signal | {"quantity": _ROLES[signal["quantity"]], "of": [outlet["dam"]]}
        for field, signal in signals.items()
        if signal.get("quantity") in _ROLES
    }
