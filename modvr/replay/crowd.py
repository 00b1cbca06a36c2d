"""Everyone else who walked a room, on the clock of the trial on show."""

from collections.abc import Sequence

from modvr.core.arrays import Floats
from modvr.core.progress import Progress
from modvr.core.trial import Label, Trial, label_order
from modvr.replay.later import Later
from modvr.replay.motion import Motion, Pose
from modvr.replay.walkers import motion_of
from modvr.sim.walk import Walk

MOST_WALKING = 30


class Crowd:
    def __init__(self, trial: Trial, others: Sequence[Trial], *, waits: bool = True) -> None:
        """Unless it `waits`, no one walks until something else has asked for the `motions`."""
        self._waits = waits
        self.motions = Later(self._motions)
        self._trial = trial
        self.trials = others
        self.tasks: list[Label] = sorted({other.task for other in others}, key=label_order)

    def task_title(self, task: Label) -> str:
        """In a few words: what its instruction calls it, or else its label."""
        instruction = next(other.instruction for other in self.trials if other.task == task)
        return instruction.brief or ("unknown task" if task is None else f"task {task}")

    def _motions(self, progress: Progress) -> list[tuple[Motion, float]]:
        """Each with its head start, since people stand for different times before they set off."""
        own = _departure(self._trial) if self.trials else 0.0  # alone, it may have no goal
        motions = []
        for other in self.trials[:MOST_WALKING]:
            progress(0, 0)
            motions.append((motion_of(other), _departure(other) - own))
        return motions

    def at(self, t: float) -> list[tuple[Label, Pose]]:
        """Each one's task and pose, with all setting off at once."""
        motions = self.motions.result() if self._waits or self.motions.is_ready else []
        pairs = zip(self.trials, motions, strict=False)
        return [(other.task, motion.pose(t + ahead)) for other, (motion, ahead) in pairs]

    @property
    def routes(self) -> list[tuple[Label, Floats]]:
        return [(other.task, route) for other in self.trials for route in other.track.routes]


def _departure(trial: Trial) -> float:
    walk = Walk.of(trial)
    return walk.departure_s(walk.speed_m_s)
