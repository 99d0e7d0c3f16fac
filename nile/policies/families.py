"""The one place that knows every policy family."""

from typing import NamedTuple

import numpy as np

from nile.compiled import LANES, kernel, lane_array
from nile.errors import InputError
from nile.policies import network, q_network, rbf
from nile.policies.form import Form
from nile.units import Floats, Integers

RBF, NETWORK, RULE, Q = range(4)
CODES = {"rbf": RBF, "network": NETWORK, "rule": RULE, "q": Q}


class PolicyBlock(NamedTuple):
    """One policy per lane, with its working memory. The last axis is the lane's, except in `choices`."""

    family: int
    owners: Integers
    """Which of the policies given to `fill_lanes` each lane has."""
    parameters: Floats
    """Each lane's copy. A Q-network has none."""
    inputs: Floats
    hidden: Floats
    outputs: Floats
    choices: Floats
    q_memory: q_network.Memory


def new_block(form: Form) -> PolicyBlock:
    return PolicyBlock(
        family=CODES[form.family],
        owners=np.zeros(LANES, np.int64),
        parameters=lane_array(0 if form.family == "q" else form.parameter_count),
        inputs=lane_array(form.inputs),
        hidden=lane_array(form.hidden),
        outputs=lane_array(form.outputs),
        choices=np.array(form.choices, float).reshape(-1, form.outputs),
        q_memory=q_network.new_memory(form),
    )


@kernel
def fill_lanes(policies: PolicyBlock, parameters: Floats, first_episode: int, episodes_each: int) -> None:
    """Each policy has so many episodes in a row, and each lane the next episode. Spare lanes repeat the last policy."""
    for lane in range(LANES):
        policy = min((first_episode + lane) // episodes_each, len(parameters) - 1)
        policies.owners[lane] = policy
        for row in range(len(policies.parameters)):
            policies.parameters[row, lane] = parameters[policy, row]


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
def act(policies: PolicyBlock, parameters: Floats) -> None:
    """For the families that need nothing but their inputs, which is all but written rules. After `fill_lanes`."""
    if policies.family == RBF:
        rbf.act(policies.parameters, policies.inputs, policies.hidden, policies.outputs)
    elif policies.family == Q:
        q_network.act(
            parameters, policies.owners, policies.inputs, policies.q_memory, policies.choices, policies.outputs
        )
    else:
        network.act(policies.parameters, policies.inputs, policies.hidden, policies.outputs)
