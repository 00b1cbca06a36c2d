"""Rays against a room's objects, wherever those are at each ray's time. Gaze and the pointer both use it."""

import math
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask
from modvr.core.contact import turned
from modvr.core.geometry import dot, length
from modvr.core.kinds import Shape
from modvr.core.room import Room

EDGE_MIDDLES = np.array([np.roll([0, a, b], axis) for axis in range(3) for a in (-1, 1) for b in (-1, 1)])
EDGE_AXES = 1 - np.abs(EDGE_MIDDLES)
HALVINGS = 24
TOUCHING_M = 1e-6


@dataclass(frozen=True, eq=False)
class Hits:
    """The rays that are given to an object, those objects, and their distances in metres."""

    rays: Ints
    objects: Ints
    distances: Floats


@dataclass(frozen=True, eq=False)
class _Approach:
    """The distance at which each ray meets or passes its object, and the angle by which it misses."""

    distance: Floats
    miss: Floats


def first_objects(
    room: Room, starts: Floats, ways: Floats, t: Floats, present: Mask, reach: Floats, tolerance: float
) -> Hits:
    """The nearest object that each ray meets, or else the one that it misses most narrowly.

    A person is taken to be an upright cylinder of their width and height.

    Args:
        room: Whose objects are looked at.
        starts: Where each ray begins; shape (rays, 3).
        ways: Its unit direction.
        t: Its time, in seconds from the trial's start.
        present: Which objects have not vanished by then; shape (rays, objects).
        reach: How many metres it goes.
        tolerance: The widest miss that counts, in radians.
    """
    placed = room.placement_at(t)
    x = placed.position[..., 0] - starts[:, :1]
    y = placed.position[..., 1] - starts[:, 1:2]
    z = room.centres[:, 2] - starts[:, 2:]
    along = x * ways[:, :1] + y * ways[:, 1:2] + z * ways[:, 2:]
    # First by a ball round each object, which leaves few pairs to look at closely.
    radii = length(room.half_extents)
    slack = (radii + np.abs(along) * math.sin(tolerance)) / math.cos(tolerance)
    possible = present & placed.exists & (along > -radii) & (x * x + y * y + z * z - along**2 <= slack**2)
    pairs = np.flatnonzero(possible)
    ray, index = np.divmod(pairs, possible.shape[1])
    offsets = np.column_stack([x.take(pairs), y.take(pairs), z.take(pairs)])
    headings = placed.heading[ray if room.moves else 0, index]
    halves = room.half_extents[index]

    distance = np.empty(len(ray))
    miss = np.empty(len(ray))
    for shape, approach_to in _APPROACHES.items():
        if (own := room.of_shape(shape)[index]).any():
            offset = _in_own_axes(offsets[own], headings[own])
            approach = approach_to(offset, _in_own_axes(ways[ray[own]], headings[own]), halves[own])
            distance[own] = approach.distance
            miss[own] = approach.miss.clip(min=0)

    # Of an object whose centre is behind the ray's start, only a part that lies ahead can be met.
    ahead = (along.take(pairs) > 0) | (distance > TOUCHING_M)
    in_reach = distance <= reach[ray] + halves.max(axis=1) * (miss > 0)
    distance = distance.clip(min=0)
    near = np.flatnonzero((miss <= tolerance) & ahead & in_reach)
    order = near[np.lexsort((distance[near], miss[near], ray[near]))]
    best = order[np.unique(ray[order], return_index=True)[1]]
    return Hits(ray[best], index[best], distance[best])


def _in_own_axes(vectors: Floats, headings: Floats) -> Floats:
    return np.column_stack([*turned(vectors[:, 0], vectors[:, 1], headings), vectors[:, 2]])


def _sphere(offset: Floats, way: Floats, halves: Floats) -> _Approach:
    radius = halves[:, 0]
    along = dot(offset, way)
    across = length(offset - along[:, None] * way)
    return _Approach(
        along - np.sqrt((radius**2 - across**2).clip(min=0)),
        np.arctan2(across, along) - np.arcsin(radius / np.maximum(length(offset), radius)),
    )


def _box(offset: Floats, way: Floats, halves: Floats) -> _Approach:
    safe = np.where(np.abs(way) < 1e-12, 1e-12, way)
    enters = (offset / safe - halves / np.abs(safe)).max(axis=1)
    leaves = (offset / safe + halves / np.abs(safe)).min(axis=1)
    # A ray that misses passes nearest, in angle, to some point of one of the twelve edges.
    middles = offset[:, None] + halves[:, None] * EDGE_MIDDLES
    feet = middles * (1 - EDGE_AXES)
    towards = dot(feet, way[:, None]).clip(min=1e-12)
    best = (dot(feet, feet) * (way @ EDGE_AXES.T) / towards)[..., None] * EDGE_AXES
    points = feet + EDGE_AXES * best.clip((offset - halves)[:, None], (offset + halves)[:, None])
    along = dot(points, way[:, None])
    angles = np.arctan2(length(points - along[..., None] * way[:, None]), along)
    hit = (enters <= leaves) & (leaves >= 0)
    nearest = np.arange(len(way)), angles.argmin(axis=1)
    return _Approach(np.where(hit, enters, along[nearest]), np.where(hit, 0, angles[nearest]))


def _cylinder(offset: Floats, way: Floats, halves: Floats) -> _Approach:
    """The gap to a convex body shrinks along a ray and then grows, so bisection finds its first least."""

    def gap_at(distance: Floats) -> Floats:
        point = distance[:, None] * way - offset
        outside = 1 - halves[:, 0] / np.maximum(length(point[:, :2]), halves[:, 0])
        above = point[:, 2] - point[:, 2].clip(-halves[:, 2], halves[:, 2])
        return np.column_stack([point[:, :2] * outside[:, None], above])

    low = np.zeros(len(way))
    high = length(offset) + length(halves)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        closing = dot(gap_at(middle), way) < 0
        low = np.where(closing, middle, low)
        high = np.where(closing, high, middle)
    gap = length(gap_at(high))
    return _Approach(low, np.where(gap < TOUCHING_M, 0, np.arctan2(gap, high)))


_APPROACHES = {Shape.SPHERE: _sphere, Shape.BOX: _box, Shape.CYLINDER: _cylinder, Shape.PERSON: _cylinder}
