"""Triangle meshes with their shading baked into vertex colours, which is the cheapest thing to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from modvr.core.arrays import Floats, Ints, Pixels
from modvr.core.geometry import direction, length, unit

KEY_LIGHT = unit(np.array([-0.45, -0.5, 0.74]))
_ASIDE = np.cross([0.6, 0.8, 1e-3], np.eye(3))
"""Its product with a vector is at right angles to that."""
GLINT = unit(np.array([-0.33, -0.45, 0.83]))


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Floats
    faces: Ints
    """Anticlockwise seen from the front; backs are not drawn."""
    colours: Floats
    """Red, green and blue from 0 to 255, and opacity from 0 to 1, at each point."""
    image: Pixels | None = None
    """RGBA to lay over the mesh from above, with rows along +y."""
    image_bounds: Floats | None = None
    """The least x and y of the image's pixels, and the greatest."""

    @classmethod
    def of(cls, points: Floats, faces: Ints, colour: Floats, opacity: Floats | float = 1.0) -> "Mesh":
        """Copies of one shape: `points` is by copy, point and axis, and the rest broadcast against it."""
        colours = np.empty((*points.shape[:2], 4))
        colours[..., :3] = colour
        colours[..., 3] = opacity
        every = faces + points.shape[1] * np.arange(len(points))[:, None, None]
        return cls(points.reshape(-1, 3), every.reshape(-1, 3), colours.reshape(-1, 4))


def merge(meshes: Iterable[Mesh | None]) -> Mesh | None:
    parts = [mesh for mesh in meshes if mesh and len(mesh.faces)]
    if not parts:
        return None
    starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.colours for part in parts]),
    )


def shade(colour: Floats, normals: Floats, gloss: float = 0.0) -> Floats:
    """Light from the sky and from one side, the same from every viewpoint."""
    light = 0.74 + 0.1 * normals[..., 2] + 0.26 * np.maximum(normals @ KEY_LIGHT, -0.3)
    lit = colour * light[..., None]
    if gloss:
        lit = lit + (255 - lit) * gloss * np.maximum(normals @ GLINT, 0)[..., None] ** 12
    return lit


def grid_faces(rows: int, columns: int) -> Ints:
    """Faces that look up when columns run along +x and rows along +y."""
    corners = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return (corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def lifted(points: Floats, height: Floats | float) -> Floats:
    raised = np.empty((*points.shape[:-1], 3))
    raised[..., :2] = points
    raised[..., 2] = height
    return raised


def quads(corners: Floats, colour: Floats, opacity: Floats | float = 1.0) -> Mesh:
    """Four corners each, anticlockwise."""
    return Mesh.of(corners, np.array([[0, 1, 2], [0, 2, 3]]), colour, opacity)


@cache
def _ball(sides: int) -> tuple[Floats, Floats, Ints]:
    """A unit sphere cut at the equator: its normals, which half (0 or 1) each is in, and its faces."""
    half = np.linspace(0, np.pi / 2, sides // 4 + 1)
    latitude = np.concatenate([half - np.pi / 2, half])[:, None]
    ring = direction(np.linspace(0, 2 * np.pi, sides + 1))
    normals = lifted(np.cos(latitude)[..., None] * ring, np.sin(latitude)).reshape(-1, 3)
    return normals, np.repeat([0.0, 1.0], len(normals) // 2), grid_faces(len(latitude), sides + 1)


def _cross(first: Floats, second: Floats) -> Floats:
    """Row by row. `np.cross` takes several times as long on the few rows of a figure."""
    return first[:, [1, 2, 0]] * second[:, [2, 0, 1]] - first[:, [2, 0, 1]] * second[:, [1, 2, 0]]


def capsules(
    starts: Floats,
    ends: Floats,
    radii: Floats,
    colour: Floats,
    opacity: Floats | float = 1.0,
    *,
    sides: int = 12,
    gloss: float = 0.0,
    widths: Floats | None = None,
) -> Mesh:
    """Rods with round ends, or balls where the ends meet.

    `radii` holds a radius for each end, and `widths` a vector along which each is stretched.
    """
    normals, upper, faces = _ball(sides)
    along = unit(ends - starts + [0, 0, 1e-9])
    across = unit(along @ _ASIDE)
    normals = normals @ np.stack([across, _cross(along, across), along], axis=1)
    radius = radii[:, :1] + (radii[:, 1:] - radii[:, :1]) * upper
    points = starts[:, None] + (ends - starts)[:, None] * upper[:, None] + normals * radius[..., None]
    if widths is not None:
        points += (normals @ unit(widths)[..., None]) * widths[:, None]
    return Mesh.of(points, faces, shade(colour, normals, gloss), opacity)


def balls(
    centres: Floats, radii: Floats, colour: Floats, opacity: Floats | float = 1.0, *, sides: int
) -> Mesh:
    return capsules(
        centres, centres, np.column_stack([radii, radii]), colour, opacity, sides=sides, gloss=0.55
    )


def turned(points: Floats, headings: Floats) -> Floats:
    """Points, by copy and with x and y first on their last axis, turned about z by each copy's heading."""
    cos = np.cos(headings)[:, None]
    sin = np.sin(headings)[:, None]
    result = np.empty((len(headings), *points.shape[-2:]))
    result[:] = points
    result[..., 0] = cos * points[..., 0] - sin * points[..., 1]
    result[..., 1] = sin * points[..., 0] + cos * points[..., 1]
    return result


def cylinders(
    centres: Floats, half_extents: Floats, colour: Floats, opacity: Floats | float = 1.0, *, sides: int = 24
) -> Mesh:
    """Upright. `half_extents` has a row a cylinder, with its radius first and half its height last."""
    ring = direction(np.linspace(0, 2 * np.pi, sides + 1))
    # From the middle of the base to the middle of the top, with each rim twice so that it is sharp.
    radii = np.array([0, 1, 1, 1, 1, 0])[:, None, None]
    outline = lifted(radii * ring, np.array([-1, -1, -1, 1, 1, 1])[:, None]).reshape(-1, 3)
    upwards = np.array([-1, -1, 0, 0, 1, 1])[:, None]
    normals = lifted((upwards == 0)[..., None] * ring, upwards).reshape(-1, 3)
    points = centres[:, None] + half_extents[:, None, [0, 0, 2]] * outline
    return Mesh.of(points, grid_faces(len(radii), sides + 1), shade(colour, normals), opacity)


def boxes(
    centres: Floats, half_extents: Floats, headings: Floats, colour: Floats, opacity: Floats | float = 1.0
) -> Mesh:
    """`half_extents` has a row a box, with its reach along its heading, across it, and upwards."""
    normals = np.vstack([np.eye(3), -np.eye(3)])
    first = np.roll(normals, 1, axis=1)
    second = np.cross(normals, first)
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    corners = normals[:, None] + signs[:, :1] * first[:, None] + signs[:, 1:] * second[:, None]
    faces = np.arange(24).reshape(6, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    points = centres[:, None] + turned(half_extents[:, None] * corners.reshape(-1, 3), headings)
    # A little brighter towards one corner, so that neighbours' faces do not merge.
    sheen = 1 + 0.07 * (turned(corners.reshape(-1, 3), headings) @ KEY_LIGHT)[..., None]
    return Mesh.of(points, faces, shade(colour, turned(normals.repeat(4, axis=0), headings)) * sheen, opacity)


def rings(
    centres: Floats,
    radii: Floats,
    height: float,
    colour: Floats,
    opacities: Floats,
    *,
    square: bool = False,
    sides: int = 24,
    turn: tuple[float, float] = (0.0, 1.0),
    stretched: Floats | None = None,
    headings: Floats | None = None,
) -> Mesh:
    """Flat discs or rings. `radii` and `opacities` go outwards, in a row for each or one for all.

    `stretched` moves each one's quarters apart, by so much along x and y either way. `headings` then turn it.
    """
    outline = direction(2 * np.pi * np.linspace(turn[1], turn[0], sides + 1))
    if square:
        outline /= ((outline**10).sum(axis=1) ** 0.1)[:, None]
    offsets = np.atleast_2d(radii)[..., None, None] * outline
    if stretched is not None:
        offsets = offsets + stretched[:, None, None] * np.sign(outline.round(9))
    bands = offsets.shape[1]
    offsets = offsets.reshape(len(offsets), bands * (sides + 1), 2)
    flat = lifted(centres[:, None] + (offsets if headings is None else turned(offsets, headings)), height)
    return Mesh.of(flat, grid_faces(bands, sides + 1), colour, np.repeat(opacities, sides + 1, axis=-1))


def strokes(
    starts: Floats, ends: Floats, width: float, height: float, colour: Floats, opacity: float = 1.0
) -> Mesh:
    """Separate straight lines on the floor."""
    left = unit(ends - starts)[:, ::-1] * [-width / 2, width / 2]
    corners = np.stack([starts - left, ends - left, ends + left, starts + left], axis=1)
    return quads(lifted(corners, height), colour, opacity)


def ribbon(line: Floats, width: float, height: float, colour: Floats) -> Mesh | None:
    """A line on the floor with round ends, whole through the sharpest turns."""
    line = line[np.append(True, length(np.diff(line, axis=0)) > 1e-6)]
    if len(line) < 2:
        return None
    along = unit(np.diff(line, axis=0))
    sharp = (along[1:] * along[:-1]).sum(axis=1) < 0.9
    joints = line[np.concatenate([[True], sharp, [True]])]
    # Each stroke overlaps the next, which closes the wedge left by a gentle bend.
    reach = np.append(~sharp, False)[:, None] * along * width / 5
    return merge(
        [
            strokes(line[:-1], line[1:] + reach, width, height, colour),
            rings(joints, np.array([0, width / 2]), height, colour, np.ones(2), sides=12),
        ]
    )
