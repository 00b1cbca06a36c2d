"""What shows just after a contact."""

from dataclasses import replace

import numpy as np

from modvr.core.arrays import Floats, Mask
from modvr.core.geometry import direction
from modvr.core.kinds import Shape
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.marks import marks
from modvr.render.layers.objects import kind_colours
from modvr.render.mesh import Mesh, balls, lifted, merge
from modvr.render.placed import Placed
from modvr.render.room import Level
from modvr.render.stage import Stage
from modvr.replay.palette import LIT, Palette, rgb
from modvr.replay.walkers import WalkerFrame

CUE_S = 0.7
SPARKS = 10
SPARK_WAYS = np.vstack(
    [np.zeros(3), lifted(direction(np.arange(SPARKS) * 2 * np.pi / SPARKS), np.resize([0.5, -0.5], SPARKS))]
)


class CuesLayer(RoomLayer):
    """A ripple runs out over the floor, and an object that vanishes bursts into sparks."""

    def update(self, stage: Stage) -> None:
        ripples = []
        sparks = []
        for walker in stage.walkers:
            if (fresh := (walker.gone_for >= 0) & (walker.gone_for < CUE_S)).any():
                ages = (walker.gone_for[:, None] / CUE_S).clip(0, 1)
                ripples.append(_ripples(walker, fresh, ages, stage.palette))
                sparks.append(_sparks(walker, fresh & walker.room.vanishes, ages, stage))
        self.show("ripples", stage.laid(merge(ripples)))
        self.show("sparks", merge(sparks))


def _spread(ages: Floats) -> Floats:
    return 1 - (1 - ages) ** 3


def _ripples(walker: WalkerFrame, fresh: Mask, ages: Floats, palette: Palette) -> Mesh | None:
    """Round an object that stays, it goes with it, and is red if the object repels and else yellow."""
    room = walker.room
    gone = room.vanishes[:, None]
    now = Placed.at(room, walker.t)
    placed = replace(now, centres=np.where(gone, Placed.when_touched(walker).centres, now.centres))
    signs = room.by_kind([rgb(palette.obstacle if kind.sign < 0 else LIT) for kind in room.kinds])
    mesh = marks(
        placed,
        fresh,
        room.half_extents[:, :2],
        ~room.of_shape(Shape.BOX),
        0.14 + 0.45 * _spread(ages) + np.array([-0.09, 0, 0.015]),
        (1 - ages) * np.array([0, 0.8, 0]),
        Level.MARK,
        np.where(gone[..., None], kind_colours(room, palette), signs[:, None]),
        sides=40,
        squareness=4,
    )
    return mesh and replace(mesh, owners=None)


def _sparks(walker: WalkerFrame, fresh: Mask, ages: Floats, stage: Stage) -> Mesh | None:
    """The first ball of each burst is what is left of the object."""
    ages = ages[fresh]
    spread = _spread(ages)
    centres = Placed.when_touched(walker).centres[fresh, None] + (0.2 + 0.4 * spread)[..., None] * SPARK_WAYS
    radii = np.hstack([0.15 * (1 - spread) ** 2, np.tile(0.04 * (1 - ages), SPARKS)])
    colours = kind_colours(walker.room, stage.palette)[fresh].repeat(SPARKS + 1, axis=0)
    return balls(centres.reshape(-1, 3), radii.ravel(), colours, sides=stage.detail.sphere_sides - 8)
