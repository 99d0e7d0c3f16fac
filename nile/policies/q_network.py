"""A trained Q-network as a compiled policy.

Its parameters are its preference, then its dense layers as in `network`, then its convolutions if it has any. The
preference is 1 and a threshold per objective, or 0 and a weight per objective. The last layer gives one value for
each choice and objective, where more is better.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nile.compiled import LANES, entry_point, kernel, lane_array
from nile.lanes import any_nonzero, in_all_lanes, load, maximum, minimum, store, where_greater
from nile.policies.form import CONVOLUTIONS, Form
from nile.units import Floats, Integers

IMAGE_SHAPE = (84, 84, 4)
CONVOLVED_FEATURES = 64 * 7 * 7
_HUGE = 1e300  # kernels assume finite numbers


class Memory(NamedTuple):
    """A block's working memory. All but `firing` go by row and lane."""

    hidden: Floats
    """By layer too."""
    firing: Integers
    """The units of a layer that are not zero in every lane."""
    values: Floats
    handicaps: Floats
    """By choice: zero while it is in the running, and then huge."""


def new_memory(form: Form) -> Memory:
    layers, width = (form.hidden_layers, form.hidden) if form.family == "q" else (0, 0)
    return Memory(
        hidden=lane_array(layers, width),
        firing=np.zeros(max(form.inputs, width), np.int64),
        values=lane_array(len(form.choices) * form.objectives),
        handicaps=lane_array(len(form.choices)),
    )


@kernel
def _keep_best(values: Floats, objective: int, threshold: float, handicaps: Floats) -> None:
    """Put each choice out of the running that is below both the threshold and another choice still in it."""
    objectives, best = len(values) // len(handicaps), in_all_lanes(-_HUGE)
    for choice in range(len(handicaps)):
        best = maximum(best, load(values, choice * objectives + objective) - load(handicaps, choice))
    enough, out = minimum(best, in_all_lanes(threshold)), in_all_lanes(_HUGE)
    for choice in range(len(handicaps)):
        value = load(values, choice * objectives + objective)
        store(handicaps, choice, where_greater(enough, value, out, load(handicaps, choice)))


@kernel
def _choose_best(preference: Floats, values: Floats, handicaps: Floats) -> None:
    """`values` has a row for each choice and objective. Its first row becomes the choice: the first, if several tie."""
    objectives = len(values) // len(handicaps)
    for choice in range(len(handicaps)):
        store(handicaps, choice, in_all_lanes(0))
    if preference[0] == 0:
        for first in range(0, len(values), objectives):
            weighted = in_all_lanes(0)
            for objective in range(objectives):
                weighted += in_all_lanes(preference[1 + objective]) * load(values, first + objective)
            store(values, first, weighted)
        _keep_best(values, 0, _HUGE, handicaps)
    else:  # thresholded lexicographic ordering; ties are broken without the thresholds
        for objective in range(objectives - 1):
            _keep_best(values, objective, preference[1 + objective], handicaps)
        _keep_best(values, objectives - 1, _HUGE, handicaps)
        for objective in range(objectives - 1):
            _keep_best(values, objective, _HUGE, handicaps)
    first_left = zero = in_all_lanes(0)
    for choice in range(len(handicaps) - 1, -1, -1):
        first_left = where_greater(load(handicaps, choice), zero, first_left, in_all_lanes(choice))
    store(values, 0, first_left)


@entry_point
def _choose_all(preferences: Floats, values: Floats, chosen: Integers, block: Floats, handicaps: Floats) -> None:
    cases, rows = values.shape[1:]
    for policy in range(len(preferences)):
        for first in range(0, cases, LANES):
            lanes = min(LANES, cases - first)
            for lane in range(lanes):
                for row in range(rows):
                    block[row, lane] = values[policy, first + lane, row]
            _choose_best(preferences[policy], block, handicaps)
            for lane in range(lanes):
                chosen[policy, first + lane] = block[0, lane]


def choose(preferences: Floats, values: NDArray[Any]) -> Integers:
    """The preferred choice, by preference and case. `values` goes by preference, case, choice and objective."""
    count, cases, choices, objectives = values.shape
    preferences, values = np.array(preferences, float, order="C"), np.array(values, float, order="C")
    block, handicaps = np.zeros((choices * objectives, LANES)), np.zeros((choices, LANES))
    chosen = np.empty((count, cases), np.int64)
    _choose_all(preferences, values.reshape(count, cases, -1), chosen, block, handicaps)
    return chosen


@kernel
def _dense(parameters: Floats, first: int, inputs: Floats, outputs: Floats, firing: Integers, least: float) -> int:
    """One policy's layer in all lanes, with no output below `least`. Returns where the next layer's parameters start.

    A third or so of the rectified units are zero in every lane, and are passed over.
    """
    count = 0
    for row in range(len(inputs)):
        firing[count] = row
        count += 1 if any_nonzero(load(inputs, row)) else 0
    for unit in range(len(outputs)):
        total, weights = in_all_lanes(parameters[first]), parameters[first + 1 :]
        for place in range(count):
            source = np.uintp(firing[place])  # unsigned, which spares the test for a negative index
            total += in_all_lanes(weights[source]) * load(inputs, source)
        store(outputs, unit, maximum(total, in_all_lanes(least)))
        first += 1 + len(inputs)
    return first


@kernel
def act(parameters: Floats, owners: Integers, inputs: Floats, memory: Memory, choices: Floats, outputs: Floats) -> None:
    """`parameters` go by policy, and `owners` gives each lane's policy, in rising order.

    A copy of so many weights for each lane would not stay in the cache. So each policy is run on all lanes, and its own
    lanes take the result.
    """
    values = memory.values
    for policy in range(owners[0], owners[-1] + 1):
        own, first, below = parameters[policy], 1 + len(values) // len(choices), inputs
        for index in range(len(memory.hidden)):
            layer = memory.hidden[index]
            first, below = _dense(own, first, below, layer, memory.firing, 0.0), layer
        _dense(own, first, below, values, memory.firing, -_HUGE)
        _choose_best(own, values, memory.handicaps)
        for lane in range(LANES):
            if owners[lane] == policy:
                for output in range(len(outputs)):
                    outputs[output, lane] = choices[int(values[0, lane]), output]


def act_on_image(form: Form, parameters: Floats, image: NDArray[np.uint8]) -> Floats:
    """One policy's outputs. Its million weights suit NumPy's matrix products better than lanes."""
    features = image.transpose(2, 0, 1) / 255
    first = len(parameters) - sum(filters * (1 + channels * size**2) for filters, channels, size, _ in CONVOLUTIONS)
    for filters, channels, size, stride in CONVOLUTIONS:
        layer = parameters[first : first + filters * (1 + channels * size**2)].reshape(filters, -1)
        windows = sliding_window_view(features, (size, size), axis=(1, 2))[:, ::stride, ::stride]
        weights = layer[:, 1:].reshape(filters, channels, size, size)
        features = np.maximum(np.tensordot(weights, windows, ((1, 2, 3), (0, 3, 4))) + layer[:, :1, None], 0)
        first += layer.size
    hidden_size = form.hidden * (1 + form.inputs)
    last_size = len(form.choices) * form.objectives * (1 + form.hidden)
    ends = np.cumsum([1 + form.objectives, hidden_size, last_size])
    preference, hidden_layer, last_layer, _ = np.split(parameters, ends)
    values = _linear(last_layer, np.maximum(_linear(hidden_layer, features.ravel()), 0))
    return np.array(form.choices[choose(preference[None], values.reshape(1, 1, -1, form.objectives)).item()])


def _linear(parameters: Floats, inputs: Floats) -> Floats:
    by_unit = parameters.reshape(-1, 1 + len(inputs))
    return by_unit[:, 0] + by_unit[:, 1:] @ inputs
