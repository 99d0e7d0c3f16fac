"""A written rule as a compiled policy."""

from functools import cache
from typing import Any

import numpy as np

from nile.basin.arrays import Records
from nile.basin.schema import Basin
from nile.compiled import inlined, kernel
from nile.errors import InputError
from nile.policies.form import Form, Outlet, Signal
from nile.policies.rule_terms import (
    CUTS,
    DROUGHT,
    FLOOR,
    MINIMUM,
    POWER,
    PROLONGED,
    PROLONGED_YEARS,
    SAFEGUARD,
    SUDAN,
    TERMS,
    term_details,
)
from nile.units import BCM, MONTH_SECONDS, YEAR_SECONDS, Floats

DAMS = ("GERD", "Roseires", "Sennar", "HAD")
_JULY = 6
_SECONDS_TO_JULY = np.array([MONTH_SECONDS[np.arange(month, 6 if month < 6 else 18) % 12].sum() for month in range(12)])

# Rows of the parameters, the inputs and the memory. A drought has three terms in a row, and a cut two.
_POWER_MW, _MINIMUM_BCM, _DROUGHT, _PROLONGED, _SAFEGUARD_M, _SAFEGUARD_BCM, _FLOOR_M, _CUTS, _SUDAN_PERCENT = (
    TERMS.index(name)
    for name in (
        *("power_target_mw", "minimum_release_bcm", "drought_inflow_bcm", "prolonged_inflow_bcm", "safeguard_level_m"),
        *("safeguard_release_bcm", "floor_level_m", "first_cut_storage_bcm", "sudan_release_percent"),
    )
)
_STORAGE, _LAST_INFLOW, _LAST_RELEASE, _HAD_LEVEL, _HAD_STORAGE, _ROSEIRES_NEED, _SENNAR_NEED, _EGYPT_NEED = range(8)
_FLOOR_M3, _OWED_M3, _DROUGHT_M3S, _DROUGHT_YEARS, _PROLONGED_M3S, _PROLONGED_YEARS, _INFLOWS_M3 = range(7)
SHAPE = (8, _INFLOWS_M3 + PROLONGED_YEARS, len(DAMS))


def rule_form(basin: Basin) -> Form:
    dams = {dam.name: dam for dam in basin.dams}
    if not dams.keys() >= set(DAMS):
        raise InputError(f"{basin.name}: written rules need dams named {', '.join(DAMS)}")
    inputs = [Signal(quantity=quantity, of=("GERD",)) for quantity in ("storage_m3", "inflow_m3s", "release_m3s")]
    inputs += [Signal(quantity=quantity, of=("HAD",)) for quantity in ("level_m", "storage_m3")]
    inputs += [Signal(quantity="demand_m3s", of=basin.districts_served_by(dams[name])) for name in DAMS[1:]]
    return Form.wired("rule", SHAPE[1], inputs, [Outlet(dam=name, times=Signal(offset=1)) for name in DAMS])


@cache
def _details(key: str) -> Floats:
    return np.array([details[key] for details in term_details().values()], float)


def bounds() -> tuple[Floats, Floats]:
    return _details("minimum"), _details("maximum")


def rounded(parameters: Floats) -> Floats:
    """To the round figures that people would sign."""
    return np.clip(np.round(parameters / _details("step")) * _details("step"), *bounds())


@inlined
def _storage_at_m3(pieces: Records, dam: Any, level_m: float) -> float:
    index = dam.first_piece
    while index < dam.last_piece and pieces[index + 1].level_m <= level_m:
        index += 1
    piece = pieces[index]
    return min(piece.bottom_m3 + max(0.0, level_m - piece.level_m) / max(piece.level_slope, 1e-30), piece.top_m3)


@inlined
def _release_for_m3s(pieces: Records, dam: Any, storage_m3: float, power_mw: float, seconds: float) -> float:
    """Each pass takes the head after the fall that the last pass's release would cause."""
    release_m3s, index = 0.0, dam.last_piece
    for _ in range(4):
        end_m3 = max(0.0, storage_m3 - release_m3s * seconds)
        while pieces[index].bottom_m3 > end_m3:
            index -= 1
        head_m = (
            pieces[index].level_m + pieces[index].level_slope * (end_m3 - pieces[index].bottom_m3) - dam.tailwater_m
        )
        release_m3s = min(min(power_mw, dam.capacity_mw) / max(head_m * dam.mw_per_m3s_m, 1e-9), dam.turbine_flow_m3s)
    return release_m3s


@inlined
def _renew(terms: Floats, term: int, memory: Floats, row: int, lane: int, inflow_m3: float, spare_m3: float) -> None:
    """On 1 July: let a drought's obligation run on or out, or start it anew."""
    memory[row + 1, lane] -= 1
    if inflow_m3 < terms[term, lane] * BCM:
        memory[row, lane] = terms[term + 1, lane] / 100 * spare_m3 / (terms[term + 2, lane] * YEAR_SECONDS)
        memory[row + 1, lane] = terms[term + 2, lane]
    elif memory[row + 1, lane] <= 0:
        memory[row, lane] = 0.0


@inlined
def _keep_books(terms: Floats, inputs: Floats, memory: Floats, month: int, lane: int, spare_m3: float) -> None:
    last_seconds = MONTH_SECONDS[(month + 11) % 12]
    memory[_OWED_M3, lane] -= inputs[_LAST_RELEASE, lane] * last_seconds
    memory[_INFLOWS_M3, lane] += inputs[_LAST_INFLOW, lane] * last_seconds
    if month == 0 or month % 12 == _JULY:
        memory[_OWED_M3, lane] = terms[_MINIMUM_BCM, lane] * BCM * _SECONDS_TO_JULY[month % 12] / YEAR_SECONDS
    if month % 12 != _JULY:
        return
    whole_years, total_m3 = month // 12, 0.0
    for year in range(PROLONGED_YEARS):
        total_m3 += memory[_INFLOWS_M3 + year, lane]
    if whole_years >= 1:
        _renew(terms, _DROUGHT, memory, _DROUGHT_M3S, lane, memory[_INFLOWS_M3, lane], spare_m3)
    if whole_years >= PROLONGED_YEARS:
        _renew(terms, _PROLONGED, memory, _PROLONGED_M3S, lane, total_m3 / PROLONGED_YEARS, spare_m3)
    for year in range(PROLONGED_YEARS - 1, 0, -1):
        memory[_INFLOWS_M3 + year, lane] = memory[_INFLOWS_M3 + year - 1, lane]
    memory[_INFLOWS_M3, lane] = 0.0


@kernel
def act(
    pieces: Records,
    gerd: Any,
    month: int,
    terms: Floats,
    inputs: Floats,
    memory: Floats,
    outputs: Floats,
    asked: Floats,
) -> None:
    """`asked` gets, by clause, the release in m³/s that it calls for, or 0 while it is idle."""
    seconds = MONTH_SECONDS[month % 12]
    for lane in range(inputs.shape[1]):
        if month == 0:
            for row in range(len(memory)):
                memory[row, lane] = 0.0
            memory[_FLOOR_M3, lane] = _storage_at_m3(pieces, gerd, terms[_FLOOR_M, lane])
        spare_m3 = max(0.0, inputs[_STORAGE, lane] - memory[_FLOOR_M3, lane])
        _keep_books(terms, inputs, memory, month, lane, spare_m3)

        power_m3s = _release_for_m3s(pieces, gerd, inputs[_STORAGE, lane], terms[_POWER_MW, lane], seconds)
        minimum_m3s = max(0.0, memory[_OWED_M3, lane]) / _SECONDS_TO_JULY[month % 12]
        usual_m3s = max(power_m3s, minimum_m3s)
        had_is_low = inputs[_HAD_LEVEL, lane] < terms[_SAFEGUARD_M, lane]
        safeguard_m3s = terms[_SAFEGUARD_BCM, lane] * BCM / YEAR_SECONDS if had_is_low else 0.0
        drought_m3s, prolonged_m3s = memory[_DROUGHT_M3S, lane], memory[_PROLONGED_M3S, lane]
        wanted_m3s = usual_m3s + max(drought_m3s, prolonged_m3s, safeguard_m3s)
        cut_percent = 0.0
        for term in range(_CUTS, _CUTS + 6, 2):
            if inputs[_HAD_STORAGE, lane] < terms[term, lane] * BCM:
                cut_percent = max(cut_percent, terms[term + 1, lane])

        outputs[0, lane] = min(wanted_m3s, spare_m3 / seconds)
        outputs[1, lane] = inputs[_ROSEIRES_NEED, lane] * terms[_SUDAN_PERCENT, lane] / 100
        outputs[2, lane] = inputs[_SENNAR_NEED, lane] * terms[_SUDAN_PERCENT, lane] / 100
        outputs[3, lane] = inputs[_EGYPT_NEED, lane] * (1 - cut_percent / 100)
        asked[POWER, lane] = power_m3s
        asked[MINIMUM, lane] = minimum_m3s
        asked[DROUGHT, lane] = usual_m3s + drought_m3s if drought_m3s else 0.0
        asked[PROLONGED, lane] = usual_m3s + prolonged_m3s if prolonged_m3s else 0.0
        asked[SAFEGUARD, lane] = usual_m3s + safeguard_m3s if safeguard_m3s else 0.0
        asked[FLOOR, lane] = wanted_m3s - outputs[0, lane]  # here: what it holds back
        asked[CUTS, lane] = outputs[3, lane] if cut_percent else 0.0
        asked[SUDAN, lane] = outputs[2, lane]
