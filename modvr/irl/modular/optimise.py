"""Climbing the objective from many points at once, by damped Newton steps within bounds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.irl.modular.objective import Objective

MOST_ITERATIONS = 300
TOLERANCE = 1e-6
ROUGH_TOLERANCE = 2e-3
"""A search ends when its next step promises less log likelihood than this."""


class Searches(NamedTuple):
    """Those of one call of `maximise`, a row each. `newton_steps.py` changes them in place."""

    theta: Floats
    fixed: Mask
    damping: Floats
    active: Mask
    converged: Mask
    rivals: int


@dataclass(frozen=True, eq=False)
class Optima:
    """Where each search ended."""

    theta: Floats
    value: Floats
    converged: Mask

    @property
    def best(self) -> int:
        return int(self.value.argmax())


def maximise(
    objective: Objective,
    starts: Floats,
    *,
    held: Mask | None = None,
    rivals: int = 1,
    rough: bool = False,
    damping: float = 0.3,
) -> Optima:
    """`held` marks the parameters that stay as they start, for each search or for all.

    The searches come in races of so many `rivals`. One that is about to join its race's leader is dropped.
    """
    from modvr.irl.modular import newton_steps  # numba is slow to import

    theta = np.ascontiguousarray(np.clip(starts, objective.low, objective.high))
    fixed = np.empty(theta.shape, dtype=bool)
    fixed[:] = (objective.low == objective.high) | (False if held is None else held)
    searches = Searches(
        theta,
        fixed,
        damping=np.full(len(theta), float(damping)),
        active=np.ones(len(theta), dtype=bool),
        converged=np.zeros(len(theta), dtype=bool),
        rivals=rivals,
    )
    here = objective(theta, rough=rough)
    tolerance = ROUGH_TOLERANCE if rough else TOLERANCE
    for _ in range(MOST_ITERATIONS):
        proposals = newton_steps.propose(
            searches, here, objective.low, objective.high, objective.penalty, tolerance
        )
        if not len(proposals):
            break
        newton_steps.move(searches, here, proposals, objective(proposals, rough=rough))
    return Optima(theta, here.value, searches.converged)
