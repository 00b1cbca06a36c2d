"""The course: a lattice of cross-sections along the way to the goal, each divided into lanes.

A route is a chain of edges. Edge j leads from a lane of section j to a lane of section j + 1, and is known by
its slope (how many lanes it moves to the left) and by the lane in which it ends.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from modvr.core import floor
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import arc_length, bearing, direction, interpolate, length, turn_between, unit
from modvr.core.parameters import Gait
from modvr.core.path import AGAINST_M
from modvr.core.room import Room
from modvr.core.state import States

SLOPES = np.arange(-4, 5)
LANES_PER_SPACING = 3.5
"""So the steepest edge leaves the course's own direction by 49°."""
FINE_M = 0.03
MIDDLE_BLUR_M = 0.35
BEARING_BLUR_M = 0.3
"""The course rounds the path's corners, so that its sections seldom cross."""
NEAR_WINDOW_M = 1.0
"""A walker is no further than this along the path from the last waypoint that they passed."""
BACKWARDS_COST = 30.0
"""Of an edge that leads backwards, as on the inside of a tight bend."""
WALL_CLEARANCE_M = 0.4
BESIDE_BLOCKER_M = 1.0


class Course:
    """Sections `spacing_m` apart along a line, reaching `berth_m` to either side of it.

    Attributes:
        middles: Of each section; shape (sections, 2).
        ahead: The unit vector across each section, and `left` the one along it.
        lanes: Each lane's metres to the left of the middle.
        line_left: How far to the left of each section's middle the line itself lies.
    """

    def __init__(self, line: Floats, spacing_m: float, berth_m: float) -> None:
        metres = arc_length(line)
        margin = round(6 * BEARING_BLUR_M / FINE_M)
        along = np.linspace(0, metres[-1], int(metres[-1] / FINE_M) + 2)
        exact = interpolate(along, metres, line)
        padded = np.pad(exact, ((margin,), (0,)), "reflect", reflect_type="odd")
        rounded = gaussian_filter1d(padded, MIDDLE_BLUR_M / FINE_M, axis=0)
        bearings = gaussian_filter1d(
            np.unwrap(bearing(np.gradient(rounded, axis=0))), BEARING_BLUR_M / FINE_M
        )
        fine = np.column_stack([rounded[margin:-margin], exact, bearings[margin:-margin], along])
        walked = arc_length(fine[:, :2])
        self.edges = max(2, round(walked[-1] / spacing_m))
        sections = interpolate(np.linspace(0, walked[-1], self.edges + 1), walked, fine)

        self.spacing_m = max(walked[-1], FINE_M) / self.edges
        self.middles = sections[:, :2]
        self.bearings = sections[:, 4]
        self.ahead = direction(self.bearings)
        self.left = direction(self.bearings + np.pi / 2)
        self.line_left = ((sections[:, 2:4] - self.middles) * self.left).sum(axis=1)
        self._along_line = sections[:, 5]
        self.lane_m = lane_m = spacing_m / LANES_PER_SPACING
        to_a_side = max(len(SLOPES) // 2, round(berth_m / lane_m))
        self.lanes = lane_m * np.arange(-to_a_side, to_a_side + 1)

    @cached_property
    def nodes(self) -> Floats:
        """Where each lane crosses each section; shape (sections, lanes, 2)."""
        return self.middles[:, None] + self.left[:, None] * self.lanes[:, None]

    @cached_property
    def _arriving(self) -> Floats:
        """Each edge as a vector, by edge, slope and the lane in which it ends."""
        starts = self.lanes - self.lane_m * SLOPES[:, None]
        return (
            self.nodes[1:, None]
            - self.middles[:-1, None, None]
            - self.left[:-1, None, None] * starts[..., None]
        )

    @cached_property
    def _leaving(self) -> Floats:
        """The edges that can follow each edge, by edge, next slope and the lane that joins them."""
        ends = (np.arange(len(self.lanes)) + SLOPES[:, None]).clip(0, len(self.lanes) - 1)
        return self._arriving[1:, np.arange(len(SLOPES))[:, None], ends]

    @cached_property
    def lines(self) -> Floats:
        """Each edge's direction (x, y) and its moment about the origin; shape (edges, 3, slopes × lanes).

        The edge's line passes `moment - (x * place_y - y * place_x)` to the left of a place.
        """
        x, y = np.moveaxis(unit(self._arriving), -1, 0)
        ends = self.nodes[1:, None]
        return np.stack([x, y, x * ends[..., 1] - y * ends[..., 0]], axis=1).reshape(self.edges, 3, -1)

    @cached_property
    def lengths(self) -> Floats:
        """The metres of each edge that can follow; shape (edges - 1, next slopes, lanes)."""
        return np.ascontiguousarray(length(self._leaving))

    @cached_property
    def bends(self) -> Floats:
        """The radians of each turn; shape (edges - 1, slopes, next slopes, lanes).

        This is in single precision, because a fit spends most of its time in reading arrays of this shape.
        """
        before = bearing(self._arriving)[:-1, :, None]
        return np.ascontiguousarray(turn_between(bearing(self._leaving)[:, None], before), np.float32)

    @cached_property
    def fixed_costs(self) -> Floats:
        """Of each edge that can follow, in the shape of `lengths`."""
        onwards = (self._leaving * (self.ahead[1:-1] + self.ahead[2:])[:, None, None]).sum(axis=-1)
        return np.where(onwards > 0, 0.0, BACKWARDS_COST)

    def locate(self, room: Room, places: Floats, windows: Ints, headings: Floats) -> tuple[Floats, Floats]:
        """Each place's progress, in sections, and its metres to the left of the course's middle.

        The window tells the stretches of a path apart, and the heading tells the two sides of a hairpin.
        """
        beyond = places @ self.ahead.T - self._offsets[0]
        left = places @ self.left.T - self._offsets[1]
        outside = np.maximum(-beyond[:, :-1], 0) + np.maximum(beyond[:, 1:], 0)
        misfit = 3 * outside + np.abs(left[:, :-1]) / 2
        if room.has_path:
            passed = room.curve.along.take(windows - 1, mode="clip")
            misfit += np.maximum(np.abs(self._along_line[:-1] - passed[:, None]) - NEAR_WINDOW_M, 0)
            misfit += AGAINST_M * np.maximum(-(direction(headings) @ self.ahead[:-1].T), 0)
        rows = np.arange(len(places))
        edge = misfit.argmin(axis=1)
        behind = beyond[rows, edge]
        share = (behind / np.maximum(behind - beyond[rows, edge + 1], 1e-3)).clip(0, 1)
        return edge + share, (1 - share) * left[rows, edge] + share * left[rows, edge + 1]

    @cached_property
    def _offsets(self) -> Floats:
        return np.array([(self.middles * axis).sum(axis=1) for axis in (self.ahead, self.left)])

    def place_at(self, progress: Floats, left_m: Floats) -> Floats:
        """The inverse of `locate`."""
        sections = np.arange(self.edges + 1.0)
        middles = interpolate(progress, sections, self.middles)
        return middles + left_m[:, None] * interpolate(progress, sections, self.left)

    def bearing_at(self, progress: Floats) -> Floats:
        return np.interp(progress, np.arange(self.edges + 1), self.bearings)

    def crossings(self, room: Room, route: Floats, windows: Ints) -> Floats:
        """How far to the left a route first crosses each section; NaN for one that it does not cross."""
        steps = np.diff(route, axis=0)
        headings = bearing(np.vstack([steps[:1] if len(steps) else self.ahead[:1], steps]))
        progress, left = self.locate(room, route, windows, headings)
        reached, first = np.unique(np.maximum.accumulate(progress), return_index=True)
        return np.interp(np.arange(self.edges + 1), reached, left[first], left=np.nan, right=np.nan)

    def seen_crossings(self, room: Room, stretches: Sequence[States]) -> Floats:
        """The same of a person's walk, in the stretches of it that were seen."""
        left = np.full(self.edges + 1, np.nan)
        for stretch in stretches:
            left = np.where(np.isnan(left), self.crossings(room, stretch.position, stretch.window), left)
        return left


def course_of(room: Room, origin: Floats, gait: Gait) -> Course:
    """The course along a room's path or, with none, along the shortest way from `origin` to the goal."""
    line = room.waypoints if room.has_path else _shortest_way(room, *origin.tolist())
    return _course(line.astype(float).tobytes(), gait.spacing_m, max(gait.berth_m, _berth_needed(room)))


@lru_cache(maxsize=16)
def _shortest_way(room: Room, x: float, y: float) -> Floats:
    ends = np.array([[x, y], room.goal])
    return ends if room.outline is None else floor.shortest_way(ends, room.outline, WALL_CLEARANCE_M)


@lru_cache(maxsize=16)
def _berth_needed(room: Room) -> float:
    """Enough to pass the largest thing that stands in the way."""
    return float(
        np.max(length(room.half_extents[room.blocks & ~room.moving, :2]) + BESIDE_BLOCKER_M, initial=0)
    )


@lru_cache(maxsize=128)
def _course(line: bytes, spacing_m: float, berth_m: float) -> Course:
    return Course(np.frombuffer(line).reshape(-1, 2), spacing_m, berth_m)
