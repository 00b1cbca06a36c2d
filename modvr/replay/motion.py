"""A figure's pose at any time, from a track's samples.

What the track lacks is derived here, for drawing only: no measure reads it.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, bearing, interpolate, spline
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Track

FINE_S = 1 / 30
BODY_LAG_M = 0.2
COURSE_LAG_M = 0.9
NECK_REACH = math.radians(70)
HEAD_LEAD_S = 0.5
"""A derived head turns this much before the body, as people's do."""
DERIVED_PITCH = math.radians(16)
FULL_STRIDE_M_S = 0.55
STRIDE_MEMORY_S = 0.4
TRAIL_SPACING_M = 0.03
TRAIL_POINTS = 2000
"""The last 60 m."""
TRAIL_BLOCK = 32
"""A trail's oldest points go so many at a time, so that most of it keeps still between frames."""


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
        self._track = track
        self._head_lead_s = HEAD_LEAD_S if curved else 0.0
        parts = np.ceil(np.diff(track.t) / FINE_S - 1e-6).clip(min=1)
        self._t = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), track.t)
        self._route = (spline if curved else interpolate)(self._t, track.t, track.position)
        # A fast tracker's samples are far more than a body's turning needs.
        coarse = np.unique(np.floor(self._t / (FINE_S / 2)), return_index=True)[1] if curved else slice(None)
        self._t = self._t[coarse]
        self._route = self._route[coarse]
        self._x, self._y = self._route.T.copy()
        body, course = (_towed(self._route, facing, lag) for lag in (BODY_LAG_M, COURSE_LAG_M))
        self._heading, self._course = (np.unwrap(bearing(self._route - line)) for line in (body, course))
        self._travelled = arc_length(body)
        self._trail = np.unique(arc_length(self._route) // TRAIL_SPACING_M, return_index=True)[1]
        self._whole = track.raw is None and (not curved or len(track.stretches) == 1)
        self._fast = 0 < track.usual_interval_s < FINE_S

    def pose(self, t: float) -> Pose:
        track = self._track
        now = np.array([t], dtype=float)
        heading = self._at(t, self._heading)
        if track.rotation is None:
            axes = upright_axes(self._at(t + self._head_lead_s, self._heading), -DERIVED_PITCH)
        else:
            (axes,) = track.axes_at(now)
            neck = math.remainder(float(bearing(axes[:, 0])) - heading, math.tau)
            heading += neck - float(np.clip(neck, -NECK_REACH, NECK_REACH))
        head = np.array([*self._position(t), ASSUMED_HEAD_HEIGHT_M])
        if self._fast:
            (head,) = track.head_at(now)
        elif track.height is not None:
            head[2] = track.head_at(now)[0, 2]
        gaze = track.gaze_at(now)[0] if track.gaze else None
        travelled = self._at(t, self._travelled)
        speed = (travelled - self._at(t - STRIDE_MEMORY_S, self._travelled)) / STRIDE_MEMORY_S
        return Pose(
            head=head,
            head_axes=axes,
            gaze=None if gaze is None or np.isnan(gaze).any() else gaze,
            heading=heading,
            course=self._at(t, self._course),
            travelled_m=travelled,
            stride=min(speed / FULL_STRIDE_M_S, 1.0),
        )

    def trail(self, t: float) -> list[Floats]:
        """The route walked by time t, in the stretches that were seen."""
        passed = self._trail[: self._trail.searchsorted(self._t.searchsorted(t))]
        passed = passed[max(0, len(passed) - TRAIL_POINTS) // TRAIL_BLOCK * TRAIL_BLOCK :]
        points = np.concatenate([self._route[passed], [self._position(t)]])
        if self._whole:
            return [points]
        stretch = self._track.stretch_at(np.append(self._t[passed], t))
        return [points[stretch == index] for index in np.unique(stretch[stretch >= 0])]

    def _at(self, t: float, values: Floats) -> float:
        return float(np.interp(t, self._t, values))

    def _position(self, t: float) -> tuple[float, float]:
        return self._at(t, self._x), self._at(t, self._y)


def _towed(route: Floats, facing: float, lag: float) -> Floats:
    """The route of a trailer towed `lag` behind. Its bearing follows travel, and ignores standing sway."""
    places = (route[:, 0] + 1j * route[:, 1]).tolist()
    trailer = places[0] - cmath.rect(lag, facing)
    towed = []
    for place in places:
        trailer = place - cmath.rect(lag, cmath.phase(place - trailer))
        towed.append(trailer)
    return np.array(towed).view(float).reshape(-1, 2)


def upright_axes(heading: float, rise: float) -> Floats:
    """Columns: forward, left and up, for a head that is not tilted to either side. Angles are in radians."""
    x = math.cos(heading)
    y = math.sin(heading)
    level = math.cos(rise)
    z = math.sin(rise)
    return np.array([(x * level, -y, -z * x), (y * level, x, -z * y), (z, 0, level)])
