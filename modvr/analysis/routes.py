"""How near two routes are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate, length, nearest_of, resample
from modvr.core.parameters import Gait
from modvr.core.state import States
from modvr.core.trial import FINISHED_WITHIN_M
from modvr.sim.agent import Run
from modvr.sim.walk import END_STRETCH_M, Walk

SPACING_M = 0.05
BESIDE_PATH_M = 1.5
"""People stay nearer to the path than this, so a route that strays further is off wherever it does so."""
BAND = (0.05, 0.95)
MOST_PAIRS = 1_000_000
"""Comparing every pair of points is quicker than a tree, up to about so many pairs."""


def route_gap(first: Floats, second: Floats) -> float:
    """The mean distance from points along each route to the nearest on the other, averaged both ways."""
    return _gap(resample(first, SPACING_M), resample(second, SPACING_M), np.empty((0, 2)))


def gap_to_person(route: Floats, walk: Walk) -> float:
    """The route gap to a person's walk, over the stretches of it that were seen.

    Where the person was not seen, before they were, or after their recording ends, the path stands in for
    them. The points of the route that are nearest to that stand-in are left out.
    """
    stretches = walk.seen_stretches
    seen = np.vstack([resample(stretch.position, SPACING_M) for stretch in stretches])
    return _gap(resample(route, SPACING_M), seen, _unseen_path(walk, stretches))


def _unseen_path(walk: Walk, stretches: Sequence[States]) -> Floats:
    """Points where the person was not seen: along the path or, with none, straight across each gap."""
    if walk.protocol.published:
        return np.empty((0, 2))
    if not walk.trial.room.has_path:
        bridges = [np.array([lost.position[-1], found.position[0]]) for lost, found in pairwise(stretches)]
        return np.vstack([np.empty((0, 2)), *(resample(bridge, SPACING_M) for bridge in bridges)])
    curve = walk.trial.room.curve
    along = np.arange(0, curve.length_m, SPACING_M)
    places = interpolate(along, curve.along, curve.waypoints)

    def reached_m(stretch: States, sample: int) -> float:
        near = np.flatnonzero(np.abs(along - curve.along[stretch.window[sample] - 1]) <= END_STRETCH_M)
        return (
            float(along[near[length(places[near] - stretch.position[sample]).argmin()]]) if len(near) else 0
        )

    ends = [reached_m(stretch, sample) for stretch in stretches for sample in (0, -1)]
    unseen = along < ends[0]
    for lost_at, found_at in zip(ends[1:-1:2], ends[2::2], strict=True):
        unseen |= (along > lost_at) & (along < found_at)
    if curve.length_m - ends[-1] > FINISHED_WITHIN_M:
        unseen |= along > ends[-1]
    return places[unseen]


def _gap(route: Floats, seen: Floats, unseen: Floats) -> float:
    there = _metres_to_nearest(route, seen)
    back = _metres_to_nearest(seen, route)
    if len(unseen):
        to_unseen = _metres_to_nearest(route, unseen)
        counted = (there <= to_unseen) | (to_unseen > BESIDE_PATH_M)
        if counted.any():
            there = there[counted]
    return float(there.mean() + back.mean()) / 2


def _metres_to_nearest(points: Floats, others: Floats) -> Floats:
    if len(points) * len(others) > MOST_PAIRS:
        from scipy.spatial import KDTree  # it is slow to import

        return np.asarray(KDTree(others).query(points)[0])
    return length(points - others[nearest_of(others, points)])


def cloud_coverage(walk: Walk, runs: Sequence[Run]) -> float:
    """The share of the path's cross-sections that the person crossed within the middle 90% of the runs."""
    from modvr.sim.walker.course import course_of  # SciPy is slow to import

    room = walk.trial.room
    course = course_of(room, walk.states.position[walk.start], Gait())
    theirs = course.seen_crossings(room, walk.seen_stretches)
    cloud = np.array([course.crossings(room, run.route, run.windows) for run in runs])
    shared = ~np.isnan(theirs) & (np.isnan(cloud).mean(axis=0) < 0.5)
    if not shared.any():
        return np.nan
    low, high = np.nanquantile(cloud[:, shared], BAND, axis=0, method="weibull")
    return float(np.mean((low <= theirs[shared]) & (theirs[shared] <= high)))
