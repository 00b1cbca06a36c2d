import re
import shutil
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr.core.errors import UnknownTableError
from modvr.io.profile import Profile, built_in
from modvr.sim.agent import Agents
from modvr.sim.policies import Modular
from modvr.sim.walk import Walk
from tests.helpers import ROOT, TYPICAL, assert_same_trial, opened

# samples, seconds, metres walked, invalid gaze in percent, and the eye-head angle, as their sources give them
FACTS = {
    "uxf-vive-kitchen": (2752, 30.554, 4.465, 3.71, 10.70),
    "questpro-eyenavgs": (4716, 65.95, 16.205, 0, 11.05),
    "aria-mps": (9400, 9.300, 6.935, 0, 27.56),
    "bids-questpro": (8000, 80.286, 11.168, 0.65, 21.60),
    "sranipal-raw": (1518, 12.639, 0.376, 14.03, 9.96),
}


class TestTheRealRecordings:
    @pytest.mark.parametrize("name", FACTS)
    def test_each_opens_with_no_options_and_agrees_with_its_source(self, shared, name):
        (row,) = modvr.info(modvr.load(shared / "data" / "gaze" / name)).itertuples()
        samples, seconds, walked, invalid, angle = FACTS[name]
        assert row.samples == samples and row.walked_m == pytest.approx(walked, abs=0.001)
        assert (row.duration_s, 100 * (1 - row.gaze_valid_share)) == pytest.approx(
            (seconds, invalid), abs=0.005
        )
        assert row.eye_head_angle_deg == pytest.approx(angle, abs=0.02)

    @pytest.mark.parametrize("name", FACTS)
    def test_any_of_its_files_opens_it_and_importing_loses_nothing(self, shared, name, tmp_path):
        (trial,) = modvr.load(shared / "data" / "gaze" / name)
        for file in trial.files:
            assert_same_trial(modvr.load(file)[0], trial)
        (again,) = modvr.load(*modvr.convert(trial, tmp_path))
        assert_same_trial(again, trial)
        pd.testing.assert_frame_equal(*(modvr.gaze(one).summary for one in (again, trial)))

    @pytest.mark.parametrize("name", FACTS)
    def test_heads_are_upright_and_about_head_high(self, shared, name):
        track = modvr.load(shared / "data" / "gaze" / name)[0].track
        assert np.median(track.axes_at(track.t)[:, 2, 2]) > 0.85 and 1.1 < np.median(track.height) < 1.7

    def test_the_rate_is_the_real_one_and_not_the_sidecars(self, shared):
        assert modvr.info(modvr.load(shared / "data/gaze/bids-questpro")).head_rate_hz[0] == pytest.approx(
            100, abs=1.5
        )

    def test_uxf_rays_meet_the_logged_hit_points(self, shared):
        folder = shared / "data" / "gaze" / "uxf-vive-kitchen"
        rays, logged = modvr.gaze(modvr.load(folder)).samples, pd.read_csv(folder / "Eye_gaze_T002.csv")
        rows = rays.valid & (logged.gaze_x != -99999)
        towards = (
            logged[["gaze_x", "gaze_z", "gaze_y"]][rows].to_numpy()
            - rays.filter(like="origin_")[rows].to_numpy()
        )
        cosines = (towards * rays.filter(like="direction_")[rows].to_numpy()).sum(axis=1) / np.linalg.norm(
            towards, axis=1
        )
        assert rows.sum() > 2000 and np.degrees(np.median(np.arccos(cosines.clip(max=1)))) < 0.05

    def test_arias_wearer_sets_off_forwards_and_gaze_without_a_head_has_no_ray(self, shared):
        (trial,) = modvr.load(shared / "data" / "gaze" / "aria-mps")
        steps, facing = (
            np.diff(trial.track.position[:2600:500], axis=0),
            trial.track.axes_at(trial.track.t[:2600:500])[1:, :2, 0],
        )
        assert np.median((steps * facing).sum(axis=1) / np.linalg.norm(steps, axis=1)) > 0.7
        assert trial.track.gaze.direction[0, 1] > 0.7  # its first yaw is 0.89 rad, which is to the left
        samples = modvr.gaze(trial).samples
        assert (len(samples), samples.valid.sum()) == (123, 93)

    def test_sranipals_x_is_to_the_left_and_its_ticks_are_exact(self, shared):
        track = modvr.load(shared / "data" / "gaze" / "sranipal-raw")[0].track
        assert track.gaze.direction[0] == pytest.approx([0.985, 0.1235, -0.1205], abs=0.001)
        assert track.t[1] == pytest.approx((195116 - 115346) * 1e-7, abs=1e-12)

    @pytest.mark.parametrize(
        ("change", "encoding"),
        [
            (lambda text: text.replace(",", ";").replace(".", ","), "cp1252"),
            (lambda text: text.upper().replace(",", "\t"), "utf-16"),
            (lambda text: "Küche, Durchgang 2\r\n\r\n" + text.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        ],
    )
    def test_saved_another_way_it_reads_the_same(self, shared, tmp_path, change, encoding):
        (clean,) = modvr.load(shared / "data" / "gaze" / "uxf-vive-kitchen")
        for file in clean.files:
            (tmp_path / file.name).write_bytes(change(file.read_text()).encode(encoding))
        assert_same_trial(modvr.load(tmp_path)[0], clean)


PLAIN = 'preset = "unity"\n[head]\nposition = ["x", "y", "z"]\n'
SEEING = PLAIN + '[[eyes]]\nform = "vector"\ncolumns = ["a", "b", "c"]\nframe = "world"\n'
SEEING += 'invalid = [{ columns = "confidence", below = 0.6 }]\n'


def test_shuffled_and_repeated_times_are_sorted_out_and_counted(tmp_path):
    ticks = [0, 10, 30, 20, 20, 40, 50, 300]
    table = "ns,x,y,z\n" + "".join(
        f"{1_700_000_000_000_000_000 + tick * 10**6},{tick / 100},1.6,0\n" for tick in ticks
    )
    trial = opened(tmp_path, table, 'time = { column = "ns", unit = "ns" }\n' + PLAIN)
    assert trial.track.position[:, 0] == pytest.approx(10 * trial.track.t)
    facts = modvr.info(trial).filter(like="head_").iloc[0]
    assert facts[
        ["head_rate_hz", "head_gaps", "head_longest_gap_s", "head_repeated", "head_out_of_order"]
    ].tolist() == pytest.approx([100, 1, 0.25, 1, 1])


def test_a_confidence_column_and_empty_cells_mark_gaze_invalid(tmp_path):
    table = "t,x,y,z,a,b,c,confidence\n0,0,1.6,0,0,0,1,0.9\n1,0,1.6,0,0,0,1,0.5\n2,0,1.6,0,,,,1\n3,0,1.6,0,0,0,0,1\n4,0,1.6,0,0,0,1,\n"
    assert opened(tmp_path, table, SEEING).track.gaze.valid.tolist() == [True, False, False, False, False]


def test_a_recording_whose_gaze_is_all_invalid_opens_and_says_so(tmp_path):
    opened(tmp_path, "t,x,y,z,a,b,c,confidence\n0,0,1.6,0,0,0,1,0\n1,1,1.6,0,0,0,1,0\n", SEEING)
    study = modvr.load(tmp_path, profile=tmp_path / "lab.toml")
    assert "has no valid gaze" in str(study.cautions[0])
    summary = modvr.gaze(study).summary.iloc[0]
    assert (summary.dwell_missing_s, summary.fixations, summary.gaze_invalid_share) == (1, 0, 1)


def test_head_and_gaze_files_at_different_rates_are_paired_by_their_numbers(tmp_path):
    (tmp_path / "lab.profile.toml").write_text(
        'time = { column = "t", unit = "s" }\ngaze_time = { column = "ms", unit = "ms" }\n' + SEEING
    )
    for number, sideways in ((1, 1), (2, -1)):
        (tmp_path / f"head_{number}.csv").write_text(f"t,x,y,z\n5,0,1.6,0\n6,{number},1.6,0\n")
        (tmp_path / f"eyes_{number}.csv").write_text(
            "ms,a,b,c,confidence\n" + "".join(f"{ms},{sideways},0,0,1\n" for ms in range(5250, 6000, 250))
        )
    samples = modvr.gaze(modvr.load(tmp_path)).samples
    assert samples[["t", "origin_x", "direction_x"]].to_numpy().tolist() == [
        [t, n * t, side] for n, side in ((1, 1), (2, -1)) for t in (0.25, 0.5, 0.75)
    ]
    (tmp_path / "eyes_2.csv").write_text("ms,a,b,c,confidence\n90000,1,0,0,1\n")
    (tmp_path / "eyes_1.csv").unlink()
    with pytest.raises(modvr.InputError, match="has the gaze's column 'ms'"):
        modvr.load(tmp_path / "head_1.csv")
    with pytest.raises(modvr.InputError, match="do the two share a clock"):
        modvr.load(tmp_path / "head_2.csv")


@pytest.mark.parametrize(("head", "eyes"), [("head_T001", "gaze_T002"), ("ann_1_head", "bob_1_gaze")])
def test_another_trials_gaze_is_never_attached(tmp_path, head, eyes):
    (tmp_path / f"{head}.csv").write_text("time,pos_x,pos_y,pos_z,rot_x,rot_y,rot_z\n1,0,1.6,0,0,0,0\n")
    (tmp_path / f"{eyes}.csv").write_text("time,ori_x,ori_y,ori_z,dir_x,dir_y,dir_z\n1,1,1,1,0,0,1\n")
    study = modvr.load(tmp_path)
    assert study[0].track.gaze is None
    assert [(problem.path.stem, "holds gaze" in problem.cause) for problem in study.problems] == [
        (eyes, True)
    ]


def test_subfolders_share_the_profile_and_room_above_and_a_damaged_table_is_reported(tmp_path):
    laboratory = ROOT / "tests" / "formats" / "laboratory"
    for name in ("lab.profile.toml", "room.json"):
        shutil.copy(laboratory / name, tmp_path)
    (tmp_path / "ann").mkdir()
    text = (laboratory / "ann_2_4.csv").read_text()
    (tmp_path / "ann" / "ann_1_4_head.csv").write_text(text)
    (tmp_path / "ann" / "ann_2_4.csv").write_text(text.replace("clock", "when"))
    study = modvr.load(tmp_path)
    assert [(trial.subject, trial.trial, trial.room.name_of(0)) for trial in study] == [("ann", 1, "Lamp")]
    assert "ann_2_4.csv, line 1: there is no column 'clock'" in str(study.problems[0])


def test_stock_uxf_opens_the_head_and_not_the_hands_with_its_labels(tmp_path):
    (folder := tmp_path / "maze" / "ann" / "S001" / "trackers").mkdir(parents=True)
    for name in ("head", "left_hand"):
        (folder / f"{name}_movement_T003.csv").write_text(
            "time,pos_x,pos_y,pos_z,rot_x,rot_y,rot_z\n1,0,1.6,0,0,0,0\n2,0,1.6,1,0,0,0\n"
        )
    (trial,) = modvr.load(tmp_path)
    assert (trial.path.name, trial.subject, trial.trial, trial.track.gaze) == (
        "head_movement_T003.csv",
        "ann",
        3,
        None,
    )


@pytest.mark.parametrize(
    ("table", "profile", "cause"),
    [
        ("t,x,y,z\n0,0,1.6,0\n", '[head]\nposition = ["x", "y", "z"]', "at axes: it must be given"),
        (
            "t,x,y,z\n0,0,1.6,0\n",
            PLAIN + 'rotation = { form = "quaternion", columns = "q" }',
            "needs its order: xyzw, wxyz",
        ),
        (
            "t,x,y,z\n0,0,1.6,0\n",
            PLAIN.replace("unity", "openxr") + 'rotation = { form = "euler", columns = "e" }',
            "needs its order",
        ),
        ("t,x,y,z\n0,0,1.6,0\n", SEEING.replace("world", "head"), "needs the head's rotation"),
        ("t,x,y,z\n0,0,1.6,0\n", PLAIN.replace("unity", "godot"), "choose from: unity"),
        ("t,x,y,z\n0,0,1.6,0\n", PLAIN + "position\n", "not valid TOML.*line 5"),
        ("t,x,y,zed\n0,0,1.6,0\n", PLAIN, "line 1: there is no column 'z'"),
        ("t,x,y,z,x\n0,0,1.6,0,0\n", PLAIN, "two columns are called 'x'"),
        ("t,x,y,z\n0,0,160,0\n", PLAIN, "usually 160 m high"),
        ("t,x,y,z\n0,0,1.6,0\n11,0,1.6,0\n", PLAIN, "is the time really in s"),
        ("t,x,y,z\n0,0,1.6,0\n3,0,1.6,0\n0,1,1.6,0\n", PLAIN, "line 4: .*not one recording"),
        ("t,x,y,z\n0,0,1.6\n1,0,1.6\n2,0,1.6,0\n", PLAIN, "line 2: .*cut off"),
        ("t,x,y,z\n0,,,\n", PLAIN, "no row has a whole, valid head pose"),
    ],
)
def test_nothing_is_guessed_and_mistakes_are_named(tmp_path, table, profile, cause):
    with pytest.raises(modvr.InputError, match=cause):
        opened(tmp_path, table, profile)


def test_an_unknown_table_is_never_guessed_at(tmp_path):
    (tmp_path / "walk.csv").write_text("t,x,y,z\n0,0,1.6,0\n")
    with pytest.raises(UnknownTableError, match="--profile"):
        modvr.load(tmp_path / "walk.csv")


@pytest.mark.parametrize("name", built_in())
def test_a_profile_is_saved_as_it_is(tmp_path, name):
    built_in()[name].write(tmp_path / "copy.toml")
    assert Profile.read(tmp_path / "copy.toml").model_dump() == built_in()[name].model_dump()


def test_version_1_of_a_profile_and_a_room_open_whole(tmp_path):
    for file in (ROOT / "tests" / "formats" / "laboratory").iterdir():
        shutil.copy(file, tmp_path)
    (trial,) = modvr.load(tmp_path)
    assert (trial.subject, trial.trial, trial.task, trial.room.size) == ("ann", 2, 4, (6, 4))
    assert (trial.room.name_of(0), trial.room.name_of(1), trial.room.half_sizes.tolist()) == (
        "Lamp",
        "obstacle 0",
        [0.25, 0.114],
    )
    assert modvr.gaze(trial).samples.looked_at.tolist() == ["target", "missing"]


class TestRooms:
    TABLE = "Kind,Name,X,Y,Height,Size,Width,Depth\nfloor,,,,,,12,5\ngoal,,4,0,,,,\nstart,,-4,0,,,,\npath,,0,1,,,,\n"
    TABLE += "Target,=Café <b>,0.5,0.6,1.2,1.1,,\nobstacles,,2,-1.5,,,,\n"

    def attached(self, tmp_path, text, encoding="utf-8"):
        (tmp_path / "room.csv").write_bytes(text.encode(encoding))
        return opened(tmp_path, "t,x,y,z\n0,-4,1.6,0\n4,4,1.6,0\n", PLAIN)

    @pytest.mark.parametrize(
        ("change", "encoding"),
        [
            (str, "utf-8"),
            (lambda text: unicodedata.normalize("NFD", text.replace("-", "−")), "utf-8"),
            (lambda text: "Room B\n\n" + text.replace(",", ";").replace(".", ",") + ";;;;;;;\n", "cp1252"),
        ],
    )
    def test_a_typed_room_beside_the_recording_is_attached(self, tmp_path, change, encoding):
        trial = self.attached(tmp_path, change(self.TABLE), encoding)
        room = trial.room
        assert (room.size, room.fitted, room.waypoints.tolist()) == (
            (12, 5),
            False,
            [[-4, 0], [0, 1], [4, 0]],
        )
        np.testing.assert_equal(room.objects, [[0.5, 0.6, 1.2], [2, -1.5, np.nan]])
        assert room.name_of(0) == "=Café <b>" and trial.contacts_derived
        assert np.isfinite(trial.contact_times).tolist() == [
            True,
            False,
        ]  # only so large a target is in reach
        (again,) = modvr.load(*modvr.convert(trial, tmp_path / "out"))
        assert (again.room.names, again.room.half_sizes.tolist()) == (room.names, room.half_sizes.tolist())

    def test_rows_may_stop_early_sizes_be_radii_and_what_is_overhead_is_not_touched(self, tmp_path):
        trial = self.attached(tmp_path, "kind,x,y,z,radius\ntarget,0,0,3.5,0.2\ntarget,1,0\n")
        assert trial.room.half_sizes.tolist() == [0.2, 0.152]
        assert np.isfinite(trial.contact_times).tolist() == [False, True]

    @pytest.mark.parametrize(
        ("old", "new", "cause"),
        [
            ("Target", "Tagret", "line 6: 'Tagret' is not a kind"),
            ("0.5,0.6", ",0.6", "line 6: at x"),
            ("1.2,1.1", "-1.2,1.1", "line 6: .*is z the height"),
            ("12,5", "12,", "line 2: .*a width and a depth"),
            ("path,", "goal,", "line 5: the goal is given twice"),
            ("floor,,,", "floor,,50,0", "outside the room"),
        ],
    )
    def test_a_bad_room_is_explained(self, tmp_path, old, new, cause):
        with pytest.raises(modvr.InputError, match=cause):
            self.attached(tmp_path, self.TABLE.replace(old, new))


def test_a_simulated_walker_saved_in_unreals_convention_gives_its_parameters_back(tmp_path, samples):
    (tmp_path / "lab.profile.toml").write_text(
        'preset = "unreal"\ntime = { column = "ms", unit = "ms" }\n[head]\nposition = ["X", "Y", "Z"]'
    )
    for number, sample in enumerate(samples):
        sample = replace(sample, room=replace(sample.room, size=(20.0, 20.0)))
        room = sample.room
        for again, run in enumerate(
            Agents.beside(Walk.of(sample), Modular(TYPICAL), runs=5, seed=number).finish()
        ):
            ms = np.arange(0, 300 * len(run.route) - 299, 20)
            right, forward = (
                100 * np.interp(ms, 300 * np.arange(len(run.route)), axis) for axis in run.route.T
            )
            name = f"walker_{10 * number + again}_4"
            pd.DataFrame({"ms": ms, "X": forward, "Y": right, "Z": 165}).to_csv(
                tmp_path / f"{name}.csv", index=False
            )
            things = [
                ("target" if kind else "obstacle", x, y)
                for kind, (x, y, _) in zip(room.is_target, room.objects, strict=True)
            ]
            things += [("waypoint", x, y) for x, y in room.waypoints]
            pd.DataFrame(things, columns=["kind", "x", "y"]).to_csv(
                tmp_path / f"{name}.room.csv", index=False
            )
    study = modvr.load(tmp_path)
    (fit,) = modvr.fit(study, exclusion_m=0)
    assert (len(study), fit.subject, fit.task) == (180, "walker", 4)
    for true in TYPICAL:
        assert fit.parameters[true.name].reward == pytest.approx(true.reward, rel=0.12)
        assert fit.parameters[true.name].discount == pytest.approx(true.discount, abs=0.03)
    assert len(modvr.evaluate(study[:3])) == 3


def test_steps_across_a_dropout_are_not_decisions(tmp_path, samples):
    whole = samples[0]
    modvr.save_trial(whole, tmp_path / "a.trial.json")
    text = (tmp_path / "a.track.csv").read_text()
    (tmp_path / "a.track.csv").write_text(re.sub(r"(?m)^([67]\.[0-9]+),[^,]*,[^,]*", r"\1,,", text))
    walk = Walk.of(modvr.load(tmp_path)[0])
    assert sorted(set(Walk.of(whole).deciding) - set(walk.deciding)) == list(
        range(19, 28)
    )  # 27 has no heading
