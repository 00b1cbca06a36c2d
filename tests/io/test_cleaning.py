"""Faults in the head's samples are found, left out and named, and a sound recording is left alone."""

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr.sim.walk import Walk
from tests.helpers import assert_same_trial
from tests.laboratory import CURVE, PROFILE, loaded, paused, room, said, walk

RATES_HZ = [10 / 3, 10, 90]
XYZ = ["x", "y", "z"]


def between(table, start_s, end_s):
    return (table.t >= start_s) & (table.t <= end_s)


def facts(trial):
    return trial.room.count(np.isfinite(trial.contact_times)), trial.track.walked_m


def kinds(trial):
    return [str(finding.kind) for finding in trial.findings]


@pytest.mark.parametrize("rate_hz", [1, *RATES_HZ, 1000])
@pytest.mark.parametrize("speed", [0.3, 0.6, 1.5, 3.5])
def test_a_sound_walk_is_not_altered(tmp_path, rate_hz, speed):
    table = paused(walk(rate_hz=rate_hz, curve=CURVE * 3, speed=speed), 4, 3)
    study = loaded(tmp_path, table, False)
    assert study[0].track.raw is None and not study.cautions
    assert np.array_equal(study[0].track.position, table[["x", "y"]])


def test_the_real_recordings_raise_no_false_alarm(study, shared):
    recordings = [
        modvr.load(folder)[0] for folder in (shared / "data/gaze").iterdir() if "vergence" not in folder.name
    ]
    assert len(study) == 448 and len(recordings) == 5
    assert [trial for trial in [*study, *recordings] if trial.findings] == []
    assert all(trial.track.raw is None for trial in study)


def test_a_walk_through_the_origin_is_no_placeholder(tmp_path):
    t = np.arange(100) / 10
    table = paused(pd.DataFrame({"t": t, "x": (0.6 * t - 3).round(4), "y": 0.0, "z": 1.65}), 5, 2)
    assert (table.x == 0).sum() > 20 and not loaded(tmp_path, table, False).cautions


@pytest.mark.parametrize("rate_hz", RATES_HZ)
@pytest.mark.parametrize(
    "value", [(0, 0, 0), (0, 0, 1.6), (-1, -1, -1), (-999, -999, -999), (1e38, 1e38, 1e38)]
)
@pytest.mark.parametrize(
    "rows", [slice(0, 1), slice(0, 4), slice(30, 31), slice(-2, None), slice(3, None, 11)]
)
def test_placeholders_are_left_out_and_named(tmp_path, rate_hz, value, rows):
    table = walk(rate_hz=rate_hz)
    (clean,) = loaded(tmp_path / "clean", table)
    table.loc[table.index[rows], XYZ] = value
    study = loaded(tmp_path / "spoilt", table)
    (trial,) = study
    assert np.flatnonzero(~trial.track.tracked).tolist() == table.index[rows].tolist()
    assert facts(trial)[0] == facts(clean)[0] == (5, 0)
    assert facts(trial)[1] == pytest.approx(clean.track.walked_m, abs=0.1 + 2.5 / rate_hz)
    assert "left out" in said(study) and trial.room.size == pytest.approx(clean.room.size, abs=0.2)
    assert np.array_equal(trial.track.raw.position, table[["x", "y"]])


def test_a_recording_that_is_mostly_placeholders_keeps_the_rest(tmp_path):
    table = walk()
    table.loc[table.t < 12, XYZ] = 0
    study = loaded(tmp_path, table)
    assert "placeholder for the head's position at 0.0 to 12.0 s" in said(study)
    assert Walk.of(study[0]).t[Walk.of(study[0]).start] == pytest.approx(12)


@pytest.mark.parametrize("rate_hz", RATES_HZ)
@pytest.mark.parametrize(
    ("samples", "offset"), [(1, (0, 3, 0)), (1, (-0.8, 0, 0)), (1, (0, 0, 2)), (3, (2, 2, 0))]
)
def test_a_spike_adds_no_distance_and_no_contact(tmp_path, rate_hz, samples, offset):
    table = walk(rate_hz=rate_hz)
    (clean,) = loaded(tmp_path / "clean", table)
    row = round(6.6 * rate_hz)
    table.loc[row : row + samples - 1, XYZ] += np.array(offset)
    study = loaded(tmp_path / "spoilt", table)
    assert np.flatnonzero(~study[0].track.tracked).tolist() == list(range(row, row + samples))
    assert facts(study[0])[0][1] == 0 and "jump off its route" in said(study) and "at 6.6" in said(study)
    unseen_m = 0.6 * (samples + 1) / rate_hz if len(study[0].track.stretches) > 1 else 0
    assert study[0].track.walked_m == pytest.approx(clean.track.walked_m - unseen_m, abs=0.06)


@pytest.mark.parametrize("rate_hz", RATES_HZ)
@pytest.mark.parametrize("how", ["lost tracking", "dropout", "placeholder", "frozen tracking", "spike"])
def test_nothing_is_derived_from_a_stretch_that_was_not_seen(tmp_path, rate_hz, how):
    """The straight line across the gap goes through an obstacle, which the walk went round."""
    table = walk(rate_hz=rate_hz).assign(gx=1.0, gy=lambda rows: 0.3 * np.sin(rows.t), gz=0.0)
    gap = between(table, 5.4, 11)
    before, after = table[table.t < 5.4].iloc[-1], table[table.t > 11].iloc[0]
    things = room(obstacles=[((before.x + after.x) / 2, (before.y + after.y) / 2)])
    profile = PROFILE + '[[eyes]]\nform = "vector"\ncolumns = ["gx", "gy", "gz"]\nframe = "world"\n'
    (clean,) = loaded(tmp_path / "clean", table, things, profile)
    if how == "dropout":
        table = table[~gap]
    else:
        table.loc[gap, XYZ] = {
            "lost tracking": np.nan,
            "placeholder": 0.0,
            "frozen tracking": before[XYZ].to_numpy(),
            "spike": table.loc[gap, XYZ] + [0, 4, 0],
        }[how]
    (trial,) = loaded(tmp_path / "spoilt", table, things, profile)

    assert kinds(trial) == [how] and trial.findings[0].spans_s[0] == pytest.approx((5.4, 11), abs=0.31)
    assert facts(clean)[0] == (5, 0) and facts(trial)[0] == (3, 0)
    assert trial.track.walked_m == pytest.approx(clean.track.walked_m - 0.6 * (after.t - before.t), abs=0.12)
    steps = Walk.of(trial)
    assert not ((steps.t[steps.deciding] > 5.11) & (steps.t[steps.deciding] < 11)).any()
    assert not modvr.gaze(trial).samples.query("5.4 <= t <= 11").valid.any()


@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_a_teleport_is_not_walked_and_both_sides_are_kept(tmp_path, rate_hz):
    whole = walk(rate_hz=rate_hz)
    table = whole[~between(whole, 5.4, 11)].assign(t=lambda rows: np.arange(len(rows)) / rate_hz)
    things = room(obstacles=[whole.loc[between(whole, 5.4, 11), ["x", "y"]].iloc[[0, -1]].mean()])
    (trial,) = loaded(tmp_path, table, things)
    assert kinds(trial) == ["teleport"] and trial.track.tracked is None and facts(trial)[0] == (3, 0)
    assert trial.track.walked_m == pytest.approx(0.6 * table.t.iloc[-1], abs=0.3)
    steps = Walk.of(trial)
    assert np.linalg.norm(steps.steps[steps.deciding], axis=1).max() < 0.25


@pytest.mark.parametrize("rate_hz", [10, 30, 90, 250])
@pytest.mark.parametrize("jitter_m", [0.002, 0.01])
@pytest.mark.parametrize("where", ["in a pause", "throughout"])
def test_jitter_is_not_distance_walked_and_standing_is_no_decision(tmp_path, rate_hz, jitter_m, where):
    (clean,) = loaded(tmp_path / "clean", walk(rate_hz=rate_hz))
    table = paused(walk(rate_hz=rate_hz), 8, 10, jitter_m if where == "in a pause" else 0)
    if where == "throughout":
        table[["x", "y"]] += np.random.default_rng(1).normal(0, jitter_m, (len(table), 2))
    (trial,) = loaded(tmp_path / "noisy", table)
    assert kinds(trial) == ["jitter"] and facts(trial)[0] == (5, 0)
    assert trial.track.walked_m == pytest.approx(clean.track.walked_m, abs=0.12)
    assert len(Walk.of(trial).deciding) == pytest.approx(len(Walk.of(clean).deciding), abs=3)


def test_positions_rounded_to_centimetres_or_updated_slowly_are_no_faults(tmp_path):
    table = walk(rate_hz=90, speed=1.4)
    (clean,) = loaded(tmp_path / "clean", table)
    (rounded,) = loaded(tmp_path / "rounded", table.round({"x": 2, "y": 2}))
    (held,) = loaded(tmp_path / "held", table.iloc[table.index // 18 * 18].assign(t=table.t.to_numpy()))
    assert set(kinds(rounded)) <= {"jitter"} and not held.findings
    assert rounded.track.walked_m == pytest.approx(clean.track.walked_m, abs=0.1)


@pytest.mark.parametrize("rate_hz", [30, 90, 250])
@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize("offset", [(0, 0.08, 0), (-0.12, 0, 0), (0.1, 0.1, 0.1)])
def test_a_spike_of_some_centimetres_is_not_walked(tmp_path, rate_hz, samples, offset):
    table = walk(rate_hz=rate_hz)
    (clean,) = loaded(tmp_path / "clean", table)
    spiked = (table.index % rate_hz < samples) & between(table, 0.5, 19.5)
    table.loc[spiked, XYZ] += np.array(offset)
    (trial,) = loaded(tmp_path / "spoilt", table)
    assert kinds(trial) == ["spike"]
    assert trial.track.tracked[~spiked].all()
    assert trial.track.walked_m == pytest.approx(clean.track.walked_m, abs=0.05)


@pytest.mark.parametrize("rate_hz", [5, 10, 90])
def test_a_quick_dodge_is_no_spike(tmp_path, rate_hz):
    t = np.arange(10 * rate_hz) / rate_hz
    table = pd.DataFrame({"t": t, "x": 1.0, "y": 1 + 0.6 * np.exp(-10 * (t - 5) ** 2), "z": 1.6})
    assert not loaded(tmp_path, table.round(5), False).cautions


@pytest.mark.parametrize("rate_hz", [10, 30, 90])
@pytest.mark.parametrize("grid_m", [0.05, 0.1])
def test_coarse_rounding_adds_no_distance(tmp_path, rate_hz, grid_m):
    table = paused(walk(rate_hz=rate_hz), 8, 3)
    (clean,) = loaded(tmp_path / "clean", table)
    table[["x", "y"]] = (grid_m * (table[["x", "y"]] / grid_m).round()).round(4)
    (trial,) = loaded(tmp_path / "rounded", table)
    assert kinds(trial) == ["jitter"]
    assert trial.track.walked_m == pytest.approx(clean.track.walked_m, rel=0.02)


@pytest.mark.parametrize("repeats", [2, 3, 8])
def test_noise_that_is_held_between_updates_adds_no_distance(tmp_path, repeats):
    table = walk(rate_hz=30)
    (clean,) = loaded(tmp_path / "clean", table)
    table[["x", "y"]] += np.random.default_rng(0).normal(0, 0.01, (len(table), 2))
    held = table.loc[table.index.repeat(repeats)].assign(t=lambda rows: np.arange(len(rows)) / (30 * repeats))
    (trial,) = loaded(tmp_path / "held", held)
    assert kinds(trial) == ["jitter"]
    assert trial.track.walked_m == pytest.approx(clean.track.walked_m, abs=0.15)


def test_a_walk_may_go_far_from_the_origin(tmp_path):
    table = pd.DataFrame({"t": np.arange(2000) / 10, "x": 0.13 * np.arange(2000), "y": 0.5, "z": 1.6})
    table.loc[1500, XYZ] = -999
    (trial,) = loaded(tmp_path / "lab", table, False)
    (again,) = modvr.load(*modvr.convert(trial, tmp_path / "out"))
    assert kinds(trial) == ["placeholder"]
    assert trial.track.walked_m == again.track.walked_m == pytest.approx(259.87)


def test_a_table_whose_up_axis_is_another_is_refused(tmp_path):
    table = walk().assign(y=1.65, z=lambda rows: rows.x + 1).assign(x=walk().y)
    with pytest.raises(
        modvr.InputError, match=r"forward axis stays near 1\.65 m, so that axis is probably up"
    ):
        loaded(tmp_path, table, False)


def test_importing_keeps_the_raw_samples_and_the_findings(tmp_path):
    table = paused(walk(), 8, 10, 0.003)
    table.loc[0, XYZ] = 0
    table.loc[100, "y"] += 3
    (trial,) = loaded(tmp_path / "lab", table.to_csv(index=False) + "end of log\n")
    (again,) = modvr.load(*modvr.convert(trial, tmp_path / "out"))
    assert_same_trial(again, trial)
    assert again.findings == trial.findings and kinds(again) == ["rows", "placeholder", "spike", "jitter"]
    assert np.array_equal(again.track.raw.position, trial.track.raw.position)
    assert again.fingerprint == trial.fingerprint


def test_a_scripts_own_trial_is_cleaned_the_same(tmp_path):
    table = walk()
    table.loc[100, "y"] += 3
    (read,) = loaded(tmp_path, table)
    track = modvr.Track(table.t.to_numpy(), table[["x", "y"]].to_numpy(), table.z.to_numpy())
    made = modvr.clean(modvr.Trial("p", 1, 4, read.room, track, read.contact_times, contacts_derived=True))
    assert_same_trial(made, read)
    assert made.findings == read.findings == modvr.clean(read).findings
