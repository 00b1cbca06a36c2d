"""Gaze that no eye made is not valid, and a head or gaze that points the wrong way is named."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

import modvr
from tests.laboratory import loaded, said

HEAD = (
    'preset = "unity"\ntime = { column = "t", unit = "s" }\n[head]\nposition = ["x", "y", "z"]\n'
    'rotation = { form = "quaternion", order = "xyzw", columns = ["a", "b", "c", "d"] }\n'
)
GAZE = ["gx", "gy", "gz"]


def eye(frame="head", columns=GAZE):
    return f'[[eyes]]\nform = "vector"\ncolumns = {columns}\nframe = "{frame}"\n'


def looking(frame="head", noise=0.003):
    """Ten seconds of walking along +z with a turning head, and eyes that fix something new every second."""
    t, rng = np.arange(900) / 90, np.random.default_rng(0)
    turns = Rotation.from_euler("y", 0.6 * np.sin(t)[:, None])
    gaze = np.column_stack([rng.uniform(-0.4, 0.4, (10, 2)).repeat(90, axis=0), np.ones(900)])
    gaze = gaze + rng.normal(0, noise, gaze.shape) + 0.02 * np.sin(t)[:, None]
    table = pd.DataFrame({"t": t, "x": 0.0, "y": 1.65, "z": 1 + 0.5 * t})
    table[list("abcd")] = turns.as_quat()
    table[GAZE] = gaze if frame == "head" else turns.apply(gaze)
    return table.round(5), turns


@pytest.mark.parametrize("frame", ["head", "world"])
@pytest.mark.parametrize("noise", [0, 0.003])
@pytest.mark.parametrize("value", ["the head's axis", (0.1, -0.2, 0.9), (-1, -1, -1)])
@pytest.mark.parametrize("when", ["throughout", "for a while", "in blinks"])
def test_gaze_with_the_tracker_off_is_not_valid(tmp_path, frame, noise, value, when):
    table, turns = looking(frame, noise)
    assert not loaded(tmp_path / "on", table, False, HEAD + eye(frame)).cautions
    off = {"throughout": table.t >= 0, "for a while": table.t.between(3, 6), "in blinks": table.t % 2 < 0.12}[
        when
    ]
    if value == "the head's axis":
        value = (0, 0, 1) if frame == "head" else turns.apply([0, 0, 1]).round(5)[off]
    table.loc[off, GAZE] = value
    study = loaded(tmp_path / "off", table, False, HEAD + eye(frame))
    assert study[0].track.gaze.valid.tolist() == (~off).tolist() and "eye tracker off" in said(study)
    if when == "throughout":
        assert modvr.gaze(study).summary.fixations[0] == 0


def test_a_real_recording_with_its_eye_tracker_off_has_no_gaze(shared, tmp_path):
    table = pd.read_csv(shared / "data/gaze/questpro-eyenavgs/user104_truck.csv")
    table[[f"GazeQ{axis}" for axis in "XYZW"]] = table[[f"Quaternion{axis}" for axis in "XYZW"]]
    table.to_csv(tmp_path / "user1_truck.csv", index=False)
    study = modvr.load(tmp_path)
    assert modvr.info(study).gaze_valid_share[0] == 0 and modvr.gaze(study).summary.fixations[0] == 0


def test_one_eyes_placeholder_does_not_spoil_the_other(tmp_path):
    table, _ = looking()
    (one,) = loaded(tmp_path / "one", table, False, HEAD + eye())
    table[["lx", "ly", "lz"]] = table[GAZE].where(table.t < 5, -1)
    (two,) = loaded(tmp_path / "two", table, False, HEAD + eye() + eye(columns=["lx", "ly", "lz"]))
    np.testing.assert_allclose(two.track.gaze.direction, one.track.gaze.direction, atol=1e-9)


def test_coarsely_printed_gaze_and_rotations_stay_valid(tmp_path):
    table, _ = looking()
    (trial,) = loaded(tmp_path, table.round(dict.fromkeys([*"abcd", *GAZE], 1)), False, HEAD + eye())
    assert trial.track.tracked is None and trial.track.gaze.valid.all()


@pytest.mark.parametrize(
    ("frame", "signs", "likely"),
    [
        ("head", (1, 1, -1), "its z axis is reversed"),
        ("world", (-1, -1, -1), "the face points the other way"),
    ],
)
def test_gaze_that_points_backwards_is_named_with_the_likely_axis(tmp_path, frame, signs, likely):
    table, _ = looking(frame)
    table[GAZE] *= np.array(signs)
    study = loaded(tmp_path, table, False, HEAD + eye(frame))
    assert likely in said(study) and not study[0].track.gaze.valid.any()


def test_a_head_that_faces_away_from_the_walk_is_named_until_the_profile_turns_it(tmp_path):
    table, turns = looking()
    table[list("abcd")] = (turns * Rotation.from_euler("y", np.pi)).as_quat()
    assert "reverse head.forward" in said(loaded(tmp_path, table, False, HEAD))
    assert not loaded(tmp_path, table, False, HEAD + "forward = [0, 0, -1]\n").cautions


def test_unitys_camera_matrix_looks_along_minus_z(tmp_path):
    table, turns = looking()
    (expected,) = loaded(tmp_path / "quaternion", table, False, HEAD)
    names = [f"m{i}" for i in range(9)]
    table[names] = (turns.as_matrix() * [1, 1, -1]).reshape(-1, 9)
    profile = (
        HEAD.split("rotation")[0] + f'rotation = {{ form = "matrix", order = "rows", columns = {names} }}'
    )
    study = loaded(tmp_path / "matrix", table, False, profile)
    t = expected.track.t
    np.testing.assert_allclose(study[0].track.axes_at(t), expected.track.axes_at(t), atol=1e-4)
    assert "along -z" in said(study)


OTHER = ["lx", "ly", "lz"]
TWO_EYES = HEAD + eye() + eye(columns=OTHER)


@pytest.mark.parametrize("value", [(0.1, 0.2, -1), (0, 1, 0), (-999, -999, -999), (999, 999, 999)])
@pytest.mark.parametrize("rows", [slice(400, 402), slice(600, None)])
def test_gaze_that_no_eye_can_make_is_invalid_however_brief(tmp_path, value, rows):
    table, _ = looking()
    table.loc[rows, GAZE] = value
    (trial,) = loaded(tmp_path, table, False, HEAD + eye())
    assert np.flatnonzero(~trial.track.gaze.valid).tolist() == table.loc[rows].index.tolist()


@pytest.mark.parametrize("turn_deg", [90, 180])
def test_an_eye_that_points_impossibly_is_left_out_and_the_other_is_kept(tmp_path, turn_deg):
    table, _ = looking()
    (one,) = loaded(tmp_path / "one", table, False, HEAD + eye())
    table[OTHER] = Rotation.from_euler("y", turn_deg, degrees=True).apply(table[GAZE].to_numpy().copy())
    study = loaded(tmp_path / "two", table, False, TWO_EYES)
    np.testing.assert_allclose(study[0].track.gaze.direction, one.track.gaze.direction, atol=1e-9)
    assert "its second eye" in said(study)


@pytest.mark.parametrize(("signs", "axis"), [([-1, 1, 1], "x"), ([1, -1, 1], "y")])
def test_two_eyes_that_mirror_each_other_are_not_averaged(tmp_path, signs, axis):
    table, _ = looking()
    table[OTHER] = table[GAZE].to_numpy() * signs
    study = loaded(tmp_path, table, False, TWO_EYES)
    assert not study[0].track.gaze.valid.any() and f"the {axis} axis of one eye is reversed" in said(study)


def test_two_eyes_may_converge_on_something_near(tmp_path):
    table, _ = looking()
    table[OTHER] = table[GAZE].to_numpy() + np.array([0.3, 0, 0])
    assert not loaded(tmp_path, table, False, TWO_EYES).cautions


@pytest.mark.parametrize("frame", ["head", "world"])
def test_gaze_is_not_used_while_the_heads_rotation_is_stuck(tmp_path, frame):
    table, _ = looking(frame)
    stuck = table.t.between(2, 5)
    table.loc[stuck, list("abcd")] = 0, 0, 0, 1
    study = loaded(tmp_path, table, False, HEAD + eye(frame))
    assert study[0].track.gaze.valid.tolist() == (~stuck).tolist() and "rotation stuck" in said(study)
    assert study[0].track.walked_m == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("rate_hz", [30, 45, 60, 72])
def test_gaze_may_have_a_lower_rate_than_its_table(tmp_path, rate_hz):
    table, _ = looking("world")
    has_gaze = np.diff(table.index * rate_hz // 90, prepend=-1) > 0
    apart = loaded(tmp_path / "apart", table[has_gaze], False, HEAD + eye("world"))
    table.loc[~has_gaze, GAZE] = np.nan
    study = loaded(tmp_path / "sparse", table, False, HEAD + eye("world"))
    assert len(study[0].track) == 900 and study[0].track.gaze.valid.all() and not study.cautions
    assert modvr.gaze(study).summary.fixations[0] == modvr.gaze(apart).summary.fixations[0] >= 9

    table.loc[table.t.between(4, 5), GAZE] = np.nan
    (blinking,) = loaded(tmp_path / "blinking", table, False, HEAD + eye("world"))
    assert blinking.track.gaze.valid.mean() == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("lag_s", [0, 0.004])
def test_the_head_and_gaze_may_take_turns_in_rows(tmp_path, lag_s):
    table, _ = looking("world")
    whole = loaded(tmp_path / "whole", table, False, HEAD + eye("world"))
    parts = [table.drop(columns=GAZE), table[GAZE].assign(t=table.t + lag_s)]
    study = loaded(
        tmp_path / "turns", pd.concat(parts).sort_values("t", kind="stable"), False, HEAD + eye("world")
    )
    assert len(study[0].track) == len(study[0].track.gaze) == 900 and not study.cautions
    assert modvr.gaze(study).summary.fixations[0] == modvr.gaze(whole).summary.fixations[0]


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6])
def test_gaze_that_is_lost_at_random_is_not_taken_for_a_lower_rate(tmp_path, share):
    table, _ = looking()
    lost = np.random.default_rng(0).random(900) < share
    table.loc[lost, GAZE] = np.nan
    (trial,) = loaded(tmp_path, table, False, HEAD + eye())
    assert trial.track.gaze.valid.tolist() == (~lost).tolist()


class TestAria:
    def test_gaze_with_a_yaw_for_each_eye_is_found_in_its_sibling_folder(self, shared, tmp_path):
        for folder, file in (
            ("slam", "aria-mps/closed_loop_trajectory.csv"),
            ("eye_gaze", "aria-vergence/generalized_gaze.csv"),
        ):
            (tmp_path / folder).mkdir()
            shutil.copy(shared / "data/gaze" / file, tmp_path / folder)
        for path in (tmp_path, *tmp_path.glob("*/*.csv")):
            study = modvr.load(path)
            (trial,) = study
            assert len(trial.track.gaze) == 123 and not study.problems and not study.cautions
        left, forward = trial.track.gaze.direction[0, [1, 0]]
        assert np.arctan2(left, forward) == pytest.approx((0.8015 + 0.7737) / 2, abs=0.001)

    @pytest.mark.parametrize("with_gaze", [True, False])
    def test_the_second_generations_camera_is_told_from_the_first(self, shared, tmp_path, with_gaze):
        (first,) = modvr.load(shared / "data/gaze/aria-mps")
        table = pd.read_csv(first.path)
        columns = [f"q{axis}_world_device" for axis in "xyzw"]
        forward, up = np.array([0.3383, -0.3842, 0.859]), np.array([0, -0.9129, -0.4082])
        face_in_camera = Rotation.from_matrix(np.column_stack([forward, np.cross(up, forward), up]))
        table[columns] = (Rotation.from_quat(first.track.rotation) * face_in_camera.inv()).as_quat()
        table.to_csv(tmp_path / first.path.name, index=False)
        if with_gaze:
            gaze = pd.read_csv(shared / "data/gaze/aria-vergence/generalized_gaze.csv")
            gaze = gaze.assign(
                left_pitch_rads_cpf=gaze.pitch_rads_cpf, right_pitch_rads_cpf=gaze.pitch_rads_cpf
            )
            gaze.to_csv(tmp_path / "general_eye_gaze.csv", index=False)
        (second,) = modvr.load(tmp_path)
        t = first.track.t
        np.testing.assert_allclose(second.track.axes_at(t), first.track.axes_at(t), atol=1e-3)
        assert (second.track.gaze is not None) == with_gaze

    def test_gaze_in_columns_that_are_not_known_is_reported(self, shared, tmp_path):
        shutil.copy(shared / "data/gaze/aria-mps/closed_loop_trajectory.csv", tmp_path)
        (tmp_path / "eye_gaze.csv").write_text("tracking_timestamp_us,azimuth,elevation\n149202610,0,0\n")
        assert "its gaze is not used" in modvr.load(tmp_path).problems[0].cause
