"""Objects of any kind, their shadows, and what shows when one is looked at or touched."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import direction
from modvr.core.kinds import Shape
from modvr.core.room import Room
from modvr.render import figure
from modvr.render.mesh import Mesh, balls, boxes, capsules, cylinders, lifted, merge, rings
from modvr.render.placed import Placed
from modvr.render.room import FloorLayer
from modvr.replay.palette import LIT, SHADOW, Palette, rgb
from modvr.replay.walkers import WalkerFrame

CUE_S = 0.7
SPARKS = 10
GLOW_M = 0.06
MANY = 40
"""So many round objects, or more, are drawn with few sides."""
BEYOND_SIDES_M = np.array([0.08, 0.14])
"""The outline of a touched object that stays lies this far outside it, where it is not hidden."""


class Detail(Enum):
    """How near the camera comes, as the number of sides of a sphere and of a person's limb."""

    FAR = (24, 6)
    NEAR = (24, 8)
    CLOSE = (48, 12)

    def __init__(self, sphere_sides: int, limb_sides: int) -> None:
        self.sphere_sides = sphere_sides
        self.limb_sides = limb_sides


def _colours(room: Room, chosen: Mask, palette: Palette) -> Floats:
    """With an axis for each object's points."""
    return room.by_kind([rgb(palette.shown(kind.colour)) for kind in room.kinds])[chosen, None]


def bodies(
    placed: Placed,
    chosen: Mask,
    palette: Palette,
    opacity: float = 1.0,
    scale: float = 1.0,
    *,
    detail: Detail = Detail.FAR,
) -> Mesh | None:
    room = placed.room
    parts: list[Mesh | None] = []
    for shape in Shape:
        if not (own := chosen & room.of_shape(shape)).any():
            continue
        colours = _colours(room, own, palette)
        halves = scale * room.half_extents[own]
        if shape is Shape.PERSON:
            stance = _stance(placed, own, scale)
            parts.append(figure.bystanders(stance, colours[:, 0], opacity, detail.limb_sides))
        else:
            sides = detail.sphere_sides if own.sum() < MANY else 12
            parts.append(_solids(shape, placed, own, halves, colours, opacity, sides))
    return merge(parts)


def _stance(placed: Placed, chosen: Mask, scale: float = 1.0) -> figure.Stance:
    halves = placed.room.half_extents[chosen]
    return figure.Stance(
        feet=placed.centres[chosen] - halves * [0, 0, 1],
        head_height_m=2 * scale * halves[:, 2] - figure.CROWN_M,
        heading=placed.headings[chosen],
        travelled_m=placed.travelled_m[chosen],
        stride=figure.stride_at(placed.speeds_m_s[chosen]),
    )


def _solids(
    shape: Shape, placed: Placed, chosen: Mask, halves: Floats, colours: Floats, opacity: float, sides: int
) -> Mesh:
    centres = placed.centres[chosen]
    if shape is Shape.SPHERE:
        return balls(centres, halves[:, 0], colours, opacity, sides=sides)
    if shape is Shape.BOX:
        return boxes(centres, halves, placed.headings[chosen], colours, opacity)
    return cylinders(centres, halves, colours, opacity, sides=sides)


def halo(placed: Placed, index: int) -> Mesh | None:
    """A glow round an object. Only its far side is drawn, so the object keeps its colour."""
    room = placed.room
    chosen = np.arange(len(room.objects)) == index
    halves = room.half_extents[chosen]
    shape = room.kinds[room.kind_of[index]].shape
    if shape is Shape.PERSON:
        shell = figure.bystanders(_stance(placed, chosen), rgb(LIT)[None], 1, 12, swell_m=GLOW_M * 2 / 3)
    else:
        shell = _solids(shape, placed, chosen, halves + np.minimum(0.4 * halves, GLOW_M), rgb(LIT), 1, 24)
    return shell and Mesh.of(shell.points[None], shell.faces[:, ::-1], rgb(LIT))


def _narrowest(room: Room) -> Floats:
    """Half of each object's width along the floor, as a column."""
    halves = room.half_extents
    return np.where(room.of_shape(Shape.BOX), halves[:, :2].min(axis=1), halves[:, 0])[:, None]


def _footprints(
    placed: Placed, chosen: Mask, radii: Floats, opacities: Floats, height: float, colours: Floats
) -> Mesh | None:
    """Square marks under boxes and round ones under the rest. The arrays have a row for every object."""
    room = placed.room
    is_box = room.of_shape(Shape.BOX)
    longer = np.where(is_box[:, None], room.half_extents[:, :2] - _narrowest(room), 0)
    return merge(
        rings(
            placed.centres[own, :2],
            radii[own],
            height,
            colours[own],
            np.broadcast_to(opacities, radii.shape)[own],
            square=square,
            stretched=longer[own],
            headings=placed.headings[own] if square else None,
        )
        for square in (False, True)
        if (own := chosen & (is_box == square)).any()
    )


def _every_colour(room: Room, palette: Palette) -> Floats:
    return _colours(room, np.ones(len(room.objects), dtype=bool), palette)


def shadows(placed: Placed, present: Mask, palette: Palette) -> Mesh | None:
    """That of an object that stands on the floor is wider, or none of it would be seen."""
    if not present.any():
        return None
    narrowest = _narrowest(placed.room)
    radii = np.where(
        placed.grounded[:, None], narrowest * [0, 0.9, 1] + [0, 0, 0.16], narrowest * [0, 0.8, 1.25]
    )
    colours = 0.28 * _every_colour(placed.room, palette) + 0.72 * rgb(SHADOW)
    return _footprints(placed, present, radii, np.array([0.34, 0.28, 0]), FloorLayer.SHADOW.height, colours)


def outlines(placed: Placed, touched: Mask, palette: Palette) -> Mesh | None:
    """On the floor, where objects were touched."""
    if not touched.any():
        return None
    room = placed.room
    narrowest = _narrowest(room)
    radii = np.where(room.vanishes[:, None], narrowest * [0.85, 1.05], narrowest + BEYOND_SIDES_M)
    colours = _every_colour(room, palette)
    return _footprints(placed, touched, radii, np.array([0.75, 0.75]), FloorLayer.MARK.height, colours)


def plumb_lines(placed: Placed, present: Mask, palette: Palette) -> Mesh | None:
    """From each object that floats down to its shadow."""
    if not (floating := present & ~placed.grounded).any():
        return None
    tops = placed.centres[floating]
    colours = _colours(placed.room, floating, palette) * 0.75
    return capsules(lifted(tops[:, :2], 0), tops, np.full((len(tops), 2), 0.009), colours, 0.5, sides=4)


def claims(walkers: Sequence[WalkerFrame], palette: Palette) -> Mesh | None:
    """In a shared room, each walker's part of a disc under the objects that it touched."""
    return merge(
        rings(
            Placed.when_touched(walker).centres[walker.touched, :2],
            np.array([0, 0.085]),
            FloorLayer.CLAIM.height,
            rgb(palette.walker(walker.role)) * 0.85,
            np.ones(2),
            turn=(i / len(walkers), (i + 1) / len(walkers)),
        )
        for i, walker in enumerate(walkers)
    )


def cues(walker: WalkerFrame, palette: Palette) -> Mesh | None:
    """What shows just after a contact."""
    fresh = (walker.gone_for >= 0) & (walker.gone_for < CUE_S)
    if not fresh.any():
        return None
    vanishes = walker.room.vanishes
    return merge([_bursts(walker, fresh & vanishes, palette), _ripples(walker, fresh & ~vanishes, palette)])


def _ripples(walker: WalkerFrame, fresh: Mask, palette: Palette) -> Mesh | None:
    """Round each object that stays, and going with it: red if it repels, and yellow if it attracts."""
    room = walker.room
    age = (walker.gone_for[:, None] / CUE_S).clip(0, 1)
    radii = _narrowest(room) + 0.2 + 0.6 * (1 - (1 - age) ** 3) + np.array([-0.2, 0, 0.03])
    colours = room.by_kind([rgb(palette.obstacle if kind.sign < 0 else LIT) for kind in room.kinds])[:, None]
    opacities = (1 - age) * np.array([0, 0.9, 0])
    return _footprints(Placed.at(room, walker.t), fresh, radii, opacities, FloorLayer.MARK.height, colours)


def _bursts(walker: WalkerFrame, fresh: Mask, palette: Palette) -> Mesh | None:
    """An object that vanishes bursts into sparks, over a ripple on the floor."""
    if not fresh.any():
        return None
    age = walker.gone_for[fresh, None] / CUE_S
    spread = 1 - (1 - age) ** 3
    colours = _colours(walker.room, fresh, palette)
    centres = Placed.when_touched(walker).centres[fresh]
    ways = lifted(direction(np.arange(SPARKS) * 2 * np.pi / SPARKS), np.resize([0.5, -0.5], SPARKS))
    sparks = (centres[:, None] + (0.2 + 0.4 * spread)[..., None] * ways).reshape(-1, 3)
    ripple = 0.15 + 0.45 * spread + np.array([-0.12, 0, 0.02])
    return merge(
        [
            rings(
                centres[:, :2],
                ripple,
                FloorLayer.MARK.height,
                colours,
                (1 - age) * np.array([0, 0.9, 0]),
                sides=40,
            ),
            balls(sparks, np.repeat(0.04 * (1 - age), SPARKS), colours.repeat(SPARKS, axis=0), sides=8),
            balls(centres, 0.15 * (1 - spread[:, 0]) ** 2, colours, sides=16),
        ]
    )
