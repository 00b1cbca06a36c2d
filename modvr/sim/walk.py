"""A person's walk as the model sees it: a state every 0.3 s, and the step taken from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core import contact
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.errors import ModvrError
from modvr.core.geometry import bearing, interpolate, length, turn_between
from modvr.core.module import Module
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.core.series import latest, runs_of
from modvr.core.standing import INTERVAL_S, STANDING_M_S
from modvr.core.state import STRIDES, States
from modvr.core.trial import Trial
from modvr.sim.modules import action_distances, modules_of
from modvr.sim.path_progress import PathProgress
from modvr.sim.published_window import advance_window, nearest_waypoint

USUAL_SPEED_M_S = 0.6
GONE_M = 0.5
"""Someone this far from where they stood has set off."""
END_STRETCH_M = 1.5
"""Beyond the exclusion radius, this much of a path counts as its end. A loop may pass its start again."""


@dataclass(frozen=True, eq=False)
class Walk:
    """A trial sampled every 0.3 s under a protocol. A model is fitted to a list of these.

    `states[deciding]` are the states in which the person decided, and `steps[deciding]` what they did.
    """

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
    def of(cls, trial: Trial, protocol: Protocol = STANDARD_PROTOCOL) -> Walk:
        if not trial.room.has_goal:
            raise ModvrError(f"{trial.name} has no goal or path, which the model needs")
        track = trial.track
        t = track.t[0] + INTERVAL_S * np.arange(int(track.duration_s / INTERVAL_S + 1e-6) + 1)
        position = interpolate(t, track.t, track.position)
        seen = track.seen_between(t)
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

    def departure_s(self, speed_m_s: float) -> float:
        """The start sample's time; or, if the person lingers there, when someone so fast should leave."""
        away_m = length(self.states.position[self._gone] - self.states.position[self.start])
        return float(max(self.t[self.start], self.t[self._gone] - away_m / speed_m_s))

    @property
    def set_off_s(self) -> float:
        """When the person began the unbroken walk that took them away from the start sample's place."""
        standing = length(self.steps[self.start : self._gone]) < STANDING_M_S * INTERVAL_S
        return float(self.t[self.start + np.flatnonzero(standing).max(initial=-1) + 1])

    @property
    def _gone(self) -> int:
        """The first sample at which the person has clearly left the start sample's place."""
        away_m = length(self.states.position[self.start :] - self.states.position[self.start])
        return self.start + int(np.argmax(away_m >= GONE_M))

    @property
    def line(self) -> Floats:
        """The path as the model sees it; or, with none, the straight line from the start to the goal."""
        room = self.trial.room
        if room.has_path:
            return room.model_waypoints(self.protocol)
        return np.array([self.states.position[self.start], room.goal])

    @property
    def untouched_at_start(self) -> Mask:
        return self.contact_times > self.t[self.start] + 1e-9

    @property
    def counts(self) -> tuple[int, ...]:
        """Of the objects of each kind that were first touched from the start sample to the end."""
        until = self.t[self.end + 1] if self.end + 1 < len(self.t) else np.inf
        return self.trial.room.count((self.contact_times < until) & self.untouched_at_start)

    def chosen_among(self, bearings: Floats) -> Ints:
        """The bearing nearest to the step of each decision."""
        return self._turns_to(bearings).argmin(axis=1)

    def _turns_to(self, bearings: Floats) -> Floats:
        return turn_between(bearing(self.steps[self.deciding])[:, None], bearings)

    @property
    def decisions(self) -> Decisions:
        """Under the modules that its room has."""
        return self.decisions_under(modules_of([self.trial.room]))

    def decisions_under(self, modules: Sequence[Module]) -> Decisions:
        """Each module's distances are worked out once, and shared by every fit that the walk is in."""
        for module in modules:
            if module not in self._distances:
                distances = action_distances(
                    module, self.trial.room, self.states[self.deciding], self.protocol
                )
                self._distances[module] = ModuleDistances(module.name, module.sign, distances)
        return Decisions(self._chosen, tuple(self._distances[module] for module in modules), self._blocked)

    @cached_property
    def _distances(self) -> dict[Module, ModuleDistances]:
        return {}

    @cached_property
    def _chosen(self) -> Ints:
        """Of the actions that an agent could take there, the nearest to the person's step."""
        return np.where(self._blocked, np.inf, self._turns_to(self.protocol.bearings)).argmin(axis=1)

    @cached_property
    def _blocked(self) -> Mask:
        steps = np.broadcast_to(self.protocol.steps, (len(self.deciding), *self.protocol.steps.shape))
        return contact.blocked(self.trial.room, self.states[self.deciding], steps, self.protocol)


def _standard_walk(trial: Trial, protocol: Protocol, t: Floats, position: Floats, seen: Mask) -> Walk:
    """A pause changes nothing here: every state is what it would be with the standing cut out."""
    curve = trial.room.curve
    progress = trial.memo(PathProgress, None, lambda: PathProgress(curve, position, seen))
    moving = progress.moving
    strides = _strides(np.diff(position, axis=0), moving)
    states = States(position, trial.present_at(t + 1e-9), progress.window, progress.heading, strides, t)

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
    room = trial.room
    track = trial.track
    window = [0]
    for nearest in nearest_waypoint(room.waypoints, position)[:-1].tolist():
        window.append(advance_window(window[-1], nearest))
    # Until the first step the heading is towards the goal, and standing quite still keeps it.
    into = np.vstack([room.waypoints[-1] - position[0], np.diff(position, axis=0)])
    heading = bearing(into[latest(length(into) > 0).clip(min=0)])
    contact_times = room.contacts_along(track, protocol) if trial.contacts_derived else trial.contact_times
    present = (contact_times > t[:, None] + 1e-9) | ~room.vanishes
    states = States(position, present, np.array(window), heading, _strides(into[1:], seen), t)

    at_ends = _near_ends(trial, protocol, position)
    known = track.known_at(t, INTERVAL_S)
    deciding = np.flatnonzero(~at_ends[:-1].any(axis=1) & seen & known[:-1] & known[1:])
    start = int(np.argmin(at_ends[:, 0]))
    return Walk(trial, protocol, t, states, contact_times, seen, seen, deciding, start, len(t) - 1)


def _near_ends(trial: Trial, protocol: Protocol, position: Floats) -> Mask:
    """By sample: whether it is within the exclusion radius of the start, and of the goal."""
    room = trial.room
    ends = [room.waypoints[0] if room.has_path else position[0], room.goal]
    return length(position[:, None] - ends) < protocol.exclusion_m


def _strides(steps: Floats, counted: Mask) -> Floats:
    """By sample: the last few counted steps, the latest first."""
    padded = np.vstack([np.zeros((STRIDES, 2)), steps[counted]])
    taken = np.append(0, np.cumsum(counted))
    return padded[taken[:, None] + np.arange(STRIDES)[::-1]]
