"""Radial basis functions, with the parameters in the order of Sari (2022).

One constant per output; then, for each function, a (centre, radius) pair per input and a weight per output.
"""

import numpy as np

from nile.compiled import exp, kernel
from nile.policies.form import Form
from nile.units import Floats


def _functions(form: Form, parameters: Floats) -> Floats:
    return parameters[..., form.outputs :].reshape(*parameters.shape[:-1], form.hidden, -1, copy=False)


def bounds(form: Form) -> tuple[Floats, Floats]:
    lower = np.zeros(form.parameter_count)
    _functions(form, lower)[:, : 2 * form.inputs : 2] = -1
    return lower, np.ones(form.parameter_count)


def prepare(form: Form, parameters: Floats) -> Floats:
    """Replace each radius by the factor that the kernel needs, to spare it a division."""
    prepared = parameters.copy()
    radii = _functions(form, prepared)[..., 1 : 2 * form.inputs : 2]
    radii[:] = 1 / np.maximum(radii**2, 1e-6)
    return prepared


@kernel
def act(parameters: Floats, inputs: Floats, hidden: Floats, outputs: Floats) -> None:
    lanes = inputs.shape[1]
    stride = 2 * len(inputs) + len(outputs)
    for unit in range(len(hidden)):
        for lane in range(lanes):
            hidden[unit, lane] = 0.0
        for i in range(len(inputs)):
            centre = len(outputs) + unit * stride + 2 * i
            for lane in range(lanes):
                distance = inputs[i, lane] - parameters[centre, lane]
                hidden[unit, lane] -= distance * distance * parameters[centre + 1, lane]
    for unit in range(len(hidden)):
        for lane in range(lanes):
            hidden[unit, lane] = exp(hidden[unit, lane])
    for k in range(len(outputs)):
        for lane in range(lanes):
            outputs[k, lane] = parameters[k, lane]
        for unit in range(len(hidden)):
            weight = len(outputs) + unit * stride + 2 * len(inputs) + k
            for lane in range(lanes):
                outputs[k, lane] += parameters[weight, lane] * hidden[unit, lane]
        for lane in range(lanes):
            outputs[k, lane] = min(max(outputs[k, lane], 0.0), 1.0)
