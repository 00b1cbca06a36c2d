"""A scenario on one clock. The window, the panels and the video all draw from `frame_at`."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, cast

import numpy as np

from modvr.analysis.gaze.looking import Looks, Sight
from modvr.core.memo import Memo
from modvr.core.progress import Progress
from modvr.core.protocol import Protocol
from modvr.core.state import States
from modvr.core.trial import Trial
from modvr.irl.method import policy_of
from modvr.irl.training import Training
from modvr.replay import decision
from modvr.replay.attention import Attention
from modvr.replay.crowd import Crowd
from modvr.replay.edits import Edit, whole_log
from modvr.replay.later import Later
from modvr.replay.live import LiveRun
from modvr.replay.pace import Pace
from modvr.replay.palette import ROLES
from modvr.replay.scenario import Guest, Scenario
from modvr.replay.values import SUM, Surfaces, ValueMaps
from modvr.replay.view import Layer, Layout, View
from modvr.replay.walkers import LiveAgent, Person, WalkerFrame, motion_of
from modvr.replay.what_if import rearrangement
from modvr.sim.agent import CLOUD_RUNS, Agents, Cloud
from modvr.sim.policies import Explained
from modvr.sim.walk import Walk

FITTING = "fitting…"
MOST_PANES = 4
SURFACE_S = 0.1
"""Surfaces that change with the time are worked out this often."""
_sight = lru_cache(maxsize=2)(Sight)


@dataclass(frozen=True, eq=False)
class Frame:
    t: float
    walkers: dict[str, WalkerFrame]


class Replay:
    def __init__(
        self, scenario: Scenario, *, no_agent: str = "", like: Replay | None = None, waits: bool = True
    ) -> None:
        """Without a training there is no agent, and `no_agent` says why.

        `like` lends what has not changed. A replay that `waits` works out all that it is asked for. The
        window's does not, and shows what there was before until whatever is `left_for_later` is ready.
        """
        self._waits = waits
        self.scenario = scenario
        self.no_agent = no_agent
        self._memo: Memo = like._memo if like else Memo()
        self.trial = scenario.trial
        self.training = scenario.training
        self.manner = scenario.manner
        self.cast = {
            "person": Guest(self.trial),
            "agent": Guest(self.trial, scenario.method, self.training),
            **dict(zip(ROLES[2:], scenario.guests, strict=False)),
        }
        self.walkers: dict[str, Person | LiveAgent] = {}
        for role, who in self.cast.items():
            if who.training:
                edits = scenario.edits if role == "agent" else ()
                before = like.walkers.get(role) if like else None
                agent = self.walkers[role] = self._agent(role, who.trial, who.training, edits, before)
                if waits or scenario.method.has_own_code:  # a user's code may fail at any step
                    agent.whole_run.result()
            elif not who.method:
                self.walkers[role] = self._person(role, who.trial)
        self.walk = self.walkers["person"].walk
        self.knows_duration = all(run.is_ready for run in self._whole_runs)
        self.duration_s = max(walker.duration_s for walker in self.walkers.values())
        self.crowd = self._memo(
            ("crowd", waits),
            (self.trial, scenario.others),
            lambda: Crowd(self.trial, scenario.others, waits=waits),
        )

    def apart(self) -> Replay:
        """A copy to lend to another thread. What that works out does not replace what this one has."""
        other = copy(self)
        other._memo = self._memo.copy()
        return other

    def _walk(self, role: str, trial: Trial, protocol: Protocol) -> Walk:
        return self._memo(("walk", role), (trial, protocol), lambda: Walk.of(trial, protocol))

    def _person(self, role: str, trial: Trial) -> Person:
        protocol = self.training.fit.protocol if self.training else self.scenario.method.protocol
        walk = self._walk(role, trial, protocol) if trial.room.has_goal else None
        return Person(role, trial, walk, self._memo(("motion", role), trial, lambda: motion_of(trial)))

    def _agent(
        self,
        role: str,
        trial: Trial,
        training: Training,
        edits: tuple[Edit, ...] = (),
        before: Person | LiveAgent | None = None,
    ) -> LiveAgent:
        fit = training.fit
        manner = self.manner
        walk = self._walk(role, trial, fit.protocol)
        policy = policy_of(fit)
        timing = (
            walk,
            manner.alignment,
            policy.step_s,
            policy.speed_m_s,
            policy.changes_with_time(trial.room),
        )
        pace = self._memo(("pace", role), timing, lambda: Pace(walk, manner.alignment, policy))
        nature = (pace, fit.model, fit.parameters.values, fit.gait, fit.numbers, fit.modules, manner)
        log = whole_log(trial.room, edits)
        same = before if isinstance(before, LiveAgent) and before.nature == nature else None
        return self._memo(
            ("edited agent" if edits else "agent", role),
            (nature, edits),
            lambda: LiveAgent(role, walk, fit, manner.seed, pace, log, nature, same),
        )

    @property
    def agent(self) -> LiveAgent | None:
        return self.model_of("agent")

    @cached_property
    def as_fitted(self) -> LiveAgent | None:
        """The agent with none of its edits."""
        return self._agent("agent", self.trial, self.training) if self.training else None

    def ghost_at(self, t: float) -> LiveAgent | None:
        """The agent as fitted, if by then the agent has been changed, and the two can still be compared."""
        if self.agent is None or not self.scenario.edits or t < self.scenario.edits[0].t:
            return None
        edit = self.agent.edit_at(t)
        is_elsewhere = (
            edit.room is not self.trial.room and rearrangement(edit, self.trial.room).is_another_room
        )
        return None if is_elsewhere else self.as_fitted

    def model_of(self, role: str) -> LiveAgent | None:
        """The agent that explains a walker: itself, or for the person the one fitted to them."""
        walker = self.walkers.get("agent" if role == "person" else role)
        return walker if isinstance(walker, LiveAgent) else None

    def panes(self, layout: Layout) -> tuple[tuple[str, ...], ...]:
        """The roles in each pane. Walkers share one only if they are in the very same room."""
        alone = self.training is None and self.no_agent != FITTING
        own = [Layout.PERSON] if alone else [layout] if layout in self.cast else ["person", "agent"]
        roles = tuple(map(str, [*own, *list(self.cast)[2:]][:MOST_PANES]))
        one_room = all(self.cast[role].trial is self.trial for role in roles)
        if layout is Layout.TOGETHER and one_room and not (self.agent and self.agent.rearranged):
            return (roles,)
        return tuple((role,) for role in roles)

    def frame_at(self, t: float) -> Frame:
        frames = {role: walker.frame_at(t) for role, walker in self.walkers.items()}
        turned = {role: one.applied_to(frames[role]) for role in frames if (one := self.attention(role))}
        return Frame(t, frames | turned)

    def attention(self, role: str = "agent") -> Attention | None:
        """Of an agent whose model weighs objects."""
        agent = self.walkers.get(role)
        if not (isinstance(agent, LiveAgent) and isinstance(agent.fitted_policy, Explained)):
            return None
        return self._memo(("attention", role), agent, lambda: Attention(agent))

    def looks(self, frame: Frame, tolerance_deg: float, role: str = "person") -> Looks | None:
        """What a person's eyes are on in a frame; None in a blink, or with no gaze."""
        pose = frame.walkers[role].pose
        trial = self.cast[role].trial
        if pose.gaze is None:
            return None
        sight = _sight(trial.room, tolerance_deg)
        now = np.array([frame.t])
        gaze = trial.track.gaze
        logged = gaze.hits[gaze.around(now)[0]] if gaze and gaze.hits else None
        return sight.look(pose.head[None], pose.gaze[None], now, trial.contact_times, logged)

    @property
    def surface_names(self) -> tuple[str, ...]:
        """The agent's modules and their sum; nothing without an agent, or if its model has no surfaces."""
        policy = self.agent and self.agent.fitted_policy
        return (*policy.parameters.values, SUM) if isinstance(policy, Explained) else ()

    def prepare_surfaces(self) -> None:
        """Work out their scales, on the thread that made the replay."""
        if self.agent and self.surface_names:
            _ = self._value_maps(self.agent).scales

    def _value_maps(self, model: LiveAgent) -> ValueMaps:
        fitted = cast(Explained, model.fitted_policy)
        return self._memo(("maps", model.role), (model.walk, fitted), lambda: ValueMaps(model.walk, fitted))

    @property
    def _whole_runs(self) -> list[Later[LiveRun]]:
        return [walker.whole_run for walker in self.walkers.values() if isinstance(walker, LiveAgent)]

    def left_for_later(self, t: float, view: View) -> list[Later[Any]]:
        """All that a view at that time needs and that a replay need not wait for, whether ready or not."""
        work: list[Later[Any]] = [*self._whole_runs]
        if Layer.CROWD in view.layers:
            work.append(self.crowd.motions)
        if Layer.CLOUD in view.layers:
            roles = [role for pane in self.panes(view.layout) for role in pane]
            work += [self._cloud(t, role, model)[1] for role in roles if (model := self.model_of(role))]
        return work

    # Each of the next three gives the same object again for as long as its answer stays the same.

    def surfaces(self, frame: Frame, role: str) -> Surfaces | None:
        """For a walker's room, objects and waypoints. None for a model with no modules."""
        model = self.model_of(role)
        if model is None or not isinstance(policy := model.policy_at(frame.t), Explained):
            return None
        walker = frame.walkers[role]
        maps = self._value_maps(model)
        timed = policy.changes_with_time(walker.room)
        t = SURFACE_S * math.floor(frame.t / SURFACE_S + 1e-6) if timed else None

        def state() -> States:
            if t is None:
                return walker.state
            then = self.walkers[role].frame_at(t).state
            return replace(walker.state, position=then.position, heading=then.heading, t=then.t)

        when = (t, self.walkers[role]) if timed else None
        key = (maps, policy.parameters, walker.room, walker.present.tobytes(), walker.window, when)
        return self._memo(("surfaces", role), key, lambda: maps.at(policy, walker.room, state()))

    def decision(self, frame: Frame, role: str) -> decision.Decision | None:
        model = self.model_of(role)
        walker = self.walkers.get(role)
        t = frame.t
        if model is None:
            return None
        if isinstance(walker, Person):
            sample = walker.sample_at(t)
            policy = model.policy_at(t)
            key: object = (walker.walk, sample, policy)
            return self._memo(("decision", role), key, lambda: decision.in_place_of(walker, sample, policy))
        key = (model, model.point_at(t), model.edit_at(t), frame.walkers[role].waiting)
        return self._memo(("decision", role), key, lambda: decision.of_agent(model, t))

    def cloud(self, frame: Frame, role: str) -> Cloud | None:
        """Whole routes of many softmax agents (Fig. 4), in a walker's room as it is now."""
        if (model := self.model_of(role)) is None:
            return None
        name, cloud = self._cloud(frame.t, role, model)
        latest: dict[str, Cloud] = self._memo(("latest cloud", name), model.nature, dict)
        if self._waits or cloud.is_ready:
            latest[name] = cloud.result()
        return latest.get(name)

    def _cloud(self, t: float, role: str, model: LiveAgent) -> tuple[str, Later[Cloud]]:
        """With the role that it belongs to. The person shares the agent's while their rooms are the same."""
        edit = model.edit_at(t)
        policy = model.policy_at(t)
        seed = self.manner.seed or 0
        name = model.role
        if role == "person" and edit.rearranges(self.trial.room):
            name = role
            edit = Edit.none(self.trial.room)

        pace = model.pace

        def run(progress: Progress) -> Cloud:
            start = replace(edit.starting_state(model.walk), t=np.array([pace.departure]))
            agents = Agents(policy, edit.room, start, runs=CLOUD_RUNS, seed=seed, speed_m_s=pace.speed)
            return agents.cloud(progress)

        key = (model.walk, policy, edit.room, edit.start, seed)
        return name, self._memo(("cloud", name), key, lambda: Later(run))
