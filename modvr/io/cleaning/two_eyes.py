"""Finding where two eyes point as no pair of eyes can, so that their mean is where neither looked."""

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import bearing, length, signed_turn

APART_DEG = 10.0
"""Eyes neither diverge nor differ in height by this much, even as a poor tracker measures them."""
MOST_CONVERGENCE_DEG = 40.0
"""Of eyes that look at something 9 cm away."""
AGREEING_DEG = 5.0
MORE_THAN_TOGETHER = 3


def disagreeing(first: Floats, second: Floats) -> Mask:
    """By sample, of directions whose third axis is up. It is False where either eye is invalid."""
    flat = np.minimum(length(first[:, :2]), length(second[:, :2]))
    sideways_deg = np.degrees(signed_turn(bearing(first), bearing(second))) * flat
    upwards_deg = np.degrees(np.arcsin(first[:, 2].clip(-1, 1)) - np.arcsin(second[:, 2].clip(-1, 1)))
    # It is not known which eye is the left, so they are taken to converge in the way that they mostly differ.
    converging_deg = sideways_deg if np.nansum(np.sign(sideways_deg)) >= 0 else -sideways_deg
    crossed = (converging_deg < -APART_DEG) | (converging_deg > MOST_CONVERGENCE_DEG)
    return np.asarray(crossed | (np.abs(upwards_deg) > APART_DEG))


def move_oppositely(first: Floats, second: Floats) -> bool:
    """Whether along some axis valid directions move far more against each other than together."""
    against = (first - second).std(axis=0)
    together = (first + second).std(axis=0)
    return bool((against > np.maximum(np.radians(APART_DEG), MORE_THAN_TOGETHER * together)).any())


def likely_cause(first: Floats, second: Floats, axis_names: tuple[str, str, str]) -> str:
    """A sentence on what to change in the profile. The directions are valid, and in the named axes."""
    for name, signs in zip(axis_names, 1 - 2 * np.eye(3), strict=True):
        if np.median((first * second * signs).sum(axis=1)) > np.cos(np.radians(AGREEING_DEG)):
            return f"Probably the {name} axis of one eye is reversed (see signs), but which cannot be told"
    return "Check each eye's columns, axes and signs in the profile, or keep only the better eye"
