"""The walker's one likelihood, of a person's steps with the intended route summed out, and its gradient.

A slope is along a parameter's logarithm, but for those that may have either sign. That of a "falloff" is
along ln(-ln γ).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.parameters import Gait, Parameters
from modvr.core.protocol import UNIT_M
from modvr.core.standing import INTERVAL_S
from modvr.sim.walker import loops
from modvr.sim.walker.loops import DEGREES_OF_FREEDOM as NU
from modvr.sim.walker.observed import ObservedWalk
from modvr.sim.walker.pace import CHANGES, PaceChoice, Paces
from modvr.sim.walker.plans import Plan, Planner, joined
from modvr.sim.walker.terrain import Terrain

LOG_T_CONSTANT = math.lgamma((NU + 1) / 2) - math.lgamma(NU / 2) - math.log(NU * math.pi) / 2

type Slopes = dict[str, Floats | float]


class Score(NamedTuple):
    """A log-likelihood and its gradient, as terms that add up to it and are about independent."""

    log_likelihood: float
    by_step: list[Slopes]
    """Along the body's parameters. Each entry is one walk's, with a row for each step."""
    by_route: list[Slopes]
    """Along the rest. Each entry is one walk's or, with `together`, one plan's."""


class _Pull(NamedTuple):
    """How the log-likelihood changes with the logarithms of one plan's `values` and `onward`."""

    plan: Plan
    by_values: Floats
    by_onward: Floats

    @classmethod
    def on(cls, plan: Plan) -> _Pull:
        return cls(plan, np.zeros(plan.values.shape), np.zeros(plan.values.shape))


def score(
    walks: Sequence[ObservedWalk], parameters: Parameters, gait: Gait, *, together: bool = True
) -> Score:
    """Walks in one room share their plans and, `together`, the work of the slopes through those plans."""
    planner = Planner(parameters, gait)
    shared: dict[Terrain, _Pull] = {}
    log_likelihood = 0.0
    by_step = []
    by_route = []
    for walk in walks:
        terrains = walk.outlook.terrains
        is_shared = together and not walk.replans
        pulls = [shared.get(one) or _Pull.on(planner.plan(one)) for one in terrains]
        if is_shared:
            shared.update(zip(terrains, pulls, strict=True))
        sideways = _sideways(walk, pulls, gait)
        lengths = _lengths(walk, planner)
        log_likelihood += sideways.log_likelihood + lengths.log_likelihood
        by_step.append(sideways.by_step[0] | lengths.by_step[0])
        own = [] if is_shared else [_through_plan(pull, planner) for pull in pulls]
        by_route.append(_added([*sideways.by_route, *lengths.by_route, *own]))
    by_route += [_through_plan(pull, planner) for pull in shared.values()]
    return Score(log_likelihood, by_step, by_route)


def _added(terms: Sequence[Slopes]) -> Slopes:
    total: Slopes = {}
    for term in terms:
        for name, slope in term.items():
            total[name] = total.get(name, 0.0) + slope
    return total


def _sideways(walk: ObservedWalk, pulls: Sequence[_Pull], gait: Gait) -> Score:
    """The steps' sideways parts, by the forward-backward algorithm over the course. It adds to the pulls."""
    plans = [pull.plan for pull in pulls]
    stance = walk.stance
    errors = stance.errors(gait, walk.left_m)
    sway_m = stance.sway_m(gait)
    values, onward = joined(plans)
    followed = walk.follow(plans[0].moves, values, onward, errors)
    is_joined = len(pulls) > 1
    by_values, by_onward = np.zeros((2, *values.shape)) if is_joined else pulls[0][1:]
    by_errors, bend = loops.look_back(
        walk.afresh,
        walk.lapses,
        walk.edges,
        walk.wanted,
        walk.offsets,
        plans[0].moves,
        walk.course.bends,
        values,
        onward,
        walk.course.lines,
        errors,
        followed.densities,
        followed.after,
        followed.passed,
        by_values,
        by_onward,
    )
    by_step: Slopes = {
        "sway_m": -np.vecdot(by_errors, errors) - 1,
        "sway_weights": -(by_errors[:, 3] / sway_m)[:, None] * stance.sway_terms,
    }
    if is_joined:
        for pull, rows in zip(pulls, walk.outlook.rows, strict=True):
            pull.by_values[:] += by_values[rows]
            pull.by_onward[:] += by_onward[rows]
    log_likelihood = float(np.log(followed.densities / sway_m).sum()) + LOG_T_CONSTANT * len(errors)
    return Score(log_likelihood, [by_step], [{"turning": -gait.turning * bend}])


def _through_plan(pull: _Pull, planner: Planner) -> Slopes:
    """What the routes that were inferred earned, less what the plan expected them to."""
    gait = planner.gait
    plan = pull.plan
    terrain = plan.terrain
    layers = terrain.layers
    visits, bend, metres = loops.flow_through(
        pull.by_values,
        pull.by_onward,
        terrain.edge,
        terrain.last,
        plan.moves,
        terrain.course.bends,
        terrain.course.lengths,
        plan.values,
        plan.onward,
    )
    earned = visits[layers.row] * plan.paid
    modules = len(planner.rewards)
    path = terrain.of_path
    away = (layers.units[path] + gait.side_m / UNIT_M) / plan.units[path]
    return {
        "reward": np.bincount(layers.module, earned.sum(axis=1), modules),
        "falloff": np.bincount(layers.module, np.vecdot(earned, plan.units), modules) * planner.log_discounts,
        "effort": -gait.effort * (metres + np.vdot(visits, terrain.metres_left)),
        "turning": -gait.turning * bend,
        "side_m": np.vecdot(earned[path], away) @ planner.log_discounts[layers.module[path]] / UNIT_M,
    }


def _lengths(walk: ObservedWalk, planner: Planner) -> Score:
    """The steps' lengths, which depend on the modules only where things move."""
    gait = planner.gait
    stance = walk.stance
    pace = walk.paces.choice(planner)
    errors = (walk.length_m - stance.length_m(gait, walk.speed_m_s, pace.change)) / gait.surge_m
    by_mean = (NU + 1) * errors / (NU + errors**2) / gait.surge_m

    usual_m = walk.speed_m_s * INTERVAL_S
    by_pace = by_mean * gait.braking * usual_m
    by_step: Slopes = {
        "settling": gait.settling * by_mean * (usual_m - stance.last_m),
        "pace_weights": by_mean[:, None] * stance.pace_terms,
        "surge_m": gait.surge_m * by_mean * errors - 1,
        "braking": by_pace * pace.change,
    }
    by_route = [_through_pace(walk.paces, pace, by_pace, planner)] if pace.paid.size else []
    densities = LOG_T_CONSTANT - math.log(gait.surge_m) - (NU + 1) / 2 * np.log1p(errors**2 / NU)
    return Score(float(densities.sum()), [by_step], by_route)


def _through_pace(paces: Paces, choice: PaceChoice, by_pace: Floats, planner: Planner) -> Slopes:
    """`by_pace` has the slope along each state's change of pace."""
    modules = paces.module.ravel()
    by_option = by_pace[:, None] * choice.chances * (CHANGES - choice.change[:, None])
    earned = by_option[..., None] * choice.paid
    by_reward = np.bincount(modules, earned.sum(axis=1).ravel(), len(planner.rewards))
    by_discount = np.bincount(modules, (earned * paces.units).sum(axis=1).ravel(), len(planner.rewards))
    return {"reward": by_reward, "falloff": by_discount * planner.log_discounts, "caution": by_reward.sum()}
