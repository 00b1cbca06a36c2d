"""Where a straight step first meets a shape on the floor.

Each function takes a row a pair: `offsets` from the shape's centre to the step's start, and the `steps`.
It gives the share of the step at which the shape is first met, and inf for a miss.
"""

import numpy as np

from modvr.core.arrays import Floats


def meets_rectangle(offsets: Floats, steps: Floats, half_widths: Floats) -> Floats:
    """The rectangles lie along the axes, and have a half-width along each."""
    steps = _never_zero(steps)
    abreast = -offsets / steps
    half_crossing = half_widths / np.abs(steps)
    enters = np.maximum(*(abreast - half_crossing).T)
    leaves = np.minimum(*(abreast + half_crossing).T)
    return _within_step(enters, leaves)


def meets_circle(offsets: Floats, steps: Floats, radii: Floats) -> Floats:
    steps = _never_zero(steps)
    squared = (steps**2).sum(axis=1)
    nearest = -(offsets * steps).sum(axis=1) / squared
    to_spare = radii**2 - ((offsets + nearest[:, None] * steps) ** 2).sum(axis=1)
    half_chord = np.sign(to_spare) * np.sqrt(np.abs(to_spare) / squared)  # negative for a miss
    return _within_step(nearest - half_chord, nearest + half_chord)


def _never_zero(steps: Floats) -> Floats:
    return np.where(np.abs(steps) < 1e-12, 1e-12, steps)


def _within_step(enters: Floats, leaves: Floats) -> Floats:
    enters = np.maximum(enters, 0)
    return np.where(enters <= np.minimum(leaves, 1), enters, np.inf)
