"""When the agent takes its steps. The person sets the pace of a model that has none of its own."""

from enum import StrEnum

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, length, project
from modvr.sim.walk import Walk

GONE_M = 0.5
"""Someone this far from where they stood has set off."""
FASTEST = 2.5
"""How many times the person's speed the agent may go to keep level."""
NEARBY_WAYPOINTS = 3


class Alignment(StrEnum):
    SPEED = "speed"
    PROGRESS = "progress"


class Pace:
    def __init__(self, walk: Walk, alignment: Alignment, own_speed_m_s: float | None = None) -> None:
        self._walk, self._alignment = walk, alignment
        self._waypoints = walk.trial.room.model_waypoints(walk.protocol)
        self._along = arc_length(self._waypoints)
        self.speed = own_speed_m_s or walk.speed_m_s
        # With its own speed it takes nothing from the person's future, not even when they set off.
        unaided = own_speed_m_s and alignment is Alignment.SPEED
        self.departure = float(walk.t[walk.start]) if unaided else self._departure()
        if alignment is Alignment.PROGRESS:
            states = zip(walk.states.position, walk.states.window, strict=True)
            progress = np.array([self._progress(*state) for state in states])
            before_start = progress[: walk.start]  # which may have been a walk to the path's start
            np.minimum(before_start, progress[walk.start], out=before_start)
            furthest = np.maximum.accumulate(progress)
            self._reached, first = np.unique(furthest, return_index=True)
            self._reached_at = walk.t[first]

    def arrival(self, left_at: float, start: Floats, landing: Floats, window: int | None) -> float:
        """When a step that began at `left_at` lands. Without a window it is at the usual speed."""
        step_s = float(length(landing - start)) / self.speed
        if self._alignment is Alignment.SPEED or window is None:
            return left_at + step_s
        progress = self._progress(landing, window)
        beyond = max(0.0, progress - self._reached[-1]) / self.speed
        return max(
            left_at + step_s / FASTEST, float(np.interp(progress, self._reached, self._reached_at)) + beyond
        )

    def _departure(self) -> float:
        """The time of the start sample, or later if the person lingers there."""
        t, route = self._walk.t[self._walk.start :], self._walk.states.position[self._walk.start :]
        away = length(route - route[0])
        gone = int(np.argmax(away >= GONE_M))
        return float(max(t[0], t[gone] - away[gone] / self.speed))

    def _progress(self, position: Floats, window: int) -> float:
        """Metres along the path, measured on the stretch in view, since a path may pass near itself."""
        first = max(0, min(window, len(self._along) - 1) - NEARBY_WAYPOINTS)
        stretch = self._waypoints[first : window + NEARBY_WAYPOINTS + 1]
        return float(self._along[first] + project(position[None], stretch)[1][0])
