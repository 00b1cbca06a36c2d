"""The Q function (Eq. 2 to 5), shared by every world's agent, the likelihood and the value surfaces."""

import math
from collections.abc import Iterable

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.parameters import Parameters

BLOCKED = -1e9
"""The preference for a step that a wall or a blocking object stops."""


def object_value(reward: Floats | float, discount: Floats | float, distance: Floats) -> Floats:
    """Eq. 4. An object that does not count is infinitely far, and so worth nothing."""
    if isinstance(discount, float) and discount > 0:  # four times as fast, which a live cloud needs
        values = math.log(discount) * distance
        return np.multiply(np.exp(values, out=values), reward, out=values)
    return reward * np.power(discount, distance)


def module_values(parameters: Parameters, distances: Iterable[Floats]) -> list[Floats]:
    """Each module's part of Q (Eq. 3), from its distances with the objects along the last axis."""
    return [
        object_value(module.reward, module.discount, to_objects).sum(axis=-1)
        for module, to_objects in zip(parameters, distances, strict=True)
    ]


def log_policy(preferences: Floats, axis: int = -1) -> Floats:
    """Eq. 5: the logarithm of each action's probability, from η Q."""
    shifted = preferences - preferences.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


def draw_actions(preferences: Floats, draws: Floats) -> Ints:
    """A softmax choice in each state, from a uniform random number for each."""
    return (draws[:, None] > np.exp(log_policy(preferences)).cumsum(axis=1)[:, :-1]).sum(axis=1)
