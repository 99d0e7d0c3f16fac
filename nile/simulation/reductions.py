"""From a monthly series to one number, for each lane."""

import math

from nile.compiled import kernel
from nile.simulation.indicators import Reduction
from nile.units import Floats

_HUGE = 1e300


@kernel
def _fill(scratch: Floats, rows: int, value: float) -> None:
    for row in range(rows):
        for lane in range(scratch.shape[1]):
            scratch[row, lane] = value


@kernel
def _quantile(series: Floats, share: float, scratch: Floats) -> None:
    """The smallest value that `share` of the months do not exceed: the root of a heap of the largest."""
    months = len(series)
    kept = months - math.ceil(share * months - 1e-9) + 1
    _fill(scratch, kept, -_HUGE)
    for month in range(months):
        for lane in range(scratch.shape[1]):
            value, place = series[month, lane], 0
            if value <= scratch[0, lane]:
                continue
            while 2 * place + 1 < kept:
                left, right = 2 * place + 1, min(2 * place + 2, kept - 1)
                child = right if scratch[right, lane] < scratch[left, lane] else left
                if scratch[child, lane] >= value:
                    break
                scratch[place, lane], place = scratch[child, lane], child
            scratch[place, lane] = value


@kernel
def _largest_year(series: Floats, first_month: int, scratch: Floats) -> None:
    months, lanes = len(series), scratch.shape[1]
    for start in range(min(first_month, months - 12), months - 11, 12):
        for lane in range(lanes):
            scratch[1, lane] = 0.0
        for month in range(start, start + 12):
            for lane in range(lanes):
                scratch[1, lane] += series[month, lane]
        for lane in range(lanes):
            scratch[0, lane] = max(scratch[0, lane], scratch[1, lane])


@kernel
def reduce_series(method: int, setting: float, series: Floats, scratch: Floats) -> None:
    """`series` goes by month and lane. Leaves the result in the first row of `scratch`."""
    months, lanes = len(series), scratch.shape[1]
    extreme = method == Reduction.LARGEST or method == Reduction.LARGEST_YEAR
    _fill(scratch, min(2, months), -_HUGE if extreme else 0.0)
    if method == Reduction.QUANTILE:
        _quantile(series, setting, scratch)
    elif method == Reduction.LARGEST_YEAR:
        _largest_year(series, int(setting), scratch)
    else:
        for month in range(months):
            for lane in range(lanes):
                value, result = series[month, lane], scratch[0, lane]
                if method == Reduction.YEARLY_SUM:
                    result += value
                elif method == Reduction.SHARE_BELOW:
                    result += 1.0 if value < setting else 0.0
                elif method == Reduction.LARGEST:
                    result = max(result, value)
                elif method == Reduction.LARGEST_SWING:
                    result = max(result, abs(value - series[max(month - 1, 0), lane]))
                elif method == Reduction.LONGEST_RUN:
                    scratch[1, lane] = scratch[1, lane] + 1 if value > setting else 0.0
                    result = max(result, scratch[1, lane])
                else:
                    result = value
                scratch[0, lane] = result
    if method == Reduction.YEARLY_SUM or method == Reduction.SHARE_BELOW:
        divisor = months / 12 if method == Reduction.YEARLY_SUM else months
        for lane in range(lanes):
            scratch[0, lane] /= divisor
