"""Objects of any kind, and the stalks that tie those that float to their places on the floor."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import length
from modvr.core.kinds import Shape
from modvr.core.room import Room
from modvr.render import figure
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, capsules, copies, cube, cylinder, lifted, merge, sphere, turned
from modvr.render.placed import Placed
from modvr.render.stage import Detail, Group, Stage
from modvr.replay.palette import FLOOR, Palette, rgb

GLOSS = 0.5
GHOST_OPACITY = 0.35
GHOST_SCALE = 0.8
MANY = 40
"""So many objects of one shape, or more, are drawn with half as many sides."""
CROWDED = 20
"""In a room that so many people pass through, they are drawn in detail only close up."""
INSIDE_A_PERSON_M = 0.3
STALK_RADIUS_M = 0.01
REACHES = {Shape.SPHERE: [0, 0, 0], Shape.CYLINDER: [0, 0, 2], Shape.BOX: [0, 1, 2]}
"""Which of an object's half-extents says how far its shape reaches along each axis."""


class ObjectsLayer(RoomLayer):
    """In a shared room, an object that only some of the walkers have taken is left as a ghost."""

    def update(self, stage: Stage) -> None:
        for group in stage.groups:
            self._show_group(stage, group)

    def _show_group(self, stage: Stage, group: Group) -> None:
        room = stage.room
        stood_on = None if room.floating.all() else stage.relief
        round_the_eye = _round_the_eye(stage)

        def seen_by(walkers: Callable[..., Mask]) -> Mask:
            return walkers(stage.present, axis=0) & group.objects & ~room.in_scene

        def built(chosen: Mask, opacity: float = 1.0, scale: float = 1.0) -> Mesh | None:
            colours = kind_colours(room, stage.palette)
            return bodies(stage.placed, chosen, colours, stage.detail, opacity, scale)

        def solid() -> Mesh | None:
            chosen = seen_by(np.all) & ~round_the_eye
            key = (room, stage.palette, group.t, chosen.tobytes(), stage.detail, stood_on)
            return stage.shared(group.name, key, lambda: built(chosen))

        state = (group.state, stage.detail, stood_on)
        self.keep(group.name, (state, round_the_eye.tobytes()), solid)
        if not stage.inside:
            self.keep((group.name, "stalks"), (state, stage.relief), lambda: _stalks(stage, seen_by(np.any)))
        if len(stage.owners) > 1:
            self.keep(
                (group.name, "ghosts"),
                state,
                lambda: built(seen_by(np.any) & ~seen_by(np.all), GHOST_OPACITY, GHOST_SCALE),
            )


@lru_cache(maxsize=8)
def kind_colours(room: Room, palette: Palette) -> Floats:
    """By object, with an axis for its points."""
    return room.by_kind([rgb(palette.shown(kind.colour)) for kind in room.kinds])[:, None]


def bodies(
    placed: Placed,
    chosen: Mask,
    colours: Floats,
    detail: Detail,
    opacity: float = 1.0,
    scale: float = 1.0,
    swell_m: float = 0.0,
) -> Mesh | None:
    """People are matt and wear no headset, so that the walkers stand out."""
    room = placed.room
    parts = []
    for shape in Shape:
        rows = np.flatnonzero(chosen & room.of_shape(shape))
        if not len(rows):
            continue
        halves = scale * room.half_extents[rows]
        if shape is Shape.PERSON:
            stance = figure.Stance(
                feet=placed.centres[rows] - room.half_extents[rows] * [0, 0, 1],
                head_height_m=2 * halves[:, 2] - figure.CROWN_M,
                heading=placed.headings[rows],
                travelled_m=placed.travelled_m[rows],
                stride=figure.stride_at(placed.speeds_m_s[rows]),
            )
            plain = detail is not Detail.CLOSE and room.of_shape(shape).sum() >= CROWDED
            sides = (Detail.TINY if plain else detail).limb_sides - 2
            crowd = figure.people(stance, colours[rows, 0], opacity, sides, swell_m)
            parts.append(replace(crowd, owners=rows[crowd.owners]))
        else:
            solid = _solid(shape, detail.sphere_sides // (1 if len(rows) < MANY else 2))
            halves = halves[:, REACHES[shape]] + swell_m
            axes = turned(np.eye(3), placed.headings[rows])
            gloss = 0 if room.moving[rows].any() else GLOSS
            made = copies(solid, placed.centres[rows], halves, axes, colours[rows], opacity, gloss)
            parts.append(made.owned_by(rows))
    return merge(parts)


def _solid(shape: Shape, sides: int) -> Mesh:
    if shape is Shape.BOX:
        return cube(bevelled=sides >= Detail.CLOSE.sphere_sides)
    return sphere(sides) if shape is Shape.SPHERE else cylinder(sides)


def _round_the_eye(stage: Stage) -> Mask:
    """The people whom a first-person camera is inside."""
    if not stage.inside:
        return np.zeros(len(stage.room.objects), dtype=bool)
    away = length(stage.placed.centres[:, :2] - stage.lead.pose.head[:2])
    return stage.room.of_shape(Shape.PERSON) & (away < INSIDE_A_PERSON_M)


def _stalks(stage: Stage, present: Mask) -> Mesh | None:
    floating = present & ~stage.placed.grounded
    if not floating.any():
        return None
    tops = stage.placed.centres[floating]
    feet = lifted(tops[:, :2], stage.relief.height_at(tops[:, :2]) if stage.relief else 0)
    colours = (kind_colours(stage.room, stage.palette)[floating] + rgb(FLOOR)) / 2
    rods = capsules(feet, tops, np.full((len(tops), 2), STALK_RADIUS_M), colours, sides=4)
    return replace(rods, normals=None)
