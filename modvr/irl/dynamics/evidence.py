"""Walks made ready for a law of motion to be tried on many times: their single steps, and their routes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import arc_length, bearing, length, signed_turn
from modvr.core.standing import INTERVAL_S
from modvr.core.state import States
from modvr.core.trial import FINISHED_WITHIN_M
from modvr.sim.dynamics.motion import Coefficients, Law, Starts, compiled, share_along, walk_on
from modvr.sim.dynamics.policy import starts_of
from modvr.sim.dynamics.surroundings import Surroundings, surroundings
from modvr.sim.walk import Walk

MOST_STEPS = 3500
MOST_PAIRS = 100_000
"""Of a step and an object. These two limits keep a fit to about a second, however much was recorded."""
LEAST_STEPS = 400
LONGEST_STRETCH = 150
"""In steps. A longer walk is cut into stretches, and a run sets out from the start of each."""
SPARE_TIME = 2
"""A run may take this many times as long as the person did."""


class StepErrors(NamedTuple):
    """The law's steps less the person's."""

    turn_rad: Floats
    speed_m_s: Floats


class Stretch(NamedTuple):
    around: Surroundings
    start: Starts
    route: Floats
    reach_m: float
    """How much of a run is compared with it: all, if it ends at the goal, and otherwise as much as it has."""


def evenly[Item](items: Sequence[Item], most: int) -> list[Item]:
    """So many of the items, spread evenly among them."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _step_limit(walks: Sequence[Walk]) -> int:
    objects = max(len(walk.trial.room.objects) for walk in walks)
    return max(LEAST_STEPS, min(MOST_STEPS, MOST_PAIRS // (objects + 1)))


class Steps:
    """People's decisions, each of which a law predicts from the person's own state."""

    def __init__(self, law: Law, walks: Sequence[Walk], sources: Sequence[str]) -> None:
        self._law = law
        share = _step_limit(walks) / sum(len(walk.deciding) for walk in walks)
        self._situations = []
        taken = []
        for walk in walks:
            samples = np.array(evenly(walk.deciding.tolist(), math.ceil(share * len(walk.deciding))))
            states = walk.states[samples]
            self._situations.append(
                (surroundings(walk.trial.room, sources, walk.protocol, states.t), starts_of(states))
            )
            taken.append(walk.steps[samples])
        self._bearings = bearing(np.vstack(taken))
        self._lengths_m = length(np.vstack(taken))

    def __len__(self) -> int:
        return len(self._bearings)

    def errors(self, coefficients: Coefficients) -> StepErrors:
        steps = np.vstack([walk_on(self._law, coefficients, *one, 1)[:, 0] for one in self._situations])
        turns = signed_turn(bearing(steps), self._bearings) * (self._lengths_m > 0)
        return StepErrors(turns, (length(steps) - self._lengths_m) / INTERVAL_S)


class Routes:
    """People's routes, each of which a law walks by itself from where the person began."""

    def __init__(self, law: Law, walks: Sequence[Walk], sources: Sequence[str]) -> None:
        self._law = law
        parts = [
            (walk, seen[first : first + LONGEST_STRETCH + 1])
            for walk in walks
            for seen in walk.seen_stretches
            for first in range(0, len(seen) - 1, LONGEST_STRETCH)
        ]
        share = _step_limit(walks) / max(1, sum(len(states) for _, states in parts))
        self._stretches = [_stretch(*part, sources) for part in evenly(parts, math.ceil(share * len(parts)))]

    def gap_m(self, coefficients: Coefficients) -> float:
        """The mean route gap, in which each stretch counts by its number of steps."""
        total_m = 0.0
        for around, start, route, reach_m in self._stretches:
            (steps,) = walk_on(self._law, coefficients, around, start, SPARE_TIME * len(route))
            total_m += len(route) * _gap(steps, route, reach_m)
        return total_m / max(1, sum(len(stretch.route) for stretch in self._stretches))


def _stretch(walk: Walk, states: States, sources: Sequence[str]) -> Stretch:
    room = walk.trial.room
    # Standing is cut out of a stretch, so its first step ends at its second state's time.
    times = states.t[1] + INTERVAL_S * (np.arange(SPARE_TIME * len(states)) - 1)
    finishes = states.t[-1] >= walk.seen_stretches[-1].t[-1]
    at_goal = finishes and length(states.position[-1] - room.goal) <= FINISHED_WITHIN_M
    return Stretch(
        surroundings(room, sources, walk.protocol, times),
        starts_of(states[:1]),
        np.array(states.position, order="C"),
        math.inf if at_goal else float(arc_length(states.position)[-1]),
    )


@compiled
def _gap(steps: Floats, route: Floats, reach_m: float) -> float:
    """Between a route and the run that takes these steps from its start.

    It is measured at the two routes' own points, which is many times quicker than `route_gap`.
    """
    run = np.empty((len(steps) + 1, 2))
    run[0] = route[0]
    taken = 0
    while taken < len(steps) and reach_m > 0:
        step_m = math.sqrt(steps[taken, 0] ** 2 + steps[taken, 1] ** 2)
        if taken and not step_m and not steps[taken:].any():
            break
        run[taken + 1, 0] = run[taken, 0] + steps[taken, 0]
        run[taken + 1, 1] = run[taken, 1] + steps[taken, 1]
        reach_m -= step_m
        taken += 1
    return (_mean_distance(run[: taken + 1], route) + _mean_distance(route, run[: taken + 1])) / 2


@compiled
def _mean_distance(points: Floats, line: Floats) -> float:
    total_m = 0.0
    for point in range(len(points)):
        least = (points[point, 0] - line[0, 0]) ** 2 + (points[point, 1] - line[0, 1]) ** 2
        for side in range(len(line) - 1):
            x = points[point, 0] - line[side, 0]
            y = points[point, 1] - line[side, 1]
            side_x = line[side + 1, 0] - line[side, 0]
            side_y = line[side + 1, 1] - line[side, 1]
            share = share_along(x, y, side_x, side_y)
            least = min(least, (x - share * side_x) ** 2 + (y - share * side_y) ** 2)
        total_m += math.sqrt(least)
    return total_m / len(points)
