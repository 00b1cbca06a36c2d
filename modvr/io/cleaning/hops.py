"""Finding spikes that are too small for their speed to give them away.

A head has mass, so each step is nearly what the steps round it predict. A hop is a step that misses that
prediction by more than acceleration and the tracker's noise explain. A spike is a hop that another undoes.
"""

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import length
from modvr.core.series import padded

LEAST_HOP_M = 0.025
MOST_ACCELERATION_M_S2 = 16.0
PREDICTING_STEPS = 4
NOISE_STEPS = 8
"""Either side of a step."""
ABOVE_NOISE = 6
LONGEST_SPIKE_S = 0.5


def small_spikes(steps: Floats, seconds: Floats) -> list[tuple[int, int]]:
    """The step away and the step back of each spike."""
    hops, misses = _hops(steps, seconds)
    elapsed_s = np.cumsum(seconds)
    found: list[tuple[int, int]] = []
    for index in range(len(hops) - 1):
        away, back = hops[index : index + 2].tolist()
        if (found and found[-1][1] == away) or elapsed_s[back - 1] - elapsed_s[away] > LONGEST_SPIKE_S:
            continue
        undone = length(misses[index] + misses[index + 1]) < length(misses[index]) / 2
        # A sample that was only stamped late also misses its prediction, but it lies on the route.
        between = steps[away : back + 1]
        if undone and length(between).sum() - length(between.sum(axis=0)) > LEAST_HOP_M:
            found.append((away, back))
    return found


def _hops(steps: Floats, seconds: Floats) -> tuple[Ints, Floats]:
    """The steps that are hops, and how far each misses its prediction."""
    if len(steps) <= NOISE_STEPS:
        return np.empty(0, dtype=np.int64), steps[:0]
    velocities = steps / seconds[:, None]
    least_m = LEAST_HOP_M + MOST_ACCELERATION_M_S2 * seconds**2 / 2
    changes = padded(length(velocities[1:] - velocities[:-1]))
    hops = np.flatnonzero(np.maximum(changes[:-1], changes[1:]) * seconds > least_m)
    if not len(hops):
        return hops, steps[:0]

    def around(values: Floats, rows: Ints, offsets: Ints, share: float) -> Floats:
        """A quantile of the values at those offsets from each row, which are reflected at the ends."""
        last = len(values) - 1
        return np.sort(values[last - np.abs(last - np.abs(rows[:, None] + offsets))], axis=1)[
            :, int(share * (len(offsets) - 1))
        ]

    offsets = np.arange(-PREDICTING_STEPS, PREDICTING_STEPS + 1)
    misses = steps[hops] - around(velocities, hops, offsets, 0.5) * seconds[hops, None]
    large = length(misses) > least_m[hops]
    hops = hops[large]
    misses = misses[large]
    # Noise that sets in or dies down shows on one side only.
    after = np.arange(2, NOISE_STEPS + 2)
    noise_m_s = np.maximum(
        around(changes, hops, after, 0.75), around(changes, hops, 1 - after, 0.75)
    ) / np.sqrt(3)
    clear = length(misses) > ABOVE_NOISE * noise_m_s * seconds[hops]
    return hops[clear], misses[clear]
