"""How a person's walk goes along its path, under the standard conventions."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import bearing, length
from modvr.core.path import Alignment, Curve
from modvr.core.series import latest, runs_of
from modvr.core.standing import standing_steps
from modvr.core.trial import FINISHED_WITHIN_M


class PathProgress:
    """Of positions 0.3 s apart, where `seen` says which steps between them were seen.

    `moving` has an entry a step. `heading`, `has_heading` and `window` have one a sample, and `first` and
    `last` are the samples between which the path is being walked.
    """

    def __init__(self, curve: Curve, position: Floats, seen: Mask) -> None:
        steps = np.diff(position, axis=0)
        self.moving = seen & ~standing_steps(position)
        alignment = _aligned(curve, position, seen)
        self.first, self.last = _walk_of_the_path(curve, position, alignment)

        # The last step that was walked into each sample. It is unknown after a stretch that was not seen.
        walked_from = np.append(-1, latest(self.moving))
        self.has_heading = walked_from > np.append(-1, latest(~seen))
        into = np.vstack([steps, np.zeros(2)])[walked_from]
        onwards = curve.tangents[alignment.nearest] if curve.length_m else curve.waypoints[-1] - position
        self.heading = bearing(np.where(self.has_heading[:, None], into, onwards))

        # The alignment says only where each stretch begins. From there the window moves as an agent's does.
        nearest = alignment.nearest.copy()
        for first, last in runs_of(seen & (np.arange(len(seen)) >= self.first)).tolist():
            rows = first + np.flatnonzero(self.moving[first : last + 1])
            nearest[rows] = curve.follow_along(position[rows], self.heading[rows], int(nearest[first]))
        passed = np.where(self.has_heading, nearest[walked_from], alignment.nearest)
        self.window = np.minimum(passed + 1, len(curve.along) - 1)


def _walk_of_the_path(curve: Curve, position: Floats, alignment: Alignment) -> tuple[int, int]:
    """The first and last sample, without a walk to the path's start before, or away from its goal after."""
    first, last = 0, len(position) - 1
    from_m, to_m = curve.along[alignment.nearest[[alignment.first, alignment.last]]]
    if to_m - from_m < FINISHED_WITHIN_M:
        return first, last
    from_start_m, from_goal_m = length(position[:, None] - curve.waypoints[[0, -1]]).T
    if from_m <= FINISHED_WITHIN_M < from_start_m[0]:
        first = int(from_start_m[: alignment.first + 1].argmin())
    if curve.length_m - to_m <= FINISHED_WITHIN_M < from_goal_m[-1]:
        at_goal = np.flatnonzero(alignment.nearest[: alignment.last + 1] == alignment.nearest[alignment.last])
        last = max(first, int(at_goal[from_goal_m[at_goal].argmin()]))
    return first, last


def _aligned(curve: Curve, position: Floats, seen: Mask) -> Alignment:
    """Only the samples that were seen are matched to the path. Each other one takes the last such match."""
    known = np.append(seen, False) | np.append(False, seen)
    if not known.any():
        known[0] = True
    alignment = curve.align(position[known])
    return Alignment(alignment.nearest[(np.cumsum(known) - 1).clip(min=0)], alignment.cost)
