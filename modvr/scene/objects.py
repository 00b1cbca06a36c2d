"""Targets and obstacles, their shadows, and what shows when one is touched."""

from collections.abc import Sequence

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import direction
from modvr.core.palette import SHADOW, Palette, rgb
from modvr.core.room import Room
from modvr.replay.walkers import WalkerFrame
from modvr.scene.mesh import Mesh, balls, boxes, capsules, lifted, merge, rings
from modvr.scene.room import FloorLayer

CUE_S = 0.7
SPARKS = 10


def _colours(room: Room, chosen: Mask, palette: Palette) -> Floats:
    return np.where(room.is_target[chosen, None, None], rgb(palette.target), rgb(palette.obstacle))


def bodies(
    room: Room,
    chosen: Mask,
    palette: Palette,
    opacity: float = 1.0,
    scale: float = 1.0,
    *,
    close: bool = False,
) -> Mesh | None:
    targets, obstacles = chosen & room.is_target, chosen & ~room.is_target
    centres, halves, sides = (
        room.centres,
        scale * room.half_sizes,
        (48 if close else 24) if targets.sum() < 40 else 12,
    )
    return merge(
        [
            balls(centres[targets], halves[targets], rgb(palette.target), opacity, sides=sides),
            boxes(centres[obstacles], scale * room.half_extents[obstacles], rgb(palette.obstacle), opacity),
        ]
    )


def _footprints(
    room: Room,
    chosen: Mask,
    radii: list[float],
    opacities: list[float],
    floor_layer: FloorLayer,
    palette: Palette,
    shadow: float,
) -> Mesh | None:
    """Round marks under targets and square ones under obstacles. `radii` are in object sizes."""
    kinds = ((room.is_target, palette.target, False), (~room.is_target, palette.obstacle, True))
    narrowest = room.half_extents[:, :2].min(axis=1)
    longer = room.half_extents[:, :2] - narrowest[:, None]
    return merge(
        rings(
            room.objects[chosen & kind, :2],
            np.outer(narrowest[chosen & kind], radii),
            floor_layer.height,
            (1 - shadow) * rgb(colour) + shadow * rgb(SHADOW),
            np.array(opacities),
            square=square,
            stretched=longer[chosen & kind],
        )
        for kind, colour, square in kinds
    )


def shadows(room: Room, present: Mask, touched: Mask, palette: Palette) -> Mesh | None:
    """A shadow and a plumb line under each object, and an outline where one was touched."""
    tops = room.centres[present]
    radii = np.full((len(tops), 2), 0.009)
    return merge(
        [
            _footprints(
                room, present, [0, 0.8, 1.25], [0.34, 0.28, 0], FloorLayer.SHADOW, palette, shadow=0.72
            ),
            _footprints(room, touched, [0.85, 1.05], [0.75, 0.75], FloorLayer.MARK, palette, shadow=0),
            capsules(
                lifted(tops[:, :2], 0), tops, radii, _colours(room, present, palette) * 0.75, 0.5, sides=4
            ),
        ]
    )


def claims(room: Room, walkers: Sequence[WalkerFrame], palette: Palette) -> Mesh | None:
    """In a shared room, each walker's part of a disc under the objects that it touched."""
    return merge(
        rings(
            room.objects[walker.touched, :2],
            np.array([0, 0.085]),
            FloorLayer.CLAIM.height,
            rgb(palette.walker(walker.role)) * 0.85,
            np.ones(2),
            turn=(i / len(walkers), (i + 1) / len(walkers)),
        )
        for i, walker in enumerate(walkers)
    )


def cues(walker: WalkerFrame, palette: Palette) -> Mesh | None:
    """An object that was just touched bursts into sparks, over a ripple on the floor."""
    room = walker.room
    fresh = (walker.gone_for >= 0) & (walker.gone_for < CUE_S)
    if not fresh.any():
        return None
    age = walker.gone_for[fresh, None] / CUE_S
    spread, colours, centres = 1 - (1 - age) ** 3, _colours(room, fresh, palette), room.centres[fresh]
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
