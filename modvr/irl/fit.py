"""Maximum-likelihood rewards and discounts."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from modvr.core.arrays import Floats
from modvr.core.decisions import Decisions
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.core.trial import Label
from modvr.irl.likelihood import Likelihood
from modvr.irl.optimise import climb
from modvr.sim.walk import NO_DECISIONS, Walk

MODELS = ("paper",)
MOST_DISCOUNT = 0.99
MOST_REWARD = 1000.0
"""Decisions that one module predicts perfectly would otherwise send its reward to infinity."""


def check_model(model: str) -> None:
    if model not in MODELS:
        raise ModvrError(f"there is no model called {model!r}; choose from: {', '.join(MODELS)}")


def fit_decisions(parts: Sequence[Decisions]) -> tuple[Parameters, float]:
    """The parameters under which the decisions are most likely, and that log likelihood."""
    modules = parts[0].modules
    signs = np.array([module.sign for module in modules], dtype=float)
    low = np.concatenate([np.minimum(signs, 0) * MOST_REWARD, np.zeros(len(signs))])
    high = np.concatenate([np.maximum(signs, 0) * MOST_REWARD, np.full(len(signs), MOST_DISCOUNT)])
    likelihood = Likelihood.of(parts)
    # Products this small gain nothing from threads, and their sums would depend on the number of cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        summit = climb(likelihood, _starts(signs), low, high)
    # A module that had no object in any decision would otherwise keep its starting values.
    rewards, discounts = summit.theta.reshape(2, -1) * likelihood.modules_seen + 0.0
    found = zip((module.name for module in modules), rewards.tolist(), discounts.tolist(), strict=True)
    return Parameters(tuple(ModuleParameters(*values) for values in found)), summit.value


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _starts(signs: Floats) -> Floats:
    """The optima differ in which modules look far ahead, so each module starts long- and short-sighted."""
    alone, count = np.eye(len(signs), dtype=bool), len(signs)
    discounts = np.vstack(
        [np.full(count, 0.8), np.full(count, 0.95), np.where(alone, 0.99, 0.6), np.where(alone, 0.05, 0.9)]
    )
    return np.hstack([np.broadcast_to(signs, discounts.shape), discounts])


def fit_walks(walks: Sequence[Walk]) -> Fit:
    """One fit to all the walks."""
    trials, parts = [walk.trial for walk in walks], [walk.decisions for walk in walks]
    decisions = sum(len(part) for part in parts)
    if not decisions:
        raise ModvrError(f"there is nothing to fit: {NO_DECISIONS}")
    parameters, log_likelihood = fit_decisions(parts)
    return Fit(
        parameters,
        subject=_shared({trial.subject for trial in trials}),
        task=_shared({trial.task for trial in trials}),
        trials=tuple(trial.trial for trial in trials),
        decisions=decisions,
        log_likelihood=log_likelihood,
        simulated=any(trial.simulated for trial in trials),
    )


def _shared(labels: set[Label]) -> Label:
    return labels.pop() if len(labels) == 1 else None
