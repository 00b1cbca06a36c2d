import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from modvr import Room, Track
from modvr.core.geometry import arc_length, project, smooth, spline, turn_between
from modvr.core.protocol import PAPER_PROTOCOL
from modvr.core.trial import label, label_order


@given(st.integers(0, 10**6), st.sampled_from([(1, 1), (1, 0), (0, 1), (0, 0)]))
def test_a_sweep_finds_the_first_touch_that_tiny_steps_find(seed, moving):
    rng = np.random.default_rng(seed)
    room = Room(objects=rng.uniform(-0.5, 0.5, (30, 3)), is_target=rng.random(30) < 0.5)
    start = rng.uniform(-0.5, 0.5, (1, 2))
    end = start + rng.uniform(-0.6, 0.6, 2) * moving
    shares = np.linspace(0, 1, 4001)
    offsets = (start + shares[:, None] * (end - start))[:, None] - room.objects[:, :2]
    in_squares = np.abs(offsets).max(axis=-1) <= np.where(room.is_target, 0.2286, 0.1905)
    in_published_shapes = np.where(
        room.is_target, np.linalg.norm(offsets, axis=-1) <= 0.2134, np.abs(offsets).max(axis=-1) <= 0.1753
    )
    for inside, found in (
        (in_squares, room.sweep(start, end)),
        (in_published_shapes, room.sweep(start, end, PAPER_PROTOCOL)),
    ):
        expected = np.where(inside.any(axis=0), shares[inside.argmax(axis=0)], np.inf)
        np.testing.assert_allclose(found[0], expected, atol=3e-4)


def test_contact_times_hold_through_a_long_recording():
    room = Room(objects=np.array([[2.0, 0, 1], [0, 3.0, 1]]), is_target=np.array([True, False]))
    t = np.linspace(0, 60, 6001)
    route = np.column_stack([t / 10 - 3, 0 * t])
    assert room.contact_times(t, route) == pytest.approx([10 * (5 - 0.2286), np.inf])


@given(st.integers(0, 10**6), st.integers(1, 20))
def test_a_spline_passes_through_its_samples(seed, count):
    rng = np.random.default_rng(seed)
    knots, values = np.cumsum(rng.uniform(0.1, 1, count)), rng.normal(size=(count, 2))
    np.testing.assert_allclose(spline(knots, knots, values), values, atol=1e-12)


def test_a_smoothed_path_has_no_corner():
    curve = smooth(np.array([[0, 0], [1, 0], [1, 0], [1, 1.0]]), 0.01)
    headings = np.arctan2(*np.diff(curve, axis=0).T)
    assert turn_between(headings[1:], headings[:-1]).max() < 0.1
    assert arc_length(curve)[-1] == pytest.approx(2, abs=0.1)


def test_projection_onto_a_polyline():
    away, along = project(np.array([[0.5, -0.2], [3, 1.5], [-1, 0]]), np.array([[0, 0], [2, 0], [2, 2.0]]))
    assert (away.tolist(), along.tolist()) == ([0.2, 1, 1], [0.5, 3.5, 0])


def test_labels_have_one_spelling_and_a_natural_order():
    assert [label(value) for value in (" 31", 31, "031", "S 1\n", "", None)] == [
        31,
        31,
        "031",
        "S 1",
        None,
        None,
    ]
    assert sorted(["S10", 10, "s2", 9], key=label_order) == [9, 10, "s2", "S10"]


def test_a_heads_axes_are_scipys():
    turns = Rotation.random(20, rng=0)
    track = Track(np.arange(20.0), np.zeros((20, 2)), rotation=turns.as_quat())
    np.testing.assert_allclose(track.axes_at(track.t), turns.as_matrix(), atol=1e-12)
