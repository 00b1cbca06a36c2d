"""Walks at the edge of making sense, each made from a trial's number."""

from dataclasses import replace

import numpy as np

from modvr import Room, Track
from tests.helpers import straight_trial

THINGS = [(-1, 0.3), (0.5, -0.3), (1.5, 0.5)]


def usual(number, things=THINGS, targets=2):
    moved = [(x + 0.1 * number, y) for x, y in things]
    trial = straight_trial(moved, targets, speed=0.5 + 0.1 * number, trial=number)
    wobble = 0.1 * np.sin(np.outer(trial.track.t, [0, 1 + number]))
    return along(trial, trial.track.t, trial.track.position + wobble)


def along(trial, t, position):
    return replace(trial, track=Track(t, position), contact_times=trial.room.contact_times(t, position))


def rows(trial, chosen):
    t = trial.track.t[chosen]
    return along(trial, t - t[0], trial.track.position[chosen])


STUDIES = {
    "one sample": lambda n: rows(usual(n), [n]),
    "two samples": lambda n: rows(usual(n), [10, 11]),
    "never moves from the start": lambda n: along(
        usual(n), 0.3 * np.arange(20 + n), np.tile([-3.0, 0], (20 + n, 1))
    ),
    "never moves from the middle": lambda n: along(
        usual(n), 0.3 * np.arange(20), np.tile([0.1 * n, 0], (20, 1))
    ),
    "no targets": lambda n: usual(n, targets=0),
    "no objects": lambda n: usual(n, [], 0),
    "no path": lambda n: replace(usual(n), room=replace(usual(n).room, waypoints=np.empty((0, 2)))),
    "nothing at all": lambda n: replace(usual(n), room=Room(), contact_times=np.empty(0)),
    "one trial a task": lambda n: replace(usual(n), task=n),
    "a start in mid-room": lambda n: rows(usual(n), slice(14, None)),
    "walked backwards": lambda n: along(usual(n), usual(n).track.t, usual(n).track.position[::-1]),
    "far from the path": lambda n: along(
        usual(n), usual(n).track.t, usual(n).track.position + np.array([0, 2.5])
    ),
}
