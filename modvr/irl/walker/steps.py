"""Fitting how much the plan and each recent step say about a person's next step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from modvr.core.arrays import Floats
from modvr.core.state import STRIDES
from modvr.irl.walker.routes import Crossings, Prior
from modvr.sim.values import log_policy
from modvr.sim.walker import BEARINGS, Stepper

SIZES = np.array([1.0, *[100.0] * STRIDES])
"""Of the steering, and then of each weight of momentum, to an order of magnitude."""
VAGUE = Prior(0 * SIZES, 0.1 / SIZES)


def fit_steps(rooms: Sequence[Crossings], policy: Stepper, prior: Prior) -> Floats:
    """The likeliest steering and momentum."""
    parts = []
    chosen = []
    for crossings in rooms:
        room = crossings.terrain.room
        for walk in crossings.walks:  # with every object present, so that one plan serves them all
            present = np.ones((len(walk.deciding), len(room.objects)), dtype=bool)
            parts.append(policy.features(room, replace(walk.states[walk.deciding], present=present)))
            chosen.append(walk.chosen_among(BEARINGS))
    features = np.concatenate(parts) * SIZES
    actions = np.concatenate(chosen)
    taken = features[np.arange(len(actions)), actions]
    flat = features.reshape(-1, len(SIZES))
    mean = prior.mean / SIZES
    precision = (prior.weight * SIZES) ** 2

    def cost(weights: Floats) -> tuple[float, Floats]:
        chances = log_policy((flat @ weights).reshape(len(actions), -1))
        pull = precision * (weights - mean)
        value = pull @ (weights - mean) / 2 - chances[np.arange(len(actions)), actions].sum()
        return value, pull + np.exp(chances).ravel() @ flat - taken.sum(axis=0)

    return minimize(cost, mean, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x * SIZES
