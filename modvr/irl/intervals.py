"""95% intervals from the profile likelihood, which unlike a standard error follows skew and bounds."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.irl.objective import Objective
from modvr.irl.optimise import Summits, climb

Z_95 = 1.959964
CLOSE_ENOUGH = 0.02
MOST_ROUNDS = 25


def profile_intervals(objective: Objective, summits: Summits) -> Floats:
    """The least and greatest plausible value of each parameter, as two rows.

    One end is where the best fit with that parameter held falls short of the best of all by the 95%
    threshold. All the ends are sought at once, by false position on the square root of the shortfall.
    """
    best, top = summits.theta[summits.best], summits.value.max()
    errors, widening = _errors(objective, best)
    ends = np.array([best, best])
    side, index = np.nonzero([best > objective.low, best < objective.high])
    if not len(index):
        return ends
    outwards, rows = 2 * side - 1, np.arange(len(index))
    bound, held = (
        np.where(side, objective.high[index], objective.low[index]),
        np.eye(len(best), dtype=bool)[index],
    )

    def z_of(value: Floats, parameter: np.ndarray) -> Floats:
        return np.sqrt(2 * np.maximum(top - value, 0) / widening[parameter])

    # Another optimum may be plausible too, so each search sets out from the outermost that is.
    plausible = z_of(summits.value[:, None], index) < Z_95
    origin = np.where(plausible, summits.theta[:, index] * outwards, -np.inf).argmax(axis=0)
    theta, inner_z = summits.theta[origin], z_of(summits.value[origin], index)
    inner, outer, outer_z = theta[rows, index], bound.copy(), np.full(len(rows), np.inf)
    stride = outwards * Z_95 * errors[index]
    for _ in range(MOST_ROUNDS):
        share = ((Z_95 - inner_z[rows]) / (outer_z[rows] - inner_z[rows])).clip(0.1, 0.9)
        guess = inner[rows] + np.where(np.isinf(outer_z[rows]), stride[rows], share * (outer - inner)[rows])
        guess = guess.clip(objective.low[index[rows]], objective.high[index[rows]])
        found = climb(
            objective,
            np.where(held[rows], guess[:, None], theta[rows]),
            held=held[rows],
            rough=True,
            damping=0.01,
        )
        z = z_of(found.value, index[rows])
        inside, ends[side[rows], index[rows]] = z < Z_95, guess
        stride[rows] = (guess - best[index[rows]]) * (Z_95 / np.maximum(z, 0.4) - 0.98)
        theta[rows[inside]], inner[rows[inside]], inner_z[rows[inside]] = (
            found.theta[inside],
            guess[inside],
            z[inside],
        )
        outer[rows[~inside]], outer_z[rows[~inside]] = guess[~inside], z[~inside]
        narrow = np.abs(outer - inner)[rows] <= 0.005 * np.abs(guess - best[index[rows]])
        rows = rows[
            ~(
                (np.abs(z - Z_95) < CLOSE_ENOUGH)
                | (narrow & np.isfinite(outer_z[rows]))
                | (inside & (guess == bound[rows]))
            )
        ]
        if not len(rows):
            break
    return ends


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
