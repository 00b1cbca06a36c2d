"""A plug-in with a model of one's own: each step turns a fixed share of the way towards the goal.

modvr evaluate STUDY --plugin examples/own_model.py --model homing
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import modvr

CONCENTRATION = 20.0
"""How closely softmax runs keep to the wanted direction."""


def turn_to(offsets: np.ndarray, states: modvr.States) -> np.ndarray:
    """Radians from each state's heading to the direction of its offset, from -π to π."""
    turn = np.arctan2(offsets[:, 1], offsets[:, 0]) - states.heading
    return (turn + np.pi) % (2 * np.pi) - np.pi


@dataclass(frozen=True)
class HomingPolicy(modvr.Policy):
    share: float
    protocol: modvr.Protocol

    def preferences(self, room: modvr.Room, states: modvr.States) -> np.ndarray:
        wanted = states.heading + self.share * turn_to(room.goal - states.position, states)
        return CONCENTRATION * np.cos(self.protocol.bearings - wanted[:, None])


class Homing(modvr.Model):
    name = "homing"

    def fit(
        self,
        walks: Sequence[modvr.Walk],
        method: modvr.Method,
        *,
        intervals: bool,
        group: Sequence[modvr.Trial],
    ) -> modvr.Fit:
        """Least squares of the turn that people made on the turn that would face the goal."""
        offered = []
        made = []
        for walk in walks:
            states = walk.states[walk.deciding]
            offered.extend(turn_to(walk.trial.room.goal - states.position, states))
            made.extend(turn_to(walk.steps[walk.deciding], states))
        (share,) = np.linalg.lstsq(np.array(offered)[:, None], made)[0]
        return modvr.Fit(numbers={"share": float(share)})

    def policy(self, fit: modvr.Fit) -> modvr.Policy:
        return HomingPolicy(fit.numbers["share"], fit.protocol)
