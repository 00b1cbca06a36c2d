"""A person's walk as the model sees it: a state every 0.3 s, and the step taken from it."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.errors import ModvrError
from modvr.core.geometry import bearing, interpolate, length, turn_between
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.series import latest, runs_of
from modvr.core.standing import INTERVAL_S, STANDING_M_S
from modvr.core.trial import Trial
from modvr.sim.modules import action_distances, modules_of
from modvr.sim.path_progress import PathProgress
from modvr.sim.state import STRIDES, States, advance_window, nearest_waypoint

USUAL_SPEED_M_S = 0.6
END_STRETCH_M = 1.5
"""Beyond the exclusion radius, this much of a path counts as its end. A loop may pass its start again."""

_progress: WeakKeyDictionary[Trial, PathProgress] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Walk:
    trial: Trial
    protocol: Protocol
    t: Floats
    states: States
    contact_times: Floats
    """As logged, or else by the protocol's contact rule."""
    seen: Mask
    """Whether the step from each sample to the next was seen."""
    moving: Mask
    """Whether each step counts as walking."""
    deciding: Ints
    """The samples that are decisions."""
    start: int
    """The sample from which an agent sets out."""
    end: int
    """The last sample that an agent's run is compared with."""

    @classmethod
    def of(cls, trial: Trial, protocol: Protocol = STANDARD_PROTOCOL) -> "Walk":
        if not trial.room.has_path:
            raise ModvrError(f"{trial.name} has no path, which the model needs")
        track = trial.track
        t = track.t[0] + INTERVAL_S * np.arange(int(track.duration_s / INTERVAL_S + 1e-6) + 1)
        position = interpolate(t, track.t, track.position)
        stretch = track.stretch_at(t)
        seen = (stretch[:-1] == stretch[1:]) & (stretch[1:] >= 0)
        make = _published_walk if protocol.published else _standard_walk
        return make(trial, protocol, t, position, seen)

    @property
    def steps(self) -> Floats:
        """The step from each sample to the next."""
        return np.diff(self.states.position, axis=0)

    @property
    def seen_stretches(self) -> list[States]:
        """The states from the start to the end, without standing, in the runs that were seen."""
        samples = np.arange(self.start, self.end + 1)
        arrived_at = np.append(True, self.moving[self.start : self.end])
        stretches = []
        for first, last in runs_of(self.seen[self.start : self.end]).tolist():
            later = slice(first + 1, last + 2)
            stretches.append(self.states[np.append(samples[first], samples[later][arrived_at[later]])])
        return stretches or [self.states[self.start : self.start + 1]]

    @property
    def speed_m_s(self) -> float:
        """The median while moving, from the start sample on."""
        speeds = length(self.steps) / INTERVAL_S
        counted = (self.moving & (speeds >= STANDING_M_S))[self.start :]
        return float(np.median(speeds[self.start :][counted])) if counted.any() else USUAL_SPEED_M_S

    @property
    def counts(self) -> tuple[int, int]:
        """Of the targets and the obstacles that were touched from the start sample to the end."""
        until = self.t[self.end + 1] if self.end + 1 < len(self.t) else np.inf
        return self.trial.room.count((self.contact_times < until) & self.states.present[self.start])

    def chosen_among(self, bearings: Floats) -> Ints:
        """The bearing nearest to the step of each decision."""
        return turn_between(bearing(self.steps[self.deciding])[:, None], bearings).argmin(axis=1)

    @cached_property
    def decisions(self) -> Decisions:
        room, states = self.trial.room, self.states[self.deciding]
        modules = tuple(
            ModuleDistances(module.name, module.sign, action_distances(module, room, states, self.protocol))
            for module in modules_of(self.protocol).values()
        )
        return Decisions(self.chosen_among(self.protocol.bearings), modules)


def _standard_walk(trial: Trial, protocol: Protocol, t: Floats, position: Floats, seen: Mask) -> Walk:
    """A pause changes nothing here: every state is what it would be with the standing cut out."""
    curve = trial.room.curve
    if trial not in _progress:
        _progress[trial] = PathProgress(curve, position, seen)
    progress = _progress[trial]
    moving = progress.moving
    strides = _strides(np.diff(position, axis=0), moving)
    states = States(position, trial.present_at(t + 1e-9), progress.window, progress.heading, strides)

    samples = np.arange(len(t))
    under_way = (samples >= progress.first) & (samples <= progress.last)
    from_ends_m = np.abs(curve.along[progress.window, None] - curve.along[[0, -1]])
    at_ends = _near_ends(trial, protocol, position) & (from_ends_m <= protocol.exclusion_m + END_STRETCH_M)
    measured = trial.track.measured_at(t, INTERVAL_S)
    counted = under_way & progress.has_heading & measured & ~at_ends.any(axis=1)
    deciding = np.flatnonzero(counted[:-1] & moving & measured[1:])

    may_start = under_way[:-1] & seen & ~at_ends[:-1, 0]
    start = int(may_start.argmax()) if may_start.any() else progress.first
    return Walk(trial, protocol, t, states, trial.contact_times, seen, moving, deciding, start, progress.last)


def _published_walk(trial: Trial, protocol: Protocol, t: Floats, position: Floats, seen: Mask) -> Walk:
    """Every step that is clear of the path's ends is a decision, and the window always starts at 0."""
    room, track = trial.room, trial.track
    window = [0]
    for nearest in nearest_waypoint(room.waypoints, position)[:-1].tolist():
        window.append(advance_window(window[-1], nearest))
    # Until the first step the heading is towards the goal, and standing quite still keeps it.
    into = np.vstack([room.waypoints[-1] - position[0], np.diff(position, axis=0)])
    heading = bearing(into[latest(length(into) > 0).clip(min=0)])
    contact_times = room.contacts_along(track, protocol) if trial.contacts_derived else trial.contact_times
    present = contact_times > t[:, None] + 1e-9
    states = States(position, present, np.array(window), heading, _strides(into[1:], seen))

    at_ends = _near_ends(trial, protocol, position)
    known = track.known_at(t, INTERVAL_S)
    deciding = np.flatnonzero(~at_ends[:-1].any(axis=1) & seen & known[:-1] & known[1:])
    start = int(np.argmin(at_ends[:, 0]))
    return Walk(trial, protocol, t, states, contact_times, seen, seen, deciding, start, len(t) - 1)


def _near_ends(trial: Trial, protocol: Protocol, position: Floats) -> Mask:
    """By sample: whether it is within the exclusion radius of the path's start, and of its goal."""
    return length(position[:, None] - trial.room.waypoints[[0, -1]]) < protocol.exclusion_m


def _strides(steps: Floats, counted: Mask) -> Floats:
    """By sample: the last few counted steps, the latest first."""
    padded = np.vstack([np.zeros((STRIDES, 2)), steps[counted]])
    taken = np.append(0, np.cumsum(counted))
    return padded[taken[:, None] + np.arange(STRIDES)[::-1]]
