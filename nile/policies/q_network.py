"""A trained Q-network as a compiled policy.

Its parameters are its preference, then its dense layers as in `network`, then its convolutions if it has any. The
preference is 1 and a threshold per objective, or 0 and a weight per objective. The last layer gives one value for
each choice and objective, where more is better.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nile.compiled import entry_point, inlined, kernel
from nile.policies.form import CONVOLUTIONS
from nile.policies.network import dense
from nile.units import Floats, Integers

IMAGE_SHAPE = (84, 84, 4)
CONVOLVED_FEATURES = 64 * 7 * 7


@inlined
def _is_better(preference: Floats, values: Floats, first: int, second: int, count: int, lane: int) -> bool:
    """Of two choices, by the rows at which their `count` values start."""
    if preference[0, lane] == 0:
        lead = 0.0
        for i in range(count):
            lead += preference[1 + i, lane] * (values[first + i, lane] - values[second + i, lane])
        return lead > 0
    # Thresholded lexicographic ordering: all but the last objective clipped, then the last, then all unclipped.
    for turn in range(2 * count - 1):
        i = turn % count
        one, other = values[first + i, lane], values[second + i, lane]
        if turn < count - 1:
            one, other = min(one, preference[1 + i, lane]), min(other, preference[1 + i, lane])
        if one != other:
            return one > other
    return False


@inlined
def _best(preference: Floats, values: Floats, count: int, lane: int) -> int:
    best = 0
    for choice in range(1, len(values) // count):
        if _is_better(preference, values, choice * count, best * count, count, lane):
            best = choice
    return best


@entry_point
def _choose_all(preferences: Floats, values: Floats, chosen: Integers) -> None:
    for lane in range(len(chosen)):
        chosen[lane] = _best(preferences, values, len(preferences) - 1, lane)


def choose(preferences: Floats, values: NDArray[Any]) -> Integers:
    """The preferred choice, by preference and case. `values` goes by preference, case, choice and objective."""
    count, cases = values.shape[:2]
    chosen = np.empty(count * cases, np.int64)
    by_lane = np.ascontiguousarray(values.reshape(count * cases, -1).T, float)
    _choose_all(np.ascontiguousarray(np.repeat(preferences, cases, axis=0).T, float), by_lane, chosen)
    return chosen.reshape(count, cases)


@kernel
def act(
    parameters: Floats, inputs: Floats, memory: Floats, outputs: Floats, choices: Floats, width: int, count: int
) -> None:
    values = memory[len(memory) - len(choices) * count :]
    first, below = 1 + count, inputs
    for start in range(0, len(memory) - len(values), width):
        layer = memory[start : start + width]
        first, below = dense(parameters, first, below, layer), layer
        for unit in range(width):
            for lane in range(inputs.shape[1]):
                layer[unit, lane] = max(layer[unit, lane], 0.0)
    dense(parameters, first, below, values)
    for lane in range(inputs.shape[1]):
        choice = _best(parameters, values, count, lane)
        for output in range(len(outputs)):
            outputs[output, lane] = choices[choice, output]


def convolve(parameters: Floats, image: NDArray[np.uint8]) -> Floats:
    """One policy's features of one image, in the order of channel, row and column."""
    features = image.transpose(2, 0, 1) / 255
    first = len(parameters) - sum(filters * (1 + channels * size**2) for filters, channels, size, _ in CONVOLUTIONS)
    for filters, channels, size, stride in CONVOLUTIONS:
        layer = parameters[first : (first := first + filters * (1 + channels * size**2))].reshape(filters, -1)
        windows = sliding_window_view(features, (size, size), axis=(1, 2))[:, ::stride, ::stride]
        weights = layer[:, 1:].reshape(filters, channels, size, size)
        features = np.maximum(np.tensordot(weights, windows, ((1, 2, 3), (0, 3, 4))) + layer[:, :1, None], 0)
    return features.ravel()
