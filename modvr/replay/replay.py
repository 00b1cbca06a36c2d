"""One trial and its agent on one clock. The window, the panels and the video all draw from `frame_at`."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from modvr.analysis.looking import Looks, Sight
from modvr.core.arrays import Floats
from modvr.core.protocol import PAPER_PROTOCOL
from modvr.core.trial import Trial
from modvr.irl.method import policy_of
from modvr.irl.training import Training
from modvr.replay.pace import Alignment
from modvr.replay.values import ValueMaps
from modvr.replay.walkers import LiveAgent, Person, WalkerFrame
from modvr.sim.agent import CLOUD_RUNS, Agents
from modvr.sim.policies import Modular
from modvr.sim.walk import Walk

SETTLE_S = 0.6
"""Time after the agent's last step, for it to come to rest."""
_sight = lru_cache(maxsize=2)(Sight)


@dataclass(frozen=True)
class Manner:
    seed: int | None = None
    """None for greedy choices; otherwise the seed of softmax ones."""
    alignment: Alignment = Alignment.SPEED

    def __str__(self) -> str:
        choice = "greedy" if self.seed is None else f"softmax, seed {self.seed}"
        return choice + ", kept level" * (self.alignment is Alignment.PROGRESS)


@dataclass(frozen=True, eq=False)
class Frame:
    t: float
    walkers: dict[str, WalkerFrame]


class Replay:
    def __init__(
        self,
        trial: Trial,
        training: Training | None = None,
        manner: Manner | None = None,
        *,
        no_agent: str = "",
    ) -> None:
        """Without `training` there is no agent, and `no_agent` says why."""
        self.trial, self.training, self.manner, self.no_agent = trial, training, manner or Manner(), no_agent
        self.policy = policy_of(training.fit) if training else None
        self.walk = (
            Walk.of(trial, training.fit.protocol if training else PAPER_PROTOCOL)
            if trial.room.has_path or training
            else None
        )
        self.walkers: dict[str, Person | LiveAgent] = {"person": Person(trial, self.walk)}
        self.values: ValueMaps | None = None
        self.duration_s = trial.track.duration_s
        if self.policy and self.walk:
            agent = LiveAgent(self.walk, self.policy, self.manner.seed, self.manner.alignment)
            self.walkers["agent"] = agent
            self.values = ValueMaps(self.walk, self.policy) if isinstance(self.policy, Modular) else None
            self.duration_s = max(self.duration_s, agent.span[1] + SETTLE_S)

    def frame_at(self, t: float) -> Frame:
        return Frame(t, {role: walker.frame_at(t) for role, walker in self.walkers.items()})

    def looks(self, frame: Frame, tolerance_deg: float) -> Looks | None:
        """What the person's eyes are on in a frame; None in a blink, or with no gaze."""
        pose, sight = frame.walkers["person"].pose, _sight(self.trial.room, tolerance_deg)
        return (
            None
            if pose.gaze is None
            else sight.look(pose.head[None], pose.gaze[None], np.array([frame.t]), self.trial.contact_times)
        )

    @cached_property
    def cloud(self) -> list[Floats]:
        """Routes of many softmax agents (Fig. 4)."""
        if not (self.policy and self.walk):
            return []
        agents = Agents.beside(self.walk, self.policy, runs=CLOUD_RUNS, seed=self.manner.seed or 0)
        return [run.route for run in agents.finish()]
