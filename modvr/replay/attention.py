"""What an agent attends to: the object that most sways each of its steps.

It explains the model's choice. It is not a prediction of where a person looks.
"""

import cmath
import math
from bisect import bisect_right
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats, Ints
from modvr.replay.decision import Decision
from modvr.replay.live import LiveRun
from modvr.replay.motion import NECK_REACH, Pose, upright_axes
from modvr.replay.walkers import LiveAgent, WalkerFrame

LEAST_SHARE = 0.02
"""An object with less of all the pulls on a step than this is not attended to."""
TURN_S = 0.3
FOLLOWED_BEYOND_M = 0.9
"""The head does not follow a nearer object through a step, which may pass right through it."""
STEEPEST = math.radians(45)


class Agreement(IntEnum):
    NEITHER = 0
    """The person is fixating no object, or the agent attends to none."""
    APART = 1
    SAME = 2


class Attention:
    """Each step's object is worked out when it is first asked for."""

    def __init__(self, agent: LiveAgent) -> None:
        self._agent = agent
        self._ids: dict[int, int] = {}
        self._places: dict[int, tuple[complex, float]] = {}
        """Where each step's object is as the step begins: on the floor, and its height."""
        vanishing = [one for edit in agent.log for one in np.array(edit.ids)[edit.room.vanishes].tolist()]
        self._gone_at = np.full(len(self._run.contacts) + 1, np.inf)
        """When each object vanishes, by its id."""
        self._gone_at[vanishing] = self._run.contacts[vanishing]

    @property
    def _run(self) -> LiveRun:
        return self._agent.furthest_run

    def look_ahead(self) -> None:
        """Wait for the agent's whole run. Until then, times beyond the clock's cannot be asked about."""
        self._agent.whole_run.result()

    def _id_at(self, point: int) -> int:
        """That of the object that most sways the step from a point of the route, or -1."""
        run = self._run
        if not 0 <= point < len(run.times) - 1:
            return -1
        if point not in self._ids:
            t = run.times[point]
            edit = self._agent.edit_at(t)
            state = run.state(point, edit)
            placed = edit.room.placement_at(state.t)
            there = state.present[0] & placed.exists[0]
            found = -1
            if there.any() and not np.array_equal(run.route[point], run.route[point + 1]):
                taken = float(run.headings[point + 1])
                decision = Decision.of(self._agent.policy_at(t), edit.room, state, taken=taken)
                assert decision.object_pulls is not None
                pulls = np.where(there, decision.object_pulls, -np.inf)
                if decision.share(float(pulls.max())) >= LEAST_SHARE:
                    index = int(pulls.argmax())
                    found = edit.ids[index]
                    self._places[point] = complex(*placed.position[0, index]), edit.room.centres[index, 2]
            self._ids[point] = found
        return self._ids[point]

    def ids_at(self, times: Floats) -> Ints:
        """The id of the object attended to at each time, or -1. A recorded object's id is its index."""
        points, which = np.unique(
            np.searchsorted(self._run.times, times, side="right") - 1, return_inverse=True
        )
        ids = np.array([self._id_at(point) for point in points.tolist()], dtype=np.int64)[which]
        return np.where(self._gone_at[ids] <= times, -1, ids)

    def applied_to(self, frame: WalkerFrame) -> WalkerFrame:
        """With the head turning to its object, as far as a neck allows."""
        times = self._run.times
        point = bisect_right(times, frame.t) - 1
        if point < 0:
            return frame
        turn_s = min(TURN_S, times[point + 1] - times[point]) if point + 1 < len(times) else TURN_S
        share = min((frame.t - times[point]) / turn_s, 1)
        before, after = (np.array(self._neck_for(one, frame.pose)) for one in (point - 1, point))
        turn, rise = before + share**2 * (3 - 2 * share) * (after - before)
        axes = upright_axes(frame.pose.heading + turn, rise)
        ids = self._agent.edit_at(frame.t).ids
        found = self._id_at(point)
        attended = ids.index(found) if found in ids and frame.t < self._gone_at[found] else -1
        return replace(frame, pose=replace(frame.pose, head_axes=axes), attended=attended)

    def _neck_for(self, point: int, pose: Pose) -> tuple[float, float]:
        """The head's turn from the body, and its rise, to the object of a step."""
        if self._id_at(point) < 0:
            return 0, math.asin(pose.head_axes[2, 0])
        place, height = self._places[point]
        x, y, eyes = pose.head.tolist()
        at_first = place - complex(*self._run.route[point])
        way = place - complex(x, y) if abs(at_first) > FOLLOWED_BEYOND_M else at_first
        # Its side is settled as the step begins, so that the head never swings across in the middle of one.
        bearings = [pose.heading, self._run.headings[point + 1], cmath.phase(at_first), cmath.phase(way)]
        turn = sum(math.remainder(second - first, math.tau) for first, second in pairwise(bearings))
        rise = math.atan2(height - eyes, abs(way))
        return min(max(turn, -NECK_REACH), NECK_REACH), min(max(rise, -STEEPEST), STEEPEST)


def agreement(analysis: GazeAnalysis, attention: Attention, times: Floats) -> Ints:
    """At each time, the `Agreement` of the person's fixation with the agent's attention."""
    person = np.append(analysis.fixations.on.object, -1)[analysis.fixations.at(times)]
    attention.look_ahead()
    agent = attention.ids_at(times)
    return np.select(
        [(person < 0) | (agent < 0), person == agent], [Agreement.NEITHER, Agreement.SAME], Agreement.APART
    )
