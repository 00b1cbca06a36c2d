"""How near two routes are."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import resample

SPACING_M = 0.05
BLOCK = 500
"""Points compared at a time, which bounds the memory for long routes."""


def route_gap(first: Floats, second: Floats) -> float:
    """The mean distance from points along each route to the nearest on the other, averaged both ways."""
    first, second = resample(first, SPACING_M), resample(second, SPACING_M)
    there, back = np.empty(len(first)), np.full(len(second), np.inf)
    for i in range(0, len(first), BLOCK):
        block = first[i : i + BLOCK]
        squared = (block[:, :1] - second[:, 0]) ** 2 + (block[:, 1:] - second[:, 1]) ** 2
        there[i : i + BLOCK], back = squared.min(axis=1), np.minimum(back, squared.min(axis=0))
    return float(np.sqrt(there).mean() + np.sqrt(back).mean()) / 2
