"""The baseline fit: vectorised NumPy with analytic gradients, SciPy's L-BFGS-B, and five starts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from modvr import Trial
from modvr.core.arrays import Floats
from modvr.sim.walk import Walk

STARTS = [[1, -1, 1, discount, discount, 0.9] for discount in (0.3, 0.5, 0.7, 0.85, 0.95)]
BOUNDS = [(0, None), (None, 0), (0, None)] + [(1e-6, 0.99)] * 3


def plain_fit(trials: Sequence[Trial]) -> float:
    """The best log likelihood found."""
    parts = [Walk.of(trial).decisions for trial in trials]
    chosen = np.concatenate([part.chosen for part in parts])
    modules = []
    for by_trial in zip(*(part.modules for part in parts), strict=True):
        most = max(one.distances.shape[2] for one in by_trial)
        padding = [((0, 0), (0, 0), (0, most - one.distances.shape[2])) for one in by_trial]
        distances = np.concatenate(
            [
                np.pad(one.distances, pad, constant_values=np.inf)
                for one, pad in zip(by_trial, padding, strict=True)
            ]
        )
        modules.append((np.nan_to_num(distances, posinf=0), np.isfinite(distances)))

    def cost(theta: Floats) -> tuple[float, Floats]:
        powers = [counted * discount**d for (d, counted), discount in zip(modules, theta[3:], strict=True)]
        sums = np.array([power.sum(axis=2) for power in powers])
        slopes = np.array([(power * d).sum(axis=2) for power, (d, _) in zip(powers, modules, strict=True)])
        log_p = log_softmax(np.tensordot(theta[:3], sums, 1), axis=1)
        surprise = np.eye(log_p.shape[1])[chosen] - np.exp(log_p)
        gradient = np.append(
            np.tensordot(sums, surprise), np.tensordot(slopes, surprise) * theta[:3] / theta[3:]
        )
        return -log_p[np.arange(len(chosen)), chosen].sum(), -gradient

    return -min(minimize(cost, start, jac=True, bounds=BOUNDS, method="L-BFGS-B").fun for start in STARTS)
