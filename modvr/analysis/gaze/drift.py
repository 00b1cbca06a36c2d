"""Gaze that glides slowly over the room is steady by its speed, and yet is not one fixation."""

import numpy as np

from modvr.analysis.gaze.looking import Looks
from modvr.analysis.gaze.turning import NEAREST_M, moving_median
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import cross, degrees_between, dot
from modvr.core.series import row_sums, rows_at, rows_of_runs
from modvr.core.track import Gaze

DRIFT_DEG = 4.0
SETTLED_S = 0.04
"""A fixation's spot is where gaze is this long after it begins."""
STRAY_S = 0.03
"""Gaze that is away for less time than this has not drifted, but is noisy."""
SAMPLES_AT_ONCE = 1000


def cut_at_drift(runs: Ints, gaze: Gaze, origins: Floats, directions: Floats, looks: Looks) -> Ints:
    """The steady runs, cut wherever gaze has left its spot and is no longer on the same object."""
    if not len(runs):
        return runs
    seen = np.flatnonzero(~np.isnan(row_sums(directions)))
    interval_s = gaze.usual_interval_s
    begins, ends = np.searchsorted(seen, runs).T
    checked = begins
    pieces = []
    while len(begins):
        anchors = np.minimum(begins + round(SETTLED_S / interval_s), ends)
        checked = np.maximum(checked, anchors)
        until = np.minimum(checked + SAMPLES_AT_ONCE, ends)
        which, rows = rows_of_runs(checked, until)
        since = seen[anchors[which]]
        strayed = _strayed_deg(since, seen[rows], origins, directions, looks)
        held = (looks.object[since] >= 0) & (looks.object[seen[rows]] == looks.object[since])
        away = np.where(held, 0, strayed)
        drifted = (away > DRIFT_DEG) & (moving_median(away, max(1, round(STRAY_S / interval_s))) > DRIFT_DEG)
        cuts = ends.copy()
        np.minimum.at(cuts, which[drifted], rows[drifted])
        ended = (cuts < ends) | (until == ends)
        pieces.append(np.column_stack([begins, cuts])[ended])
        going = ~ended | (cuts + 1 < ends)
        begins = np.where(ended, cuts + 1, begins)[going]
        checked = np.where(ended, cuts, until)[going]
        ends = ends[going]
    return seen[np.sort(np.vstack(pieces), axis=0)]


def _strayed_deg(since: Ints, now: Ints, origins: Floats, directions: Floats, looks: Looks) -> Floats:
    """The angle by which gaze now misses the spot that it was on.

    The spot is put wherever it best explains the turn of the eyes, though no farther than what the ray met.
    """
    before = rows_at(directions, since)
    after = rows_at(directions, now)
    moved = rows_at(origins, now) - rows_at(origins, since)
    turn = cross(before, after)
    shift = cross(moved, after)
    best = dot(turn, shift) / (dot(shift, shift) + 1e-12)
    least = np.where(looks.real[since], 1 / looks.distance[since].clip(min=1e-3), 0)
    nearness = np.maximum(np.minimum(best, 1 / NEAREST_M), least)
    return degrees_between(before - nearness[:, None] * moved, after)
