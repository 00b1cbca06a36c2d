"""Fixations in the room, not in the head: holding an object while walking past it is one fixation."""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.looking import Looks, Seen
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import unit
from modvr.core.track import Gaze

WINDOW_S = 0.04
SACCADE_DEG_S = 45.0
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
    t, span = gaze.t, max(1, round(WINDOW_S / gaze.usual_interval_s)) if len(gaze) > 1 else 1
    valid = looks.seen != Seen.MISSING
    breaks = np.append(0, np.cumsum(~(valid[1:] & valid[:-1]) | (np.diff(t) > gaze.gap_s)))
    before, moved = directions[:-span], origins[span:] - origins[:-span]
    # Where the spot's distance is unknown, it is taken to be whichever best explains the turn of the eyes.
    flow = before * (moved * before).sum(axis=1)[:, None] - moved
    best = ((directions[span:] - before) * flow).sum(axis=1) / ((flow**2).sum(axis=1) + 1e-12)
    nearness = np.where(
        looks.real[:-span], 1 / looks.distance[:-span].clip(min=1e-3), best.clip(0, 1 / NEAREST_M)
    )
    to_spot = unit(before - nearness[:, None] * moved)
    limit = np.cos(np.radians(SACCADE_DEG_S * (t[span:] - t[:-span])).clip(max=np.pi))
    steady = np.flatnonzero(
        (breaks[span:] == breaks[:-span]) & ((to_spot * directions[span:]).sum(axis=1) > limit)
    )

    # Steady windows that share a sample are one fixation.
    opens = np.diff(steady, prepend=-2 * span) > span
    first, last = steady[opens], steady[np.roll(opens, -1)] + span
    long = t[last] - t[first] >= SHORTEST_S - 1e-6
    first, last = first[long], last[long]

    # Each goes to what most of its samples are on.
    counts = last - first + 1
    which = np.repeat(np.arange(len(first)), counts)
    rows = np.arange(len(which)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    codes = len(Seen) * (looks.object[rows] + 1) + looks.seen[rows]
    kinds = int(codes.max(initial=0)) + 1
    pairs, pair, votes = np.unique(which * kinds + codes, return_inverse=True, return_counts=True)
    order = np.lexsort((-votes, pairs // kinds))
    winners = order[np.unique(pairs[order] // kinds, return_index=True)[1]]
    sums = np.column_stack([np.bincount(pair, axis, len(pairs)) for axis in looks.point[rows].T])
    real = np.bincount(pair, looks.real[rows], len(pairs))[winners] == votes[winners]
    found, seen = np.divmod(pairs[winners] % kinds, len(Seen))
    return Fixations(t[first], t[last], seen, found - 1, sums[winners] / votes[winners, None], real)
