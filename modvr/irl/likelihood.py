"""The log likelihood of decisions (Eq. 9), with its analytic gradient and Hessian."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions
from modvr.sim.values import log_policy, object_value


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


class Likelihood:
    """A function of θ = (every r, then every γ), evaluated at many θ at once.

    Distances are small whole numbers, so each module is kept as a count of its objects at each distance.
    Its Q values and their derivatives are then one matrix product with a table of γ's powers.
    """

    def __init__(self, chosen: Ints, actions: int, counts: Sequence[Floats]) -> None:
        """`counts` holds an array a module, by distance, action and decision."""
        self._chosen, self._actions, self._counts = chosen, actions, counts

    @classmethod
    def of(cls, parts: Sequence[Decisions]) -> "Likelihood":
        chosen = np.concatenate([part.chosen for part in parts])
        by_module = zip(*(part.modules for part in parts), strict=True)
        counts = [_count([module.distances for module in modules]) for modules in by_module]
        return cls(chosen, counts[0].shape[1], counts)

    def __len__(self) -> int:
        return len(self._chosen)

    @property
    def modules_seen(self) -> Mask:
        return np.array([counts.any() for counts in self._counts])

    def __call__(self, theta: Floats) -> Slopes:
        modules, points, decisions = len(self._counts), len(theta), np.arange(len(self))
        rewards, discounts = theta[:, :modules], theta[:, modules:]
        # Σ γ^d over a module's objects, and its first two derivatives in γ.
        sums = np.empty((modules, 3, points, self._actions * len(self)))
        for m, counts in enumerate(self._counts):
            d = np.arange(len(counts), dtype=float)
            factors = np.array([np.ones_like(d), d, d * (d - 1)])[:, None]
            powers = np.maximum(d - np.arange(3)[:, None, None], 0)
            table = object_value(factors, discounts[:, m, None], powers)
            np.matmul(
                table.reshape(-1, len(d)), counts.reshape(len(d), -1), out=sums[m].reshape(3 * points, -1)
            )

        q = np.einsum("pm,mpx->px", rewards, sums[:, 0]).reshape(points, self._actions, -1)
        log_p = log_policy(q, axis=1)
        p = np.exp(log_p)
        surprise = -p
        surprise[:, self._chosen, decisions] += 1
        pulls = np.einsum("mkpx,px->kpm", sums, surprise.reshape(points, -1))

        # ∂Q/∂θ is the sums and their first derivatives, scaled by 1 and by r.
        features = sums[:, :2].transpose(2, 1, 0, 3).reshape(points, 2 * modules, -1)
        weighted = features * p.reshape(points, 1, -1)
        means = weighted.reshape(points, 2 * modules, self._actions, -1).sum(axis=2)
        scale = np.concatenate([np.ones_like(rewards), rewards], axis=1)
        information = (weighted @ features.mT - means @ means.mT) * scale[:, None] * scale[:, :, None]
        hessian, r, g = -information, np.arange(modules), modules + np.arange(modules)
        hessian[:, r, g] += pulls[1]
        hessian[:, g, r] += pulls[1]
        hessian[:, g, g] += rewards * pulls[2]
        gradient = np.concatenate([pulls[0], pulls[1]], axis=1) * scale
        return Slopes(log_p[:, self._chosen, decisions].sum(axis=1), gradient, hessian, information)


def _count(parts: Sequence[Floats]) -> Floats:
    """From distances by decision, action and object to counts by distance, action and decision."""
    decisions, actions = sum(len(part) for part in parts), parts[0].shape[1]
    cells, first = [], 0
    for distances in parts:
        rows = np.arange(first, first + len(distances))[:, None, None]
        cell = (distances * actions + np.arange(actions)[:, None]) * decisions + rows
        cells.append(cell[np.isfinite(cell)].astype(np.int64))
        first += len(distances)
    flat, plane = np.concatenate(cells), actions * decisions
    depth = int(flat.max(initial=0)) // plane + 1
    return np.bincount(flat, minlength=depth * plane).astype(float).reshape(depth, actions, decisions)
