"""Which part of a recording is its walk of the path.

A recording may also hold the way to the start, a false start, the way back, or a second walk. Its progress
along the path is cut into advances, between which the walker goes back, and one pass is chosen from them.
"""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length, nearest_of
from modvr.core.path import SPACING_M, Curve, PathMatch
from modvr.core.trial import FINISHED_WITHIN_M

TURNED_BACK_M = 1.0
"""A walker who loses this much of the path has turned back, where one who loses less only made a detour."""
PLACES_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class Pass:
    """One walk of a path. All its numbers are samples, and each run is a row of a first and a last one."""

    first: int
    last: int
    others: Ints
    """The advances along the path that come before it or after it."""
    retraced: Ints
    """The runs within it from where the walker turns back to where that ground is made up."""


def aligned(curve: Curve, position: Floats, seen: Mask) -> PathMatch:
    """Only the samples that were seen are matched to the path. Each other one takes the last such match."""
    known = np.append(seen, False) | np.append(False, seen)
    if not known.any():
        known[0] = True
    match = curve.align(position[known])
    return PathMatch(match.nearest[(np.cumsum(known) - 1).clip(min=0)], match.cost)


def only_advances(curve: Curve, position: Floats) -> bool:
    """Whether a walk plainly sets out from the start and never turns back. It is quicker than aligning."""
    if length(position[0] - curve.waypoints[0]) > FINISHED_WITHIN_M:
        return False
    firsts = range(0, len(position), PLACES_AT_ONCE)
    nearest = np.concatenate([nearest_of(curve.waypoints, position[i : i + PLACES_AT_ONCE]) for i in firsts])
    progress_m = _progress_m(curve, position, nearest)
    return bool((np.maximum.accumulate(progress_m) - progress_m).max() <= TURNED_BACK_M)


def chosen_pass(curve: Curve, position: Floats, match: PathMatch) -> Pass:
    """The first pass that covers about as much of the path as any, from the last time that it set out."""
    progress_m = _progress_m(curve, position, match.nearest)
    advances = _advances(progress_m)
    begin = 0
    end = len(position) - 1
    others = retraced = advances[:0]
    if len(advances) > 1:
        from_m, to_m = progress_m[advances].T
        gained_m = to_m - np.minimum.accumulate(from_m)
        closing = int(np.argmax(gained_m >= gained_m.max() - FINISHED_WITHIN_M))
        from_m = from_m[: closing + 1]
        opening = int(np.flatnonzero(from_m <= from_m.min() + FINISHED_WITHIN_M)[-1])
        if opening > 0:
            begin = int(advances[opening, 0])
        if closing < len(advances) - 1:
            end = int(advances[closing, 1])
        others = np.vstack([advances[:opening], advances[closing + 1 :]])
        retraced = _retraced(progress_m, advances[opening:closing, 1], int(advances[closing, 1]))
    rows = slice(begin, end + 1)
    first, last = _under_way(curve, position[rows], PathMatch(match.nearest[rows], match.cost))
    return Pass(begin + first, begin + last, others, retraced)


def _progress_m(curve: Curve, position: Floats, nearest: Ints) -> Floats:
    """How far along the path each position is, given the waypoint that it is matched to."""
    beyond_m = ((position - curve.waypoints[nearest]) * curve.tangents[nearest]).sum(axis=1)
    return (curve.along[nearest] + beyond_m.clip(-SPACING_M, SPACING_M)).clip(0, curve.length_m)


def _advances(progress_m: Floats) -> Ints:
    """The first and last sample of each advance that is longer than a detour."""
    metres = progress_m.tolist()
    found = []
    low = high = 0
    for sample, now in enumerate(metres):
        advanced = metres[high] - metres[low] > TURNED_BACK_M
        if advanced and now < metres[high] - TURNED_BACK_M:
            found.append((low, high))
            low = high = sample
        elif not advanced and now <= metres[low]:
            low = high = sample
        elif now > metres[high]:
            high = sample
    if metres[high] - metres[low] > TURNED_BACK_M:
        found.append((low, high))
    return np.array(found, dtype=np.int64).reshape(-1, 2)


def _retraced(progress_m: Floats, turns: Ints, end: int) -> Ints:
    """From each sample at which the walker turns back to the last one before new ground."""
    found: list[tuple[int, int]] = []
    for turn in turns.tolist():
        if not found or turn > found[-1][1]:
            is_new = np.append(progress_m[turn + 1 : end + 1] > progress_m[turn], True)
            found.append((turn, turn + int(is_new.argmax())))
    return np.array(found, dtype=np.int64).reshape(-1, 2)


def _under_way(curve: Curve, position: Floats, match: PathMatch) -> tuple[int, int]:
    """The first and last sample, without a walk to the path's start before, or away from its goal after."""
    first = 0
    last = len(position) - 1
    from_m, to_m = curve.along[match.nearest[[match.first, match.last]]]
    if to_m - from_m < FINISHED_WITHIN_M:
        return first, last
    from_start_m, from_goal_m = length(position[:, None] - curve.waypoints[[0, -1]]).T
    if from_m <= FINISHED_WITHIN_M < from_start_m[0]:
        first = int(from_start_m[: match.first + 1].argmin())
    if curve.length_m - to_m <= FINISHED_WITHIN_M < from_goal_m[-1]:
        at_goal = np.flatnonzero(match.nearest[: match.last + 1] == match.nearest[match.last])
        last = max(first, int(at_goal[from_goal_m[at_goal].argmin()]))
    return first, last
