"""Closest approach: the least distance along the floor from a walker's head to the surface of each kind."""

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate
from modvr.core.room import Room
from modvr.sim.agent import Run
from modvr.sim.walk import Walk

INTERVAL_S = 0.05
TIMES_AT_ONCE = 2000


def closest_of_run(room: Room, run: Run) -> list[float]:
    """Metres for each of the room's kinds; NaN for one that has no object while the agent walks."""
    times = np.append(np.arange(run.t[0], run.t[-1], INTERVAL_S), run.t[-1])
    return _closest(room, times, interpolate(times, run.t, run.route))


def closest_of_person(walk: Walk) -> list[float]:
    """The same over the part of a walk that an agent is compared with, where the person was seen."""
    track = walk.trial.track
    times = np.arange(walk.t[walk.start], walk.t[walk.end] + 1e-9, INTERVAL_S)
    times = times[track.stretch_at(times) >= 0]
    return _closest(walk.trial.room, times, interpolate(times, track.t, track.position))


def _closest(room: Room, times: Floats, positions: Floats) -> list[float]:
    least = np.full(len(room.objects), np.inf)
    for first in range(0, len(times), TIMES_AT_ONCE):
        rows = slice(first, first + TIMES_AT_ONCE)
        least = np.minimum(least, contact.clearances(room, times[rows], positions[rows]).min(axis=0))
    by_kind = [least[room.kind_of == index].min(initial=np.inf) for index in range(len(room.kinds))]
    return [float(metres) if np.isfinite(metres) else np.nan for metres in by_kind]
