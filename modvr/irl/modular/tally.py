"""The modules' distances in a form that makes their Q values quick to sum.

Distances are mostly small whole numbers, so Σ γ^d is a count of the objects at each distance times a table
of γ's powers. And the curves γ^d are so alike that a few shapes make them all, so only each count's part in
those shapes is kept. That is worked out once a trial, and shared by every fold that the trial is in. Any
other distance is listed on its own.

Decisions are taken in blocks that fit the processor's cache. A block's columns are by action and
then decision.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from modvr.core.arrays import Floats, Ints
from modvr.core.decisions import Decisions, ModuleDistances
from modvr.sim.values import object_value

WHOLE_LEVELS = 128
SHAPES = 35
ROUGH_SHAPES = 20
"""So many shapes make every curve to within 1e-13, and to within 1e-6."""
BLOCK = 64
CACHE_LINE_BYTES = 64
DECISIONS_AT_ONCE = 1000

Indices = NDArray[np.uint32]
"""Unsigned numbers spare a compiled loop the test for negative indices."""


class Listed(NamedTuple):
    """The distances that are not counted in shapes, in order of block and then module."""

    starts: Ints
    """Where those of each block and module begin, and where the last end."""
    columns: Indices
    levels: Indices
    """Each one's place among the distinct distances of all the modules."""


class Powers(NamedTuple):
    """γ^d and its first two derivatives, at several points."""

    of_shapes: Floats
    """By point, module, order and shape."""
    of_levels: Floats
    """By point, order and listed level."""


@dataclass(frozen=True, eq=False)
class _Part:
    """One module's distances in one trial."""

    in_shapes: Floats | None
    """By shape, action and decision; None if no distance is counted in them."""
    decisions: Ints
    actions: Ints
    distances: Floats
    """These three have an entry for each distance that is listed."""


_parts: WeakKeyDictionary[ModuleDistances, _Part] = WeakKeyDictionary()


_tallies: WeakKeyDictionary[ModuleDistances, Tally] = WeakKeyDictionary()
"""The latest, for as long as its first distances are in use."""


def tally_of(parts: Sequence[Decisions]) -> Tally:
    """The modular models are fitted to a fold one after another, and share its tally."""
    first = parts[0].modules[0]
    tally = _tallies.get(first)
    if tally is None or not tally.is_of(parts):
        _tallies.clear()
        tally = _tallies[first] = Tally(parts)
    return tally


class Tally:
    """Of some trials' decisions, which all have the same modules."""

    def __init__(self, parts: Sequence[Decisions]) -> None:
        self._sizes = [len(part) for part in parts]
        self.blocks = -(-sum(self._sizes) // BLOCK)
        self.actions = parts[0].modules[0].distances.shape[1]
        self._modules = _by_module(parts)
        shaped = np.array([any(part.in_shapes is not None for part in module) for module in self._modules])
        self.places = np.where(shaped, np.cumsum(shaped) - 1, -1)
        """Each module's place in `counts`, or -1."""
        self._counts: dict[bool, Floats] = {}
        self._list()
        modules = len(self._modules)
        self.seen = shaped | (np.bincount(self._level_modules, minlength=modules) > 0)
        self.whole = np.bincount(self._level_modules, self._levels % 1, minlength=modules) == 0

    def is_of(self, parts: Sequence[Decisions]) -> bool:
        return self._modules == _by_module(parts)

    def counts(self, *, rough: bool) -> Floats:
        """By block, module that has any, shape and column."""
        if rough not in self._counts:
            shapes = ROUGH_SHAPES if rough else SHAPES
            size = (self.blocks, self.places.max() + 1, shapes, self.actions, BLOCK)
            counts = aligned_zeros(size, precision(rough))
            for place, module in zip(self.places, self._modules, strict=True):
                for part, first in zip(module, self._firsts, strict=True):
                    if part.in_shapes is not None:
                        _lay_in_blocks(part.in_shapes[:shapes], first, counts[:, place])
            self._counts[rough] = counts.reshape(*size[:3], self.actions * BLOCK)
        return self._counts[rough]

    def powers(self, theta: Floats, *, rough: bool) -> Powers:
        """`theta` is by point and parameter."""
        from modvr.irl.modular.softmax_sums import powers_of

        shapes = ROUGH_SHAPES if rough else SHAPES
        of_shapes, of_levels = powers_of(theta, _slopes_in_shapes(shapes), self._levels, self._level_modules)
        of_shapes = of_shapes.reshape(len(theta), -1, 3, shapes)
        return Powers(of_shapes.astype(precision(rough)), of_levels.astype(precision(rough)))

    @property
    def _firsts(self) -> list[int]:
        """Where each trial's decisions begin."""
        return np.cumsum([0, *self._sizes[:-1]]).tolist()

    def _list(self) -> None:
        firsts = self._firsts
        distinct: list[Floats] = []
        groups = []
        columns = []
        levels = []
        for index, module in enumerate(self._modules):
            decisions = np.concatenate([one.decisions + at for one, at in zip(module, firsts, strict=True)])
            own, ranks = np.unique(np.concatenate([one.distances for one in module]), return_inverse=True)
            groups.append(decisions // BLOCK * len(self._modules) + index)
            columns.append(np.concatenate([one.actions for one in module]) * BLOCK + decisions % BLOCK)
            levels.append(ranks + sum(map(len, distinct)))
            distinct.append(own)
        self._levels = np.concatenate(distinct)
        self._level_modules = np.arange(len(distinct)).repeat([len(own) for own in distinct])
        group = np.concatenate(groups)
        order = group.argsort(kind="stable")
        starts = group[order].searchsorted(np.arange(self.blocks * len(self._modules) + 1))
        self.listed = Listed(
            starts, *(np.concatenate(one)[order].astype(np.uint32) for one in (columns, levels))
        )


def precision(rough: bool) -> type:
    return np.float32 if rough else np.float64


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> Floats:
    """An array that begins on a line of the processor's cache, which makes vector loops a third faster."""
    size = math.prod(shape)
    spare: Floats = np.zeros(size + CACHE_LINE_BYTES, dtype)
    first = -spare.ctypes.data % CACHE_LINE_BYTES // spare.itemsize
    return spare[first : first + size].reshape(shape)


def _lay_in_blocks(values: Floats, first: int, blocks: Floats) -> None:
    """Copy values that have decisions along their last axis, from the `first` decision of the blocks on."""
    end = first + values.shape[-1]
    for block in range(first // BLOCK, -(-end // BLOCK)):
        start = block * BLOCK
        low = max(first, start)
        high = min(end, start + BLOCK)
        blocks[block, ..., low - start : high - start] = values[..., low - first : high - first]


@cache
def _shapes() -> Floats:
    """By level and shape, the weightiest first."""
    discounts = (1 - np.cos(np.linspace(0, np.pi, 2 * WHOLE_LEVELS))) / 2
    curves = object_value(1, discounts, np.arange(float(WHOLE_LEVELS))[:, None])
    return np.linalg.svd(curves, full_matrices=False).U[:, :SHAPES]


@cache
def _slopes_in_shapes(count: int) -> Floats:
    """It turns γ's powers into the part in each shape of γ^d, then of its slope, then of its curvature."""
    slope = np.diag(np.arange(1.0, WHOLE_LEVELS), k=1)
    shapes = _shapes()[:, :count]
    return np.hstack([shapes, slope @ shapes, slope @ slope @ shapes])


def _by_module(parts: Sequence[Decisions]) -> list[list[_Part]]:
    by_module = zip(*(part.modules for part in parts), strict=True)
    return [[_part(distances) for distances in module] for module in by_module]


def _part(module: ModuleDistances) -> _Part:
    if module not in _parts:
        distances = module.distances
        in_shapes = None
        listed = np.isfinite(distances)
        near = distances < WHOLE_LEVELS
        if near.any() and (np.floor(distances) == distances).all():
            pieces = np.array_split(distances, len(distances) // DECISIONS_AT_ONCE + 1)
            in_shapes = np.concatenate([_in_shapes(piece) for piece in pieces], axis=2)
            listed &= ~near
        decisions, actions, _ = np.unravel_index(np.flatnonzero(listed), listed.shape)
        _parts[module] = _Part(in_shapes, decisions, actions, distances[listed])
    return _parts[module]


def _in_shapes(distances: Floats) -> Floats:
    decisions, actions, _ = distances.shape
    width = actions * decisions
    near = distances < WHOLE_LEVELS
    levels = int(distances.max(where=near, initial=0)) + 1
    rows = (
        np.minimum(distances.T, levels).astype(np.int64).reshape(-1, width)
    )  # a last row takes the far ones
    cells = (rows * width + np.arange(width)).ravel()
    counts = np.bincount(cells, np.ones(len(cells)), (levels + 1) * width).reshape(-1, width)
    return (_shapes()[:levels].T @ counts[:levels]).reshape(SHAPES, actions, decisions)
