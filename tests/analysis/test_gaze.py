from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modvr
from modvr.analysis.gaze.analysis import analyse_gaze
from modvr.analysis.gaze.looking import Sight
from modvr.analysis.gaze.tables import TrialGaze
from modvr.analysis.gaze.things import things_of
from modvr.core.geometry import unit
from tests.helpers import straight_trial, training
from tests.render.squares import BENCH, CART, L_SHAPE, PERSON, TREE, crossing, room_of, trial_in

HEAD = np.array([0, 0, 1.52])


def look(room, towards, tolerance=1.5, gone=(), t=1.0):
    times = np.where(np.isin(np.arange(len(room.objects)), gone), 0, np.inf)
    looks = Sight(room, tolerance).look(HEAD[None], unit(np.array([towards]) - HEAD), np.array([t]), times)
    things = things_of(replace(straight_trial(), room=room))
    return things.classes[things.class_of(looks)[0]], int(looks.object[0]), round(float(looks.distance[0]), 3)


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
    assert look(room, (3, 0, 1.52)) == ("obstacle", 1, 0.886)
    assert look(room, (3, 0, 1.52), gone=[1]) == ("target", 0, 2.848)
    assert look(room, (3, 0, 1.52), gone=[0, 1]) == ("other", -1, 4.267)
    assert look(room, (-3, 0, 1.52))[0] == "other"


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
        "path",
        "other",
        "path",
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
    assert fixations.start_s.tolist() == pytest.approx([0, 2, 4, 6, 10], abs=0.02)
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


class TestAnyKind:
    def test_a_moving_person_is_met_where_and_while_they_are_there(self):
        room = room_of((PERSON, crossing(2, begins_s=1, ends_s=5)))
        ahead = [look(room, (2, 0, 1.52), t=t) for t in (2, 3, 4)]
        assert [seen for seen, *_ in ahead] == ["other", "person", "other"] and ahead[1][2] == 1.8
        assert [look(room, (2, 2, 1.52), t=t)[0] for t in (5, 5.1)] == ["person", "other"]

    def test_a_box_is_met_as_it_is_turned(self):
        along, across = (room_of((CART, (3, 0)), headings=np.array([turn])) for turn in (0, np.pi / 2))
        assert [look(room, (3, 0, 1.52))[2] for room in (along, across)] == [2, 2.5]
        assert [look(room, (2.5, 0.9, 1.52), 0)[0] for room in (along, across)] == ["other", "cart"]

    def test_the_near_end_of_a_long_box_is_met_though_its_centre_is_behind(self):
        room = room_of((BENCH, (-1, 1)), extents=np.array([[6, 0.4, 2]]))
        assert look(room, (1, 0.8, 1.52), 0)[0] == "bench" and look(room, (1, -0.8, 1.52))[0] == "other"

    def test_a_cylinder_is_round_and_has_a_top(self):
        room = room_of((TREE, (2, 0)), extents=np.array([[0.6, 0.6, 1.0]]))
        assert look(room, (2, 0, 1.0), 0) == ("tree", 0, round(np.hypot(2, 0.52), 3))
        assert look(room, (2.28, 0.28, 1.0), 0)[0] == "other"  # where a box would have a corner
        beside = (1, np.tan(np.arcsin(0.2 / 2) + np.radians(2)), 1.52)
        tall = room_of((TREE, (2, 0)))
        assert [look(tall, beside, tolerance)[1] for tolerance in (0, 1.95, 2.05)] == [-1, -1, 0]

    def test_what_stays_is_still_seen_after_it_is_touched(self):
        assert look(room_of((TREE, (2, 0))), (2, 0, 1.52), gone=[0])[0] == "tree"

    def test_a_wall_of_an_outline_hides_what_is_round_the_corner(self):
        room = room_of((TREE, (3, 0))).with_walls(L_SHAPE)
        hidden = room_of((TREE, (3, 3))).with_walls(L_SHAPE)
        assert look(room, (3, 0, 1.52))[0] == "tree"
        assert look(hidden, (3, 3, 1.52)) == ("other", -1, round(1.5 * np.sqrt(2), 3))

    def test_a_goal_is_seen_unless_it_is_only_where_the_walk_ended(self):
        seen = [look(room_of(goal_derived=derived), (3, 0, 0))[0] for derived in (False, True)]
        assert seen == ["path", "other"]

    def test_tables_have_a_class_for_each_kind_beside_the_studys(self, scripted):
        track = crossing(3.5, ends_s=10, speed=0.2)
        room = room_of((PERSON, track), (TREE, (0, -3)))
        trial = watching(trial_in(room), lambda t: (3.5, np.interp(t, track.t, track.position[:, 1]), 1.5))
        assert modvr.gaze(trial).fixations.looked_at.unique().tolist() == ["person"]
        dwell = modvr.gaze([scripted, replace(trial, subject=2)]).summary.filter(like="dwell_")
        classes = ["target", "obstacle", "person", "tree", "path", "other", "missing"]
        assert list(dwell) == [f"dwell_{name}_s" for name in classes]
        assert dwell.iloc[1].tolist() == pytest.approx([0, 0, 6, 0, 0, 0, 0], abs=0.02)
