"""The floor, with its values, grid, path and goal."""

import numpy as np

from modvr.core import floor as outlines
from modvr.core.arrays import Floats, Pixels
from modvr.core.geometry import resample, smooth
from modvr.core.room import GOAL_RADIUS_M, PATH_WIDTH_M, Room
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import SIGNS, Mesh, lifted, merge, quads, ribbon, rings, strokes
from modvr.render.relief import ValueMap
from modvr.render.room import Level, corners, line_scale
from modvr.render.stage import Stage
from modvr.replay.palette import FLOOR, PATH, SHADOW, Palette, rgb
from modvr.replay.view import Camera

GROUND_LIGHT = 0.96
SHADE_M = 0.45
SHADE_LIGHT = 0.88
GRID_BEYOND_M = 15.0
GRID_WIDTH_M = 0.018
GRID_STEP_M = 0.08
"""On a relief, a line of the grid bends this often."""
CONTOUR_WIDTH_M = 0.013
WHITE = np.full(3, 255.0)


class FloorLayer(RoomLayer):
    """Plain, or coloured by a value surface, or shaped by one."""

    def update(self, stage: Stage) -> None:
        room = stage.trial.room
        endless = stage.relief is None and ((room.fitted and not room.scene) or is_among(stage))
        if endless:  # the background stands in for it, which spares a renderer without a GPU most of its work
            self.renderer.SetBackground(*_floor_colour(room) / 255)
        if stage.surfaces is None:
            self.keep("floor", (room, endless), lambda: _plain_floor(room, endless=endless))
            return
        key = (stage.surfaces, stage.view.surfaces.in_room)
        values = ValueMap(*key)
        relief = stage.relief
        self.keep("floor", (key, relief), lambda: relief.mesh if relief else floor_image(room, values.image))
        self.lay(
            "contours", key, lambda: values.contours(CONTOUR_WIDTH_M * line_scale(room), Level.CONTOUR.height)
        )


class GridLayer(RoomLayer):
    """A line every metre. On open ground they go on past what the cameras frame."""

    def update(self, stage: Stage) -> None:
        bent = stage.relief is not None
        if bent or not stage.room.scene:
            self.lay("grid", bent, lambda: _grid(stage.room, bent=bent))


class PathLayer(RoomLayer):
    """With the goal, which is hollow if it is only where the walk ended."""

    def update(self, stage: Stage) -> None:
        if stage.room.has_goal:
            self.lay("path", None, lambda: _path(stage.room, stage.palette))


def sheet(room: Room, height: float, colour: Floats) -> Mesh:
    """The floor's shape in one colour, facing up."""
    points = lifted(room.corners[None], height)
    if room.outline is None:
        return quads(points, colour)
    return Mesh.of(points, outlines.triangles(room.outline), colour)


def floor_image(room: Room, image: Pixels, height: float = 0.0) -> Mesh:
    """A picture over the whole floor, with a pixel on each corner."""
    if room.outline is not None:
        return sheet(room, height, WHITE).with_image(image, room.bounds)
    # The mesh covers only what is not clear, since every pixel under it must be blended.
    ends = [np.flatnonzero(image[..., 3].any(axis=axis)) for axis in (0, 1)]
    shown = np.array([(one[0] - 1, one[-1] + 1) if len(one) else (0, 0) for one in ends]).T
    low, high = room.bounds[0] + (shown / (np.array(image.shape[1::-1]) - 1)).clip(0, 1) * room.size
    return quads(lifted(np.where(SIGNS < 0, low, high)[None], height), WHITE).with_image(image, room.bounds)


def is_among(stage: Stage) -> bool:
    """Whether the camera goes about the room with a walker."""
    return stage.view.camera in (Camera.FOLLOW, Camera.FIRST_PERSON)


def _floor_colour(room: Room) -> Floats:
    return rgb(FLOOR) * (GROUND_LIGHT if room.fitted else 1)


def _plain_floor(room: Room, *, endless: bool) -> Mesh | None:
    """Between four walls, it darkens a little towards them. An endless floor needs nothing more."""
    colour = _floor_colour(room)
    if room.scene:
        return None if endless or room.scene.surfaces.has_floor else sheet(room, 0, colour)
    if room.fitted or room.outline is not None:
        return None if endless else sheet(room, 0, colour)
    edge = lifted(room.corners, 0)
    inner = lifted(corners(room, -min(SHADE_M, 0.4 * min(room.size))), 0)
    shade = quads(band(inner, edge), colour * np.array([[1], [SHADE_LIGHT], [SHADE_LIGHT], [1]]))
    return merge([shade, None if endless else quads(inner[None], colour)])


def band(first: Floats, second: Floats) -> Floats:
    """A quad along each wall, between two outlines of the room."""
    return np.stack([first, second, np.roll(second, -1, axis=0), np.roll(first, -1, axis=0)], axis=1)


def _grid(room: Room, *, bent: bool) -> Mesh | None:
    beyond = GRID_BEYOND_M if room.fitted and not bent else 0
    low, high = room.bounds + np.array([[-beyond], [beyond]])
    lines = [
        np.roll([[at, low[1 - axis]], [at, high[1 - axis]]], axis, axis=1)
        for axis in (0, 1)
        for at in np.arange(np.floor(low[axis]) + 1, high[axis])
    ]
    if room.outline is not None and lines:
        lines = _within(lines, room.outline)
    if bent:
        lines = [resample(line, GRID_STEP_M * line_scale(room)) for line in lines]
    width = GRID_WIDTH_M * line_scale(room)
    return merge(strokes(line[:-1], line[1:], width, Level.GRID.height, rgb(SHADOW), 0.085) for line in lines)


def _within(lines: list[Floats], outline: Floats) -> list[Floats]:
    """The parts of some straight lines that lie on the floor."""
    import shapely  # it is slow to import, and most rooms are rectangles

    parts = shapely.get_parts(shapely.intersection(shapely.linestrings(lines), shapely.Polygon(outline)))
    return [shapely.get_coordinates(part)[[0, -1]] for part in parts if part.length > 0]


def _path(room: Room, palette: Palette) -> Mesh | None:
    def ring(inner_m: float, outer_m: float) -> Mesh:
        radii = np.array([inner_m, outer_m])
        return rings(room.goal[None], radii, Level.GOAL.height, rgb(palette.goal), np.ones(2), sides=48)

    line = None
    if room.has_path:
        line = ribbon(smooth(room.waypoints, 0.07), PATH_WIDTH_M, Level.PATH.height, rgb(PATH))
    if room.goal_derived:
        return merge([line, ring(GOAL_RADIUS_M, GOAL_RADIUS_M + 0.12)])
    return merge([line, ring(0, GOAL_RADIUS_M), ring(GOAL_RADIUS_M + 0.05, GOAL_RADIUS_M + 0.08)])
