"""What an editing tool can take hold of, besides the objects."""

import numpy as np

from modvr.core.arrays import Floats
from modvr.render.layers.base import RoomLayer
from modvr.render.mesh import Mesh, rings
from modvr.render.room import Level
from modvr.render.stage import Stage
from modvr.replay.palette import SHADOW, rgb
from modvr.replay.view import Layer

WAYPOINT_RADIUS_M = 0.05
WAYPOINT_REACH_M = 0.13
START_RADIUS_M = 0.24
START_WIDTH_M = 0.05
PEAK_M = 0.004


class WaypointsLayer(RoomLayer):
    holds = "waypoint"

    def is_on(self, stage: Stage) -> bool:
        return Layer.WAYPOINTS in stage.view.layers or (stage.handles and len(stage.starts) > 0)

    def update(self, stage: Stage) -> None:
        radii = np.array([0, WAYPOINT_RADIUS_M, WAYPOINT_RADIUS_M, WAYPOINT_REACH_M])
        self.lay("dots", None, lambda: _handles(stage.room.waypoints, radii, [1, 1, 0, 0], rgb(SHADOW)))


class StartLayer(RoomLayer):
    """A ring round the agent's start. It is no part of a `View`, so it is never in a slide or a video."""

    holds = "start"

    def is_on(self, stage: Stage) -> bool:
        return stage.handles

    def update(self, stage: Stage) -> None:
        radii = START_RADIUS_M - np.array([START_RADIUS_M, START_WIDTH_M, START_WIDTH_M, 0])
        colour = 0.8 * rgb(stage.palette.walker("agent"))
        self.lay("ring", stage.starts.tobytes(), lambda: _handles(stage.starts, radii, [0, 0, 1, 1], colour))


def _handles(places: Floats, radii: Floats, opacities: list[int], colour: Floats) -> Mesh:
    """Their clear parts can be picked too. Each is a very low cone, so that the nearer of two is picked."""
    heights = Level.HANDLE.height + PEAK_M * (1 - radii / radii[-1])
    return rings(places, radii, heights, colour, np.array(opacities)).owned_by(np.arange(len(places)))
