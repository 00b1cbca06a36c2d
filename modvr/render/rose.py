"""The shape of the decision rose, on the floor and in its chart. Its radius is 1."""

import math

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.replay.decision import Decision

RADIUS_M = 1.1
"""On the floor, of the likeliest action's petal."""
HUB = 0.36
"""The petals begin this far out, which leaves the middle to the walker."""
WIDEST_PETAL = math.radians(30)
ARROW = np.array(
    [(HUB, -0.02), (1.02, -0.02), (1.02, -0.085), (1.2, 0), (1.02, 0.085), (1.02, 0.02), (HUB, 0.02)]
)
"""Along +x."""
ARROW_FACES = np.array([(0, 1, 5), (0, 5, 6), (2, 3, 4)])
ARC_AT = 0.8


def petals(decision: Decision) -> Floats:
    """Each action's outline, anticlockwise. Its area is in proportion to its probability."""
    half = 0.46 * min(math.tau / len(decision.bearings), WIDEST_PETAL)
    radii = np.sqrt(HUB**2 + (1 - HUB**2) * decision.probabilities / decision.probabilities.max())
    ways = direction(decision.bearings[:, None] + np.linspace(-half, half, 4))
    return np.concatenate([radii[:, None, None] * ways, HUB * ways[:, ::-1]], axis=1)


def arrow(bearing: float) -> Floats:
    return ARROW @ direction(bearing + np.array([0, math.pi / 2]))


def arc(decision: Decision) -> Floats:
    """The bearings from the model's choice round to the person's step."""
    return decision.heading + np.linspace(
        0, math.remainder((decision.real or 0) - decision.heading, math.tau), 17
    )
