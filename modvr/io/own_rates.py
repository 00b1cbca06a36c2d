"""Channels that share a table but not a rate, so that each leaves its cells empty between its own samples."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.series import latest

LEAST_EMPTY_SHARE = 0.05
FEWEST_SAMPLES = 12
INTERVALS_COMPARED = 60
REGULAR_SHARE = 0.8
"""A channel keeps a beat if that share of its runs of so many intervals last as long, to within one row."""


def own_rows(t: Floats, filled: Mask) -> Mask:
    """The rows that are a channel's samples: those that it fills, and those where it missed its beat.

    Rows that are left empty at no regular beat are lost samples, and so all of them are its own.
    """
    every_row = np.ones(len(t), dtype=bool)
    rows = np.flatnonzero(filled)
    if len(rows) < FEWEST_SAMPLES or len(rows) > (1 - LEAST_EMPTY_SHARE) * len(t):
        return every_row
    intervals_s = np.diff(t[rows])
    row_s = np.ptp(t) / (len(t) - 1)
    on_beat = intervals_s <= 1.25 * np.median(intervals_s) + 1.1 * row_s
    if not on_beat.any() or (np.diff(rows)[on_beat] > 1).mean() < LEAST_EMPTY_SHARE:
        return every_row
    elapsed_s = np.cumsum(intervals_s[on_beat])
    count = max(1, min(INTERVALS_COMPARED, len(elapsed_s) // 3))
    lasting_s = elapsed_s[count:] - elapsed_s[:-count]
    beat_s = elapsed_s[-1] / len(elapsed_s)
    if beat_s <= 0 or (np.abs(lasting_s - np.median(lasting_s)) <= 1.2 * row_s).mean() < REGULAR_SHARE:
        return every_row

    in_gap = np.concatenate([[True], ~on_beat, [True]])[np.cumsum(filled)]
    beats = np.floor((t - t[latest(filled).clip(min=0)]) / beat_s + 0.01)
    until_next_s = np.append(t[rows], np.inf)[np.cumsum(filled)] - t
    return filled | (in_gap & (np.diff(beats, prepend=0) > 0) & (until_next_s > beat_s / 2))
