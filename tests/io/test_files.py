import shutil
from collections import Counter

import pandas as pd
import pytest

import modvr
from modvr.core import limits
from modvr.io.output import atomic, check_output, file_name, write_table
from tests.helpers import data_lines, write_data


def test_one_bad_file_is_reported_and_the_rest_open(tmp_path):
    for i, name in enumerate(["a/1_10_1.data", "a/b/1_9_1.data", "2_1_1.data"]):
        write_data(tmp_path / name, data_lines(y=i / 10))
    write_data(tmp_path / "a" / "1_3_1.data", ["0#1,2"])
    for passed_over in ("notes.txt", "trials.csv", "params.json", "._1_9_1.data", ".git/1_1_1.data"):
        write_data(tmp_path / passed_over, ["other"])
    study = modvr.load(tmp_path, tmp_path / "a")
    assert [(trial.subject, trial.trial) for trial in study] == [(1, 9), (1, 10), (2, 1)]
    assert [(problem.path.name, problem.line) for problem in study.problems] == [("1_3_1.data", 1)]


def test_a_copy_opens_once(tmp_path):
    shutil.copy(write_data(tmp_path / "1_1_1.data"), tmp_path / "1_1_1 copy.data")
    study = modvr.load(tmp_path)
    assert [trial.path.name for trial in study] == ["1_1_1.data"]
    assert "is a copy of" in str(study.problems[0])


def test_paths_without_trials_are_errors(tmp_path):
    with pytest.raises(modvr.InputError, match="holds no trials"):
        modvr.load(tmp_path)
    with pytest.raises(modvr.InputError, match="no such file"):
        modvr.load(tmp_path / "lost")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.data").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(modvr.InputError, match="limit of 256 MB"):
        modvr.load(tmp_path)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "result.csv").write_text("old")
    with pytest.raises(modvr.ModvrError, match="No space"), atomic(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"result.csv": "old"}


def test_outputs_that_would_destroy_something_are_refused(tmp_path):
    (old := tmp_path / "old.csv").write_text("old")
    for path, options, cause in (
        (old, {"overwrite": False}, "exists"),
        (old, {"overwrite": True, "inputs": [old]}, "is an input"),
        (tmp_path / "1_1_1.DATA", {"overwrite": True}, "a recording's"),
        (tmp_path, {"overwrite": True}, "not a file"),
        (old / "new.csv", {"overwrite": True}, "cannot be written"),
    ):
        with pytest.raises(modvr.ModvrError, match=cause):
            check_output(path, **options)


def test_labels_stay_text_in_a_spreadsheet(tmp_path):
    write_table(pd.DataFrame({"subject": ["=1+1", 31, None], "x": [-1.5, 2, 3]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["subject,x", "'=1+1,-1.5", "31,2.0", ",3.0"]


def test_a_file_cut_at_a_line_end_is_pointed_out_and_never_trains_its_original(tmp_path):
    write_data(tmp_path / "1_2_1.data", data_lines(7))
    (caution,) = modvr.load(tmp_path).cautions
    assert "1_2_1.data: trial 2 ends 2.2 m from its goal, after 7 samples; is it cut off" in str(caution)
    write_data(tmp_path / "1_3_1.data", data_lines(14))
    study = modvr.load(tmp_path)
    assert [trial.trial for trial in study] == [3] and not study.cautions
    assert "trial 2 is a copy of all or part of" in str(study.problems[0])


def test_subjects_are_neither_merged_nor_mistaken_for_copies(tmp_path):
    for name, y in (("7_1_1", 0), ("007_1_1", 0), ("later/7_01_1", 0.1)):
        write_data(tmp_path / f"{name}.data", data_lines(14, y))
    study = modvr.load(tmp_path)
    assert Counter(trial.subject for trial in study) == {7: 2, "007": 1}
    assert ["is it the same person" in str(caution) for caution in study.cautions] == [True]


def test_a_label_never_names_a_device_or_another_folder():
    assert [file_name(one) for one in ("Aux", "com1", "conny", "../a b")] == [
        "Aux-",
        "com1-",
        "conny",
        "-a-b",
    ]
