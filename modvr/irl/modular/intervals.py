"""95% intervals from the profile likelihood, which unlike a standard error follows skew and bounds."""

import numpy as np

from modvr.core.arrays import Floats, Ints
from modvr.irl.modular.objective import Objective
from modvr.irl.modular.optimise import Optima, maximise

Z_95 = 1.959964
CLOSE_ENOUGH = 0.02
MOST_ROUNDS = 25
MOST_RESTARTS = 4
LOOSE_DISCOUNT = 0.12
"""A module whose γ has a wider interval than this may have other optima."""
OTHER_DISCOUNTS = (0.05, 0.6, 0.88, 0.99)


def profile_intervals(objective: Objective, optima: Optima) -> Floats:
    """The least and greatest plausible value of each parameter, as two rows.

    One end is where the best fit with that parameter held falls short of the best of all by the 95%
    threshold. That fit may lie on another hill, so each end is tried again from other starts.
    """
    search = _Search(objective, optima)
    rows = np.arange(len(search.index))
    for _ in range(MOST_RESTARTS):
        if not len(rows):
            break
        search.push_out(rows)
        rows = search.leap(rows)
    return search.ends


class _Search:
    """A row for each end. All are sought at once, by false position on the square root of the shortfall."""

    def __init__(self, objective: Objective, optima: Optima) -> None:
        self._objective = objective
        self._best = optima.theta[optima.best]
        self._top = optima.value.max()
        self._errors, self._widening = _errors(objective, self._best)
        self.ends = np.array([self._best, self._best])
        self._side, self.index = np.nonzero([self._best > objective.low, self._best < objective.high])
        self._outwards = 2 * self._side - 1
        self._held = np.eye(len(self._best), dtype=bool)[self.index]
        self._bound = np.where(self._side, objective.high[self.index], objective.low[self.index])
        # Each sets out from the outermost optimum that is plausible. `_theta` is always a plausible point.
        plausible = self._z(optima.value[:, None], self.index) < Z_95
        origin = np.where(plausible, optima.theta[:, self.index] * self._outwards, -np.inf).argmax(axis=0)
        self._theta = optima.theta[origin]
        self._inner_z = self._z(optima.value[origin], self.index)

    def _z(self, value: Floats, index: Ints) -> Floats:
        return np.sqrt(2 * np.maximum(self._top - value, 0) / self._widening[index])

    def _profile(self, rows: Ints, starts: Floats, at: Floats, damping: float) -> tuple[Floats, Floats]:
        """`starts` has as many rival starts for each row, and the results have an entry a start."""
        rivals = len(starts) // len(rows)
        rows = rows.repeat(rivals)
        held = self._held[rows]
        starts = np.where(held, at.repeat(rivals)[:, None], starts)
        found = maximise(self._objective, starts, held=held, rivals=rivals, rough=True, damping=damping)
        return found.theta, self._z(found.value, self.index[rows])

    def push_out(self, rows: Ints) -> None:
        """Follow each row's hill outwards to the threshold, or to the bound."""
        outer = self._bound.copy()
        outer_z = np.full(len(self.index), np.inf)
        stride = self._outwards * Z_95 * self._errors[self.index]
        for _ in range(MOST_ROUNDS):
            index = self.index[rows]
            inner = self._theta[rows, index]
            inner_z = self._inner_z[rows]
            share = ((Z_95 - inner_z) / (outer_z[rows] - inner_z)).clip(0.1, 0.9)
            guess = inner + np.where(np.isinf(outer_z[rows]), stride[rows], share * (outer[rows] - inner))
            guess = guess.clip(self._objective.low[index], self._objective.high[index])
            theta, z = self._profile(rows, self._theta[rows], guess, damping=0.01)
            inside = z < Z_95
            self.ends[self._side[rows], index] = guess
            self._theta[rows[inside]] = theta[inside]
            self._inner_z[rows[inside]] = z[inside]
            outer[rows[~inside]] = guess[~inside]
            outer_z[rows[~inside]] = z[~inside]
            reach = guess - self._best[index]
            stride[rows] = reach * (Z_95 / np.maximum(z, 0.4) - 0.98)
            narrow = np.isfinite(outer_z[rows]) & (
                np.abs(outer[rows] - self._theta[rows, index]) <= 0.005 * np.abs(reach)
            )
            rows = rows[
                ~((np.abs(z - Z_95) < CLOSE_ENOUGH) | narrow | (inside & (guess == self._bound[rows])))
            ]
            if not len(rows):
                return

    def leap(self, rows: Ints) -> Ints:
        """Move to a higher hill each end that has one, and return those rows."""
        modules = len(self._best) // 2
        rewards = self.ends[:, :modules]
        discounts = self.ends[:, modules:]
        free = (self._objective.low < self._objective.high)[modules:]
        loose = np.flatnonzero(
            free & ((np.ptp(discounts, axis=0) > LOOSE_DISCOUNT) | (rewards == 0).any(axis=0))
        )
        rows = rows[self.ends[self._side[rows], self.index[rows]] != self._bound[rows]]
        if not (len(rows) and len(loose)):
            return rows[:0]
        changes = [([module], discount) for module in loose for discount in OTHER_DISCOUNTS]
        changes += [(list(loose), discount) for discount in OTHER_DISCOUNTS[2:] if len(loose) > 1]
        # One more start is left on the hill that is known, so that those which return to it are soon dropped.
        starts = self._theta[rows, None].repeat(len(changes) + 1, axis=1)
        signs = np.sign(self._objective.low + self._objective.high)
        for i, (which, discount) in enumerate(changes):
            starts[:, i, which] = signs[which]
            starts[:, i, np.add(which, modules)] = discount
        at = self.ends[self._side[rows], self.index[rows]]
        theta, z = self._profile(rows, starts.reshape(-1, 2 * modules), at, damping=0.3)
        pick = z.reshape(len(rows), -1).argmin(axis=1) + starts.shape[1] * np.arange(len(rows))
        higher = z[pick] < Z_95 - 3 * CLOSE_ENOUGH
        self._theta[rows[higher]] = theta[pick[higher]]
        self._inner_z[rows[higher]] = z[pick[higher]]
        return rows[higher]


def _errors(objective: Objective, best: Floats) -> tuple[Floats, Floats]:
    """A first guess at each standard error, and how many times its variance must be widened.

    People's successive steps are alike, so they tell less than independent ones would. The widening is the
    ratio of a Newey-West variance, which allows for that, to the model's own; it is never under 1.
    """
    information = objective(best[None]).information[0]
    felt = (objective.low < objective.high) & (information.diagonal() > 1e-9)
    scale = felt / np.sqrt(np.maximum(information.diagonal(), 1e-9))
    inverse = (
        np.linalg.pinv(information * scale * scale[:, None], rcond=1e-9, hermitian=True)
        * scale
        * scale[:, None]
    )
    variance = inverse.diagonal()

    scores = objective.likelihood.scores(best)
    influence = inverse @ (scores - scores.mean(axis=1, keepdims=True))
    lags = round(1.5 * influence.shape[1] ** (1 / 3))
    robust = np.array([(np.convolve(row, np.ones(lags + 1)) ** 2).sum() / (lags + 1) for row in influence])
    widening = np.maximum(1, np.divide(robust, variance, out=np.ones_like(variance), where=variance > 0))

    is_discount = np.arange(len(best)) >= len(best) // 2
    most = np.where(is_discount, 0.1, np.maximum(np.abs(best) / 3, 0.3))
    return np.where(variance > 0, np.minimum(np.sqrt(np.abs(variance) * widening), most), most), widening
