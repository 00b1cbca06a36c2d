"""How a person's walk goes along its path, under the standard conventions."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import bearing
from modvr.core.passes import aligned, chosen_pass
from modvr.core.path import Curve
from modvr.core.series import latest, mask_of, runs_of
from modvr.core.standing import walking_steps


class PathProgress:
    """Of positions 0.3 s apart, where `seen` says which steps between them were seen.

    `moving` has an entry a step. `heading`, `has_heading` and `window` have one a sample, and `first` and
    `last` are the samples between which the path is being walked.
    """

    def __init__(self, curve: Curve, position: Floats, seen: Mask) -> None:
        steps = np.diff(position, axis=0)
        alignment = aligned(curve, position, seen)
        chosen = chosen_pass(curve, position, alignment)
        self.first = chosen.first
        self.last = chosen.last
        retraced = mask_of(chosen.retraced - np.array([0, 1]), len(seen))
        self.moving = seen & walking_steps(position) & ~retraced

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
