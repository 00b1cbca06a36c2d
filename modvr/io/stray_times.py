"""Finding the few rows whose time is wrong, such as a 0 that was logged before the clock had started."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.series import mask_of

LEAST_LEAP_S = 1.0
LEAST_LEAP_INTERVALS = 10
MOST_IN_A_ROW = 3
MOST_SHARE = 0.2


def stray_times(t: Floats) -> Mask:
    """The rows that the clock leaps to and back from, and those at an end that it leaves far from the rest.

    They are a few in a row, or any number with one time. Rows that only lie within a dropout are not stray.
    """
    none = np.zeros(len(t), dtype=bool)
    intervals_s = np.diff(t)
    if not (np.abs(intervals_s) > LEAST_LEAP_S).any() or not (intervals_s > 0).any():
        return none
    leap_s = max(LEAST_LEAP_S, LEAST_LEAP_INTERVALS * float(np.median(intervals_s[intervals_s > 0])))
    firsts = np.append(0, np.flatnonzero(np.abs(intervals_s) > leap_s) + 1)
    lasts = np.append(firsts[1:], len(t)) - 1
    brief = (lasts - firsts < MOST_IN_A_ROW) | (t[firsts] == t[lasts])
    sound = np.flatnonzero(~mask_of(np.column_stack([firsts, lasts])[brief], len(t)))
    if not len(sound):
        return none

    # Beyond the ends, a row may lie as far from the sound ones as those last.
    duration_s = np.ptp(t[sound])
    bounds = np.concatenate([[t[sound[0]] - duration_s], t[sound], [t[sound[-1]] + duration_s]])
    place = np.searchsorted(sound, np.arange(len(t)))
    stray = (t < bounds[place] - LEAST_LEAP_S) | (t > bounds[place + 1] + LEAST_LEAP_S)
    stray[sound] = False
    return stray if stray.mean() <= MOST_SHARE else none
