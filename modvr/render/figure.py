"""Walking figures: the walker with a headset, its shadow and its trail, and the plainer people round it."""

import math
from dataclasses import dataclass

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.geometry import resample
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M, Track
from modvr.render.mesh import Mesh, capsules, lifted, merge, ribbon, rings, turned
from modvr.render.room import FloorLayer, line_scale
from modvr.replay.motion import FULL_STRIDE_M_S, Pose
from modvr.replay.palette import SHADOW, Palette, rgb
from modvr.replay.walkers import WalkerFrame

STEP_M = 0.5
THIGH_M = 0.42
SHIN_M = 0.42
UPPER_ARM_M = 0.28
FOREARM_M = 0.27
TRAIL_WIDTH_M = 0.06
CROWN_M = 0.12
"""From the middle of a head to its top."""
RADII_M = np.array(
    [(0.1, 0.115), (0.048, 0.044)]
    + 2 * [(0.085, 0.062), (0.062, 0.046), (0.048, 0.04), (0.056, 0.044), (0.044, 0.038)]
)
"""At both ends of the trunk and the neck, and of each side's thigh, shin, foot, upper arm and forearm."""
TRUNK = np.array([[(0, 0, 0.97), (0, 0, 1.33)], [(0, 0, 1.4), (0, 0, 1.56)]])
SIDES = np.array([1, -1])


@dataclass(frozen=True, eq=False)
class Stance:
    """How some figures stand, a row each."""

    feet: Floats
    head_height_m: Floats
    heading: Floats
    travelled_m: Floats
    stride: Floats
    """From 0, standing, to 1, walking."""


def _swung(joints: Floats, angles: Floats, size: float) -> Floats:
    """The far ends of limbs that hang from some joints, swung forwards."""
    ends = joints.copy()
    ends[..., 0] += size * np.sin(angles)
    ends[..., 2] -= size * np.cos(angles)
    return ends


def _bones(stance: Stance) -> Floats:
    """By figure, bone, end and axis, with x forward and y left, for figures of the assumed height."""
    phase = math.pi * stance.travelled_m[:, None] / STEP_M
    stride = stance.stride[:, None]
    swing = SIDES * stride * np.sin(phase)
    bend = stride * 0.9 * np.maximum(0.0, SIDES * np.cos(phase + 0.5)) ** 2
    left = np.zeros((*swing.shape, 3))
    left[..., 1] = SIDES
    hip = 0.09 * left + [0, 0, 0.89]
    knee = _swung(hip, 0.33 * swing + 0.3 * bend, THIGH_M)
    ankle = _swung(knee, 0.33 * swing - 0.7 * bend, SHIN_M)
    toe = _swung(ankle, math.pi / 2 + 0.2 * swing - 0.5 * bend, 0.13)
    shoulder = 0.195 * left + [0, 0, 1.38]
    elbow = _swung(shoulder, -0.35 * swing - 0.05, UPPER_ARM_M) + 0.035 * left
    hand = _swung(elbow, -0.4 * swing + 0.3, FOREARM_M)
    limbs = np.stack([hip, knee, knee, ankle, ankle, toe, shoulder, elbow, elbow, hand], axis=2)
    trunks = TRUNK[None].repeat(len(swing), axis=0)
    return np.concatenate([trunks, limbs.reshape(len(swing), -1, 2, 3)], axis=1)


def _headless(
    stance: Stance, colours: Floats, opacity: float, sides: int, gloss: float, swell_m: float = 0.0
) -> Mesh:
    """`colours` has a row a figure."""
    count = len(stance.feet)
    joints = turned(_bones(stance).reshape(count, -1, 3), stance.heading)
    joints[..., 2] *= (stance.head_height_m / ASSUMED_HEAD_HEIGHT_M).clip(0.3, 1.5)[:, None]
    bones = (joints + stance.feet[:, None]).reshape(-1, 2, 3)
    widths = np.zeros((count, len(RADII_M), 3))
    widths[:, :1] = turned(np.array([[0, 0.065, 0]]), stance.heading)
    return capsules(
        bones[:, 0],
        bones[:, 1],
        np.tile(RADII_M + swell_m, (count, 1)),
        colours.repeat(len(RADII_M), axis=0)[:, None],
        opacity,
        sides=sides,
        gloss=gloss,
        widths=widths.reshape(-1, 3),
    )


def stride_at(speeds_m_s: Floats) -> Floats:
    return np.minimum(speeds_m_s / FULL_STRIDE_M_S, 1)


def bystanders(
    stance: Stance, colours: Floats, opacity: float, sides: int, swell_m: float = 0.0
) -> Mesh | None:
    """People who are objects of the room. They are matt and wear no headset, so the walkers stand out."""
    tall = (stance.head_height_m / ASSUMED_HEAD_HEIGHT_M).clip(0.3, 1.5)
    heads = stance.feet + lifted(np.zeros((len(tall), 2)), tall * ASSUMED_HEAD_HEIGHT_M)
    up = np.array([0, 0, 0.015])
    radii = np.tile([0.095, 0.105], (len(heads), 1)) + swell_m
    return merge(
        [
            _headless(stance, colours, opacity, sides, gloss=0, swell_m=swell_m),
            capsules(heads - up, heads + up, radii, colours[:, None], opacity, sides=sides + 4),
        ]
    )


def body(pose: Pose, colour: Floats) -> Mesh | None:
    stance = Stance(
        feet=pose.head[None] * [1, 1, 0],
        head_height_m=pose.head[2:],
        heading=np.array([pose.heading]),
        travelled_m=np.array([pose.travelled_m]),
        stride=np.array([pose.stride]),
    )
    forward, left, up = pose.head_axes.T
    visor = pose.head + 0.085 * forward + 0.01 * up
    return merge(
        [
            _headless(stance, colour[None], 1.0, sides=12, gloss=0.25),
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
    radii = np.array([0, 0.16, 0.36])
    opacities = np.array([0.34, 0.26, 0])
    return rings(walker.pose.head[None, :2], radii, FloorLayer.MARK.height, rgb(SHADOW), opacities)


def token(pose: Pose, colour: Floats) -> Mesh:
    """A plain figure for one of many, so that the walkers on show stand out."""
    feet = pose.head * [1, 1, 0]
    starts = np.array([feet + np.array([0, 0, 0.04]), pose.head])
    ends = np.array([pose.head - np.array([0, 0, 0.22]), pose.head])
    return capsules(starts, ends, np.array([[0.025, 0.075], [0.07, 0.07]]), colour, gloss=0.25)


def trail(walker: WalkerFrame, palette: Palette) -> Mesh | None:
    floor_layer = FloorLayer[walker.role.upper().replace(" ", "_")]
    colour = rgb(palette.walker(walker.role)) * 0.93
    width = TRAIL_WIDTH_M * line_scale(walker.room)
    return merge(ribbon(stretch, width, floor_layer.height, colour) for stretch in walker.trail)


def whole_route(track: Track) -> Mesh | None:
    """A thin dark line, as in Fig. 4."""
    return merge(
        ribbon(resample(route, 0.06), 0.03, FloorLayer.ROUTE.height, rgb(SHADOW)) for route in track.routes
    )
