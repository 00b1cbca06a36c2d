"""Letting agents walk a room."""

from typing import Unpack

import numpy as np
lazy import pandas as pd

from modvr.api.options import Options, ParameterSource, supplied
from modvr.core.trial import Trial
from modvr.irl.method import policy_of
from modvr.sim.agent import Agents
from modvr.sim.walk import Walk


def simulate(
    trial: Trial,
    parameters: ParameterSource,
    *,
    runs: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Let agents walk a trial's room, starting where and when the person did.

    Args:
        trial: The trial whose room and start to use.
        parameters: `Parameters`, fits, or a file of fits.
        runs: How many softmax runs to make. With None, there is one greedy run.
        seed: The seed of the softmax runs.
        **options: The model and its settings; see `help(modvr)`. A fit brings its own.

    Returns:
        A row for each point of each `run`: `t` in seconds, `x` and `y` in metres, and the run's `outcome`.

    Example:
        >>> typed = modvr.Parameters.of(target=(4, 0.8), obstacle=(-9, 0.6), path=(8, 0.93))  # (r, γ)
        >>> routes = modvr.simulate(modvr.load()[0], typed, runs=20)
    """

    policy = policy_of(supplied(trial, parameters, options).fit)
    walk = Walk.of(trial, policy.protocol)
    agents = (
        Agents.beside(walk, policy) if runs is None else Agents.beside(walk, policy, runs=runs, seed=seed)
    )
    finished = agents.finish()
    points = [len(run.route) for run in finished]
    x, y = np.concatenate([run.route for run in finished]).T
    return pd.DataFrame(
        {
            "run": np.repeat(np.arange(len(finished)), points),
            "t": np.concatenate([run.t for run in finished]),
            "x": x,
            "y": y,
            "outcome": np.repeat([run.outcome.value for run in finished], points),
            "simulated": True,
        }
    )
