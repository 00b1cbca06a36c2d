"""Bayesian IRL in the room (Appendix 3): MCMC over three feature weights, each judged by a solved MDP.

Scaling all the weights scales every value alike. So each trial's MDPs are solved once for a lattice of
weight ratios, which all folds share, and the chains interpolate between those solutions.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import bearing
from modvr.core.parameters import Fit, ModuleParameters, Parameters
from modvr.irl.modular.fitting import NO_OBJECTS
from modvr.sim.grid_mdp import CELL_M, CONFIDENCE, DISCOUNT, MOVES, solve
from modvr.sim.values import log_policy
from modvr.sim.walk import Walk

NAMES = ["target", "obstacle", "path"]
SIGNS = np.array([1, -1, 1])
DIVISIONS = 16
CHAINS = 2
CHAIN_LENGTH = 3000
BURN_IN = 1000
TUNING_STEPS = 100
MOST_R_HAT = 1.1

_solved: WeakKeyDictionary[Walk, Floats] = WeakKeyDictionary()


def _lattice(walk: Walk) -> Floats:
    """α Q by the target's share of the weights, the obstacle's, the move and the decision."""
    if walk not in _solved:
        i, j = np.nonzero(np.add.outer(*2 * [np.arange(DIVISIONS + 1)]) <= DIVISIONS)
        weights = SIGNS[:, None] * np.array([i, j, DIVISIONS - i - j]) / DIVISIONS
        values = solve(walk.trial.room, walk.states[walk.deciding], walk.protocol, NAMES, weights)
        table = np.zeros((DIVISIONS + 2, DIVISIONS + 2, len(MOVES), len(values)), dtype=np.float32)
        table[i, j] = CONFIDENCE * (values - values.mean(axis=1, keepdims=True)).T
        _solved[walk] = table
    return _solved[walk]


class GridLikelihood:
    def __init__(self, walks: Sequence[Walk]) -> None:
        self._table = np.concatenate([_lattice(walk) for walk in walks], axis=-1)
        chosen = np.concatenate([walk.chosen_among(bearing(MOVES.astype(float))) for walk in walks])
        counted = [
            [np.isfinite(module.distances).any() for module in walk.decisions.modules] for walk in walks
        ]
        self.seen = np.sum(counted, axis=0) > 0
        """Whether each module has any object. With none it gets no weight: the prior is no finding."""
        self.decisions = len(chosen)
        self._taken = (chosen, np.arange(len(chosen)))

    def __call__(self, sizes: Floats) -> float:
        """The log likelihood of the weights' absolute values."""
        sizes = sizes * self.seen
        total = float(sizes.sum()) or 1.0
        (i, u), (j, v) = (divmod(size / total * DIVISIONS, 1) for size in sizes[:2].tolist())
        cell = self._table[int(i) : int(i) + 2, int(j) : int(j) + 2]
        corner, share = (cell[0, 0], 1 - u - v) if u + v <= 1 else (cell[1, 1], u + v - 1)
        along_i, along_j = (u, v) if u + v <= 1 else (1 - v, 1 - u)
        q = total * share * corner + total * along_i * cell[1, 0] + total * along_j * cell[0, 1]
        return float(log_policy(q, axis=0)[self._taken].sum(dtype=float))


def fit_bayesian(walks: Sequence[Walk], seed: int) -> Fit:
    """The posterior mean, under a uniform prior on each weight's size from 0 to 1."""
    likelihood = GridLikelihood(walks)
    rng = np.random.default_rng(seed)
    chains = np.array([_chain(likelihood, rng) for _ in range(CHAINS)])
    samples = chains.reshape(-1, len(NAMES)) * likelihood.seen
    ends = np.sort(np.quantile(samples, [0.025, 0.975], axis=0) * SIGNS, axis=0).T.tolist()
    modules = (
        ModuleParameters(name, float(weight), DISCOUNT, (low, high), None, None if seen else NO_OBJECTS)
        for name, weight, (low, high), seen in zip(
            NAMES, samples.mean(axis=0) * SIGNS + 0, ends, likelihood.seen, strict=True
        )
    )
    return Fit(
        Parameters(tuple(modules)),
        decisions=likelihood.decisions,
        log_likelihood=likelihood(samples.mean(axis=0)),
        converged=bool(_r_hat(chains).max() < MOST_R_HAT),
        discount_unit_m=CELL_M,
    )


def _chain(likelihood: GridLikelihood, rng: np.random.Generator) -> Floats:
    """Metropolis steps in the logarithm of each size, with the proposal tuned during the burn-in only."""

    def density(logs: Floats) -> float:
        return -np.inf if logs.max() > 0 else likelihood(np.exp(logs)) + float(logs.sum())

    logs = np.log(rng.uniform(0.01, 0.1, len(NAMES)))
    spread = 0.3 * np.eye(len(NAMES))
    current = density(logs)
    chain = np.empty((CHAIN_LENGTH, len(NAMES)))
    jumps = rng.normal(size=chain.shape)
    hurdles = -rng.exponential(size=CHAIN_LENGTH)
    for step in range(CHAIN_LENGTH):
        if step % TUNING_STEPS == 0 and 0 < step <= BURN_IN:
            spread = 1.37 * np.linalg.cholesky(np.cov(chain[step // 2 : step].T) + 1e-4 * np.eye(len(NAMES)))
        proposal = logs + spread @ jumps[step]
        if (proposed := density(proposal)) - current > hurdles[step]:
            logs = proposal
            current = proposed
        chain[step] = logs
    return np.exp(chain[BURN_IN:])


def _r_hat(chains: Floats) -> Floats:
    """Gelman and Rubin's ratio, over the halves of each chain."""
    halves = chains.reshape(2 * len(chains), -1, chains.shape[-1])
    within = halves.var(axis=1, ddof=1).mean(axis=0) + 1e-300
    return np.sqrt(1 + halves.mean(axis=1).var(axis=0, ddof=1) / within)
