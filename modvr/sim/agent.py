"""Agents that walk the room by a policy."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from typing import cast

import numpy as np

from modvr.core import contact, limits
from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.errors import ModvrError
from modvr.core.geometry import arc_length, bearing, length
from modvr.core.progress import Progress, silent
from modvr.core.room import GOAL_RADIUS_M, Room
from modvr.core.state import STRIDES, States
from modvr.sim.policies import Modular, Policy, SideBySide
from modvr.sim.walk import USUAL_SPEED_M_S, Walk

FARTHEST_M = 40
"""An agent gives up after this far, which is the paper's 80 steps, or twice the path if that is more.

One that steps in time gives up after as long as a slow walk of that length would take.
"""
CLOUD_RUNS = 200
LEAST_STEP_SHARE = 0.01
STOPS_SHORT = 0.9
"""A step that something blocks goes this share of the way to it."""
ARRIVAL_WAYPOINTS = 4
"""With this many waypoints left, an agent at the goal is only passing it, as at the start of a loop."""


class Outcome(Enum):
    WALKING = "walking"
    ARRIVED = "arrived"
    STUCK = "stuck"
    """It came back to an earlier state, so a greedy agent would go round for ever."""
    LEFT_ROOM = "left the room"
    GAVE_UP = "gave up"


@dataclass(frozen=True, eq=False)
class Run:
    """One agent's walk so far."""

    route: Floats
    """The start, and where each step landed."""
    windows: Ints
    """The first waypoint in view at each point of the route."""
    contact_steps: Floats
    """After how many steps, with their fraction, each object was touched; inf for never."""
    outcome: Outcome
    t: Floats
    """When it is at each point of the route."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Many runs of one room."""

    room: Room
    routes: Floats
    """By point, run and axis. A run that has ended stays where it is."""


def starting_state(walk: Walk) -> States:
    """Where a person set out, with the objects left then. The published protocol has the whole path ahead."""
    state = walk.states[walk.start : walk.start + 1]
    return replace(state, window=np.zeros(1, dtype=np.int64)) if walk.protocol.published else state


def setting_out(walk: Walk, policy: Policy) -> tuple[float, float]:
    """When an agent beside a person sets off, and its speed. With none of its own it takes the person's."""
    if policy.step_s:
        return walk.set_off_s, policy.speed_m_s or walk.speed_m_s
    if policy.speed_m_s:
        return float(walk.t[walk.start]), policy.speed_m_s
    return walk.departure_s(walk.speed_m_s), walk.speed_m_s


class Agents:
    """Agents that walk one room at once, each with objects of its own.

    They are greedy without a seed, and choose by softmax with one; run i is then the same however many
    there are. With `persist`, an agent that is stuck or outside walks on until it gives up, as the
    published measures require. `start` has one state for all, or one for each.
    """

    def __init__(
        self,
        policy: Policy,
        room: Room,
        start: States,
        *,
        runs: int = 1,
        seed: int | None = None,
        persist: bool = False,
        speed_m_s: float | None = None,
    ) -> None:
        if not 1 <= runs <= limits.RUNS:
            raise ModvrError(f"the number of runs must be from 1 to {limits.RUNS:,}, not {runs}")
        if seed is not None and seed < 0:
            raise ModvrError(f"the seed must be 0 or more, not {seed}")
        self._policy = policy.typical if seed is None else policy
        self._room = room
        self._persist = persist
        self._may_get_stuck = seed is None and not policy.changes_with_time(room)
        self._speed_m_s = speed_m_s or policy.speed_m_s or USUAL_SPEED_M_S
        way = room.waypoints if room.has_path else np.vstack([start.position[0], room.goal])
        step_m = policy.step_s * min(self._speed_m_s, USUAL_SPEED_M_S) if policy.step_s else policy.step_m
        self._most_steps = round(max(FARTHEST_M, 2 * arc_length(way)[-1]) / step_m)
        each_step = () if policy.draws_per_step == 1 else (policy.draws_per_step,)
        shape = (runs, self._most_steps, *each_step)
        self._draws = None if seed is None else np.random.default_rng(seed).random(shape)
        if start.memory is None:
            start = replace(start, memory=policy.remember(room, start))
        self.states = start[np.arange(runs) % len(start)]
        self._routes = [self.states.position.copy()]
        self._windows = [self.states.window.copy()]
        self._times = [self.states.t.copy()]
        self._contact_steps = np.full(self.states.present.shape, np.inf)
        self._steps = np.zeros(runs, dtype=np.int64)
        self.outcomes = np.full(runs, Outcome.WALKING, dtype=object)
        self._walking = np.arange(runs)

    @classmethod
    def beside(
        cls,
        walk: Walk,
        policy: Policy,
        *,
        runs: int = 1,
        seed: int | None = None,
        persist: bool = False,
        memory: np.ndarray | None = None,
    ) -> Agents:
        """`memory` is what each run sets out with, where that is not for the policy to say."""
        departure_s, speed_m_s = setting_out(walk, policy)
        start = replace(starting_state(walk), t=np.array([departure_s]))
        if memory is not None:
            start = replace(start[np.zeros(runs, dtype=np.int64)], memory=memory)
        return cls(policy, walk.trial.room, start, runs=runs, seed=seed, persist=persist, speed_m_s=speed_m_s)

    @property
    def walking(self) -> bool:
        return len(self._walking) > 0

    def step(self) -> None:
        """Every agent that is still walking decides, and takes a step."""
        room = self._room
        rows = self._walking
        taken = len(self._routes) - 1
        before = self.states[rows]
        steps = self._policy.choose(room, before, None if self._draws is None else self._draws[rows, taken])
        protocol = self._policy.protocol
        window = self._policy.next_window(room, before)
        left = len(room.model_waypoints(protocol)) - window
        arriving = left < ARRIVAL_WAYPOINTS
        if not protocol.published and arriving.any():
            steps = np.where(arriving[:, None], self._stopped_at_goal(before, steps), steps)
        times = np.array([before.t, before.t + (self._policy.step_s or length(steps) / self._speed_m_s)])
        shares = room.sweep(before.position, before.position + steps, protocol, times)
        touched = before.present & (shares <= 1)
        stride = steps
        if room.stops_steps:
            free = contact.free_share(room, before.position, steps, protocol, times)[:, None]
            touched &= shares <= free
            stride = np.where(free <= 1, STOPS_SHORT * np.minimum(free, 1), 1) * steps
        landing = before.position + stride

        self.states.t[rows] = times[1]
        self.states.position[rows] = landing
        self.states.window[rows] = window
        self.states.heading[rows] = np.where(steps.any(axis=1), bearing(steps), before.heading)
        self.states.strides[rows] = np.concatenate([stride[:, None], before.strides[:, :-1]], axis=1)
        self._steps[rows] = taken + 1
        if touched.any():
            self.states.present[rows] = before.present & ~(touched & room.vanishes)
            at_step = np.where(touched, taken + shares, np.inf)
            self._contact_steps[rows] = np.minimum(self._contact_steps[rows], at_step)
        if self.states.memory is not None:
            self.states.memory[rows] = self._policy.remember(room, self.states[rows], before)

        endings = {Outcome.GAVE_UP: self._steps[rows] == self._most_steps}
        if not self._persist:
            endings[Outcome.LEFT_ROOM] = ~room.contains(landing)
            if self._may_get_stuck:
                endings[Outcome.STUCK] = self._repeats(rows)
        past_the_path = left <= 0  # which only the published window can be
        endings[Outcome.ARRIVED] = (arriving & (length(landing - room.goal) <= GOAL_RADIUS_M)) | past_the_path
        if (any_ended := reduce(np.logical_or, endings.values())).any():
            for outcome, ended in endings.items():  # a later entry overrules an earlier one
                self.outcomes[rows[ended]] = outcome
            self._walking = rows[~any_ended]
        self._routes.append(self.states.position.copy())
        self._windows.append(self.states.window.copy())
        self._times.append(self.states.t.copy())

    def _stopped_at_goal(self, before: States, steps: Floats) -> Floats:
        """The steps, with any that would cross the goal and leave it again ended where it is nearest."""
        to_goal = self._room.goal - before.position
        share = (to_goal * steps).sum(axis=1) / np.maximum(length(steps) ** 2, 1e-12)
        shortened = share.clip(LEAST_STEP_SHARE, 1)[:, None] * steps
        overshoots = (length(shortened - to_goal) <= GOAL_RADIUS_M) & (
            length(steps - to_goal) > GOAL_RADIUS_M
        )
        return np.where(overshoots[:, None], shortened, steps)

    def _repeats(self, rows: Ints) -> Mask:
        now = self.states
        if self._policy.step_s:  # its strides are part of its state, so a place alone is no repeat
            return (length(now.strides[rows]).sum(axis=1) == 0) & (self._steps[rows] >= STRIDES)
        same_place = length(np.array(self._routes) - now.position)[:, rows] < 1e-6
        if not same_place.any():
            return same_place[0]
        same_window = np.array(self._windows)[:, rows] == now.window[rows]
        last_contact = np.nan_to_num(self._contact_steps[rows], posinf=-1).max(axis=1, initial=-1)
        same_objects = np.arange(len(self._routes))[:, None] > last_contact
        return (same_place & same_window & same_objects).any(axis=0)

    def runs(self) -> list[Run]:
        routes = np.array(self._routes)
        windows = np.array(self._windows)
        times = np.array(self._times)
        return [
            Run(routes[:end, i], windows[:end, i], self._contact_steps[i].copy(), outcome, times[:end, i])
            for i, (end, outcome) in enumerate(zip(self._steps + 1, self.outcomes, strict=True))
        ]

    def finish(self) -> list[Run]:
        while self.walking:
            self.step()
        return self.runs()

    def cloud(self, progress: Progress = silent) -> Cloud:
        while self.walking:
            progress(0, 0)
            self.step()
        return Cloud(self._room, np.array(self._routes))


def greedy_runs(walk: Walk, policies: Sequence[Policy], persists: Sequence[bool]) -> list[Run]:
    """Each policy's run beside a person. Those that can walk `SideBySide` do so."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for index, one in enumerate(policies):
        if type(one) is Modular:
            alike[one.protocol, one.modules, *one.parameters.values, persists[index]].append(index)
        else:
            alike[index].append(index)
    runs: dict[int, Run] = {}
    for indices in alike.values():
        persist = persists[indices[0]]
        if len(indices) == 1:
            agents = Agents.beside(walk, policies[indices[0]], persist=persist)
        else:
            together = SideBySide([cast(Modular, policies[index]) for index in indices])
            each = np.arange(len(indices))
            agents = Agents.beside(walk, together, runs=len(indices), persist=persist, memory=each)
        runs.update(zip(indices, agents.finish(), strict=True))
    return [runs[index] for index in range(len(policies))]
