from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat

import modvr
from tests.helpers import assert_same_trial, straight_trial

TASK_NAMES = {1: "none", 2: "obst", 3: "targ", 4: "both"}


def record(trial, place):
    """A trial laid out as the authors' converter expects, to stand at `place` in pRes, counted from 1."""
    room, track = trial.room, trial.track
    present = trial.present_at(np.append(track.t, track.t[-1]))

    def table(places, shown):
        return {name: np.where(shown, places[:, axis], -100.0) for axis, name in enumerate(("posX", "posZ"))}

    path = np.vstack([room.waypoints[::-1] if place % 2 else room.waypoints, np.full((3, 2), -100)])
    return {
        "trialNum": float(trial.trial),
        "taskName": TASK_NAMES[trial.task],
        "agentX": track.position[:, 0] + 1e-5,
        "agentZ": track.position[:, 1],
        "agentAngle": np.zeros(len(track)),
        "targ": table(room.objects[room.is_target], present[:, room.is_target]),
        "obst": table(room.objects[~room.is_target], present[:, ~room.is_target]),
        "path": table(path, np.ones((len(present), 1), dtype=bool)),
    }


def save(path, records, subject=31):
    structs = np.array(
        [[tuple(one.values()) for one in records]], dtype=[(name, object) for name in records[0]]
    )
    savemat(path, {"subjNum": float(subject), "pRes": structs}, do_compression=True)
    return path


def test_a_subjects_file_opens_like_their_data_files(tmp_path, study):
    trials = study.select(subject=31)
    practice = record(trials[0], 1) | {"taskName": "practice"}
    save(
        tmp_path / "subj31.parsed.mat",
        [practice, *(record(trial, place) for place, trial in enumerate(trials, start=2))],
    )
    opened = modvr.load(tmp_path)
    assert not opened.problems
    for ours, theirs in zip(opened, trials, strict=True):
        assert (ours.subject, ours.trial, ours.task) == (theirs.subject, theirs.trial, theirs.task)
        assert_same_trial(ours, theirs)


def test_moving_objects_open_and_damaged_trials_are_skipped_with_the_reason(tmp_path):
    still, moving, damaged = (
        record(straight_trial([(0, 1), (1, 1)], 1, trial=n, speed=0.4 + n / 10), n) for n in (1, 2, 3)
    )
    moving["obst"]["posZ"] += np.linspace(0, 1, len(moving["obst"]["posZ"]))[:, None]
    damaged["agentX"][4] = np.nan
    opened = modvr.load(save(tmp_path / "subj31.parsed.mat", [still, moving, damaged]))
    assert [trial.trial for trial in opened] == [1, 2] and opened[0].room.waypoints[-1].tolist() == [3, 0]
    assert [problem.cause for problem in opened.problems] == [
        "trial 3 cannot be read: a position is not a number within 100 m of the origin",
    ]
    room = opened[1].room
    assert room.moving.tolist() == [False, True]
    rows = len(moving["obst"]["posZ"])
    expected = np.array([[1, 1], [1, 1 + 10 / (rows - 1)]])
    assert room.placement_at(np.array([0, 3.0])).position[:, 1] == pytest.approx(expected, abs=1e-3)
    assert "moving objects" in modvr.left_out(opened, protocol="published")[opened[1]]
    assert len(modvr.evaluate(opened)) == 2


def test_a_moving_object_that_goes_was_touched_only_if_the_person_was_near(tmp_path):
    struct = record(straight_trial([(0, 0), (1, 2.5)], 1), 1)
    drift = np.linspace(0, 0.1, len(struct["obst"]["posZ"]))[:, None]
    struct["targ"]["posZ"] += np.where(struct["targ"]["posZ"] == -100, 0, drift)
    struct["obst"]["posX"][5:] = struct["obst"]["posZ"][5:] = -100
    (trial,) = modvr.load(save(tmp_path / "subj31.parsed.mat", [struct]))
    assert trial.contact_times.tolist() == [pytest.approx(4.8), np.inf]
    assert trial.room.placement_at(np.array([1.0, 9.0])).exists.tolist() == [[True, True], [True, False]]


def test_other_shapes_are_read_or_named_and_never_lose_objects(tmp_path):
    trial = straight_trial([(0, 0), (1, 1)], 1)
    one, short = record(trial, 1), record(replace(trial, trial=2), 2)
    one["targ"], one["obst"] = {name: column.T for name, column in one["targ"].items()}, np.empty((0, 0))
    short["obst"] = {name: column[:-8] for name, column in short["obst"].items()}
    opened = modvr.load(save(tmp_path / "subj31.parsed.mat", [one, short]))
    assert opened[0].contact_times.tolist() == [pytest.approx(4.8)]
    assert "obst.posX has 27 rows for 34 samples" in opened.problems[0].cause


def test_the_older_export_is_told_what_it_lacks(shared):
    with pytest.raises(
        modvr.InputError, match=r"lack target positions \(targ\), obstacle positions \(obst\), waypoints"
    ):
        modvr.load(shared / "data" / "study-mat")


def test_foreign_and_cut_off_files_are_explained(tmp_path):
    savemat(tmp_path / "other.mat", {"x": 1})
    with pytest.raises(modvr.InputError, match="lacks subjNum and pRes"):
        modvr.load(tmp_path / "other.mat")
    whole = save(tmp_path / "cut.mat", [record(straight_trial(), 1)]).read_bytes()
    for size in (0, 60, len(whole) - 40):
        (tmp_path / "cut.mat").write_bytes(whole[:size])
        with pytest.raises(modvr.InputError, match="not a whole MATLAB file"):
            modvr.load(tmp_path / "cut.mat")
