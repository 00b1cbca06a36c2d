"""Angular differences between a predicted step and the person's real one, in degrees a decision."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, turn_between
from modvr.core.parameters import Parameters
from modvr.sim.values import ACTIONS, q_values
from modvr.sim.walk import Walk


def model_differences(walk: Walk, parameters: Parameters) -> Floats:
    """For the agent's greedy action, were it in the person's place."""
    q = q_values(parameters, walk.trial.room, walk.states[walk.deciding])
    return _differences(walk, ACTIONS[q.argmax(axis=1)])


def keep_heading_differences(walk: Walk) -> Floats:
    """For the baseline that repeats the direction of the last step, and before any step faces the goal."""
    earlier = np.vstack([walk.trial.room.waypoints[-1] - walk.states.position[0], walk.steps])
    latest = np.maximum.accumulate(np.arange(len(earlier)) * earlier.any(axis=1))
    return _differences(walk, bearing(earlier[latest[walk.deciding]]))


def _differences(walk: Walk, predicted: Floats) -> Floats:
    steps = walk.steps[walk.deciding]
    return np.degrees(turn_between(predicted, bearing(steps))) * steps.any(axis=1)
