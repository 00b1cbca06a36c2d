"""When the agent takes its steps. The person sets the pace of a model that has none of its own."""

from enum import StrEnum

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, length, project
from modvr.sim.agent import setting_out
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk

FASTEST = 2.5
"""How many times the person's speed the agent may go to keep level."""
NEARBY_WAYPOINTS = 3


class Alignment(StrEnum):
    SPEED = "speed"
    PROGRESS = "progress"


class Pace:
    """Where time matters to the policy, an agent keeps to the times at which it was simulated."""

    def __init__(self, walk: Walk, alignment: Alignment, policy: Policy) -> None:
        self.alignment = Alignment.SPEED if policy.changes_with_time(walk.trial.room) else alignment
        self.departure, self.speed = setting_out(walk, policy)
        self._step_s = policy.step_s
        self._waypoints = walk.line
        self._along = arc_length(self._waypoints)
        if self.alignment is Alignment.PROGRESS:
            self.departure = walk.departure_s(self.speed)
            states = zip(walk.states.position, walk.states.window, strict=True)
            progress = np.array([self._progress(*state) for state in states])
            before_start = progress[: walk.start]  # which may have been a walk to the path's start
            np.minimum(before_start, progress[walk.start], out=before_start)
            furthest = np.maximum.accumulate(progress)
            self._reached, first = np.unique(furthest, return_index=True)
            self._reached_at = walk.t[first]

    def level_arrival(self, left_at: float, start: Floats, landing: Floats, window: int) -> float:
        """When a step that began at `left_at` lands, for an agent that is kept level with the person."""
        step_s = self._step_s or float(length(landing - start)) / self.speed
        progress = self._progress(landing, window)
        beyond = max(0.0, progress - self._reached[-1]) / self.speed
        return max(
            left_at + step_s / FASTEST, float(np.interp(progress, self._reached, self._reached_at)) + beyond
        )

    def _progress(self, position: Floats, window: int) -> float:
        """Metres along the path, measured on the stretch in view, since a path may pass near itself."""
        first = max(0, min(window, len(self._along) - 1) - NEARBY_WAYPOINTS)
        stretch = self._waypoints[first : window + NEARBY_WAYPOINTS + 1]
        return float(self._along[first] + project(position[None], stretch)[1][0])
