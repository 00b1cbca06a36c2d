"""An agent's run, decided a step at a time under whatever edit is then in force."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate
from modvr.core.parameters import Fit
from modvr.core.progress import Progress, silent
from modvr.core.state import States
from modvr.irl.method import policy_of
from modvr.replay.edits import Edit, in_force
from modvr.replay.pace import Alignment, Pace
from modvr.sim.agent import Agents, Outcome
from modvr.sim.walk import Walk


class Step(NamedTuple):
    """A step as it was decided, which depends on no later edit."""

    begun_at: float
    seconds: float
    after: States
    contact_shares: Floats
    """The share of the step at which it first touched each object, including whatever blocked it; or inf."""
    outcome: Outcome


class LiveRun:
    """A step that is under way at an edit is finished, though it touches only what is there by then.

    An agent that has stopped short of the goal tries again at the next edit.
    """

    def __init__(
        self,
        walk: Walk,
        fit: Fit,
        seed: int | None,
        pace: Pace,
        log: Sequence[Edit],
        decided: Sequence[Step] = (),
    ) -> None:
        """`decided` are its first steps, from another run's `steps_shared_with`."""
        self._walk = walk
        self._fit = fit
        self._seed = seed
        self._pace = pace
        self._log = log
        start = log[0].starting_state(walk)
        self.times = [pace.departure]
        self.outcomes = [Outcome.WALKING]
        self.route = [start.position[0]]
        self.windows = [start.window[0]]
        self.headings = [start.heading[0]]
        self._strides = [start.strides[0]]
        self._memories: dict[int, tuple[Edit, np.ndarray]] = {}
        """By point: what the policy remembered there, which holds only under the edit that it walked by."""
        self.contacts = np.full(1 + max(max(edit.ids, default=0) for edit in log), np.inf)
        """By object id: inf for never, and -inf for one that went before the agent's start."""
        self.contacts[np.array(log[0].ids, dtype=int)[~start.present[0]]] = -np.inf
        self._agents: Agents | None = None
        self._edit = -1
        self._steps = list(decided)
        self._taken = 0

    def steps_shared_with(self, log: Sequence[Edit]) -> list[Step]:
        """Those that the same agent would take under another log, up to an edit at which it decides anew."""
        until = 0.0
        for index, (own, other) in enumerate(zip(self._log, log, strict=False)):
            if not own.is_same_as(other):
                break
            if index + 1 < len(log):
                next_edit_s = log[index + 1].t
                holds_until_then = all(later.t >= next_edit_s for later in self._log[index + 1 : index + 2])
                if holds_until_then and self.times[-1] >= next_edit_s:
                    until = next_edit_s
        return [step for step in self._steps if step.begun_at < until]

    def state(self, point: int, edit: Edit) -> States:
        """At a point of the route, in an edit's room."""
        present = (self.contacts[list(edit.ids)] > self.times[point]) | ~edit.room.vanishes
        window = min(self.windows[point], len(edit.room.model_waypoints(self._fit.protocol)) - 1)
        walked_by, memory = self._memories.get(point % len(self.times), (None, None))
        return States(
            self.route[point][None],
            present[None],
            np.array([window]),
            np.array([self.headings[point]]),
            self._strides[point][None],
            np.array([self.times[point]]),
            memory if walked_by is edit else None,
        )

    def decide_until(self, t: float, progress: Progress = silent) -> None:
        while self.times[-1] < t:
            progress(0, 0)
            if self.outcomes[-1] is Outcome.WALKING:
                self._step()
            elif self.outcomes[-1] is not Outcome.ARRIVED and self._edit + 1 < len(self._log):
                self._stand_until(self._log[self._edit + 1].t)
            else:
                return

    def finished(self, progress: Progress) -> Self:
        self.decide_until(np.inf, progress)
        return self

    def _step(self) -> None:
        now = self.times[-1]
        edit = self._log[index := in_force(self._log, now)]
        if self._taken == len(self._steps):
            self._steps.append(self._decide(edit, is_new=index != self._edit))
        step = self._steps[self._taken]
        self._taken += 1
        self._edit = index
        after = step.after
        landing = after.position[0]
        window = int(after.window[0])
        # In a rearranged room the person's progress means nothing.
        if self._pace.alignment is Alignment.PROGRESS and not edit.rearranges(self._walk.trial.room):
            then = self._pace.level_arrival(now, self.route[-1], landing, window)
        else:
            then = now + step.seconds
        overtaken = in_force(self._log, then) > index
        if overtaken:
            self._touch_across_edits(np.array([now, then]), np.array([self.route[-1], landing]))
        else:
            self._touch(edit, step.contact_shares, now, then)
        outcome = Outcome.WALKING if overtaken and step.outcome is not Outcome.ARRIVED else step.outcome
        if after.memory is not None:
            self._memories[len(self.times)] = (edit, after.memory)
        self._append(then, landing, window, after.heading[0], after.strides[0], outcome)

    def _decide(self, edit: Edit, *, is_new: bool) -> Step:
        if self._agents is None or is_new:
            seed = None if self._seed is None else self._seed + len(self.times) - 1
            policy = policy_of(edit.applied_to(self._fit))
            state = self.state(-1, edit)
            self._agents = Agents(policy, edit.room, state, seed=seed, speed_m_s=self._pace.speed)
        agents = self._agents
        agents.step()
        (run,) = agents.runs()
        shares = run.contact_steps - (len(run.route) - 2)
        return Step(
            begun_at=self.times[-1],
            seconds=float(run.t[-1] - run.t[-2]),
            after=agents.states[np.array([0])],
            contact_shares=np.where(shares < 0, np.inf, shares),
            outcome=run.outcome,
        )

    def _stand_until(self, t: float) -> None:
        at_rest = np.zeros_like(self._strides[-1])
        self._append(t, self.route[-1], self.windows[-1], self.headings[-1], at_rest, Outcome.WALKING)

    def _append(
        self, t: float, place: Floats, window: int, heading: float, strides: Floats, outcome: Outcome
    ) -> None:
        self.times.append(t)
        self.route.append(place)
        self.windows.append(window)
        self.headings.append(heading)
        self._strides.append(strides)
        self.outcomes.append(outcome)

    def _touch(self, edit: Edit, shares: Floats, start_s: float, end_s: float) -> None:
        """Note the objects that are touched at those shares of the time from start to end."""
        ids = list(edit.ids)
        when = np.interp(shares, (0, 1), (start_s, end_s), right=np.inf)
        self.contacts[ids] = np.minimum(self.contacts[ids], when)

    def _touch_across_edits(self, times: Floats, ends: Floats) -> None:
        """Each part of a step, in the room as it was then."""
        edits = self._log[in_force(self._log, times[0]) : in_force(self._log, times[1]) + 1]
        edits = [replace(edits[0], t=times[0]), *edits[1:]]
        for edit, until in zip(edits, [*(edit.t for edit in edits[1:]), times[1]], strict=True):
            span = np.array([edit.t, until])
            start, end = interpolate(span, times, ends)
            (shares,) = edit.room.sweep(start[None], end[None], self._fit.protocol, span[:, None])
            self._touch(edit, shares, edit.t, until)
