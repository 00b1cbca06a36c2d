"""Climbing the likelihood from several starts at once, by damped Newton steps within bounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.irl.likelihood import Slopes

MOST_ITERATIONS = 300
TOLERANCE = 1e-5
"""A climb ends when its next step promises less log likelihood than this."""
FLAT = 1e-14
"""Below this much information a parameter has no effect, like γ when r is 0."""
DISCOUNT_STRIDE = 0.2
REWARD_SHRINK = 0.2


@dataclass(frozen=True, eq=False)
class Summit:
    theta: Floats
    value: float


def climb(objective: Callable[[Floats], Slopes], starts: Floats, low: Floats, high: Floats) -> Summit:
    """The highest point reached from any start. θ is every r, then every γ."""
    theta = np.clip(starts, low, high)
    here = objective(theta)
    damping = np.full(len(theta), 0.3)
    climbing = np.arange(len(theta))
    for _ in range(MOST_ITERATIONS):
        step = _newton_step(theta[climbing], here[climbing], damping[climbing], low, high)
        promising = (step * here.gradient[climbing]).sum(axis=1) > 2 * TOLERANCE
        climbing, step = climbing[promising], step[promising]
        if not len(climbing):
            break
        proposal = _restrained(theta[climbing], step, here.information[climbing], low, high)
        there = objective(proposal)
        higher = there.value > here.value[climbing]
        theta[climbing[higher]], here[climbing[higher]] = proposal[higher], there[higher]
        damping[climbing] = np.where(higher, damping[climbing] / 4, np.maximum(damping[climbing] * 6, 0.01))
        climbing = climbing[~_trailing(theta, here)[climbing]]
    best = here.value.argmax()
    return Summit(theta[best], float(here.value[best]))


def _newton_step(theta: Floats, here: Slopes, damping: Floats, low: Floats, high: Floats) -> Floats:
    def blocked(direction: Floats) -> Mask:
        return ((theta <= low) & (direction < 0)) | ((theta >= high) & (direction > 0))

    def solve(free: Mask) -> Floats:
        scale = free / np.sqrt(np.maximum(information, FLAT))
        curvatures, axes = np.linalg.eigh(here.hessian * scale[:, None] * scale[:, :, None])
        # The absolute curvature makes the step go uphill where the likelihood is not concave.
        along = np.einsum("pij,pi->pj", axes, here.gradient * scale) / (np.abs(curvatures) + damping[:, None])
        return np.einsum("pij,pj->pi", axes, along) * scale

    information = np.einsum("pii->pi", here.information)
    free = (low < high) & (information > FLAT) & ~blocked(here.gradient)
    step = solve(free)
    return solve(free & ~blocked(step)) if blocked(step).any() else step


def _restrained(theta: Floats, step: Floats, information: Floats, low: Floats, high: Floats) -> Floats:
    """Where a step leads, with r kept from dropping to 0 while it still matters.

    At r = 0 the module's γ stops moving, and the climb would never find a γ at which the module helps.
    """
    modules = theta.shape[1] // 2
    step[:, modules:] = step[:, modules:].clip(-DISCOUNT_STRIDE, DISCOUNT_STRIDE)
    proposal = np.clip(theta + step, low, high)
    rewards, proposed = theta[:, :modules], proposal[:, :modules]
    matters = rewards**2 * np.einsum("pii->pi", information)[:, :modules] > 0.01
    np.copyto(
        proposed, REWARD_SHRINK * rewards, where=matters & (abs(proposed) < REWARD_SHRINK * abs(rewards))
    )
    return proposal


def _trailing(theta: Floats, here: Slopes) -> Mask:
    """The climbs that are within a standard error of the leader, and so on the same hill."""
    leader = here.value.argmax()
    gap = theta - theta[leader]
    near = np.einsum("pi,ij,pj->p", gap, here.information[leader], gap) < 1
    same_discounts = np.abs(gap[:, theta.shape[1] // 2 :]).max(axis=1) < 0.1
    return near & same_discounts & (np.arange(len(theta)) != leader)
