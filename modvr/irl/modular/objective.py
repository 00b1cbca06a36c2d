"""What a modular fit maximises (Eq. 10), and within which bounds."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.irl.modular.likelihood import Derivatives, Likelihood

CELLS_AT_ONCE = 400_000
"""Points times decisions times modules evaluated together, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Objective:
    """θ is every η r, then every γ. A parameter whose bounds meet is fixed."""

    likelihood: Likelihood
    low: Floats
    high: Floats
    penalty: Floats
    """The slope of λ Σ |r| along each parameter. It is constant, since each reward keeps its sign."""

    def __call__(self, theta: Floats, *, rough: bool = False) -> Derivatives:
        batch = max(1, 2 * CELLS_AT_ONCE // (len(self.likelihood) * theta.shape[1] * 16))
        parts = [self.likelihood(theta[i : i + batch], rough=rough) for i in range(0, len(theta), batch)]
        value, gradient, *curvatures = map(
            np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)
        )
        return Derivatives(value - theta @ self.penalty, gradient - self.penalty, *curvatures)
