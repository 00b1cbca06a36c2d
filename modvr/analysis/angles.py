"""Angular differences between a predicted step and the person's real one."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, turn_between
from modvr.sim.policies import Policy
from modvr.sim.walk import Walk


def angular_differences(walk: Walk, policy: Policy) -> Floats:
    """Degrees at each decision, for the policy's greedy step were it in the person's place."""
    predicted, steps = policy.choose(walk.trial.room, walk.states[walk.deciding]), walk.steps[walk.deciding]
    return np.degrees(turn_between(bearing(predicted), bearing(steps))) * steps.any(axis=1)
