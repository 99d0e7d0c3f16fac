"""Likely slips in a basin that is valid all the same."""

import numpy as np

from nile.basin.parts import Dam
from nile.basin.schema import Basin
from nile.language import _

_PLAUSIBLE_FACTOR = 10


def doubts(basin: Basin) -> list[str]:
    """A sentence for each."""
    notes = [note for dam in basin.dams if (note := _unit_doubt(dam))]
    if basin.districts:
        last = basin.districts[-1]
        notes += [
            _(
                "{part} lies below the last district, {last}. Parts are listed upstream first.",
                part=part.label,
                last=last.label,
            )
            for part in basin.network.below(last)
            if part.kind in ("dam", "inflow")
        ]
    notes += [
        _(
            "No water reaches {part}. Parts are listed upstream first, and a tributary starts with an inflow.",
            part=part.label,
        )
        for part in basin.parts
        if not basin.network.natural_m3s(part).any() and not basin.network.feeders(part) and part.kind != "inflow"
    ]
    return notes


def _unit_doubt(dam: Dam) -> str | None:
    room_mcm = float(np.trapezoid(dam.area_km2, dam.level_m))
    if not room_mcm or 1 / _PLAUSIBLE_FACTOR < dam.capacity_mcm / room_mcm < _PLAUSIBLE_FACTOR:
        return None
    return _(
        "{dam} holds {capacity} MCM, but its levels and areas make room for about {room}. Are they in MCM, m and km²?",
        dam=dam.name,
        capacity=f"{dam.capacity_mcm:,g}",
        room=f"{room_mcm:,.0f}",
    )
