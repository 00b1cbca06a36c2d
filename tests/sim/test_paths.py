"""A path is a curve: however it is typed and wherever a walk joins it, agents follow it to its goal."""

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr.core.geometry import direction, project, resample, smooth
from modvr.sim.walk import Walk
from tests.helpers import TYPICAL
from tests.laboratory import CURVE, loaded, paused, room, said, walk

AROUND = np.linspace(0, 2 * np.pi, 200)
LOOP = 2.5 * direction(AROUND)
SHAPES = {
    "loop": LOOP,
    "figure of eight": np.column_stack([3 * np.sin(AROUND + 1), 1.6 * np.sin(2 * AROUND + 2)]),
    "out and back": np.array([[-3, 0], [3, 0], [-3, 0.0]]),
    "there, back and there again": np.array([[-3, 0], [3, 0], [-3, 0], [3, 0.0]]),
    "corner": np.array([[-3, -2], [3, -2], [3, 2.0]]),
    "start and goal only": np.array([[-3, -1], [3, 1.0]]),
}
NEAR = {"targets": [(2.7, 0.2), (-2.3, -0.3)], "obstacles": [(1.0, 0.9)]}


def three(curve, **more):
    return [walk(number, 10, curve, **more) for number in (1, 2, 3)]


def assert_followed(study, most_gap_m=0.2):
    table = modvr.evaluate(study)
    assert table.arrived.all() and (table.reward_path > 0).all()
    assert table.route_gap_m.max() < most_gap_m and table.angular_difference_deg.mean() < 25


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_is_followed_to_its_goal_and_every_part_of_it_has_decisions(tmp_path, shape):
    study = loaded(tmp_path, three(SHAPES[shape]), room(SHAPES[shape], **NEAR))
    assert not study.cautions
    assert_followed(study)
    steps = Walk.of(study[0])
    assert len(steps.deciding) >= len(steps.t) - 11
    route = modvr.simulate(study[0], modvr.fit(study, model="walker"))
    assert (
        route.outcome[0] == "arrived"
        and project(SHAPES[shape], route[["x", "y"]].to_numpy())[0][1:-1].max(initial=0) < 0.9
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("options", [{}, {"step_m": 0.9}, {"model": "walker"}, {"runs": 30}])
def test_arrived_means_at_the_goal(tmp_path, shape, options):
    (trial,) = loaded(tmp_path, walk(1, 10, SHAPES[shape]), room(SHAPES[shape], **NEAR))
    ends = modvr.simulate(trial, TYPICAL, **options).groupby("run").last().query("outcome == 'arrived'")
    assert len(ends) and np.linalg.norm(ends[["x", "y"]] - SHAPES[shape][-1], axis=1).max() <= 0.3


def test_points_typed_along_the_same_line_change_nothing(tmp_path):
    corners = SHAPES["corner"]
    tables = [
        modvr.evaluate(loaded(tmp_path, three(corners), room(path, **NEAR))).select_dtypes("number")
        for path in (corners, resample(corners, 0.01), resample(corners, 2), corners.repeat(2, axis=0))
    ]
    for table in tables[1:]:
        np.testing.assert_allclose(table, tables[0], atol=1e-3, rtol=1e-3)
    assert project(smooth(corners, 0.05), corners)[0].max() < 0.06  # and it is drawn where it is


@pytest.mark.parametrize(
    "how", ["starts late", "ends early", "first goes to the start", "goes back afterwards"]
)
def test_the_agent_is_compared_with_the_part_of_the_path_that_was_walked(tmp_path, how):
    curve = {
        "starts late": CURVE[150:],
        "ends early": CURVE[:280],
        "first goes to the start": np.vstack([[2.0, -2], CURVE]),
        "goes back afterwards": np.vstack([CURVE, [0, -2.2], [-3, -2]]),
    }[how]
    study = loaded(tmp_path, three(curve))
    assert "path" not in said(study)
    assert_followed(study)
    steps = Walk.of(study[0])
    assert project(steps.states.position[steps.deciding], CURVE)[0].max() < 0.15


@pytest.mark.parametrize("path", [CURVE, LOOP, SHAPES["figure of eight"]], ids=["open", "loop", "eight"])
def test_a_path_is_taken_in_the_direction_that_each_walk_goes(tmp_path, path):
    walks = [walk(1, 10, path), walk(2, 10, path[::-1]), walk(3, 10, path[::-1])]
    study = loaded(tmp_path, walks, room(path[::3], **NEAR))
    assert [len(trial.findings) for trial in study] == [0, 1, 1] and "direction walked" in said(study)
    assert_followed(study)


@pytest.mark.parametrize("laps", [0.6, 1, 2.3, -1])
def test_a_loop_may_be_joined_anywhere_and_walked_any_number_of_times(tmp_path, laps):
    study = loaded(tmp_path, three(2.5 * direction(4 + laps * AROUND)), room(LOOP, **NEAR))
    assert "past the end of its closed path" in said(study) or laps < 0
    assert_followed(study)


def test_a_window_never_depends_on_where_the_walk_goes_later(study):
    for trial in study.trials[::40]:
        whole = Walk.of(trial)
        half = len(trial.track) * 2 // 3
        track = modvr.Track(trial.track.t[:half], trial.track.position[:half])
        cut = Walk.of(modvr.Trial(1, 1, 1, trial.room, track, trial.contact_times))
        rows = cut.deciding[:-4]  # standing is judged over four steps
        assert cut.states.window[rows].tolist() == whole.states.window[rows].tolist()


def joined(*parts):
    return pd.concat(parts, ignore_index=True).assign(t=lambda rows: np.arange(len(rows)) / 10)


def turning_on_the_spot(table, radius_m, seconds):
    """Three whole turns."""
    rate = 6 * np.pi / seconds
    table = paused(table, 8, seconds)
    turning = table.t.between(8, 8 + seconds)
    table.loc[turning, ["x", "y"]] += radius_m * (
        direction(rate * (table.t[turning] - 8).to_numpy()) - [1, 0]
    )
    return table


BESIDES = {
    "comes back along it first": (lambda one: joined(one[::-1], one), "before it sets out"),
    "a false start": (lambda one: joined(one[:60], one[:60][::-1], one), "also walks along its path"),
    "a short false start": (lambda one: joined(one[:30], one[:30][::-1], one), "also walks along its path"),
    "there, back and there": (lambda one: joined(one, one[::-1], one), "only the walk from 0.0"),
    "back and forth twice": (lambda one: joined(one, one[::-1], one, one[::-1]), "only the walk from 0.0"),
    "goes back part of the way": (lambda one: joined(one[:130], one[70:130][::-1], one[70:]), "turns back"),
    "turns on the spot": (lambda one: turning_on_the_spot(one, 0.12, 9), ""),
    "turns slowly and widely": (lambda one: turning_on_the_spot(one, 0.25, 24), ""),
}


@pytest.mark.parametrize("how", BESIDES)
def test_what_is_walked_besides_the_path_changes_no_result(tmp_path, how):
    change, named = BESIDES[how]
    clean = modvr.evaluate(loaded(tmp_path / "clean", three(CURVE)))
    study = loaded(tmp_path / "more", [change(one) for one in three(CURVE)])
    table = modvr.evaluate(study)
    assert named in said(study) and bool(named) == bool(study[0].findings)
    assert table.arrived.all() and (table.person_targets_collected == 5).all()
    assert table.decisions.tolist() == pytest.approx(clean.decisions.tolist(), abs=3)
    assert table.angular_difference_deg.mean() == pytest.approx(clean.angular_difference_deg.mean(), abs=2)
    assert table.route_gap_m.mean() == pytest.approx(clean.route_gap_m.mean(), abs=0.03)


@pytest.mark.parametrize("laps", [2, 3])
@pytest.mark.parametrize("length_m", [3.6, 3.8, 4.0])
def test_an_agent_rounds_a_hairpin_wherever_the_waypoints_fall(tmp_path, laps, length_m):
    t = np.arange(100 * laps) / 10
    x = length_m * np.sin(np.pi * t / 10) ** 2
    y = 0.1 * np.sin(np.pi * t / 5)
    walks = [pd.DataFrame({"t": t, "x": x, "y": y + 0.02 * np.sin(t + n), "z": 1.6}) for n in (1, 2, 3)]
    study = loaded(tmp_path, walks, room([(0, 0), (length_m, 0), (0, 0)], [], []))
    assert modvr.evaluate(study).arrived.all()
