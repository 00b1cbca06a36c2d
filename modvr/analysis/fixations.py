"""Fixations in the room, not in the head: holding an object while walking past it is one fixation."""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.looking import Looks, Seen
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import unit
from modvr.core.track import Gaze

WINDOW_S = 0.04
SACCADE_DEG_S = 45.0
SACCADE_DEG = 2.0
"""The second keeps a slow tracker's long intervals from hiding saccades."""
DRIFT_DEG = 4.0
SHORTEST_S = 0.1
NEAREST_M = 0.5


@dataclass(frozen=True, eq=False)
class Fixations:
    """A row each."""

    start: Floats
    end: Floats
    seen: Ints
    object: Ints
    point: Floats
    real: Mask
    """As in `Looks`."""

    def __len__(self) -> int:
        return len(self.start)


def find_fixations(gaze: Gaze, origins: Floats, directions: Floats, looks: Looks) -> Fixations:
    """The eyes are steady over a window if they still point at the same spot, wherever the head went."""
    t = gaze.t
    span = max(1, round(WINDOW_S / gaze.usual_interval_s)) if len(gaze) > 1 else 1
    valid = looks.seen != Seen.MISSING
    breaks = np.append(0, np.cumsum(~(valid[1:] & valid[:-1]) | (np.diff(t) > gaze.gap_s)))

    def strayed_deg(since: Ints, now: Ints) -> Floats:
        before = directions[since]
        after = directions[now]
        moved = origins[now] - origins[since]
        # A spot at an unknown distance is put wherever it best explains the turn of the eyes.
        turn = np.cross(before, after)
        shift = np.cross(moved, after)
        best = ((turn * shift).sum(axis=1) / ((shift**2).sum(axis=1) + 1e-12)).clip(0, 1 / NEAREST_M)
        nearness = np.where(looks.real[since], 1 / looks.distance[since].clip(min=1e-3), best)
        return np.degrees(
            np.arccos((unit(before - nearness[:, None] * moved) * after).sum(axis=1).clip(-1, 1))
        )

    starts = np.flatnonzero(breaks[span:] == breaks[:-span])
    limit = np.minimum(SACCADE_DEG_S * (t[starts + span] - t[starts]), SACCADE_DEG)
    steady = starts[strayed_deg(starts, starts + span) < limit]

    # Steady windows that share a sample are one run, which is cut wherever the eyes have drifted off.
    opens = np.diff(steady, prepend=-2 * span) > span
    begins = steady[opens]
    ends = steady[np.roll(opens, -1)] + span
    pieces = [np.empty((2, 0), dtype=np.int64)]
    while len(begins):
        anchors = np.minimum(begins + span, ends)
        cuts = ends + 1
        which, rows = _spread(anchors, ends)
        since = anchors[which]
        held = (looks.object[rows] >= 0) & (looks.object[rows] == looks.object[since])
        drifted = ~held & (strayed_deg(since, rows) > DRIFT_DEG)
        np.minimum.at(cuts, which[drifted], rows[drifted])
        pieces.append(np.array([begins, cuts - 1]))
        begins = cuts[cuts < ends]
        ends = ends[cuts < ends]
    first, last = np.sort(np.hstack(pieces), axis=1)
    long = t[last] - t[first] >= SHORTEST_S - 1e-6
    first = first[long]
    last = last[long]

    # Each goes to what most of its samples are on.
    which, rows = _spread(first, last)
    codes = len(Seen) * (looks.object[rows] + 1) + looks.seen[rows]
    kinds = int(codes.max(initial=0)) + 1
    pairs, pair, votes = np.unique(which * kinds + codes, return_inverse=True, return_counts=True)
    order = np.lexsort((-votes, pairs // kinds))
    winners = order[np.unique(pairs[order] // kinds, return_index=True)[1]]
    sums = np.column_stack([np.bincount(pair, axis, len(pairs)) for axis in looks.point[rows].T])
    real = np.bincount(pair, looks.real[rows], len(pairs))[winners] == votes[winners]
    found, seen = np.divmod(pairs[winners] % kinds, len(Seen))
    return Fixations(t[first], t[last], seen, found - 1, sums[winners] / votes[winners, None], real)


def _spread(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """For every sample of some runs, its run and its row."""
    counts = last - first + 1
    which = np.repeat(np.arange(len(first)), counts)
    return which, np.arange(len(which)) + (first - np.cumsum(counts) + counts)[which]
