"""Runs and moving windows along a series of samples."""

import numpy as np
from numpy.typing import NDArray

from modvr.core.arrays import Floats, Ints, Mask


def padded[Scalar: np.generic](values: NDArray[Scalar]) -> NDArray[Scalar]:
    """With a zero, or False, before and after."""
    longer = np.zeros(len(values) + 2, dtype=values.dtype)
    longer[1:-1] = values
    return longer


def quantile(values: Floats, share: float = 0.5) -> float:
    """As `np.quantile`, whose checks take five times as long as this on a trial's samples."""
    place = share * (len(values) - 1)
    below = int(place)
    above = min(below + 1, len(values) - 1)
    ordered = np.sort(values)
    return float(ordered[below] + (place - below) * (ordered[above] - ordered[below]))


def runs_of(mask: Mask) -> Ints:
    """The first and the last index of each run of True, a row a run."""
    bounded = padded(mask)
    runs = (bounded[1:] != bounded[:-1]).nonzero()[0].reshape(-1, 2)
    runs[:, 1] -= 1
    return runs


def runs_of_equal(values: Floats) -> Ints:
    """The first and the last index of each run of identical rows. A row with NaN equals no other."""
    changes = (values[1:] != values[:-1]).any(axis=1).nonzero()[0]
    runs = np.empty((len(changes) + 1, 2), dtype=np.int64)
    runs[0, 0] = 0
    runs[1:, 0] = changes + 1
    runs[:-1, 1] = changes
    runs[-1, 1] = len(values) - 1
    return runs


def mask_of(runs: Ints, count: int) -> Mask:
    """True at each of `count` indices that lies in one of the runs, which may overlap."""
    if not len(runs):
        return np.zeros(count, dtype=bool)
    begun = np.bincount(runs[:, 0].clip(0, count), minlength=count + 1)
    ended = np.bincount((runs[:, 1] + 1).clip(0, count), minlength=count + 1)
    return np.cumsum(begun - ended)[:count] > 0


def widened(mask: Mask, reach: int) -> Mask:
    """The mask with each run of True made longer by `reach` at both ends."""
    return mask_of(runs_of(mask) + np.array([-reach, reach]), len(mask))


def latest(mask: Mask) -> Ints:
    """For each index, the last one up to it where the mask is True; -1 before the first."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))


def moving_mean(values: Floats, reach: int) -> Floats:
    """The mean of each row and the `reach` either side of it, or as many as there are."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    values.cumsum(axis=0, out=totals[1:])
    index = np.arange(len(values))
    first = np.maximum(index - reach, 0)
    end = np.minimum(index + reach + 1, len(values))
    return ((totals[end] - totals[first]).T / (end - first)).T


def rows_of_runs(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """For every index that lies in some runs, its run and the index itself."""
    counts = last - first + 1
    which = np.repeat(np.arange(len(first)), counts)
    return which, np.arange(len(which)) + (first - np.cumsum(counts) + counts)[which]
