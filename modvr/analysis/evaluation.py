"""Held-out evaluation: each trial against a fit that has seen nothing of it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from modvr.analysis.angles import angular_differences
from modvr.analysis.closest import closest_of_person, closest_of_run
from modvr.analysis.routes import cloud_coverage, gap_to_person
from modvr.background.executor import get_ready
from modvr.core.parameters import Fit
from modvr.core.protocol import Protocol
from modvr.core.room import Room
from modvr.core.trial import Trial
from modvr.irl.fit import fit_walks
from modvr.irl.method import Method, model_of, policy_of
from modvr.irl.modular.fitting import NO_OBJECTS
from modvr.irl.splits import Sources, groups
from modvr.sim.agent import Agents, Outcome, Run, greedy_runs
from modvr.sim.policies import KeepHeading, Policy
from modvr.sim.walk import Walk

COVERAGE_RUNS = 39
"""The middle 90% of so many runs lies between the second from either side."""
USUAL_TRIALS = 5
"""Of one person and task, which is the size of fit that a model's `fit_s` is for."""
INTERVALS_S = 0.12
"""Roughly, for one fit."""
Walks = dict[tuple[Trial, Protocol], Walk]


class Scored(NamedTuple):
    trial: Trial
    row: dict[str, Any]
    fit: Fit


@dataclass(frozen=True)
class Fold:
    """Trials whose evaluation shares its work, and those that their fits may learn from."""

    tested: tuple[Trial, ...]
    pool: tuple[Trial, ...]


def get_ready_to_fit(trials: int, method: Method) -> None:
    """For many trials, start the child processes, so that they load while the trials are read or checked."""
    get_ready(method.definition.prepare_fit, expected_s=method.fit_s * trials / USUAL_TRIALS)


def folds_of(wanted: Collection[Trial], usable: Sequence[Trial], method: Method) -> list[Fold]:
    """The folds that hold those of the wanted trials that can be held out."""
    wanted = set(wanted)
    pools: dict[Hashable, list[Trial]] = defaultdict(list)
    for group in groups(usable):
        for trial in group:
            pools[method.split_for(trial).pool_key(trial)].append(trial)
    folds = []
    for pool in pools.values():
        split = method.split_for(pool[0])
        for tested in split.tested_together(pool, wanted):
            if method.definition.is_baseline or split.sources(tested[0], pool).own:
                folds.append(Fold(tuple(tested), tuple(pool)))
    # The largest come first, so that the cores finish together, but those that share a pool stay together.
    places = {pool[0]: place for place, pool in enumerate(pools.values())}
    return sorted(folds, key=lambda fold: (-len(fold.pool), places[fold.pool[0]], -len(fold.tested)))


def evaluate_fold(fold: Fold, methods: Sequence[Method], *, clouds: bool = True) -> list[Scored]:
    """A row, and its fit, for each method and tested trial. They all share each trial's distances."""
    walks = _walks_for(fold, methods)

    def walk_of(trial: Trial, protocol: Protocol) -> Walk:
        if (trial, protocol) not in walks:
            walks[trial, protocol] = Walk.of(trial, protocol)
        return walks[trial, protocol]

    @cache
    def fitted(sources: Sources, method: Method) -> Fit:
        own = [walk_of(trial, method.protocol) for trial in sources.own]
        return fit_walks(own, method, group=sources.group)

    scores = []
    for trial in fold.tested:
        fits = [fitted(method.split_for(trial).sources(trial, fold.pool), method) for method in methods]
        for protocol in dict.fromkeys(fit.protocol for fit in fits):
            own = [fit for fit in fits if fit.protocol == protocol]
            rows = score(walk_of(trial, protocol), own, clouds=clouds)
            scores += [Scored(trial, row, fit) for row, fit in zip(rows, own, strict=True)]
    return scores


def _walks_for(fold: Fold, methods: Sequence[Method]) -> Walks:
    """Folds that hold out a clip or a person have one pool, so each passes its walks on to the next.

    A user's module may give other distances each time that it is used, so those are never passed on.
    """
    if len(fold.tested) == len(fold.pool) or any(method.has_own_code for method in methods):
        return {}
    return _walks_of_pool(fold.pool)


@lru_cache(maxsize=1)
def _walks_of_pool(pool: tuple[Trial, ...]) -> Walks:
    return {}


def forget_walks() -> None:
    """Free those that this process has kept for a next fold."""
    _walks_of_pool.cache_clear()


def score_given(trial: Trial, fit: Fit) -> dict[str, Any]:
    """The row of a fit that was made earlier, which may have seen the trial."""
    (row,) = score(Walk.of(trial, fit.protocol), [fit])
    return row | {"held_out": not fit.has_seen(trial)}


class _Baselines(NamedTuple):
    """What a walk's rows have in common."""

    keep_heading_deg: float
    path_gap_m: float
    closest_m: list[float]


def score(walk: Walk, fits: Sequence[Fit], *, clouds: bool = True) -> list[dict[str, Any]]:
    """A row of `evaluate` for each fit."""
    room = walk.trial.room
    baselines = _Baselines(
        float(angular_differences(walk, KeepHeading()).mean()),
        gap_to_person(room.waypoints if room.has_path else walk.line, walk),
        closest_of_person(walk),
    )
    policies = [policy_of(fit) for fit in fits]
    # The published measures let an agent walk on through the wall for 40 m. A baseline always would.
    persists = [walk.protocol.published and not model_of(fit).is_baseline for fit in fits]
    runs = greedy_runs(walk, policies, persists)
    return [_row(walk, *own, baselines, clouds=clouds) for own in zip(fits, policies, runs, strict=True)]


def _row(
    walk: Walk, fit: Fit, policy: Policy, run: Run, baselines: _Baselines, *, clouds: bool
) -> dict[str, Any]:
    trial = walk.trial
    model = model_of(fit)
    models_own = dict(model.columns(fit))
    if model.reports_coverage and clouds:
        runs = Agents.beside(walk, policy, runs=COVERAGE_RUNS, seed=0).finish()
        models_own["cloud_coverage"] = cloud_coverage(walk, runs)
    counts = [kind.count_column for kind in trial.room.kinds]
    row = {
        "subject": trial.subject,
        "trial": trial.trial,
        "task": trial.task,
        "model": fit.model,
        "decisions": len(walk.deciding),
        "train_log_likelihood": fit.log_likelihood,
        "angular_difference_deg": angular_differences(walk, policy).mean(),
        "route_gap_m": gap_to_person(run.route, walk),
        "arrived": run.outcome is Outcome.ARRIVED,
        **dict(zip(counts, trial.room.count(np.isfinite(run.contact_steps)), strict=True)),
        "left_room": not trial.room.contains(run.route).all(),
        "keep_heading_deg": baselines.keep_heading_deg,
        "path_gap_m": baselines.path_gap_m,
        **{f"person_{column}": count for column, count in zip(counts, walk.counts, strict=True)},
        **_parameter_columns(fit),
    }
    about = {
        "protocol": str(fit.protocol.conventions),
        "converged": fit.converged,
        "not_identified": "; ".join(
            f"{one.name}: {one.not_identified}" for one in fit.parameters if one.not_identified
        ),
        **({} if fit.sparsity is None else {"sparsity": fit.sparsity}),
        **_closest_columns(trial.room, run, baselines.closest_m),
        "simulated": trial.simulated,
    }
    taken = row.keys() | about.keys()
    return (
        row | {f"fit_{name}" if name in taken else name: value for name, value in models_own.items()} | about
    )


def _parameter_columns(fit: Fit) -> dict[str, float | None]:
    """A module that had no objects in the fitted walks has no estimate."""
    rewards = {}
    discounts = {}
    halving = {}
    for module in fit.parameters:
        estimated = module.not_identified != NO_OBJECTS
        rewards[f"reward_{module.name}"] = module.reward if estimated else np.nan
        discounts[f"discount_{module.name}"] = module.discount if estimated else np.nan
        halving[f"halves_in_m_{module.name}"] = fit.halves_in(module) if module.reward else None
    return {**rewards, **discounts, **halving}


def _closest_columns(room: Room, run: Run, persons_m: Sequence[float]) -> dict[str, float]:
    columns = {}
    for kind, agent, person in zip(room.kinds, closest_of_run(room, run), persons_m, strict=True):
        columns[kind.closest_column] = agent
        columns[f"person_{kind.closest_column}"] = person
    return columns
