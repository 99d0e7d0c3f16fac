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


class PolicyBlock(NamedTuple):
    """One policy per lane, with its working memory. Every array is by row and lane."""

    family: int
    parameters: Floats
    inputs: Floats
    hidden: Floats
    outputs: Floats
    choices: Floats
    width: int
    objectives: int


def new_block(form: Form, lanes: int = LANES) -> PolicyBlock:
    memory = form.hidden * form.hidden_layers
    if form.family == "q":
        memory += len(form.choices) * form.objectives + q_network.work_rows(form.objectives)
    return PolicyBlock(
        family=CODES[form.family],
        parameters=lane_array(form.parameter_count, lanes=lanes),
        inputs=lane_array(form.inputs, lanes=lanes),
        hidden=lane_array(memory, lanes=lanes),
        outputs=lane_array(form.outputs, lanes=lanes),
        choices=np.array(form.choices, float).reshape(-1, form.outputs),
        width=form.hidden,
        objectives=form.objectives,
    )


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
def act(policies: PolicyBlock, shared: Floats) -> None:
    """For the families that need nothing but their inputs, which is all but written rules.

    `shared` is empty, or the one policy that every lane has. A Q-network's many weights then stay in the cache.
    """
    if policies.family == RBF:
        rbf.act(policies.parameters, policies.inputs, policies.hidden, policies.outputs)
    elif policies.family == Q:
        sizes = policies.width, policies.objectives, len(policies.choices)
        if len(shared):
            q_network.find_values(shared, policies.inputs, policies.hidden, *sizes)
        else:
            q_network.find_values(policies.parameters, policies.inputs, policies.hidden, *sizes)
        q_network.act(policies.parameters, policies.hidden, policies.outputs, policies.choices, policies.objectives)
    else:
        network.act(policies.parameters, policies.inputs, policies.hidden, policies.outputs)
