"""Many copies of PyVista's shapes as one mesh, since an actor for each would be slow to draw."""

import cmath
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from modvr.core.arrays import Floats, Ints, Pixels
from modvr.core.geometry import length, unit

ASIDE = np.cross([0.6, 0.8, 1e-3], np.eye(3))
"""Its product with a vector is at right angles to that."""
SIGNS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
"""The corners of a square, anticlockwise."""
FEW_FACES = 200
PLANE = np.array([1, 1j])
PILLOW = 0.16
"""How far a box's normals lean towards its corners, so that even a face seen square on is not flat."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles for one actor. The arrays but `faces` and `image` have a row a point."""

    points: Floats
    faces: Ints
    """Anticlockwise seen from the front; backs are not drawn."""
    colours: Floats
    """Red, green and blue from 0 to 255, and opacity from 0 to 1."""
    normals: Floats | None = None
    """Without them it is not lit, which without a GPU is five times as fast. That suits the floor."""
    gloss: float = 0.0
    image: Pixels | None = None
    """RGBA by row from the bottom, which multiplies the colours."""
    image_places: Floats | None = None
    """Where each point lies in the image, from 0 to 1 along its columns and its rows."""
    owners: Ints | None = None
    """The number of the thing that each point belongs to. With them the pointer can pick it."""

    @classmethod
    def of(
        cls, points: Floats, faces: Ints, colour: Floats, opacity: Floats | float = 1.0, **more: Any
    ) -> Mesh:
        """Copies of one shape: `points` is by copy, point and axis, and the rest broadcast against it."""
        colours = np.empty((*points.shape[:2], 4))
        colours[..., :3] = colour
        colours[..., 3] = opacity
        every = faces + points.shape[1] * np.arange(len(points))[:, None, None]
        return cls(points.reshape(-1, 3), every.reshape(-1, 3), colours.reshape(-1, 4), **more)

    @property
    def finish(self) -> object:
        """What its look depends on, beside its points and their colours."""
        return self.normals is None, self.gloss, id(self.image)

    def owned_by(self, owners: Ints) -> Mesh:
        """With its points shared out evenly and in order among some things."""
        return replace(self, owners=owners.repeat(len(self.points) // max(1, len(owners))))

    def coloured(self, colour: Floats, opacity: float = 1.0) -> Mesh:
        return replace(self, colours=np.broadcast_to([*colour, opacity], self.colours.shape))

    def inside_out(self) -> Mesh:
        """Only its far side is then drawn, which makes an outline round whatever stands within it."""
        return replace(self, faces=self.faces[:, ::-1])

    def with_image(self, image: Pixels, bounds: Floats) -> Mesh:
        """With an image laid over it from above, whose corner pixels lie at the least and most x and y."""
        pixels = np.array(image.shape[1::-1])
        shares = (self.points[:, :2] - bounds[0]) / np.ptp(bounds, axis=0)
        return replace(self, image=image, image_places=(shares * (pixels - 1) + 0.5) / pixels)


def merge(meshes: Iterable[Mesh | None]) -> Mesh | None:
    """One mesh, in which the parts are drawn in order. Among lit parts, an unlit one faces up."""
    parts = [mesh for mesh in meshes if mesh and len(mesh.faces)]
    if len(parts) < 2:
        return parts[0] if parts else None
    starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
    normals = None
    if any(part.normals is not None for part in parts):
        normals = np.vstack(
            [lifted(0 * p.points[:, :2], 1) if p.normals is None else p.normals for p in parts]
        )
    owners = [part.owners for part in parts if part.owners is not None]
    return Mesh(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.colours for part in parts]),
        normals,
        max(part.gloss for part in parts),
        owners=np.concatenate(owners) if len(owners) == len(parts) else None,
    )


def difference(old: Mesh | None, new: Mesh | None) -> list[Floats]:
    """Points that enclose all that differs between two meshes.

    Where triangles have come or gone, such as a collected target's, those before and after them are left out.
    """
    if not (old and new and FEW_FACES < len(old.faces) != len(new.faces) and old.finish == new.finish):
        return [mesh.points for mesh in (old, new) if mesh]
    first, second = (np.hstack([mesh.points, mesh.colours])[mesh.faces] for mesh in (old, new))
    fewest = min(len(first), len(second))
    ahead = _alike(first[:fewest], second[:fewest])
    behind = _alike(first[::-1][: fewest - ahead], second[::-1][: fewest - ahead])
    return [corners[ahead : len(corners) - behind, :, :3].reshape(-1, 3) for corners in (first, second)]


def _alike(first: Floats, second: Floats) -> int:
    """How many triangles are the same before any differs."""
    return int(np.append((first != second).any(axis=(1, 2)), True).argmax())


def lifted(points: Floats, height: Floats | float) -> Floats:
    raised = np.empty((*points.shape[:-1], 3))
    raised[..., :2] = points
    raised[..., 2] = height
    return raised


def turned(points: Floats, headings: Floats) -> Floats:
    """Points, by copy and with x and y first on their last axis, turned about z by each copy's heading."""
    cos = np.cos(headings)[:, None]
    sin = np.sin(headings)[:, None]
    result = np.empty((len(headings), *points.shape[-2:]))
    result[:] = points
    result[..., 0] = cos * points[..., 0] - sin * points[..., 1]
    result[..., 1] = sin * points[..., 0] + cos * points[..., 1]
    return result


@cache
def source(name: str, **settings: Any) -> Mesh:
    """One of PyVista's shapes, such as "Sphere", in white."""
    import pyvista as pv  # it is slow to import, and a film is planned without it

    shape = getattr(pv, name)(**settings).triangulate()
    normals = shape.point_data.active_normals
    return Mesh.of(
        np.array(shape.points[None], dtype=float),
        np.array(shape.regular_faces),
        np.full(3, 255.0),
        normals=None if normals is None else np.array(normals, dtype=float),
    )


def sphere(sides: int) -> Mesh:
    """No point of it is on the equator, so that its halves can be drawn apart."""
    return source("Sphere", radius=1, theta_resolution=sides, phi_resolution=2 * (sides // 4) + 2)


def cylinder(sides: int) -> Mesh:
    return source("Cylinder", direction=(0, 0, 1), radius=1, height=2, resolution=sides)


def rounded_cube(sides: int, roundness: float) -> Mesh:
    shape = {"theta_roundness": roundness, "phi_roundness": roundness}
    return source("Superquadric", size=1, theta_resolution=sides, phi_resolution=sides, **shape)


@cache
def cube(*, bevelled: bool) -> Mesh:
    plain = rounded_cube(24, 0.07) if bevelled else source("Cube", bounds=(-1, 1) * 3, clean=False)
    return replace(plain, normals=unit(np.asarray(plain.normals) + PILLOW * plain.points))


def copies(
    shape: Mesh,
    centres: Floats,
    half_extents: Floats,
    axes: Floats,
    colour: Floats,
    opacity: Floats | float = 1.0,
    gloss: float = 0.0,
) -> Mesh:
    """Of a shape that reaches 1 along each axis. Each copy's `axes` are rows: its own x, y and z."""
    points = centres[:, None] + (shape.points * half_extents[:, None]) @ axes
    normals = np.broadcast_to(np.asarray(shape.normals) @ axes, points.shape).reshape(-1, 3)
    return Mesh.of(points, shape.faces, colour, opacity, normals=normals, gloss=gloss)


def balls(
    centres: Floats, radii: Floats, colour: Floats, opacity: Floats | float = 1.0, *, sides: int
) -> Mesh:
    return copies(sphere(sides), centres, radii[:, None], np.eye(3), colour, opacity)


def capsules(
    starts: Floats,
    ends: Floats,
    radii: Floats,
    colour: Floats,
    opacity: Floats | float = 1.0,
    *,
    sides: int = 12,
    gloss: float = 0.0,
) -> Mesh:
    """Rods with round ends. `radii` has one for each end."""
    ball = sphere(sides)
    upper = ball.points[:, 2] > 0
    along = unit(ends - starts + [0, 0, 1e-9])
    across = unit(along @ ASIDE)
    third = along[:, [1, 2, 0]] * across[:, [2, 0, 1]] - along[:, [2, 0, 1]] * across[:, [1, 2, 0]]
    normals = ball.points @ np.stack([across, third, along], axis=1)  # np.cross is slow on so few rows
    points = np.where(upper[:, None], ends[:, None], starts[:, None]) + normals * radii[:, 1 * upper, None]
    return Mesh.of(points, ball.faces, colour, opacity, normals=normals.reshape(-1, 3), gloss=gloss)


def quads(corners: Floats, colour: Floats, opacity: Floats | float = 1.0) -> Mesh:
    """Four corners each, anticlockwise."""
    return Mesh.of(corners, np.array([[0, 1, 2], [0, 2, 3]]), colour, opacity)


def rings(
    centres: Floats,
    radii: Floats,
    height: Floats | float,
    colour: Floats,
    opacities: Floats,
    *,
    sides: int = 24,
    squareness: float = 2,
    stretched: Floats | None = None,
    headings: Floats | None = None,
) -> Mesh:
    """Flat discs or rings. `radii` and `opacities` go outwards, in a row for each or one for all.

    `squareness` runs from 2, a circle, to inf. `stretched` adds to each one's radii along x and y, and
    `headings` then turn it. `height` may differ from one radius to the next.
    """
    radii = np.atleast_2d(radii)
    bands = radii.shape[1]
    ways, band, faces = _disc(bands, sides, squareness)
    reach = radii[:, band, None]
    if stretched is not None:
        reach = reach + stretched[:, None] * (reach > 0)
    offsets = reach * ways
    places = centres[:, None] + (offsets if headings is None else turned(offsets, headings))
    points = lifted(places, np.broadcast_to(height, bands)[band])
    return Mesh.of(points, faces, colour, opacities[..., band])


@cache
def _disc(bands: int, sides: int, squareness: float) -> tuple[Floats, Ints, Ints]:
    """The way from the middle to each point, the band that it is in, and the faces."""
    disc = source("Disc", inner=1, outer=bands, r_res=bands - 1, c_res=sides)
    flat = disc.points[:, :2]
    ways = flat / np.linalg.norm(flat, squareness, axis=1, keepdims=True)
    return ways, length(flat).round().astype(int) - 1, disc.faces


def flat_rods(
    starts: Floats,
    ends: Floats,
    radii: Floats,
    height: float,
    colour: Floats,
    opacities: Floats,
    *,
    sides: int,
) -> Mesh:
    """Discs on the floor whose halves are drawn apart. `radii` and `opacities` go outwards."""
    ways, band, faces = _disc(radii.shape[1], sides, 2)
    # Places are complex numbers here, so that to turn them is to multiply.
    round_it = ways @ PLANE * cmath.rect(1, cmath.pi / sides)
    first = (starts @ PLANE)[:, None]
    last = (ends @ PLANE)[:, None]
    offsets = radii[:, band] * round_it * np.sign(last - first + 1e-9)
    places = np.where(round_it.real > 0, last, first) + offsets
    points = np.full((*places.shape, 3), height)
    points[..., 0] = places.real
    points[..., 1] = places.imag
    return Mesh.of(points, faces, colour, opacities[band])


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
    # The joints go backwards, so that all that a longer line adds lies together in the mesh.
    joints = line[np.concatenate([[True], sharp, [True]])][::-1]
    # Each stroke overlaps the next, which closes the wedge left by a gentle bend.
    reach = np.append(~sharp, False)[:, None] * along * width / 5
    return merge(
        [
            strokes(line[:-1], line[1:] + reach, width, height, colour),
            rings(joints, np.array([0, width / 2]), height, colour, np.ones(2), sides=16),
        ]
    )
