"""One trial and its agent on one clock. The window, the panels and the video all draw from `frame_at`."""

from dataclasses import dataclass
from functools import cached_property

from modvr.core.arrays import Floats
from modvr.core.trial import Trial
from modvr.irl.training import Training
from modvr.replay.pace import Alignment
from modvr.replay.values import ValueMaps
from modvr.replay.walkers import LiveAgent, Person, WalkerFrame
from modvr.sim.agent import Agents
from modvr.sim.walk import Walk

CLOUD_RUNS = 200
SETTLE_S = 0.6
"""Time after the agent's last step, for it to come to rest."""


@dataclass(frozen=True)
class Policy:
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
        policy: Policy | None = None,
        *,
        no_agent: str = "",
    ) -> None:
        """Without `training` there is no agent, and `no_agent` says why."""
        self.trial, self.training, self.policy, self.no_agent = trial, training, policy or Policy(), no_agent
        self.walk = Walk.of(trial) if trial.room.has_path or training else None
        self.walkers: dict[str, Person | LiveAgent] = {"person": Person(trial, self.walk)}
        self.values: ValueMaps | None = None
        self.duration_s = trial.track.duration_s
        if training and self.walk:
            agent = LiveAgent(self.walk, training.parameters, self.policy.seed, self.policy.alignment)
            self.walkers["agent"] = agent
            self.values = ValueMaps(self.walk, training.parameters)
            self.duration_s = max(self.duration_s, agent.forecast_end() + SETTLE_S)

    def frame_at(self, t: float) -> Frame:
        return Frame(t, {role: walker.frame_at(t) for role, walker in self.walkers.items()})

    @cached_property
    def cloud(self) -> list[Floats]:
        """Routes of many softmax agents (Fig. 4)."""
        if not (self.training and self.walk):
            return []
        agents = Agents.beside(
            self.walk, self.training.parameters, runs=CLOUD_RUNS, seed=self.policy.seed or 0
        )
        return [run.route for run in agents.finish()]
