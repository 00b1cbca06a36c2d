"""Smoothing a tracker's noise, which would otherwise add up to metres that nobody walked.

A real head moves smoothly, even when it only sways. Noise shows as accelerations that reverse from one
sample to the next, so only such stretches are smoothed, and only if they lengthen the walk enough to matter.
"""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import arc_length, dot, interpolate, length, unit
from modvr.core.series import moving_mean, padded, runs_of, runs_of_equal, widened
from modvr.core.standing import INTERVAL_S, standing_steps
from modvr.core.track import Track
from modvr.io.cleaning.rounding import unrounded

WINDOW_S = 0.5
LEAST_WINDOW_SAMPLES = 10
"""Either side of a sample."""
REVERSAL = -0.35
"""The mean cosine between successive accelerations. It is about -0.55 for white noise."""
LEAST_NOISE_M = 0.0005
"""Per axis. Rounding to millimetres stays under this."""
LEAST_DETOUR_M_S = 0.003
ENDLESS_DETOUR_M_S = 0.03
"""How fast zigzags must add length; at the second rate, however small they are."""
SMOOTHING_S = 0.1
HELD_SHARE = 0.2
"""Where more of the samples repeat the one before, the tracker may update more slowly than it is logged."""
LEAST_EXCESS_M = 0.1
WALKING_M_S = 1.0
"""Jitter matters if it adds this much, and more than is walked between two samples."""


def steadied(track: Track) -> tuple[Floats, list[Finding]]:
    """The positions with any jitter smoothed, and a finding if there was some."""
    position = track.position.copy(order="K")
    jittery = np.zeros(len(track), dtype=bool)
    for rows in track.stretches:
        if routes := _steadier_routes(track.t[rows], track.position[rows], track.usual_interval_s):
            position[rows], jittery[rows] = min(routes, key=lambda route: arc_length(route[0])[-1])
    if not jittery.any():
        return track.position, []
    excess_m = track.walked_m - sum(arc_length(position[rows])[-1] for rows in track.stretches)
    if excess_m < max(LEAST_EXCESS_M, WALKING_M_S * track.usual_interval_s):
        return track.position, []
    spans = tuple((start, end) for start, end in track.t[runs_of(jittery)].tolist())
    done = f"it is smoothed, which takes {excess_m:.1f} m off the distance walked"
    return position, [
        Finding(FindingKind.JITTER, "has jitter or coarse rounding in the head's position", done, spans)
    ]


def _steadier_routes(t: Floats, position: Floats, interval_s: float) -> list[tuple[Floats, Mask]]:
    """The route without each kind of noise that it shows, and which of its samples that changes."""
    if len(t) < LEAST_WINDOW_SAMPLES:
        return []
    routes = []
    if (jittery := _is_jitter(position, interval_s)).any():
        routes.append((np.where(jittery[:, None], _smoothed(t, position, interval_s), position), jittery))
    updates = runs_of_equal(position)[:, 0]
    if LEAST_WINDOW_SAMPLES <= len(updates) < (1 - HELD_SHARE) * len(t):
        update_s = float(np.median(np.diff(t[updates])))
        jittery = _is_jitter(position[updates], update_s).repeat(np.diff(updates, append=len(t)))
        if jittery.any() and update_s < INTERVAL_S:  # longer holds are a person standing
            smoothed = interpolate(t, t[updates], _smoothed(t[updates], position[updates], update_s))
            routes.append((np.where(jittery[:, None], smoothed, position), jittery))
    if (smooth := unrounded(t, position)) is not None:
        routes.append((smooth, np.ones(len(t), dtype=bool)))
    return routes


def _is_jitter(position: Floats, interval_s: float) -> Mask:
    reach = max(LEAST_WINDOW_SAMPLES, round(WINDOW_S / interval_s))
    steps = position[1:] - position[:-1]
    bends = steps[1:] - steps[:-1]
    ways = unit(bends)
    cosines = padded(dot(ways[:-1], ways[1:]))[1:]
    # Only bends count towards the mean cosine, since rounded positions often have none.
    mean_cosine, bending = moving_mean(np.array([cosines, cosines != 0]).T, reach).T
    reverses = mean_cosine < REVERSAL * np.maximum(bending, 0.3)
    if not reverses.any():
        return np.zeros(len(position), dtype=bool)

    metres = length(steps)
    detours = metres[:-1] + metres[1:] - length(steps[:-1] + steps[1:])
    noise_m = moving_mean(length(bends), reach) / np.sqrt(3 * np.pi)
    detour_m_s = moving_mean(detours, reach) / interval_s
    lengthens = detour_m_s > np.where(noise_m > LEAST_NOISE_M, LEAST_DETOUR_M_S, ENDLESS_DETOUR_M_S)
    return widened(padded(reverses & lengthens), reach)


def _smoothed(t: Floats, position: Floats, interval_s: float) -> Floats:
    """Two passes of a moving mean, and a straight line wherever the person stands."""
    reach = min(round(SMOOTHING_S / interval_s), len(t) // 4)
    smoothed = position
    for _ in range(2 if reach else 0):
        mirrored = np.pad(smoothed, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        smoothed = moving_mean(mirrored, reach)[reach:-reach]
    grid = np.arange(t[0], t[-1], INTERVAL_S)
    walking = np.ones(len(t), dtype=bool)
    for first, last in runs_of(standing_steps(interpolate(grid, t, smoothed))).tolist():
        # One step at each end is kept, in which the person may still have been moving.
        walking[np.searchsorted(t, grid[first + 1], side="right") : np.searchsorted(t, grid[last])] = False
    return interpolate(t, t[walking], smoothed[walking])
