"""The likelihood's inner loops, which numba compiles. Importing it is slow, so that waits for the first fit.

Each innermost loop runs along a block's columns or decisions, so the compiler gives it the processor's
vector instructions. The same code serves single precision and double.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from modvr.core.arrays import Floats, Ints
from modvr.irl.modular.tally import BLOCK, Indices, Listed, Powers

LEAST_LOG_P = -27.0
"""Smaller probabilities change no slope, and their products would be slow subnormal numbers."""
SHAPES_AT_ONCE = 5
HALVINGS = 6
SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
"""The Taylor series of exp, from its highest power."""
ANY_ORDER = {"reassoc", "contract", "nsz", "nnan"}
"""Sums may be taken in any order."""
NEGLIGIBLE = 1e-15
"""Smaller powers change nothing, and would be slow subnormal numbers in single precision."""
LEAST_DISCOUNT = 1e-9
"""The slopes of a listed distance's value divide by γ."""

inner = njit(fastmath=ANY_ORDER, error_model="numpy")


@njit(cache=True, nogil=True, error_model="numpy")
def powers_of(
    theta: Floats, slopes_in_shapes: Floats, levels: Floats, level_modules: Ints
) -> tuple[Floats, Floats]:
    """What `Powers` describes, with its orders and shapes along one axis. The arguments are a `Tally`'s."""
    modules = theta.shape[1] // 2
    of_shapes = np.empty((len(theta), modules, slopes_in_shapes.shape[1]))
    of_levels = np.empty((len(theta), 3, len(levels)))
    discounts = np.empty(modules)
    logs = np.empty(modules)
    for point in range(len(theta)):
        for module in range(modules):
            parts = of_shapes[point, module]
            for part in range(len(parts)):
                parts[part] = 0
            power = 1.0
            for level in range(len(slopes_in_shapes)):
                for part in range(len(parts)):
                    parts[part] += power * slopes_in_shapes[level, part]
                power = max(power * theta[point, modules + module], NEGLIGIBLE**2)
            for part in range(len(parts)):
                parts[part] = _unless_negligible(parts[part])
            discounts[module] = max(theta[point, modules + module], LEAST_DISCOUNT)
            logs[module] = math.log(discounts[module])
        for level in range(len(levels)):
            module = level_modules[level]
            power = math.exp(logs[module] * levels[level])
            per_discount = 1 / discounts[module]
            for order in range(3):
                of_levels[point, order, level] = _unless_negligible(power)
                power *= (levels[level] - order) * per_discount
    return of_shapes, of_levels


@inner
def _unless_negligible(value: float) -> float:
    return 0.0 if abs(value) < NEGLIGIBLE else value


@njit(cache=True, nogil=True, fastmath=ANY_ORDER, error_model="numpy")
def differentiate(theta: Floats, pulls: Floats, covariances: Floats) -> tuple[Floats, Floats, Floats]:
    """The gradient, the Hessian and the information at each point, from its `Moments`."""
    points, size = theta.shape
    modules = size // 2
    gradient = np.empty(theta.shape)
    hessian = np.empty(covariances.shape)
    information = np.empty(covariances.shape)
    totals = np.empty(3 * modules)
    scale = np.empty(size)
    for point in range(points):
        for feature in range(3 * modules):
            total = 0.0
            for decision in range(pulls.shape[2]):
                total += pulls[point, feature, decision]
            totals[feature] = total
        # ∂Q/∂θ is the sums and their first derivatives, scaled by 1 and by r.
        for i in range(size):
            scale[i] = 1.0 if i < modules else theta[point, i - modules]
            gradient[point, i] = totals[i] * scale[i]
        for i in range(size):
            for j in range(size):
                information[point, i, j] = covariances[point, i, j] * scale[i] * scale[j]
                hessian[point, i, j] = -information[point, i, j]
        for reward in range(modules):
            discount = modules + reward
            hessian[point, reward, discount] += totals[discount]
            hessian[point, discount, reward] = hessian[point, reward, discount]
            hessian[point, discount, discount] += theta[point, reward] * totals[modules + discount]
    return gradient, hessian, information


@njit(cache=True, nogil=True, error_model="numpy")
def add_up(
    rewards: Floats,
    powers: Powers,
    counts: Floats,
    places: Ints,
    listed: Listed,
    handicaps: Floats,
    chosen: Indices,
    work: Floats,
    values: Floats,
    pulls: Floats,
    covariances: Floats,
) -> None:
    """Add every decision's share to the last three arguments, which `Moments` describes.

    `rewards` is by point and module, `handicaps` by block and column, and `chosen` has each decision's column
    by block. The others are a `Tally`'s, and `work` has a row of columns for each sum and two more.
    """
    points, modules = rewards.shape
    p = work[-1]
    by_decision = work[-2, :BLOCK]
    for block in range(len(chosen)):
        for point in range(points):
            # Σ γ^d over each module's objects, and its first two derivatives, by order and then module.
            for module in range(modules):
                sums = (work[module], work[modules + module], work[2 * modules + module])
                if places[module] >= 0:
                    _sum_shapes(sums, powers.of_shapes[point, module], counts[block, places[module]])
                else:
                    _clear(sums)
                _add_listed(sums, powers.of_levels[point], listed, block * modules + module)
            values[point] += _softmax(rewards[point], work, handicaps[block], chosen[block], p, by_decision)
            for row in range(3 * modules):
                _expect(work[row], p, by_decision)
                for decision in range(BLOCK):
                    pulls[point, row, block, decision] = (
                        work[row, chosen[block, decision]] - by_decision[decision]
                    )
                if row < 2 * modules:
                    _subtract(work[row], by_decision)
            for row in range(2 * modules):
                for other in range(row + 1):
                    covariances[point, row, other] += _weighted_product(work[row], work[other], p)
                    covariances[point, other, row] = covariances[point, row, other]


@inner
def _clear(sums: tuple[Floats, Floats, Floats]) -> None:
    for row in sums:
        for column in range(len(row)):
            row[column] = 0


@inner
def _sum_shapes(sums: tuple[Floats, Floats, Floats], powers: Floats, counts: Floats) -> None:
    """A matrix product, with a few shapes' powers at a time kept in the processor's registers."""
    values, slopes, curvatures = sums
    for first in range(0, len(counts), SHAPES_AT_ONCE):
        for_values = _five(powers[0], first)
        for_slopes = _five(powers[1], first)
        for_curvatures = _five(powers[2], first)
        some = counts[first : first + SHAPES_AT_ONCE]
        for column in range(len(values)):
            counted = (some[0, column], some[1, column], some[2, column], some[3, column], some[4, column])
            if first:
                values[column] += _dot(for_values, counted)
                slopes[column] += _dot(for_slopes, counted)
                curvatures[column] += _dot(for_curvatures, counted)
            else:
                values[column] = _dot(for_values, counted)
                slopes[column] = _dot(for_slopes, counted)
                curvatures[column] = _dot(for_curvatures, counted)


@inner
def _five(row: Floats, first: int) -> tuple[float, ...]:
    return row[first], row[first + 1], row[first + 2], row[first + 3], row[first + 4]


@inner
def _dot(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4]


@inner
def _add_listed(sums: tuple[Floats, Floats, Floats], powers: Floats, listed: Listed, group: int) -> None:
    values, slopes, curvatures = sums
    columns = listed.columns[listed.starts[group] : listed.starts[group + 1]]
    levels = listed.levels[listed.starts[group] : listed.starts[group + 1]]
    for entry in range(len(columns)):
        column = columns[entry]
        level = levels[entry]
        values[column] += powers[0, level]
        slopes[column] += powers[1, level]
        curvatures[column] += powers[2, level]


@inner
def _softmax(
    rewards: Floats, sums: Floats, handicaps: Floats, chosen: Indices, p: Floats, each: Floats
) -> float:
    """Put each action's probability (Eq. 5) in `p`, and return the log likelihood. It works in `each`."""
    for column in range(len(p)):
        p[column] = handicaps[column]
    for module in range(len(rewards)):
        reward = rewards[module]
        for column in range(len(p)):
            p[column] += reward * sums[module, column]

    for decision in range(BLOCK):
        each[decision] = p[decision]
    for first in range(0, len(p), BLOCK):
        action = p[first:]
        for decision in range(BLOCK):
            each[decision] = max(each[decision], action[decision])
    _subtract(p, each)
    value = 0.0
    for decision in range(BLOCK):
        value += p[chosen[decision]]
        each[decision] = 0

    _exponentiate(p)
    for first in range(0, len(p), BLOCK):
        action = p[first:]
        for decision in range(BLOCK):
            each[decision] += action[decision]
    for first in range(0, len(p), BLOCK):
        action = p[first:]
        for decision in range(BLOCK):
            action[decision] /= each[decision]
    totals = 1.0  # each is from 1 to the number of actions, so a block's product cannot overflow
    for decision in range(BLOCK):
        totals *= each[decision]
    return value - math.log(totals)


@inner
def _exponentiate(values: Floats) -> None:
    """The library's exp takes one number at a time. This halves each, sums the series, and squares again."""
    real = values.dtype.type
    for column in range(len(values)):
        small = max(values[column], real(LEAST_LOG_P)) * real(0.5**HALVINGS)
        result = real(0)
        for term in range(len(SERIES)):
            result = result * small + real(SERIES[term])
        for _ in range(HALVINGS):
            result *= result
        values[column] = result


@inner
def _expect(row: Floats, p: Floats, means: Floats) -> None:
    """Put in `means` what each decision expects of a row."""
    for decision in range(BLOCK):
        means[decision] = 0
    for first in range(0, len(row), BLOCK):
        action = row[first:]
        weights = p[first:]
        for decision in range(BLOCK):
            means[decision] += action[decision] * weights[decision]


@inner
def _subtract(row: Floats, by_decision: Floats) -> None:
    for first in range(0, len(row), BLOCK):
        action = row[first:]
        for decision in range(BLOCK):
            action[decision] -= by_decision[decision]


@inner
def _weighted_product(one: Floats, other: Floats, weights: Floats) -> float:
    total: Any = weights.dtype.type(0)
    for column in range(len(weights)):
        total += one[column] * other[column] * weights[column]
    return total
