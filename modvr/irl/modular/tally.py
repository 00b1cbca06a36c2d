"""A module's distances in a form that makes its Q values one small matrix product.

Distances are mostly small whole numbers, so Σ γ^d is a count of the objects at each distance times a table
of γ's powers. And the curves γ^d are so alike that a few shapes make them all, so only each count's part in
those shapes is kept. That is worked out once a trial, and shared by every fold that the trial is in.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.decisions import ModuleDistances
from modvr.sim.values import object_value

WHOLE_LEVELS = 128
"""Other distances than the whole numbers under this are counted in a sparse matrix."""
PRECISION = 1e-13
ROUGH_PRECISION = 1e-6
DECISIONS_AT_ONCE = 1000
NEGLIGIBLE = 1e-15
"""Smaller powers change nothing, and would be slow subnormal numbers in single precision."""

_compressed: WeakKeyDictionary[ModuleDistances, Floats | None] = WeakKeyDictionary()


class Tally:
    """Its columns are by action and then decision."""

    def __init__(self, parts: Sequence[ModuleDistances]) -> None:
        self.seen = any(np.isfinite(part.distances).any() for part in parts)
        self._exact: Any
        compressed = [one for one in map(_compress, parts) if one is not None]
        if len(compressed) == len(parts):
            self.levels = np.arange(float(WHOLE_LEVELS))
            (shapes, rough) = _shapes()
            self._shapes: Floats | None = shapes
            joined = (
                compressed[0] if len(parts) == 1 else np.concatenate(compressed, axis=2)
            )  # a lone part may be huge
            self._exact = joined.reshape(shapes.shape[1], -1)
            self._rough = self._exact[:rough].astype(np.float32)
        else:
            self._shapes = None
            (self.levels, self._exact) = _count_sparsely(parts)
            self._rough = self._exact.astype(np.float32)
        d = self.levels
        self._factors = np.array([np.ones_like(d), d, d * (d - 1)])
        self._powers = np.where(self._factors == 0, 0, d - np.arange(3)[:, None])

    def sums(self, discounts: Floats, *, rough: bool) -> Floats:
        """Σ γ^d over the objects, and its first two derivatives: by γ, order and column."""
        counts = self._rough if rough else self._exact
        table = object_value(self._factors, discounts[:, None, None], self._powers).reshape(
            3 * len(discounts), -1
        )
        if self._shapes is not None:
            table = table @ self._shapes[:, : counts.shape[0]]
        table = (table * (np.abs(table) > NEGLIGIBLE)).astype(counts.dtype)
        return (table @ counts).reshape(len(discounts), 3, -1)


@cache
def _shapes() -> tuple[Floats, int]:
    """By level and shape, the weightiest first; and how many are enough for a rough product."""
    discounts = (1 - np.cos(np.linspace(0, np.pi, 2 * WHOLE_LEVELS))) / 2
    curves = object_value(1, discounts, np.arange(float(WHOLE_LEVELS))[:, None])
    shapes, weights, _ = np.linalg.svd(curves, full_matrices=False)
    return shapes[:, weights > PRECISION], int((weights > ROUGH_PRECISION).sum())


def _compress(part: ModuleDistances) -> Floats | None:
    """By shape, action and decision."""
    if part not in _compressed:
        distances = part.distances[np.isfinite(part.distances)]
        whole = not (distances % 1).any() and distances.max(initial=0) < WHOLE_LEVELS
        pieces = np.array_split(part.distances, len(part.distances) // DECISIONS_AT_ONCE + 1)
        _compressed[part] = np.concatenate([_in_shapes(piece) for piece in pieces], axis=2) if whole else None
    return _compressed[part]


def _in_shapes(piece: Floats) -> Floats:
    (distances, columns) = _listed(piece, 0, len(piece))
    (decisions, actions, _) = piece.shape
    (shapes, _) = _shapes()
    rows = distances.astype(np.int64)
    width = actions * decisions
    levels = int(rows.max(initial=0)) + 1
    counts = np.bincount(rows * width + columns, np.ones(len(rows)), levels * width).reshape(levels, width)
    return (shapes[:levels].T @ counts).reshape(shapes.shape[1], actions, decisions)


def _count_sparsely(parts: Sequence[ModuleDistances]) -> tuple[Floats, Any]:
    from scipy.sparse import csc_array

    *firsts, decisions = np.cumsum([0, *(len(part.distances) for part in parts)]).tolist()
    listed = (_listed(part.distances, first, decisions) for part, first in zip(parts, firsts, strict=True))
    distances, columns = map(np.concatenate, zip(*listed, strict=True))
    levels, rows = np.unique(distances, return_inverse=True)
    shape = (len(levels), decisions * parts[0].distances.shape[1])
    return levels, csc_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _listed(distances: Floats, first: int, decisions: int) -> tuple[Floats, np.ndarray]:
    """Each distance that counts and its column, for a part that begins at `first` of all the decisions."""
    counted = np.isfinite(distances)
    (mine, actions, objects) = distances.shape
    columns = np.add.outer(first + np.arange(mine), decisions * np.arange(actions))
    return distances[counted], columns.repeat(objects)[counted.ravel()]
