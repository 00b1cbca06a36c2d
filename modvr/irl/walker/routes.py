"""Fitting the walker's rewards, discounts, effort and turning to where people crossed each section."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares

from modvr.core.arrays import Floats
from modvr.core.geometry import length
from modvr.core.parameters import Parameters
from modvr.core.protocol import UNIT_M
from modvr.core.room import SAME_PLACE_M, rooms_alike
from modvr.sim.course import LANE_M, LANES, Course
from modvr.sim.planning import Plans, central_plans
from modvr.sim.terrain import Terrain
from modvr.sim.walk import Walk
from modvr.sim.walker import MOST_GRAZING

MODULES = {"target": 1, "obstacle": -1, "path": 1}
"""θ holds the logarithms of each module's |r| and reach (metres to 1/e), then of effort and turning."""
EFFORT = 6
TURNING = 7
NUDGE = 0.02
GOOD_ENOUGH = 2e-3
MOST_ROUNDS = 30
BLOCK = 8
"""Crossings this many sections apart are taken as independent."""
TARGET_BONUSES = (0.0, 0.02, 0.04, 0.07, 0.1, 0.15, 0.22, 0.3, 0.4, 0.55, 0.8)
OBSTACLE_BONUSES = (-MOST_GRAZING, 0.0, 0.03, 0.1, 0.3, 1.0)
ROUNDING = 0.75
"""In sections: how much a run rounds the corners of the route that it follows."""
MISCOUNT_M = 0.1
"""A mean count that is out by one is as bad as a route that is this much further off."""


@dataclass(frozen=True, eq=False)
class Prior:
    mean: Floats
    weight: Floats
    """Its residuals are weight × (θ − mean)."""


VAGUE = Prior(np.log([3, 0.3, 3, 0.3, 3, 1, 1, 1]), 1 / np.array([1.5, 0.7, 1.5, 0.7, 1.5, 0.7, 1.5, 1.5]))
"""Round numbers, the same for targets and obstacles, and owing nothing to any trial."""


@dataclass(frozen=True, eq=False)
class Estimate:
    theta: Floats
    inverse_curvature: Floats
    dispersion: float
    """How many times the variance of θ exceeds the inverse curvature."""
    converged: bool


def parameters_of(theta: Floats) -> Parameters:
    sizes = np.exp(theta[:EFFORT]).reshape(-1, 2).tolist()
    return Parameters.of(
        **{
            name: (sign * reward, discount_of(reach_m))
            for (name, sign), (reward, reach_m) in zip(MODULES.items(), sizes, strict=True)
        }
    )


def discount_of(reach_m: float) -> float:
    return float(np.exp(-UNIT_M / reach_m))


class Crossings:
    """Of the walks of one room, by walk and section."""

    def __init__(self, walks: Sequence[Walk]) -> None:
        self.walks = walks
        fullest = max((walk.trial.room for walk in walks), key=lambda room: len(room.objects))
        self.terrain = Terrain(fullest, walks[0].protocol)
        left = np.array([self.terrain.course.seen_crossings(walk.seen_stretches) for walk in walks])
        self.seen = ~np.isnan(left)
        self.left = np.nan_to_num(left)
        self.to_the_right = ((LANES - self.left[..., None]) / LANE_M + 0.5).clip(0, 1) * self.seen[..., None]
        """Also by lane: whether the walk crossed in it or to its right."""
        self.count = self.seen.sum(axis=0)[:, None]


def by_room(walks: Sequence[Walk]) -> list[Crossings]:
    return [Crossings([walks[i] for i in rows]) for rows in rooms_alike([walk.trial.room for walk in walks])]


def fit_routes(rooms: Sequence[Crossings], prior: Prior) -> Estimate:
    """Least ranked probability score: the squared gap between the cloud's distribution and the walks'."""

    @lru_cache(maxsize=2)
    def at(theta: tuple[float, ...]) -> list[tuple[Floats, Floats]]:
        """Each room's distributions, and their slopes."""
        clouds = _shares(rooms, np.vstack([theta, theta + NUDGE * np.eye(len(theta))]))
        below = (shares.cumsum(axis=1, dtype=float) for shares in clouds)
        return [(one[..., 0], (one[..., 1:] - one[..., :1]) / NUDGE) for one in below]

    def residuals(shift: Floats) -> Floats:
        theta = prior.mean + shift
        misses = [
            (
                (room.count * below - room.to_the_right.sum(axis=0)) / np.sqrt(np.maximum(room.count, 1))
            ).ravel()
            for room, (below, _) in zip(rooms, at(tuple(theta)), strict=True)
        ]
        return np.concatenate([*misses, prior.weight * shift])

    def slopes(shift: Floats) -> Floats:
        theta = prior.mean + shift
        own = [
            (np.sqrt(room.count)[..., None] * slope).reshape(-1, len(theta))
            for room, (_, slope) in zip(rooms, at(tuple(theta)), strict=True)
        ]
        return np.vstack([*own, np.diag(prior.weight)])

    found = least_squares(
        residuals,
        np.zeros(len(prior.mean)),
        slopes,
        ftol=GOOD_ENOUGH,
        max_nfev=MOST_ROUNDS,
    )
    theta = prior.mean + found.x
    jacobian = np.asarray(found.jac)
    curvature = jacobian.T @ jacobian
    inverse = np.linalg.inv(curvature)
    scores = np.vstack(
        [_block_scores(room, *cloud) for room, cloud in zip(rooms, at(tuple(theta)), strict=True)]
    )
    freedom = np.trace(inverse @ (curvature - np.diag(prior.weight**2)))
    dispersion = max(1.0, np.trace(inverse @ scores.T @ scores) / max(freedom, 1e-9))
    return Estimate(theta, inverse, float(dispersion), bool(found.success))


def fit_bonuses(rooms: Sequence[Crossings], theta: Floats) -> Floats:
    """For touching a target and for missing an obstacle: those whose central routes match the walks best."""
    bonuses = np.array(list(product(TARGET_BONUSES, OBSTACLE_BONUSES)))
    misses = []
    miscounts = []
    for crossings, shares in zip(rooms, _shares(rooms, theta[None]), strict=True):
        terrain = crossings.terrain
        course = crossings.terrain.course
        room = crossings.terrain.room
        plans = central_plans(course, shares[..., 0], terrain.contacts() @ bonuses.T, np.exp(theta[TURNING]))
        left = LANES @ plans.shares
        routes = course.middles[:, None] + left[..., None] * course.left[:, None]
        routes = gaussian_filter1d(routes, ROUNDING, axis=0, mode="nearest")[
            :-1
        ]  # a run ends short of the last
        sweeps = room.sweep(routes[:-1].reshape(-1, 2), routes[1:].reshape(-1, 2), terrain.protocol)
        touches = np.isfinite(sweeps).reshape(len(routes) - 1, len(bonuses), len(room.objects))
        for walk, seen, theirs in zip(crossings.walks, crossings.seen, crossings.left, strict=True):
            in_play = walk.trial.room.objects[walk.states.present[walk.start], :2]
            there = (length(room.objects[:, None, :2] - in_play) <= SAME_PLACE_M).any(axis=1)
            touched = touches[seen[:-2]].any(axis=0) & there
            misses.append(np.abs(left - theirs[:, None])[seen].sum(axis=0) / max(seen.sum(), 1))
            miscounts.append(np.subtract([room.count(one) for one in touched], walk.counts))
    return bonuses[
        (np.mean(misses, axis=0) + MISCOUNT_M * (np.mean(miscounts, axis=0) ** 2).sum(axis=1)).argmin()
    ]


def _shares(rooms: Sequence[Crossings], thetas: Floats) -> list[Floats]:
    """Each room's cloud, by section, lane and θ. Rooms that share a path are planned together."""
    courses: dict[Course, list[Terrain]] = {}
    for room in rooms:
        courses.setdefault(room.terrain.course, []).append(room.terrain)
    parameters = [parameters_of(theta) for theta in thetas]
    found: dict[Terrain, Floats] = {}
    for course, terrains in courses.items():
        returns = np.stack(
            [terrain.returns(one) for terrain in terrains for one in parameters], axis=2, dtype=np.float32
        )
        costs = np.tile(np.exp(thetas[:, [EFFORT, TURNING]].T), len(terrains))
        found |= dict(
            zip(terrains, np.split(Plans(course, returns, *costs).shares, len(terrains), axis=2), strict=True)
        )
    return [found[room.terrain] for room in rooms]


def _block_scores(room: Crossings, below: Floats, slopes: Floats) -> Floats:
    scores = np.einsum("wsl,slp->wsp", below * room.seen[..., None] - room.to_the_right, slopes)
    return np.add.reduceat(scores, range(0, len(below), BLOCK), axis=1).reshape(-1, slopes.shape[2])
