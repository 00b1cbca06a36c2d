"""The two kinds of walker, each able to say how it stands at any time."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import bearing
from modvr.core.room import Room
from modvr.core.track import Track
from modvr.core.trial import Trial
from modvr.replay.motion import Motion, Pose
from modvr.replay.pace import Alignment, Pace
from modvr.sim.agent import Agents, Outcome
from modvr.sim.policies import Policy
from modvr.sim.state import States
from modvr.sim.walk import Walk


@dataclass(frozen=True, eq=False)
class WalkerFrame:
    role: str
    """"person" or "agent"."""
    pose: Pose
    trail: Floats
    gone_for: Floats
    """Seconds since each object was touched: negative while it is there, inf if it never was."""
    window: int
    outcome: Outcome = Outcome.WALKING
    waiting: bool = False
    """Whether an agent has yet to set off."""

    @property
    def present(self) -> Mask:
        return self.gone_for < 0

    @property
    def touched(self) -> Mask:
        return ~self.present & np.isfinite(self.gone_for)

    @property
    def state(self) -> States:
        return States(
            self.pose.head[None, :2],
            self.present[None],
            np.array([self.window]),
            np.array([self.pose.heading]),
        )


def _facing_path(room: Room) -> float:
    return float(bearing(room.waypoints[1] - room.waypoints[0])) if room.has_path else 0.0


class Person:
    def __init__(self, trial: Trial, walk: Walk | None) -> None:
        self._walk, self.contact_times = walk, trial.contact_times
        self.span = (0.0, trial.track.duration_s)
        self._motion = Motion(trial.track, _facing_path(trial.room), curved=True)

    def frame_at(self, t: float) -> WalkerFrame:
        window = 0 if self._walk is None else int(self._walk.states.window[_latest(self._walk.t, t)])
        return WalkerFrame(
            "person", self._motion.pose(t), self._motion.trail(t), t - self.contact_times, window
        )


class LiveAgent:
    """An agent that decides each step when the clock reaches it, and appends it to a track."""

    def __init__(self, walk: Walk, policy: Policy, seed: int | None, alignment: Alignment) -> None:
        self._agents = Agents.beside(walk, policy, seed=seed)
        self._pace = Pace(walk, alignment)
        self._absent = ~walk.states.present[walk.start]
        self._facing = float(walk.states.heading[walk.start])
        (self._run,) = self._agents.runs()
        self._times = [self._pace.departure]
        self._motion: Motion | None = None
        self.span = (self._times[0], self._forecast_end())
        """When it sets off and stops."""

    @property
    def track(self) -> Track:
        """The steps decided so far."""
        return Track(np.array(self._times), self._run.route, simulated=True)

    @property
    def contact_times(self) -> Floats:
        """Of the steps decided so far; -inf for an object that went before the agent's start."""
        steps = self._run.contact_steps
        times = np.interp(steps, np.arange(len(self._times)), self._times, right=np.inf)
        return np.where(self._absent, -np.inf, times)

    def decide_until(self, t: float) -> None:
        while self._agents.walking and self._times[-1] < t:
            self._agents.step()
            (self._run,) = self._agents.runs()
            self._times.append(
                self._pace.arrival(
                    self._times[-1], self._run.route[-2], self._run.route[-1], int(self._run.windows[-1])
                )
            )
            self._motion = None

    def _forecast_end(self) -> float:
        """When this agent will stop, found by letting a copy run ahead."""
        ahead = deepcopy(self, {id(self._pace): self._pace})
        ahead.decide_until(np.inf)
        return ahead._times[-1]

    def frame_at(self, t: float) -> WalkerFrame:
        self.decide_until(t)
        self._motion = self._motion or Motion(self.track, self._facing, curved=False)
        window = int(self._run.windows[_latest(np.array(self._times), t)])
        outcome = self._run.outcome if t >= self._times[-1] else Outcome.WALKING
        return WalkerFrame(
            "agent",
            self._motion.pose(t),
            self._motion.trail(t),
            t - self.contact_times,
            window,
            outcome,
            t < self._times[0],
        )


def _latest(times: Floats, t: float) -> int:
    return max(0, int(np.searchsorted(times, t, side="right")) - 1)
