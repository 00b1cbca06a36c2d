"""Leave-one-out evaluation: each trial against a fit to that person's other trials of the task."""

from collections.abc import Sequence

import numpy as np

from modvr.analysis.angles import angular_differences
from modvr.analysis.routes import route_gap
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.fit import fit_walks
from modvr.irl.method import Method, policy_of
from modvr.sim.agent import Agents, Outcome
from modvr.sim.policies import KeepHeading
from modvr.sim.walk import Walk

INTERVALS_S = 0.12
"""Roughly, for one fit."""


def evaluate_group(trials: Sequence[Trial], methods: Sequence[Method]) -> list[tuple[dict[str, object], Fit]]:
    """A row, and its fit, for each method and each of one subject's two or more trials of one task.

    Every fold and method shares each trial's features, made under the last method's protocol.
    """
    walks = [Walk.of(trial, methods[-1].protocol) for trial in trials]
    folds = (
        (walk, fit_walks([other for other in walks if other is not walk], method))
        for method in methods
        for walk in walks
    )
    return [(_score(walk, fit), fit) for walk, fit in folds]


def expected_fit_s(method: Method) -> float:
    """Roughly, for judging whether work is worth spreading over the cores."""
    return 1.0 if method.grid else 0.15 if method.model in ("bayesian", "sparse") else 0.02


def _score(walk: Walk, fit: Fit) -> dict[str, object]:
    trial, room, policy = walk.trial, walk.trial.room, policy_of(fit)
    # Keep-heading would walk on through the wall for 40 m, which measures nothing.
    (run,) = Agents.beside(walk, policy, persist=not isinstance(policy, KeepHeading)).finish()
    route = walk.states.position[walk.start :]
    targets, obstacles = room.count(np.isfinite(run.contact_steps))
    theirs = room.count(np.isfinite(trial.contact_times) & walk.states.present[walk.start])
    return {
        "subject": trial.subject,
        "trial": trial.trial,
        "task": trial.task,
        "model": fit.model,
        "decisions": len(walk.deciding),
        "train_log_likelihood": fit.log_likelihood,
        "angular_difference_deg": angular_differences(walk, policy).mean(),
        "route_gap_m": route_gap(run.route, route),
        "arrived": run.outcome is Outcome.ARRIVED,
        "targets_collected": targets,
        "obstacles_hit": obstacles,
        "keep_heading_deg": angular_differences(walk, KeepHeading()).mean(),
        "path_gap_m": route_gap(room.waypoints, route),
        "person_targets_collected": theirs[0],
        "person_obstacles_hit": theirs[1],
        **{f"reward_{module.name}": module.reward for module in fit.parameters},
        **{f"discount_{module.name}": module.discount for module in fit.parameters},
        **{
            f"halves_in_m_{module.name}": fit.halves_in(module) if module.reward else None
            for module in fit.parameters
        },
        "converged": fit.converged,
        **({} if fit.sparsity is None else {"sparsity": fit.sparsity}),
        "simulated": trial.simulated,
    }
