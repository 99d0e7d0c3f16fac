"""A network with one hidden layer of tanh units. Each unit's parameters are its bias, then its weights."""

import numpy as np

from nile.compiled import exp, inlined, kernel
from nile.policies.form import Form
from nile.units import Floats

_LARGEST_WEIGHT = 5.0


def bounds(form: Form) -> tuple[Floats, Floats]:
    return np.full(form.parameter_count, -_LARGEST_WEIGHT), np.full(form.parameter_count, _LARGEST_WEIGHT)


def xavier(form: Form, count: int, random: np.random.Generator) -> Floats:
    """Glorot and Bengio's (2010) uniform weights, with zero biases."""
    layers = []
    for fan_in, fan_out in ((form.inputs, form.hidden), (form.hidden, form.outputs)):
        layer = random.uniform(-1, 1, (count, fan_out, 1 + fan_in)) * (6 / (fan_in + fan_out)) ** 0.5
        layer[..., 0] = 0
        layers.append(layer.reshape(count, -1))
    return np.hstack(layers)


def pass_inputs_on(form: Form, parameters: Floats) -> None:
    """Let the first hidden units each stand for one input, in place."""
    count = min(form.hidden, form.inputs)
    parameters[: count * (1 + form.inputs)] = np.eye(count, 1 + form.inputs, 1).ravel()


@inlined
def _weight(parameters: Floats, row: int, lane: int) -> float:
    return parameters[np.uintp(row)] if parameters.ndim == 1 else parameters[np.uintp(row), lane]


@kernel
def dense(parameters: Floats, first: int, inputs: Floats, outputs: Floats) -> int:
    """A linear layer whose parameters start at row `first`. Returns the row after its last.

    Parameters that all lanes share need no axis for them.
    """
    lanes = inputs.shape[1]
    for unit in range(len(outputs)):
        for lane in range(lanes):
            outputs[unit, lane] = _weight(parameters, first, lane)
        for i in range(0, len(inputs) - 3, 4):  # four terms for each store
            for lane in range(lanes):
                total = outputs[unit, lane]
                for j in range(4):
                    total += _weight(parameters, first + 1 + i + j, lane) * inputs[np.uintp(i + j), lane]
                outputs[unit, lane] = total
        for i in range(len(inputs) // 4 * 4, len(inputs)):
            for lane in range(lanes):
                outputs[unit, lane] += _weight(parameters, first + 1 + i, lane) * inputs[np.uintp(i), lane]
        first += 1 + len(inputs)
    return first


@kernel
def act(parameters: Floats, inputs: Floats, hidden: Floats, outputs: Floats) -> None:
    first = dense(parameters, np.intp(0), inputs, hidden)  # type: ignore[arg-type]
    for unit in range(len(hidden)):
        for lane in range(inputs.shape[1]):
            hidden[unit, lane] = 1 - 2 / (exp(2 * hidden[unit, lane]) + 1)
    dense(parameters, first, hidden, outputs)
