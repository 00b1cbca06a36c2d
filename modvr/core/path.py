"""A path as a curve, and how far along it a walker is.

Nearness alone cannot tell that, since a path may cross itself, close in a loop or return along itself. A
place is therefore matched to a waypoint by its distance, by the direction of travel, and by continuity.
`Curve.follow` does that step by step. `Curve.align` weighs a whole walk, to find where on the path it begins.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.core.geometry import arc_length, direction, interpolate, length, unit

SPACING_M = 0.6
"""Between the waypoints that a model sees, which is the study's usual spacing."""
AGAINST_M = 0.5
"""Walking against the path at a waypoint counts as being this much further from it."""
BACKWARD_COST = 0.5
FORWARD_COST = 0.05
"""Of moving a whole walk's match by a metre of path, as metres walked times metres off the path."""
FREE_AHEAD = 2
FREE_BEHIND = 1
"""From one step to the next, a match moves so many waypoints for nothing."""
LEAP_COST = 0.5
MOST_LEAP_COST_M = 1.0
"""Each further metre counts as half a metre off the path. The limit lets a short cut be followed."""
HAIRPIN_COSINE = -0.95
LEAST_WEIGHT_M = 1e-3


@dataclass(frozen=True, eq=False)
class PathMatch:
    """A whole walk matched to a path."""

    nearest: Ints
    """The waypoint that each of the walk's places is matched to."""
    cost: float

    @cached_property
    def last(self) -> int:
        """The last place of the walk's longest advance along the path."""
        advance = self.nearest - np.minimum.accumulate(self.nearest)
        return len(advance) - 1 - int(advance[::-1].argmax())

    @cached_property
    def first(self) -> int:
        """The last place at the waypoint from which that advance sets out."""
        return self.last - int(self.nearest[self.last :: -1].argmin())


class Curve:
    """A path with evenly spaced waypoints. Counted from the goal, they lie alike however it was typed."""

    def __init__(self, typed: Floats) -> None:
        typed_along = arc_length(typed)
        self.length_m = float(typed_along[-1])
        count = max(1, round(self.length_m / SPACING_M))
        self.along = np.concatenate([[0], self.length_m - SPACING_M * np.arange(count)[::-1]])
        """Metres from the start to each waypoint."""
        self.waypoints = interpolate(self.along, typed_along, typed)
        held_at_ends = np.concatenate([self.waypoints[:1], self.waypoints, self.waypoints[-1:]])
        self.tangents = unit(held_at_ends[2:] - held_at_ends[:-2])

    def follow(self, positions: Floats, headings: Floats, previous: Ints) -> Ints:
        """The waypoint that each agent is at, given the one that it was at a step ago."""
        return (self._mismatch(positions, direction(headings)) + self._leaps[previous]).argmin(axis=1)

    def follow_along(self, positions: Floats, headings: Floats, previous: int) -> list[int]:
        """The same rule for one walker's successive positions. Nothing in it looks ahead."""
        nearest = []
        for mismatch in self._mismatch(positions, direction(headings)):
            previous = int((mismatch + self._leaps[previous]).argmin())
            nearest.append(previous)
        return nearest

    def align(self, route: Floats) -> PathMatch:
        """The cheapest match of all of a route's places, by dynamic programming.

        A place weighs as much as the step into it is long, so neither pauses nor the sampling rate matter.
        """
        steps = np.diff(route, axis=0, prepend=route[:1])
        weights = length(steps).clip(LEAST_WEIGHT_M, SPACING_M)
        weights[0] = weights[:2].max()
        totals = weights[:, None] * self._mismatch(route, unit(steps))
        forward = FORWARD_COST * self.along
        backward = BACKWARD_COST * self.along
        for before, now in pairwise(totals):
            from_behind = np.minimum.accumulate(before - forward) + forward
            from_ahead = np.minimum.accumulate((before + backward)[::-1])[::-1] - backward
            now += np.minimum(from_behind, from_ahead)

        @cache
        def moves_to(at: int) -> Floats:
            return np.maximum(forward[at] - forward, backward - backward[at])

        nearest = [int(totals[-1].argmin())]
        for before in totals[-2::-1]:
            nearest.append(int((before + moves_to(nearest[-1])).argmin()))
        return PathMatch(np.array(nearest[::-1]), float(totals[-1].min()))

    @cached_property
    def _leaps(self) -> Floats:
        """The cost of moving a match in one step, by the waypoint that it is at and the one that it goes to.

        A hairpin that has been rounded stays behind, or a walker could swing across its tip for ever.
        """
        waypoints = np.arange(len(self.along))
        offsets = waypoints - waypoints[:, None]
        back_round_a_hairpin = (offsets < 0) & (self.tangents @ self.tangents.T < HAIRPIN_COSINE)
        return np.where(back_round_a_hairpin, MOST_LEAP_COST_M, _leap_costs(offsets))

    def _mismatch(self, places: Floats, ways: Floats) -> Floats:
        """By place and waypoint: the distance, and more where the way of travel is against the path's."""
        x, y = self.waypoints.T
        distances = np.hypot(places[:, :1] - x, places[:, 1:] - y)
        return distances - AGAINST_M * np.minimum(ways @ self.tangents.T, 0)


def _leap_costs(offsets: Ints) -> Floats:
    """Of moving a match by so many waypoints in one step, in metres off the path."""
    leaps = np.maximum(offsets - FREE_AHEAD, -offsets - FREE_BEHIND)
    return (LEAP_COST * SPACING_M * leaps).clip(0, MOST_LEAP_COST_M)
