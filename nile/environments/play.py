"""Policies played on an environment."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nile.compiled import LANES, entry_point
from nile.environments.catalogue import make, spec_of
from nile.environments.coupling import decode, encode, form_for
from nile.errors import InputError
from nile.parallel import run_tasks, worker_count
from nile.policies import families
from nile.policies.families import PolicyBlock, new_block
from nile.policies.form import Coupling, Form
from nile.policies.q_network import act_on_image
from nile.units import Floats


@entry_point
def _fill_lanes(policies: PolicyBlock, parameters: Floats) -> None:
    families.fill_lanes(policies, parameters, 0, 1)


@entry_point
def _act(policies: PolicyBlock, parameters: Floats) -> None:
    families.act(policies, parameters)


def _actor(form: Form, parameters: Floats) -> Callable[[NDArray[Any]], Floats]:
    """From inputs to outputs, both by policy."""
    parameters = families.prepare(form, parameters)

    def on_images(images: NDArray[Any]) -> Floats:
        return np.array([act_on_image(form, each, image) for each, image in zip(parameters, images, strict=True)])

    if form.sees_images:
        return on_images
    policies = new_block(form)
    _fill_lanes(policies, parameters)

    def in_lanes(inputs: NDArray[Any]) -> Floats:
        policies.inputs[:, : len(inputs)] = inputs.T
        _act(policies, parameters)
        return policies.outputs.T[: len(inputs)]

    return in_lanes


@dataclass(frozen=True)
class Step:
    observation: Any
    action: Any
    reward: Floats
    next_observation: Any


def coupling_of(form: Form) -> Coupling:
    if form.coupling is None:
        raise InputError("these policies were made for a river, not for an environment")
    return form.coupling


def check_fit(form: Form) -> None:
    """Kernels do not check their indices, so a form from a file must be one that we would have made."""
    name = coupling_of(form).environment
    expected = form_for(name, form.family, form.hidden)
    sizes = [(each.inputs, each.outputs, each.objectives, coupling_of(each).shape) for each in (form, expected)]
    if sizes[0] != sizes[1]:
        raise InputError(f"these policies do not fit the spaces of {name}")


def _play(spec: Any, form: Form, parameters: Floats, seeds: Sequence[int], steps: list[Step] | None = None) -> Floats:
    """Mean returns by policy and objective. The policies step in lockstep, each in an environment of its own."""
    coupling, envs = coupling_of(form), [make(spec) for _ in parameters]
    act = _actor(form, parameters)
    returns = np.zeros((len(parameters), envs[0].get_wrapper_attr("reward_space").shape[0]))
    for seed in seeds:
        observations = np.array([env.reset(seed=seed)[0] for env in envs])
        playing = list(range(len(envs)))
        while playing:
            actions = decode(form, coupling, act(encode(form, observations)), envs[0].action_space)
            for lane in playing.copy():
                observation, reward, terminated, truncated, _ = envs[lane].step(actions[lane])
                if steps is not None:
                    steps.append(
                        Step(observations[lane].copy(), actions[lane], np.array(reward), np.array(observation))
                    )
                observations[lane] = observation
                returns[lane] += reward
                if terminated or truncated:
                    playing.remove(lane)
    return returns / len(seeds)


def mean_returns(form: Form, parameters: Floats, seeds: Sequence[int], jobs: int = 1) -> Floats:
    """Undiscounted, by policy and objective. The result does not depend on `jobs`."""
    spec = spec_of(coupling_of(form).environment)
    blocks = np.array_split(parameters, math.ceil(len(parameters) / LANES))
    jobs = jobs if worker_count(jobs) > 1 and len(blocks) > 1 else 1
    return np.vstack(run_tasks(_play, [(spec, form, block, list(seeds)) for block in blocks], jobs, processes=True))


def path_of(form: Form, parameters: Floats, seed: int) -> list[Step]:
    check_fit(form)
    steps: list[Step] = []
    _play(spec_of(coupling_of(form).environment), form, parameters[None], [seed], steps)
    return steps
