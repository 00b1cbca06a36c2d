"""A person's walk as the model sees it: a state every 0.3 s, and the step taken from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.core.errors import ModvrError
from modvr.core.geometry import bearing, interpolate, length, turn_between
from modvr.core.trial import Trial
from modvr.sim.modules import MODULES
from modvr.sim.state import States, advance_window, nearest_waypoint
from modvr.sim.values import ACTIONS, action_distances

INTERVAL_S = 0.3
EXCLUSION_M = 0.6
"""Steps this near to either end of the path are not decisions: people wait and turn round there."""
NO_DECISIONS = f"no step starts {EXCLUSION_M} m clear of the path's ends"


@dataclass(frozen=True, eq=False)
class Walk:
    trial: Trial
    t: Floats
    states: States

    @classmethod
    def of(cls, trial: Trial) -> "Walk":
        room, track = trial.room, trial.track
        if not room.has_path:
            raise ModvrError(f"{trial.name} has no path, which the model needs")
        t = track.t[0] + INTERVAL_S * np.arange(int(track.duration_s / INTERVAL_S + 1e-6) + 1)
        position = interpolate(t, track.t, track.position)
        window = np.zeros(len(t), dtype=np.int64)
        for i, nearest in enumerate(nearest_waypoint(room, position)[:-1]):
            window[i + 1] = advance_window(window[i], nearest)
        return cls(trial, t, States(position, trial.present_at(t + 1e-9), window))

    @cached_property
    def deciding(self) -> Ints:
        """The samples that are decisions."""
        ends = self.trial.room.waypoints[[0, -1]]
        return np.flatnonzero((length(self.states.position[:-1, None] - ends) >= EXCLUSION_M).all(axis=1))

    @cached_property
    def start(self) -> int:
        """The sample from which an agent sets out: the first clear of the path's start, if any is."""
        return int(np.argmax(length(self.states.position - self.trial.room.waypoints[0]) >= EXCLUSION_M))

    @property
    def steps(self) -> Floats:
        """The step from each sample to the next."""
        return np.diff(self.states.position, axis=0)

    @cached_property
    def decisions(self) -> Decisions:
        states = self.states[self.deciding]
        chosen = turn_between(bearing(self.steps[self.deciding])[:, None], ACTIONS).argmin(axis=1)
        modules = tuple(
            ModuleDistances(module.name, module.sign, action_distances(module, self.trial.room, states))
            for module in MODULES.values()
        )
        return Decisions(chosen, modules)
