"""The model's calendar, which has no leap days, and its units."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

MCM = 1e6
BCM = 1e9
MW_PER_M3S_M = 9.80665e-3
"""The power of 1 m³/s that falls 1 m."""
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH_SECONDS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) * 86_400.0
YEAR_SECONDS = float(MONTH_SECONDS.sum())


def yearly_bcm(monthly_m3s: ArrayLike) -> Floats:
    """The volume of twelve monthly flows, January first, along the last axis."""
    return np.asarray(monthly_m3s) @ MONTH_SECONDS / BCM
