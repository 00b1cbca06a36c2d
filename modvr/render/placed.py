"""A room's objects as they are drawn at one time."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import length
from modvr.core.room import Room
from modvr.render.mesh import lifted
from modvr.render.relief import Relief
from modvr.replay.walkers import WalkerFrame

ON_THE_FLOOR_M = 0.05


@dataclass(frozen=True, eq=False)
class Placed:
    """Its arrays have a row an object."""

    room: Room
    centres: Floats
    headings: Floats
    speeds_m_s: Floats
    travelled_m: Floats
    exists: Mask

    @staticmethod
    def at(room: Room, t: float) -> Placed:
        """All panes share one, and in a room that keeps still so do all times."""
        return _placed(room, t if room.moves else 0.0)

    @staticmethod
    def when_touched(walker: WalkerFrame) -> Placed:
        """With each object that a walker has touched where it was then."""
        room = walker.room
        now = Placed.at(room, walker.t)
        rows = np.flatnonzero(walker.touched & room.moving)
        if not len(rows):
            return now
        then = room.placement_at(walker.t - walker.gone_for[rows])
        centres = now.centres.copy()
        centres[rows, :2] = then.position[np.arange(len(rows)), rows]
        headings = now.headings.copy()
        headings[rows] = then.heading[np.arange(len(rows)), rows]
        return replace(now, centres=centres, headings=headings)

    @property
    def grounded(self) -> Mask:
        """Which objects stand on the floor."""
        return self.room.centres[:, 2] - self.room.half_extents[:, 2] < ON_THE_FLOOR_M

    def on(self, relief: Relief) -> Placed:
        """With those that stand on the floor raised or lowered to a relief's ground."""
        rises = np.where(self.grounded, relief.height_at(self.centres[:, :2]), 0)
        return replace(self, centres=lifted(self.centres[:, :2], self.centres[:, 2] + rises))


@lru_cache(maxsize=4)
def _placed(room: Room, t: float) -> Placed:
    now = room.placement_at(np.array([t]))
    centres = lifted(now.position[0], room.centres[:, 2])
    return Placed(room, centres, now.heading[0], length(now.velocity[0]), now.travelled_m[0], now.exists[0])
