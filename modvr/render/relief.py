"""A value surface as ground, on which flat things can be laid."""

from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import unit
from modvr.render.mesh import KEY_LIGHT, Mesh, grid_faces, lifted
from modvr.replay.palette import value_colours
from modvr.replay.values import Surfaces

TALLEST_SHARE = 1.5
"""Heights level off towards this many times a surface's scale."""
CLEARANCE_M = 0.03
MESH_LINE_EVERY = 8


class Relief:
    def __init__(
        self, surfaces: Surfaces, name: str, full_height_m: float, *, valleys: bool, stride: int = 1
    ) -> None:
        """`stride` thins the mesh. The colours keep their detail."""
        shares = surfaces.shares(name)
        self._places = surfaces.places[::stride, ::stride]
        heights = TALLEST_SHARE * np.tanh(shares / TALLEST_SHARE) * full_height_m * (-1 if valleys else 1)
        north, east = np.gradient(heights, surfaces.places[:, 0, 1], surfaces.places[0, :, 0])
        facing = unit(np.dstack([-east, -north, np.ones_like(east)])) @ KEY_LIGHT
        light = 1 + 0.42 * (facing - KEY_LIGHT[2])
        light[::MESH_LINE_EVERY] *= 0.94
        light[:, ::MESH_LINE_EVERY] *= 0.94
        colours = (value_colours(shares) * light[..., None]).clip(0, 255)
        self._heights = heights[::stride, ::stride]
        points = lifted(self._places, self._heights).reshape(1, -1, 3)
        faces = grid_faces(*self._heights.shape)
        if surfaces.room.outline is not None:
            faces = faces[surfaces.room.contains(points[0, faces, :2].mean(axis=1))]
        self.mesh = replace(
            Mesh.of(points, faces, np.full(3, 255.0)),
            image=np.dstack([colours, np.full_like(light, 255)]).astype(np.uint8),
            image_bounds=surfaces.room.bounds,
        )

    def height_at(self, places: Floats) -> Floats:
        last = np.array(self._heights.shape[::-1]) - 1
        low = self._places[0, 0]
        high = self._places[-1, -1]
        cells = ((places - low) / (high - low)).clip(0, 1 - 1e-9) * last
        column, row = cells.astype(int).T
        u, v = (cells % 1).T
        z = self._heights
        # As the mesh's triangles lie, which share each cell's rising diagonal.
        corner = np.where(u > v, z[row, column + 1], z[row + 1, column])
        return (
            (1 - np.maximum(u, v)) * z[row, column]
            + np.abs(u - v) * corner
            + np.minimum(u, v) * z[row + 1, column + 1]
        )

    def under(self, mesh: Mesh | None) -> Mesh | None:
        """A mesh that lay on the flat floor, laid on this ground."""
        if mesh is None:
            return None
        if mesh.image is not None:
            return replace(self.mesh, points=self.mesh.points + mesh.points[0] * [0, 0, 1], image=mesh.image)
        points = mesh.points.copy()
        on_floor = points[:, 2] < 0.1  # so that a plumb line still reaches its object
        points[on_floor, 2] += self.height_at(points[on_floor, :2]) + CLEARANCE_M
        return replace(mesh, points=points)

    def standing(self, mesh: Mesh | None, place: Floats) -> Mesh | None:
        """A whole mesh, raised or lowered to the ground at one place."""
        return mesh and replace(mesh, points=mesh.points + np.array([0, 0, self.height_at(place[None])[0]]))
