"""Fixations, saccades and blinks, in the room's frame."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from modvr.analysis.gaze.drift import cut_at_drift
from modvr.analysis.gaze.looking import Looks
from modvr.analysis.gaze.steadiness import steadiness_of
from modvr.analysis.gaze.thresholds import Thresholds
from modvr.analysis.gaze.turning import turning_of
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.geometry import degrees_between
from modvr.core.series import mask_of, row_sums, runs_of
from modvr.core.track import Gaze

LONGEST_SACCADE_S = 0.3
"""With its wobble. Where gaze is unsteady for longer than this, it is left unclassified."""
SMALLEST_SACCADE_DEG = 0.2


class Event(IntEnum):
    FIXATION = 0
    SACCADE = 1
    """With the wobble after it."""
    BLINK = 2
    """With the movements that the eyelid causes as it closes and opens."""
    LOST = 3
    UNCLASSIFIED = 4

    @property
    def label(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Events:
    """A recording's events in order of time. Each begins on the sample on which the one before it ends.

    Attributes:
        kind: Each one's `Event`.
        rows: Its first and last sample; shape (events, 2).
        amplitude_deg: The angle between gaze at those two.
        speed_deg_s: For each sample, the speed of gaze over the room; NaN where it is unknown.
        threshold_deg_s: For each sample, the speed that makes a saccade.
        coarse_threshold_deg_s: The same for the more smoothed speed, in which small saccades are found.
        bridged: Which samples were lost within a fixation or a saccade.
    """

    kind: Ints
    rows: Ints
    amplitude_deg: Floats
    speed_deg_s: Floats
    threshold_deg_s: Floats
    coarse_threshold_deg_s: Floats
    bridged: Mask

    def rows_of(self, kind: Event) -> Ints:
        return self.rows[self.kind == kind]

    @cached_property
    def of_samples(self) -> Ints:
        """Each sample's `Event`. One that a fixation shares with its neighbour is the fixation's."""
        count = len(self.speed_deg_s)
        kinds = self.kind[np.searchsorted(self.rows[:, 0], np.arange(count), side="right") - 1]
        return np.where(mask_of(self.rows_of(Event.FIXATION), count), Event.FIXATION, kinds)

    @cached_property
    def peak_deg_s(self) -> Floats:
        return np.fmax.reduceat(self.speed_deg_s, self.rows[:, 0])


def find_events(
    gaze: Gaze, origins: Floats, directions: Floats, looks: Looks, thresholds: Thresholds
) -> Events:
    """Divide a recording into events.

    Args:
        gaze: The samples as they were recorded.
        origins: The head's position at each; shape (samples, 3).
        directions: Gaze in the room's axes, with NaN where it is unknown; shape (samples, 3).
        looks: What each ray meets.
        thresholds: The settings.
    """
    t = gaze.t
    valid = ~np.isnan(row_sums(directions))
    speed = np.full(len(t), np.nan)
    threshold = np.full(len(t), np.nan)
    coarse_threshold = threshold
    fixations = np.empty((0, 2), dtype=np.int64)
    unbroken = fixations
    cuts = np.empty(0, dtype=np.int64)
    if turning := turning_of(gaze, origins, directions, thresholds.shortest_blink_s):
        steady = steadiness_of(turning, thresholds)
        step = (np.searchsorted(turning.t, t, side="right") - 1).clip(0, len(turning.joined) - 1)
        speed = np.where(valid & turning.joined[step], steady.speed_deg_s[step], np.nan)
        threshold = steady.threshold_deg_s[step]
        coarse_threshold = steady.coarse_threshold_deg_s[step]
        fixations = cut_at_drift(steady.runs, gaze, origins, directions, looks)
        cuts = np.setdiff1d(fixations[:, 1], steady.runs[:, 1])
        fixations = fixations[np.ptp(t[fixations], axis=1) >= thresholds.shortest_fixation_s - 1e-6]
        unbroken = turning.rows[runs_of(turning.joined) + np.array([0, 1])]

    # What lies before, between and after the fixations is one event each.
    bounds = np.concatenate([[0], fixations.ravel(), [len(t) - 1]])
    rows = np.column_stack([bounds[:-1], bounds[1:]])
    amplitude = degrees_between(directions[rows[:, 0]], directions[rows[:, 1]])
    kind = np.full(len(rows), Event.FIXATION)
    kind[::2] = _between_fixations(rows[::2], amplitude[::2], gaze, unbroken, thresholds)
    kind[np.isin(rows[:, 0], cuts) & (kind == Event.SACCADE)] = Event.UNCLASSIFIED
    kept = (rows[:, 0] < rows[:, 1]) | (len(t) == 1)
    bridged = ~valid & mask_of(rows[np.isin(kind, (Event.FIXATION, Event.SACCADE))], len(t))
    return Events(kind[kept], rows[kept], amplitude[kept], speed, threshold, coarse_threshold, bridged)


def _between_fixations(
    rows: Ints, amplitude_deg: Floats, gaze: Gaze, unbroken: Ints, thresholds: Thresholds
) -> Ints:
    """The kind of each stretch that is no fixation. `unbroken` are the runs with no loss but bridged ones."""
    t = gaze.t
    in_loss = ~mask_of(unbroken - np.array([0, 1]), len(t) - 1)
    shut = in_loss & ~(gaze.valid[:-1] & gaze.valid[1:]) & (np.diff(t) <= gaze.gap_s)

    def seconds_of(steps: Mask) -> Floats:
        total = np.append(0, np.cumsum(np.diff(t) * steps))
        return total[rows[:, 1]] - total[rows[:, 0]]

    lost_s = seconds_of(in_loss)
    shut_s = seconds_of(shut) - gaze.usual_interval_s
    # In a blink the tracker goes on writing rows, and marks the eyes in them as invalid.
    blink = (shut_s >= lost_s / 2 - gaze.usual_interval_s) & (shut_s > 0)
    blink &= lost_s - gaze.usual_interval_s <= thresholds.longest_blink_s + 1e-6
    brief = np.ptp(t[rows], axis=1) <= LONGEST_SACCADE_S + 2 * gaze.usual_interval_s
    saccade = brief & (amplitude_deg >= SMALLEST_SACCADE_DEG)
    saccade[[0, -1]] = False  # the recording began or ended in it
    return np.select(
        [blink, lost_s > 0, saccade], [Event.BLINK, Event.LOST, Event.SACCADE], Event.UNCLASSIFIED
    )
