"""How near two routes are."""

from collections.abc import Sequence

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import resample
from modvr.sim.agent import Run
from modvr.sim.walk import Walk

SPACING_M = 0.05
BAND = (0.05, 0.95)
BLOCK = 500
"""Points compared at a time, which bounds the memory for long routes."""


def route_gap(first: Floats, second: Floats) -> float:
    """The mean distance from points along each route to the nearest on the other, averaged both ways."""
    first, second = resample(first, SPACING_M), resample(second, SPACING_M)
    there, back = np.empty(len(first)), np.full(len(second), np.inf)
    for i in range(0, len(first), BLOCK):
        block = first[i : i + BLOCK]
        squared = (block[:, :1] - second[:, 0]) ** 2 + (block[:, 1:] - second[:, 1]) ** 2
        there[i : i + BLOCK], back = squared.min(axis=1), np.minimum(back, squared.min(axis=0))
    return float(np.sqrt(there).mean() + np.sqrt(back).mean()) / 2


def cloud_coverage(walk: Walk, runs: Sequence[Run]) -> float:
    """The share of the path's cross-sections that the person crossed within the middle 90% of the runs."""
    from modvr.sim.course import course_of  # SciPy is slow to import

    course, route = course_of(walk.trial.room), walk.states[walk.start :]
    theirs = course.crossings(route.position, route.window)
    cloud = np.array([course.crossings(run.route, run.windows) for run in runs])
    shared = ~np.isnan(theirs) & (np.isnan(cloud).mean(axis=0) < 0.5)
    if not shared.any():
        return np.nan
    low, high = np.nanquantile(cloud[:, shared], BAND, axis=0)
    return float(np.mean((low <= theirs[shared]) & (theirs[shared] <= high)))
