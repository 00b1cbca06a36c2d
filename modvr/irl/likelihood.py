"""The log likelihood of decisions (Eq. 9), with its analytic gradient and Hessian."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions
from modvr.sim.values import log_policy, object_value

MOST_DENSE_LEVELS = 200
NEGLIGIBLE = 1e-12
"""Smaller powers and probabilities change nothing, and their products would be slow subnormal numbers."""


@dataclass(frozen=True, eq=False)
class Slopes:
    """The log likelihood around each of several points."""

    value: Floats
    gradient: Floats
    hessian: Floats
    information: Floats
    """The Fisher information: the part of minus the Hessian that is never negative."""

    def __getitem__(self, points: Ints | Mask) -> "Slopes":
        return Slopes(*(array[points] for array in vars(self).values()))

    def __setitem__(self, points: Ints, other: "Slopes") -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[points] = theirs


@dataclass(frozen=True, eq=False)
class _Tally:
    """How many of a module's objects are at each distance, after each action of each decision."""

    levels: Floats
    counts: Any
    """By level, and by action and decision. A sparse matrix where there are many levels."""

    @classmethod
    def of(cls, parts: Sequence[Floats]) -> "_Tally":
        decisions, actions = sum(len(part) for part in parts), parts[0].shape[1]
        columns = np.split(
            np.arange(actions * decisions).reshape(actions, -1).T, np.cumsum([len(p) for p in parts])
        )
        counted = [np.isfinite(part) for part in parts]
        distances = np.concatenate([part[mask] for part, mask in zip(parts, counted, strict=True)])
        column = np.concatenate(
            [c.ravel().repeat(mask.sum(axis=2).ravel()) for c, mask in zip(columns, counted, strict=False)]
        )
        row = distances.astype(np.int64)
        if (row == distances).all() and row.max(initial=0) < MOST_DENSE_LEVELS:
            levels = np.arange(row.max(initial=0) + 1.0)
            counts = np.zeros((len(levels), actions * decisions), dtype=np.float32)
            np.add.at(counts.ravel(), row * (actions * decisions) + column, np.float32(1))
            return cls(levels, counts)
        from scipy.sparse import csc_array

        levels, row = np.unique(distances, return_inverse=True)
        shape = (len(levels), actions * decisions)
        return cls(levels, csc_array((np.ones(len(row), dtype=np.float32), (row, column)), shape=shape))

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats]:
        """The factors and powers that make γ^d and its first two derivatives."""
        d = self.levels
        factors = np.array([np.ones_like(d), d, d * (d - 1)])[:, None]
        return factors, np.where(factors == 0, 0, d - np.arange(3)[:, None, None])

    def sums(self, discounts: Floats, counts: Any) -> Floats:
        """Σ γ^d over the objects, and its first two derivatives, by order, γ and column."""
        factors, powers = self._derivatives
        table = object_value(factors, discounts[:, None], powers)
        table[np.abs(table) < NEGLIGIBLE] = 0
        return (table.reshape(-1, len(self.levels)).astype(counts.dtype) @ counts).reshape(
            3, len(discounts), -1
        )


class Likelihood:
    """A function of θ = (every η r, then every γ), evaluated at many θ at once.

    Distances are mostly small whole numbers, so each module is kept as a count of its objects at each
    distance. Its Q values and their derivatives are then one matrix product with a table of γ's powers.
    """

    def __init__(self, parts: Sequence[Decisions]) -> None:
        self._chosen = np.concatenate([part.chosen for part in parts])
        self._taken = self._chosen * len(self) + np.arange(len(self))
        by_module = zip(*(part.modules for part in parts), strict=True)
        self._tallies = [_Tally.of([module.distances for module in modules]) for modules in by_module]

    def __len__(self) -> int:
        return len(self._chosen)

    @property
    def modules_seen(self) -> Mask:
        return np.array([tally.counts.sum() > 0 for tally in self._tallies])

    @property
    def whole_distances(self) -> Mask:
        """By module. Between whole distances, γ^d has no finite slopes at γ = 0."""
        return np.array([not (tally.levels % 1).any() for tally in self._tallies])

    @cached_property
    def _exact_counts(self) -> list[Any]:
        return [tally.counts.astype(float) for tally in self._tallies]

    def __call__(self, theta: Floats, *, rough: bool = False) -> Slopes:
        """`rough` works in single precision: twice as fast, and good to about 0.001."""
        modules, points = len(self._tallies), len(theta)
        sums, log_p, p, surprise = self._terms(theta, rough)
        pulls = (sums @ surprise[:, :, None]).reshape(points, 3, modules)

        # ∂Q/∂θ is the sums and their first derivatives, scaled by 1 and by r.
        features = sums[:, : 2 * modules]
        weighted = features * p[:, None]
        means = weighted.reshape(points, 2 * modules, -1, len(self)).sum(axis=2)
        scale = np.concatenate([np.ones((points, modules)), theta[:, :modules]], axis=1)
        information = (weighted @ features.mT - means @ means.mT) * scale[:, None] * scale[:, :, None]
        hessian, r, g = -information, np.arange(modules), modules + np.arange(modules)
        hessian[:, r, g] += pulls[:, 1]
        hessian[:, g, r] += pulls[:, 1]
        hessian[:, g, g] += theta[:, :modules] * pulls[:, 2]
        gradient = pulls[:, :2].reshape(points, -1) * scale
        return Slopes(log_p[:, self._taken].sum(axis=1, dtype=float), gradient, hessian, information)

    def scores(self, theta: Floats) -> Floats:
        """Each decision's share of the gradient at one θ, by parameter and decision."""
        modules = len(self._tallies)
        sums, _, _, surprise = self._terms(theta[None], rough=False)
        shares = (sums[0, : 2 * modules] * surprise).reshape(2 * modules, -1, len(self)).sum(axis=1)
        return shares * np.append(np.ones(modules), theta[:modules])[:, None]

    def _terms(self, theta: Floats, rough: bool) -> tuple[Floats, Floats, Floats, Floats]:
        """The sums by point, order and module, and column; then log P, P, and the choice less P."""
        modules, points = len(self._tallies), len(theta)
        counts = [tally.counts for tally in self._tallies] if rough else self._exact_counts
        sums = np.empty((points, 3, modules, counts[0].shape[1]), dtype=counts[0].dtype)
        for m, tally in enumerate(self._tallies):
            sums[:, :, m] = tally.sums(theta[:, modules + m], counts[m]).swapaxes(0, 1)
        q = theta[:, None, :modules].astype(sums.dtype) @ sums[:, 0]
        log_p = log_policy(q.reshape(points, -1, len(self)), axis=1).reshape(points, -1)
        p = np.exp(np.maximum(log_p, float(np.log(NEGLIGIBLE))))
        surprise = -p
        surprise[:, self._taken] += 1
        return sums.reshape(points, 3 * modules, -1), log_p, p, surprise
