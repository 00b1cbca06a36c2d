"""A timed head pose and gaze."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import arc_length

ASSUMED_HEAD_HEIGHT_M = 1.64  # the one head height known from the study


@dataclass(frozen=True, eq=False)
class Track:
    """One walker's samples. A channel that was not measured is None; nothing is filled in here."""

    t: Floats
    """Seconds, strictly increasing."""
    position: Floats
    """The head's x and y."""
    height: Floats | None = None
    rotation: Floats | None = None
    """Quaternions (x, y, z, w) from the head's axes (x forward, y left, z up) to the room's."""
    gaze: Floats | None = None
    """Unit directions in the room's axes; NaN during a blink or dropout."""
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.t)

    @property
    def duration_s(self) -> float:
        return float(self.t[-1] - self.t[0])

    @property
    def walked_m(self) -> float:
        return float(arc_length(self.position)[-1])

    @property
    def gaze_valid(self) -> Mask:
        return np.zeros(len(self), dtype=bool) if self.gaze is None else ~np.isnan(self.gaze.sum(axis=1))

    @cached_property
    def head_axes(self) -> Floats | None:
        """A matrix a sample, whose columns are the head's forward, left and up."""
        if self.rotation is None:
            return None
        from scipy.spatial.transform import Rotation  # slow to import, and the study has no rotations

        return Rotation.from_quat(self.rotation).as_matrix()
