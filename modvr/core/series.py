"""Runs and moving windows along a series of samples."""

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask


def runs_of(mask: Mask) -> Ints:
    """The first and the last index of each run of True, a row a run."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges.reshape(-1, 2) - np.array([0, 1])


def runs_of_equal(values: Floats) -> Ints:
    """The first and the last index of each run of identical rows. A row with NaN equals no other."""
    firsts = np.flatnonzero(np.append(True, (values[1:] != values[:-1]).any(axis=1)))
    lasts = np.append(firsts[1:], len(values)) - 1
    return np.column_stack([firsts, lasts])


def mask_of(runs: Ints, count: int) -> Mask:
    """True at each of `count` indices that lies in one of the runs, which may overlap."""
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
    """The mean of each value and the `reach` either side of it, or as many as there are."""
    totals = np.append(0, np.cumsum(values))
    index = np.arange(len(values))
    first = np.maximum(index - reach, 0)
    end = np.minimum(index + reach + 1, len(values))
    return (totals[end] - totals[first]) / (end - first)
