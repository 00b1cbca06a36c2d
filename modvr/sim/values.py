"""The Q function (Eq. 2 to 5), shared by the agent, the likelihood and the value surfaces."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.core.parameters import Parameters
from modvr.core.room import Room
from modvr.sim.modules import Module, module_named
from modvr.sim.state import States

STEP_M = 0.5
UNIT_M = 0.1
"""Distances are counted in this unit, so γ is per 0.1 m."""
ACTIONS = np.pi + np.arange(16) * np.pi / 8
"""Each action's bearing."""
STEPS = STEP_M * direction(ACTIONS)


def object_value(reward: Floats | float, discount: Floats | float, distance: Floats) -> Floats:
    """Eq. 4. An object that does not count is infinitely far, and so worth nothing."""
    return reward * np.power(discount, distance)


def log_policy(q: Floats, axis: int = -1) -> Floats:
    """Eq. 5 with η = 1: the logarithm of each action's probability."""
    shifted = q - q.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


def _distances(module: Module, room: Room, states: States, places: Floats) -> Floats:
    """Distances in units by state, place and object."""
    objects, counted = module.locate(room, states)
    dx, dy = (places[:, :, None, axis] - objects[:, None, :, axis] for axis in (0, 1))
    metres = np.sqrt(dx * dx + dy * dy)
    return np.where(counted[:, None], metres / UNIT_M * (metres > module.contact_m), np.inf)


def action_distances(module: Module, room: Room, states: States) -> Floats:
    """Whole units from where each action lands to each object, by state, action and object."""
    return np.floor(_distances(module, room, states, states.position[:, None] + STEPS) + 0.5)


def q_values(parameters: Parameters, room: Room, states: States) -> Floats:
    """Eq. 3: the value of each action in each state."""
    q = np.zeros((len(states), len(ACTIONS)))
    for module in parameters:
        distances = action_distances(module_named(module.name), room, states)
        q += object_value(module.reward, module.discount, distances).sum(axis=-1)
    return q


def value_surfaces(parameters: Parameters, room: Room, state: States, places: Floats) -> dict[str, Floats]:
    """Each module's value of landing at each place, in one state.

    Distances are not rounded here: rounding would only cut the surfaces into terraces.
    """
    return {
        module.name: object_value(
            module.reward, module.discount, _distances(module_named(module.name), room, state, places[None])
        ).sum(axis=-1)[0]
        for module in parameters
    }
