"""The policy of any law of motion."""

from dataclasses import dataclass

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import bearing, direction, length, signed_turn
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.room import Room
from modvr.core.standing import INTERVAL_S
from modvr.core.state import States
from modvr.sim.dynamics.motion import Coefficients, Law, Starts, walk_on
from modvr.sim.dynamics.surroundings import surroundings
from modvr.sim.policies import Policy

DIRECTIONS = 72
"""It steps in any direction. So many are shown in the decision chart, and tried when its way is blocked."""
BEARINGS = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
RAREST_DRAW = 1e-9


@dataclass(frozen=True, eq=False)
class Dynamics(Policy):
    """Its greedy step is the law's own. A drawn step adds logistic noise to the turn and to the speed."""

    law: Law
    coefficients: Coefficients
    sources: tuple[str, ...]
    """The kinds that it reacts to, and the walls if it does, in the order of `coefficients.by_source`."""
    turn_noise_rad: float
    speed_noise_m_s: float
    protocol: Protocol = STANDARD_PROTOCOL
    step_s = INTERVAL_S
    draws_per_step = 2

    @property
    def speed_m_s(self) -> float:
        return float(self.coefficients.shared[0])

    @property
    def step_m(self) -> float:
        return self.speed_m_s * INTERVAL_S

    def in_view(self, room: Room, window: int) -> Floats:
        """It aims at a place on the path, and values no waypoint."""
        return np.empty((0, 2))

    def steps(self, states: States, actions: Ints) -> Floats:
        return self.step_m * direction(BEARINGS[actions])

    def preferences(self, room: Room, states: States) -> Floats:
        """The log density of the turn's noise, in each direction."""
        off = signed_turn(BEARINGS, self._headings(states, self._own_steps(room, states))[:, None])
        half = off / (2 * self.turn_noise_rad)
        return -2 * np.logaddexp(half, -half)

    def choose(self, room: Room, states: States, draws: Floats | None = None) -> Floats:
        """Where a wall or a blocking object is in the way, it takes the nearest direction that is free."""
        steps = self._own_steps(room, states)
        if draws is not None:
            shares = draws.clip(RAREST_DRAW, 1 - RAREST_DRAW)
            noise = np.log(shares / (1 - shares))
            lengths = np.maximum(length(steps) + INTERVAL_S * self.speed_noise_m_s * noise[:, 1], 0)
            headings = self._headings(states, steps) + self.turn_noise_rad * noise[:, 0]
            steps = lengths[:, None] * direction(headings)
        if room.stops_steps:
            now = np.array([states.t, states.t])
            if (blocked := contact.free_share(room, states.position, steps, self.protocol, now) <= 1).any():
                steps[blocked] = super().choose(room, states[blocked])
        return steps

    def _own_steps(self, room: Room, states: States) -> Floats:
        around = surroundings(room, self.sources, self.protocol, states.t)
        return walk_on(self.law, self.coefficients, around, starts_of(states), 1)[:, 0]

    @staticmethod
    def _headings(states: States, steps: Floats) -> Floats:
        return np.where(steps.any(axis=1), bearing(steps), states.heading)


def starts_of(states: States) -> Starts:
    """Compiled code takes each array in just one type and layout."""
    return Starts(
        np.array(states.position, float, order="C"),
        np.array(states.heading, float),
        np.array(states.strides, float, order="C"),
        np.array(states.window, np.int64),
        np.array(states.present, bool, order="C"),
    )
