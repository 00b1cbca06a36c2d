"""Finding the global optimum of a likelihood that has several."""

import itertools

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.errors import ModvrError
from modvr.irl.modular.objective import Objective
from modvr.irl.modular.optimise import Optima, maximise

CONTENDER = 0.1
"""Rough optima this near to the best are optimised exactly, to tell which is highest."""
MOST_GRID_POINTS = 200_000
FINE_DAMPING = 1e-3


def several_starts(objective: Objective, signs: Floats) -> Optima:
    """The optima differ in which modules look far ahead, so each module starts long- and short-sighted."""
    alone = np.eye(len(signs), dtype=bool)
    count = len(signs)
    discounts = np.vstack(
        [np.full(count, 0.8), np.full(count, 0.95), np.where(alone, 0.99, 0.6), np.where(alone, 0.05, 0.9)]
    )
    starts = np.hstack([np.broadcast_to(signs, discounts.shape), discounts]).clip(
        objective.low, objective.high
    )
    starts = np.unique(starts, axis=0)
    found = maximise(objective, starts, rivals=len(starts), rough=True)
    ends = found.converged | (np.arange(len(found.value)) == found.best)
    contenders = ends & (found.value > found.value.max() - CONTENDER)
    exact = maximise(objective, found.theta[contenders], rivals=int(contenders.sum()), damping=FINE_DAMPING)
    lower = ends & ~contenders
    return Optima(
        *(
            np.concatenate([ours, theirs[lower]])
            for ours, theirs in zip(vars(exact).values(), vars(found).values(), strict=True)
        )
    )


def grid_search(objective: Objective, signs: Floats, spacing: float) -> Optima:
    """The paper's method: the rewards' convex problem, solved at every γ of a grid."""
    count = len(signs)
    bounds = zip(objective.low[count:], objective.high[count:], strict=True)
    axes = [
        np.unique(np.append(np.arange(0, high, spacing).round(9), high).clip(low)) for low, high in bounds
    ]
    if (points := np.prod([len(axis) for axis in axes], dtype=float)) > MOST_GRID_POINTS:
        raise ModvrError(
            f"that grid has {points:,.0f} points, over the limit of {MOST_GRID_POINTS:,}; space it wider"
        )
    discounts = np.array(list(itertools.product(*axes)))
    held = np.arange(2 * count) >= count
    found = maximise(
        objective, np.hstack([np.broadcast_to(signs, discounts.shape), discounts]), held=held, rough=True
    )
    return maximise(
        objective, found.theta[found.value > found.value.max() - CONTENDER], held=held, damping=FINE_DAMPING
    )
