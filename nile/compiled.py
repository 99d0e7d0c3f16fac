"""How kernels are compiled, and the arithmetic that they share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np

from nile.documents import digest
from nile.units import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 32
"""Episodes stepped in lockstep, so that the compiler can use vector instructions across them."""

# Kernels allocate nothing, so they run without Numba's reference counting (_nrt). Sums are never reordered, so an
# episode gives the same bits in any lane.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "nnan", "ninf", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_PACKAGE = Path(__file__).parent
_SOURCES = (
    "compiled.py",
    "lanes.py",
    "units.py",
    "basin/arrays.py",
    "rules/*.py",
    "policies/*.py",
    "simulation/*.py",
    "environments/play.py",
)
SOURCE_DIGEST = digest(*(path.read_text("utf-8") for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern))))


def lane_array(*shape: int) -> Floats:
    """Zeros with one more axis for the lanes, aligned to a cache line."""
    size = math.prod(shape) * LANES
    memory = np.zeros(size + 8)
    start = -memory.ctypes.data % 64 // 8
    return memory[start : start + size].reshape(*shape, LANES)


def kernel(function: Function) -> Function:
    """A function that only other kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers' loops."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def spliced(function: Function) -> Function:
    """A few lines that are pasted into their caller before it is compiled, which spares the compiler a layer."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def entry_point(function: Function) -> Function:
    """A kernel that Python calls, cached on disk."""
    # Numba's cache watches only the function's own file, but it is filed under this name.
    function.__qualname__ += f"_{SOURCE_DIGEST}"
    return numba.njit(cache=True, **_OPTIONS)(function)


_LN2 = float(np.log(2))
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding this leaves the biased exponent of 2**round(x) in the low bits


@inlined
def exp(x: float) -> float:
    """The exponential to 3e-13, in a form that vectorises. It is about 1e-87 for anything below -200."""
    x = min(max(x, -200.0), 200.0)
    shifted = x * (1 / _LN2) + _ROUNDER
    r = x - (shifted - _ROUNDER) * _LN2
    r2 = r * r
    high = (1 / 720 + r * (1 / 5040)) + r2 * (1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800))
    series = (1 + r) + r2 * ((1 / 2 + r * (1 / 6)) + r2 * ((1 / 24 + r * (1 / 120)) + r2 * high))
    return series * np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
