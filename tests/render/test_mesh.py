"""The meshes that layers are built from."""

import math
from dataclasses import replace

import numpy as np
import pytest

from modvr.render import figure
from modvr.render.mesh import balls, difference, ribbon
from modvr.replay.motion import Pose, upright_axes

RED = np.array([255.0, 0, 0])


def triangles(mesh):
    return {tuple(map(tuple, corners)) for corners in mesh.points[mesh.faces].tolist()}


@pytest.mark.parametrize("seed", range(10))
def test_the_difference_of_two_meshes_holds_every_triangle_that_came_or_went(seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(-4, 4, (12, 3))
    old, new = (balls(centres[rng.random(12) < 0.8], np.full(1, 0.1), RED, sides=12) for _ in range(2))
    found = set(map(tuple, np.concatenate(difference(old, new)).tolist()))
    assert {corner for one in triangles(old) ^ triangles(new) for corner in one} <= found


def test_a_collected_target_or_a_longer_trail_changes_only_its_own_place():
    centres = np.arange(18.0).reshape(6, 3)
    old, new = (balls(some, np.full(1, 0.1), RED, sides=12) for some in (centres, np.delete(centres, 2, 0)))
    assert np.concatenate(difference(old, new)) == pytest.approx(np.tile(centres[2], (432, 1)), abs=0.101)

    route = np.column_stack([np.arange(0, 6, 0.03), np.zeros(200)])
    x = np.concatenate(difference(*(ribbon(route[:end], 0.06, 0, RED) for end in (190, 200))))[:, 0]
    assert (x.min(), x.max()) == pytest.approx((route[189, 0], route[-1, 0]), abs=0.07)


@pytest.mark.parametrize("heading", [0, 1, -2.5])
@pytest.mark.parametrize("height_m", [1.2, 1.8])
def test_a_figure_stands_on_the_floor_with_its_head_and_headset_where_the_pose_says(heading, height_m):
    pose = Pose(np.array([2, -1, height_m]), upright_axes(heading, 0), None, heading, heading, 0.0, 0.0)
    bare, dressed = (figure.walker(pose, "#ff0000", 12, with_headset=worn) for worn in (False, True))
    assert bare.points[:, 2].min() == pytest.approx(0, abs=0.03)
    assert bare.points[:, 2].max() == pytest.approx(height_m + figure.CROWN_M, abs=0.01)
    ahead = np.array([math.cos(heading), math.sin(heading), 0])
    assert ((dressed.points[len(bare.points) :] - pose.head) @ ahead).max() == pytest.approx(0.18, abs=0.01)

    striding = figure.walker(replace(pose, stride=1.0, travelled_m=0.25), "#ff0000", 12, with_headset=False)
    assert np.ptp(striding.points @ ahead) > np.ptp(bare.points @ ahead) + 0.3
