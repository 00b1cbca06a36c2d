"""Walking figures: the walker with a headset, its ghost, and the plainer people round it.

A figure is built once, as a rig: a mesh whose points and normals are weights on a skeleton's vectors.
To pose it is then one matrix product.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import cast

import numpy as np

from modvr.core.arrays import Floats
from modvr.core.track import ASSUMED_HEAD_HEIGHT_M
from modvr.render.mesh import Mesh, copies, cylinder, merge, rounded_cube, sphere, turned
from modvr.replay.motion import FULL_STRIDE_M_S, Pose
from modvr.replay.palette import rgb

STEP_M = 0.5
CROWN_M = 0.12
"""From the middle of a head to its top."""
SHOULDERS_M = 0.065
"""The trunk is so much wider to each side than it is deep."""
HEADSET = np.array([38.0, 42, 52])
FACEPLATE = np.array([226.0, 231, 240])
GLOSS = 0.25
GHOST_SWELL_M = 0.012
"""A ghost is so much stouter, and so lies round a person who stands in the very same place."""
GHOST_OPACITY = 0.34
OUTLINE_M = 0.02


@dataclass(frozen=True)
class Bone:
    """It hangs from its top, and swings forwards by an angle in radians."""

    length_m: float
    radii_m: tuple[float, float]
    """At its top and at its lower end."""
    top: tuple[float, float] | None = None
    """How far to the side and how high its top is. Without one it hangs from the bone before it."""
    angle: tuple[float, float, float] = (0, 0, 0)
    """At rest; and what is added for the leg's swing, and for the knee's bend."""


HEAD = Bone(0.03, (0.106, 0.098), (0, ASSUMED_HEAD_HEIGHT_M + 0.015))
TRUNK = Bone(0.36, (0.115, 0.1), (0, 1.33))
NECK = Bone(0.16, (0.044, 0.048), (0, 1.56))
THIGH = Bone(0.42, (0.085, 0.062), (0.09, 0.89), (0, 0.33, 0.3))
SHIN = Bone(0.42, (0.062, 0.046), None, (0, 0.33, -0.7))
FOOT = Bone(0.13, (0.048, 0.04), None, (math.pi / 2, 0.2, -0.5))
UPPER_ARM = Bone(0.28, (0.056, 0.044), (0.19, 1.37), (-0.05, -0.35, 0))
FOREARM = Bone(0.27, (0.046, 0.038), None, (0.3, -0.4, 0))
LIMBS = (THIGH, SHIN, FOOT, UPPER_ARM, FOREARM)
BONES = (HEAD, TRUNK, NECK, *LIMBS, *LIMBS)
SIDES = np.repeat([0, 1, -1], [3, len(LIMBS), len(LIMBS)])
"""For each bone, 1 on the left and -1 on the right."""
VECTORS = 5
"""A skeleton has so many for each bone: the bone's own x, y and z, then its top and its lower end."""
BODY_VECTORS = VECTORS * len(BONES)
"""In a walker's skeleton they are followed by the headset's x, y, z and place."""

_AT_REST, _WITH_SWING, _WITH_BEND = np.array([bone.angle for bone in BONES]).T
_LENGTHS_M = np.array([[bone.length_m] for bone in BONES])
_FIRST_OF_LIMB = np.maximum.accumulate([number if bone.top else 0 for number, bone in enumerate(BONES)])
_HANGS_FROM = np.tri(len(BONES), k=-1) * (_FIRST_OF_LIMB[:, None] == _FIRST_OF_LIMB)
_TOPS = np.array([(0, *(BONES[first].top or ())) for first in _FIRST_OF_LIMB])
_TOPS[:, 1] *= SIDES


@dataclass(frozen=True, eq=False)
class Stance:
    """How some figures stand, a row each."""

    feet: Floats
    head_height_m: Floats
    heading: Floats
    travelled_m: Floats
    stride: Floats
    """From 0, standing, to 1, walking."""


def stride_at(speeds_m_s: Floats) -> Floats:
    return np.minimum(speeds_m_s / FULL_STRIDE_M_S, 1)


def skeletons(stance: Stance) -> Floats:
    """By figure, bone, vector and axis. They are laid out with x forward and y left, then put in place."""
    phase = math.pi / STEP_M * stance.travelled_m[:, None]
    swing = SIDES * np.sin(phase)
    bend = 0.9 * np.maximum(0.0, SIDES * np.cos(phase + 0.5)) ** 2
    angles = _AT_REST + stance.stride[:, None] * (_WITH_SWING * swing + _WITH_BEND * bend)
    vectors = np.zeros((*angles.shape, VECTORS, 3))
    forward, left, up, top, lower_end = vectors.transpose(2, 0, 1, 3)
    forward[..., 0] = up[..., 2] = np.cos(angles)
    forward[..., 2] = np.sin(angles)
    up[..., 0] = -forward[..., 2]
    left[..., 1] = 1
    rises = _LENGTHS_M * up
    top[:] = _TOPS - _HANGS_FROM @ rises
    lower_end[:] = top - rises
    vectors[..., 3:, 2] *= (stance.head_height_m / ASSUMED_HEAD_HEIGHT_M).clip(0.3, 1.5)[:, None, None]
    vectors = vectors @ turned(np.eye(3), stance.heading)[:, None]
    vectors[..., 3:, :] += stance.feet[:, None, None]
    return vectors


@lru_cache(maxsize=8)
def skeleton(pose: Pose) -> Floats:
    """One walker's, by bone, vector and axis."""
    height_m, heading, travelled_m, stride = np.array(
        [[pose.head[2]], [pose.heading], [pose.travelled_m], [pose.stride]]
    )
    return skeletons(Stance(pose.head[None] * [1, 1, 0], height_m, heading, travelled_m, stride))[0]


def people(stance: Stance, colours: Floats, opacity: float, sides: int, swell_m: float) -> Mesh:
    """`colours` has a row a figure. Each point's owner is its figure's row."""
    rig = _body(sides, swell_m)
    vectors = skeletons(stance).reshape(-1, BODY_VECTORS, 3).astype(np.float32)
    points = rig.points[:, :BODY_VECTORS] @ vectors
    normals = np.asarray(rig.normals)[:, :BODY_VECTORS] @ vectors
    crowd = Mesh.of(points, rig.faces, colours[:, None], opacity, normals=normals.reshape(-1, 3))
    return crowd.owned_by(np.arange(len(colours)))


def walker(pose: Pose, colour: str, sides: int, *, with_headset: bool) -> Mesh:
    return _posed(_walker(colour, sides, with_headset), pose)


def ghost(pose: Pose, colour: str, sides: int) -> Mesh:
    return _posed(_ghost(colour, sides), pose)


def _posed(rig: Mesh, pose: Pose) -> Mesh:
    headset = [*pose.head_axes.T, pose.head]
    vectors = np.concatenate([skeleton(pose).reshape(-1, 3), headset], dtype=np.float32)
    return Mesh(rig.points @ vectors, rig.faces, rig.colours, np.asarray(rig.normals) @ vectors, GLOSS)


@lru_cache(maxsize=8)
def _walker(colour: str, sides: int, with_headset: bool) -> Mesh:
    worn = _headset(sides)
    on_the_head = _rig(worn, np.pad(worn.points, ((0, 0), (0, 1)), constant_values=1), BODY_VECTORS)
    return cast(Mesh, merge([_body(sides, 0).coloured(rgb(colour)), on_the_head if with_headset else None]))


@lru_cache(maxsize=8)
def _ghost(colour: str, sides: int) -> Mesh:
    """It is drawn all but clear first. That hides its own inner parts, and its outline but at its edge."""
    tint = rgb(colour)
    body = _body(sides, GHOST_SWELL_M)
    outline = _body(sides, GHOST_SWELL_M + OUTLINE_M).coloured(tint).inside_out()
    return cast(Mesh, merge([body.coloured(tint, 1 / 255), body.coloured(tint, GHOST_OPACITY), outline]))


@lru_cache(maxsize=8)
def _body(sides: int, swell_m: float) -> Mesh:
    """Each bone is a sphere whose halves are drawn apart. The head and the trunk need more sides."""
    parts = []
    for number, bone in enumerate(BONES):
        ball = sphere(sides + 6 if bone in (HEAD, TRUNK) else sides)
        upper = ball.points[:, 2:] > 0
        radii = np.where(upper, *bone.radii_m) + swell_m + [0, SHOULDERS_M if bone is TRUNK else 0, 0]
        parts.append(_rig(ball, np.hstack([radii * ball.points, upper, ~upper]), VECTORS * number))
    return cast(Mesh, merge(parts))


def _rig(shape: Mesh, weights: Floats, first: int) -> Mesh:
    """A shape whose points are weights on some of a skeleton's vectors, of which the first three are axes."""

    def widened(some: Floats) -> Floats:
        return np.pad(some.astype(np.float32), ((0, 0), (first, BODY_VECTORS + 4 - first - some.shape[1])))

    return replace(shape, points=widened(weights), normals=widened(np.asarray(shape.normals)))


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
