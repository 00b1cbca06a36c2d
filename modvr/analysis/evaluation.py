"""Leave-one-out evaluation: each trial against a fit to that person's other trials of the task."""

from collections.abc import Sequence

import numpy as np

from modvr.analysis.angles import keep_heading_differences, model_differences
from modvr.analysis.routes import route_gap
from modvr.core.parameters import Fit
from modvr.core.trial import Trial
from modvr.irl.fit import fit_walks
from modvr.sim.agent import Agents, Outcome
from modvr.sim.walk import Walk


def evaluate_group(trials: Sequence[Trial]) -> list[dict[str, object]]:
    """A row for each of one subject's two or more trials of one task."""
    walks = [Walk.of(trial) for trial in trials]
    return [_score(walk, fit_walks([other for other in walks if other is not walk])) for walk in walks]


def _score(walk: Walk, fit: Fit) -> dict[str, object]:
    trial, room = walk.trial, walk.trial.room
    (run,) = Agents.beside(walk, fit.parameters, persist=True).finish()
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
        "angular_difference_deg": model_differences(walk, fit.parameters).mean(),
        "route_gap_m": route_gap(run.route, route),
        "arrived": run.outcome is Outcome.ARRIVED,
        "targets_collected": targets,
        "obstacles_hit": obstacles,
        "keep_heading_deg": keep_heading_differences(walk).mean(),
        "path_gap_m": route_gap(room.waypoints, route),
        "person_targets_collected": theirs[0],
        "person_obstacles_hit": theirs[1],
        **{f"reward_{module.name}": module.reward for module in fit.parameters},
        **{f"discount_{module.name}": module.discount for module in fit.parameters},
        "simulated": trial.simulated,
    }
