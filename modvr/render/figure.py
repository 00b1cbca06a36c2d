"""Walking figures: the walker with a headset, and the plainer people round it."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import cast

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M
from modvr.render.mesh import Mesh, capsules, copies, cylinder, merge, rounded_cube, turned
from modvr.replay.motion import FULL_STRIDE_M_S, Pose

STEP_M = 0.5
THIGH_M = 0.42
SHIN_M = 0.42
UPPER_ARM_M = 0.28
FOREARM_M = 0.27
CROWN_M = 0.12
"""From the middle of a head to its top."""
RADII_M = np.array(
    [(0.098, 0.106), (0.1, 0.115), (0.048, 0.044)]
    + 2 * [(0.085, 0.062), (0.062, 0.046), (0.048, 0.04), (0.056, 0.044), (0.044, 0.038)]
)
"""At both ends of the head, trunk and neck, and of each side's thigh, shin, foot, upper arm and forearm."""
SPINE_M = np.array([ASSUMED_HEAD_HEIGHT_M + np.array([-0.015, 0.015]), (0.97, 1.33), (1.4, 1.56)])
"""The heights of both ends of the head, the trunk and the neck."""
SHOULDERS_M = 0.065
"""The trunk is so much wider to each side than it is deep."""
HEADSET = np.array([38.0, 42, 52])
FACEPLATE = np.array([226.0, 231, 240])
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

    @staticmethod
    @lru_cache(maxsize=8)
    def of(pose: Pose) -> Stance:
        return Stance(
            feet=pose.head[None] * [1, 1, 0],
            head_height_m=pose.head[2:],
            heading=np.array([pose.heading]),
            travelled_m=np.array([pose.travelled_m]),
            stride=np.array([pose.stride]),
        )


def _swung(joints: Floats, angles: Floats, size: float) -> Floats:
    """The far ends of limbs that hang from some joints, swung forwards."""
    ends = joints.copy()
    ends[..., 0] += size * np.sin(angles)
    ends[..., 2] -= size * np.cos(angles)
    return ends


@lru_cache(maxsize=8)
def bones(stance: Stance) -> Floats:
    """By figure, bone, end and axis. They are laid out with x forward and y left, and then put in place."""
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
    spines = np.zeros((len(swing), SPINE_M.size, 3))
    spines[..., 2] = SPINE_M.ravel()
    joints = turned(np.hstack([spines, limbs.reshape(len(swing), -1, 3)]), stance.heading)
    joints[..., 2] *= (stance.head_height_m / ASSUMED_HEAD_HEIGHT_M).clip(0.3, 1.5)[:, None]
    return (joints + stance.feet[:, None]).reshape(len(swing), -1, 2, 3)


def stride_at(speeds_m_s: Floats) -> Floats:
    return np.minimum(speeds_m_s / FULL_STRIDE_M_S, 1)


def people(
    stance: Stance, colours: Floats, opacity: float, sides: int, *, gloss: float = 0.0, swell_m: float = 0.0
) -> Mesh:
    """`colours` has a row a figure. Each point's owner is its figure's row."""
    count = len(stance.feet)
    widths = np.zeros((count, len(RADII_M), 3))
    widths[:, 1:2] = turned(np.array([[0, SHOULDERS_M, 0]]), stance.heading)

    def part(which: slice, sides: int) -> Mesh:
        ends = bones(stance)[:, which].reshape(-1, 2, 3)
        return capsules(
            ends[:, 0],
            ends[:, 1],
            np.tile(RADII_M[which] + swell_m, (count, 1)),
            colours.repeat(len(RADII_M[which]), axis=0)[:, None],
            opacity,
            sides=sides,
            gloss=gloss,
            widths=widths[:, which].reshape(-1, 3),
        ).owned_by(np.arange(count))

    # The head and the trunk are thick enough to need more sides than the limbs.
    return cast(Mesh, merge([part(slice(2), sides + 6), part(slice(2, None), sides)]))


def headset(pose: Pose, sides: int) -> Mesh:
    worn = _headset(sides)
    return copies(worn, pose.head[None], np.ones((1, 3)), pose.head_axes.T, worn.colours[:, :3])


@cache
def _headset(sides: int) -> Mesh:
    """A visor with a pale faceplate, a strap round the head, and one over it. It faces along +x."""
    visor = copies(
        rounded_cube(sides, 0.35),
        np.array([(0.11, 0, 0.012), (0.156, 0, 0.012)]),
        np.array([(0.062, 0.1, 0.054), (0.024, 0.09, 0.045)]),
        np.eye(3),
        np.array([HEADSET, FACEPLATE])[:, None],
    )
    straps = copies(
        cylinder(sides + 6),
        np.array([(0, 0, 0.014), (0, 0, 0.035)]),
        np.array([(0.112, 0.112, 0.018), (0.093, 0.107, 0.014)]),
        np.array([np.eye(3), np.eye(3)[[2, 0, 1]]]),
        HEADSET,
    )
    return cast(Mesh, merge([visor, straps]))
