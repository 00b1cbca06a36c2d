"""The measures of the room as it is drawn."""

from enum import IntEnum, auto

import numpy as np

from modvr.core import floor as outlines
from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.core.room import WALL_HEIGHT_M, Room

WALL_THICKNESS_M = 0.09
SLAB_M = 0.14
KERB_M = 0.1
LOW_WALL_M = 1.2
PLAIN_SIDE_M = 14.0
"""On a floor that is longer than this, lines are drawn wider so that they can still be seen."""
HORIZON_M = 300.0


class Level(IntEnum):
    """What lies on the floor, from the bottom up. Two opaque things at one height would flicker."""

    GRID = auto()
    CONTOUR = auto()
    FORMER_PATH = auto()
    PATH = auto()
    GOAL = auto()
    CLOUD = auto()
    ROUTE = auto()
    HEAT = auto()
    OTHERS = auto()
    DIAL = auto()
    SHADOW = auto()
    FOOTPRINT = auto()
    GHOST = auto()
    PERSON = auto()
    AGENT = auto()
    GUEST_1 = auto()
    GUEST_2 = auto()
    GUEST_3 = auto()
    MARK = auto()
    ROSE = auto()
    HANDLE = auto()

    @property
    def height(self) -> float:
        return 0.0015 * self


def corners(room: Room, outset: float = 0.0) -> Floats:
    return outlines.offset(room.corners, outset)


def line_scale(room: Room) -> float:
    """How many times their usual width lines on the floor are."""
    return min(max(max(room.size) / PLAIN_SIDE_M, 1), 1.6 if room.fitted else 4)


def cutaway_heights(room: Room, bearing_deg: float, elevation_deg: float) -> Floats:
    """Each corner's height: a kerb in front, and a back wall that is taller the more it is foreshortened."""
    away = direction(np.radians(bearing_deg))
    back = (2 * (room.corners - room.centre) / room.size @ away + 0.7).clip(0, 1.7) / 1.7
    if room.outline is not None:  # a wall far back may still have floor behind it
        hides = outlines.outward_normals(room.outline) @ away < -0.3
        back[hides | np.roll(hides, 1)] = 0
    return KERB_M + (np.interp(elevation_deg, (42, 58), (LOW_WALL_M, WALL_HEIGHT_M)) - KERB_M) * back
