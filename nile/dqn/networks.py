"""One Q-network for each preference, all evaluated and trained together."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from nile.policies.form import CONVOLUTIONS, Form
from nile.units import Floats

Arrays = list[NDArray[np.float32]]


def initial_layers(form: Form, count: int, dueling: bool, random: np.random.Generator) -> Arrays:
    """Weights by network, unit and input, then biases by network and unit; dense layers first. He's initialisation."""
    heads = (len(form.choices) + dueling) * form.objectives
    sizes = [form.inputs, *[form.hidden] * form.hidden_layers, heads]
    shapes: list[tuple[int, ...]] = list(zip(sizes[1:], sizes[:-1], strict=True))
    if form.sees_images:
        shapes += [(filters, channels, size, size) for filters, channels, size, _ in CONVOLUTIONS]
    layers = []
    for index, shape in enumerate(shapes):
        is_one_hot = index == 0 and form.coupling is not None and form.coupling.encoding == "cell"
        active_inputs = 1 if is_one_hot else np.prod(shape[1:])
        sd = (2 / active_inputs) ** 0.5
        if index == form.hidden_layers:
            sd *= 0.01
        elif active_inputs == 1:
            sd *= 0.3
        layers += [random.normal(0, sd, (count, *shape)).astype(np.float32), np.zeros((count, shape[0]), np.float32)]
    return layers


def q_values(form: Form, layers: list[torch.Tensor], inputs: torch.Tensor) -> torch.Tensor:
    """By network, case, choice and objective, from inputs by network and case."""
    pairs = list(zip(layers[::2], layers[1::2], strict=True))
    if form.sees_images:
        features = []
        for network, images in enumerate(inputs):
            x = images.permute(0, 3, 1, 2) / 255
            for (weights, biases), (*_, stride) in zip(pairs[form.hidden_layers + 1 :], CONVOLUTIONS, strict=True):
                x = functional.conv2d(x, weights[network], biases[network], stride).relu()
            features.append(x.flatten(1))
        inputs = torch.stack(features)
    x = inputs
    for index, (weights, biases) in enumerate(pairs[: form.hidden_layers + 1]):
        x = torch.baddbmm(biases[:, None], x.relu() if index else x, weights.mT)
    return _without_dueling(x.unflatten(2, (-1, form.objectives)), len(form.choices))


def _without_dueling(heads: Any, choices: int) -> Any:
    """A head more than there are choices, along axis 2, is the state's value, and the others are then advantages."""
    if heads.shape[2] == choices:
        return heads
    advantages = heads[:, :, :choices]
    return heads[:, :, choices:] + advantages - advantages.mean(2)[:, :, None]


def exported(form: Form, layers: Arrays, preferences: Floats, reward_scale: Floats) -> Floats:
    """Flat parameters by network, for the family in nile.policies.q_network, with values in the rewards' own units."""
    count, flat = len(preferences), [preferences]
    for index, (weights, biases) in enumerate(zip(layers[::2], layers[1::2], strict=True)):
        layer = np.concatenate([biases[..., None], weights.reshape(*biases.shape, -1)], axis=2).astype(float)
        if index == form.hidden_layers:  # dueling is linear, so it folds into the last layer
            heads = layer.transpose(0, 2, 1).reshape(count, layer.shape[2], -1, form.objectives)
            layer = (_without_dueling(heads, len(form.choices)) * reward_scale).transpose(0, 2, 3, 1)
        flat.append(layer.reshape(count, -1).round(7))
    return np.hstack(flat)
