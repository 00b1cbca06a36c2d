"""A decision on the floor, at the walker's feet."""

import math

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import direction
from modvr.render.mesh import Mesh, lifted, merge, rings
from modvr.render.room import FloorLayer
from modvr.replay.decision import Decision
from modvr.replay.palette import SHADOW, rgb

RADIUS_M = 1.15
"""Of the likeliest action's petal."""
WIDEST_PETAL = math.radians(30)
ARROW = np.array(
    [(0.1, -0.016), (0.98, -0.016), (0.98, -0.07), (1.18, 0), (0.98, 0.07), (0.98, 0.016), (0.1, 0.016)]
)
"""Along +x, for a rose of radius 1."""
ARROW_FACES = np.array([(0, 1, 5), (0, 5, 6), (2, 3, 4)])
ARC_AT = 0.8


def petals(decision: Decision) -> Floats:
    """Each action's outline, anticlockwise from the centre. Its area is in proportion to its probability."""
    half = 0.46 * min(math.tau / len(decision.bearings), WIDEST_PETAL)
    radii = np.sqrt(decision.probabilities / decision.probabilities.max())
    rim = radii[:, None, None] * direction(decision.bearings[:, None] + np.linspace(-half, half, 4))
    return np.concatenate([np.zeros((len(rim), 1, 2)), rim], axis=1)


def arrow(bearing: float) -> Floats:
    return ARROW @ direction(bearing + np.array([0, math.pi / 2]))


def arc(decision: Decision) -> Floats:
    """The bearings from the model's choice round to the person's step."""
    return decision.heading + np.linspace(
        0, math.remainder((decision.real or 0) - decision.heading, math.tau), 17
    )


def rose(decision: Decision, feet: Floats, model: Floats, person: Floats) -> Mesh | None:
    """The petals, the model's choice, the person's step with the angle to it, and the waypoints in view."""

    def flat(
        outlines: Floats, faces: Floats, floor_layer: FloorLayer, colour: Floats, opacity: float = 1.0
    ) -> Mesh:
        return Mesh.of(
            lifted(feet + RADIUS_M * outlines, floor_layer.height), faces.astype(int), colour, opacity
        )

    fan = np.array([(0, i, i + 1) for i in range(1, 4)])
    parts = [
        rings(
            decision.in_view,
            np.array([0, 0.075]),
            FloorLayer.IN_VIEW.height,
            model * 0.6,
            np.ones(2),
            sides=16,
        ),
        flat(petals(decision), fan, FloorLayer.ROSE, model, 0.62),
        flat(arrow(decision.heading)[None], ARROW_FACES, FloorLayer.CHOICE, model * 0.5),
    ]
    if decision.real is not None:
        ends = np.sort(arc(decision)[[0, -1]]) / math.tau
        radii = RADIUS_M * (ARC_AT + np.array([-0.012, 0.012]))
        parts.append(
            rings(feet[None], radii, FloorLayer.ARC.height, rgb(SHADOW), np.ones(2), turn=(ends[0], ends[1]))
        )
        parts.append(flat(arrow(decision.real)[None], ARROW_FACES, FloorLayer.STEP, person * 0.9))
    return merge(parts)
