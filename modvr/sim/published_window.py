"""The window of waypoints as the authors moved it."""

from modvr.core.arrays import Floats, Ints

FARTHEST_JUMP = 5
"""A nearest waypoint more than this many from the window is on another stretch of the path."""


def nearest_waypoint(waypoints: Floats, positions: Floats) -> Ints:
    x, y = waypoints.T
    return ((positions[:, :1] - x) ** 2 + (positions[:, 1:] - y) ** 2).argmin(axis=1)


def advance_window[Index: (int, Ints)](window: Index, nearest: Index) -> Index:
    """In the published protocol, the window after a decision that was taken nearest to the given waypoint."""
    return window + (abs(nearest - window) <= FARTHEST_JUMP) * (nearest + (nearest <= window) - window)
