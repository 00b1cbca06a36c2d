"""Gaze in the room: the ray, what it is on, the scan path and the heat map."""

from dataclasses import replace

import numpy as np

from modvr.analysis.gaze import GazeAnalysis, analyse_gaze
from modvr.analysis.looking import Looks
from modvr.core.arrays import Floats
from modvr.core.geometry import unit
from modvr.render import heat
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.ground import floor_image
from modvr.render.layers.objects import bodies
from modvr.render.mesh import SIGNS, Mesh, balls, capsules, merge, quads
from modvr.render.relief import image_of_floor
from modvr.render.room import Level
from modvr.render.stage import Stage
from modvr.replay import palette
from modvr.replay.motion import Pose
from modvr.replay.palette import rgb
from modvr.replay.view import Layer

GLOW_M = 0.045
HEAD_RAY_M = 0.8
CROSS_AT_M = 0.1
CROSS_ARM = 0.055
CROSS_WIDTH = 0.007
"""The cross floats just before the eye, so that nothing hides it. Its sizes are tangents."""
SCAN_FIXATIONS = 8


class GazeLayer(RoomLayer):
    switch = Layer.GAZE

    def update(self, stage: Stage) -> None:
        if not stage.is_person:
            return
        pose = stage.lead.pose
        looks = stage.replay.looks(stage.frame, stage.view.tolerance_deg, stage.lead.role)
        if looks and (index := int(looks.object[0])) >= 0:
            key = (index, stage.frame.t if stage.room.moving[index] else None, stage.relief, stage.detail)
            self.keep("halo", key, lambda: _halo(stage, index))
        recorded = stage.trial.track.rotation is not None
        self.show("rays", _cross(pose) if stage.inside else _rays(pose, looks, head_recorded=recorded))


class HeatMapLayer(RoomLayer):
    switch = Layer.HEAT_MAP

    def update(self, stage: Stage) -> None:
        if analysis := _analysis(stage):
            self.lay("heat", analysis, lambda: _heat_map(analysis))


class ScanPathLayer(RoomLayer):
    switch = Layer.SCAN_PATH

    def update(self, stage: Stage) -> None:
        if not stage.inside and (analysis := _analysis(stage)):
            begun = int(np.searchsorted(analysis.fixations.start, stage.frame.t, side="right"))
            self.keep("scan", (analysis, begun), lambda: _scan_path(analysis, begun))


def _analysis(stage: Stage) -> GazeAnalysis | None:
    has_gaze = stage.is_person and stage.trial.track.gaze
    return analyse_gaze(stage.trial, stage.view.tolerance_deg) if has_gaze else None


def _halo(stage: Stage, index: int) -> Mesh | None:
    """A glow round an object. Only its far side is drawn, so the object keeps its colour."""
    count = len(stage.room.objects)
    colours = np.broadcast_to(rgb(palette.LIT), (count, 1, 3))
    shell = bodies(stage.placed, np.arange(count) == index, colours, stage.detail, swell_m=GLOW_M)
    return shell and replace(shell.inside_out(), normals=None, owners=None)


def _rays(pose: Pose, looks: Looks | None, *, head_recorded: bool) -> Mesh | None:
    """A short dark ray where the head points, and a bright one from the eyes to what they are on."""
    start = pose.head[None]
    parts = []
    if head_recorded:
        parts.append(
            capsules(
                start,
                start + HEAD_RAY_M * pose.head_axes[:, 0],
                np.array([[0.018, 0.008]]),
                rgb(palette.SHADOW),
                sides=8,
            )
        )
    if looks:
        parts.append(capsules(start, looks.point, np.array([[0.01, 0.016]]), rgb(palette.GAZE), sides=8))
        parts.append(balls(looks.point, np.array([0.05]), rgb(palette.GAZE), sides=12))
    return merge(parts)


def _cross(pose: Pose) -> Mesh | None:
    """White with a dark edge, upright with the head, for the view from inside it."""
    if pose.gaze is None:
        return None
    right = unit(np.cross(pose.gaze, pose.head_axes[:, 2]))
    sides = np.array([right, np.cross(right, pose.gaze)])

    def layer(edge: float, depth: float, colour: Floats) -> Mesh:
        bars = np.array([[CROSS_ARM, CROSS_WIDTH], [CROSS_WIDTH, CROSS_ARM]]) + edge
        return quads(pose.head + depth * (pose.gaze + (SIGNS * bars[:, None]) @ sides), colour)

    return merge(
        [layer(0.004, 1.1 * CROSS_AT_M, rgb(palette.SHADOW)), layer(0, CROSS_AT_M, np.full(3, 255.0))]
    )


def _scan_path(analysis: GazeAnalysis, count: int) -> Mesh | None:
    """The latest of the first `count` fixations, joined in order. Larger ones lasted longer."""
    found = analysis.fixations
    rows = slice(max(0, count - SCAN_FIXATIONS), count)
    points = found.point[rows]
    colour = rgb(palette.GAZE) * 0.85
    fade = np.linspace(0.3, 0.9, SCAN_FIXATIONS)[SCAN_FIXATIONS - len(points) :, None]
    radii = 0.1 * np.sqrt((found.end[rows] - found.start[rows]).clip(max=1.5))
    links = capsules(points[:-1], points[1:], np.full((len(points[1:]), 2), 0.009), colour, fade[1:], sides=4)
    return merge([links, balls(points, radii, colour, fade, sides=12)])


def _heat_map(analysis: GazeAnalysis) -> Mesh | None:
    shares = heat.floor_heat(analysis)
    if not shares.any():
        return None
    image = image_of_floor(heat.colours_of(shares), (2.6 * shares).clip(max=0.8))
    return floor_image(analysis.trial.room, image, Level.HEAT.height)
