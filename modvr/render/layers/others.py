"""Other walks of the same room: everyone else's, and the model's many."""

from functools import lru_cache

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import length, resample
from modvr.core.track import Track
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.ground import floor_image
from modvr.render.mesh import Mesh, capsules, merge, ribbon, strokes
from modvr.render.people import task_colours
from modvr.render.relief import image_of_floor
from modvr.render.room import Level
from modvr.render.stage import Stage
from modvr.replay.motion import Pose
from modvr.replay.palette import SHADOW, rgb
from modvr.replay.view import Layer
from modvr.sim.agent import Cloud

ROUTE_WIDTH_M = 0.022
ROUTE_SPACING_M = 0.1
PALE = 0.6
CLOUD_PIXELS = 420
"""Along the floor's longer side."""
POINTS_A_PIXEL = 2


class RoutesLayer(RoomLayer):
    """Everyone else's route, coloured by their task."""

    switch = Layer.ROUTES

    def update(self, stage: Stage) -> None:
        crowd = stage.replay.crowd

        def routes() -> Mesh | None:
            colours = task_colours(crowd, stage.palette)
            lines = ((task, resample(route, ROUTE_SPACING_M)) for task, route in crowd.routes)
            return merge(
                strokes(line[:-1], line[1:], ROUTE_WIDTH_M, Level.OTHERS.height, rgb(colours[task]), 0.55)
                for task, line in lines
            )

        if stage.as_walked:
            self.lay("routes", crowd, routes)


class CrowdLayer(RoomLayer):
    """Everyone else at this time of their walk, as plain figures so that the walkers on show stand out."""

    switch = Layer.CROWD

    def update(self, stage: Stage) -> None:
        if stage.inside or not stage.as_walked:
            return
        crowd = stage.replay.crowd
        colours = task_colours(crowd, stage.palette)
        tokens = (
            stage.stood(_token(pose, (rgb(colours[task]) + PALE * 255) / (1 + PALE)), pose.head[:2])
            for task, pose in crowd.at(stage.frame.t)
        )
        self.show("tokens", merge(tokens))


class CloudLayer(RoomLayer):
    """The trajectory cloud of Fig. 4, and over it the person's whole route as a thin dark line."""

    switch = Layer.CLOUD

    def update(self, stage: Stage) -> None:
        if (runs := stage.replay.cloud(stage.frame, stage.modelled)) is None:
            return
        colour = stage.palette.walker("agent" if stage.modelled == "person" else stage.modelled)
        self.lay("cloud", runs, lambda: _cloud(runs, colour))
        if stage.room is stage.trial.room:
            self.lay("route", stage.trial, lambda: _whole_route(stage.trial.track))


def _token(pose: Pose, colour: Floats) -> Mesh:
    starts = np.array([[*pose.head[:2], 0.04], pose.head])
    ends = np.array([pose.head - np.array([0, 0, 0.22]), pose.head])
    return capsules(starts, ends, np.array([[0.025, 0.075], [0.07, 0.07]]), colour, gloss=0.25)


def _whole_route(track: Track) -> Mesh | None:
    return merge(
        ribbon(resample(route, 0.06), 0.03, Level.ROUTE.height, rgb(SHADOW)) for route in track.routes
    )


@lru_cache(maxsize=4)
def _cloud(runs: Cloud, colour: str) -> Mesh:
    """Many routes as one picture, darker where more of them pass."""
    room = runs.room
    routes = runs.routes.astype(np.float32)
    cell = max(room.size) / CLOUD_PIXELS
    columns, rows = np.rint(np.divide(room.size, cell)).astype(int)
    steps = np.diff(routes, axis=0)
    taken = steps.any(axis=-1)
    starts = (routes[:-1][taken] - room.bounds[0].astype(np.float32)) / cell
    steps = steps[taken] / cell
    lengths = length(steps)
    points = max(1, round(POINTS_A_PIXEL * float(lengths.max(initial=0))))
    along = (np.arange(points, dtype=np.float32) + 0.5) / points
    # What leaves the room falls in a margin, which is then cut off.
    x, y = (
        (starts[:, i, None] + steps[:, i, None] * along + 2).clip(0, n + 3).astype(np.int32)
        for i, n in enumerate((columns, rows))
    )
    counts = np.bincount(
        (y * (columns + 4) + x).ravel(), np.repeat(lengths / points, points), (rows + 4) * (columns + 4)
    )
    passes = counts.reshape(rows + 4, columns + 4)[1:-1, 1:-1].astype(np.float32)
    down = passes[:-2] + passes[1:-1] + passes[2:]
    blurred = (down[:, :-2] + down[:, 1:-1] + down[:, 2:]) / 9
    opacities = 0.66 * (1 - np.exp(-48 * blurred / routes.shape[1]))
    return floor_image(room, image_of_floor(rgb(colour), opacities), Level.CLOUD.height)
