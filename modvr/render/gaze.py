"""Gaze in the room: the ray, what it is on, the scan path and the heat map."""

import numpy as np

from modvr.analysis.gaze import GazeAnalysis
from modvr.analysis.looking import Looks, Seen
from modvr.core.arrays import Floats
from modvr.core.geometry import interpolate, unit
from modvr.render.mesh import Mesh, balls, capsules, merge, quads
from modvr.render.room import FloorLayer, floor_image
from modvr.replay import palette
from modvr.replay.motion import Pose
from modvr.replay.palette import rgb

HEAD_RAY_M = 0.8
CROSS_AT_M = 0.1
CROSS_ARM = 0.055
CROSS_WIDTH = 0.007
"""The cross floats just before the eye, so that nothing hides it. Its sizes are tangents."""
SCAN_FIXATIONS = 8
HEAT_PIXELS = 240
HEAT_BLUR_M = 0.12
HEAT_COLOURS = ("#ffe27a", "#ff9a3c", "#d6246e", "#5b1a8c")


def rays(pose: Pose, looks: Looks | None, *, head_recorded: bool) -> Mesh | None:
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


def cross(pose: Pose) -> Mesh | None:
    """White with a dark edge, upright with the head, for the view from inside it."""
    if pose.gaze is None:
        return None
    right = unit(np.cross(pose.gaze, pose.head_axes[:, 2]))
    sides = np.array([right, np.cross(right, pose.gaze)])
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])

    def layer(edge: float, depth: float, colour: Floats) -> Mesh:
        bars = np.array([[CROSS_ARM, CROSS_WIDTH], [CROSS_WIDTH, CROSS_ARM]]) + edge
        return quads(pose.head + depth * (pose.gaze + (signs * bars[:, None]) @ sides), colour)

    return merge(
        [layer(0.004, 1.1 * CROSS_AT_M, rgb(palette.SHADOW)), layer(0, CROSS_AT_M, np.full(3, 255.0))]
    )


def scan_path(analysis: GazeAnalysis, count: int) -> Mesh | None:
    """The latest of the first `count` fixations, joined in order. Larger ones lasted longer."""
    found = analysis.fixations
    rows = slice(max(0, count - SCAN_FIXATIONS), count)
    points = found.point[rows]
    colour = rgb(palette.GAZE) * 0.85
    fade = np.linspace(0.3, 0.9, SCAN_FIXATIONS)[SCAN_FIXATIONS - len(points) :, None]
    radii = 0.1 * np.sqrt((found.end[rows] - found.start[rows]).clip(max=1.5))
    links = capsules(points[:-1], points[1:], np.full((len(points[1:]), 2), 0.009), colour, fade[1:], sides=4)
    return merge([links, balls(points, radii, colour, fade, sides=12)])


def heat_map(analysis: GazeAnalysis) -> Mesh | None:
    """Time spent on each place of the floor, and on the objects above it, over the whole trial."""
    room = analysis.trial.room
    looks = analysis.looks
    counted = (looks.seen != Seen.MISSING) & ((looks.object >= 0) | (looks.point[:, 2] < 1e-6))
    cell = max(room.size) / HEAT_PIXELS
    edges = [np.linspace(low, high, round((high - low) / cell) + 2) for low, high in room.bounds.T[::-1]]
    x, y, _ = looks.point[counted].T
    seconds = np.histogram2d(y, x, edges, weights=analysis.seconds[counted])[0]
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(side[1:], side[1:]) / max(HEAT_BLUR_M, cell)) ** 2) for side in edges
    )
    heat = down @ seconds @ across
    if not heat.any():
        return None
    heat = np.sqrt(heat / heat.max())
    colours = interpolate(
        heat, np.linspace(0.1, 1, len(HEAT_COLOURS)), np.array([rgb(colour) for colour in HEAT_COLOURS])
    )
    return floor_image(room, colours, (2.6 * heat).clip(max=0.8), FloorLayer.HEAT.height)
