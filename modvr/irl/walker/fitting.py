"""Fitting the walker: to everyone who did a task, and then to one person, who is drawn towards them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.parameters import Fit, Gait, ModuleParameters, Parameters
from modvr.core.protocol import Protocol
from modvr.core.trial import Trial
from modvr.irl.modular.fitting import NO_OBJECTS
from modvr.irl.modular.intervals import Z_95
from modvr.irl.walker import routes as walker_routes
from modvr.irl.walker import steps as walker_steps
from modvr.irl.walker.routes import EFFORT, TURNING, Estimate, Prior, by_room, discount_of, parameters_of
from modvr.sim.walk import Walk
from modvr.sim.walker import Stepper

ROUTE_POOLING_WEIGHT = 4.0
STEP_POOLING_WEIGHT = 2.5
"""The weights that hold a person's parameters to the group's."""
UNTOLD = 0.7
"""A parameter whose error is still this share of its prior's has not been told by the data."""
COARSENESS = 0.45
"""An error of θ that more walks do not shrink: the lattice is coarser than a route. From simulated runs."""
SPEEDS_M_S = (0.05, 20.0)


@dataclass(frozen=True, eq=False)
class Fitted:
    """To a group, or to one of its people."""

    routes: Estimate
    covariance: Floats
    gait: Gait
    decisions: int
    kinds: set[bool]
    """Whether its rooms had targets (True) and obstacles (False)."""


def fit_walker(own: Sequence[Walk], group: Sequence[Trial], protocol: Protocol) -> Fit:
    """`own` are among `group`. With no one else there, the fit is the group's."""
    fitted = _group(tuple(group), protocol)
    if len(own) < len(group):
        fitted = fit_person(own, fitted)
    return as_fit(fitted, protocol)


@lru_cache(maxsize=16)
def _group(trials: tuple[Trial, ...], protocol: Protocol) -> Fitted:
    return fit_group([Walk.of(trial, protocol) for trial in trials])


def fit_group(
    walks: Sequence[Walk], routes: Prior = walker_routes.VAGUE, steps: Prior = walker_steps.VAGUE
) -> Fitted:
    rooms = by_room(walks)
    found = walker_routes.fit_routes(rooms, routes)
    pull, push = walker_routes.fit_bonuses(rooms, found.theta) / np.exp(found.theta[[0, 2]])
    gait = _gait(rooms, found, Gait(target_pull=0, obstacle_push=0), steps)
    return Fitted(
        found,
        found.dispersion * found.inverse_curvature,
        replace(gait, target_pull=min(float(pull), 1e3), obstacle_push=float(np.clip(push, -1e3, 1e3))),
        sum(len(walk.deciding) for walk in walks),
        {bool(kind) for walk in walks for kind in walk.trial.room.is_target},
    )


def fit_person(walks: Sequence[Walk], group: Fitted) -> Fitted:
    rooms = by_room(walks)
    theta = group.routes.theta
    found = walker_routes.fit_routes(rooms, Prior(theta, np.full(len(theta), ROUTE_POOLING_WEIGHT)))
    steps = Prior(
        np.array([group.gait.steering, *group.gait.momentum]), STEP_POOLING_WEIGHT / walker_steps.SIZES
    )
    inherited = (
        ROUTE_POOLING_WEIGHT**2 * found.inverse_curvature
    )  # how far it moves with the group's estimate
    return replace(
        group,
        routes=replace(found, converged=found.converged and group.routes.converged),
        covariance=group.routes.dispersion * found.inverse_curvature
        + inherited @ group.covariance @ inherited.T,
        gait=_gait(rooms, found, group.gait, steps),
        decisions=sum(len(walk.deciding) for walk in walks),
    )


def _gait(rooms: Sequence[walker_routes.Crossings], routes: Estimate, gait: Gait, steps: Prior) -> Gait:
    effort, turning = np.exp(routes.theta[[EFFORT, TURNING]]).tolist()
    speed = np.median([walk.speed_m_s for room in rooms for walk in room.walks]).clip(*SPEEDS_M_S)
    gait = replace(gait, effort=effort, turning=turning, speed_m_s=float(speed))
    steering, *momentum = walker_steps.fit_steps(
        rooms, Stepper(parameters_of(routes.theta), gait, rooms[0].terrain.protocol), steps
    ).tolist()
    return replace(gait, steering=steering, momentum=tuple(momentum))


def as_fit(fitted: Fitted, protocol: Protocol) -> Fit:
    theta = fitted.routes.theta
    errors = np.sqrt(fitted.covariance.diagonal())
    ends = np.exp(theta + np.outer([-Z_95, Z_95], np.hypot(errors, COARSENESS))).T.tolist()
    untold = errors * walker_routes.VAGUE.weight > UNTOLD

    def described(index: int, module: ModuleParameters) -> ModuleParameters:
        if module.name != "path" and (module.name == "target") not in fitted.kinds:
            return ModuleParameters(module.name, 0.0, module.discount, not_identified=NO_OBJECTS)
        least, most = sorted(float(np.copysign(end, module.reward)) for end in ends[index])
        which = " and ".join(name for name, loose in zip("rγ", untold[index:], strict=False) if loose)
        return replace(
            module,
            reward_interval=(least, most),
            discount_interval=(discount_of(ends[index + 1][0]), discount_of(ends[index + 1][1])),
            not_identified=f"{which} not identified: the walks say little" if which else None,
        )

    modules = tuple(described(2 * i, module) for i, module in enumerate(parameters_of(theta)))
    return Fit(
        Parameters(modules),
        "walker",
        decisions=fitted.decisions,
        protocol=protocol,
        converged=fitted.routes.converged,
        gait=fitted.gait,
    )
