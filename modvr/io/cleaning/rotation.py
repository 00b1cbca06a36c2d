"""Finding where the head's rotation was not measured although its position was."""

import numpy as np

from modvr.core.arrays import Mask
from modvr.core.geometry import length
from modvr.core.series import extents, mask_of, rows_at, runs_of_equal
from modvr.core.track import Track

SHORTEST_S = 0.25
FEWEST_SAMPLES = 4
LEAST_CHANGES = 10
LEAST_SNAP_DEG = 3.0
SNAPS_OUT = 3.0
"""A snap is a turn of over so many degrees in one sample, and so many times as large as nearly all others."""


def stuck_rotations(track: Track) -> Mask:
    """The samples at which a rotation that otherwise keeps changing snaps to or from one value that it holds.

    A head that does not move either is only paused, or frozen as a whole.
    """
    none = np.zeros(len(track), dtype=bool)
    if track.rotation is None:
        return none
    samples = np.arange(len(track)) if track.tracked is None else np.flatnonzero(track.tracked)
    runs = samples[runs_of_equal(rows_at(track.rotation, samples))]
    counts = extents(runs) + 1
    # Coarse rounding and slow trackers repeat rotations too, but then all through the recording.
    held = counts >= FEWEST_SAMPLES * np.quantile(counts, 0.9)
    held &= extents(track.t[runs]) >= SHORTEST_S
    held[held] = length(track.position[runs[held, 1]] - track.position[runs[held, 0]]) > 0
    if len(runs) < LEAST_CHANGES or not held.any():
        return none
    rotations = track.rotation[runs[:, 0]]
    turns_deg = 2 * np.degrees(np.arccos(np.abs((rotations[:-1] * rotations[1:]).sum(axis=1)).clip(max=1)))
    snaps = turns_deg > max(LEAST_SNAP_DEG, SNAPS_OUT * float(np.quantile(turns_deg, 0.9)))
    return mask_of(runs[held & (np.append(snaps, False) | np.append(False, snaps))], len(track))
