"""The room as Appendix 3's grid, solved as one MDP: the policy behind the Bayesian IRL baseline.

A cell's reward is a weighted sum of its closeness to each module's objects. The appendix does not say
which objects count. Here they are the modular model's: those left, and the window of waypoints.
"""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.parameters import Parameters
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.modules import module_named
from modvr.sim.policies import Policy

CELL_M = 0.2
STUDY_CELLS = (32, 24)
DISCOUNT = 0.5
CONFIDENCE = 80.0
CLOSENESS_M = 0.8
"""An object's feature falls by e over this distance: the best of 0.1 to 1.6 m on subjects 31 to 33."""
SWEEPS = 8
"""Of value iteration. What lies further off is discounted to under 0.4%."""
MOVES = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
OFF_GRID = -1e6
AT_ONCE = 1000
"""States times weightings solved together: few enough to stay in the processor's cache."""


def solve(room: Room, states: States, protocol: Protocol, names: list[str], weights: Floats) -> Floats:
    """The value of each move, by state, move and weighting. `weights` is by module and weighting.

    k sweeps carry value k cells, so only the patch round each state is swept, and it shrinks as it goes.
    """
    parts = max(1, len(states) * weights.shape[1] // AT_ONCE)
    values = []
    for rows in np.array_split(np.arange(len(states)), min(parts, max(1, len(states)))):
        features, outside = _patches(room, states[rows], protocol, names)
        reward = features.astype(np.float32) @ weights.astype(np.float32)
        reward[outside] = OFF_GRID
        value = reward / (1 - DISCOUNT)
        for sweep in range(1, SWEEPS + 1):
            sides = np.maximum(value[:, :, :-2], value[:, :, 2:])
            line = np.maximum(sides, value[:, :, 1:-1])
            value = np.maximum(np.maximum(line[:, :-2], line[:, 2:]), sides[:, 1:-1])
            value *= DISCOUNT
            value += reward[:, sweep:-sweep, sweep:-sweep]
        values.append(value[:, 1 + MOVES[:, 0], 1 + MOVES[:, 1]])
    return np.concatenate(values)


def _patches(room: Room, states: States, protocol: Protocol, names: list[str]) -> tuple[Floats, np.ndarray]:
    """Features by state, x, y and module, and which of those cells are off the grid."""
    used = np.abs(np.vstack([room.waypoints, room.objects[:, :2]])).max(axis=0)
    half = np.maximum(np.divide(STUDY_CELLS, 2), np.ceil(used / CELL_M) + 1)  # larger for a larger room
    here = np.floor(states.position / CELL_M).clip(1 - half, half - 2)  # so that every first move is possible
    reach = np.arange(-SWEEPS - 1, SWEEPS + 2)
    centres = here[:, None, None] + np.stack(np.meshgrid(reach, reach, indexing="ij"), axis=-1) + 0.5
    places = CELL_M * centres.reshape(len(states), len(reach) ** 2, 2)
    closeness = [
        np.exp(-module_named(name, room).metres(room, states, places, protocol) / CLOSENESS_M).sum(axis=-1)
        for name in names
    ]
    return np.stack(closeness, axis=-1).reshape(*centres.shape[:3], len(names)), (np.abs(centres) / half).max(
        axis=-1
    ) > 1


@dataclass(frozen=True)
class GridPolicy(Policy):
    parameters: Parameters
    """Each module's `reward` is its feature's weight."""
    protocol: Protocol = STANDARD_PROTOCOL

    @property
    def step_m(self) -> float:
        return CELL_M

    def preferences(self, room: Room, states: States) -> Floats:
        names = [m.name for m in self.parameters]
        weights = np.array([[m.reward] for m in self.parameters])
        return CONFIDENCE * solve(room, states, self.protocol, names, weights)[..., 0].astype(float)

    def steps(self, states: States, actions: Ints) -> Floats:
        return CELL_M * MOVES[actions]
