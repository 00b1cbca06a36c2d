"""How fast gaze moves over the room.

Directions are in the room's axes, so a turn of the head that the eyes undo is no movement. A step of the head
is undone too: eyes that hold a near spot must turn to do so, and that turn (the parallax) is taken out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import dot, length, unit
from modvr.core.series import extents, quantile, row_sums, rows_at, runs_of_equal
from modvr.core.track import Gaze

NEAREST_M = 0.4
"""No spot is taken to be nearer than this."""
PARALLAX_SMOOTHING_S = 0.015
PARALLAX_WINDOW_S = 0.15
LONGEST_REPEAT_S = 0.06
"""A log that is written faster than its eye tracker measures repeats each value, for up to this long."""


@dataclass(frozen=True, eq=False)
class Turning:
    """The turn of gaze from each measured sample to the next.

    Attributes:
        rows: The samples that hold a new measurement; shape (steps + 1,).
        t: Their times.
        joined: Which steps cross no loss of gaze, or only one that is short enough to bridge.
        turns: Each step's turn in degrees, as a vector; 0 where it is not joined. Shape (steps, 3).
        seconds: Each step's duration; the usual one where it is not joined.
        interval_s: The usual duration of a step.
    """

    rows: Ints
    t: Floats
    joined: Mask
    turns: Floats
    seconds: Floats
    interval_s: float

    @cached_property
    def turned(self) -> Floats:
        """The sum of the turns up to each sample; shape (steps + 1, 3)."""
        return np.vstack([np.zeros(3), self.turns.cumsum(axis=0)])

    def speed(self, smoothing_s: float) -> Floats:
        """Degrees a second in each step, after a Gaussian filter with this standard deviation."""
        width = smoothing_s / self.interval_s
        return length(smoothed(self.turns, width)) / smoothed(self.seconds, width)

    def steps_in(self, seconds: float) -> int:
        """The number of steps that usually take this long."""
        return round(min(seconds / self.interval_s, len(self.joined)))


def turning_of(gaze: Gaze, origins: Floats, directions: Floats, bridge_s: float) -> Turning | None:
    """None if there are not two valid samples. Losses shorter than `bridge_s` are bridged."""
    valid = ~np.isnan(row_sums(directions))
    rows = np.flatnonzero(valid & ~_repeats(gaze))
    if len(rows) < 2:
        return None
    t = gaze.t[rows]
    seconds = np.diff(t)
    interval_s = quantile(seconds)
    # Rows come a little unevenly, so only time that is well over the usual interval is lost.
    lost_s = np.diff(gaze.t[valid]) - gaze.usual_interval_s
    breaks = (lost_s >= bridge_s) & (lost_s > gaze.usual_interval_s / 2)
    joined = np.diff(np.append(0, breaks.cumsum())[np.searchsorted(gaze.t[valid], t)]) == 0

    before = rows_at(directions, rows[:-1])
    after = rows_at(directions, rows[1:])
    turns = (after - before) * joined[:, None]
    middle = unit(before + after)
    moved = np.diff(rows_at(origins, rows), axis=0) * joined[:, None]
    parallax = dot(moved, middle)[:, None] * middle - moved
    turns -= _nearness(turns, parallax, interval_s)[:, None] * parallax
    return Turning(rows, t, joined, np.degrees(turns), np.where(joined, seconds, interval_s), interval_s)


def _repeats(gaze: Gaze) -> Mask:
    """The samples that only repeat the measurement before them."""
    runs = runs_of_equal(gaze.direction)
    brief = extents(gaze.t[runs]) <= LONGEST_REPEAT_S
    repeats = np.repeat(brief, extents(runs) + 1)
    repeats[runs[:, 0]] = False
    return repeats


def _nearness(turns: Floats, parallax: Floats, interval_s: float) -> Floats:
    """One over the distance at which a spot best explains the turns round each step.

    It comes from the eyes and not from what their ray hits, because a ray that is a degree out passes a near
    object and meets the wall behind it. A median is not moved by the few steps of a saccade.
    """
    width = PARALLAX_SMOOTHING_S / interval_s
    turn = smoothed(turns, width)
    shift = smoothed(parallax, width)
    best = dot(turn, shift) / (length(shift) ** 2 + 1e-18)
    return moving_median(best, max(1, round(PARALLAX_WINDOW_S / 2 / interval_s))).clip(0, 1 / NEAREST_M)


def smoothed(values: Floats, width: float) -> Floats:
    """After a Gaussian filter along the rows, whose standard deviation is `width` rows."""
    from scipy.ndimage import gaussian_filter1d  # it is slow to import, and most trials have no gaze

    return gaussian_filter1d(values, min(max(width, 0.01), len(values)), axis=0)


def moving_median(values: Floats, reach: int) -> Floats:
    """The median of each value and the `reach` either side of it."""
    from scipy.ndimage import median_filter

    return median_filter(values, 2 * min(reach, (len(values) - 1) // 2) + 1, mode="mirror")
