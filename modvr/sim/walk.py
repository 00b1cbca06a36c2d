"""A person's walk as the model sees it: a state every 0.3 s, and the step taken from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.errors import ModvrError
from modvr.core.geometry import bearing, interpolate, length, turn_between
from modvr.core.protocol import PAPER_PROTOCOL, Protocol
from modvr.core.trial import Trial
from modvr.sim.modules import action_distances, modules_of
from modvr.sim.state import STRIDES, States, advance_window, nearest_waypoint

INTERVAL_S = 0.3
STANDING_M_S, USUAL_SPEED_M_S = 0.1, 0.6


@dataclass(frozen=True, eq=False)
class Walk:
    trial: Trial
    protocol: Protocol
    t: Floats
    states: States

    @classmethod
    def of(cls, trial: Trial, protocol: Protocol = PAPER_PROTOCOL) -> "Walk":
        room, track = trial.room, trial.track
        if not room.has_path:
            raise ModvrError(f"{trial.name} has no path, which the model needs")
        t = track.t[0] + INTERVAL_S * np.arange(int(track.duration_s / INTERVAL_S + 1e-6) + 1)
        position = interpolate(t, track.t, track.position)
        window = [0]
        for nearest in nearest_waypoint(room, position)[:-1].tolist():
            window.append(advance_window(window[-1], nearest))
        # Until the first step the heading is towards the goal, and standing quite still keeps it.
        into = np.vstack([room.waypoints[-1] - position[0], np.diff(position, axis=0)])
        heading = bearing(into[np.maximum.accumulate(np.arange(len(t)) * into.any(axis=1))])
        steps = np.vstack([np.zeros((STRIDES, 2)), into[1:]])
        strides = steps[np.arange(len(t))[:, None] + np.arange(STRIDES)[::-1]]
        return cls(
            trial,
            protocol,
            t,
            States(position, trial.present_at(t + 1e-9), np.array(window), heading, strides),
        )

    @cached_property
    def _clear_of_ends(self) -> np.ndarray:
        ends = self.trial.room.waypoints[[0, -1]]
        return length(self.states.position[:, None] - ends) >= self.protocol.exclusion_m

    @cached_property
    def deciding(self) -> Ints:
        """The samples that are decisions."""
        known = self.trial.track.known_at(self.t, INTERVAL_S)  # a step across a dropout was never seen
        return np.flatnonzero(self._clear_of_ends[:-1].all(axis=1) & known[:-1] & known[1:])

    @cached_property
    def start(self) -> int:
        """The sample from which an agent sets out: the first clear of the path's start, if any is."""
        return int(np.argmax(self._clear_of_ends[:, 0]))

    @property
    def steps(self) -> Floats:
        """The step from each sample to the next."""
        return np.diff(self.states.position, axis=0)

    @property
    def speed_m_s(self) -> float:
        """The median while moving, from the start sample on."""
        speeds = length(self.steps[self.start :]) / INTERVAL_S
        moving = speeds[speeds >= STANDING_M_S]
        return float(np.median(moving)) if len(moving) else USUAL_SPEED_M_S

    @property
    def counts(self) -> tuple[int, int]:
        """Of the targets and the obstacles that were touched from the start sample on."""
        return self.trial.room.count(np.isfinite(self.trial.contact_times) & self.states.present[self.start])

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
