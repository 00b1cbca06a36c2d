"""What a gaze ray meets."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from modvr.analysis.rays import first_objects
from modvr.core import floor
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import length, project, smooth
from modvr.core.room import GOAL_RADIUS_M, PATH_WIDTH_M, Room

TOLERANCE_DEG = 1.5
MOST_TOLERANCE_DEG = 30.0
PATH_SPACING_M = 0.15
PAIRS_AT_ONCE = 200_000


class Seen(IntEnum):
    OBJECT = 0
    PATH = 1
    """The path, or the goal."""
    OTHER = 2
    """The floor, a wall or the ceiling."""
    MISSING = 3


def gaze_classes(room: Room) -> tuple[str, ...]:
    """What gaze can be on in a room: each of its kinds, then path, other and missing."""
    return *(kind.name for kind in room.kinds), "path", "other", "missing"


def class_of(room: Room, seen: Ints, objects: Ints) -> Ints:
    """Each look's index in the room's `gaze_classes`."""
    kinds = np.append(room.kind_of, -1)[objects]
    return np.where(seen == Seen.OBJECT, kinds, len(room.kinds) + seen - Seen.PATH)


@dataclass(frozen=True, eq=False)
class Looks:
    """A row a ray."""

    seen: Ints
    object: Ints
    """Its index in the room, or -1."""
    distance: Floats
    point: Floats
    real: Mask
    """False where a ray ends on the walls of a fitted floor, and so at no real distance."""


def checked_tolerance(degrees: float) -> float:
    if not 0 <= degrees <= MOST_TOLERANCE_DEG:
        raise ModvrError(f"the tolerance must be from 0 to {MOST_TOLERANCE_DEG:g} degrees, not {degrees:g}")
    return degrees


class Sight:
    """A ray that meets objects stops at the nearest. One that meets none is given to the object that it
    misses most narrowly, if within the tolerance; else to the path, with the same tolerance; else to other.
    """

    def __init__(self, room: Room, tolerance_deg: float = TOLERANCE_DEG) -> None:
        self._room = room
        self._tolerance = math.radians(checked_tolerance(tolerance_deg))
        self._path = smooth(room.waypoints, PATH_SPACING_M) if room.has_path else None

    def look(self, origins: Floats, directions: Floats, t: Floats, contact_times: Floats) -> Looks:
        """Objects count where and while they are there at each time. A direction of NaN is missing."""
        seen = np.full(len(t), Seen.MISSING)
        found = np.full(len(t), -1)
        distance = np.full(len(t), np.nan)
        real = np.full(len(t), not self._room.fitted)
        valid = np.flatnonzero(~np.isnan(directions.sum(axis=1)))
        block = PAIRS_AT_ONCE // max(
            len(self._room.objects), 0 if self._path is None else len(self._path), 10
        )
        for first in range(0, len(valid), block + 1):
            rows = valid[first : first + block + 1]
            starts = origins[rows]
            ways = directions[rows]
            reach, on_floor = self._bounds(starts, ways)
            seen[rows] = np.where(self._on_path(starts, ways, reach, on_floor), Seen.PATH, Seen.OTHER)
            distance[rows] = reach
            real[rows] |= on_floor
            present = (contact_times > t[rows, None]) | ~self._room.vanishes
            hits = first_objects(self._room, starts, ways, t[rows], present, reach, self._tolerance)
            found[rows[hits.rays]] = hits.objects
            distance[rows[hits.rays]] = hits.distances
            seen[rows[hits.rays]] = Seen.OBJECT
        return Looks(seen, found, distance, origins + distance[:, None] * directions, real | (found >= 0))

    def _bounds(self, starts: Floats, ways: Floats) -> tuple[Floats, Mask]:
        low, high = np.column_stack([self._room.bounds, [0, self._room.wall_height]])
        across = np.where(ways > 0, high, low) - starts
        reach = np.divide(across, ways, out=np.full(ways.shape, np.inf), where=np.abs(ways) > 1e-12)
        nearest = reach.min(axis=1)
        if self._room.outline is not None:
            nearest = np.minimum(nearest, floor.meets_walls(starts[:, :2], ways[:, :2], self._room.outline))
        return nearest.clip(min=0), (nearest == reach[:, 2]) & (ways[:, 2] < 0)

    def _on_path(self, starts: Floats, ways: Floats, reach: Floats, on_floor: Mask) -> Mask:
        """A goal that is only where the walk ended was not there to be seen."""
        room = self._room
        spots = (starts + reach[:, None] * ways)[on_floor, :2]
        beside = np.full(len(spots), np.inf)
        if room.has_goal and not room.goal_derived:
            beside = length(spots - room.goal) - GOAL_RADIUS_M
        if self._path is not None and len(spots):
            beside = np.minimum(beside, project(spots, self._path)[0] - PATH_WIDTH_M / 2)
        on_path = np.zeros(len(starts), dtype=bool)
        on_path[on_floor] = beside <= reach[on_floor] * math.tan(self._tolerance)
        return on_path
