"""The two kinds of walker, each able to say how it stands at any time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import bearing
from modvr.core.kinds import Kind
from modvr.core.parameters import Fit
from modvr.core.room import Room
from modvr.core.state import States
from modvr.core.track import Track
from modvr.core.trial import Trial
from modvr.irl.method import policy_of
from modvr.replay.edits import Edit, in_force
from modvr.replay.later import Later
from modvr.replay.live import LiveRun
from modvr.replay.motion import Motion, Pose
from modvr.replay.pace import Pace
from modvr.sim.agent import Outcome
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk

SETTLE_S = 0.6
"""Time after an agent's last step, for it to come to rest."""


class Contacts(NamedTuple):
    """When each object of a walker's room was touched, or inf; and its kind."""

    times: Floats
    kinds: list[Kind]

    @classmethod
    def of(cls, times: Floats, room: Room) -> Contacts:
        return cls(times, [room.kinds[index] for index in room.kind_of.tolist()])


@dataclass(frozen=True, eq=False)
class WalkerFrame:
    role: str
    """One of `palette.ROLES`."""
    room: Room
    """A person's is always the recorded one."""
    t: float
    pose: Pose
    trail: list[Floats]
    """The route so far, in the stretches that were seen."""
    gone_for: Floats
    """Seconds since each object was touched: negative before that, and inf if it went before the start."""
    window: int
    outcome: Outcome = Outcome.WALKING
    waiting: bool = False
    """Whether an agent has yet to set off."""
    attended: int = -1
    """The index of the object that most sways an agent's step."""

    @property
    def arrived(self) -> bool:
        return self.outcome is Outcome.ARRIVED

    @property
    def present(self) -> Mask:
        """Which objects have not vanished on being touched. One that moves may still be out of the room."""
        return (self.gone_for < 0) | ~self.room.vanishes

    @property
    def touched(self) -> Mask:
        return (self.gone_for >= 0) & np.isfinite(self.gone_for)

    @property
    def state(self) -> States:
        return States(
            self.pose.head[None, :2],
            self.present[None],
            np.array([self.window]),
            np.array([self.pose.heading]),
            t=np.array([self.t]),
        )


def motion_of(trial: Trial) -> Motion:
    room = trial.room
    if room.has_path:
        facing = float(bearing(room.waypoints[1] - room.waypoints[0]))
    else:
        facing = float(bearing(room.goal - trial.track.position[0])) if room.has_goal else 0.0
    return Motion(trial.track, facing, curved=True)


class Person:
    def __init__(self, role: str, trial: Trial, walk: Walk | None, motion: Motion) -> None:
        self.role = role
        self.trial = trial
        self.walk = walk
        self._motion = motion
        self.span = (0.0, trial.track.duration_s)
        self.duration_s = trial.track.duration_s
        self._contact_times = walk.contact_times if walk else trial.contact_times

    @property
    def contacts(self) -> Contacts:
        return Contacts.of(self._contact_times, self.trial.room)

    def sample_at(self, t: float) -> int:
        return 0 if self.walk is None else _latest(self.walk.t, t + 1e-9)

    def frame_at(self, t: float) -> WalkerFrame:
        window = 0 if self.walk is None else int(self.walk.states.window[self.sample_at(t)])
        motion = self._motion
        return WalkerFrame(
            self.role, self.trial.room, t, motion.pose(t), motion.trail(t), t - self._contact_times, window
        )


class LiveAgent:
    """An agent that decides each step when the clock reaches it, and appends it to a track."""

    def __init__(
        self,
        role: str,
        walk: Walk,
        fit: Fit,
        seed: int | None,
        pace: Pace,
        log: Sequence[Edit],
        nature: object,
        before: LiveAgent | None,
    ) -> None:
        """`nature` is all that decides its walk besides the log. `before` had the same, and another log."""
        self.nature = nature
        self.role = role
        self.trial = walk.trial
        self.walk = walk
        self.fit = fit
        self.pace = pace
        self.log = log
        self.fitted_policy: Policy = before.fitted_policy if before else policy_of(fit)
        self._policies: dict[Edit, Policy] = {}
        decided = before.run.steps_shared_with(log) if before else []
        new_run = partial(LiveRun, walk, fit, seed, pace, log, decided)
        self.run: LiveRun = new_run()
        self.whole_run = Later(lambda progress: new_run().finished(progress))
        """A second run, which goes ahead of the clock."""
        self._stand_in: LiveRun = before._foreseen if before else self.whole_run.result()
        self._motion: tuple[int, Motion] | None = None

    @property
    def _foreseen(self) -> LiveRun:
        """Its whole run; or, until that is ready, the one from before its last change."""
        return self.whole_run.result() if self.whole_run.is_ready else self._stand_in

    @property
    def span(self) -> tuple[float, float]:
        """When it sets off and stops."""
        times = self._foreseen.times
        return times[0], times[-1]

    @property
    def duration_s(self) -> float:
        return max(self.span[1], self.log[-1].t) + SETTLE_S

    @property
    def whole_route(self) -> Floats:
        return np.array(self._foreseen.route)

    @property
    def furthest_run(self) -> LiveRun:
        """The whole run if that is ready, and otherwise the one that has kept up with the clock."""
        return self.whole_run.result() if self.whole_run.is_ready else self.run

    @property
    def rearranged(self) -> bool:
        """Whether it is ever in a room other than the person's."""
        return any(edit.rearranges(self.trial.room) for edit in self.log)

    @property
    def track(self) -> Track:
        """The steps decided so far."""
        return Track(np.array(self.run.times), np.array(self.run.route), simulated=True)

    @property
    def contacts(self) -> Contacts:
        """Of the steps decided so far."""
        last = self.log[-1]
        return Contacts.of(self.run.contacts[list(last.ids)], last.room)

    def edit_at(self, t: float) -> Edit:
        return self.log[in_force(self.log, t)]

    def policy_at(self, t: float) -> Policy:
        """The same object for as long as one edit is in force, since a user's policy equals only itself."""
        edit = self.edit_at(t)
        if edit.retuned and edit not in self._policies:
            self._policies = {edit: policy_of(edit.applied_to(self.fit))}
        return self._policies.get(edit, self.fitted_policy)

    def point_at(self, t: float) -> int:
        """The last point of its route that it has reached, with the step from there decided."""
        self.run.decide_until(t + 1e-9)
        return _latest(self.run.times, t)

    def frame_at(self, t: float) -> WalkerFrame:
        run = self.run
        edit = self.edit_at(t)
        point = self.point_at(t)
        if self._motion is None or self._motion[0] != len(run.times):
            self._motion = len(run.times), Motion(self.track, float(run.headings[0]), curved=False)
        motion = self._motion[1]
        return WalkerFrame(
            self.role,
            edit.room,
            t,
            motion.pose(t),
            motion.trail(t),
            t - run.contacts[list(edit.ids)],
            int(run.windows[point]),
            run.outcomes[point],
            t < run.times[0],
        )


def _latest(times: Floats | list[float], t: float) -> int:
    return max(0, int(np.searchsorted(times, t, side="right")) - 1)
