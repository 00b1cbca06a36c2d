"""A walking figure with a headset, its shadow and its trail."""

import math

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import resample
from modvr.core.palette import SHADOW, Palette, rgb
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Track
from modvr.replay.motion import Pose
from modvr.replay.walkers import WalkerFrame
from modvr.scene.mesh import Mesh, capsules, merge, ribbon, rings
from modvr.scene.room import FloorLayer

STEP_M = 0.5
THIGH_M, SHIN_M, UPPER_ARM_M, FOREARM_M = 0.42, 0.42, 0.28, 0.27
TRAIL_WIDTH_M = 0.06

Bone = tuple[Floats, Floats, tuple[float, float]]
"""Two joints, and the radius at each."""


def _swung(joint: Floats, angle: float, size: float) -> Floats:
    """The far end of a limb that hangs from a joint, swung forwards by an angle."""
    return joint + size * np.array([math.sin(angle), 0, -math.cos(angle)])


def _limbs(side: int, phase: float, stride: float) -> list[Bone]:
    """One leg and one arm, with x forward and y left, for a figure of the assumed height."""
    swing = side * stride * math.sin(phase)
    bend = stride * 0.9 * max(0.0, side * math.cos(phase + 0.5)) ** 2
    hip, shoulder = np.array([0, side * 0.09, 0.89]), np.array([0, side * 0.195, 1.38])
    knee = _swung(hip, 0.33 * swing + 0.3 * bend, THIGH_M)
    ankle = _swung(knee, 0.33 * swing - 0.7 * bend, SHIN_M)
    elbow = _swung(shoulder, -0.35 * swing - 0.05, UPPER_ARM_M) + np.array([0, side * 0.035, 0])
    return [
        (hip, knee, (0.085, 0.062)),
        (knee, ankle, (0.062, 0.046)),
        (ankle, _swung(ankle, math.pi / 2 + 0.2 * swing - 0.5 * bend, 0.13), (0.048, 0.04)),
        (shoulder, elbow, (0.056, 0.044)),
        (elbow, _swung(elbow, -0.4 * swing + 0.3, FOREARM_M), (0.044, 0.038)),
    ]


def body(pose: Pose, colour: Floats) -> Mesh | None:
    phase = math.pi * pose.travelled_m / STEP_M
    trunk = np.array([0, 0, 0.97]), np.array([0, 0, 1.33]), (0.1, 0.115)
    neck = np.array([0, 0, 1.4]), np.array([0, 0, 1.56]), (0.048, 0.044)
    bones = [trunk, neck, *_limbs(+1, phase, pose.stride), *_limbs(-1, phase, pose.stride)]
    starts, ends, radii = (np.array(part) for part in zip(*bones, strict=True))

    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    tall = np.clip(pose.head[2] / ASSUMED_HEAD_HEIGHT_M, 0.3, 1.5)
    to_room, feet = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, tall]]), pose.head * [1, 1, 0]
    widths = np.zeros_like(starts)
    widths[0] = 0.065 * to_room[1]
    forward, left, up = pose.head_axes.T
    visor = pose.head + 0.085 * forward + 0.01 * up
    return merge(
        [
            capsules(
                starts @ to_room + feet, ends @ to_room + feet, radii, colour, gloss=0.25, widths=widths
            ),
            capsules(
                np.array([pose.head - 0.02 * up, visor - 0.055 * left]),
                np.array([pose.head + 0.02 * up, visor + 0.055 * left]),
                np.array([[0.1, 0.112], [0.056, 0.056]]),
                np.array([colour, rgb(SHADOW)])[:, None],
                sides=16,
                gloss=0.35,
            ),
        ]
    )


def shadow(walker: WalkerFrame) -> Mesh:
    radii, opacities = np.array([0, 0.16, 0.36]), np.array([0.34, 0.26, 0])
    return rings(walker.pose.head[None, :2], radii, FloorLayer.MARK.height, rgb(SHADOW), opacities)


def token(pose: Pose, colour: Floats) -> Mesh:
    """A plain figure for one of many, so that the walkers on show stand out."""
    feet = pose.head * [1, 1, 0]
    starts, ends = (
        np.array([feet + np.array([0, 0, 0.04]), pose.head]),
        np.array([pose.head - np.array([0, 0, 0.22]), pose.head]),
    )
    return capsules(starts, ends, np.array([[0.025, 0.075], [0.07, 0.07]]), colour, gloss=0.25)


def trail(walker: WalkerFrame, palette: Palette) -> Mesh | None:
    floor_layer = FloorLayer[walker.role.upper().replace(" ", "_")]
    colour = rgb(palette.walker(walker.role)) * 0.93
    return merge(ribbon(stretch, TRAIL_WIDTH_M, floor_layer.height, colour) for stretch in walker.trail)


def whole_route(track: Track) -> Mesh | None:
    """A thin dark line, as in Fig. 4."""
    return merge(
        ribbon(resample(route, 0.06), 0.03, FloorLayer.ROUTE.height, rgb(SHADOW)) for route in track.routes
    )
