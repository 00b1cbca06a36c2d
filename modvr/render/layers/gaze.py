"""Gaze in the room: the ray, what it is on, and the scan path."""

from dataclasses import replace

import numpy as np

from modvr.analysis.gaze.analysis import GazeAnalysis, analyse_gaze
from modvr.analysis.gaze.looking import Looks
from modvr.core.arrays import Floats
from modvr.core.geometry import unit
from modvr.core.scene import Scene
from modvr.render.layers.base import RoomLayer
from modvr.render.layers.objects import bodies
from modvr.render.layers.scenery import settled
from modvr.render.mesh import SIGNS, Mesh, balls, capsules, merge, quads
from modvr.render.stage import Stage
from modvr.replay import palette
from modvr.replay.motion import Pose
from modvr.replay.palette import rgb
from modvr.replay.view import Layer

GLOW_M = 0.045
HEAD_RAY_M = 0.8
OPEN_RAY_M = 1.8
"""The length of a ray that meets nothing known."""
LARGEST_LIT_M = 3.0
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
        scene = stage.trial.room.scene
        if looks and scene and (part := int(looks.part[0])) >= 0:
            self.keep("halo", (scene, scene.names[part]), lambda: _sheen(scene, scene.names[part]))
        elif looks and (index := int(looks.object[0])) >= 0:
            key = (index, stage.frame.t if stage.room.moving[index] else None, stage.relief, stage.detail)
            self.keep("halo", key, lambda: halo(stage, index, palette.LIT))
        recorded = stage.trial.track.rotation is not None
        self.show("rays", _cross(pose) if stage.inside else _rays(pose, looks, head_recorded=recorded))


class ScanPathLayer(RoomLayer):
    switch = Layer.SCAN_PATH

    def update(self, stage: Stage) -> None:
        if not stage.inside and (analysis := analysis_on(stage)):
            begun = int(np.searchsorted(analysis.fixations.start, stage.frame.t, side="right"))
            self.keep("scan", (analysis, begun), lambda: _scan_path(analysis, begun))


def analysis_on(stage: Stage) -> GazeAnalysis | None:
    has_gaze = stage.is_person and stage.trial.track.gaze
    return analyse_gaze(stage.trial, stage.view.tolerance_deg, stage.view.thresholds) if has_gaze else None


def halo(stage: Stage, index: int, colour: str) -> Mesh | None:
    """A glow round an object. Only its far side is drawn, so the object keeps its colour."""
    count = len(stage.room.objects)
    colours = np.broadcast_to(rgb(colour), (count, 1, 3))
    shell = bodies(stage.placed, np.arange(count) == index, colours, stage.detail, swell_m=GLOW_M)
    return shell and replace(shell.inside_out(), normals=None, owners=None)


def _sheen(scene: Scene, name: str) -> Mesh | None:
    """A glow over a part of a scene. A floor or a wall is too large to be worth lighting up."""
    surfaces = scene.surfaces
    parts = np.array(scene.names) == name
    bounds = surfaces.part_bounds[parts]
    if (bounds[:, 1].max(axis=0) - bounds[:, 0].min(axis=0)).max() > LARGEST_LIT_M:
        return None
    used, faces = np.unique(surfaces.triangles[parts[surfaces.part_of]], return_inverse=True)
    faces = faces.reshape(-1, 3)
    points = settled(surfaces.points[used]) + 0.004 * surfaces.normals[used]
    return Mesh.of(points[None], np.vstack([faces, faces[:, ::-1]]), rgb(palette.LIT), 0.3)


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
    if looks and pose.gaze is not None and not looks.real[0]:
        tapering = np.array([[0.014, 0.003]])
        parts.append(capsules(start, start + OPEN_RAY_M * pose.gaze, tapering, rgb(palette.GAZE), sides=8))
    elif looks:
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
    """The latest of the first `count` fixations. Larger ones lasted longer.

    Those on something are joined in order. One on nothing known has no place, and is a stroke along its ray.
    """
    found = analysis.fixations
    rows = np.arange(max(0, count - SCAN_FIXATIONS), count)
    colour = rgb(palette.GAZE) * 0.85
    fade = np.linspace(0.3, 0.9, SCAN_FIXATIONS)[SCAN_FIXATIONS - len(rows) :, None]
    radii = 0.1 * np.sqrt((found.end[rows] - found.start[rows]).clip(max=1.5))
    real = found.on.real[rows]
    points = found.on.point[rows]
    joined = np.flatnonzero(real[:-1] & real[1:])
    widths = np.full((len(joined), 2), 0.009)
    near, far = (found.origin[rows] + metres * found.direction[rows] for metres in (HEAD_RAY_M, OPEN_RAY_M))
    return merge(
        [
            capsules(points[joined], points[joined + 1], widths, colour, fade[joined + 1], sides=4),
            balls(points[real], radii[real], colour, fade[real], sides=12),
            capsules(
                near[~real], far[~real], np.outer(radii[~real], [0.2, 0.04]), colour, fade[~real], sides=4
            ),
        ]
    )
