"""Runs and moving windows along a series of samples."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from modvr.core.arrays import Floats, Ints, Mask

ROWS_AT_ONCE = 16_384


def in_pieces(work: Callable[..., Floats], *arrays: np.ndarray) -> Floats:
    """What `work` makes of some arrays, where each row of the result needs only that row of each.

    On pieces that fit in the processor's cache it is some times as fast, and takes next to no memory.
    """
    count = len(arrays[0])
    first = work(*(values[:ROWS_AT_ONCE] for values in arrays))
    if count <= ROWS_AT_ONCE:
        return first
    result = np.empty_like(first, shape=(count, *first.shape[1:]))
    result[:ROWS_AT_ONCE] = first
    for start in range(ROWS_AT_ONCE, count, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        result[rows] = work(*(values[rows] for values in arrays))
    return result


def row_sums(values: Floats) -> Floats:
    """The sum of each row's few numbers. NumPy's own is slow along so short an axis."""
    return reduce(np.add, values.T)


def rows_at(values: Floats, rows: Ints) -> Floats:
    """`values[rows]`, which is some times slower, laid out as `values` is."""
    return (
        values.take(rows, axis=0)
        if values.flags.c_contiguous
        else np.array([one[rows] for one in values.T]).T
    )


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
    changes = reduce(np.logical_or, (values[1:] != values[:-1]).T).nonzero()[0]
    runs = np.empty((len(changes) + 1, 2), dtype=np.int64)
    runs[0, 0] = 0
    runs[1:, 0] = changes + 1
    runs[:-1, 1] = changes
    runs[-1, 1] = len(values) - 1
    return runs


def extents(runs: np.ndarray) -> np.ndarray:
    """From the first to the last of each row, which is a run's two indices or its two times."""
    return runs[:, 1] - runs[:, 0]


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
    count = len(values)
    reach = min(reach, count)
    width = 2 * reach + 1
    totals = np.zeros((*values.shape[1:], count + width))  # held level beyond both ends
    values.T.cumsum(axis=-1, out=totals[..., reach + 1 : reach + 1 + count])
    totals[..., reach + 1 + count :] = totals[..., reach + count, None]
    index = np.arange(count)
    sizes = np.minimum(index + reach + 1, count) - np.maximum(index - reach, 0)
    return ((totals[..., width:] - totals[..., :count]) / sizes).T


def rows_of_runs(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """For every index that lies in some runs, its run and the index itself."""
    counts = last - first + 1
    which = np.repeat(np.arange(len(first)), counts)
    return which, np.arange(len(which)) + (first - np.cumsum(counts) + counts)[which]
