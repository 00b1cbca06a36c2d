import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import modvr
from tests.helpers import ROOT, SAMPLES, assert_same_trial, straight_trial

VERSION_1 = ROOT / "tests" / "formats" / "trial"


@pytest.fixture
def folder(tmp_path):
    for file in VERSION_1.glob("walk.*"):
        shutil.copy(file, tmp_path)
    return tmp_path


def rewrite(path, change, encoding="utf-8"):
    path.write_bytes(change(path.read_text(encoding="utf-8")).encode(encoding))


def test_version_1_opens_whole():
    (trial,) = modvr.load(VERSION_1)
    assert (trial.subject, trial.trial, trial.task, trial.simulated) == ("Zoë", 2, 4, True)
    assert trial.room.size == (6, 5)
    np.testing.assert_equal(trial.room.objects, [[0.5, 0.1, 1.4], [1, -1, np.nan]])
    assert trial.track.t.tolist() == [0, 0.5, 1, 1.5]
    assert trial.track.height.tolist() == [1.6, 1.61, 1.62, 1.6]
    assert trial.contact_times.tolist() == [1, np.inf]
    assert trial.track.axes_at(trial.track.t)[2, :, 0] == pytest.approx([0.28, 0.96, 0])  # turned left
    facts = modvr.info(trial).iloc[0]
    assert (facts.gaze_valid_share, facts.eye_head_angle_deg) == pytest.approx((0.75, 36.87), abs=0.01)


def test_saving_and_opening_loses_nothing(tmp_path, samples):
    for name, trial in (
        ("full", samples[5]),
        ("bare", straight_trial([(0, 0), (1, 1)], 1, subject="=é [x]")),
    ):
        modvr.save_trial(trial, tmp_path / f"{name}.trial.json")
        (again,) = modvr.load(tmp_path / f"{name}.track.csv")
        assert_same_trial(trial, again)
        assert (again.subject, again.simulated) == (trial.subject, trial.simulated)
    with pytest.raises(modvr.ModvrError, match="exists"):
        modvr.save_trial(samples[0], tmp_path / "full.trial.json")


def test_only_position_is_needed(tmp_path):
    (tmp_path / "a.trial.json").write_text('{"format": "modvr-trial", "version": 1}')
    (tmp_path / "a.track.csv").write_text("t,x,y\n0,0,0\n1,3,-4\n")
    (trial,) = modvr.load(tmp_path)
    facts = modvr.info(trial).iloc[0]
    assert (facts.trial, facts.walked_m, facts.targets_collected, facts.gaze_valid_share) == (
        "a",
        5,
        None,
        None,
    )
    assert trial.room.contains(trial.track.position).all()


def test_contacts_that_are_not_logged_are_derived_and_say_so(folder):
    rewrite(folder / "walk.trial.json", lambda text: json.dumps(json.loads(text) | {"contacts": None}))
    (trial,) = modvr.load(folder)
    assert trial.contacts_derived
    assert trial.contact_times == pytest.approx([0.8476, np.inf], abs=0.001)


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace(".", ","), "cp1252"),
        (lambda text: text.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (lambda text: text.upper().replace("GAZE_", "Gaze "), "utf-8-sig"),
        (lambda text: "Zoë, trial 2\n\n" + text.replace("\n", "\n,,,,,,,,,,\n"), "utf-8"),
        (lambda text: text.replace(",", ", ").replace("\n", ",\n"), "utf-8"),
        (lambda text: re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', text), "utf-8"),
        (lambda text: text.replace(",,,", ",NA,NA,NA"), "utf-8"),
        (lambda text: text.replace(",,,", ",0,0,0").replace("gaze_", "gaze"), "utf-8"),
        (lambda text: "".join(f"remark,{line}\n" for line in text.splitlines()), "utf-8"),
    ],
)
def test_a_track_saved_another_way_reads_the_same(folder, change, encoding):
    rewrite(folder / "walk.track.csv", change, encoding)
    assert_same_trial(modvr.load(folder)[0], modvr.load(VERSION_1)[0])


def test_a_dropout_of_the_tracker_is_marked_and_saved_as_one(folder):
    rewrite(folder / "walk.track.csv", lambda text: text.replace("-0.25,0.05,1.61", ",,"))
    (trial,) = modvr.load(folder)
    assert trial.track.tracked.tolist() == [True, False, True, True]
    modvr.save_trial(trial, folder / "again" / "walk.trial.json")
    assert_same_trial(modvr.load(folder / "again")[0], trial)


def test_keys_and_keywords_may_be_in_any_case(folder):
    rewrite(folder / "walk.trial.json", lambda text: re.sub(r'"[a-z-]+"', lambda word: word[0].upper(), text))
    assert_same_trial(modvr.load(folder)[0], modvr.load(VERSION_1)[0])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("track.csv", "1.6,0,0,0,1,0.6,0.8,0\n", "1.", "csv, line 5: .*cut off"),
        ("track.csv", "11.5,1.0,0.0,1.6,0,0,0,1,0.6,0.8,0\n", "", "csv, line 4: .*cut off"),
        ("track.csv", "11.0,", "10.5,", "csv, line 4: t does not increase"),
        ("track.csv", "-0.25", "left", "csv, line 3: 'left' in column x is not a number"),
        ("track.csv", "-0.25", "", "csv, line 3: x or y is missing"),
        ("track.csv", "-0.25", '"1,250"', "csv, line 3: .*ambiguous"),
        ("track.csv", "-0.25", "-0,25", "csv, line 3: .*decimal marks"),
        ("track.csv", "0.6,0.8,,,", "6,8,,,", "csv, line 4: .*unit quaternion"),
        ("track.csv", "0.8,0,-0.6", "3,0,1", "csv, line 3: .*length 1"),
        ("track.csv", "t,x,y,z", "t,x,z,y", "csv, line 2: .*is the right axis up"),
        (
            "trial.json",
            '"size": [6, 5]',
            '"size": [6, 5], "centre": [20, 0]',
            "csv: .*outside the room",
        ),
        ("track.csv", "qw", "w", "csv, line 1: .*qw is missing"),
        ("track.csv", "z,qx", "x,qx", "csv, line 1: two columns"),
        ("track.csv", "t,x", "when,x", "csv, line 1: there is no column 't'"),
        ("trial.json", "11.0}]\n}", "11", "json, line 16: the file is cut off"),
        ("trial.json", '"task": 4,', '"task": 4', "json, line 7: this is not valid JSON"),
        ("trial.json", "modvr-trial", "geojson", "json, line 1: this is not a modvr-trial file"),
        ("trial.json", '"version": 1', '"version": 3', "newer modvr"),
        ("trial.json", '"obstacles"', '"obstacle"', r"room\.obstacle: there is no such key"),
        ("trial.json", '"x": 0.5', '"x": NaN', r"room\.targets\[0\]\.x"),
        ("trial.json", '"task": 4', '"task": 4, "Task": 3', "given twice"),
        ("trial.json", '"index": 0', '"index": 1', "target 1 does not exist"),
        ("trial.json", '"t": 11.0', '"t": 1.0', "outside the track"),
        ("trial.json", "11.0}", '11}, {"kind": "target", "index": 0, "t": 10}', "touched twice"),
    ],
)
def test_a_bad_trial_is_explained(folder, file, old, new, message):
    rewrite(folder / f"walk.{file}", lambda text: text.replace(old, new, 1))
    with pytest.raises(modvr.InputError, match=message):
        modvr.load(folder)


@pytest.mark.parametrize(
    ("lost", "message"), [("track.csv", "is missing"), ("trial.json", "not a whole trial")]
)
def test_half_a_trial_is_reported(folder, lost, message):
    (folder / f"walk.{lost}").unlink()
    with pytest.raises(modvr.InputError, match=message):
        modvr.load(folder)


def test_the_samples_are_a_simulated_study_with_head_and_eye(samples):
    assert {(trial.subject, trial.task) for trial in samples} == {
        (f"S{s}", t) for s in (1, 2, 3) for t in (1, 2, 3, 4)
    }
    facts = modvr.info(samples)
    assert facts.simulated.all()
    assert facts.gaze_valid_share.between(0.9, 0.999).all() and facts.eye_head_angle_deg.between(3, 30).all()


def test_the_seeded_script_makes_the_samples(tmp_path, samples):
    subprocess.run([sys.executable, SAMPLES.parent / "generate.py", tmp_path], check=True)
    for made, shipped in zip(modvr.load(tmp_path), samples, strict=True):
        np.testing.assert_allclose(made.track.position, shipped.track.position, atol=0.002)
        np.testing.assert_allclose(made.track.gaze.direction, shipped.track.gaze.direction, atol=0.01)


def test_a_track_in_the_wrong_unit_is_refused_where_one_far_sample_is_only_left_out(folder):
    rewrite(folder / "walk.track.csv", lambda text: text.replace("-0.25", "-250", 1))
    assert modvr.load(folder)[0].track.tracked.tolist() == [True, False, True, True]
    rewrite(folder / "walk.track.csv", lambda text: text.replace("11.5,1.0", "11.5,1000", 1))
    with pytest.raises(modvr.InputError, match=r"csv, line 3: .*is the unit of length right"):
        modvr.load(folder)
