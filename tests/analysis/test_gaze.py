from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modvr
from modvr.analysis.gaze import analyse_gaze
from modvr.analysis.gaze_tables import TrialGaze
from modvr.analysis.looking import Seen, Sight
from modvr.core.geometry import unit
from tests.helpers import straight_trial, training

HEAD = np.array([0, 0, 1.52])


def look(room, towards, tolerance=1.5, gone=()):
    times = np.where(np.isin(np.arange(len(room.objects)), gone), 0, np.inf)
    looks = Sight(room, tolerance).look(HEAD[None], unit(np.array([towards]) - HEAD), np.ones(1), times)
    return Seen(looks.seen[0]), int(looks.object[0]), round(float(looks.distance[0]), 3)


def watching(trial, spots, rate=120, noise_deg=0.0):
    """The same walk at a tracker's rate, with the eyes on `spots(t)`."""
    t = np.arange(0, trial.track.duration_s, 1 / rate)
    heads = trial.track.head_at(t)
    directions = unit(np.array([spots(one) for one in t]) - heads)
    directions = unit(
        directions + np.random.default_rng(0).normal(0, np.radians(noise_deg), directions.shape)
    )
    return replace(trial, track=modvr.Track(t, heads[:, :2], heads[:, 2], gaze=modvr.Gaze(t, directions)))


def test_a_nearer_object_hides_a_farther_until_it_is_gone():
    room = straight_trial([(3, 0), (1, 0)], targets=1).room
    assert look(room, (3, 0, 1.52)) == (Seen.OBSTACLE, 1, 0.886)
    assert look(room, (3, 0, 1.52), gone=[1]) == (Seen.TARGET, 0, 2.848)
    assert look(room, (3, 0, 1.52), gone=[0, 1]) == (Seen.OTHER, -1, 4.267)
    assert look(room, (-3, 0, 1.52))[0] is Seen.OTHER


@pytest.mark.parametrize(
    ("targets", "edge_deg"),
    [(1, np.degrees(np.arcsin(0.152 / 2))), (0, np.degrees(np.arctan(0.114 / 1.886)))],
)
def test_the_tolerance_is_an_angle_from_the_objects_edge(targets, edge_deg):
    room, beside = straight_trial([(2, 0)], targets).room, (1, np.tan(np.radians(edge_deg + 2)), 1.52)
    assert [look(room, beside, tolerance)[1] for tolerance in (0, 1.95, 2.05)] == [-1, -1, 0]


def test_a_direct_hit_beats_a_near_miss_of_something_nearer():
    assert look(straight_trial([(3, 0), (1, 0.16)], targets=2).room, (3, 0, 1.52), 5)[1] == 0


def test_the_path_and_goal_are_told_from_the_rest_of_the_floor():
    room = straight_trial().room
    assert [look(room, (*spot, 0))[0] for spot in ((2, 0.1), (2, 0.3), (3.1, 0.3))] == [
        Seen.PATH,
        Seen.OTHER,
        Seen.PATH,
    ]


@given(st.integers(0, 10**6))
def test_rays_stop_where_tiny_steps_first_enter_an_object(seed):
    rng = np.random.default_rng(seed)
    room = modvr.Room(
        objects=rng.uniform([0.6, -1, 0.6], [3, 1, 2.2], (25, 3)),
        is_target=rng.random(25) < 0.5,
        sizes=rng.uniform(0.1, 0.6, 25),
    )
    towards, steps = (1, *rng.uniform([-0.3, 1.3], [0.3, 1.7])), np.arange(0, 4, 0.0005)
    offsets = (HEAD + steps[:, None] * unit(towards - HEAD))[:, None] - room.objects
    inside = (
        np.where(room.is_target, np.linalg.norm(offsets, axis=-1), np.abs(offsets).max(axis=-1))
        <= room.sizes / 2
    )
    _, index, distance = look(room, towards, tolerance=0)
    assert (index >= 0) == inside.any()
    if index >= 0:
        assert distance == pytest.approx(steps[inside.any(axis=1).argmax()], abs=0.002)


@pytest.mark.parametrize("rate", [30, 120, 500])
@pytest.mark.parametrize("with_room", [True, False])
def test_holding_an_object_while_walking_past_is_one_fixation(rate, with_room):
    trial = watching(straight_trial([(0, 0.6)], 1, speed=1.0), lambda t: (0, 0.6, 1.52), rate, noise_deg=0.15)
    turning = (
        np.degrees(np.linalg.norm(np.diff(trial.track.gaze.direction[:: rate // 10], axis=0), axis=1)) * 10
    )
    assert turning.max() > 80  # in degrees a second, which in the head's frame would pass for a saccade
    if not with_room:
        trial = replace(trial, room=modvr.Room(fitted=True), contact_times=np.empty(0))
    (fixation,) = modvr.gaze(trial).fixations.itertuples()
    assert fixation.duration_s > 5.9 and fixation.looked_at == ("target" if with_room else "other")
    assert np.isnan(fixation.point_x) != with_room


def test_a_slow_tracker_does_not_hide_saccades():
    spots = [(4, 0.2, 1.52), (4, -0.2, 1.52)]
    trial = watching(
        straight_trial([spot[:2] for spot in spots], 2), lambda t: spots[int(t + 0.01) % 2], rate=10
    )
    assert modvr.gaze(trial).fixations.object.tolist() == ["target 0", "target 1"] * 5


def test_a_slow_sweep_is_not_one_fixation():
    trial = watching(straight_trial([(4, 1.5), (4, -1.5)], 2), lambda t: (4, 1.5 - 0.3 * t, 1.52))
    fixations = modvr.gaze(trial).fixations
    assert fixations.duration_s.max() < 2.5
    assert fixations.object.dropna().unique().tolist() == ["target 0", "target 1"]


@pytest.fixture
def scripted():
    """Two seconds each on a target that is later collected, an obstacle, the path, a wall and a blink."""
    spots = [(1, 0.1, 1.52), (2, -1.5, 1.52), (2.5, 0, 0), (0, 3.6, 2), (np.nan,) * 3, (0, 3.6, 2)]
    return watching(straight_trial([(1, 0.1), (2, -1.5)], 1, speed=0.5), lambda t: spots[int(t // 2)])


def test_dwell_fixations_look_ahead_and_time_before_contact(scripted):
    tables = modvr.gaze(scripted)
    summary, fixations = tables.summary.iloc[0], tables.fixations
    assert summary.filter(like="dwell_").tolist() == pytest.approx([2, 2, 2, 4, 2], abs=0.02)
    assert summary.filter(like="dwell_").sum() == pytest.approx(summary.duration_s)
    assert fixations.looked_at.tolist() == ["target", "obstacle", "path", "other", "other"]
    assert fixations.start_s.tolist() == pytest.approx([0, 2, 4, 6, 10], abs=0.01)
    assert fixations.look_ahead_m[[0, 2]].tolist() == pytest.approx([4 - 0.152, 3.5], abs=0.02)
    assert fixations.before_contact_s.dropna().tolist() == pytest.approx([scripted.contact_times[0]])


def test_gaps_count_as_missing_and_split_fixations(scripted):
    gaze = scripted.track.gaze
    kept = (gaze.t < 0.5) | (gaze.t > 1.5)
    gappy = replace(
        scripted, track=replace(scripted.track, gaze=modvr.Gaze(gaze.t[kept], gaze.direction[kept]))
    )
    summary = modvr.gaze(gappy).summary.iloc[0]
    assert (summary.dwell_target_s, summary.dwell_missing_s, summary.fixations) == pytest.approx(
        (1, 3, 6), abs=0.02
    )
    assert np.isnan(gappy.track.gaze_at(np.array([0.4, 1.0]))[:, 0]).tolist() == [False, True]


@pytest.mark.parametrize(("heeded", "expected"), [("target", 1), ("obstacle", 0)])
def test_agreement_with_the_agent_is_about_the_object_that_sways_it(heeded, expected):
    trial = watching(straight_trial([(3.5, 1), (-3.5, 0.5)], 1), lambda t: (3.5, 1, 1.52))
    parameters = modvr.Parameters.of(**{heeded: (5 if heeded == "target" else -5, 0.9), "path": (7, 0.93)})
    summary = TrialGaze(analyse_gaze(trial), training(parameters)).summary()
    assert (summary["fixations_compared"], summary["agent_agreement"], summary["chance_agreement"]) == (
        1,
        expected,
        0.5,
    )


def test_the_samples_simulated_people_look_at_what_their_task_asks(samples):
    dwell = modvr.gaze(samples).summary.groupby("task")[["dwell_target_s", "dwell_obstacle_s"]].mean()
    assert (
        dwell.dwell_target_s[3] > 2 * dwell.dwell_target_s[2]
        and dwell.dwell_obstacle_s[2] > 2 * dwell.dwell_obstacle_s[3]
    )


def test_a_trial_without_gaze_says_so():
    with pytest.raises(modvr.ModvrError, match="no gaze recorded"):
        modvr.gaze(straight_trial())


def test_head_rotation_is_interpolated_the_short_way_round():
    turned = [[0, 0, np.sin(np.radians(half)), np.cos(np.radians(half))] for half in (85, -85)]
    track = modvr.Track(np.array([0.0, 1]), np.zeros((2, 2)), rotation=np.array(turned))
    assert track.axes_at(np.array([0.5]))[0, :, 0] == pytest.approx([-1, 0, 0])
