"""Telling standing from walking."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import arc_length, length
from modvr.core.series import mask_of, runs_of

INTERVAL_S = 0.3
"""The study's time between samples, and so between the decisions of any walk."""
STANDING_M_S = 0.1
LINGERING_STEPS = 4
SPOT_M = 0.6
SAME_PLACE_M = 0.1
LONGEST_TURN_STEPS = 40
"""A head that turns or sways on the spot stays within the first, and comes back to within the second."""
LONGEST_SHUFFLE_M = 1.4
"""People shuffle to and fro beside an object, in the study for up to 1.33 m. Those steps are decisions."""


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


def walking_steps(position: Floats) -> Mask:
    """Which steps are neither taken while standing nor part of turning or swaying on the spot."""
    walking = ~standing_steps(position)
    steps = np.flatnonzero(walking)
    if len(steps) > LINGERING_STEPS:
        walking[steps] = ~_on_the_spot(position[np.append(steps, steps[-1] + 1)])
    return walking


def _on_the_spot(position: Floats) -> Mask:
    """The steps that lead back to where they began, without having left a slow walk's reach of it."""
    padded = np.pad(position, ((0, LONGEST_TURN_STEPS), (0, 0)), constant_values=np.inf)
    later = sliding_window_view(padded, LONGEST_TURN_STEPS + 1, axis=0).mT
    away_m = length(later - position[:, None])
    reach_m = np.minimum(STANDING_M_S * INTERVAL_S * np.arange(LONGEST_TURN_STEPS + 1), SPOT_M)
    firsts, counts = np.nonzero((away_m < SAME_PLACE_M) & (np.maximum.accumulate(away_m, axis=1) < reach_m))
    runs = runs_of(mask_of(np.column_stack([firsts, firsts + counts - 1]), len(position) - 1))
    along = arc_length(position)
    return mask_of(runs[along[runs[:, 1] + 1] - along[runs[:, 0]] > LONGEST_SHUFFLE_M], len(position) - 1)
