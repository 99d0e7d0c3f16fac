"""Likely slips in a basin that is valid all the same."""

import numpy as np

from nile.basin.schema import Basin, Dam

_PLAUSIBLE_FACTOR = 10


def doubts(basin: Basin) -> list[str]:
    notes = [note for dam in basin.dams if (note := _unit_doubt(dam))]
    if basin.districts:
        beyond = basin.river[basin.river.index(basin.districts[-1]) + 1 :]
        notes += [
            f"{node.name} lies below the last district, {basin.districts[-1].name}. Parts are listed upstream first."
            for node in beyond
            if node.kind in ("dam", "inflow")
        ]
    return notes


def _unit_doubt(dam: Dam) -> str | None:
    room_mcm = float(np.trapezoid(dam.area_km2, dam.level_m))
    if not room_mcm or 1 / _PLAUSIBLE_FACTOR < dam.capacity_mcm / room_mcm < _PLAUSIBLE_FACTOR:
        return None
    return (
        f"{dam.name} holds {dam.capacity_mcm:,g} MCM, but its levels and areas make room for about {room_mcm:,.0f}. "
        "Are they in MCM, m and km²?"
    )
