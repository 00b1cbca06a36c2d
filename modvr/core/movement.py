"""Objects that move, turn, appear and leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import arc_length, bearing, interpolate, length
from modvr.core.memo import Caching
from modvr.core.series import latest

VELOCITY_S = 0.3
"""A velocity is taken over this much of the past, and never from the future."""
FACING_S = 0.5
LEAST_FACING_M = 0.1


@dataclass(frozen=True, eq=False)
class ObjectTrack(Caching):
    """One object's samples. It is in the room from its first to its last.

    Attributes:
        t: Seconds from the trial's start, increasing; shape (samples,).
        position: Metres along x and y; shape (samples, 2).
        heading: Radians from +x towards +y; shape (samples,). With None, it faces the way that it goes.
    """

    t: Floats
    position: Floats
    heading: Floats | None = None

    @cached_property
    def bearings(self) -> Floats:
        """Its heading at each sample, without jumps of a whole turn."""
        if self.heading is not None:
            return np.unwrap(self.heading)
        travel = self.position - interpolate(self.t - FACING_S, self.t, self.position)
        moving = length(travel) > LEAST_FACING_M
        return np.unwrap(bearing(travel[np.maximum(latest(moving), moving.argmax())]))


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a room's objects are at some times. Arrays are by time (or one row for all), and then object.

    Attributes:
        position: Metres along x and y.
        heading: Radians from +x towards +y.
        velocity: Metres a second along x and y, over the last 0.3 s.
        exists: False before an object appears, and after it has left.
        travelled_m: How far each has gone, which sets a walking figure's legs.
    """

    position: Floats
    heading: Floats
    velocity: Floats
    exists: Mask
    travelled_m: Floats

    @classmethod
    def still(cls, position: Floats, heading: Floats) -> Placement:
        """Of objects that keep their places, given by object."""
        exists = np.ones((1, len(position)), dtype=bool)
        return cls(
            position[None], heading[None], np.zeros((1, *position.shape)), exists, np.zeros(exists.shape)
        )


class Movement:
    """Several tracks laid end to end, so that one interpolation places them all."""

    def __init__(self, tracks: Sequence[ObjectTrack]) -> None:
        self._first, self._last = np.array([track.t[[0, -1]] for track in tracks]).T
        self._shifts = np.append(0, np.cumsum(self._last - self._first + 1)[:-1]) - self._first
        self._knots = np.concatenate(
            [track.t + shift for track, shift in zip(tracks, self._shifts, strict=True)]
        )
        self._values = np.vstack(
            [
                np.column_stack(
                    [track.position - track.position[0], track.bearings, arc_length(track.position)]
                )
                for track in tracks
            ]
        )

    def at(self, times: Floats) -> Placement:
        """Each position is from the track's first."""
        now = times[:, None].clip(self._first, self._last)
        before = np.maximum(now - VELOCITY_S, self._first)
        values, earlier = interpolate(np.array([now, before]) + self._shifts, self._knots, self._values)
        velocity = (values - earlier)[..., :2] / np.maximum(now - before, 1e-3)[..., None]
        exists = np.abs(now - times[:, None]) < 1e-6
        return Placement(values[..., :2], values[..., 2], velocity, exists, values[..., 3])
