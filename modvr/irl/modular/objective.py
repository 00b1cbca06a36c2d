"""What a modular fit maximises (Eq. 10), and within which bounds."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.irl.modular.likelihood import Derivatives, Likelihood

CELLS_AT_ONCE = 400_000
"""Points times decisions times parameters evaluated together, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Objective:
    """θ is every η r, then every γ. A parameter whose bounds meet is fixed."""

    likelihood: Likelihood
    low: Floats
    high: Floats
    penalty: Floats
    """The slope of λ Σ |r| along each parameter. It is constant, since each reward keeps its sign."""

    def __call__(self, theta: Floats, *, rough: bool = False) -> Derivatives:
        batch = max(1, CELLS_AT_ONCE // (len(self.likelihood) * theta.shape[1]))
        if len(theta) > batch:
            parts = [self(theta[i : i + batch], rough=rough) for i in range(0, len(theta), batch)]
            return Derivatives(*map(np.concatenate, zip(*parts, strict=True)))
        found = self.likelihood(theta, rough=rough)
        value = found.value - theta @ self.penalty
        return Derivatives(value, found.gradient - self.penalty, found.hessian, found.information)
