"""What a gaze ray meets."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from modvr.analysis.gaze.rays import first_objects
from modvr.core import floor
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import length, project, smooth
from modvr.core.room import GOAL_RADIUS_M, PATH_WIDTH_M, Room
from modvr.core.scene import FLOOR_WITHIN_M
from modvr.core.series import row_sums
from modvr.core.track import LoggedHits

TOLERANCE_DEG = 1.5
MOST_TOLERANCE_DEG = 30.0
PATH_SPACING_M = 0.15
PAIRS_AT_ONCE = 200_000


class Seen(IntEnum):
    OBJECT = 0
    """One of the room's, or a named part of its scene."""
    PATH = 1
    """The path, or the goal."""
    OTHER = 2
    """The floor, a wall or the ceiling."""
    MISSING = 3


@dataclass(frozen=True, eq=False)
class Looks:
    """A row a ray."""

    seen: Ints
    object: Ints
    """Its index in the room, or -1."""
    part: Ints
    """The index of the scene's part, or of the log's name, or -1."""
    distance: Floats
    point: Floats
    real: Mask
    """False where a ray meets nothing that is known to have been there, and so has no real distance."""


def checked_tolerance(degrees: float) -> float:
    if not 0 <= degrees <= MOST_TOLERANCE_DEG:
        raise ModvrError(f"the tolerance must be from 0 to {MOST_TOLERANCE_DEG:g} degrees, not {degrees:g}")
    return degrees


class Sight:
    """A ray that meets objects stops at the nearest. One that meets none is given to the object that it
    misses most narrowly, if within the tolerance; else to the path, with the same tolerance; else to other.

    The parts of a scene are met exactly, with no tolerance, and hide whatever is behind them.
    """

    def __init__(self, room: Room, tolerance_deg: float = TOLERANCE_DEG) -> None:
        self._room = room
        self._tolerance = math.radians(checked_tolerance(tolerance_deg))
        self._path = smooth(room.waypoints, PATH_SPACING_M) if room.has_path else None

    def look(
        self,
        origins: Floats,
        directions: Floats,
        t: Floats,
        contact_times: Floats,
        logged: LoggedHits | None = None,
    ) -> Looks:
        """Objects count where and while they are there at each time. A direction of NaN is missing.

        `logged` has a row a ray. It says what was there, in a room with no scene.
        """
        room = self._room
        valid = np.flatnonzero(~np.isnan(row_sums(directions)))
        seen = np.full(len(t), Seen.MISSING)
        found = np.full(len(t), -1)
        part = np.full(len(t), -1)
        distance = np.full(len(t), np.nan)
        point = np.full((len(t), 3), np.nan)
        owners = np.empty(0, dtype=np.int64)
        if room.scene:
            owners = room.scene.objects_in(room.names)
            distance[valid], part[valid] = self._cast(
                origins[valid], directions[valid], t[valid], contact_times
            )
        elif logged:
            owners = np.array([room.names.index(name) if name in room.names else -1 for name in logged.names])
            part[valid] = logged.name_of[valid]
            point[valid] = logged.points[valid]
            distance = length(point - origins)
        real = np.isfinite(distance)
        found[part >= 0] = owners[part[part >= 0]]
        walled = not (room.fitted or room.scene)
        shapes = ~room.in_scene

        block = PAIRS_AT_ONCE // max(len(room.objects), 0 if self._path is None else len(self._path), 10)
        for first in range(0, len(valid), block + 1):
            rows = valid[first : first + block + 1]
            starts = origins[rows]
            ways = directions[rows]
            met = real[rows]
            reach, on_floor = self._bounds(starts, ways)
            real[rows] |= (on_floor | walled) & (logged is None or room.scene is not None)
            reach = np.where(met, distance[rows], reach)
            on_floor = np.where(met, np.abs(starts[:, 2] + reach * ways[:, 2]) < FLOOR_WITHIN_M, on_floor)
            on_path = self._on_path(starts, ways, reach, on_floor) & (found[rows] < 0)
            seen[rows] = np.select([on_path, part[rows] >= 0], [Seen.PATH, Seen.OBJECT], Seen.OTHER)
            distance[rows] = reach
            present = ((contact_times > t[rows, None]) | ~room.vanishes) & shapes
            hits = first_objects(room, starts, ways, t[rows], present, reach, self._tolerance)
            on_shape = rows[hits.rays]
            found[on_shape] = hits.objects
            distance[on_shape] = hits.distances
            seen[on_shape] = Seen.OBJECT
            part[on_shape] = -1
            point[on_shape] = np.nan
            real[on_shape] = True
        point = np.where(np.isnan(point), origins + distance[:, None] * directions, point)
        return Looks(seen, found, part, distance, point, real)

    def _cast(self, starts: Floats, ways: Floats, t: Floats, contact_times: Floats) -> tuple[Floats, Ints]:
        """The distance to the scene along each ray, or inf; and the part that it meets, or -1."""
        room = self._room
        assert room.scene
        surfaces = room.scene.surfaces
        gone_at = np.append(np.where(room.vanishes, contact_times, np.inf), np.inf)[
            room.scene.objects_in(room.names)
        ]
        met = surfaces.tree.cast(
            starts, ways, t, gone_at[surfaces.part_of] if np.isfinite(gone_at).any() else None
        )
        return met.distance, np.where(met.triangle < 0, -1, surfaces.part_of[met.triangle])

    def _bounds(self, starts: Floats, ways: Floats) -> tuple[Floats, Mask]:
        low, high = np.column_stack([self._room.bounds, [0, self._room.wall_height]])
        across = np.where(ways > 0, high, low) - starts
        reach = np.divide(across, ways, out=np.full(ways.shape, np.inf), where=np.abs(ways) > 1e-12)
        nearest = np.minimum(np.minimum(reach[:, 0], reach[:, 1]), reach[:, 2])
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
