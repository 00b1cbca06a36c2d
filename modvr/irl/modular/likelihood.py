"""The log likelihood of decisions (Eq. 9), with its analytic gradient and Hessian."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.decisions import Decisions
from modvr.irl.modular.tally import BLOCK, Tally, aligned_zeros, precision
from modvr.sim.values import BLOCKED


@dataclass(frozen=True, eq=False)
class Derivatives:
    """The log likelihood around each of several points."""

    value: Floats
    gradient: Floats
    hessian: Floats
    information: Floats
    """The Fisher information: the part of minus the Hessian that is never negative."""

    def __getitem__(self, points: Ints | Mask) -> Derivatives:
        return Derivatives(*(array[points] for array in vars(self).values()))

    def __setitem__(self, points: Ints, other: Derivatives) -> None:
        for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            mine[points] = theirs


class Moments(NamedTuple):
    """By point. A feature is a module's Σ γ^d or one of its two derivatives, by order and then module."""

    value: Floats
    pulls: Floats
    """By feature and decision: the chosen action's, less what was expected."""
    covariances: Floats
    """Of the features of the first two orders, summed over the decisions."""


class Likelihood:
    """A function of θ = (every η r, then every γ), evaluated at many θ at once."""

    def __init__(self, parts: Sequence[Decisions]) -> None:
        self._tally = Tally(parts)
        self._decisions = sum(map(len, parts))
        # The last block is filled with decisions that have only one action open, and so tell nothing.
        blocks = self._tally.blocks
        chosen = np.zeros(blocks * BLOCK, dtype=np.int64)
        chosen[: len(self)] = np.concatenate([part.chosen for part in parts])
        blocked = np.ones((blocks * BLOCK, self._tally.actions), dtype=bool)
        blocked[: len(self)] = np.concatenate([part.blocked_actions for part in parts])
        blocked[len(self) :, 0] = False
        self._chosen = (chosen.reshape(blocks, BLOCK) * BLOCK + np.arange(BLOCK)).astype(np.uint32)
        self._handicaps = np.float32(BLOCKED) * blocked.reshape(blocks, BLOCK, -1).mT.reshape(blocks, -1)

    def __len__(self) -> int:
        return self._decisions

    @property
    def modules_seen(self) -> Mask:
        return self._tally.seen

    @property
    def whole_distances(self) -> Mask:
        """By module. Between whole distances, γ^d has no finite slopes at γ = 0."""
        return self._tally.whole

    def __call__(self, theta: Floats, *, rough: bool = False) -> Derivatives:
        """`rough` works in single precision: several times faster, and good to about 0.001."""
        modules = theta.shape[1] // 2
        moments = self._moments(theta, rough)
        pulls = moments.pulls.sum(axis=2)
        scale = _scale(theta)
        information = moments.covariances * scale[:, None] * scale[:, :, None]
        hessian = -information
        r = np.arange(modules)
        g = modules + r
        hessian[:, r, g] += pulls[:, g]
        hessian[:, g, r] = hessian[:, r, g]
        hessian[:, g, g] += theta[:, :modules] * pulls[:, 2 * modules :]
        return Derivatives(moments.value, pulls[:, : 2 * modules] * scale, hessian, information)

    def scores(self, theta: Floats) -> Floats:
        """Each decision's share of the gradient at one θ, by parameter and decision."""
        (pulls,) = self._moments(theta[None], rough=False).pulls
        return pulls[: len(theta)] * _scale(theta[None]).T

    def _moments(self, theta: Floats, rough: bool) -> Moments:
        from modvr.irl.modular.softmax_sums import add_up

        tally = self._tally
        points = len(theta)
        modules = theta.shape[1] // 2
        values = np.zeros(points)
        pulls = np.empty((points, 3 * modules, tally.blocks, BLOCK))
        covariances = np.zeros((points, 2 * modules, 2 * modules))
        add_up(
            theta[:, :modules].astype(precision(rough), order="C"),
            tally.powers(theta[:, modules:], rough=rough),
            tally.counts(rough=rough),
            tally.places,
            tally.listed,
            self._handicaps,
            self._chosen,
            aligned_zeros((3 * modules + 2, self._handicaps.shape[1]), precision(rough)),
            values,
            pulls,
            covariances,
        )
        return Moments(values, pulls.reshape(points, 3 * modules, -1)[..., : len(self)], covariances)


def _scale(theta: Floats) -> Floats:
    """∂Q/∂θ is the sums and their first derivatives, scaled by 1 and by r."""
    scale = np.ones_like(theta)
    scale[:, theta.shape[1] // 2 :] = theta[:, : theta.shape[1] // 2]
    return scale
