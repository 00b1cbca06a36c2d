"""Modular IRL: the full model and its variants are one objective under different bounds and penalties."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.decisions import Decisions
from modvr.core.errors import ModvrError
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.irl.modular.intervals import profile_intervals
from modvr.irl.modular.likelihood import Likelihood
from modvr.irl.modular.objective import Objective
from modvr.irl.modular.optimise import Optima, maximise
from modvr.irl.modular.search import grid_search, several_starts
lazy from modvr.irl.method import Method

LEAST_FRACTIONAL_DISCOUNT = 0.001
MOST_REWARD = 1000.0
"""Of η r. Decisions that one module predicts perfectly would otherwise send its reward to infinity."""
SPARSITIES = (0.0, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
FOLDS = 5
NEAR_BOUND = 0.005
AT_BOUND = "r not identified: at its bound"
PERFECT_WITHIN = 0.01
TIE_BREAK = 0.03
"""Where every decision can be predicted for certain, larger rewards always fit a little better, and rounding
error would choose among them. Such a fit is made again with this λ, which picks the smallest that do."""
PERFECT = "r and γ not identified: every decision is predicted"
NO_OBJECTS = "not identified: it has no objects"


@dataclass(frozen=True)
class Restrictions:
    """What a variant holds fixed, or penalises."""

    sparsity: float | None = None
    """λ in Eq. 10."""
    discount: float | None = None
    """Of every module."""
    rewarded: Collection[str] | None = None
    """These modules have a reward of ±1, and the others none."""


UNRESTRICTED = Restrictions()


def fit_modular(
    parts: Sequence[Decisions],
    method: Method,
    restrictions: Restrictions = UNRESTRICTED,
    *,
    intervals: bool = False,
) -> Fit:
    """The likeliest rewards and discounts for some decisions, which all have the same modules."""
    modules = parts[0].modules
    eta = method.protocol.eta
    signs = _signs(parts)
    sparsity = restrictions.sparsity
    objective = _objective(Likelihood(parts), signs, method, sparsity or 0)
    low = objective.low.reshape(2, -1)
    high = objective.high.reshape(2, -1)
    if restrictions.discount is not None:
        low[1] = high[1] = restrictions.discount
    if restrictions.rewarded is not None:
        low[0] = high[0] = eta * signs * [module.name in restrictions.rewarded for module in modules]
    unrewarded = (low[0] == 0) & (high[0] == 0) & (low[1] < high[1])
    high[1, unrewarded] = low[1, unrewarded]  # its γ would only be left where it started

    optima = _search(objective, signs, method)
    perfect = not sparsity and optima.value.max() > -PERFECT_WITHIN and (low[0] < high[0]).any()
    if perfect:
        objective = replace(objective, penalty=np.concatenate([TIE_BREAK * signs, np.zeros(len(signs))]))
        optima = _search(objective, signs, method)
    theta = optima.theta[optima.best]
    rewards, discounts = (theta.reshape(2, -1) / [[eta], [1]] + 0.0).tolist()
    found = [ModuleParameters(m.name, r, g) for m, r, g in zip(modules, rewards, discounts, strict=True)]
    # A grid's best point is not the optimum that a profile is measured from, and a perfect fit has none.
    profiled = intervals and not method.grid and not perfect
    ends = profile_intervals(objective, optima) if profiled else np.stack([theta, theta])
    for i, module in enumerate(found):
        own_ends = ends[:, i :: len(signs)]
        found[i] = replace(
            module, not_identified=_why_not_identified(module, own_ends, low[:, i], high[:, i])
        )
        if profiled:
            found[i] = _with_intervals(found[i], own_ends, low[:, i], high[:, i], eta)
    found = [
        replace(one, not_identified=AT_BOUND) if abs(one.reward) * eta > 0.99 * MOST_REWARD else one
        for one in found
    ]
    if perfect:
        found = [replace(one, not_identified=PERFECT) for one in found]
    seen = objective.likelihood.modules_seen
    found = [one if seen[i] else replace(one, not_identified=NO_OBJECTS) for i, one in enumerate(found)]
    return Fit(
        Parameters(tuple(found)),
        method.model,
        decisions=len(objective.likelihood),
        log_likelihood=float(optima.value.max() + theta @ objective.penalty),
        protocol=method.protocol,
        converged=bool(optima.converged[optima.best]),
        sparsity=sparsity,
    )


def _signs(parts: Sequence[Decisions]) -> Floats:
    return np.array([module.sign for module in parts[0].modules], dtype=float)


def _search(objective: Objective, signs: Floats, method: Method) -> Optima:
    return grid_search(objective, signs, method.grid) if method.grid else several_starts(objective, signs)


def _objective(likelihood: Likelihood, signs: Floats, method: Method, sparsity: float = 0) -> Objective:
    most = MOST_REWARD * likelihood.modules_seen
    return Objective(
        likelihood,
        low=np.concatenate(
            [np.minimum(signs, 0) * most, LEAST_FRACTIONAL_DISCOUNT * ~likelihood.whole_distances]
        ),
        high=np.concatenate([np.maximum(signs, 0) * most, np.full(len(signs), method.max_discount)]),
        penalty=np.concatenate([sparsity / method.protocol.eta * signs, np.zeros(len(signs))]),
    )


def _why_not_identified(module: ModuleParameters, ends: Floats, low: Floats, high: Floats) -> str | None:
    """`ends` is by end and parameter, and the bounds are by parameter: η r, then γ.

    With no intervals both ends are the estimate, which still shows a value that lies on a bound.
    """
    reward_free, discount_free = low < high
    sizes = np.abs(ends[:, 0])
    both = "r and γ" if reward_free else "γ"
    causes = {
        "γ not identified: r may be 0": discount_free and sizes.min() == 0,
        f"{both} not identified: γ at its bound": discount_free and module.discount > high[1] - NEAR_BOUND,
        "γ not identified: at its lower bound": discount_free and module.discount == low[1],
        "r not identified: no upper limit": reward_free and sizes.max() > 0.9 * MOST_REWARD,
        "γ not identified: any value fits": discount_free and np.ptp(ends[:, 1]) > 0.95 * (high[1] - low[1]),
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def _with_intervals(
    module: ModuleParameters, ends: Floats, low: Floats, high: Floats, eta: float
) -> ModuleParameters:
    reward_free, discount_free = low < high
    may_be_zero = (ends[:, 0] == 0).any()
    discount_ends = (low[1], high[1]) if may_be_zero else ends[:, 1]
    return replace(
        module,
        reward_interval=(float(ends[0, 0] / eta + 0), float(ends[1, 0] / eta + 0)) if reward_free else None,
        discount_interval=(float(discount_ends[0]), float(discount_ends[1])) if discount_free else None,
    )


def best_sparsity(parts: Sequence[Decisions], method: Method) -> float:
    """The λ that best predicts held-out folds: whole trials, or runs of a lone trial's or log's decisions."""
    if len(parts) == 1:
        parts = [parts[0][rows] for rows in np.array_split(np.arange(len(parts[0])), FOLDS) if len(rows)]
    if len(parts) == 1:
        raise ModvrError("one decision is too few to choose λ by cross-validation; give it")
    signs = _signs(parts)
    folds = min(FOLDS, len(parts))
    scores = np.zeros(len(SPARSITIES))
    for fold in range(folds):
        training = Likelihood([part for i, part in enumerate(parts) if i % folds != fold])
        optima = several_starts(_objective(training, signs, method), signs)
        path = []
        for sparsity in SPARSITIES:  # each λ sets out from the optima of the last
            objective = _objective(training, signs, method, sparsity)
            optima = maximise(objective, optima.theta, rivals=len(optima.theta), rough=True)
            path.append(optima.theta[optima.best])
        scores += _objective(Likelihood(parts[fold::folds]), signs, method)(np.array(path)).value
    return SPARSITIES[int(scores.argmax())]
