"""Each search's damped Newton step, in loops that numba compiles.

A fit takes hundreds of steps in a handful of parameters, so NumPy would spend its time in being called.
"""

import math

import numpy as np
from numba import njit

from modvr.core.arrays import Floats, Mask
from modvr.irl.modular.likelihood import Derivatives
from modvr.irl.modular.optimise import Searches

FLAT = 1e-12
"""Below this much information a parameter has no effect, like γ when r is 0."""
DISCOUNT_STRIDE = 0.2
REWARD_SHRINK = 0.2

compiled = njit(cache=True, nogil=True, error_model="numpy")
inner = njit(error_model="numpy")


@compiled
def propose(
    searches: Searches, here: Derivatives, low: Floats, high: Floats, penalty: Floats, tolerance: float
) -> Floats:
    """Where each active search would go next.

    One whose step promises less than `tolerance` has converged. One that would step onto the top of its
    leader's hill is dropped.
    """
    proposals = np.empty(searches.theta.shape)
    step = np.empty(len(low))
    free = np.empty(len(low), np.bool_)
    count = 0
    for search in range(len(proposals)):
        if not searches.active[search]:
            continue
        theta = searches.theta[search]
        gradient = here.gradient[search]
        information = here.information[search]
        for i in range(len(theta)):
            # A reward that does nothing still has a penalty to shed, so only a γ can be too flat to move.
            free[i] = not searches.fixed[search, i] and (information[i, i] > FLAT or penalty[i] != 0)
        _hold_at_bounds(theta, gradient, low, high, free)
        _solve(gradient, here.hessian[search], information, searches.damping[search], free, step)
        if _hold_at_bounds(theta, step, low, high, free):
            _solve(gradient, here.hessian[search], information, searches.damping[search], free, step)
        gain = 0.0
        for i in range(len(theta)):
            gain += step[i] * gradient[i] / 2
        if gain > tolerance:
            _restrain(theta, step, information, low, high, proposals[count])
            leader = _leader(here.value, search, searches.rivals)
            if searches.converged[leader] and _are_near(
                proposals[count], searches.theta[leader], here.information[leader]
            ):
                searches.active[search] = False
            else:
                count += 1
        else:
            searches.converged[search] = True
            searches.active[search] = False
    return proposals[:count]


@inner
def _hold_at_bounds(theta: Floats, direction: Floats, low: Floats, high: Floats, free: Mask) -> bool:
    """Hold each parameter that the direction would take past the bound that it is at, and say if any was."""
    any_held = False
    for i in range(len(theta)):
        if (theta[i] <= low[i] and direction[i] < 0) or (theta[i] >= high[i] and direction[i] > 0):
            free[i] = False
            any_held = True
    return any_held


@inner
def _solve(
    gradient: Floats, hessian: Floats, information: Floats, damping: float, free: Mask, step: Floats
) -> None:
    """Fill `step`. The absolute curvature makes it go uphill where the likelihood is not concave."""
    size = len(step)
    scale = np.empty(size)
    scaled = np.empty((size, size))
    for i in range(size):
        scale[i] = free[i] / math.sqrt(max(information[i, i], FLAT))
        step[i] = 0
        for j in range(i + 1):
            scaled[i, j] = scaled[j, i] = hessian[i, j] * scale[i] * scale[j]
    curvatures, axes = np.linalg.eigh(scaled)
    for axis in range(size):
        along = 0.0
        for i in range(size):
            along += gradient[i] * scale[i] * axes[i, axis]
        along /= abs(curvatures[axis]) + damping
        for i in range(size):
            step[i] += axes[i, axis] * along * scale[i]


@inner
def _restrain(
    theta: Floats, step: Floats, information: Floats, low: Floats, high: Floats, proposal: Floats
) -> None:
    """Put where a step leads in `proposal`, with r kept from dropping to 0 while it still matters.

    At r = 0 the module's γ stops moving, and the search would never find a γ at which the module helps.
    """
    modules = len(theta) // 2
    for i in range(len(theta)):
        stride = step[i] if i < modules else min(max(step[i], -DISCOUNT_STRIDE), DISCOUNT_STRIDE)
        proposal[i] = min(max(theta[i] + stride, low[i]), high[i])
    for i in range(modules):
        matters = theta[i] * theta[i] * information[i, i] > 0.01
        if matters and abs(proposal[i]) < REWARD_SHRINK * abs(theta[i]):
            proposal[i] = REWARD_SHRINK * theta[i]


@compiled
def move(searches: Searches, here: Derivatives, proposals: Floats, there: Derivatives) -> None:
    """Take each proposal that is higher, and drop the searches that have reached their leader's hill."""
    count = 0
    for search in range(len(searches.theta)):
        if not searches.active[search]:
            continue
        if there.value[count] > here.value[search]:
            here.value[search] = there.value[count]
            for i in range(proposals.shape[1]):
                searches.theta[search, i] = proposals[count, i]
                here.gradient[search, i] = there.gradient[count, i]
                for j in range(proposals.shape[1]):
                    here.hessian[search, i, j] = there.hessian[count, i, j]
                    here.information[search, i, j] = there.information[count, i, j]
            searches.damping[search] /= 4
        else:
            searches.damping[search] = max(searches.damping[search] * 6, 0.01)
        count += 1

    for search in range(len(searches.theta)):
        if searches.active[search]:
            leader = _leader(here.value, search, searches.rivals)
            if search != leader and _are_near(
                searches.theta[search], searches.theta[leader], here.information[leader]
            ):
                searches.active[search] = False


@inner
def _leader(values: Floats, search: int, rivals: int) -> int:
    """The highest of the searches that one races against, itself included."""
    first = search - search % rivals
    leader = first
    for rival in range(first, first + rivals):
        if values[rival] > values[leader]:
            leader = rival
    return leader


@inner
def _are_near(theta: Floats, leader: Floats, information: Floats) -> bool:
    """Whether a search is within a standard error of its leader, with much the same discounts."""
    squared_errors = 0.0
    for i in range(len(theta)):
        if i >= len(theta) // 2 and abs(theta[i] - leader[i]) >= 0.1:
            return False
        for j in range(len(theta)):
            squared_errors += (theta[i] - leader[i]) * information[i, j] * (theta[j] - leader[j])
    return squared_errors < 1
