"""Held-out evaluation: each trial against a fit that has seen nothing of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modvr.analysis.angles import angular_differences
from modvr.analysis.routes import cloud_coverage, gap_to_person
from modvr.core.parameters import Fit
from modvr.core.room import rooms_alike
from modvr.core.trial import Trial
from modvr.irl.fit import fit_trials, fit_walks
from modvr.irl.method import WALKER, Method, policy_of
from modvr.irl.training import elsewhere, groups, peers, theirs
from modvr.sim.agent import CLOUD_RUNS, Agents, Outcome
from modvr.sim.policies import KeepHeading
from modvr.sim.walk import Walk

INTERVALS_S = 0.12
"""Roughly, for one fit."""
Scored = tuple[dict[str, Any], Fit]


@dataclass(frozen=True)
class Part:
    """Trials whose evaluation shares its work, and those that their fits may learn from."""

    tested: tuple[Trial, ...]
    pool: tuple[Trial, ...]


def parts_of(wanted: Collection[Trial], usable: Sequence[Trial], method: Method) -> list[Part]:
    """Of the wanted trials that can be held out: by subject and task, or for the walker by task and room."""
    wanted, found = set(wanted), groups(usable)
    if method.model != WALKER:
        whole = (tuple(group) for group in found if len(group) > 1 or method.model == "keep-heading")
        return [Part(group, group) for group in whole if wanted.intersection(group)]
    distinct, parts = [trial for group in found for trial in group], []
    for first in {(one.task, one.simulated): one for one in distinct if one in wanted}.values():
        pool = tuple(peers(first, distinct))
        testable = [trial for trial in pool if trial in wanted]
        for rows in rooms_alike([trial.room for trial in testable]):
            tested = tuple(testable[row] for row in sorted(rows))
            parts += [Part(tested, pool)] if elsewhere(tested[0], pool) else []
    return sorted(parts, key=lambda part: -len(part.tested))  # so that the cores finish together


def why_not_held_out(method: Method) -> str:
    if method.model == WALKER:
        return "there is no trial of its task in another room to fit to"
    return "there is no other trial of its subject and task to fit to"


def evaluate_part(part: Part, methods: Sequence[Method], *, clouds: bool = True) -> list[Scored]:
    """A row, and its fit, for each method and tested trial.

    Every fold and method shares each trial's features, made under the last method's protocol.
    """
    walks = [Walk.of(trial, methods[-1].protocol) for trial in part.tested]

    def folds(method: Method) -> Iterator[tuple[Walk, Fit]]:
        for walk in walks:
            if method.model == WALKER:
                group = elsewhere(walk.trial, part.pool)
                yield walk, fit_trials(theirs(walk.trial, group), method, group=group)
            else:
                yield walk, fit_walks([other for other in walks if other is not walk], method)

    return [(score(walk, fit, clouds=clouds), fit) for method in methods for walk, fit in folds(method)]


def expected_fit_s(method: Method) -> float:
    """Roughly, for judging whether work is worth spreading over the cores."""
    return 1.0 if method.grid else 0.15 if method.model in ("bayesian", "sparse", WALKER) else 0.02


def score(walk: Walk, fit: Fit, *, clouds: bool = True) -> dict[str, Any]:
    trial, room, policy = walk.trial, walk.trial.room, policy_of(fit)
    # The published measures let an agent walk on through the wall for 40 m. Keep-heading always would.
    persist = walk.protocol.published and not isinstance(policy, KeepHeading)
    (run,) = Agents.beside(walk, policy, persist=persist).finish()
    targets, obstacles = room.count(np.isfinite(run.contact_steps))
    walkers_own = {}
    if fit.gait:
        walkers_own = {
            "effort": fit.gait.effort,
            "turning": fit.gait.turning,
            "speed_m_s": fit.gait.speed_m_s,
        }
    if fit.gait and clouds:
        runs = Agents.beside(walk, policy, runs=CLOUD_RUNS, seed=0).finish()
        walkers_own["cloud_coverage"] = cloud_coverage(walk, runs)
    return {
        "subject": trial.subject,
        "trial": trial.trial,
        "task": trial.task,
        "model": fit.model,
        "decisions": len(walk.deciding),
        "train_log_likelihood": fit.log_likelihood,
        "angular_difference_deg": angular_differences(walk, policy).mean(),
        "route_gap_m": gap_to_person(run.route, walk),
        "arrived": run.outcome is Outcome.ARRIVED,
        "targets_collected": targets,
        "obstacles_hit": obstacles,
        "left_room": not room.contains(run.route).all(),
        "keep_heading_deg": angular_differences(walk, KeepHeading()).mean(),
        "path_gap_m": gap_to_person(room.waypoints, walk),
        "person_targets_collected": walk.counts[0],
        "person_obstacles_hit": walk.counts[1],
        **{f"reward_{module.name}": module.reward for module in fit.parameters},
        **{f"discount_{module.name}": module.discount for module in fit.parameters},
        **{
            f"halves_in_m_{module.name}": fit.halves_in(module) if module.reward else None
            for module in fit.parameters
        },
        **walkers_own,
        "protocol": str(fit.protocol.conventions),
        "converged": fit.converged,
        **({} if fit.sparsity is None else {"sparsity": fit.sparsity}),
        "simulated": trial.simulated,
    }
