"""Climbing the objective from many points at once, by damped Newton steps within bounds."""

from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.irl.modular.likelihood import Derivatives
from modvr.irl.modular.objective import Objective

MOST_ITERATIONS = 300
TOLERANCE = 1e-6
ROUGH_TOLERANCE = 2e-3
"""A search ends when its next step promises less log likelihood than this."""
FLAT = 1e-12
"""Below this much information a parameter has no effect, like γ when r is 0."""
DISCOUNT_STRIDE = 0.2
REWARD_SHRINK = 0.2


@dataclass(frozen=True, eq=False)
class Optima:
    """Where each search ended."""

    theta: Floats
    value: Floats
    converged: Mask

    @property
    def best(self) -> int:
        return int(self.value.argmax())


def maximise(
    objective: Objective,
    starts: Floats,
    *,
    held: Mask | None = None,
    rivals: int = 1,
    rough: bool = False,
    damping: float = 0.3,
) -> Optima:
    """`held` marks the parameters that stay as they start, for each search or for all.

    The searches come in races of so many `rivals`. One that is about to join its race's leader is dropped.
    """
    theta = np.clip(starts, objective.low, objective.high)
    fixed = np.broadcast_to(
        (objective.low == objective.high) | (False if held is None else held), theta.shape
    )
    here = objective(theta, rough=rough)
    dampings = np.full(len(theta), damping)
    converged = np.zeros(len(theta), dtype=bool)
    active = np.arange(len(theta))
    for _ in range(MOST_ITERATIONS):
        derivatives = here[active]
        step = _newton_step(objective, theta[active], derivatives, dampings[active], fixed[active])
        gain = (step * derivatives.gradient).sum(axis=1) / 2
        promising = gain > (ROUGH_TOLERANCE if rough else TOLERANCE)
        converged[active] = ~promising
        active = active[promising]
        if not len(active):
            break
        proposal = _restrained(objective, theta[active], step[promising], derivatives.information[promising])
        there = objective(proposal, rough=rough)
        higher = there.value > here.value[active]
        theta[active[higher]] = proposal[higher]
        here[active[higher]] = there[higher]
        dampings[active] = np.where(higher, dampings[active] / 4, np.maximum(dampings[active] * 6, 0.01))
        if rivals > 1:
            active = active[~_trailing(theta, here, rivals)[active]]
    return Optima(theta, here.value, converged)


def _newton_step(
    objective: Objective, theta: Floats, here: Derivatives, damping: Floats, fixed: Mask
) -> Floats:
    at_low = theta <= objective.low
    at_high = theta >= objective.high

    def blocked(direction: Floats) -> Mask:
        return (at_low & (direction < 0)) | (at_high & (direction > 0))

    def solve(free: Mask, rows: Mask | slice) -> Floats:
        scale = free[rows] / np.sqrt(np.maximum(information[rows], FLAT))
        curvatures, axes = np.linalg.eigh(here.hessian[rows] * scale[:, None] * scale[:, :, None])
        # The absolute curvature makes the step go uphill where the likelihood is not concave.
        along = ((here.gradient[rows] * scale)[:, None] @ axes)[:, 0]
        along /= np.abs(curvatures) + damping[rows, None]
        return (axes @ along[..., None])[..., 0] * scale

    information = here.information.diagonal(axis1=1, axis2=2)
    # A reward that does nothing still has a penalty to shed, so only a γ can be too flat to move.
    felt = (information > FLAT) | (objective.penalty != 0)
    free = ~fixed & felt & ~blocked(here.gradient)
    step = solve(free, slice(None))
    if (stopped := blocked(step)).any():
        again = stopped.any(axis=1)
        step[again] = solve(free & ~stopped, again)
    return step


def _restrained(objective: Objective, theta: Floats, step: Floats, information: Floats) -> Floats:
    """Where a step leads, with r kept from dropping to 0 while it still matters.

    At r = 0 the module's γ stops moving, and the search would never find a γ at which the module helps.
    """
    modules = theta.shape[1] // 2
    step[:, modules:] = np.minimum(np.maximum(step[:, modules:], -DISCOUNT_STRIDE), DISCOUNT_STRIDE)
    proposal = np.minimum(np.maximum(theta + step, objective.low), objective.high)
    rewards = theta[:, :modules]
    proposed = proposal[:, :modules]
    matters = rewards**2 * information.diagonal(axis1=1, axis2=2)[:, :modules] > 0.01
    np.copyto(
        proposed, REWARD_SHRINK * rewards, where=matters & (abs(proposed) < REWARD_SHRINK * abs(rewards))
    )
    return proposal


def _trailing(theta: Floats, here: Derivatives, rivals: int) -> Mask:
    """The searches that are within a standard error of their leader, and so on the same hill."""
    leaders = here.value.reshape(-1, rivals).argmax(axis=1) + np.arange(0, len(theta), rivals)
    gap = theta.reshape(len(leaders), rivals, -1) - theta[leaders, None]
    near = ((gap @ here.information[leaders]) * gap).sum(axis=2) < 1
    same_discounts = np.abs(gap[..., theta.shape[1] // 2 :]).max(axis=2) < 0.1
    trailing = (near & same_discounts).ravel()
    trailing[leaders] = False
    return trailing
