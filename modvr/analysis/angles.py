"""Angular differences between a predicted step and the person's real one."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, signed_turn
from modvr.sim.policies import KeepHeading, Policy
from modvr.sim.walk import Walk

SERIES = ("Model", "Keep heading")


def signed_differences(walk: Walk, policy: Policy) -> Floats:
    """At each decision, by how many degrees the policy's greedy step lies left of the person's."""
    predicted = policy.choose(walk.trial.room, policy.recall(walk)[walk.deciding])
    steps = walk.steps[walk.deciding]
    return np.degrees(signed_turn(bearing(predicted), bearing(steps))) * steps.any(axis=1)


def angular_differences(walk: Walk, policy: Policy) -> Floats:
    return np.abs(signed_differences(walk, policy))


@dataclass(frozen=True, eq=False)
class AngleSeries:
    t: Floats
    angles: dict[str, Floats]
    """The model's and the baseline's at each sample; NaN at one that is not a decision."""

    def mean(self, name: str) -> float:
        counted = self.angles[name][~np.isnan(self.angles[name])]
        return float(counted.mean()) if len(counted) else np.nan

    @property
    def highest(self) -> float:
        """The top of an axis that holds them."""
        return float(np.nanmax([90, *np.concatenate(list(self.angles.values()))]))


def angle_series(walk: Walk, policy: Policy) -> AngleSeries:
    angles = np.full((2, len(walk.t)), np.nan)
    if len(walk.deciding):
        angles[:, walk.deciding] = [angular_differences(walk, one) for one in (policy, KeepHeading())]
    return AngleSeries(walk.t, dict(zip(SERIES, angles, strict=True)))
