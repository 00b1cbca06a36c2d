"""What an agent attends to: the object that most sways each of its steps.

It explains the model's choice. It is not a prediction of where a person looks.
"""

import math
from dataclasses import replace
from enum import IntEnum

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import bearing, direction, length
from modvr.replay.decision import Decision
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
        self._run = agent.whole_run
        self._ids: dict[int, int] = {}

    def _id_at(self, point: int) -> int:
        """That of the object that most sways the step from a point of the route, or -1."""
        run = self._run
        if not 0 <= point < len(run.times) - 1 or np.array_equal(run.route[point], run.route[point + 1]):
            return -1
        if point not in self._ids:
            t = run.times[point]
            edit = self._agent.edit_at(t)
            state = run.state(point, edit)
            there = state.present[0] & edit.room.placement_at(state.t).exists[0]
            found = -1
            if there.any():
                taken = float(run.headings[point + 1])
                decision = Decision.of(self._agent.policy_at(t), edit.room, state, taken=taken)
                assert decision.object_pulls is not None
                pulls = np.where(there, decision.object_pulls, -np.inf)
                if decision.share(float(pulls.max())) >= LEAST_SHARE:
                    found = edit.ids[pulls.argmax()]
            self._ids[point] = found
        return self._ids[point]

    def ids_at(self, times: Floats) -> Ints:
        """The id of the object attended to at each time, or -1. A recorded object's id is its index."""
        points, which = np.unique(
            np.searchsorted(self._run.times, times, side="right") - 1, return_inverse=True
        )
        ids = np.array([self._id_at(point) for point in points.tolist()], dtype=np.int64)[which]
        vanishing = [
            one for edit in self._agent.log for one in np.array(edit.ids)[edit.room.vanishes].tolist()
        ]
        return np.where(np.isin(ids, vanishing) & (self._run.contacts[ids] <= times), -1, ids)

    def applied_to(self, frame: WalkerFrame) -> WalkerFrame:
        """With the head turning to its object, as far as a neck allows."""
        point = int(np.searchsorted(self._run.times, frame.t, side="right")) - 1
        if point < 0:
            return frame
        times = self._run.times
        turn_s = min(TURN_S, times[point + 1] - times[point]) if point + 1 < len(times) else TURN_S
        share = min((frame.t - times[point]) / turn_s, 1)
        before, after = (self._neck_for(one, frame.pose) for one in (point - 1, point))
        turn, rise = before + share**2 * (3 - 2 * share) * (after - before)
        axes = upright_axes(np.append(direction(frame.pose.heading + turn), math.tan(rise)))
        ids = self._agent.edit_at(frame.t).ids
        (found,) = self.ids_at(np.array([frame.t])).tolist()
        return replace(
            frame, pose=replace(frame.pose, head_axes=axes), attended=ids.index(found) if found in ids else -1
        )

    def _neck_for(self, point: int, pose: Pose) -> Floats:
        """The head's turn from the body, and its rise, to the object of a step."""
        if (found := self._id_at(point)) < 0:
            return np.array([0, math.asin(pose.head_axes[2, 0])])
        t = self._run.times[point]
        edit = self._agent.edit_at(t)
        index = edit.ids.index(found)
        place = edit.room.placement_at(np.array([t])).position[0, index]
        at_first = place - self._run.route[point]
        way = place - pose.head[:2] if length(at_first) > FOLLOWED_BEYOND_M else at_first
        # Its side is settled as the step begins, so that the head never swings across in the middle of one.
        bearings = [pose.heading, self._run.headings[point + 1], bearing(at_first), bearing(way)]
        turn = np.unwrap(np.array(bearings))[-1] - pose.heading
        rise = math.atan2(edit.room.centres[index, 2] - pose.head[2], length(way))
        return np.array([np.clip(turn, -NECK_REACH, NECK_REACH), np.clip(rise, -STEEPEST, STEEPEST)])


def agreement(analysis: GazeAnalysis, attention: Attention, times: Floats) -> Ints:
    """At each time, the `Agreement` of the person's fixation with the agent's attention."""
    person = np.append(analysis.fixations.on.object, -1)[analysis.fixations.at(times)]
    agent = attention.ids_at(times)
    return np.select(
        [(person < 0) | (agent < 0), person == agent], [Agreement.NEITHER, Agreement.SAME], Agreement.APART
    )
