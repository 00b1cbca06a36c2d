"""The lattice on which the walker plans: cross-sections of a path, each cut into lanes."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from modvr.core import limits
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length, bearing, direction, interpolate, resample
from modvr.core.protocol import Protocol
from modvr.core.room import Room
from modvr.core.state import States

SECTION_M = 0.25
LANE_M = 0.08
FAN_STEP = np.radians(11)
LANES = LANE_M * np.arange(-14, 15)
"""Metres to the left of the middle."""
FAN = FAN_STEP * np.arange(-7, 8)
"""The headings of a move, from straight on."""
FINE_M = 0.05
MIDDLE_BLUR_M = 0.25
BEARING_BLUR_M = 0.5
LEAST_STRETCH = 0.3
NEAR_WINDOW_M = 1.5
AGAINST_M = 1.0
LATE_WINDOW = 3
"""A route whose first window is beyond this one did not set out along the first section."""


class Course:
    """Arrays are by section, then lane, then heading. A move goes from one section to the next."""

    def __init__(self, waypoints: Floats) -> None:
        self._waypoints_along = arc_length(waypoints)
        if self._waypoints_along[-1] > limits.WALKER_PATH_M:
            raise ModvrError(
                f"the walker plans paths of up to {limits.WALKER_PATH_M} m, and this one is longer"
            )
        self._path = KDTree(resample(waypoints, FINE_M / 5))
        self.middles, bearings, self._along = _sections(waypoints)
        self.ahead = direction(bearings)
        self.left = direction(bearings + np.pi / 2)
        self.places = self.middles[:, None] + LANES[:, None] * self.left[:, None]
        self.off_path_m = self.metres_from_path(self.places)
        self.straight_on = (bearings[:-1] + bearings[1:]) / 2

        gaps = np.einsum("slx,sx->sl", self.middles[1:, None] - self.places[:-1], self.ahead[1:])
        travelled = np.vstack([np.zeros(len(LANES)), gaps.cumsum(axis=0)])
        self.stretch = np.maximum(np.gradient(travelled, axis=0) / SECTION_M, LEAST_STRETCH)
        """How far apart sections are, as a share of the usual: under 1 on the inside of a bend."""
        headings = self.straight_on[:, None] + FAN
        ways = direction(headings)
        metres = gaps[..., None] / np.maximum(np.einsum("shx,sx->sh", ways, self.ahead[1:]), 0.05)[:, None]
        landings = self.places[:-1, :, None] + metres[..., None] * ways[:, None]
        offsets = np.einsum("slhx,sx->slh", landings - self.middles[1:, None, None], self.left[1:])
        # A longer move has more room to turn in, which must not count in its favour.
        weights = (gaps > 0) / np.sqrt(self.stretch[:-1])
        self.moves = [_landing_shares(*section) for section in zip(offsets, weights, strict=True)]
        self.arrivals = [move.T for move in self.moves]
        self.detour_m = (np.abs(metres) - SECTION_M).astype(np.float32)
        turns = headings[:, None] - np.vstack([headings[:1], headings[:-1]])[..., None]
        self.bends = (turns[:, None] ** 2 / (SECTION_M * self.stretch[:-1, :, None, None])).astype(np.float32)
        """Squared turn per metre, by the heading before and the heading after."""

    def __len__(self) -> int:
        return len(self.middles)

    def metres_from_path(self, places: Floats) -> Floats:
        return np.asarray(self._path.query(places)[0])

    def offsets(self, places: Floats) -> tuple[Floats, Floats]:
        """By place and section: how far the place lies beyond the section, and to the left of its middle."""
        beyond, left = (
            places @ axis.T - (self.middles * axis).sum(axis=1) for axis in (self.ahead, self.left)
        )
        return beyond, left

    def locate(self, places: Floats, windows: Ints, headings: Floats) -> tuple[Floats, Floats]:
        """The section, with its fraction, and the offset to the left.

        The window tells stretches apart, and the heading tells the two sides of a hairpin.
        """
        beyond, left = self.offsets(places)
        passed = self._waypoints_along.take(windows - 1, mode="clip")
        outside = np.maximum(-beyond[:, :-1], 0) + np.maximum(beyond[:, 1:], 0)
        elsewhere = np.maximum(np.abs(self._along[:-1] - passed[:, None]) - NEAR_WINDOW_M, 0)
        rows = np.arange(len(places))
        against = AGAINST_M * np.maximum(-(direction(headings) @ self.ahead[:-1].T), 0)
        first = (3 * outside + np.abs(left[:, :-1]) / 2 + elsewhere + against).argmin(axis=1)
        behind = beyond[rows, first]
        before = beyond[rows, first + 1]
        share = (behind / np.maximum(behind - before, 1e-3)).clip(0, 1)
        # A softmax step ends exactly on a section. Its side of it must not be left to rounding error.
        share = share.round(9)
        return first + share, (1 - share) * left[rows, first] + share * left[rows, first + 1]

    def crossings(self, route: Floats, windows: Ints) -> Floats:
        """How far to the left a route first crosses each section; NaN for one that it does not cross."""
        steps = np.diff(route, axis=0)
        first_way = steps[:1] if len(steps) and windows[0] > LATE_WINDOW else self.ahead[:1]
        sections, left = self.locate(route, windows, bearing(np.vstack([first_way, steps])))
        reached, first = np.unique(np.maximum.accumulate(sections), return_index=True)
        return np.interp(np.arange(len(self)), reached, left[first], left=np.nan, right=np.nan)

    def seen_crossings(self, stretches: Sequence[States]) -> Floats:
        """The same of a person's walk, in the stretches of it that were seen."""
        left = np.full(len(self), np.nan)
        for stretch in stretches:
            left = np.where(np.isnan(left), self.crossings(stretch.position, stretch.window), left)
        return left


def course_of(room: Room, protocol: Protocol) -> Course:
    return _course(room.model_waypoints(protocol).astype(float).tobytes())


@lru_cache(maxsize=20)
def _course(waypoints: bytes) -> Course:
    return Course(np.frombuffer(waypoints).reshape(-1, 2))


def _sections(waypoints: Floats) -> tuple[Floats, Floats, Floats]:
    """Middles, bearings and metres along the path. Bearings are smoothed, so that sections seldom cross."""
    metres = arc_length(waypoints)
    margin = round(6 * BEARING_BLUR_M / FINE_M)
    along = np.linspace(0, metres[-1], int(metres[-1] / FINE_M) + 2)
    line = np.pad(interpolate(along, metres, waypoints), ((margin,), (0,)), "reflect", reflect_type="odd")
    line = gaussian_filter1d(line, MIDDLE_BLUR_M / FINE_M, axis=0)
    bearings = gaussian_filter1d(np.unwrap(bearing(np.gradient(line, axis=0))), BEARING_BLUR_M / FINE_M)
    fine = np.column_stack([line[margin:-margin], bearings[margin:-margin], along])
    walked = arc_length(fine[:, :2])
    sections = interpolate(
        np.linspace(0, walked[-1], max(3, round(walked[-1] / SECTION_M) + 1)), walked, fine
    )
    return sections[:, :2], sections[:, 2], sections[:, 3]


def _landing_shares(offsets: Floats, weights: Floats) -> "csr_array[np.float32]":
    """From each lane and heading to the two lanes between which its move lands, with the same heading."""
    lane = (offsets - LANES[0]) / LANE_M
    right = lane.clip(0, len(LANES) - 2).astype(int)
    weights = weights[:, None] * (lane >= 0) * (lane <= len(LANES) - 1)
    shares = np.stack([weights * (right + 1 - lane), weights * (lane - right)], axis=-1, dtype=np.float32)
    columns = (right[..., None] + [0, 1]) * len(FAN) + np.arange(len(FAN))[:, None]
    return csr_array((shares.ravel(), columns.ravel(), 2 * np.arange(lane.size + 1)), shape=(lane.size,) * 2)
