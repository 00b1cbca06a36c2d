"""Everyone else who walked a room, on the clock of the trial on show."""

from collections.abc import Sequence
from functools import cached_property

from modvr.core.arrays import Floats
from modvr.core.trial import Label, Trial, label_order
from modvr.replay.motion import Motion, Pose
from modvr.replay.pace import Alignment, Pace
from modvr.replay.walkers import motion_of
from modvr.sim.walk import Walk

MOST_WALKING = 30


class Crowd:
    def __init__(self, trial: Trial, others: Sequence[Trial]) -> None:
        self._trial, self.trials = trial, others
        self.tasks: list[Label] = sorted({other.task for other in others}, key=label_order)

    @cached_property
    def _motions(self) -> list[tuple[Motion, float]]:
        """Each with its head start, since people stand for different times before they set off."""
        own = _departure(self._trial) if self.trials else 0.0  # alone, it may have no path
        return [(motion_of(other), _departure(other) - own) for other in self.trials[:MOST_WALKING]]

    def at(self, t: float) -> list[tuple[Label, Pose]]:
        """Each one's task and pose, with all setting off at once."""
        pairs = zip(self.trials, self._motions, strict=False)
        return [(other.task, motion.pose(t + ahead)) for other, (motion, ahead) in pairs]

    @property
    def routes(self) -> list[tuple[Label, Floats]]:
        return [(other.task, route) for other in self.trials for route in other.track.routes]


def _departure(trial: Trial) -> float:
    return Pace(Walk.of(trial), Alignment.SPEED).departure
