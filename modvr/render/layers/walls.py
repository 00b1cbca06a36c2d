"""What stands round the floor: an architect's model from outside, a room from within, or open ground.

Walls fill much of the picture, so they are painted in their tones and not lit.
"""

import math
from functools import lru_cache

import numpy as np

from modvr.core import floor as outlines
from modvr.core.arrays import Floats
from modvr.core.geometry import bearing, length, resample
from modvr.core.room import Room
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.ground import band, is_among, sheet
from modvr.render.mesh import SIGNS, Mesh, lifted, merge, quads
from modvr.render.relief import Relief
from modvr.render.room import HORIZON_M, SLAB_M, WALL_THICKNESS_M, corners, cutaway_heights
from modvr.render.stage import Stage
from modvr.replay.palette import SKIRTING, WALL, WALL_TOP, Palette, rgb

SLAB_STEP_M = 0.3
SKIRTING_M = 0.1
RAIL_M = (0.9, 0.95)
CORNICE_M = 0.09
PANEL_M = 1.2
SEAM_M = 0.02
LAMP_SPACING_M = 2.4
LAMP_HALVES_M = np.array([0.55, 0.28])
MOST_LAMPS_IN_A_ROW = 20
PLASTER = "#e9e6df"


class WallsLayer(RoomLayer):
    def update(self, stage: Stage) -> None:
        room = stage.trial.room
        relief = stage.relief
        among = is_among(stage)
        if room.scene:
            return
        if room.fitted:
            if among:
                self.keep("walls", room, lambda: _sky(room))
        elif among:
            self.keep("walls", room, lambda: _interior(room))
        else:
            ahead = np.add(stage.shot.forward, stage.shot.up)
            orbit = (math.degrees(bearing(ahead[:2])), math.degrees(math.asin(-stage.shot.forward[2])))
            depth = SLAB_M + (_depth_at_walls(room, relief) if relief else 0)
            self.keep("walls", (room, orbit, depth), lambda: _cutaway(room, orbit, depth, stage.palette))
        if relief and not room.fitted:
            self.keep("rim", relief, lambda: _rim(room, relief))


def _course(room: Room, low: Floats | float, high: Floats | float, colour: str, dimmed: float = 1.0) -> Mesh:
    """The inside of the walls between two heights. Each has its own tone, and may be dimmer at its foot."""
    at = corners(room)
    facing_deg = np.degrees(bearing(outlines.outward_normals(at)))
    by_wall = np.interp(facing_deg, (-90, 0, 90, 180), (0.9, 0.96, 1.02, 0.94), period=360)
    tones = by_wall[:, None, None] * np.array([dimmed, 1, 1, dimmed])[:, None]
    return quads(band(lifted(at, low), lifted(at, high)), rgb(colour) * tones)


def _cutaway(room: Room, orbit: tuple[float, float], depth: float, palette: Palette) -> Mesh | None:
    """Walls with a thickness, on a slab. Those that would hide the floor are cut down."""
    heights = cutaway_heights(room, *orbit)
    skirting = np.minimum(heights, SKIRTING_M)
    outer = corners(room, WALL_THICKNESS_M)
    return merge(
        [
            _course(room, 0, skirting, SKIRTING),
            _course(room, skirting, heights, WALL, dimmed=0.92),
            quads(band(lifted(corners(room), heights), lifted(outer, heights)), rgb(palette.wall_top)),
            quads(band(lifted(outer, heights), lifted(outer, -depth)), rgb(SKIRTING)),
        ]
    )


@lru_cache(maxsize=4)
def _edge(room: Room) -> Floats:
    """Places close together along the foot of the walls."""
    at = corners(room, -0.002)
    sides = np.stack([at, np.roll(at, -1, axis=0)], axis=1)
    return np.vstack([resample(ends, max(room.size) / 200) for ends in sides])


def _depth_at_walls(room: Room, relief: Relief) -> float:
    """In coarse steps, so that the slab keeps still while the relief changes."""
    return SLAB_STEP_M * math.ceil(max(-float(relief.height_at(_edge(room)).min()), 0.01) / SLAB_STEP_M)


def _rim(room: Room, relief: Relief) -> Mesh | None:
    """It joins a relief's edge to the level of the floor, so that no crack shows along the walls."""
    edge = _edge(room)
    rim = quads(band(lifted(edge, relief.height_at(edge) - 0.004), lifted(edge, 0)), 0.94 * rgb(SKIRTING))
    return merge([rim, rim.inside_out()])


def _interior(room: Room) -> Mesh | None:
    """Walls and a ceiling that show only from inside, so they never hide a walker."""
    top = room.wall_height
    return merge(
        [
            _course(room, 0, SKIRTING_M, SKIRTING),
            _course(room, SKIRTING_M, RAIL_M[0], WALL, dimmed=0.88),
            _course(room, *RAIL_M, WALL_TOP, dimmed=0.8),
            _course(room, top - CORNICE_M, RAIL_M[1], PLASTER, dimmed=0.92).inside_out(),
            _course(room, top - CORNICE_M, top, WALL_TOP, dimmed=0.86),
            quads(band(lifted(corners(room), 0), lifted(corners(room, WALL_THICKNESS_M), 0)), rgb(SKIRTING)),
            _seams(room),
            sheet(room, top, 0.84 * rgb(WALL_TOP)).inside_out(),
            _lamps(room),
        ]
    )


def _seams(room: Room) -> Mesh | None:
    """Between panels. They give a bare wall the optic flow that shows a turn."""
    seams = []
    inner = corners(room, -0.004)
    for start, end in zip(inner, np.roll(inner, -1, axis=0), strict=True):
        places = np.linspace(start, end, round(float(length(end - start)) / PANEL_M) + 1)[1:-1]
        across = (end - start) * SEAM_M / length(end - start)
        strips = places[:, None] + np.array([[0], [0], [1], [1]]) * across
        for low, high, colour in (
            (SKIRTING_M, RAIL_M[0], WALL),
            (RAIL_M[1], room.wall_height - CORNICE_M, PLASTER),
        ):
            seams.append(quads(lifted(strips, np.array([low, high, high, low])), 0.8 * rgb(colour)))
    return merge(seams)


def _lamps(room: Room) -> Mesh | None:
    counts = np.round(np.divide(room.size, LAMP_SPACING_M)).clip(1, MOST_LAMPS_IN_A_ROW)
    shares = np.stack(np.meshgrid(*((np.arange(count) + 0.5) / count for count in counts)), axis=-1)
    centres = room.bounds[0] + shares.reshape(-1, 1, 2) * room.size
    centres = centres[room.contains(centres + SIGNS * (LAMP_HALVES_M + 0.1)).all(axis=1)]
    return merge(
        quads(lifted(centres + SIGNS * (LAMP_HALVES_M + edge), room.wall_height - drop), colour).inside_out()
        for edge, drop, colour in ((0.04, 0.01, 0.7 * rgb(WALL_TOP)), (0, 0.02, np.array([255, 253, 240])))
    )


def _sky(room: Room) -> Mesh | None:
    """For a camera that looks along open ground."""
    far = corners(room, HORIZON_M)
    colours = np.array([rgb(WALL_TOP), rgb(WALL), rgb(WALL), rgb(WALL_TOP)])
    sides = quads(band(lifted(far, -1), lifted(far, HORIZON_M / 4)), 0.97 * colours)
    return merge([sides, quads(lifted(far[None, ::-1], HORIZON_M / 4), 0.97 * rgb(WALL))])
