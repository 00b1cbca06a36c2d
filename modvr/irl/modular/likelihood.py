"""The log likelihood of decisions (Eq. 9), with its analytic gradient and Hessian."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.decisions import Decisions
from modvr.irl.modular.tally import BLOCK, aligned_zeros, precision, tally_of
from modvr.sim.values import BLOCKED


class Derivatives(NamedTuple):
    """The log likelihood around each of several points."""

    value: Floats
    gradient: Floats
    hessian: Floats
    information: Floats
    """The Fisher information: the part of minus the Hessian that is never negative."""


class Moments(NamedTuple):
    """By point. A feature is a module's Σ γ^d or one of its two derivatives, by order and then module."""

    value: Floats
    pulls: Floats
    """By feature and decision: the chosen action's, less what was expected. Zeros fill the last block."""
    covariances: Floats
    """Of the features of the first two orders, summed over the decisions."""


class Likelihood:
    """A function of θ = (every η r, then every γ), evaluated at many θ at once."""

    def __init__(self, parts: Sequence[Decisions]) -> None:
        self._tally = tally_of(parts)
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
        self._work_spaces: dict[bool, Floats] = {}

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
        from modvr.irl.modular.softmax_sums import differentiate

        theta = np.ascontiguousarray(theta, dtype=float)
        moments = self._moments(theta, rough)
        return Derivatives(moments.value, *differentiate(theta, moments.pulls, moments.covariances))

    def scores(self, theta: Floats) -> Floats:
        """Each decision's share of the gradient at one θ, by parameter and decision."""
        (pulls,) = self._moments(np.array([theta], dtype=float), rough=False).pulls
        rewards = theta[: len(theta) // 2]
        return pulls[: len(theta), : len(self)] * np.append(np.ones_like(rewards), rewards)[:, None]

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
            tally.powers(theta, rough=rough),
            tally.counts(rough=rough),
            tally.places,
            tally.listed,
            self._handicaps,
            self._chosen,
            self._work(rough),
            values,
            pulls,
            covariances,
        )
        return Moments(values, pulls.reshape(points, 3 * modules, -1), covariances)

    def _work(self, rough: bool) -> Floats:
        if rough not in self._work_spaces:
            rows = 3 * len(self.modules_seen) + 2
            self._work_spaces[rough] = aligned_zeros((rows, self._handicaps.shape[1]), precision(rough))
        return self._work_spaces[rough]
