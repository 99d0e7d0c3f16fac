"""A trained Q-network as a compiled policy.

Its parameters are its preference, then its dense layers as in `network`, then its convolutions if it has any. The
preference is 1 and a threshold per objective, or 0 and a weight per objective. The last layer gives one value for
each choice and objective, where more is better.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nile.compiled import entry_point, kernel
from nile.policies.form import CONVOLUTIONS
from nile.policies.network import dense
from nile.units import Floats, Integers

IMAGE_SHAPE = (84, 84, 4)
CONVOLVED_FEATURES = 64 * 7 * 7


@kernel
def _is_settled(leads: Floats) -> bool:
    ties = 0
    for lane in range(len(leads)):
        ties += 1 if leads[lane] == 0 else 0
    return ties == 0


@kernel
def _choose_best(preferences: Floats, values: Floats, count: int, work: Floats) -> None:
    """Leaves each lane's choice in the first row of `work`, which has `work_rows`. No loop over lanes branches.

    `values` has `count` rows for each choice.
    """
    lanes, chosen, lead, best = values.shape[1], work[0], work[1], work[2:]
    for choice in range(len(values) // count):
        own = values[choice * count : (choice + 1) * count]
        for lane in range(lanes):
            lead[lane] = 0.0 if choice else 1.0
        # Thresholded lexicographic ordering: all but the last objective clipped, then the last, then all unclipped.
        for turn in range(2 * count - 1 if choice else 0):
            if turn == count and _is_settled(lead):
                break
            ones, others, limits = own[turn % count], best[turn % count], preferences[1 + turn % count]
            for lane in range(lanes):
                one, other, limit = ones[lane], others[lane], limits[lane]
                gap = min(one, limit) - min(other, limit) if turn < count - 1 else one - other
                weighted = lead[lane] + limit * (one - other) if turn < count else lead[lane]
                ordered = gap if lead[lane] == 0 else lead[lane]
                lead[lane] = weighted if preferences[0, lane] == 0 else ordered
        for i in range(count):
            for lane in range(lanes):
                one, other = own[i, lane], best[i, lane]
                best[i, lane] = one if lead[lane] > 0 else other
        for lane in range(lanes):
            chosen[lane] = float(choice) if lead[lane] > 0 else chosen[lane]


def work_rows(objectives: int) -> int:
    return 2 + objectives


@entry_point
def _choose_all(preferences: Floats, values: Floats, work: Floats) -> None:
    _choose_best(preferences, values, len(preferences) - 1, work)


def choose(preferences: Floats, values: NDArray[Any]) -> Integers:
    """The preferred choice, by preference and case. `values` goes by preference, case, choice and objective."""
    count, cases = values.shape[:2]
    work = np.zeros((work_rows(values.shape[-1]), count * cases))
    by_lane = np.ascontiguousarray(values.reshape(count * cases, -1).T, float)
    _choose_all(np.ascontiguousarray(np.repeat(preferences, cases, axis=0).T, float), by_lane, work)
    return work[0].astype(np.int64).reshape(count, cases)


@kernel
def find_values(parameters: Floats, inputs: Floats, memory: Floats, width: int, count: int, choices: int) -> None:
    """`memory` holds the hidden layers, the values and the work rows."""
    end = len(memory) - (2 + count)
    values, first, below = memory[end - choices * count : end], 1 + count, inputs
    for start in range(0, end - len(values), width):
        layer = memory[start : start + width]
        first, below = dense(parameters, first, below, layer), layer
        for unit in range(width):
            for lane in range(inputs.shape[1]):
                layer[unit, lane] = max(layer[unit, lane], 0.0)
    dense(parameters, first, below, values)


@kernel
def act(parameters: Floats, memory: Floats, outputs: Floats, choices: Floats, count: int) -> None:
    """After `find_values`."""
    end = len(memory) - (2 + count)
    _choose_best(parameters, memory[end - len(choices) * count : end], count, memory[end:])
    for lane in range(memory.shape[1]):
        for output in range(len(outputs)):
            outputs[output, lane] = choices[int(memory[end, lane]), output]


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
