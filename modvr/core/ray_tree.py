"""Many rays against many triangles.

VTK's locators take one ray a call, and slow down a hundredfold when one large ground plane lies among small
triangles, as it does in most scenes. This is a tree of boxes that NumPy walks for thousands of rays at once.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modvr.core.arrays import Floats, Ints

BRANCHES = 8
"""The boxes in a box, and the triangles in the smallest."""
TOP_BOXES = 16
SIZE_CLASSES_M = (1.0, 0.12)
"""Triangles are sorted by their longest side into a tree each. Walls come first, and shorten every ray."""
RAYS_AT_ONCE = 2048
PAIRS_AT_ONCE = 4000
PADDING_M = 1e-4
"""Round each box, which is more than single precision loses within a kilometre of the origin."""
EDGE_SHARE = 1e-9
NEAREST_M = 1e-6
GRID_BITS = 20

Boxes = NDArray[np.float32]
"""By the box that holds them, low or high end, axis, and place in that box."""


@dataclass(frozen=True, eq=False)
class Meetings:
    """For each ray, the metres to the first triangle that it meets, or inf; and that triangle, or -1."""

    distance: Floats
    triangle: Ints


@dataclass(frozen=True, eq=False)
class _Rays:
    starts: Floats
    ways: Floats
    t: Floats
    inverse: NDArray[np.float32]
    found: Meetings


class RayTree:
    def __init__(self, points: Floats, triangles: Ints) -> None:
        self._points = points
        self._triangles = triangles
        corners = points[triangles].astype(np.float32)
        low = corners.min(axis=1)
        high = corners.max(axis=1)
        size_class = np.digitize((high - low).max(axis=1), SIZE_CLASSES_M)
        self._trees: list[tuple[Ints, list[Boxes]]] = []
        for one in np.unique(size_class):
            rows = np.flatnonzero(size_class == one)
            rows = rows[_along_a_curve((low[rows] + high[rows]) / 2)]
            self._trees.append((rows, _levels(low[rows] - PADDING_M, high[rows] + PADDING_M)))

    def cast(self, starts: Floats, ways: Floats, t: Floats, until: Floats | None = None) -> Meetings:
        """Find what rays meet first. Both sides of a triangle count.

        Args:
            starts: Where each ray begins; shape (rays, 3).
            ways: Its unit direction.
            t: Its time.
            until: The time at which each triangle vanishes, or None if none does.
        """
        found = Meetings(np.full(len(t), np.inf), np.full(len(t), -1))
        inverse = (1 / np.where(np.abs(ways) < 1e-12, 1e-12, ways)).astype(np.float32)
        rays = _Rays(starts, ways, t, inverse, found)
        for rows, levels in self._trees:
            for first in range(0, len(t), RAYS_AT_ONCE):
                some = np.arange(first, min(first + RAYS_AT_ONCE, len(t)))
                tops = len(levels[0])
                self._descend(
                    rays, some.repeat(tops), np.tile(np.arange(tops), len(some)), rows, levels, until
                )
        return found

    def _descend(
        self, rays: _Rays, ray: Ints, box: Ints, rows: Ints, levels: list[Boxes], until: Floats | None
    ) -> None:
        """Follow each pair of a ray and a box into the boxes within that one, a bounded number at a time."""
        for first in range(0, len(ray), PAIRS_AT_ONCE):
            which = ray[first : first + PAIRS_AT_ONCE]
            outer = box[first : first + PAIRS_AT_ONCE]
            if not levels:
                triangle = rows[outer]
                there = slice(None) if until is None else until[triangle] > rays.t[which]
                self._meet(rays, which[there], triangle[there])
                continue
            ends = levels[0][outer]
            ends -= rays.starts[which].astype(np.float32)[:, None, :, None]
            ends *= rays.inverse[which][:, None, :, None]
            enters = np.minimum(ends[:, 0], ends[:, 1])
            leaves = np.maximum(ends[:, 0], ends[:, 1])
            enters = np.maximum(np.maximum(enters[:, 0], enters[:, 1]), np.maximum(enters[:, 2], 0))
            leaves = np.minimum(np.minimum(leaves[:, 0], leaves[:, 1]), leaves[:, 2])
            pair, place = np.nonzero((enters <= leaves) & (enters <= rays.found.distance[which, None]))
            self._descend(rays, which[pair], BRANCHES * outer[pair] + place, rows, levels[1:], until)

    def _meet(self, rays: _Rays, ray: Ints, triangle: Ints) -> None:
        """Möller and Trumbore's test. The nearest meeting so far is kept for each ray."""
        corners = self._points[self._triangles[triangle]]
        first_side = corners[:, 1] - corners[:, 0]
        second_side = corners[:, 2] - corners[:, 0]
        offset = rays.starts[ray] - corners[:, 0]
        way = rays.ways[ray]
        across = np.cross(way, second_side)
        along = np.cross(offset, first_side)
        determinant = _dot(first_side, across)
        scale = 1 / np.where(np.abs(determinant) < 1e-18, np.nan, determinant)
        u = _dot(offset, across) * scale
        v = _dot(way, along) * scale
        distance = _dot(second_side, along) * scale
        met = (np.minimum(np.minimum(u, v), 1 - u - v) >= -EDGE_SHARE) & (distance > NEAREST_M)
        ray = ray[met]
        np.minimum.at(rays.found.distance, ray, distance[met])
        nearest = distance[met] == rays.found.distance[ray]
        rays.found.triangle[ray[nearest]] = triangle[met][nearest]


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def _along_a_curve(centres: NDArray[np.float32]) -> Ints:
    """An order in which neighbours in space mostly stay together: that of Morton's curve."""
    offsets = centres - centres.min(axis=0)
    cells = (offsets / max(float(offsets.max()), 1e-9) * (2**GRID_BITS - 1)).astype(np.int64)
    half = GRID_BITS // 2
    bits = np.arange(half)
    spread = ((np.arange(2**half)[:, None] >> bits & 1) << 3 * bits).sum(axis=1)
    return np.argsort(
        (spread[cells >> half] << 3 * half | spread[cells & (2**half - 1)]) @ np.array([1, 2, 4])
    )


def _levels(low: NDArray[np.float32], high: NDArray[np.float32]) -> list[Boxes]:
    """Boxes round the given ones, and round those in turn, from the largest down. An empty place has NaN."""
    levels: list[Boxes] = []
    while not levels or len(low) > TOP_BOXES:
        ends = np.pad(
            np.stack([low, high], axis=1), ((0, -len(low) % BRANCHES), (0, 0), (0, 0)), constant_values=np.nan
        )
        boxes = np.ascontiguousarray(ends.reshape(-1, BRANCHES, 2, 3).transpose(0, 2, 3, 1))
        levels.insert(0, boxes)
        low = np.fmin.reduce(boxes[:, 0], axis=2)
        high = np.fmax.reduce(boxes[:, 1], axis=2)
    return levels
