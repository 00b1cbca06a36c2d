"""Where a fixed camera is aimed, in the room's own coordinates, whatever the shape of the picture."""

import math
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.core.geometry import direction

OVERVIEW_LENS = 0.2
"""The tangent of half the overview's field of view, across the shorter side of its pane."""
RADIUS_RANGE_M = (0.4, 500.0)
FARTHEST_M = 1000.0
Orbit = tuple[float, float]
"""The bearing that runs up the picture, and how far below level the camera looks, in degrees."""


@dataclass(frozen=True)
class Focus:
    """The place on the floor that is in the middle of the picture, and how much is in view round it."""

    x: float
    y: float
    radius_m: float
    """From the middle of the picture to its nearer edges."""

    def __post_init__(self) -> None:
        least, most = RADIUS_RANGE_M
        if not least <= self.radius_m <= most:
            raise ModvrError(
                f"the camera's radius must be from {least:g} to {most:g} m, not {self.radius_m:g}"
            )
        if not (abs(self.x) <= FARTHEST_M and abs(self.y) <= FARTHEST_M):
            raise ModvrError(f"the camera's focus must be within {FARTHEST_M:g} m of the origin")

    @classmethod
    def nearest(cls, place: Floats, radius_m: float) -> Focus:
        """The nearest one that is within the limits."""
        x, y = place[:2].clip(-FARTHEST_M, FARTHEST_M).tolist()
        return cls(x, y, float(np.clip(radius_m, *RADIUS_RANGE_M)))

    @property
    def place(self) -> Floats:
        return np.array([self.x, self.y])


def camera_axes(bearing_deg: float, elevation_deg: float) -> Floats:
    """Rows: the camera's right, up and forward."""
    level = direction(math.radians(bearing_deg))
    cos = math.cos(math.radians(elevation_deg))
    sin = math.sin(math.radians(elevation_deg))
    return np.array([(level[1], -level[0], 0), (*sin * level, cos), (*cos * level, -sin)])


def nearest_standpoint(points: Floats, axes: Floats, slopes: Floats) -> Floats:
    """The nearest place from which a camera has all the points in view.

    Args:
        points: Shape (points, 3).
        axes: From `camera_axes`.
        slopes: The tangents of half the field of view, across and upwards.
    """
    seen = points @ axes.T
    high = (seen[:, :2] - slopes * seen[:, 2:]).max(axis=0)
    low = (seen[:, :2] + slopes * seen[:, 2:]).min(axis=0)
    return np.append((high + low) / 2, ((low - high) / (2 * slopes)).min()) @ axes


def at_height(places: Floats, height: Floats | float) -> Floats:
    return np.column_stack([places, np.broadcast_to(height, len(places))])


def down_to(height: float, start: Floats, way: Floats) -> Floats:
    """Where a line that slopes down meets a level plane."""
    return start + way * (height - start[2]) / way[2]
