"""Fitting the walker: to everyone who did a task, and then to one person, who is drawn towards them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.module import Module
from modvr.core.parameters import SPEEDS_M_S, WIDEST_BERTH, Fit, Gait, ModuleParameters, Parameters
from modvr.core.protocol import Protocol
from modvr.core.trial import Trial
from modvr.irl.modular.fitting import NO_OBJECTS
from modvr.irl.modular.intervals import Z_95
from modvr.irl.walker.coordinates import Coordinates
from modvr.irl.walker.likelihood import score
from modvr.sim.modules import modules_of
from modvr.sim.walk import Walk
from modvr.sim.walker.body import SECTION_S
from modvr.sim.walker.course import course_of
from modvr.sim.walker.observed import ObservedWalk, observed

UNTOLD = 0.7
"""A parameter whose error is still this share of its prior's has not been told by the walks."""
NOT_TOLD = "{} not identified: too few of the steps depend on it"
CLOSE_ENOUGH = 0.1
"""The search ends when no more than this is left to gain in the log posterior."""
MOST_STEPS = 100
LONGEST_STEP = 0.7
NUDGE = 1e-3
BERTH_MARGIN_M = 0.2
BERTH_STEP_M = 0.5


class Point(NamedTuple):
    vector: Floats
    log_likelihood: float
    log_posterior: float
    gradient: Floats
    terms: Floats
    """Of the likelihood's gradient, a row each."""


@dataclass(frozen=True, eq=False)
class Posterior:
    """Of the parameters, given some walks and a normal prior."""

    walks: Sequence[ObservedWalk]
    coordinates: Coordinates
    centre: Floats
    spreads: Floats

    def at(self, vector: Floats, *, together: bool = True) -> Point:
        coordinates = self.coordinates
        found = score(self.walks, coordinates.parameters(vector), coordinates.gait(vector), together=together)
        terms = coordinates.gradient_terms(vector, found)
        departures = (vector - self.centre) / self.spreads
        gradient = terms.sum(axis=0) - departures / self.spreads
        log_posterior = found.log_likelihood - float(departures @ departures) / 2
        return Point(vector, found.log_likelihood, log_posterior, gradient, terms)

    def maximise(self, start: Floats, information: Floats | None = None) -> Optimum:
        """By BFGS. Its first curvature is `information`, or else the scatter of the gradient's terms."""
        point = self.at(start, together=information is not None)
        if information is None:
            information = point.terms.T @ point.terms
        prior = np.diag(self.spreads**-2)
        curvature: Floats = information + prior
        for _ in range(MOST_STEPS):
            step = np.linalg.solve(curvature, point.gradient)
            if point.gradient @ step < 2 * CLOSE_ENOUGH:
                return Optimum(self, point, curvature - prior, converged=True)
            better = self._uphill(point, step / max(1, np.abs(step).max() / LONGEST_STEP))
            if better is None:
                break
            curvature = _updated(curvature, better.vector - point.vector, point.gradient - better.gradient)
            point = better
        return Optimum(self, point, curvature - prior, converged=False)

    def _uphill(self, point: Point, step: Floats) -> Point | None:
        for share in 0.3 ** np.arange(8):
            tried = self.at(self.coordinates.within_bounds(point.vector + share * step))
            if tried.log_posterior > point.log_posterior:
                return tried
        return None


def _updated(curvature: Floats, step: Floats, change: Floats) -> Floats:
    """The BFGS update, for a step that lowered the gradient by `change`."""
    bent = change @ step
    if bent <= 0:
        return curvature
    expected = curvature @ step
    return curvature + np.outer(change, change) / bent - np.outer(expected, expected) / (step @ expected)


@dataclass(frozen=True, eq=False)
class Optimum:
    posterior: Posterior
    point: Point
    information: Floats
    """The likelihood's curvature, as roughly as the search found it."""
    converged: bool

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the log posterior's curvature, from differences of its exact gradient."""
        spreads = self.posterior.spreads
        nudged = self.point.vector + NUDGE * np.diag(spreads)
        changes = np.array([self.point.gradient - self.posterior.at(one).gradient for one in nudged])
        curvature = changes * spreads / NUDGE  # in units of the prior's spreads, where the prior's is 1
        sizes, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        return (axes / np.maximum(sizes, 1)) @ axes.T * np.outer(spreads, spreads)

    def information_of(self, walks: Sequence[ObservedWalk]) -> Floats:
        """What other walks can be expected to give, by their number of decisions."""
        share = sum(len(walk.edges) for walk in walks) / sum(len(walk.edges) for walk in self.posterior.walks)
        sizes, axes = np.linalg.eigh(self.information)
        return (axes * sizes.clip(0)) @ axes.T * share


def fit_walker(
    own: Sequence[Walk],
    group: Sequence[Trial],
    protocol: Protocol,
    added: Sequence[Module],
    *,
    intervals: bool,
) -> Fit:
    """`own` are among `group`. With no one else there, the fit is the group's."""
    everyone = _fit_group(tuple(group), protocol, tuple(added))
    optimum = everyone if len(own) == len(group) else fit_person(own, everyone)
    coordinates = optimum.posterior.coordinates
    modules = coordinates.parameters(optimum.point.vector).modules
    if intervals:
        modules = _with_intervals(optimum, everyone)
    used = {
        index
        for walk in everyone.posterior.walks
        for terrain in walk.outlook.terrains
        for index in np.unique(terrain.layers.module).tolist()
    }
    modules = tuple(
        one if index in used else ModuleParameters(one.name, 0.0, one.discount, not_identified=NO_OBJECTS)
        for index, one in enumerate(modules)
    )
    return Fit(
        Parameters(modules),
        log_likelihood=optimum.point.log_likelihood,
        converged=everyone.converged and optimum.converged,
        gait=coordinates.gait(optimum.point.vector),
        modules=tuple(coordinates.modules),
    )


@lru_cache(maxsize=8)
def _fit_group(trials: tuple[Trial, ...], protocol: Protocol, added: tuple[Module, ...]) -> Optimum:
    walks = [Walk.of(trial, protocol) for trial in trials]
    return fit_group(walks, modules_of([trial.room for trial in trials], added))


def fit_group(walks: Sequence[Walk], modules: Sequence[Module], base: Gait | None = None) -> Optimum:
    """`base` gives the course's size, which by default suits the walks."""
    coordinates = Coordinates(modules, base or gait_to_suit(walks))
    seen = [observed(walk, modules, coordinates.base) for walk in walks]
    courses = list(dict.fromkeys(walk.course for walk in seen))
    seen.sort(key=lambda walk: courses.index(walk.course))  # to keep a room's plans in the processor's cache
    posterior = Posterior(seen, coordinates, coordinates.centre, coordinates.spreads())
    return posterior.maximise(coordinates.centre)


def fit_person(walks: Sequence[Walk], everyone: Optimum) -> Optimum:
    shared = everyone.posterior.coordinates
    coordinates = replace(shared, base=replace(shared.base, speed_m_s=_usual_speed_m_s(walks)))
    seen = [observed(walk, coordinates.modules, coordinates.base) for walk in walks]
    posterior = Posterior(seen, coordinates, everyone.point.vector, coordinates.spreads(personal=True))
    return posterior.maximise(everyone.point.vector, everyone.information_of(seen))


def gait_to_suit(walks: Sequence[Walk]) -> Gait:
    """The default gait at the walks' speed, on a course that is as wide as the berths that they take."""
    speed_m_s = _usual_speed_m_s(walks)
    usual = Gait()
    spacing_m = usual.spacing_m * max(1, round(speed_m_s * SECTION_S / usual.spacing_m))
    widest_m = float(np.quantile([_widest_berth_m(walk) for walk in walks], 0.95))
    berth_m = BERTH_STEP_M * np.ceil((widest_m + BERTH_MARGIN_M) / BERTH_STEP_M)
    berth_m = float(np.clip(berth_m, usual.berth_m, WIDEST_BERTH * spacing_m))
    return Gait(speed_m_s=speed_m_s, spacing_m=spacing_m, berth_m=berth_m)


def _usual_speed_m_s(walks: Sequence[Walk]) -> float:
    return float(np.clip(np.median([walk.speed_m_s for walk in walks]), *SPEEDS_M_S))


def _widest_berth_m(walk: Walk) -> float:
    def measure() -> float:
        room = walk.trial.room
        states = walk.states[walk.deciding]
        course = course_of(room, walk.states.position[walk.start], Gait())
        return float(np.abs(course.locate(room, states.position, states.window, states.heading)[1]).max())

    return walk.trial.memo("widest berth", walk.protocol, measure)


def _with_intervals(optimum: Optimum, everyone: Optimum) -> tuple[ModuleParameters, ...]:
    """A person's estimate is also as uncertain as the group's, so far as it leans on that."""
    covariance = optimum.covariance
    if optimum is not everyone:
        leaning = covariance / optimum.posterior.spreads**2
        covariance = covariance + leaning @ everyone.covariance @ leaning.T
    coordinates = everyone.posterior.coordinates
    errors = np.sqrt(np.diag(covariance))
    untold = errors >= UNTOLD * coordinates.spreads()
    found = coordinates.parameters(optimum.point.vector)
    lower = coordinates.parameters(coordinates.within_bounds(optimum.point.vector - Z_95 * errors))
    upper = coordinates.parameters(coordinates.within_bounds(optimum.point.vector + Z_95 * errors))
    modules = []
    for index, (module, low, high) in enumerate(zip(found, lower, upper, strict=True)):
        vague = [
            word
            for word, name in (("r", "reward"), ("γ", "falloff"))
            if untold[coordinates.places[name]][index]
        ]
        modules.append(
            replace(
                module,
                reward_interval=(min(low.reward, high.reward), max(low.reward, high.reward)),
                discount_interval=(high.discount, low.discount),
                not_identified=NOT_TOLD.format(" and ".join(vague)) if vague else None,
            )
        )
    return tuple(modules)
