"""What a person looked at, and how good the recording is."""

from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache

import numpy as np

from modvr.analysis.fixations import Fixations, find_fixations
from modvr.analysis.looking import TOLERANCE_DEG, Looks, Sight, class_of, gaze_classes
from modvr.core.arrays import Floats, Ints
from modvr.core.errors import ModvrError
from modvr.core.geometry import length
from modvr.core.standing import INTERVAL_S
from modvr.core.track import Disorder, Samples, Track
from modvr.core.trial import Trial
from modvr.sim.policies import Explained
from modvr.sim.walk import Walk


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
    fixations: Fixations

    @cached_property
    def classes(self) -> Ints:
        """Each sample's index in the room's `gaze_classes`."""
        return class_of(self.trial.room, self.looks.seen, self.looks.object)

    @property
    def dwell_s(self) -> dict[str, float]:
        """Seconds on each of the room's `gaze_classes`. They add up to the trial's duration."""
        names = gaze_classes(self.trial.room)
        seconds = np.bincount(self.classes, self.seconds, len(names))
        seconds[-1] = max(0.0, self.trial.track.duration_s - seconds[:-1].sum())
        return dict(zip(names, seconds.tolist(), strict=True))

    def strip(self, points: int) -> Ints:
        """The class that was looked at, at so many times evenly through the trial."""
        gaze = self.trial.track.gaze
        assert gaze
        times = np.linspace(0, self.trial.track.duration_s, points)
        missing = gaze_classes(self.trial.room).index("missing")
        return np.where(gaze.covers(times, None, gaze.gap_s), self.classes[gaze.around(times)[0]], missing)

    @cached_property
    def look_ahead_m(self) -> Floats:
        """Along the floor, from the walker to each fixation's point as it begins."""
        found = self.fixations
        return np.where(
            found.real, length((found.point - self.trial.track.head_at(found.start))[:, :2]), np.nan
        )

    @cached_property
    def before_contact_s(self) -> Floats:
        """From each fixation's start to the touching of its object; NaN if it is on none that was touched."""
        times = np.append(self.trial.contact_times, np.inf)[self.fixations.object] - self.fixations.start
        return np.where(np.isfinite(times), times, np.nan)


@lru_cache(maxsize=2)
def analyse_gaze(trial: Trial, tolerance_deg: float = TOLERANCE_DEG) -> GazeAnalysis:
    track = trial.track
    gaze = trial.track.gaze
    if gaze is None:
        raise ModvrError(f"{trial.name}: no gaze recorded")
    origins = track.head_at(gaze.t)
    directions = track.gaze_at(gaze.t)
    looks = Sight(trial.room, tolerance_deg).look(origins, directions, gaze.t, trial.contact_times)
    intervals = np.diff(gaze.t, append=np.inf)
    until = gaze.t + np.where(intervals > gaze.gap_s, gaze.usual_interval_s, intervals)
    seconds = until.clip(0, track.duration_s) - gaze.t.clip(0, track.duration_s)
    return GazeAnalysis(
        trial, gaze.t, origins, directions, looks, seconds, find_fixations(gaze, origins, directions, looks)
    )


@dataclass(frozen=True, eq=False)
class Attention:
    """For each fixation, at the decision nearest to its middle. -1 or NaN where there is none."""

    weightiest: Ints
    """The object that does most for the agent's greedy action: its value there, less its mean over all."""
    nearest: Ints
    chance: Floats


def attention(analysis: GazeAnalysis, policy: Explained) -> Attention:
    walk = Walk.of(analysis.trial, policy.protocol)
    fixations = analysis.fixations
    room = analysis.trial.room
    sample = np.rint((fixations.start + fixations.end) / 2 / INTERVAL_S).astype(np.int64)
    rows = np.flatnonzero(np.isin(sample, walk.deciding))
    there = walk.states.present & room.placement_at(walk.states.t).exists
    rows = rows[there[sample[rows]].any(axis=1)]
    result = Attention(
        np.full(len(fixations), -1), np.full(len(fixations), -1), np.full(len(fixations), np.nan)
    )
    if len(rows):
        states = policy.recall(walk)[sample[rows]]
        there = there[sample[rows]]
        result.weightiest[rows] = np.where(there, policy.contributions(room, states), -np.inf).argmax(axis=1)
        away = length(states.position[:, None] - room.placement_at(states.t).position)
        result.nearest[rows] = np.where(there, away, np.inf).argmin(axis=1)
        result.chance[rows] = 1 / there.sum(axis=1)
    return result


def eye_head_angle_deg(track: Track) -> float | None:
    """The median angle between valid gaze and the head's forward axis."""
    gaze = track.gaze
    if gaze is None or track.rotation is None:
        return None
    if gaze.in_head:
        cosines = gaze.direction[gaze.valid, 0]
    else:
        rows = gaze.valid & track.known_at(gaze.t)
        cosines = (gaze.direction[rows] * track.axes_at(gaze.t[rows])[:, :, 0]).sum(axis=1)
    return float(np.degrees(np.median(np.arccos(cosines.clip(-1, 1))))) if len(cosines) else None


def quality(track: Track) -> dict[str, float | None]:
    """Of the head's samples and the gaze's. The rate is the real one, counted outside the gaps."""

    def facts(samples: Samples, disorder: Disorder, invalid: float) -> dict[str, float | None]:
        intervals = np.diff(samples.t)
        gaps = intervals[intervals > samples.gap_s]
        return {
            "samples": len(samples),
            "rate_hz": float(1 / intervals[intervals <= samples.gap_s].mean()) if len(intervals) else None,
            "gaps": len(gaps),
            "longest_gap_s": float(gaps.max(initial=0)),
            **asdict(disorder),
            "invalid_share": invalid,
        }

    head = facts(track, track.disorder, 0.0 if track.tracked is None else float(1 - track.tracked.mean()))
    eyes: dict[str, float | None] = dict.fromkeys([*head, "without_head"])
    if gaze := track.gaze:
        eyes = facts(gaze, gaze.disorder, float(1 - gaze.valid.mean()))
        eyes["without_head"] = int((gaze.valid & ~track.known_at(gaze.t)).sum())
    return {
        f"{stream}_{name}": value
        for stream, own in (("head", head), ("gaze", eyes))
        for name, value in own.items()
    }
