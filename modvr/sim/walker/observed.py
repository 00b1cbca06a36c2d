"""A person's walk as the walker sees it: steps that tell of an intended route."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import length
from modvr.core.memo import Memo
from modvr.core.module import Module
from modvr.core.parameters import Gait
from modvr.core.trial import Trial
from modvr.sim.walk import Walk
from modvr.sim.walker import loops
from modvr.sim.walker.body import LAPSE, SECTION_S, Stance, afresh, aimed_edges, sideways_m
from modvr.sim.walker.course import course_of
from modvr.sim.walker.pace import Paces
from modvr.sim.walker.plans import Surveyor
from modvr.sim.walker.terrain import HORIZON

MOST_EDGES_AT_ONCE = HORIZON - 2
"""A belief that would have to leap further begins again."""


class Followed(NamedTuple):
    """What `loops.follow` returns."""

    densities: Floats
    before: Floats
    after: Floats
    passed: Floats


class ObservedWalk:
    """All that a fit does not change, for each of a walk's decisions. The gait gives the course's size."""

    def __init__(self, walk: Walk, modules: Sequence[Module], gait: Gait) -> None:
        room = walk.trial.room
        deciding = walk.deciding
        states = walk.states[deciding]
        self.origin = walk.states.position[walk.start]
        self.course = course_of(room, self.origin, gait)
        self.speed_m_s = walk.speed_m_s
        self.stance = Stance.of(room, self.course, states)
        self.length_m = length(walk.steps[deciding])
        self.left_m = sideways_m(walk.steps[deciding], states.heading)

        # A belief lasts through standing, but not through a step that was unseen or is no decision.
        aimed = aimed_edges(self.course, self.stance.progress)
        steps_so_far = np.cumsum(walk.moving | ~walk.seen)
        fresh = np.diff(steps_so_far[deciding], prepend=-2) > 1
        fresh[1:] |= np.abs(np.diff(aimed)) > MOST_EDGES_AT_ONCE
        raised = self.course.edges * np.cumsum(fresh)
        self.wanted = np.maximum.accumulate(aimed + raised) - raised
        self.edges = np.roll(self.wanted, 1)
        self.edges[fresh] = self.wanted[fresh]
        self.lapses = np.where(fresh, 1.0, LAPSE)
        self.afresh = afresh(self.course, states, self.wanted).astype(np.float32)

        usual_speed_m_s = gait.spacing_m / SECTION_S
        planning = (self.edges < self.wanted) | fresh
        surveyor = Surveyor(room, modules, self.course, usual_speed_m_s)
        self.replans = surveyor.replans
        self.outlook = surveyor.outlook(states[planning], self.edges[planning])
        self.offsets = self.outlook.joined_offsets[np.cumsum(planning) - 1]
        bearings = self.course.bearing_at(self.stance.progress)
        self.paces = Paces.of(room, modules, states, usual_speed_m_s, bearings)

    def follow(self, moves: Floats, values: Floats, onward: Floats, errors: Floats) -> Followed:
        """Infer the intended route step by step. The plans are the outlook's, `joined`."""
        return Followed(
            *loops.follow(
                self.afresh,
                self.lapses,
                self.edges,
                self.wanted,
                self.offsets,
                moves,
                values,
                onward,
                self.course.lines,
                errors,
            )
        )


_kept: WeakKeyDictionary[Trial, Memo] = WeakKeyDictionary()
"""Not in the trial's own memo, which travels with it to other processes: these are large."""


def observed(walk: Walk, modules: Sequence[Module], gait: Gait) -> ObservedWalk:
    """Kept as long as the trial is, since every fit that it is part of asks for the same."""
    memo = _kept.setdefault(walk.trial, Memo())
    name = (gait.spacing_m, gait.berth_m)
    return memo(name, (walk.protocol, tuple(modules)), lambda: ObservedWalk(walk, modules, gait))
