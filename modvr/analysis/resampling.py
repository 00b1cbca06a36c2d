"""Intervals for means over trials that are not independent.

Trials in one room share its luck, and so do people in one clip, so the bootstrap draws whole rooms or clips.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.room import SAME_PLACE_M, Room
from modvr.core.trial import Trial

RESAMPLES = 2000
LEAST_UNITS = 4
"""With fewer than this, a bootstrap's interval would be far too narrow."""
ENDS = (0.025, 0.975)
CELL_M = 4 * SAME_PLACE_M


class Units(NamedTuple):
    """What a bootstrap draws whole."""

    noun: str
    of_trial: Ints
    """Numbered from 0, in the order in which they first come."""

    @property
    def total(self) -> int:
        return int(self.of_trial.max()) + 1


def units_of(trials: Sequence[Trial]) -> Units:
    """Clips for a crowd, and otherwise rooms; or subjects, where everyone walked the same few rooms."""
    if all(trial.in_crowd for trial in trials):
        return Units("clip", _numbered([(trial.task, trial.subject) for trial in trials]))
    rooms = Units("room", room_numbers([trial.room for trial in trials]))
    subjects = Units("subject", _numbered([one if one.subject is None else one.subject for one in trials]))
    return subjects if rooms.total < LEAST_UNITS <= subjects.total else rooms


def room_numbers(rooms: Sequence[Room]) -> Ints:
    """The same number for rooms that are known from each other, from 0 in the order in which they come."""
    firsts: list[Room] = []
    # Only rooms that have something in the same place are compared, or a large study would take minutes.
    with_something_in: dict[complex, set[int]] = defaultdict(set)
    numbers = []
    for room in rooms:
        x, y = (room.objects[:, :2] if len(room.objects) else room.waypoints).T / CELL_M
        cells = (x.round() + 1j * y.round()).tolist()
        candidates = sorted(set().union(*(with_something_in[cell] for cell in cells)))
        number = next((one for one in candidates if room.is_known_from(firsts[one])), len(firsts))
        if number == len(firsts):
            firsts.append(room)
            for cell in cells:
                with_something_in[cell].add(number)
        numbers.append(number)
    return np.array(numbers)


def _numbered(keys: Sequence[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


class Interval95(NamedTuple):
    low: float
    high: float


def bootstrapped(values: Floats, units: Units, seed: int) -> Interval95:
    """Of the mean of a value for each trial, where NaN is no value. It is NaN with too few units."""
    known = ~np.isnan(values)
    _, members, counts = np.unique(units.of_trial[known], return_inverse=True, return_counts=True)
    if len(counts) < LEAST_UNITS:
        return Interval95(np.nan, np.nan)
    sums = np.bincount(members, values[known])
    drawn = np.random.default_rng(seed).integers(len(counts), size=(RESAMPLES, len(counts)))
    return Interval95(*np.quantile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), ENDS).tolist())
