"""A decision on the floor, as a dial round the walker."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.render import rose
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, lifted, merge, rings, strokes
from modvr.render.room import Level
from modvr.render.rose import RADIUS_M
from modvr.render.stage import Stage
from modvr.replay.decision import Decision
from modvr.replay.palette import SHADOW, rgb
from modvr.replay.view import Layer

EDGE_M = 0.014
PETAL_FACES = np.array([(i, i + 1, 6 - i) for i in range(3)] + [(i, 6 - i, 7 - i) for i in range(3)])
WHITE = np.full(3, 255.0)


class DialLayer(RoomLayer):
    """A pale face under the rose, so that it reads on a floor of any colour. Footprints lie over it."""

    switch = Layer.DECISION

    def update(self, stage: Stage) -> None:
        deciding = (one for one in stage.walkers if stage.replay.decision(stage.frame, one.role))
        self.show("dials", stage.laid(merge(_dial(walker.pose.head[:2]) for walker in deciding)))


class RoseLayer(RoomLayer):
    """Its petals begin outside the walker's feet, and have dark edges."""

    switch = Layer.DECISION

    def update(self, stage: Stage) -> None:
        roses = []
        for walker in stage.walkers:
            decision = stage.replay.decision(stage.frame, walker.role)
            if decision and (model := stage.replay.model_of(walker.role)):
                colours = (rgb(stage.palette.walker(role)) for role in (model.role, walker.role))
                roses.append(_rose(decision, walker.pose.head[:2], *colours))
        self.show("roses", stage.laid(merge(roses)))


def _dial(feet: Floats) -> Mesh | None:
    def band(radii: Floats, colour: Floats, opacity: float) -> Mesh:
        opacities = np.full(len(radii), opacity)
        return rings(feet[None], radii, Level.DIAL.height, colour, opacities, sides=48)

    face = band(RADIUS_M * np.linspace(rose.HUB, 1, 8), WHITE, 0.55)
    return merge(
        [face, *(band(RADIUS_M * at + np.array([-EDGE_M, 0]), rgb(SHADOW), 0.45) for at in (rose.HUB, 1))]
    )


def _rose(decision: Decision, feet: Floats, model: Floats, person: Floats) -> Mesh | None:
    """The waypoints in view, the petals, the model's choice, and the person's step with the angle to it."""
    height = Level.ROSE.height

    def line(starts: Floats, ends: Floats, width: float) -> Mesh:
        return strokes(feet + RADIUS_M * starts, feet + RADIUS_M * ends, width, height, rgb(SHADOW))

    def edged(outlines: Floats, faces: Floats, colour: Floats, opacity: float = 1.0) -> list[Mesh]:
        filled = Mesh.of(lifted(feet + RADIUS_M * outlines, height), faces.astype(int), colour, opacity)
        return [filled, line(outlines.reshape(-1, 2), np.roll(outlines, -1, axis=1).reshape(-1, 2), EDGE_M)]

    parts = [
        rings(decision.in_view, np.array([0, 0.075]), height, 0.6 * model, np.ones(2), sides=16),
        *edged(rose.petals(decision), PETAL_FACES, (model + WHITE) / 2, 0.9),
        *edged(rose.arrow(decision.heading)[None], rose.ARROW_FACES, 0.75 * model),
    ]
    if decision.real is not None:
        arc = rose.ARC_AT * direction(rose.arc(decision))
        parts.append(line(arc[:-1], arc[1:], 2 * EDGE_M))
        parts += edged(rose.arrow(decision.real)[None], rose.ARROW_FACES, person)
    return merge(parts)
