"""The object that most sways an agent, beside the one that the person looked at."""

from dataclasses import dataclass

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import length
from modvr.core.standing import INTERVAL_S
from modvr.sim.policies import Explained
from modvr.sim.walk import Walk


@dataclass(frozen=True, eq=False)
class Attention:
    """For each fixation, at the decision nearest to its middle. -1 or NaN where there is none."""

    weightiest: Ints
    """The object that does most for the agent's greedy action: its value there, less its mean over all."""
    nearest: Ints
    chance: Floats


def attention(analysis: GazeAnalysis, policy: Explained) -> Attention:
    walk = Walk.of(analysis.trial, policy.protocol)
    fixations = analysis.fixations
    room = analysis.trial.room
    sample = np.rint((fixations.start + fixations.end) / 2 / INTERVAL_S).astype(np.int64)
    rows = np.flatnonzero(np.isin(sample, walk.deciding))
    there = walk.states.present & room.placement_at(walk.states.t).exists
    rows = rows[there[sample[rows]].any(axis=1)]
    result = Attention(
        np.full(len(fixations), -1), np.full(len(fixations), -1), np.full(len(fixations), np.nan)
    )
    if len(rows):
        states = policy.recall(walk)[sample[rows]]
        there = there[sample[rows]]
        result.weightiest[rows] = np.where(there, policy.contributions(room, states), -np.inf).argmax(axis=1)
        away = length(states.position[:, None] - room.placement_at(states.t).position)
        result.nearest[rows] = np.where(there, away, np.inf).argmin(axis=1)
        result.chance[rows] = 1 / there.sum(axis=1)
    return result
