"""Telling standing from walking."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import length
from modvr.core.series import mask_of

INTERVAL_S = 0.3
"""The study's time between samples, and so between the decisions of any walk."""
STANDING_M_S = 0.1
LINGERING_STEPS = 4


def standing_steps(position: Floats) -> Mask:
    """Which steps, between positions that are `INTERVAL_S` apart, are taken while standing.

    A step is standing if it is slow. Sway and a tracker's noise can make single steps fast, so it is
    standing too if it is one of several in a row that stay within a slow walk's reach.
    """
    step_m = STANDING_M_S * INTERVAL_S
    slow = length(np.diff(position, axis=0)) < step_m
    if len(slow) < LINGERING_STEPS:
        return slow
    extents = length(np.ptp(sliding_window_view(position, LINGERING_STEPS + 1, axis=0), axis=2))
    firsts = np.flatnonzero(extents < LINGERING_STEPS * step_m)
    return slow | mask_of(np.column_stack([firsts, firsts + LINGERING_STEPS - 1]), len(slow))
