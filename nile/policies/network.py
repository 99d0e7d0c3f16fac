"""A network with one hidden layer of tanh units. Each unit's parameters are its bias, then its weights."""

import numpy as np

from nile.compiled import exp, kernel
from nile.lanes import load, store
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


@kernel
def _dense(parameters: Floats, first: int, inputs: Floats, outputs: Floats) -> int:
    """A linear layer whose parameters start at row `first`. Returns the row after its last."""
    for unit in range(len(outputs)):
        total = load(parameters, first)
        for row in range(len(inputs)):
            total += load(parameters, first + 1 + row) * load(inputs, row)
        store(outputs, unit, total)
        first += 1 + len(inputs)
    return first


@kernel
def act(parameters: Floats, inputs: Floats, hidden: Floats, outputs: Floats) -> None:
    first = _dense(parameters, np.intp(0), inputs, hidden)  # type: ignore[arg-type]
    for unit in range(len(hidden)):
        for lane in range(inputs.shape[1]):
            hidden[unit, lane] = 1 - 2 / (exp(2 * hidden[unit, lane]) + 1)
    _dense(parameters, first, hidden, outputs)
