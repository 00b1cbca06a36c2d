"""Standard Bayesian IRL in the gridworld (Appendix 1): a reward for every cell, under a Laplace prior."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.paper.worlds import GRID, GRID_CELLS, grid_landings
from modvr.sim.grid_mdp import DISCOUNT
from modvr.sim.values import log_policy

NEXT = np.ravel_multi_index(tuple(grid_landings(GRID_CELLS).T), GRID)
"""The cell that each action leads to, by action and cell."""
PRIOR_SCALE = 2.0
SWEEPS = 7
"""Of value iteration after one reward moves. It starts from the last solution, so few are needed."""
PASSES = 120
BURN_IN_PASSES = 40
"""Times that a move is proposed for each cell's reward."""


def bayesian_q(counts: Floats, rng: np.random.Generator) -> Floats:
    """Q under the posterior mean reward, for many sets of demonstrations at once.

    `counts` and the result are by action, cell and set.
    """
    cells, sets = counts.shape[1:]
    rewards, values, total = (np.zeros((cells, sets), dtype=np.float32) for _ in range(3))

    def likelihood(values: Floats) -> Floats:
        return (counts * log_policy(values[NEXT], axis=0)).sum(axis=(0, 1))

    current = likelihood(values)
    for done in range(PASSES):
        for cell in range(cells):
            proposal = rewards.copy()
            proposal[cell] += rng.normal(size=sets) * np.exp(rng.uniform(-1.5, 1.2, sets))
            solved = _solve(proposal, values, SWEEPS)
            proposed = likelihood(solved)
            gain = proposed - current + (np.abs(rewards[cell]) - np.abs(proposal[cell])) / PRIOR_SCALE
            taken = gain > -rng.exponential(size=sets)
            rewards = np.where(taken, proposal, rewards)
            values = np.where(taken, solved, values)
            current = np.where(taken, proposed, current)
        total += rewards * (done >= BURN_IN_PASSES)
    return _solve(total / (PASSES - BURN_IN_PASSES), values, 5 * SWEEPS)[NEXT]


def _solve(rewards: Floats, values: Floats, sweeps: int) -> Floats:
    for _ in range(sweeps):
        values = rewards + DISCOUNT * values[NEXT].max(axis=0)
    return values
