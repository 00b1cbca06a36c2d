"""Pace: slowing down or hurrying, by what the modules would pay for meeting the movers sooner or later.

The intended route says where to go, and this says when.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import direction
from modvr.core.module import Module
from modvr.core.protocol import UNIT_M
from modvr.core.room import Room
from modvr.core.state import States
from modvr.sim.modules import KindModule
from modvr.sim.values import log_policy
from modvr.sim.walker.plans import WORST, Planner
from modvr.sim.walker.terrain import FARTHEST_M

CHANGES = np.linspace(-1, 1, 7)
"""The paces to choose among, as shares of the usual speed that are added to it."""
SPREAD = 0.4
"""With nothing in the way, the choice is normal about 0 with this spread."""
AHEAD_S = np.linspace(0.4, 3.2, 8)
"""When the distances are taken."""
NEAREST = 6
"""A choice of pace heeds this many movers."""


class PaceChoice(NamedTuple):
    paid: Floats
    """By state, pace and mover."""
    chances: Floats
    """By state and pace."""
    change: Floats
    """Each state's mean choice."""


@dataclass(frozen=True, eq=False)
class Paces:
    """How near the movers would come at each pace, if they kept their present velocities.

    Attributes:
        units: The closest approach in units of 0.1 m; shape (states, paces, movers).
        module: Of each mover that is heeded; shape (states, movers).
    """

    units: Floats
    module: Ints

    @classmethod
    def of(
        cls, room: Room, modules: Sequence[Module], states: States, speed_m_s: float, bearings: Floats
    ) -> Paces:
        """For walkers who go on along these bearings."""
        module_of = np.full(len(room.objects), -1)
        for index, module in enumerate(modules):
            if room.moves and isinstance(module, KindModule):
                module_of[room.of_kind(module.name) & room.moving] = index
        movers = np.flatnonzero(module_of >= 0)
        if not len(movers):
            return cls(np.empty((len(states), len(CHANGES), 0)), np.empty((len(states), 0), dtype=np.int64))
        velocities = speed_m_s * (1 + CHANGES[:, None]) * direction(bearings)[:, None]
        places = states.position[:, None, None] + AHEAD_S[:, None, None, None, None] * velocities[:, None]
        metres = contact.metres_from_contact(room, states, places, AHEAD_S[:, None, None]).min(axis=0)
        metres = metres[:, 0, movers]
        nearest = metres.min(axis=2).argsort(axis=1)[:, :NEAREST]
        metres = metres[np.arange(len(states))[:, None], nearest]
        return cls(metres.mT.clip(0, FARTHEST_M) / UNIT_M, module_of[movers][nearest])

    def choice(self, planner: Planner) -> PaceChoice:
        if not self.module.size:
            return PaceChoice(self.units, np.zeros(self.units.shape[:2]), np.zeros(len(self.units)))
        falloff = np.exp(np.maximum(planner.log_discounts[self.module][:, None] * self.units, WORST))
        paid = planner.gait.caution * planner.rewards[self.module][:, None] * falloff
        chances = np.exp(log_policy(paid.sum(axis=2) - (CHANGES / SPREAD) ** 2 / 2))
        return PaceChoice(paid, chances, chances @ CHANGES)
