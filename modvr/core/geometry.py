"""Polylines and angles on the floor."""

import numpy as np

from modvr.core.arrays import Floats, Ints

UNIT_WITHIN = 0.11
"""Of 1, for the length of a logged unit vector or quaternion. Unity prints them to one decimal."""
LONGEST_BEND_M = 0.7
"""The study's waypoints are nearer together than this, so its paths are curved throughout."""


def dot(first: Floats, second: Floats) -> Floats:
    """The dot product of each pair of vectors along the last axis."""
    return np.einsum("...i,...i->...", first, second)


def length(vectors: Floats) -> Floats:
    """The length of each vector along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Each vector scaled to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def cross(first: Floats, second: Floats) -> Floats:
    """`np.cross` for vectors in space, without its copies."""
    product = np.empty_like(first, dtype=float, shape=np.broadcast_shapes(first.shape, second.shape))
    for axis, (one, other) in enumerate([(1, 2), (2, 0), (0, 1)]):
        product[..., axis] = first[..., one] * second[..., other] - first[..., other] * second[..., one]
    return product


def degrees_between(first: Floats, second: Floats) -> Floats:
    """The angle between each pair of vectors in space."""
    return np.degrees(np.arctan2(length(cross(first, second)), dot(first, second)))


def bearing(vectors: Floats) -> Floats:
    """Direction in radians, from +x towards +y."""
    return np.arctan2(vectors[..., 1], vectors[..., 0])


def direction(bearings: Floats | float) -> Floats:
    """The unit vector of each bearing."""
    vectors = np.empty((*np.shape(bearings), 2))
    vectors[..., 0] = np.cos(bearings)
    vectors[..., 1] = np.sin(bearings)
    return vectors


def nearest_of(candidates: Floats, places: Floats) -> Ints:
    """The index of the candidate that is nearest to each place."""
    # The nearest c to a place p has the least |c|² / 2 - p·c, which is one matrix product.
    origin = candidates[0]
    offsets = candidates - origin
    excess = (origin - places) @ offsets.T
    excess += length(offsets) ** 2 / 2
    return excess.argmin(axis=1)


def signed_turn(first: Floats, second: Floats) -> Floats:
    """How far the first bearing lies to the left of the second, from -π to π."""
    return (first - second + np.pi) % (2 * np.pi) - np.pi


def turn_between(first: Floats, second: Floats) -> Floats:
    """The unsigned angle between two bearings, from 0 to π."""
    return np.abs(signed_turn(first, second))


def arc_length(line: Floats) -> Floats:
    """The distance along a polyline at each of its points."""
    return np.concatenate([[0.0], length(line[1:] - line[:-1]).cumsum()])


def interpolate(at: Floats | float, knots: Floats, values: Floats) -> Floats:
    """`np.interp` for rows of values."""
    rows = np.empty((*np.shape(at), values.shape[1]))
    for column in range(values.shape[1]):
        rows[..., column] = np.interp(at, knots, values[:, column])
    return rows


def spline(at: Floats, knots: Floats, values: Floats) -> Floats:
    """A Catmull-Rom curve through rows of values, held at its ends.

    It is local, so a pause in one place does not ring through the rest.
    """
    if len(knots) < 3:
        return interpolate(at, knots, values)
    slopes = np.gradient(values, knots, axis=0)
    i = np.clip(np.searchsorted(knots, at, side="right") - 1, 0, len(knots) - 2)
    span = (knots[i + 1] - knots[i])[:, None]
    u = np.clip((at - knots[i])[:, None] / span, 0, 1)
    bend = span * u * (1 - u) * ((1 - u) * slopes[i] - u * slopes[i + 1])
    return values[i] + (values[i + 1] - values[i]) * u * u * (3 - 2 * u) + bend


def resample(line: Floats, spacing: float) -> Floats:
    """Points at every `spacing` of a polyline's length, and its end."""
    along = arc_length(line)
    return interpolate(np.append(np.arange(0, along[-1], spacing), along[-1]), along, line)


def smooth(line: Floats, spacing: float) -> Floats:
    """A polyline with its corners rounded, sampled about every `spacing`. Long sides stay straight."""
    corners = np.unique(along := arc_length(line))
    parts = np.ceil(np.diff(corners) / LONGEST_BEND_M)
    knots = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), corners)
    at = np.linspace(0, along[-1], int(along[-1] / spacing) + 2)
    return spline(at, knots, interpolate(knots, along, line))


def project(points: Floats, line: Floats) -> tuple[Floats, Floats]:
    """Each point's distance to a polyline, and how far along the polyline its nearest place lies."""
    if len(line) == 1:
        return length(points - line), np.zeros(len(points))
    sides = np.diff(line, axis=0)
    side_lengths = length(sides)
    dx = points[:, :1] - line[:-1, 0]
    dy = points[:, 1:] - line[:-1, 1]
    share = np.clip((dx * sides[:, 0] + dy * sides[:, 1]) / np.maximum(side_lengths**2, 1e-18), 0, 1)
    squared = (dx - share * sides[:, 0]) ** 2 + (dy - share * sides[:, 1]) ** 2
    rows = np.arange(len(points))
    side = squared.argmin(axis=1)
    return np.sqrt(squared[rows, side]), arc_length(line)[side] + share[rows, side] * side_lengths[side]
