"""What a person looked at."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from modvr.analysis.gaze.events import Event, Events, find_events
from modvr.analysis.gaze.fixations import Fixations, fixations_of
from modvr.analysis.gaze.looking import TOLERANCE_DEG, Looks, Sight
from modvr.analysis.gaze.things import Things, things_of
from modvr.analysis.gaze.thresholds import DEFAULT_THRESHOLDS, Thresholds
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.geometry import length
from modvr.core.memory import release_after
from modvr.core.trial import Trial


@dataclass(frozen=True, eq=False)
class GazeAnalysis:
    """Its arrays have a row a gaze sample."""

    trial: Trial
    t: Floats
    origins: Floats
    directions: Floats
    looks: Looks
    seconds: Floats
    """How long each sample stands for, within the head's recording and never across a gap."""
    thresholds: Thresholds
    events: Events

    @cached_property
    def fixations(self) -> Fixations:
        return fixations_of(
            self.events.rows_of(Event.FIXATION), self.t, self.origins, self.directions, self.looks
        )

    @property
    def things(self) -> Things:
        return things_of(self.trial)

    @cached_property
    def classes(self) -> Ints:
        """Each sample's index in the classes of `things`."""
        return self.things.class_of(self.looks)

    @property
    def dwell_s(self) -> dict[str, float]:
        """Seconds on each class. They add up to the trial's duration."""
        names = self.things.classes
        seconds = np.bincount(self.classes, self.seconds, len(names))
        seconds[-1] = max(0.0, self.trial.track.duration_s - seconds[:-1].sum())
        return dict(zip(names, seconds.tolist(), strict=True))

    def strip(self, points: int) -> Ints:
        """The class that was looked at, at so many times evenly through the trial."""
        gaze = self.trial.track.gaze
        assert gaze
        times = np.linspace(0, self.trial.track.duration_s, points)
        missing = self.things.classes.index("missing")
        return np.where(gaze.covers(times, None, gaze.gap_s), self.classes[gaze.around(times)[0]], missing)

    @cached_property
    def look_ahead_m(self) -> Floats:
        """Along the floor, from the walker to each fixation's point as it begins."""
        found = self.fixations
        return np.where(
            found.on.real, length((found.on.point - self.trial.track.head_at(found.start))[:, :2]), np.nan
        )

    @cached_property
    def before_contact_s(self) -> Floats:
        """From each fixation's start to the touching of its object; NaN if it is on none that was touched."""
        times = np.append(self.trial.contact_times, np.inf)[self.fixations.on.object] - self.fixations.start
        return np.where(np.isfinite(times), times, np.nan)


@lru_cache(maxsize=2)
def analyse_gaze(
    trial: Trial, tolerance_deg: float = TOLERANCE_DEG, thresholds: Thresholds = DEFAULT_THRESHOLDS
) -> GazeAnalysis:
    track = trial.track
    gaze = trial.track.gaze
    if gaze is None:
        raise ModvrError(f"{trial.name}: no gaze recorded")
    origins = track.head_at(gaze.t)
    directions = track.gaze_at(gaze.t)
    looks = Sight(trial.room, tolerance_deg).look(origins, directions, gaze.t, trial.contact_times, gaze.hits)
    intervals = np.diff(gaze.t, append=np.inf)
    until = gaze.t + np.where(intervals > gaze.gap_s, gaze.usual_interval_s, intervals)
    seconds = until.clip(0, track.duration_s) - gaze.t.clip(0, track.duration_s)
    events = find_events(gaze, origins, directions, looks, thresholds)
    release_after(len(gaze))
    return GazeAnalysis(trial, gaze.t, origins, directions, looks, seconds, thresholds, events)
