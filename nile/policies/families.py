"""The one place that knows every policy family."""

from typing import NamedTuple

import numpy as np

from nile.compiled import LANES, kernel, lane_array
from nile.errors import InputError
from nile.policies import network, q_network, rbf
from nile.policies.form import Form
from nile.units import Floats

RBF, NETWORK, RULE, Q = range(4)
CODES = {"rbf": RBF, "network": NETWORK, "rule": RULE, "q": Q}


class Brain(NamedTuple):
    """One policy per lane, with its working memory. Every array is by row and lane."""

    family: int
    parameters: Floats
    inputs: Floats
    hidden: Floats
    outputs: Floats
    choices: Floats
    width: int
    objectives: int


def new_brain(form: Form, lanes: int = LANES) -> Brain:
    memory = form.hidden * form.hidden_layers + len(form.choices) * form.objectives
    arrays = [lane_array(rows, lanes=lanes) for rows in (form.parameter_count, form.inputs, memory, form.outputs)]
    choices = np.array(form.choices, float).reshape(-1, form.outputs)
    return Brain(CODES[form.family], arrays[0], arrays[1], arrays[2], arrays[3], choices, form.hidden, form.objectives)


def bounds(form: Form) -> tuple[Floats, Floats]:
    """Of a learned policy's parameters. Those of written rules depend on the basin."""
    return rbf.bounds(form) if form.family == "rbf" else network.bounds(form)


def prepare(form: Form, parameters: Floats) -> Floats:
    """Parameters by policy, as the family's kernel takes them."""
    parameters = np.require(parameters, float, ["C", "W"])
    if parameters.ndim != 2 or parameters.shape[1] != form.parameter_count:
        raise InputError(f"expected parameters of shape (policies, {form.parameter_count}), not {parameters.shape}")
    if not (np.abs(parameters) < 1e15).all():
        raise InputError("parameters must be finite, and smaller than 1e15")
    return rbf.prepare(form, parameters) if form.family == "rbf" else parameters


@kernel
def act(brain: Brain) -> None:
    """For the families that need nothing but their inputs, which is all but written rules."""
    if brain.family == RBF:
        rbf.act(brain.parameters, brain.inputs, brain.hidden, brain.outputs)
    elif brain.family == Q:
        q_network.act(
            brain.parameters, brain.inputs, brain.hidden, brain.outputs, brain.choices, brain.width, brain.objectives
        )
    else:
        network.act(brain.parameters, brain.inputs, brain.hidden, brain.outputs)
