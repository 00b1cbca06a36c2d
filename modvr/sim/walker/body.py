"""The body: how a step follows from the last steps and from the edge of the intended route just ahead.

A step is known by its length, and by its sideways part: how far it goes to the left of the last step's
heading. Both are expected to be linear in what is known, and have Student's t errors.
"""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.contact import turned
from modvr.core.geometry import direction, length, unit
from modvr.core.parameters import Gait
from modvr.core.room import Room
from modvr.core.standing import INTERVAL_S
from modvr.core.state import States
from modvr.sim.walker import loops
from modvr.sim.walker.course import Course

SECTION_S = 0.5
"""Sections lie about as far apart as the walker goes in this time."""
AIM = 0.75
"""The walker follows the edge that lies this many sections ahead of it."""
HOLD = 0.15
LEAD = 1.2
"""A step makes up `HOLD` of the distance to the intended route from a point `LEAD` sections in front.

They are not fitted, because they define the sway as what dies away within a few steps. Left free, `HOLD`
falls to 0.04, and whole detours count as sway.
"""
USUAL_STEP_M = 0.18
SHORTEST_STEP_M = 0.04
MOST_SIDEWAYS = 0.95
"""As a share of a step's length, so one step turns by 72° at most."""
SWAY_GROWTH = 0.3
"""The sideways error grows as this power of the step's length."""
LAPSE = 0.02
"""The chance, at each step, that the intended route is given up and taken up afresh from the body."""
AFRESH_M = 0.1
AFRESH_RAD = 0.4
"""How far a route that is taken up afresh may be from the body, and from the way that it goes."""


@dataclass(frozen=True, eq=False)
class Stance:
    """What a step depends on in each of some states, besides the parameters and the intended route.

    Attributes:
        progress: Along the course, in sections.
        strayed: Whether it is beyond the course's edge.
        steering: Times an edge's line, this gives the sideways metres by which the edge draws the step.
        last_m: The last step's length.
        sway_terms: What the sideways part is linear in, by state and `Gait.sway_weights`.
        pace_terms: The same for the length and `Gait.pace_weights`, but for the usual speed's pull.
    """

    progress: Floats
    strayed: Mask
    steering: Floats
    last_m: Floats
    sway_terms: Floats
    pace_terms: Floats

    @classmethod
    def of(cls, room: Room, course: Course, states: States) -> Stance:
        progress, off_m = course.locate(room, states.position, states.window, states.heading)
        forward = direction(states.heading)
        lengths = length(states.strides)
        earlier = states.strides[:, 1:]
        leftward = forward[:, :1] * earlier[..., 1] - forward[:, 1:] * earlier[..., 0]
        recent_m = np.maximum(lengths[:, :2].mean(axis=1), SHORTEST_STEP_M)
        bend = course.bearing_at(progress + AIM + 0.5) - course.bearing_at(progress + AIM - 0.5)
        bend_m = bend / course.spacing_m * recent_m**2
        # A step that was never taken says nothing of speeding up.
        quickening = np.where(lengths[:, 1:3] > 0, lengths[:, :2] - lengths[:, 1:3], 0)
        pace = np.log(recent_m / (course.spacing_m * INTERVAL_S / SECTION_S)).clip(-1, 1)
        haste = (quickening[:, 0] / recent_m).clip(-1, 1)
        sway_terms = np.column_stack([leftward, bend_m, leftward * pace[:, None], leftward * haste[:, None]])
        pace_terms = np.column_stack([quickening, np.abs(bend_m), np.abs(leftward[:, :2])])
        steering = HOLD * offset_terms(states.position + LEAD * course.spacing_m * forward)
        return cls(
            progress, np.abs(off_m) > course.lanes[-1], steering, lengths[:, 0], sway_terms, pace_terms
        )

    def momentum_m(self, gait: Gait) -> Floats:
        """The rest of the step's expected sideways part."""
        return self.sway_terms @ gait.sway_weights

    def sway_m(self, gait: Gait) -> Floats:
        """The scale of the sideways error."""
        return gait.sway_m * (np.maximum(self.last_m, SHORTEST_STEP_M) / USUAL_STEP_M) ** SWAY_GROWTH

    def errors(self, gait: Gait, left_m: Floats) -> Floats:
        """Steps with these sideways parts, in the form that `loops.observe` takes."""
        return np.column_stack([self.steering, left_m - self.momentum_m(gait)]) / self.sway_m(gait)[:, None]

    def length_m(self, gait: Gait, speed_m_s: float, pace: Floats) -> Floats:
        """The expected length, at this usual speed and with `pace` times as much added."""
        usual_m = speed_m_s * INTERVAL_S
        settling_m = gait.settling * (usual_m - self.last_m)
        return self.last_m + self.pace_terms @ gait.pace_weights + settling_m + gait.braking * usual_m * pace


def offset_terms(places: Floats) -> Floats:
    """Times an edge's line, this gives how far to the left of each place the line passes."""
    return np.column_stack([-places[:, 1], places[:, 0], np.ones(len(places))])


def sideways_m(steps: Floats, headings: Floats) -> Floats:
    """Each step's metres to the left of a heading."""
    return turned(steps[:, 0], steps[:, 1], headings)[1]


def steps_of(length_m: Floats, left_m: Floats, headings: Floats) -> Floats:
    left_m = left_m.clip(-MOST_SIDEWAYS * length_m, MOST_SIDEWAYS * length_m)
    forward_m = np.sqrt(length_m**2 - left_m**2)
    return np.column_stack(turned(forward_m, left_m, -headings))


def aimed_edges(course: Course, progress: Floats) -> Ints:
    """The edge that is followed from each place, unless a later one already was."""
    return np.minimum(progress + AIM, course.edges - 1).astype(np.int64)


def take_up_afresh(beliefs: Floats, lapse: float, course: Course, states: States, edges: Ints) -> None:
    """Mix into each belief, in place, a share of what the body alone says of its state's edge.

    An edge misfits by (its offset / `AFRESH_M`)² + 2 (1 - the cosine of its angle) / `AFRESH_RAD`².
    """
    going = unit(states.strides[:, :2].sum(axis=1) + 1e-6 * direction(states.heading))
    turning = 2 / AFRESH_RAD**2
    bodies = np.column_stack(
        [offset_terms(states.position) / AFRESH_M, turning * going, np.full(len(states), turning)]
    )
    loops.take_up_afresh(beliefs, lapse, np.ascontiguousarray(edges), course.lines, bodies)


def afresh(course: Course, states: States, edges: Ints) -> Floats:
    """The flattened belief about each state's edge, if nothing is known of it but where the body is."""
    beliefs = np.zeros((len(states), course.lines.shape[2]))
    take_up_afresh(beliefs, 1.0, course, states, edges)
    return beliefs
