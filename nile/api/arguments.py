"""Checks on arguments that the functions share, and the log to which they report."""

import logging
import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from nile.errors import ArgumentError, InputError

log = logging.getLogger("nile.api")
"""What was doubted or assumed is a warning, and what was simulated is information."""


def refuse(reason: str, **arguments: object) -> None:
    """An argument either takes effect or is refused. None and False mean that it was not given."""
    if given := [f"`{name}`" for name, value in arguments.items() if value is not None and value is not False]:
        raise ArgumentError(f"{' and '.join(given)} would have no effect: {reason}")


def as_list(items: object) -> list[Any]:
    """A lone name, file or front stands for a list of one."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def check_whole(least: int, **arguments: object) -> None:
    for name, value in arguments.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise ArgumentError(f"`{name}` must be a whole number, {least} or more, not {value!r}")


def numbers_of(argument: str, numbers: Mapping[str, float] | None) -> dict[str, float]:
    if numbers is None:
        return {}
    if not isinstance(numbers, Mapping):
        raise ArgumentError(f"`{argument}` takes numbers by name, such as {{NAME: 0.5}}")
    for name, number in numbers.items():
        if not (isinstance(number, Real) and math.isfinite(number)):
            raise ArgumentError(f"`{argument}`: {name} must be a number, not {number!r}")
    return {name: float(number) for name, number in numbers.items()}


def limits_of(
    at_least: Mapping[str, float] | None, at_most: Mapping[str, float] | None
) -> dict[str, tuple[float | None, float | None]]:
    lowest, highest = numbers_of("at_least", at_least), numbers_of("at_most", at_most)
    for name in lowest.keys() & highest.keys():
        if lowest[name] > highest[name]:
            raise InputError(f"{name} cannot be at least {lowest[name]:g} and at most {highest[name]:g}")
    return {name: (lowest.get(name), highest.get(name)) for name in highest | lowest}
