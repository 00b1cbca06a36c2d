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


class Movement:
    """A room's objects. Their tracks are laid end to end, so that one interpolation places them all.

    Args:
        position: Where each object is at first; shape (objects, 2).
        heading: Which way each faces, if it has no track.
        tracks: Each one's track, or None; or nothing at all where none moves.
    """

    def __init__(self, position: Floats, heading: Floats, tracks: Sequence[ObjectTrack | None]) -> None:
        self.position = position
        self.heading = heading
        self.moving = np.flatnonzero([track is not None for track in tracks])
        self._tracks = [track for track in tracks if track is not None]
        self.first_s = np.array([track.t[0] for track in self._tracks])
        self.last_s = np.array([track.t[-1] for track in self._tracks])
        self._shifts = np.append(0, np.cumsum(self.last_s - self.first_s + 1))[:-1] - self.first_s

    @cached_property
    def _knots(self) -> Floats:
        shifted = zip(self._tracks, self._shifts, strict=True)
        return np.concatenate([track.t + shift for track, shift in shifted])

    @cached_property
    def offsets(self) -> Floats:
        """From each track's first position, at all their samples."""
        return np.asfortranarray(np.vstack([track.position - track.position[0] for track in self._tracks]))

    @cached_property
    def bearings(self) -> Floats:
        return np.concatenate([track.bearings for track in self._tracks])[:, None]

    @cached_property
    def travelled_m(self) -> Floats:
        return np.concatenate([arc_length(track.position) for track in self._tracks])[:, None]

    def between_samples(self, values: Floats, times: Floats) -> Floats:
        """One of those three at some times, which are by row and track."""
        # Track by track the times rise, and that is the order in which they are quickest to look up.
        return interpolate((times + self._shifts).T, self._knots, values).swapaxes(0, 1)


class Placement:
    """Where a room's objects are at some times. Arrays are by time (or one row for all), and then object.

    Each is worked out when it is first asked for.
    """

    def __init__(self, movement: Movement, times: Floats) -> None:
        self._movement = movement
        self._moves = len(movement.moving) > 0
        self._times = times[:, None].copy()
        self._shape = (len(times), len(movement.position))

    @cached_property
    def _now(self) -> Floats:
        return self._times.clip(self._movement.first_s, self._movement.last_s)

    @cached_property
    def _offsets(self) -> Floats:
        return self._movement.between_samples(self._movement.offsets, self._now)

    @cached_property
    def position(self) -> Floats:
        """Metres along x and y."""
        position = self._movement.position[None].repeat(len(self._times), axis=0)
        if self._moves:
            position[:, self._movement.moving] += self._offsets
        return position

    @cached_property
    def heading(self) -> Floats:
        """Radians from +x towards +y."""
        movement = self._movement
        heading = movement.heading[None].repeat(len(self._times), axis=0)
        if self._moves:
            heading[:, movement.moving] = movement.between_samples(movement.bearings, self._now)[..., 0]
        return heading

    @cached_property
    def velocity(self) -> Floats:
        """Metres a second along x and y, over the last 0.3 s."""
        movement = self._movement
        velocity = np.zeros((*self._shape, 2))
        if self._moves:
            before = np.maximum(self._now - VELOCITY_S, movement.first_s)
            moved = self._offsets - movement.between_samples(movement.offsets, before)
            velocity[:, movement.moving] = moved / np.maximum(self._now - before, 1e-3)[..., None]
        return velocity

    @cached_property
    def exists(self) -> Mask:
        """False before an object appears, and after it has left."""
        exists = np.ones(self._shape, dtype=bool)
        exists[:, self._movement.moving] = np.abs(self._now - self._times) < 1e-6
        return exists

    @cached_property
    def travelled_m(self) -> Floats:
        """How far each has gone, which sets a walking figure's legs."""
        movement = self._movement
        metres = np.zeros(self._shape)
        if self._moves:
            metres[:, movement.moving] = movement.between_samples(movement.travelled_m, self._now)[..., 0]
        return metres
