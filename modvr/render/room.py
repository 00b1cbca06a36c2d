"""The parts of the room that nobody changes: floor, walls, path and goal."""

from dataclasses import replace
from enum import IntEnum, auto

import numpy as np

from modvr.core import floor as outlines
from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, direction, length, smooth
from modvr.core.room import GOAL_RADIUS_M, PATH_WIDTH_M, WALL_HEIGHT_M, Room
from modvr.render.mesh import Mesh, grid_faces, lifted, merge, quads, ribbon, rings, strokes
from modvr.replay import palette
from modvr.replay.palette import Palette, rgb

WALL_THICKNESS_M = 0.09
SLAB_M = 0.14
KERB_M = 0.1
SKIRTING_M = 0.1
LOW_WALL_M = 1.2
PANEL_M = 1.2
SEAM_M = 0.025
START_RADIUS_M = 0.24
PLAIN_SIDE_M = 14.0
"""On a floor that is longer than this, lines are drawn wider so that they can still be seen."""
HORIZON_M = 300.0
GRID_BEYOND_M = 15.0
GROUND_LIGHT = 0.96
CORNERS = np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])


class FloorLayer(IntEnum):
    """What lies on the floor, from the bottom up. Two opaque things at one height would flicker."""

    GRID = auto()
    PATH = auto()
    GOAL = auto()
    CLOUD = auto()
    ROUTE = auto()
    HEAT = auto()
    OTHERS = auto()
    SHADOW = auto()
    PERSON = auto()
    AGENT = auto()
    GUEST_1 = auto()
    GUEST_2 = auto()
    GUEST_3 = auto()
    WAYPOINT = auto()
    START = auto()
    CLAIM = auto()
    MARK = auto()
    IN_VIEW = auto()
    ROSE = auto()
    ARC = auto()
    CHOICE = auto()
    STEP = auto()

    @property
    def height(self) -> float:
        return 0.0015 * self


def corners(room: Room, outset: float = 0.0) -> Floats:
    return outlines.offset(room.corners, outset)


def line_scale(room: Room) -> float:
    """How many times their usual width lines on the floor are."""
    return float(np.clip(max(room.size) / PLAIN_SIDE_M, 1, 1.6 if room.fitted else 4))


def _sheet(room: Room, height: float, colour: Floats) -> Mesh:
    """The floor's shape in one colour, facing up."""
    points = lifted(room.corners[None], height)
    if room.outline is None:
        return quads(points, colour)
    return Mesh.of(points, outlines.triangles(room.outline), colour)


def floor(room: Room) -> Mesh:
    """Between four walls, it darkens a little towards them."""
    if room.fitted or room.outline is not None:
        return _sheet(room, 0, GROUND_LIGHT * rgb(palette.FLOOR))
    inset = np.array([0, 0.12, 0.4, 0.49]) * min(min(room.size), 2.5)
    light = np.array([0.86, 0.94, 0.99, 1])
    sides = (np.concatenate([low + inset, high - inset[::-1]]) for low, high in room.bounds.T)
    light = np.concatenate([light, light[::-1]])
    places = lifted(np.stack(np.meshgrid(*sides), axis=-1), 0).reshape(1, -1, 3)
    return Mesh.of(
        places, grid_faces(len(light), len(light)), np.outer(light, light).reshape(-1, 1) * rgb(palette.FLOOR)
    )


def floor_image(room: Room, colours: Floats, opacity: Floats | float = 1.0, height: float = 0.0) -> Mesh:
    """A picture over the whole floor, with a pixel on each corner."""
    image = np.empty((*(np.shape(opacity) or colours.shape[:2]), 4), dtype=np.uint8)
    image[..., :3] = colours + 0.5
    image[..., 3] = 255 * np.asarray(opacity) + 0.5
    white = np.full(3, 255.0)
    if room.outline is not None:
        return replace(_sheet(room, height, white), image=image, image_bounds=room.bounds)
    # The mesh covers only what is not clear, since every pixel under it must be blended.
    ends = [np.flatnonzero(image[..., 3].any(axis=axis)) for axis in (0, 1)]
    shown = np.array([(one[0] - 1, one[-1] + 1) if len(one) else (0, 0) for one in ends]).T
    low, high = room.bounds[0] + (shown / (np.array(image.shape[1::-1]) - 1)).clip(0, 1) * room.size
    outline = np.where(CORNERS < 0, low, high)
    return replace(quads(lifted(outline[None], height), white), image=image, image_bounds=room.bounds)


def grid(room: Room) -> Mesh:
    """A line every metre. On open ground they go on past what the cameras frame."""
    low, high = room.bounds
    if room.fitted:
        low = low - GRID_BEYOND_M
        high = high + GRID_BEYOND_M
    lines = [
        np.roll([[at, low[1 - axis]], [at, high[1 - axis]]], axis, axis=1)
        for axis in (0, 1)
        for at in np.arange(np.floor(low[axis]) + 1, high[axis])
    ]
    ends = np.array(lines).reshape(-1, 2, 2)
    if room.outline is not None:
        ends = _within(ends, room.outline)
    width = 0.018 * line_scale(room)
    return strokes(ends[:, 0], ends[:, 1], width, FloorLayer.GRID.height, rgb(palette.SHADOW), 0.085)


def _within(lines: Floats, outline: Floats) -> Floats:
    """The parts of some straight lines that lie on the floor, by part, end and axis."""
    import shapely  # it is slow to import, and most rooms are rectangles

    parts = shapely.get_parts(shapely.intersection(shapely.linestrings(lines), shapely.Polygon(outline)))
    ends = [shapely.get_coordinates(part)[[0, -1]] for part in parts if part.length > 0]
    return np.array(ends).reshape(-1, 2, 2)


def path(room: Room, colours: Palette) -> Mesh | None:
    """With the goal, which is hollow if it is only where the walk ended."""
    if not room.has_goal:
        return None

    def band(inner_m: float, outer_m: float) -> Mesh:
        radii = np.array([inner_m, outer_m])
        return rings(room.goal[None], radii, FloorLayer.GOAL.height, rgb(colours.goal), np.ones(2), sides=48)

    parts: list[Mesh | None] = []
    if room.has_path:
        line = smooth(room.waypoints, 0.05)
        parts.append(ribbon(line, PATH_WIDTH_M, FloorLayer.PATH.height, rgb(palette.PATH)))
    if room.goal_derived:
        return merge([*parts, band(GOAL_RADIUS_M, GOAL_RADIUS_M + 0.12)])
    return merge([*parts, band(0, GOAL_RADIUS_M), band(GOAL_RADIUS_M + 0.05, GOAL_RADIUS_M + 0.08)])


def waypoints(room: Room, start: tuple[float, ...] | None, colour: str) -> Mesh | None:
    """With a ring round an agent's start."""
    height = FloorLayer.WAYPOINT.height
    whole = np.ones(2)
    dots = rings(room.waypoints, np.array([0, 0.05]), height, rgb(palette.SHADOW), whole, sides=12)
    radii = START_RADIUS_M + np.array([-0.05, 0])
    return merge(
        [
            dots,
            rings(np.array([start]), radii, FloorLayer.START.height, rgb(colour) * 0.8, whole)
            if start
            else None,
        ]
    )


def open_ground(room: Room) -> Mesh:
    """What lies round a floor that was only fitted: more ground, since its edges stand for nothing."""
    far = lifted(corners(room, HORIZON_M), 0)
    return quads(_band(lifted(corners(room), 0), far), GROUND_LIGHT * rgb(palette.FLOOR))


def sky(room: Room) -> Mesh | None:
    """For a camera that looks along open ground."""
    far = corners(room, HORIZON_M)
    colours = np.array([rgb(palette.WALL_TOP), rgb(palette.WALL), rgb(palette.WALL), rgb(palette.WALL_TOP)])
    sides = quads(_band(lifted(far, -1), lifted(far, HORIZON_M / 4)), 0.97 * colours)
    return merge([sides, quads(lifted(far[None, ::-1], HORIZON_M / 4), 0.97 * rgb(palette.WALL))])


def cutaway_heights(room: Room, bearing_deg: float, elevation_deg: float) -> Floats:
    """Each corner's height: a kerb in front, and a back wall that is taller the more it is foreshortened."""
    away = direction(np.radians(bearing_deg))
    back = (2 * (room.corners - room.centre) / room.size @ away + 0.7).clip(0, 1.7) / 1.7
    if room.outline is not None:  # a wall far back may still have floor behind it
        hides = outlines.outward_normals(room.outline) @ away < -0.3
        back[hides | np.roll(hides, 1)] = 0
    return KERB_M + (np.interp(elevation_deg, (42, 58), (LOW_WALL_M, WALL_HEIGHT_M)) - KERB_M) * back


def cutaway_walls(room: Room, heights: Floats, colours: Palette) -> Mesh | None:
    """Walls with a thickness, on a slab, like an architect's model."""
    inner = corners(room)
    outer = corners(room, WALL_THICKNESS_M)
    top = _band(lifted(inner, heights), lifted(outer, heights))
    outside = _band(lifted(outer, heights), lifted(outer, -SLAB_M))
    return merge(
        [_inside(room, heights), quads(top, rgb(colours.wall_top)), quads(outside, rgb(palette.SKIRTING))]
    )


def whole_walls(room: Room) -> Mesh | None:
    """Walls and a ceiling that show only from inside, so they never hide a walker."""
    ceiling = _sheet(room, room.wall_height, rgb(palette.WALL_TOP) * 0.95)
    ceiling = replace(ceiling, faces=ceiling.faces[:, ::-1])
    # Seams between panels give a bare wall the optic flow that shows a turn.
    seams = []
    inner = corners(room, -0.004)
    for start, end in zip(inner, np.roll(inner, -1, axis=0), strict=True):
        places = np.linspace(start, end, round(float(length(end - start)) / PANEL_M) + 1)[1:-1]
        across = (end - start) * SEAM_M / length(end - start)
        heights = np.array([SKIRTING_M, room.wall_height, room.wall_height, SKIRTING_M])
        strips = places[:, None] + np.array([[0], [0], [1], [1]]) * across
        seams.append(quads(lifted(strips, heights), rgb(palette.WALL) * 0.8))
    return merge([_inside(room, np.full(len(inner), room.wall_height)), ceiling, *seams])


def _inside(room: Room, heights: Floats) -> Mesh | None:
    at = corners(room)
    skirting = lifted(at, np.minimum(heights, SKIRTING_M))
    facing_deg = np.degrees(bearing(outlines.outward_normals(at)))
    by_wall = np.interp(facing_deg, (-90, 0, 90, 180), (0.94, 0.99, 1.03, 0.97), period=360)
    light = by_wall[:, None, None] * np.array([0.93, 1.04, 1.04, 0.93])[:, None]
    return merge(
        [
            quads(_band(lifted(at, 0), skirting), rgb(palette.SKIRTING)),
            quads(_band(skirting, lifted(at, heights)), rgb(palette.WALL) * light),
        ]
    )


def _band(first: Floats, second: Floats) -> Floats:
    """A quad along each wall, between two outlines of the room."""
    return np.stack([first, second, np.roll(second, -1, axis=0), np.roll(first, -1, axis=0)], axis=1)
