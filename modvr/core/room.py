"""The room: a floor, floating objects and a path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.contact import meets_circle, meets_rectangle
from modvr.core.geometry import length
from modvr.core.memo import Caching
from modvr.core.path import Curve
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.track import Track

STUDY_FLOOR_M = (8.534, 7.315)
WALL_HEIGHT_M, OVERHEAD_M = 2.6, 2.1
ASSUMED_OBJECT_HEIGHT_M = 1.52  # the middle of the study's range, 1.22 to 1.83 m

TARGET_RADIUS_M, OBSTACLE_HALF_WIDTH_M = 0.152, 0.114
TARGET_MARGIN_M, OBSTACLE_MARGIN_M = 0.0766, 0.0765
"""The experiment's contact squares reached this far beyond those sizes: to 0.2286 and 0.1905 m."""
MODEL_TARGET_MARGIN_M, MODEL_OBSTACLE_MARGIN_M = 0.0614, 0.0613
"""The authors' model took contact to be nearer: at 0.2134 and 0.1753 m."""
PATH_WIDTH_M, GOAL_RADIUS_M = 0.17, 0.3
SAME_PLACE_M = 0.01
STEPS_AT_ONCE = 1000
"""This bounds the memory that a long recording's contacts take."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Objects as a model measures its distance to them: a rectangular core, and a zone round it.

    The core of an object of the study's size is its centre. A larger one's lies as far inside its surface,
    so that a discount means the same beside a long wall as beside a small cube.
    """

    cores: Floats
    """Half-widths along x and y, a row an object."""
    zero_within_m: Floats
    """Within this distance of its core, an object is at distance 0."""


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
    extents: Floats | None = None
    """Each box's width, depth and height, along x, y and z; NaN, or None for all, where that is its size."""

    def name_of(self, index: int) -> str:
        """Its own name, or else its kind and its number among them."""
        kind = self.is_target[index]
        number = (self.is_target[:index] == kind).sum()
        return (self.names[index] if self.names else "") or f"{'target' if kind else 'obstacle'} {number}"

    @cached_property
    def _usual_half_sizes(self) -> Floats:
        return np.where(self.is_target, TARGET_RADIUS_M, OBSTACLE_HALF_WIDTH_M)

    @cached_property
    def half_sizes(self) -> Floats:
        usual = self._usual_half_sizes
        return usual if self.sizes is None else np.where(np.isnan(self.sizes), usual, self.sizes / 2)

    @cached_property
    def half_extents(self) -> Floats:
        """How far each object reaches from its centre along x, y and z."""
        cubes = self.half_sizes[:, None].repeat(3, axis=1)
        return cubes if self.extents is None else np.where(np.isnan(self.extents), cubes, self.extents / 2)

    @cached_property
    def _model_margins(self) -> Floats:
        return np.where(self.is_target, MODEL_TARGET_MARGIN_M, MODEL_OBSTACLE_MARGIN_M)

    def contact_half_widths(self, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """How far from each object's centre, along x and y, a head touches it."""
        if protocol.published:
            margins = self._model_margins
        else:
            margins = np.where(self.is_target, TARGET_MARGIN_M, OBSTACLE_MARGIN_M)
        return self.half_extents[:, :2] + margins[:, None]

    def contact_is_round(self, protocol: Protocol = STANDARD_PROTOCOL) -> Mask:
        """In the experiment all contact shapes were squares. The authors' model gave targets circles."""
        return self.is_target & protocol.published

    def outlines(self, protocol: Protocol) -> Outlines:
        halves = self.half_extents[:, :2]
        inset = halves.min(axis=1)
        if not protocol.published:
            inset = np.minimum(inset, self._usual_half_sizes)
        return Outlines(halves - inset[:, None], inset + self._model_margins)

    @cached_property
    def _in_reach(self) -> Mask:
        return self.centres[:, 2] - self.half_extents[:, 2] <= OVERHEAD_M

    @cached_property
    def wall_height(self) -> float:
        return float(np.max(self.centres[:, 2] + self.half_extents[:, 2] + 0.2, initial=WALL_HEIGHT_M))

    @cached_property
    def curve(self) -> Curve:
        return Curve(self.waypoints)

    def model_waypoints(self, protocol: Protocol) -> Floats:
        """The waypoints that a model sees: evenly spaced, or in the published protocol as they were typed."""
        return self.waypoints if protocol.published else self.curve.waypoints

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

    def sweep(self, starts: Floats, ends: Floats, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """By straight step and object: the share of the step at which it first touches; inf if it does not.

        This is the one contact rule, for people and agents. Height does not matter, unless an object is
        wholly overhead.
        """
        steps = ends - starts
        half_widths = self.contact_half_widths(protocol)
        x, y, _ = self.objects.T
        reach = length(half_widths) + length(steps)[:, None]
        near = (starts[:, :1] - x) ** 2 + (starts[:, 1:] - y) ** 2 <= reach**2
        rows, objects = np.nonzero(near & self._in_reach)
        offsets = starts[rows] - self.objects[objects, :2]
        met = meets_rectangle(offsets, steps[rows], half_widths[objects])
        if (is_round := self.contact_is_round(protocol)[objects]).any():
            met = np.where(is_round, meets_circle(offsets, steps[rows], half_widths[objects, 0]), met)
        shares = np.full(near.shape, np.inf)
        shares[rows, objects] = met
        return shares

    def contact_times(self, t: Floats, positions: Floats, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """When an unbroken timed route first touches each object; inf for never."""
        times = np.full(len(self.objects), np.inf)
        for first in range(0, len(t) - 1, STEPS_AT_ONCE):
            block = slice(first, first + STEPS_AT_ONCE + 1)
            at = t[block, None]
            shares = self.sweep(positions[block][:-1], positions[block][1:], protocol)
            times = np.minimum(times, (at[:-1] + shares * np.diff(at, axis=0)).min(axis=0))
        return times

    def contacts_along(self, track: Track, protocol: Protocol = STANDARD_PROTOCOL) -> Floats:
        """When a track first touches each object, in the stretches of it that were seen; inf for never."""
        times = np.full(len(self.objects), np.inf)
        for rows in track.stretches:
            times = np.minimum(times, self.contact_times(track.t[rows], track.position[rows], protocol))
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
