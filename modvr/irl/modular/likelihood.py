"""The log likelihood of decisions (Eq. 9), with its analytic gradient and Hessian."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions
from modvr.irl.modular.tally import Tally
from modvr.sim.values import log_policy

LEAST_LOG_P = -27.0
"""Smaller probabilities change no slope, and their products would be slow subnormal numbers."""


@dataclass(frozen=True, eq=False)
class Derivatives:
    """The log likelihood around each of several points."""

    value: Floats
    gradient: Floats
    hessian: Floats
    information: Floats
    """The Fisher information: the part of minus the Hessian that is never negative."""

    def __getitem__(self, points: Ints | Mask) -> "Derivatives":
        return Derivatives(*(array[points] for array in vars(self).values()))

    def __setitem__(self, points: Ints, other: "Derivatives") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[points] = theirs


class Likelihood:
    """A function of θ = (every η r, then every γ), evaluated at many θ at once."""

    def __init__(self, parts: Sequence[Decisions]) -> None:
        self._chosen = np.concatenate([part.chosen for part in parts])
        self._taken = self._chosen * len(self) + np.arange(len(self))
        self._columns = len(self) * parts[0].modules[0].distances.shape[1]
        by_module = zip(*(part.modules for part in parts), strict=True)
        self._tallies = [Tally(modules) for modules in by_module]

    def __len__(self) -> int:
        return len(self._chosen)

    @property
    def modules_seen(self) -> Mask:
        return np.array([tally.seen for tally in self._tallies])

    @property
    def whole_distances(self) -> Mask:
        """By module. Between whole distances, γ^d has no finite slopes at γ = 0."""
        return np.array([not (tally.levels % 1).any() for tally in self._tallies])

    def __call__(self, theta: Floats, *, rough: bool = False) -> Derivatives:
        """`rough` works in single precision: several times faster, and good to about 0.001."""
        modules = len(self._tallies)
        points = len(theta)
        sums, log_p, p, surprise = self._terms(theta, rough)
        pulls = (sums @ surprise[:, :, None]).reshape(points, 3, modules)

        # ∂Q/∂θ is the sums and their first derivatives, scaled by 1 and by r.
        features = sums[:, : 2 * modules]
        weighted = features * p[:, None]
        means = weighted.reshape(points, 2 * modules, -1, len(self)).sum(axis=2)
        scale = np.concatenate([np.ones((points, modules)), theta[:, :modules]], axis=1)
        information = (weighted @ features.mT - means @ means.mT) * scale[:, None] * scale[:, :, None]
        hessian = -information
        r = np.arange(modules)
        g = modules + np.arange(modules)
        hessian[:, r, g] += pulls[:, 1]
        hessian[:, g, r] += pulls[:, 1]
        hessian[:, g, g] += theta[:, :modules] * pulls[:, 2]
        gradient = pulls[:, :2].reshape(points, -1) * scale
        return Derivatives(log_p[:, self._taken].sum(axis=1, dtype=float), gradient, hessian, information)

    def scores(self, theta: Floats) -> Floats:
        """Each decision's share of the gradient at one θ, by parameter and decision."""
        modules = len(self._tallies)
        sums, _, _, surprise = self._terms(theta[None], rough=False)
        shares = (sums[0, : 2 * modules] * surprise).reshape(2 * modules, -1, len(self)).sum(axis=1)
        return shares * np.append(np.ones(modules), theta[:modules])[:, None]

    def _terms(self, theta: Floats, rough: bool) -> tuple[Floats, Floats, Floats, Floats]:
        """The sums by point, order and module, and column; then log P, P, and the choice less P."""
        modules = len(self._tallies)
        points = len(theta)
        sums = np.empty((points, 3, modules, self._columns), dtype=np.float32 if rough else float)
        for m, tally in enumerate(self._tallies):
            sums[:, :, m] = tally.sums(theta[:, modules + m], rough=rough)
        q = theta[:, None, :modules].astype(sums.dtype) @ sums[:, 0]
        log_p = log_policy(q.reshape(points, -1, len(self)), axis=1).reshape(points, -1)
        p = np.exp(np.maximum(log_p, LEAST_LOG_P))
        surprise = -p
        surprise[:, self._taken] += 1
        return sums.reshape(points, 3 * modules, -1), log_p, p, surprise
