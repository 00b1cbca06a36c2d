"""What a gaze ray meets."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import length, project, smooth
from modvr.core.room import GOAL_RADIUS_M, PATH_WIDTH_M, Room

TOLERANCE_DEG, MOST_TOLERANCE_DEG = 1.5, 30.0
PATH_SPACING_M = 0.15
PAIRS_AT_ONCE = 200_000
EDGE_MIDDLES = np.array([np.roll([0, a, b], axis) for axis in range(3) for a in (-1, 1) for b in (-1, 1)])
EDGE_AXES = 1 - np.abs(EDGE_MIDDLES)


class Seen(IntEnum):
    TARGET = 0
    OBSTACLE = 1
    PATH = 2
    OTHER = 3
    """The floor, a wall or the ceiling."""
    MISSING = 4

    def __str__(self) -> str:
        return self.name.lower()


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
        self._room, self._tolerance = room, math.radians(checked_tolerance(tolerance_deg))
        self._path = smooth(room.waypoints, PATH_SPACING_M) if room.has_path else None

    def look(self, origins: Floats, directions: Floats, t: Floats, contact_times: Floats) -> Looks:
        """Only objects that are still there at each time count. A direction of NaN is missing."""
        seen, found, distance = np.full(len(t), Seen.MISSING), np.full(len(t), -1), np.full(len(t), np.nan)
        real = np.full(len(t), not self._room.fitted)
        valid = np.flatnonzero(~np.isnan(directions.sum(axis=1)))
        block = PAIRS_AT_ONCE // max(
            len(self._room.objects), 0 if self._path is None else len(self._path), 10
        )
        for first in range(0, len(valid), block + 1):
            rows = valid[first : first + block + 1]
            starts, ways = origins[rows], directions[rows]
            reach, on_floor = self._bounds(starts, ways)
            seen[rows] = np.where(self._on_path(starts, ways, reach, on_floor), Seen.PATH, Seen.OTHER)
            distance[rows], real[rows] = reach, real[rows] | on_floor
            rays, objects, depths = self._objects(starts, ways, reach, contact_times > t[rows, None])
            found[rows[rays]], distance[rows[rays]] = objects, depths
            seen[rows[rays]] = np.where(self._room.is_target[objects], Seen.TARGET, Seen.OBSTACLE)
        return Looks(seen, found, distance, origins + distance[:, None] * directions, real | (found >= 0))

    def _bounds(self, starts: Floats, ways: Floats) -> tuple[Floats, Mask]:
        low, high = np.column_stack([self._room.bounds, [0, self._room.wall_height]])
        across = np.where(ways > 0, high, low) - starts
        reach = np.divide(across, ways, out=np.full(ways.shape, np.inf), where=np.abs(ways) > 1e-12)
        nearest = reach.min(axis=1)
        return nearest.clip(min=0), (nearest == reach[:, 2]) & (ways[:, 2] < 0)

    def _on_path(self, starts: Floats, ways: Floats, reach: Floats, on_floor: Mask) -> Mask:
        on_path = np.zeros(len(starts), dtype=bool)
        if self._path is not None and on_floor.any():
            spots = (starts + reach[:, None] * ways)[on_floor, :2]
            beside = np.minimum(
                project(spots, self._path)[0] - PATH_WIDTH_M / 2,
                length(spots - self._path[-1]) - GOAL_RADIUS_M,
            )
            on_path[on_floor] = beside <= reach[on_floor] * math.tan(self._tolerance)
        return on_path

    def _objects(
        self, starts: Floats, ways: Floats, reach: Floats, present: Mask
    ) -> tuple[Ints, Ints, Floats]:
        """The rays that are given to an object, those objects, and their distances."""
        room = self._room
        centres, halves = room.centres, room.half_extents.max(axis=1)
        along = ways @ centres.T - (ways * starts).sum(axis=1)[:, None]
        squared = (centres**2).sum(axis=1) - 2 * starts @ centres.T + (starts**2).sum(axis=1)[:, None]
        # First by a ball round each object, which leaves few pairs to look at closely.
        slack = (math.sqrt(3) * halves + np.abs(along) * math.sin(self._tolerance)) / math.cos(
            self._tolerance
        )
        ray, index = np.nonzero(present & (along > 0) & (squared - along**2 <= slack**2))
        offset, way, half, along = centres[index] - starts[ray], ways[ray], halves[index], along[ray, index]

        is_ball, across = room.is_target[index], length(offset - along[:, None] * way)
        ball_depth = along - np.sqrt((half**2 - across**2).clip(min=0))
        ball_miss = np.arctan2(across, along) - np.arcsin((half / length(offset)).clip(max=1))
        box_depth, box_miss = _box(offset, way, room.half_extents[index])
        depth, miss = (
            np.where(is_ball, ball_depth, box_depth).clip(min=0),
            np.where(is_ball, ball_miss, box_miss).clip(min=0),
        )

        near = np.flatnonzero((miss <= self._tolerance) & (depth <= reach[ray] + half * (miss > 0)))
        order = near[np.lexsort((depth[near], miss[near], ray[near]))]
        best = order[np.unique(ray[order], return_index=True)[1]]
        return ray[best], index[best], depth[best]


def _box(offset: Floats, way: Floats, halves: Floats) -> tuple[Floats, Floats]:
    """The distance at which each ray meets or passes a box, and the angle by which it misses."""
    safe = np.where(np.abs(way) < 1e-12, 1e-12, way)
    enters, leaves = (
        (offset / safe - halves / np.abs(safe)).max(axis=1),
        (offset / safe + halves / np.abs(safe)).min(axis=1),
    )
    # A ray that misses passes nearest, in angle, to some point of one of the twelve edges.
    middles = offset[:, None] + halves[:, None] * EDGE_MIDDLES
    feet = middles * (1 - EDGE_AXES)
    towards = (feet * way[:, None]).sum(axis=2).clip(min=1e-12)
    best = ((feet**2).sum(axis=2) * (way @ EDGE_AXES.T) / towards)[..., None] * EDGE_AXES
    points = feet + EDGE_AXES * best.clip((offset - halves)[:, None], (offset + halves)[:, None])
    along = (points * way[:, None]).sum(axis=2)
    angles = np.arctan2(length(points - along[..., None] * way[:, None]), along)
    hit, nearest = enters <= leaves, (np.arange(len(way)), angles.argmin(axis=1))
    return np.where(hit, enters, along[nearest]), np.where(hit, 0, angles[nearest])
