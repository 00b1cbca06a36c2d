"""Taking the staircase out of positions that were rounded coarsely, which is longer than the walk."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, interpolate, length
from modvr.core.series import runs_of_equal

GRIDS_M = (0.004, 0.3)
"""The finest grid that matters, and the coarsest that is taken for rounding."""
LONGEST_STEP_CELLS = 2.3
"""Where steps usually cross more cells than this, rounding adds next to nothing to them."""
LEAST_CROSSINGS = 8
LEAST_EXCESS_SHARE = 0.02


def unrounded(t: Floats, position: Floats) -> Floats | None:
    """A smooth route through the places where the head crosses from cell to cell, or None with no grid."""
    moves = np.abs(position[1:] - position[:-1])
    grid_m = moves[moves > 1e-9].min(initial=np.inf)
    if (
        not GRIDS_M[0] <= grid_m <= GRIDS_M[1]
        or np.abs(moves / grid_m - np.rint(moves / grid_m)).max() > 0.05
    ):
        return None
    after = runs_of_equal(position)[1:, 0]
    steps = position[after] - position[after - 1]
    if len(after) < LEAST_CROSSINGS or np.median(length(steps)) > LONGEST_STEP_CELLS * grid_m:
        return None
    crossings = np.vstack([position[0], position[after] - steps / 2, position[-1]])
    times = np.concatenate([t[:1], (t[after - 1] + t[after]) / 2, t[-1:]])
    smoothed = _blurred(crossings)
    smoothed += _blurred(crossings - smoothed)  # this gives back what blurring cuts off the bends
    if arc_length(smoothed)[-1] > (1 - LEAST_EXCESS_SHARE) * length(steps).sum():
        return None
    return interpolate(t, times, smoothed)


def _blurred(points: Floats) -> Floats:
    """Three passes of a mean over three points. The ends stay where they are."""
    points = points.copy()
    for _ in range(3):
        points[1:-1] = (points[:-2] + points[1:-1] + points[2:]) / 3
    return points
