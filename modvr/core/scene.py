"""The scene that was really looked at: triangles in named parts, as a game engine exported them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from modvr.core.arrays import Floats, Ints, Mask, Pixels
from modvr.core.geometry import length
from modvr.core.memo import Caching
from modvr.core.ray_tree import RayTree

WALL = "wall"
GOAL = "goal"
"""What a part can be, besides an object of some kind."""
FLOOR_WITHIN_M = 0.05
"""What lies this near to a height of 0, such as a rug, counts as floor."""
LEAST_FLOOR_M2 = 4.0


@dataclass(frozen=True, eq=False)
class Surfaces(Caching):
    """Triangles, and how they look.

    Attributes:
        points: Their corners; shape (points, 3).
        triangles: Three of those each; shape (triangles, 3).
        part_of: Each triangle's index in `parts`.
        parts: For each part, the names of the groups that it lies in, from the outermost, and then its own.
        normals: At each point.
        colours: Red, green, blue and opacity at each point, from 0 to 255. They multiply the texture.
        texture_of: Each triangle's index in `textures`, or -1.
        texture_places: Where each point lies in its texture, from the left and from the bottom.
        textures: RGBA images, by row from the bottom.
    """

    points: Floats
    triangles: Ints
    part_of: Ints
    parts: tuple[tuple[str, ...], ...]
    normals: Floats
    colours: Pixels
    texture_of: Ints
    texture_places: Floats
    textures: tuple[Pixels, ...]

    @cached_property
    def tree(self) -> RayTree:
        return RayTree(self.points, self.triangles)

    @cached_property
    def bounds(self) -> Floats:
        """The least x, y and z, and the greatest."""
        return np.array([self.points.min(axis=0), self.points.max(axis=0)])

    @cached_property
    def has_floor(self) -> bool:
        """Whether it has some square metres of surface at the height of the floor."""
        low = np.abs(self.points[:, 2]) < FLOOR_WITHIN_M
        first, second, third = self.points[self.triangles[low[self.triangles].all(axis=1)]].swapaxes(0, 1)
        return bool(np.abs(np.cross(second - first, third - first)[:, 2]).sum() / 2 > LEAST_FLOOR_M2)

    @cached_property
    def windings(self) -> Ints:
        """For each part: 1 if it is closed and wound outwards, -1 if inwards, and 0 if it is open."""
        middles = self.part_bounds.mean(axis=1)[self.part_of, None]
        first, second, third = (self.points[self.triangles] - middles).swapaxes(0, 1)
        areas = np.cross(second - first, third - first)

        def total(values: Floats) -> Floats:
            return np.bincount(self.part_of, values, len(self.parts))

        # By the divergence theorem, a closed surface's areas cancel, and every axis gives one volume.
        centres = (first + second + third) / 3
        volumes = np.array([total(column) for column in (areas * centres).T])
        left_over = length(np.column_stack([total(column) for column in areas.T]))
        closed = (left_over < 1e-4 * total(length(areas))) & (
            np.ptp(volumes, axis=0) < 1e-3 * np.abs(volumes[0])
        )
        return np.where(closed, np.sign(volumes[0]), 0).astype(np.int64)

    @cached_property
    def part_bounds(self) -> Floats:
        """The same for each part; shape (parts, 2, 3)."""
        corners = self.points[self.triangles]
        low = np.full((len(self.parts), 3), np.inf)
        high = np.full((len(self.parts), 3), -np.inf)
        np.minimum.at(low, self.part_of, corners.min(axis=1))
        np.maximum.at(high, self.part_of, corners.max(axis=1))
        return np.stack([low, high], axis=1)


@dataclass(frozen=True)
class SceneSource:
    """A scene's file, how it is placed, and what its parts are.

    Attributes:
        file: A glTF, GLB or OBJ file.
        axes: The program that exported it, with a unit if that is not its usual one, such as "unreal:m".
        turn_deg: It is turned by this about the upward axis, anticlockwise from above.
        shift_m: And then moved by this, in modvr's axes.
        parts: Patterns of names, each with the kind that such parts are, or "wall" or "goal".
    """

    file: str
    axes: str
    turn_deg: float = 0.0
    shift_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    parts: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Scene(Caching):
    """Surfaces in modvr's frame.

    Attributes:
        source: Where they came from.
        names: What gaze on each part is said to be on: its own name, or that of a group that has a kind.
        roles: Each part's kind, "wall", "goal" or "". The room has an object for each name that has a kind.
        stamp: It changes whenever the file does, and so stands for the surfaces in a digest.
    """

    source: SceneSource
    names: tuple[str, ...]
    roles: tuple[str, ...]
    stamp: bytes
    surfaces: Surfaces = field(metadata={"digested": False})

    @property
    def path(self) -> Path:
        return Path(self.source.file)

    @cached_property
    def is_wall(self) -> Mask:
        return np.array(self.roles) == WALL

    @cached_property
    def is_object(self) -> Mask:
        return ~np.isin(self.roles, ("", WALL, GOAL))

    def objects_in(self, names: tuple[str, ...]) -> Ints:
        """For each part, the index of its object among those with these names, or -1."""
        index_of = {name: index for index, name in enumerate(names)}
        return np.where(self.is_object, [index_of.get(name, -1) for name in self.names], -1)
