"""Soft value iteration over a course: a route is as likely as the exponential of its return."""

from functools import cached_property

import numpy as np

from modvr.core.arrays import Floats
from modvr.sim.course import FAN, LANES, SECTION_M, Course

END_SPREAD_M = 0.2
START_SPREAD = 0.6
"""How near to the path's ends routes begin and end, and in radians how straight they set out."""
SHARPNESS = 30.0
"""The cost to a central route of each square metre between it and the cloud's routes."""
_AT_END = np.exp(-((LANES / END_SPREAD_M) ** 2) / 2)


class Plans:
    """Many plans of one course, along the last axis of every array. `returns` is by section and lane.

    The work is on exponentials, and in the precision of `returns`: single serves the places that routes
    are likely to cross, and double is needed to lead a walker back from anywhere.
    """

    def __init__(
        self, course: Course, returns: Floats, effort: Floats | float, turning: Floats | float
    ) -> None:
        self._course = course
        self._kind = returns.dtype
        count = returns.shape[2]
        self._floor = np.finfo(self._kind).tiny ** 0.4
        self._gains = self._exp(returns - returns.max(axis=1, keepdims=True))[:, :, None]
        efforts, which = np.unique(effort, return_inverse=True)
        self._efforts = self._exp(course.detour_m[..., None] * -efforts.astype(self._kind)), np.ravel(which)
        turning = np.broadcast_to(turning, count)
        self._turns = [
            (np.flatnonzero(turning == cost), self._exp(course.bends * self._kind.type(-cost)))
            for cost in dict.fromkeys(turning)
        ]

    @cached_property
    def _prospects(self) -> Floats:
        course = self._course
        gains = self._gains
        prospects = np.empty((len(course) - 1, len(LANES), len(FAN), gains.shape[3]), self._kind)
        later = (_AT_END.astype(self._kind)[:, None, None] * gains[-1]).repeat(len(FAN), axis=1)
        for section in reversed(range(len(prospects))):
            landed = (course.moves[section] @ later.reshape(-1, later.shape[2])).reshape(later.shape)
            prospects[section] = self._rescaled(self._with_effort(landed, section))
            later = self._turned(prospects[section], section, onwards=False) * gains[section]
        return prospects

    @property
    def values(self) -> Floats:
        """Q by section, lane and heading, give or take a constant, before the cost of turning that way."""
        return np.log(self._prospects)

    @property
    def shares(self) -> Floats:
        """By section and lane: the share of all routes that cross there."""
        course = self._course
        gains = self._gains
        prospects = self._prospects
        shares = np.empty((len(course), len(LANES), gains.shape[3]), self._kind)
        reached = np.outer(_AT_END, np.exp(-((FAN / START_SPREAD) ** 2) / 2)).astype(self._kind)[..., None]
        for section, prospect in enumerate(prospects):
            leaving = self._turned(reached * gains[section], section, onwards=True)
            shares[section] = np.einsum("lhp,lhp->lp", leaving, prospect)
            leaving = self._with_effort(leaving, section).reshape(-1, prospect.shape[2])
            reached = self._rescaled((course.arrivals[section] @ leaving).reshape(prospect.shape))
        shares[-1] = reached.sum(axis=1) * gains[-1, :, 0] * _AT_END[:, None]
        return shares / shares.sum(axis=1, keepdims=True)

    def _exp(self, exponents: Floats) -> Floats:
        return np.exp(np.maximum(exponents, np.log(self._floor) / 2))

    def _rescaled(self, weights: Floats) -> Floats:
        return weights / (weights.reshape(-1, weights.shape[2]).max(axis=0) + self._floor**2) + self._floor

    def _with_effort(self, weights: Floats, section: int) -> Floats:
        tolls, which = self._efforts
        return weights * tolls[section].take(which, axis=2)

    def _turned(self, weights: Floats, section: int, *, onwards: bool) -> Floats:
        usual, *others = (table[section].mT if onwards else table[section] for _, table in self._turns)
        turned = usual @ weights
        for (plans, _), table in zip(self._turns[1:], others, strict=True):
            turned[..., plans] = table @ weights[..., plans]
        return turned


def central_plans(course: Course, shares: Floats, bonuses: Floats, turning: float) -> Plans:
    """For the smooth route that lies nearest to a cloud's routes, with each of some bonuses for contacts."""
    apart = shares @ np.abs(LANES[:, None] - LANES)
    return Plans(course, (SHARPNESS * (bonuses - SECTION_M * apart[..., None])), 0.0, turning)
