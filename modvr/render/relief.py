"""A value surface as a smooth map with contours, and as ground on which flat things can be laid."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any, cast

import numpy as np
import pyvista as pv
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkFlyingEdges2D, vtkTriangleMeshPointNormals

from modvr.core import floor
from modvr.core.arrays import Floats, Pixels
from modvr.core.geometry import length
from modvr.core.room import Room
from modvr.render.mesh import Mesh, lifted, strokes
from modvr.replay.palette import SHADOW, rgb, value_colours
from modvr.replay.values import Surfaces

CONTOURS = np.array([step / 5 for step in range(-10, 11) if step])
"""As shares of a surface's scale."""
CONTOUR_OPACITY = 0.3
MAP_BLUR_CELLS = 0.9
RELIEF_BLUR_CELLS = 1.8
"""Just enough to round off the grid on which the values were found."""
PIXELS_A_CELL = 3
COLOUR_STEPS = 4096
DARKEST_SHARE = 6
SHADED_STEEPER = 1.7
"""A relief is lit as if it were so many times as steep, since a gentle slope would not show."""
COMPRESSION = 1.5
"""Heights grow as the arcsinh of so many times the value, so that a peak stays in view and is never flat."""
CLEARANCE_M = 0.02
LONGEST_EDGE_CELLS = 2.0


def blurred(values: Floats, cells: float, times: int = 1) -> Floats:
    """A grid under a Gaussian blur that is some cells wide, sampled so many times as finely."""
    rows, columns = values.shape
    return _blur(rows, cells, times) @ values @ _blur(columns, cells, times).T


@lru_cache(maxsize=16)
def _blur(count: int, cells: float, times: int) -> Floats:
    away = np.linspace(0, count - 1, times * (count - 1) + 1)[:, None] - np.arange(count)
    bell = np.exp(-0.5 * (away / cells).clip(-8, 8) ** 2)
    return bell / bell.sum(axis=1, keepdims=True)


def image_of_floor(colours: Floats, opacity: Floats | float = 1.0) -> Pixels:
    image = np.empty((*(np.shape(opacity) or colours.shape[:2]), 4), dtype=np.uint8)
    image[..., :3] = colours + 0.5
    image[..., 3] = 255 * np.asarray(opacity) + 0.5
    return image


@cache
def _colour_table() -> Pixels:
    """Beyond a surface's scale its colour goes on darkening, so that no peak looks flat."""
    shares = np.linspace(-DARKEST_SHARE, DARKEST_SHARE, COLOUR_STEPS + 1)
    light = np.abs(shares).clip(min=1) ** -0.22
    return image_of_floor((value_colours(shares) * light[:, None])[None])[0]


class ValueMap:
    """One of the surfaces, seen from above."""

    def __init__(self, surfaces: Surfaces, name: str) -> None:
        self.room = surfaces.room
        self.shares = surfaces.shares(name)

    @cached_property
    def image(self) -> Pixels:
        fine = blurred(self.shares, MAP_BLUR_CELLS, PIXELS_A_CELL)
        steps = (fine / DARKEST_SHARE + 1) * (COLOUR_STEPS / 2) + 0.5
        return _colour_table().take(steps.astype(int), axis=0, mode="clip")

    def contours(self, width: float, height: float) -> Mesh | None:
        values = blurred(self.shares, MAP_BLUR_CELLS, 2)
        tracer = vtkFlyingEdges2D()
        tracer.SetInputData(_grid_of(self.room, values))
        tracer.SetNumberOfContours(0)
        for number, level in enumerate(CONTOURS[(values.min() < CONTOURS) & (values.max() > CONTOURS)]):
            tracer.SetValue(number, level)
        tracer.Update()
        lines = tracer.GetOutput()
        if not lines.GetNumberOfLines():
            return None
        pairs = vtk_to_numpy(lines.GetLines().GetConnectivityArray()).reshape(-1, 2)
        ends = vtk_to_numpy(lines.GetPoints().GetData())[pairs, :2].astype(float)
        if self.room.outline is not None:
            ends = ends[self.room.contains(ends.mean(axis=1))]
        return strokes(ends[:, 0], ends[:, 1], width, height, rgb(SHADOW), CONTOUR_OPACITY)


class Relief(ValueMap):
    def __init__(
        self, surfaces: Surfaces, name: str, full_height_m: float, *, valleys: bool, stride: int = 1
    ) -> None:
        """`stride` thins the mesh. The colours keep their detail."""
        super().__init__(surfaces, name)
        rises = np.arcsinh(COMPRESSION * self.shares) / COMPRESSION * full_height_m * (-1 if valleys else 1)
        self._heights = blurred(rises, RELIEF_BLUR_CELLS)[::stride, ::stride]

    @cached_property
    def mesh(self) -> Mesh:
        flat = _flat_ground(self.room, self._heights.shape)
        points = lifted(flat.points[:, :2], self.height_at(flat.points[:, :2]))
        normals = vtkTriangleMeshPointNormals()
        steeper: Any = points * [1, 1, SHADED_STEEPER]
        normals.SetInputData(pv.PolyData.from_regular_faces(steeper, cast(Any, flat.faces)))
        normals.Update()
        ground = replace(
            flat, points=points, normals=np.array(normals.GetOutput().GetPointData().GetNormals())
        )
        return ground.with_image(self.image, self.room.bounds)

    def height_at(self, places: Floats) -> Floats:
        last = np.array(self._heights.shape[::-1]) - 1
        cells = ((places - self.room.bounds[0]) / self.room.size).clip(0, 1 - 1e-9) * last
        column, row = cells.astype(int).T
        east, north = (cells % 1).T
        below, above = (
            (1 - east) * self._heights[at, column] + east * self._heights[at, column + 1]
            for at in (row, row + 1)
        )
        return (1 - north) * below + north * above

    def under(self, mesh: Mesh | None) -> Mesh | None:
        """A mesh that lay on the flat floor, laid on this ground."""
        if mesh is None:
            return None
        if mesh.image is not None:  # it has too few points of its own to follow the ground
            raised = replace(self.mesh, points=self.mesh.points + mesh.points[0] * [0, 0, 1], normals=None)
            return raised.with_image(mesh.image, self.room.bounds)
        mesh = _subdivided(mesh, LONGEST_EDGE_CELLS * max(self.room.size) / max(self.shares.shape))
        places = mesh.points[:, :2]
        return replace(mesh, points=lifted(places, mesh.points[:, 2] + self.height_at(places) + CLEARANCE_M))

    def standing(self, mesh: Mesh | None, place: Floats) -> Mesh | None:
        """A whole mesh, raised or lowered to the ground at one place."""
        return mesh and replace(mesh, points=mesh.points + np.array([0, 0, self.height_at(place[None])[0]]))


def _grid_of(room: Room, values: Floats) -> pv.ImageData:
    """Values that span the floor, by row and column."""
    sides = np.array(values.shape[::-1])
    low, high = room.bounds
    grid = pv.ImageData(dimensions=(*sides, 1), origin=(*low, 0), spacing=(*(high - low) / (sides - 1), 1))
    grid.point_data["values"] = values.ravel()
    return grid


@lru_cache(maxsize=8)
def _flat_ground(room: Room, rows_and_columns: tuple[int, int]) -> Mesh:
    """The floor as a fine white mesh, cut off at its walls."""
    ground: Any = _grid_of(room, np.zeros(rows_and_columns)).extract_surface(algorithm=None).triangulate()
    if room.outline is not None:
        places = np.array(ground.points[:, :2])
        from_walls = floor.metres_to_walls(places, room.outline).min(axis=-1)
        ground.point_data["outside"] = np.where(room.contains(places), -from_walls, from_walls)
        ground = ground.clip_scalar(scalars="outside").triangulate()
    points = np.array(ground.points[None], dtype=float)
    return Mesh.of(points, np.array(ground.regular_faces), np.full(3, 255.0))


@lru_cache(maxsize=48)
def _subdivided(mesh: Mesh, longest_m: float) -> Mesh:
    """A flat mesh in triangles small enough to follow the ground, and not to cut through it."""
    corners = mesh.points[mesh.faces, :2]
    if length(corners - np.roll(corners, 1, axis=1)).max(initial=0) <= longest_m:
        return mesh
    coarse = pv.PolyData.from_regular_faces(cast(Any, mesh.points), cast(Any, mesh.faces))
    coarse.point_data["carried"] = np.column_stack(
        [mesh.colours, *([] if mesh.owners is None else [mesh.owners])]
    )
    fine: Any = coarse.subdivide_adaptive(max_edge_len=longest_m)
    carried = np.array(fine.point_data["carried"])
    owners = None if mesh.owners is None else carried[:, 4].round().astype(int)
    return Mesh(
        np.array(fine.points, dtype=float), np.array(fine.regular_faces), carried[:, :4], owners=owners
    )
