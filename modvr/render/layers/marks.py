"""What objects and walkers leave on the floor: soft shadows, and the footprints within which they touch."""

from dataclasses import replace
from functools import partial

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.contact import OVERHEAD_M, footprints
from modvr.core.geometry import direction
from modvr.core.kinds import Shape
from modvr.core.protocol import STANDARD_PROTOCOL, Protocol
from modvr.render import figure
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.objects import kind_colours
from modvr.render.mesh import Mesh, flat_rods, merge, rings
from modvr.render.placed import Placed
from modvr.render.room import Level
from modvr.render.stage import Group, Stage
from modvr.replay.palette import SHADOW, rgb
from modvr.replay.walkers import WalkerFrame

SLANT = np.array([0.2, 0.22])
"""How far a shadow falls for each metre of height. A floating object's falls straight down, on its place."""
PENUMBRA_M = 0.09
CASTING = [
    number
    for number, bone in enumerate(figure.BONES)
    if bone not in (figure.NECK, figure.FOOT, figure.FOREARM)
]
"""The bones that cast a shadow."""
CASTING_RADII_M = np.array([max(figure.BONES[number].radii_m) for number in CASTING])
ONTO_THE_FLOOR = np.vstack([np.eye(2), SLANT])
EDGE_M = 0.018
TOUCHED_EDGE_M = 0.034
CLAIM_RADIUS_M = 0.065


class ShadowsLayer(RoomLayer):
    def update(self, stage: Stage) -> None:
        for group in stage.groups:
            self._show_group(stage, group)
        self.show("walkers", stage.laid(merge(map(_figure_shadow, stage.walkers))))

    def _show_group(self, stage: Stage, group: Group) -> None:
        def shadows() -> Mesh | None:
            present = stage.present.any(axis=0) & group.objects
            key = (stage.room, group.t, present.tobytes())
            return stage.shared((group.name, "shadows"), key, lambda: _shadows(stage.placed, present))

        self.lay(group.name, group.state, shadows)


class FootprintsLayer(RoomLayer):
    """A route that enters a footprint has touched its object. One that was touched is filled in.

    An object that stands on the floor shows its own place, and has a footprint only once it is touched.
    So does any object over a relief, on whose steep hills an outline would be a zigzag.
    """

    def update(self, stage: Stage) -> None:
        setting = (_protocol(stage), stage.surfaces is None)
        for group in stage.groups if stage.relief is None else ():
            self.lay(group.name, (group.state, setting), partial(_awaited, stage, group))
        state = (stage.roles, stage.touched.tobytes())
        self.lay("touched", (state, setting, stage.replay), lambda: _touched(stage))


def marks(
    placed: Placed,
    chosen: Mask,
    halves: Floats,
    is_round: Mask,
    outsets: Floats,
    opacities: Floats,
    level: Level,
    colours: Floats,
    *,
    sides: int = 24,
    squareness: float = np.inf,
) -> Mesh | None:
    """A round or a square mark under each chosen object. The arrays have a row for every object.

    `halves` are a mark's half-widths, and its bands lie `outsets` beyond those; -inf is its middle.
    """
    narrowest = np.where(is_round, halves[:, 0], halves.min(axis=1))[:, None]
    radii = (narrowest + outsets).clip(min=0)
    headings = placed.headings * placed.room.of_shape(Shape.BOX)
    return merge(
        rings(
            placed.centres[rows, :2],
            radii[rows],
            level.height,
            colours[rows],
            np.broadcast_to(opacities, radii.shape)[rows],
            sides=8 if not rounded and squareness == np.inf else sides,
            squareness=2 if rounded else squareness,
            stretched=None if rounded else (halves - narrowest)[rows],
            headings=headings[rows],
        ).owned_by(rows)
        for rounded in (True, False)
        if len(rows := np.flatnonzero(chosen & (is_round == rounded)))
    )


def _protocol(stage: Stage) -> Protocol:
    walk = stage.replay.walk
    return walk.protocol if walk else STANDARD_PROTOCOL


def _footprints(stage: Stage, placed: Placed, chosen: Mask, edge_m: float, fill: float) -> Mesh | None:
    """The outer side of each one's edge is exactly where contact begins.

    On a value map, which has the objects' own colours, the edge is lined with white.
    """
    if not chosen.any():
        return None
    shapes = footprints(stage.room, _protocol(stage))
    colours = kind_colours(stage.room, stage.palette)

    def band(inner_m: float, outer_m: float, colours: Floats, opacity: float) -> Mesh | None:
        outsets = -np.array([inner_m, outer_m])
        opacities = np.full(2, opacity)
        return marks(
            placed, chosen, shapes.half_widths, shapes.is_round, outsets, opacities, Level.FOOTPRINT, colours
        )

    filling = band(np.inf, edge_m, colours, fill) if fill else None
    lining = band(edge_m + EDGE_M, edge_m, np.full_like(colours, 255), 0.85) if stage.surfaces else None
    mesh = merge([filling, lining, band(edge_m, 0, colours, 0.9)])
    return mesh and replace(mesh, owners=None)


def _awaited(stage: Stage, group: Group) -> Mesh | None:
    room = stage.room
    within_reach = room.centres[:, 2] - room.half_extents[:, 2] <= OVERHEAD_M
    untouched = stage.present.any(axis=0) & ~stage.touched.any(axis=0) & group.objects
    return _footprints(stage, stage.placed, untouched & within_reach & ~stage.placed.grounded, EDGE_M, 0.0)


def _touched(stage: Stage) -> Mesh | None:
    """An object that moves is marked where each walker met it. In a shared room, dots say who did."""
    moving = stage.room.moving
    parts = [_footprints(stage, stage.placed, stage.touched.any(axis=0) & ~moving, TOUCHED_EDGE_M, 0.42)]
    for number, owner in enumerate(stage.owners):
        then = Placed.when_touched(owner)
        parts.append(_footprints(stage, then, owner.touched & moving, TOUCHED_EDGE_M, 0.42))
        if len(stage.owners) > 1:
            aside = 1.2 * CLAIM_RADIUS_M * direction(2 * np.pi * number / len(stage.owners))
            places = then.centres[owner.touched, :2] + aside
            for radius, colour in (
                (CLAIM_RADIUS_M, "#ffffff"),
                (0.8 * CLAIM_RADIUS_M, stage.palette.walker(owner.role)),
            ):
                parts.append(rings(places, np.array([0, radius]), Level.MARK.height, rgb(colour), np.ones(2)))
    return merge(parts)


def _shadows(placed: Placed, present: Mask) -> Mesh | None:
    room = placed.room
    halves = room.half_extents
    # That of an object that stands on the floor is wider, or none of it would be seen.
    outsets = (np.array([-np.inf, -0.6, 0.25, 1]) + 0.6 * placed.grounded[:, None]) * PENUMBRA_M
    opacities = np.array([0.26, 0.23, 0.09, 0])
    colours = np.broadcast_to(rgb(SHADOW), (len(halves), 1, 3))
    is_round = ~room.of_shape(Shape.BOX)
    beneath = marks(
        placed,
        present,
        halves[:, :2],
        is_round,
        outsets,
        opacities,
        Level.SHADOW,
        colours,
        sides=12,
        squareness=5,
    )
    rows = np.flatnonzero(present & placed.grounded)
    if not len(rows):
        return beneath
    feet = placed.centres[rows, :2]
    cast = _streaks(feet, feet + 2 * halves[rows, 2:] * SLANT, halves[rows, :2].min(axis=1), 0.2)
    return merge([beneath, cast.owned_by(rows)])


def _figure_shadow(walker: WalkerFrame) -> Mesh:
    """Each limb casts its own, so the shadow walks too."""
    ends = figure.skeleton(walker.pose)[CASTING, 3:] @ ONTO_THE_FLOOR
    return _streaks(ends[:, 0], ends[:, 1], CASTING_RADII_M, 0.17)


def _streaks(starts: Floats, ends: Floats, radii: Floats, opacity: float) -> Mesh:
    """The soft shadows of some rods."""
    bands = radii[:, None] * [0, 0.4, 1] + [0, 0, 0.7 * PENUMBRA_M]
    opacities = np.array([opacity, 0.85 * opacity, 0])
    return flat_rods(starts, ends, bands, Level.SHADOW.height, rgb(SHADOW), opacities, sides=8)
