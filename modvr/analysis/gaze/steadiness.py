"""Where gaze is steady: a threshold on its speed, which follows the recording's noise and rate.

The constants were chosen on half of the labelled recordings; `benchmarks/gaze_events.py` scores both halves.
"""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.gaze.thresholds import Thresholds
from modvr.analysis.gaze.turning import Turning, moving_median
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import length
from modvr.core.series import mask_of, runs_of, widened

FINE_S = 0.0025
"""The smoothing of the speed that gives a saccade its ends."""
COARSE_S = 0.012
"""The smoothing of the speed in which a small saccade stands out of noise that hides it from the other."""
COARSE_SHARE = 0.5
"""Of the noise factor, for the coarse speed. Its noise is nearly Gaussian, and has no long tail."""
EDGE_SHARE = 0.5
"""A saccade lasts while the speed is over this share of the threshold."""
NOISE_REACH_S = 0.5
NOISE_REACH_STEPS = 40
"""The noise is the median speed within both reaches of a step, whichever is longer."""
SLOWEST_SACCADE_DEG_S = 30.0
SLOW_TRACKERS_STEP_DEG = 1.5
"""The threshold is never under that speed, unless the tracker is so slow that this step would be missed."""
STEP_REACH_S = 0.1
STEP_SHARE = 0.5
SMALLEST_STEP_DEG = 0.7
"""Smaller saccades still are found by the mean gaze over that reach, with that share of the noise factor."""
PEAK_REACH_S = 0.007
PEAKS_APART_S = 0.03
ONSET_S = 0.007
WOBBLE_S = 0.04
LARGE_SACCADE_DEG = 8.0
WOBBLE_DEG_S = 100.0
"""Those times are added before and after a saccade of that size, where the noise hides that speed."""
SPIKE_S = 0.04
SPIKE_DEG = 0.25
"""A movement that is over in that time, and ends this near to where it began, is the tracker's own."""


@dataclass(frozen=True, eq=False)
class Steadiness:
    """The first and last row of each steady stretch, and the speed and its thresholds in each step."""

    runs: Ints
    speed_deg_s: Floats
    threshold_deg_s: Floats
    coarse_threshold_deg_s: Floats


def steadiness_of(turning: Turning, thresholds: Thresholds) -> Steadiness:
    speed = turning.speed(FINE_S)
    fixed = thresholds.saccade_deg_s
    if fixed is None:
        threshold = _over_noise(speed, turning, thresholds.noise_factor)
        coarse_speed = turning.speed(COARSE_S)
        coarse_threshold = _over_noise(coarse_speed, turning, COARSE_SHARE * thresholds.noise_factor)
        peaks = _round_peaks(coarse_speed, coarse_threshold, turning)
    else:
        threshold = np.full(len(speed), fixed)
        coarse_threshold = threshold
        peaks = np.zeros(len(speed), dtype=bool)
    edge = EDGE_SHARE * threshold
    stirring = runs_of((speed > edge) | peaks)
    reached = np.append(0, np.cumsum((speed > threshold) | peaks))
    saccades = stirring[reached[stirring[:, 1] + 1] > reached[stirring[:, 0]]]
    fast = mask_of(saccades[~_are_spikes(saccades, turning)], len(speed))
    if fixed is None:
        fast |= _small_steps(turning, turning.joined & ~fast, STEP_SHARE * thresholds.noise_factor)

    runs = runs_of(turning.joined & ~_with_slow_ends(fast, edge, turning)) + np.array([0, 1])
    return Steadiness(turning.rows[runs], speed, threshold, coarse_threshold)


def _with_slow_ends(fast: Mask, edge_deg_s: Floats, turning: Turning) -> Mask:
    """Each saccade with as much of its slow start, and of the wobble as it lands, as the noise has hidden."""
    saccades = runs_of(fast)
    first, last = saccades.T
    amplitude = length(turning.turned[last + 1] - turning.turned[first])
    size = np.sqrt(np.minimum(amplitude / LARGE_SACCADE_DEG, 1))
    hidden = np.minimum(edge_deg_s[last] / WOBBLE_DEG_S, 1)
    seconds = size[:, None] * np.column_stack([-ONSET_S * hidden**2, WOBBLE_S * hidden])
    steps = np.rint(seconds / turning.interval_s).astype(np.int64)
    return mask_of(saccades + steps, len(fast))


def _over_noise(speed: Floats, turning: Turning, factor: float) -> Floats:
    least = min(SLOWEST_SACCADE_DEG_S, SLOW_TRACKERS_STEP_DEG / turning.interval_s)
    return np.maximum(factor * _noise(speed, turning), least)


def _noise(values: Floats, turning: Turning) -> Floats:
    return moving_median(values, max(turning.steps_in(NOISE_REACH_S), NOISE_REACH_STEPS))


def _round_peaks(speed: Floats, threshold: Floats, turning: Turning) -> Mask:
    """The steps round each peak of a speed that is over its threshold."""
    from scipy.ndimage import maximum_filter1d

    highest = speed == maximum_filter1d(speed, 2 * turning.steps_in(PEAKS_APART_S) + 1)
    return widened(highest & (speed > threshold), turning.steps_in(PEAK_REACH_S))


def _small_steps(turning: Turning, steady: Mask, factor: float) -> Mask:
    """The steps round each saccade that shows only as a difference between the mean gaze before and after."""
    steps = np.flatnonzero(steady)
    first, last = runs_of(steady).T
    run = np.searchsorted(first, steps, side="right") - 1
    reach = turning.steps_in(STEP_REACH_S)
    if not len(steps) or reach < 2:
        return np.zeros(len(steady), dtype=bool)
    before = np.minimum(reach, steps - first[run] + 1)
    after = np.minimum(reach, last[run] - steps + 1)
    totals = np.vstack([np.zeros(3), turning.turned.cumsum(axis=0)])
    mean_before = (totals[steps + 1] - totals[steps + 1 - before]) / before[:, None]
    mean_after = (totals[steps + 1 + after] - totals[steps + 1]) / after[:, None]
    size = length(mean_after - mean_before)
    evidence = np.zeros(len(steady))
    evidence[steps] = size / np.sqrt(1 / before + 1 / after)
    threshold = np.full(len(steady), np.inf)
    possible = (size > SMALLEST_STEP_DEG) & (2 * np.minimum(before, after) >= reach)
    threshold[steps] = np.where(possible, factor * _noise(evidence[steps], turning), np.inf)
    return _round_peaks(evidence, threshold, turning)


def _are_spikes(runs: Ints, turning: Turning) -> Mask:
    first, last = runs.T
    turned = turning.turned
    brief = turning.t[last + 1] - turning.t[first] <= SPIKE_S + 2 * turning.interval_s
    return brief & (length(turned[last + 1] - turned[first]) < SPIKE_DEG)
