"""Fitting a law of motion: first to single steps, and then to whole routes as well.

A fit to steps alone lets errors pile up along a run. The route gap, though, jumps wherever a run changes
the side on which it passes something, so it has no useful slope, and is searched by an evolution strategy.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from modvr.core.arrays import Floats
from modvr.core.protocol import Protocol
from modvr.core.trial import Trial
from modvr.irl.dynamics.evidence import Routes, Steps, evenly
from modvr.irl.dynamics.model import DynamicsModel, Signs
from modvr.irl.dynamics.terms import SHARED, SPEED, SPEED_NOISE, TURN_NOISE, Term
from modvr.sim.dynamics.motion import Coefficients
from modvr.sim.modules import WALL
from modvr.sim.walk import Walk

Numbers = dict[str, float]
MOST_WALKS = 48
SMALL_ERROR = 0.05
"""In radians, or metres a second. A step's error counts by its square below this, and by its size above."""
SPEED_WEIGHT = 0.3
"""Of a step's error in metres a second, beside one in radians."""
USUAL_PULL = 0.1
GROUP_PULL = 2.0
"""What it costs, in radians of error, to move a term one spread from its usual value, or from the group's."""
MOST_TRIES = 60
STEP_WEIGHT_M = 0.5
"""A radian of mean step error counts as this much route gap."""
GENERATIONS = 10
OFFSPRING = 16
FIRST_SCATTER = 0.025
LAST_SCATTER = 0.01
"""Along each axis, an offspring's steps are worse by about the square of this, in metres of route gap."""
LEAST_CURVATURE_M = 0.003
"""It bounds the scatter of a term that the steps say little about."""


class Fitted(NamedTuple):
    numbers: Numbers
    signs: Signs
    converged: bool = True
    """Whether the fit to steps did. The search among routes always takes the same number of generations."""


class Scales:
    """Some of a model's terms as coordinates: 0 at a centre, and 1 at one spread from it."""

    def __init__(self, model: DynamicsModel, centre: Fitted, free: Sequence[Term]) -> None:
        self._model = model
        self._centre = centre
        self._free = free
        self._middles = np.array([centre.numbers[term.name] for term in free])
        self._is_positive = np.array([term.spread is None for term in free])
        self._spreads = np.array([term.spread or 1.0 for term in free])
        self._least = np.array([term.least for term in free], dtype=float)
        self._most = np.array([term.most for term in free], dtype=float)
        self.bounds = (self._coordinates(self._least), self._coordinates(self._most))

    def _coordinates(self, values: Floats) -> Floats:
        coordinates = (values - self._middles) / self._spreads
        coordinates[self._is_positive] = np.log(values[self._is_positive] / self._middles[self._is_positive])
        return coordinates

    def numbers(self, point: Floats) -> Numbers:
        values = np.where(
            self._is_positive, self._middles * np.exp(point), self._middles + self._spreads * point
        )
        names = [term.name for term in self._free]
        return self._centre.numbers | dict(
            zip(names, values.clip(self._least, self._most).tolist(), strict=True)
        )

    def coefficients(self, point: Floats) -> Coefficients:
        return self._model.coefficients(self.numbers(point), self._centre.signs)


class StepFit(NamedTuple):
    point: Floats
    curvature: Floats
    """A move d from the point raises the mean step error by about d · curvature · d."""
    converged: bool


def fit_dynamics(
    model: DynamicsModel, own: Sequence[Walk], group: Sequence[Trial], protocol: Protocol, seed: int
) -> Fitted:
    """`own` are among `group`, if there is one. With no one else there, the fit is to them alone."""
    if len(own) >= len(group):
        return _fit_together(model, evenly(own, MOST_WALKS), seed)
    return _fit_person(model, own, _fit_group(model, tuple(evenly(group, MOST_WALKS)), protocol, seed))


@lru_cache(maxsize=16)
def _fit_group(model: DynamicsModel, trials: tuple[Trial, ...], protocol: Protocol, seed: int) -> Fitted:
    return _fit_together(model, [Walk.of(trial, protocol) for trial in trials], seed)


def _fit_together(model: DynamicsModel, walks: Sequence[Walk], seed: int) -> Fitted:
    rooms = [walk.trial.room for walk in walks]
    signs = {kind.name: kind.sign for room in rooms for kind in room.kinds if room.of_kind(kind.name).any()}
    if any(room.outline is not None for room in rooms):
        signs[WALL.name] = WALL.sign
    has_path = any(room.has_path for room in rooms)
    has_movers = any(room.moves for room in rooms)
    free = [
        term
        for term in model.terms(signs)
        if (has_path or not term.needs_path) and (has_movers or not term.needs_movers)
    ]
    speed_m_s = float(np.median([walk.speed_m_s for walk in walks]).clip(SPEED.least, SPEED.most))
    usual = {term.name: term.usual for term in free} | {SPEED.name: speed_m_s}
    scales = Scales(model, Fitted(usual, signs), free)
    steps = Steps(model.law(), walks, tuple(signs))
    to_steps = _fit_steps(steps, scales, USUAL_PULL)
    point = _fit_routes(Routes(model.law(), walks, tuple(signs)), scales, to_steps, seed)
    return Fitted(_with_noise(steps, scales, point), signs, to_steps.converged)


def _fit_person(model: DynamicsModel, walks: Sequence[Walk], group: Fitted) -> Fitted:
    """A person's speed, aim, sway and noise are their own. They have too few routes to tell the rest by."""
    scales = Scales(model, group, [term for term in SHARED if term.name in group.numbers])
    steps = Steps(model.law(), evenly(walks, MOST_WALKS), tuple(group.signs))
    found = _fit_steps(steps, scales, GROUP_PULL)
    return Fitted(_with_noise(steps, scales, found.point), group.signs, group.converged and found.converged)


def _fit_steps(steps: Steps, scales: Scales, pull: float) -> StepFit:
    def residuals(point: Floats) -> Floats:
        errors = steps.errors(scales.coefficients(point))
        speeds = math.sqrt(SPEED_WEIGHT) * _softened(errors.speed_m_s)
        return np.concatenate([_softened(errors.turn_rad), speeds, math.sqrt(pull) * point])

    found = least_squares(
        residuals, np.zeros(len(scales.bounds[0])), bounds=scales.bounds, ftol=2e-3, max_nfev=MOST_TRIES
    )
    slopes = np.asarray(found.jac)
    return StepFit(found.x, slopes.T @ slopes / len(steps), bool(found.success))


def _softened(errors: Floats) -> Floats:
    """Residuals whose squares are the sizes of large errors, so that no turn on the spot rules a fit."""
    return errors / np.sqrt(np.hypot(errors, SMALL_ERROR) + SMALL_ERROR)


def _fit_routes(routes: Routes, scales: Scales, to_steps: StepFit, seed: int) -> Floats:
    """Each generation is scattered in mirrored pairs round a weighted mean of the better half of the last."""
    curvature = STEP_WEIGHT_M * to_steps.curvature

    def cost_m(point: Floats) -> float:
        moved = point - to_steps.point
        return routes.gap_m(scales.coefficients(point)) + float(moved @ curvature @ moved)

    terms = len(to_steps.point)
    axes = np.linalg.inv(np.linalg.cholesky(curvature + LEAST_CURVATURE_M * np.eye(terms)))
    weights = np.log((OFFSPRING + 1) / 2 / np.arange(1, OFFSPRING + 1)).clip(min=0)
    rng = np.random.default_rng(seed)
    point = to_steps.point
    for scatter in np.geomspace(FIRST_SCATTER, LAST_SCATTER, GENERATIONS):
        moves = scatter * rng.standard_normal((OFFSPRING // 2, terms)) @ axes
        offspring = (point + np.vstack([moves, -moves])).clip(*scales.bounds)
        point = np.average(sorted(offspring, key=cost_m), axis=0, weights=weights)
    return min(to_steps.point, point, key=cost_m)


def _with_noise(steps: Steps, scales: Scales, point: Floats) -> Numbers:
    """The numbers, with the scales of logistic noise that has the same mean size as the steps' errors."""
    errors = steps.errors(scales.coefficients(point))
    noise = {
        term.name: float(np.clip(np.abs(values).mean() / math.log(4), term.least, term.most))
        for term, values in ((TURN_NOISE, errors.turn_rad), (SPEED_NOISE, errors.speed_m_s))
    }
    return scales.numbers(point) | noise
