from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modvr
from tests.helpers import assert_same_trial, data_lines, write_data


def test_the_whole_study_loads(study):
    assert (len(study), sum(len(trial.track) for trial in study), list(study.problems)) == (448, 44_124, [])
    assert len({trial.subject for trial in study}) == 25
    assert Counter(trial.task for trial in study) == dict.fromkeys((1, 2, 3, 4), 112)


def test_every_walk_ends_at_its_goal_and_invents_no_head_or_gaze(study):
    for trial in study:
        assert np.linalg.norm(trial.track.position[-1] - trial.room.waypoints[-1]) < 0.8
        assert (trial.track.height, trial.track.rotation, trial.track.gaze) == (None, None, None)
        assert not trial.simulated


def test_a_file_is_read_into_the_rooms_frame(tmp_path):
    (trial,) = modvr.load(write_data(tmp_path / "7_12_3.data"))
    assert (trial.subject, trial.trial, trial.task) == (7, 12, 3)
    assert trial.room.objects[:, :2].tolist() == [[-0.5, 0.1], [1, 1.5], [0.25, -1]]
    assert trial.room.is_target.tolist() == [True, True, False]
    assert trial.room.waypoints[:, 0].tolist() == [-2, -1, 0, 1, 2]
    assert trial.contact_times.tolist() == [1.5, np.inf, np.inf]
    assert trial.track.duration_s == pytest.approx(3.3)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("7_12_3 (1).DATA", (7, 12, 3)),
        ("ann_2_4.data", ("ann", 2, 4)),
        ("my walk.data", (None, "my walk", None)),
    ],
)
def test_labels_come_from_the_name(tmp_path, name, labels):
    write_data(tmp_path / name)
    (trial,) = modvr.load(tmp_path)
    assert (trial.subject, trial.trial, trial.task) == labels


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\n\n"), "utf-16"),
        (lambda text: "Séance 3\n\n" + text.rstrip(), "cp1252"),
        (lambda text: "# index # pose # targets # obstacles # path # goal\n" + text, "utf-8"),
        (lambda text: text.replace("#", " # ").replace(",", ", ").replace(";", "; "), "utf-8"),
        (lambda text: text.replace(";#", "#").replace("nan", "NaN"), "utf-8"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(tmp_path, change, encoding):
    clean, other = write_data(tmp_path / "1_1_1.data"), tmp_path / "1_2_1.data"
    other.write_bytes(change(clean.read_text()).encode(encoding))
    assert_same_trial(modvr.load(clean)[0], modvr.load(other)[0])


def edited(line, old, new):
    lines = data_lines()
    assert old in lines[line - 1]
    lines[line - 1] = lines[line - 1].replace(old, new, 1)
    return lines


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ([""], 1, "empty"),
        (["name,age", "Ann,3"], 1, "not a trial"),
        ([*data_lines(6), data_lines()[6][:25]], 7, "cut off"),
        ([*data_lines(6), data_lines()[6][:-4]], 7, "the goal"),
        (edited(4, "-1.0,0.0;", "-1.0,0.5;"), 4, "path changes"),
        (edited(4, "-2.0,0.0;#2.0,0.0", "-2.0,0.0;#-2.0,0.0"), 4, "path changes"),
        (edited(8, "#1.0,1.5;", "#-0.5,0.1;1.0,1.5;"), 8, "comes back"),
        (edited(3, "0.25,-1.0", "0.35,-1.0"), 3, "has moved"),
        (data_lines(4) + data_lines(4), 5, "not one trial"),
        (data_lines()[:3] + data_lines()[4:], 4, "samples are missing"),
        (edited(1, "0#", "O#"), 1, "index"),
        ([data_lines()[0][20:], *data_lines()[1:]], 1, "cut off"),
        (edited(2, "-1.7", "nan"), 2, "not within"),
        (edited(2, "-1.7", "-1,7"), 2, "3 numbers"),
        (edited(1, "1.0,1.5;", "1.0,1.5;" * 1001), 1, "limit"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(tmp_path, lines, line, cause):
    with pytest.raises(modvr.InputError, match=rf"bad\.data, line {line}: .*{cause}"):
        modvr.load(write_data(tmp_path / "bad.data", lines))


def test_a_binary_file_is_refused(tmp_path):
    (tmp_path / "photo.data").write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(modvr.InputError, match=r"photo\.data, line 1: this is not a"):
        modvr.load(tmp_path)


@given(st.integers(0, 900), st.integers(0, 40), st.text("0123456789.,;#-e\n nfi²", max_size=6))
def test_damage_gives_a_sound_trial_or_a_clear_error(tmp_path_factory, place, cut, inserted):
    text, path = "\n".join(data_lines()), tmp_path_factory.getbasetemp() / "damaged.data"
    path.write_text(text[:place] + inserted + text[place + cut :], encoding="utf-8")
    try:
        (trial,) = modvr.load(path)
    except modvr.InputError as error:
        assert error.line
    else:
        assert np.isfinite(trial.track.position).all() and np.isfinite(trial.room.objects[:, :2]).all()
