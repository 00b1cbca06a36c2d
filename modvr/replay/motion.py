"""A figure's pose at any time, from a track's samples.

What the track lacks is derived here, for drawing only: no measure reads it.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, bearing, direction, interpolate, spline, unit
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Track

FINE_S = 1 / 30
BODY_LAG_M, COURSE_LAG_M = 0.2, 0.9
NECK_REACH = math.radians(70)
HEAD_LEAD_S = 0.5
"""A derived head turns this much before the body, as people's do."""
DERIVED_PITCH = math.radians(16)
FULL_STRIDE_M_S, STRIDE_MEMORY_S = 0.55, 0.4
TRAIL_SPACING_M = 0.03
GAZE_GAP_S = 0.1
"""Gaze is not interpolated over a gap that is longer than this and than two usual intervals."""


@dataclass(frozen=True, eq=False)
class Pose:
    head: Floats
    head_axes: Floats
    """Columns: forward, left, up."""
    gaze: Floats | None
    heading: float
    """The body's bearing."""
    course: float
    """A slower bearing, for a camera to follow."""
    travelled_m: float
    stride: float
    """From 0, standing, to 1, walking."""


class Motion:
    """With `curved` false the route is straight between samples, and no pose depends on later ones."""

    def __init__(self, track: Track, facing: float, *, curved: bool) -> None:
        self._track, self._head_lead_s = track, HEAD_LEAD_S if curved else 0.0
        parts = np.ceil(np.diff(track.t) / FINE_S - 1e-6).clip(min=1)
        self._t = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), track.t)
        self._route = (spline if curved else interpolate)(self._t, track.t, track.position)
        body, course = (_towed(self._route, facing, lag) for lag in (BODY_LAG_M, COURSE_LAG_M))
        self._heading, self._course = (np.unwrap(bearing(self._route - line)) for line in (body, course))
        self._travelled = arc_length(body)
        self._trail = np.unique(arc_length(self._route) // TRAIL_SPACING_M, return_index=True)[1]
        self._gaze_valid = track.gaze_valid
        self._gaze_gap_s = max(GAZE_GAP_S, 2 * float(np.median(np.diff(track.t)))) if len(track) > 1 else 0

    def pose(self, t: float) -> Pose:
        track = self._track
        i, j, share = _between(track.t, t)
        heading = self._at(t, self._heading)
        if track.head_axes is None:
            forward = np.append(
                direction(self._at(t + self._head_lead_s, self._heading)), -math.tan(DERIVED_PITCH)
            )
            axes = _axes(forward, np.array([0, 0, 1.0]))
        else:
            blend = (1 - share) * track.head_axes[i] + share * track.head_axes[j]
            axes = _axes(blend[:, 0], blend[:, 2])
            neck = math.remainder(float(bearing(axes[:, 0])) - heading, math.tau)
            heading += neck - float(np.clip(neck, -NECK_REACH, NECK_REACH))
        height = (
            ASSUMED_HEAD_HEIGHT_M
            if track.height is None
            else (1 - share) * track.height[i] + share * track.height[j]
        )
        travelled = self._at(t, self._travelled)
        speed = (travelled - self._at(t - STRIDE_MEMORY_S, self._travelled)) / STRIDE_MEMORY_S
        return Pose(
            head=np.append(self._position(t), height),
            head_axes=axes,
            gaze=self._gaze(t),
            heading=heading,
            course=self._at(t, self._course),
            travelled_m=travelled,
            stride=min(speed / FULL_STRIDE_M_S, 1.0),
        )

    def trail(self, t: float) -> Floats:
        """The route walked by time t."""
        passed = self._trail[: np.searchsorted(self._trail, np.searchsorted(self._t, t))]
        return np.vstack([self._route[passed], self._position(t)])

    def _at(self, t: float, values: Floats) -> float:
        return float(np.interp(t, self._t, values))

    def _position(self, t: float) -> Floats:
        i, j, share = _between(self._t, t)
        return (1 - share) * self._route[i] + share * self._route[j]

    def _gaze(self, t: float) -> Floats | None:
        track = self._track
        i, j, share = _between(track.t, t)
        if track.gaze is None or t > track.t[-1] or not (self._gaze_valid[i] and self._gaze_valid[j]):
            return None
        if track.t[j] - track.t[i] > self._gaze_gap_s:
            return None
        return unit((1 - share) * track.gaze[i] + share * track.gaze[j])


def _between(times: Floats, t: float) -> tuple[int, int, float]:
    """The samples either side of t, and the second one's weight. They are one sample if t is on it."""
    place = max(0, int(np.searchsorted(times, t, side="right")) - 1)
    if place == len(times) - 1 or t <= times[place]:
        return place, place, 0.0
    return place, place + 1, float((t - times[place]) / (times[place + 1] - times[place]))


def _towed(route: Floats, facing: float, lag: float) -> Floats:
    """The route of a trailer towed `lag` behind. Its bearing follows travel, and ignores standing sway."""
    places = (route[:, 0] + 1j * route[:, 1]).tolist()
    trailer, towed = places[0] - cmath.rect(lag, facing), []
    for place in places:
        trailer = place - cmath.rect(lag, cmath.phase(place - trailer))
        towed.append(trailer)
    return np.array(towed).view(float).reshape(-1, 2)


def _axes(forward: Floats, up: Floats) -> Floats:
    forward = unit(forward)
    left = unit(np.cross(up, forward))
    return np.column_stack([forward, left, np.cross(forward, left)])
