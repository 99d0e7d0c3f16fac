"""Signs that a record has been misread. Each stops the run, unless the user says that the figures are true."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nile.basin.dates import month_label
from nile.basin.flow_series import Series
from nile.basin.monthly import MonthlyFlows
from nile.basin.parts import Inflow
from nile.basin.reading import UNIT_LABELS, Doubt, Reading, Unit
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.tables.table import quoted, rows_in_words
from nile.units import MONTH_NAMES, Booleans, Floats, yearly_bcm

DRY_SHARE = 0.05
"""In a month with less than this share of its mean flow, a river may well be dry."""
_NINES = [float("9" * digits + ending) for digits in range(3, 9) for ending in ("", ".9", ".99", ".999")]
_TIMES_OFF = 2.2
"""A yearly volume this many times above or below the basin's is doubted."""
_LEAST_USUAL_RATIO, _MOST_USUAL_RATIO = 0.67, 1.5
_CLOSE_FIT, _NO_FIT = 0.15, 0.7
"""One less the correlation of two seasonal curves."""
_MINOR_SHARE = 0.05
_NEGLIGIBLE_BCM = 0.005
_SPIKE_OVER_PEAK = 5
_LARGEST_OVER_PEAK = 10
_ALWAYS_POSSIBLE_M3S = 50_000
_M3S_PER_UNIT: dict[Unit, float] = {"m3s": 1, "mcm": 0.3805, "mcm-day": 11.574, "bcm": 380.5}
"""In a month of mean length."""
_TRUST = "If the figures are true, say trust"


def check_signs(series: Series, values: Floats) -> None:
    if (values < 0).any():
        first = float(values[values < 0][0])
        rows = rows_in_words(series.calendar.rows[values < 0])
        raise Doubt(
            f"{series.table.source}: {rows}, column {quoted(series.heading)}: {first:.10g} is negative. "
            f"If it stands for a missing value, say missing={first:.10g}",
            {"missing": (first,)},
        )


def check_unit_is_telling(series: Series) -> None:
    """Ten days' volume in MCM is within a seventh of the flow in m³/s, so the figures cannot show which it is."""
    calendar = series.calendar
    _, counts = np.unique(calendar.months[calendar.traces == 0], return_counts=True)
    if np.median(counts) == 3:
        raise Doubt(
            f"{series.table.source}: column {quoted(series.heading)} has ten-daily rows but names no unit. "
            "Say whether it is m³/s, MCM or MCM a day"
        )


def check_codes(series: Series, values: Floats) -> None:
    """A run of nines is a code if it stands out from that month's other values, or comes three times in a row."""
    is_nines, seasons = np.isin(values, _NINES), series.calendar.months % 12
    for code in np.unique(values[is_nines]):
        is_code = values == code
        repeats = (is_code[:-2] & is_code[1:-1] & is_code[2:]).any()
        slack = 1 if code >= 9999 else 1.5
        for season in np.unique(seasons[is_code]):
            others = values[(seasons == season) & ~is_nines & ~np.isnan(values)]
            fits = others.min() / 1.5 <= code <= others.max() * slack if len(others) else code < 9999
            if repeats or not fits:
                raise Doubt(
                    f"{series.table.source}: {rows_in_words(series.calendar.rows[is_code])}, column "
                    f"{quoted(series.heading)}: {code:.10g} looks like a code for a missing value. "
                    f"If it is, say missing={code:.10g}. {_TRUST}",
                    {"missing": (float(code),)},
                )


def in_dry_years(flows_m3s: Floats) -> Booleans:
    """The months in any run of twelve or more that are all zero."""
    dry = np.zeros(flows_m3s.shape, bool)
    if flows_m3s.shape[1] >= 12:
        starts = sliding_window_view(flows_m3s == 0, 12, axis=1).all(axis=2)
        for offset in range(12):
            dry[:, offset : offset + starts.shape[1]] |= starts
    return dry


def check_size(flows: MonthlyFlows, basin: Basin) -> None:
    """Refuses flows so large that not even trust in the figures lets them pass."""
    peak_m3s = np.sum([inflow.mean_m3s for inflow in basin.inflows], axis=0).max()
    largest_m3s = max(_LARGEST_OVER_PEAK * peak_m3s, _ALWAYS_POSSIBLE_M3S)
    if (flows.flows_m3s > largest_m3s).any():
        raise InputError(
            f"{flows.place}, {rows_in_words(flows.rows[flows.flows_m3s > largest_m3s])}: read as "
            f"{UNIT_LABELS[flows.unit]}, it is above the limit of {largest_m3s:,.0f} m³/s; check the unit"
        )


def check_figures(records: Sequence[MonthlyFlows], basin: Basin, reading: Reading) -> None:
    """Against the basin's means. A minor stream beside larger ones is too irregular to judge by."""
    inflows = {inflow.name: inflow for inflow in basin.inflows}
    total_bcm = float(yearly_bcm([inflow.mean_m3s for inflow in basin.inflows]).sum())
    largest = max(records, key=lambda flows: sum(inflows[flows.inflow].mean_m3s))
    for flows in records:
        inflow = inflows[flows.inflow]
        own_bcm, usual_bcm = _volumes_bcm(flows, inflow)
        if not usual_bcm:
            continue
        is_major = flows is largest or usual_bcm >= _MINOR_SHARE * total_bcm
        if is_major or own_bcm:
            _check_zeros(flows)
        if is_major:
            _check_spikes(flows, inflow)
        if is_major or own_bcm - usual_bcm >= _MINOR_SHARE * total_bcm:
            _check_volume(flows, inflow, has_unit=bool(flows.series.unit or reading.unit))
        if is_major:
            _check_season(flows, inflow, reading.shift_months)
            _check_dry_floods(flows, inflow)


def _monthly_means_m3s(flows: MonthlyFlows) -> Floats:
    """The flows start in January."""
    return np.array([flows.flows_m3s[:, month::12].mean() for month in range(12)])


def _volumes_bcm(flows: MonthlyFlows, inflow: Inflow) -> tuple[float, float]:
    """In a mean year: the record's, and the basin's."""
    return float(yearly_bcm(_monthly_means_m3s(flows))), float(yearly_bcm(inflow.mean_m3s))


def _check_zeros(flows: MonthlyFlows) -> None:
    if (dry := in_dry_years(flows.flows_m3s)).any():
        trace, month = np.argwhere(dry)[0]
        raise Doubt(
            f"{flows.place}, {rows_in_words(flows.rows[dry])}: the flow is 0 for a year or more from "
            f"{month_label(flows.first_months[trace] + month)}. If that stands for no measurement, say missing=0. "
            + _TRUST,
            {"missing": (0.0,)},
        )


def _check_spikes(flows: MonthlyFlows, inflow: Inflow) -> None:
    """Where they are many, the volume shows the likelier cause."""
    spikes = flows.flows_m3s > _SPIKE_OVER_PEAK * max(inflow.mean_m3s)
    if 0 < spikes.mean() < 1 / 12:
        raise Doubt(
            f"{flows.place}, {rows_in_words(flows.rows[spikes])}: {flows.flows_m3s.max():,.0f} m³/s is over "
            f"{_SPIKE_OVER_PEAK} times the highest monthly mean of {inflow.label}. Is it a slip, or a code? {_TRUST}"
        )


def _check_dry_floods(flows: MonthlyFlows, inflow: Inflow) -> None:
    if min(inflow.mean_m3s) <= DRY_SHARE * np.mean(inflow.mean_m3s):  # a seasonal river's flood may come late
        return
    is_high = np.array(inflow.mean_m3s) >= np.mean(inflow.mean_m3s)
    if (dry := (flows.flows_m3s == 0) & is_high[flows.months % 12]).any():
        raise Doubt(
            f"{flows.place}, {rows_in_words(flows.rows[dry])}: the flow is 0 in a month when {inflow.label} runs high. "
            f"If that stands for no measurement, say missing=0. {_TRUST}",
            {"missing": (0.0,)},
        )


def _volume_in_words(flows: MonthlyFlows, inflow: Inflow) -> str:
    own_bcm, usual_bcm = _volumes_bcm(flows, inflow)
    read = f"Read as {UNIT_LABELS[flows.unit]}"
    return f"{read}, {inflow.label} brings {own_bcm:,.2f} BCM a year, against the basin's {usual_bcm:,.2f}"


def _check_volume(flows: MonthlyFlows, inflow: Inflow, has_unit: bool) -> None:
    own_bcm, usual_bcm = _volumes_bcm(flows, inflow)
    ratios = {unit: own_bcm / usual_bcm * m3s / _M3S_PER_UNIT[flows.unit] for unit, m3s in _M3S_PER_UNIT.items()}
    likely = next((unit for unit, ratio in ratios.items() if _LEAST_USUAL_RATIO <= ratio <= _MOST_USUAL_RATIO), None)
    is_possible = usual_bcm / _TIMES_OFF <= own_bcm <= usual_bcm * _TIMES_OFF
    if is_possible and (has_unit or likely in (None, flows.unit)):
        return
    cause = f"It would fit as {UNIT_LABELS[likely]}" if likely else "Check the unit, and that it is this river"
    raise Doubt(
        f"{flows.place}, {rows_in_words(flows.rows[flows.rows > 0])}: "
        f"{_volume_in_words(flows, inflow)}. {cause}. {_TRUST}",
        {"unit": likely} if likely and not flows.series.unit else None,
    )


def _check_season(flows: MonthlyFlows, inflow: Inflow, shifted: int) -> None:
    own, usual = _monthly_means_m3s(flows), np.array(inflow.mean_m3s)
    if min(own.std() / own.mean(), usual.std() / usual.mean()) < 0.1:
        return
    misfits = np.array([1 - np.corrcoef(np.roll(own, shift), usual)[0, 1] for shift in range(12)])
    shift = int(misfits.argmin())
    is_telling = misfits[shift] < _CLOSE_FIT or misfits[0] > _NO_FIT
    if not (shift and is_telling and misfits[shift] < misfits[0] / 2):
        return
    shift = (shift + shifted + 2) % 12 - 2  # from -2 to 9
    causes = {
        -1: "Are its dates the ends of the periods?",
        0: "Do its dates need no shift?",
        1: "Are its dates a day early, as midnight is in UTC?",
    }
    cause = causes.get(shift, f"Does it count its months from {MONTH_NAMES[shift % 12]}?")
    raise Doubt(
        f"{flows.place}, {rows_in_words(flows.rows[flows.rows > 0])}: its flood comes in {MONTH_NAMES[own.argmax()]}, "
        f"but that of {inflow.label} in {MONTH_NAMES[usual.argmax()]}. {cause} If so, say shift_months={shift}. "
        + _TRUST,
        {"shift_months": shift},
    )


def volume_notes(records: Sequence[MonthlyFlows], basin: Basin) -> list[str]:
    """On each yearly volume that is far from the basin's."""
    inflows, notes = {inflow.name: inflow for inflow in basin.inflows}, []
    for flows in records:
        inflow = inflows[flows.inflow]
        own_bcm, usual_bcm = _volumes_bcm(flows, inflow)
        is_usual = _LEAST_USUAL_RATIO * usual_bcm <= own_bcm <= _MOST_USUAL_RATIO * usual_bcm
        if not is_usual and abs(own_bcm - usual_bcm) > _NEGLIGIBLE_BCM:
            notes.append(f"{_volume_in_words(flows, inflow)}. Is that the right unit?")
    return notes
