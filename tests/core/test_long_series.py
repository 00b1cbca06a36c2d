"""What is worked out in a quick way for long recordings equals what the plain way gives."""

from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from modvr.core import series
from modvr.core.rotations import matrices_of, quaternions_of, quaternions_of_euler

ORDERS = ["".join(order) for letters in ("xyz", "XYZ") for order in permutations(letters)]


@pytest.mark.parametrize("order", ORDERS)
def test_rotations_are_those_of_scipy(order):
    radians = np.random.default_rng(0).uniform(-7, 7, (200, 3))
    expected = Rotation.from_euler(order, radians).as_matrix()
    matrices = matrices_of(1.1 * quaternions_of_euler(order, radians))
    np.testing.assert_allclose(matrices, expected, atol=1e-12)
    quaternions = quaternions_of(*matrices.transpose(2, 0, 1))
    np.testing.assert_allclose(quaternions, Rotation.from_matrix(expected).as_quat(), atol=1e-12)


def test_pieces_join_up():
    values = np.random.default_rng(0).random((2 * series.ROWS_AT_ONCE + 5, 4))
    np.testing.assert_array_equal(series.in_pieces(matrices_of, values), matrices_of(values))


@pytest.mark.parametrize("reach", [0, 3, 50])
def test_a_moving_mean_takes_as_many_rows_as_there_are(reach):
    values = np.random.default_rng(0).random((20, 2))
    expected = [values[max(0, row - reach) : row + reach + 1].mean(axis=0) for row in range(20)]
    np.testing.assert_allclose(series.moving_mean(values, reach), expected)


def test_a_long_route_has_the_contacts_that_sweeping_every_step_finds(samples):
    room = samples[0].room
    t = np.arange(6000) / 200
    route = np.column_stack([3 * np.sin(t), 2.5 * np.sin(0.37 * t)])
    expected = (t[:-1, None] + room.sweep(route[:-1], route[1:]) / 200).min(axis=0)
    assert 0 < np.isfinite(expected).sum() < len(expected)
    np.testing.assert_allclose(room.contact_times(t, route), expected)
