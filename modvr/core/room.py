"""The room: a floor, floating objects and a path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import length
from modvr.core.memo import Caching

STUDY_FLOOR_M = (8.534, 7.315)
WALL_HEIGHT_M, OVERHEAD_M = 2.6, 2.1
ASSUMED_OBJECT_HEIGHT_M = 1.52  # the middle of the study's range, 1.22 to 1.83 m

# Contact distances include a trigger margin, so objects are drawn smaller.
TARGET_CONTACT_M, TARGET_RADIUS_M = 0.2134, 0.152
OBSTACLE_CONTACT_M, OBSTACLE_HALF_WIDTH_M = 0.1753, 0.114
PATH_WIDTH_M, GOAL_RADIUS_M = 0.17, 0.3
SAME_PLACE_M = 0.01
CORNER_REACH = 1.5
"""A square's corner is less than this many half-widths from its centre."""


@dataclass(frozen=True, eq=False)
class Room(Caching):
    """A room in metres: right-handed, with z up from the floor."""

    size: tuple[float, float] = STUDY_FLOOR_M
    objects: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """Each object's centre. Its height is NaN where unknown."""
    is_target: Mask = field(default_factory=lambda: np.empty(0, dtype=bool))
    """True for a target and False for an obstacle."""
    waypoints: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """The path, from its start to the goal."""
    centre: tuple[float, float] = (0.0, 0.0)
    """Of the floor, which a recording made elsewhere may not have at the origin."""
    sizes: Floats | None = None
    """Each sphere's diameter or cube's edge; NaN, or None for all, where it is the study's."""
    names: tuple[str, ...] = ()
    fitted: bool = False
    """Whether the floor was only fitted round what is on it, so that its walls stand for nothing real."""

    def name_of(self, index: int) -> str:
        """Its own name, or else its kind and its number among them."""
        kind = self.is_target[index]
        number = (self.is_target[:index] == kind).sum()
        return (self.names[index] if self.names else "") or f"{'target' if kind else 'obstacle'} {number}"

    @cached_property
    def half_sizes(self) -> Floats:
        usual = np.where(self.is_target, TARGET_RADIUS_M, OBSTACLE_HALF_WIDTH_M)
        return usual if self.sizes is None else np.where(np.isnan(self.sizes), usual, self.sizes / 2)

    @cached_property
    def contact_m(self) -> Floats:
        """How near touches each object: its half size, and the study's margin."""
        beyond_usual = self.half_sizes - np.where(self.is_target, TARGET_RADIUS_M, OBSTACLE_HALF_WIDTH_M)
        return np.where(self.is_target, TARGET_CONTACT_M, OBSTACLE_CONTACT_M) + beyond_usual

    @cached_property
    def _in_reach(self) -> Mask:
        return self.centres[:, 2] - self.half_sizes <= OVERHEAD_M

    @cached_property
    def wall_height(self) -> float:
        return float(np.max(self.centres[:, 2] + self.half_sizes + 0.2, initial=WALL_HEIGHT_M))

    @property
    def has_path(self) -> bool:
        return len(self.waypoints) > 1

    @property
    def heights_assumed(self) -> bool:
        return bool(np.isnan(self.objects[:, 2]).any())

    @property
    def centres(self) -> Floats:
        """Where the objects are drawn."""
        return np.nan_to_num(self.objects, nan=ASSUMED_OBJECT_HEIGHT_M)

    @property
    def fingerprint(self) -> bytes:
        """The same for two trials in one layout, walked the same way round."""
        return self.waypoints.tobytes() + np.sort(self.objects[:, :2], axis=0).tobytes()

    def same_layout(self, other: "Room") -> bool:
        """Whether both have one path and the same objects, though a walk may begin with some already gone."""
        if not self.has_path or self.waypoints.shape != other.waypoints.shape:
            return False
        if np.abs(self.waypoints - other.waypoints).max() > SAME_PLACE_M:
            return False
        return self._same_objects(other)

    def is_known_from(self, other: "Room") -> bool:
        """Whether a walk in the other room tells of this one: it has the same objects, whatever its path."""
        return self._same_objects(other) if len(self.objects) else self.same_layout(other)

    def _same_objects(self, other: "Room") -> bool:
        near = length(self.objects[:, None, :2] - other.objects[:, :2]) <= SAME_PLACE_M
        alike = near & (self.is_target[:, None] == other.is_target)
        fewer, more = sorted(alike.shape)
        return bool(alike.any(axis=0).all() or alike.any(axis=1).all()) and 2 * fewer >= more

    @property
    def bounds(self) -> Floats:
        """The floor's least x and y, and its greatest."""
        return self.centre + np.outer([-0.5, 0.5], self.size)

    def count(self, chosen: Mask) -> tuple[int, int]:
        """How many of the chosen objects are targets, and how many obstacles."""
        return int((chosen & self.is_target).sum()), int((chosen & ~self.is_target).sum())

    def contains(self, positions: Floats) -> Mask:
        return (np.abs(positions - self.centre) / self.size).max(axis=-1) <= 0.5

    def sweep(self, starts: Floats, ends: Floats) -> Floats:
        """The share of each straight step at which it first touches each object; inf if it does not.

        A target is a circle and an obstacle a square, at any height that is not wholly overhead.
        """
        shares, (x, y, _) = np.full((len(starts), len(self.objects)), np.inf), self.objects.T
        reach = CORNER_REACH * self.contact_m + length(ends - starts)[:, None]
        rows, objects = np.nonzero(
            ((starts[:, :1] - x) ** 2 + (starts[:, 1:] - y) ** 2 <= reach**2) & self._in_reach
        )
        offset, step = (starts[rows] - self.objects[objects, :2]).T, (ends - starts)[rows].T
        step, contact_m, is_target = (
            np.where(np.abs(step) < 1e-12, 1e-12, step),
            self.contact_m[objects],
            self.is_target[objects],
        )

        squared = np.add(*step**2)
        nearest = -np.add(*offset * step) / squared
        room_to_spare = contact_m**2 - np.add(*(offset + nearest * step) ** 2)
        half_chord = np.sign(room_to_spare) * np.sqrt(np.abs(room_to_spare) / squared)  # < 0 for a miss

        abreast, half_slab = -offset / step, contact_m / np.abs(step)
        enters = np.where(is_target, nearest - half_chord, np.maximum(*abreast - half_slab))
        leaves = np.where(is_target, nearest + half_chord, np.minimum(*abreast + half_slab))
        enters = np.maximum(enters, 0)
        shares[rows, objects] = np.where(enters <= np.minimum(leaves, 1), enters, np.inf)
        return shares

    def contact_times(self, t: Floats, positions: Floats) -> Floats:
        """When a timed route first touches each object; inf for never."""
        times = np.full(len(self.objects), np.inf)
        block = 1000  # steps at a time, which bounds the memory for long recordings
        for first in range(0, len(t) - 1, block):
            at, places = t[first : first + block + 1, None], positions[first : first + block + 1]
            when = at[:-1] + self.sweep(places[:-1], places[1:]) * np.diff(at, axis=0)
            times = np.minimum(times, when.min(axis=0))
        return times


def rooms_alike(rooms: Sequence[Room]) -> list[list[int]]:
    """The indices of the rooms of each layout."""
    found: list[list[int]] = []
    for index in sorted(range(len(rooms)), key=lambda index: -len(rooms[index].objects)):
        alike = next((rows for rows in found if rooms[rows[0]].same_layout(rooms[index])), None)
        if alike is None:
            found.append(alike := [])
        alike.append(index)
    return found
