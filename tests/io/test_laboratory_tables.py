"""Tables as laboratories write them give what a clean one gives, or a message with the cause."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import modvr
from modvr.io.labels import labels_in_name
from tests.helpers import assert_same_trial, opened
from tests.laboratory import PROFILE, loaded, said, walk, written

SECONDS = 'time = { column = "t", unit = "s" }'


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("clean"), [walk(number, 20) for number in (1, 2, 3)])


def labels(study):
    return [(trial.subject, trial.trial, trial.task) for trial in study]


class TestSeveralInOneTable:
    @pytest.mark.parametrize("clock", ["restarts", "runs on"])
    def test_a_trial_column_splits_it(self, tmp_path, clean, clock):
        parts = [
            walk(n, 20).assign(Trial=n, t=lambda rows, n=n: rows.t + 25 * n * (clock == "runs on"))
            for n in (1, 2, 3)
        ]
        study = loaded(tmp_path, pd.concat(parts))
        assert labels(study) == labels(clean) and not study.cautions
        for trial, expected in zip(study, clean, strict=True):
            assert_same_trial(trial, expected)

    def test_labels_come_from_columns_of_text_even_when_rows_take_turns(self, tmp_path, clean):
        people = [
            walk(n, 20).assign(who=name, instruction="avoid") for n, name in enumerate(["ann", "bob"], 1)
        ]
        table = pd.concat(people).sort_values("t", kind="stable")
        table.loc[table.t < 0.01, "who"] = "ann", "bob"
        study = loaded(
            tmp_path, table, None, 'label_columns = { subject = "who", task = "instruction" }\n' + PROFILE
        )
        assert labels(study) == [("ann", 1, "avoid"), ("bob", 1, "avoid")]
        assert_same_trial(study[1], clean[1])

    def test_trials_that_are_numbered_anew_in_each_block_stay_apart(self, tmp_path):
        study = loaded(
            tmp_path, pd.concat(walk(block, 20).assign(block=block, trial=1.0) for block in (1, 2))
        )
        assert labels(study) == [("p", "1-1", 4), ("p", "2-1", 4)]

    def test_a_column_with_another_name_is_suggested_and_then_splits_it(self, tmp_path):
        table = pd.concat(walk(n, 20).assign(lap=name) for n, name in enumerate("AB"))
        with pytest.raises(modvr.InputError, match=r'time goes back.*split = "lap"'):
            loaded(tmp_path, table)
        assert labels(loaded(tmp_path, table, None, 'split = "lap"\n' + PROFILE)) == [
            ("p", "A", 4),
            ("p", "B", 4),
        ]

    def test_one_bad_trial_does_not_keep_the_rest_from_opening_and_rows_between_trials_are_named(
        self, tmp_path
    ):
        bad, waiting = walk(2, 20).assign(trial="2", z=165), walk(3, 20)[:5].assign(trial="")
        study = loaded(tmp_path, pd.concat([walk(1, 20).assign(trial="1"), waiting, bad]))
        assert (
            labels(study) == [("p", 1, 4)]
            and "in trial 2, the head is usually 165" in study.problems[0].cause
        )
        assert "has rows of no trial on lines" in said(study)

    @pytest.mark.parametrize("lag_s", [0, 0.01])
    @pytest.mark.parametrize("order", ["taking turns", "one after another"])
    def test_devices_are_refused_with_the_remedy_which_then_works(self, tmp_path, clean, lag_s, order):
        head = walk(1, 20).assign(device="Head")
        hands = [
            head.assign(device=name, t=head.t + lag_s, x=head.x + side, z=0.9)
            for name, side in (("Left", -0.3), ("Right", 0.3))
        ]
        table = pd.concat([*hands, head])
        table = table.sort_values("t", kind="stable") if order == "taking turns" else table
        with pytest.raises(modvr.InputError, match="The column device has") as refusal:
            loaded(tmp_path, table)
        remedy = refusal.value.cause.split("keep one with ")[1].split(", or make")[0]
        assert_same_trial(loaded(tmp_path, table, None, f"{remedy}\n{PROFILE}")[0], clean[0])
        with pytest.raises(
            modvr.InputError, match=f"leave no row; the column device has '{table.device.iloc[0]}'"
        ):
            loaded(tmp_path, table, None, f"{remedy.replace('Head', 'HMD')}\n{PROFILE}")

    @pytest.mark.parametrize("how", ["in batches", "at a lower rate"])
    def test_devices_that_seldom_take_turns_are_refused_too(self, tmp_path, how):
        head = walk(1, 90).assign(dev="Head")
        hand = head.assign(dev="Hand", t=head.t + 0.002, x=head.x + 0.3, z=1.0)
        if how == "in batches":
            table = pd.concat([head, hand]).sort_values("t", key=lambda t: t // 0.5, kind="stable")
        else:
            table = pd.concat([head, hand[::18]]).sort_values("t")
        with pytest.raises(modvr.InputError, match=r'The column dev has.*not_equal = "Head"'):
            loaded(tmp_path, table)

    def test_spikes_that_a_column_flags_are_no_second_device(self, tmp_path):
        table = walk(1, 90).assign(state="good")
        flagged = table.index[90::90]
        table.loc[flagged, "state"] = "poor"
        table.loc[flagged, ["x", "y"]] += np.random.default_rng(0).normal(0, 1, (len(flagged), 2))
        assert [finding.kind for finding in loaded(tmp_path, table)[0].findings] == ["spike"]

    def test_rows_that_take_turns_with_no_column_to_tell_them_apart_are_refused(self, tmp_path):
        table = pd.concat([walk(), walk().assign(z=0.9)]).sort_values("t", kind="stable")
        with pytest.raises(modvr.InputError, match="take turns"):
            loaded(tmp_path, table)

    def test_gaze_may_be_another_devices_rows(self, tmp_path):
        head = walk(1, 20).assign(device="head")
        eyes = pd.DataFrame(
            {"t": np.arange(500) / 50, "device": "Eye", "x": 1, "y": np.arange(500) / 1000, "z": 0}
        )
        profile = 'skip = [{ columns = "device", not_equal = "head" }]\n'
        profile += 'gaze_skip = [{ columns = "device", not_equal = "eye" }]\n' + PROFILE
        profile += '[[eyes]]\nform = "vector"\ncolumns = ["x", "y", "z"]\nframe = "world"'
        (trial,) = loaded(tmp_path, pd.concat([head, eyes]).sort_values("t", kind="stable"), None, profile)
        assert (len(trial.track), len(trial.track.gaze), trial.findings) == (len(head), 500, ())

    @pytest.mark.parametrize("labelled", [True, False])
    def test_gaze_in_another_file_is_shared_out_among_the_trials(self, tmp_path, labelled):
        heads = pd.concat(walk(n, 20).assign(trial=n, t=lambda rows, n=n: rows.t + 30 * n) for n in (1, 2))
        eyes = heads.assign(gx=1, gy=heads.trial + np.sin(heads.t) / 9, gz=0).drop(columns=["x", "y", "z"])
        written(
            tmp_path,
            heads,
            None,
            PROFILE + '[[eyes]]\nform = "vector"\ncolumns = ["gx", "gy", "gz"]\nframe = "world"',
        )
        (eyes if labelled else eyes.drop(columns="trial")).to_csv(tmp_path / "p_1_4_gaze.csv", index=False)
        for trial in modvr.load(tmp_path):
            x, y, _ = trial.track.gaze.direction.T
            assert len(x) == len(trial.track) and (y / x).round().tolist() == [trial.trial] * len(x)


class TestClocks:
    @pytest.mark.parametrize(
        "form",
        [
            "%H:%M:%S.%f",
            "%H:%M:%S,%f",
            "%H:%M:%S:%f",
            "%I:%M:%S.%f %p",
            "%Y-%m-%d %H:%M:%S.%f",
            "%Y-%m-%dT%H:%M:%S.%f+01:00",
            "%d/%m/%Y %H:%M:%S.%f",
            "%d-%b-%Y %H:%M:%S.%f",
            "%Y%m%d_%H%M%S.%f",
            "%Y.%m.%d-%H.%M.%S:%f",
            "%H-%M-%S-%f",
            "%I:%M:%S.%f",
            "%M:%S.%f",
        ],
    )
    @pytest.mark.parametrize("start", ["2026-03-01 12:59:50", "2026-02-28 23:59:50"])
    def test_times_of_day_and_dates_open_whatever_the_unit_says(self, tmp_path, clean, form, start):
        table = walk(1, 20)
        table["t"] = (pd.Timestamp(start) + pd.to_timedelta(table.t, "s")).dt.strftime(form)
        assert_same_trial(loaded(tmp_path, table, None, PROFILE.replace('"s"', '"ms"'))[0], clean[0])

    @pytest.mark.parametrize("form", ["%H%M%S.%f", "%Y%m%d%H%M%S.%f"])
    @pytest.mark.parametrize("start", ["2026-03-01 09:14:50", "2026-02-28 23:59:50"])
    def test_times_of_day_may_have_nothing_between_their_digits(self, tmp_path, clean, form, start):
        table = walk(1, 20)
        table["t"] = (pd.Timestamp(start) + pd.to_timedelta(table.t, "s")).dt.strftime(form)
        assert_same_trial(loaded(tmp_path, table)[0], clean[0])

    @pytest.mark.parametrize(
        ("form", "rate_hz", "parts"),
        [
            ("10:00:{:02}:{:02}", 25, 25),
            ("10:00:{:02}:{:02}", 30, 30),
            ("10:00:{:02}:{:02}", 20, 100),
            ("10:0:{}:{}", 50, 1000),
            ("10:0:{}.{}", 50, 1000),
        ],
    )
    def test_the_number_after_the_seconds_may_be_a_count(self, tmp_path, form, rate_hz, parts):
        table = walk(1, rate_hz)
        times = [form.format(row // rate_hz, row % rate_hz * parts // rate_hz) for row in table.index]
        (trial,) = loaded(tmp_path, table.assign(t=times))
        assert trial.track.t == pytest.approx(table.t.to_numpy(), abs=1e-3) and not trial.findings

    @pytest.mark.parametrize("rows", [[0], [0, 1, 2, 3, 4], [100], [100, 200], [-1]])
    @pytest.mark.parametrize(("start_s", "wrong_s"), [(1000, 0), (1.7e9, 0), (0, 99_999)])
    def test_rows_with_a_stray_time_are_left_out_and_named(self, tmp_path, rows, start_s, wrong_s):
        table = walk(1, 20)
        kept = table.drop(table.index[rows])
        table["t"] += start_s
        table.loc[table.index[rows], "t"] = wrong_s
        study = loaded(tmp_path, table)
        assert study[0].track.t == pytest.approx((kept.t - kept.t.min()).to_numpy(), abs=1e-5)
        assert "rows whose time is far from" in said(study)

    @pytest.mark.parametrize("first_ms", [0, 12_000, 999_000])
    @pytest.mark.parametrize("mark", [",", " ", "'"])
    def test_thousands_are_not_decimals(self, tmp_path, clean, first_ms, mark):
        table = walk(1, 20)
        table["t"] = [f"{round(first_ms + 1000 * t):,}".replace(",", mark) for t in table.t]
        assert_same_trial(loaded(tmp_path, table, None, PROFILE.replace('"s"', '"ms"'))[0], clean[0])

    def test_among_decimal_commas_a_point_marks_thousands_and_a_comma_does_not(self, tmp_path, clean):
        table = walk(1, 20)
        for unit, times in (
            ("ms", [f"{round(1000 * t):,}".replace(",", ".") for t in table.t]),
            ("s", [f"{t + 100:.3f}".replace(".", ",") for t in table.t]),
        ):
            text = table.assign(t=times).to_csv(index=False, sep=";", decimal=",")
            assert_same_trial(loaded(tmp_path, text, None, PROFILE.replace('"s"', f'"{unit}"'))[0], clean[0])

    @pytest.mark.parametrize("tick_s", [0.1, 1])
    def test_a_coarse_clock_keeps_every_sample(self, tmp_path, tick_s):
        table = walk(1, 30)[2:]
        study = loaded(tmp_path, table.assign(t=np.floor(table.t / tick_s + 0.01) * tick_s))
        assert study[0].track.t == pytest.approx((table.t - table.t.min()).to_numpy(), abs=0.001)
        assert f"all {len(table)} samples are kept" in said(study)

    def test_frames_taken_for_seconds_are_named_and_a_profile_can_give_their_rate(self, tmp_path, clean):
        table = walk(1, 20).assign(t=lambda rows: 500 + np.arange(len(rows)))
        assert "too slow for a walk" in said(loaded(tmp_path, table))
        for time in ('column = "t", unit = "frames", rate_hz = 20', 'unit = "frames", rate_hz = 20'):
            study = loaded(tmp_path, table, None, PROFILE.replace(SECONDS, f"time = {{ {time} }}"))
            assert_same_trial(study[0], clean[0])
            assert not study.cautions

    def test_motion_bids_with_no_latency_takes_its_sidecars_rate(self, tmp_path):
        stem = "sub-01_task-walk_tracksys-Head"
        names = [
            f"Node_Head_{part}" for part in ("px", "py", "pz", "qx", "qy", "qz", "qw", "Tracked_Position")
        ]
        (tmp_path / f"{stem}_channels.tsv").write_text(
            "name\ttype\n" + "".join(f"{name}\tPOS\n" for name in names)
        )
        (tmp_path / f"{stem}_motion.tsv").write_text(
            "".join(f"1\t1.6\t{i / 100}\t0\t0\t0\t1\t1\n" for i in range(145))
        )
        (tmp_path / f"{stem}_motion.json").write_text(json.dumps({"SamplingFrequency": 72}))
        assert modvr.load(tmp_path)[0].track.duration_s == pytest.approx(2)


class TestLinesThatAreNoSamples:
    @pytest.mark.parametrize(
        ("place", "line"),
        [
            (1, "s,m,m,m"),
            (50, "# target reached"),
            (50, "2.4,EVENT,target reached,"),
            (50, "2.4,,,"),
            (50, "EVENT,2.4,target,hit,left,hand"),
            (50, "t,x,y,z"),
            (None, "mean,0.1,0.2,1.65"),
            (None, "Samples: 350"),
        ],
    )
    def test_they_are_passed_over_and_named(self, tmp_path, clean, place, line):
        lines = walk(1, 20).to_csv(index=False).splitlines()
        place = place or len(lines)
        study = loaded(tmp_path, "\n".join([*lines[:place], line, *lines[place:]]) + "\n")
        assert_same_trial(study[0], clean[0])
        assert f"on line {place + 1}; it is passed over" in said(study)

    @pytest.mark.parametrize("cut", range(2, 22, 3))
    def test_a_last_row_that_is_cut_anywhere_is_left_out_and_named(self, tmp_path, clean, cut):
        text = walk(1, 20).to_csv(index=False, float_format="%.4f", lineterminator="\n")
        study = loaded(tmp_path, text[:-cut] + "\0" * 40 * (cut % 2))
        assert np.array_equal(study[0].track.position, clean[0].track.position[:-1])
        assert "last row that is cut off" in said(study)

    @pytest.mark.parametrize("columns", [["t", "y", "x", "z"], ["note", "z", "x", "t", "y"]])
    def test_a_later_header_names_the_columns_under_it(self, tmp_path, clean, columns):
        table = walk(1, 20)
        later = table[100:].assign(note="a, b")[columns]
        assert_same_trial(
            loaded(tmp_path, table[:100].to_csv(index=False) + later.to_csv(index=False))[0], clean[0]
        )

    @pytest.mark.parametrize("form", ["({:.4f})", "{:.4f}-"])
    def test_negatives_as_accountants_write_them_are_refused_and_not_passed_over(self, tmp_path, form):
        table = walk()
        table["x"] = [form.format(-x) if x < -2 else f"{x:.4f}" for x in table.x]
        with pytest.raises(modvr.InputError, match=r"line 2.*with minus signs in front"):
            loaded(tmp_path, table)

    def test_a_column_that_holds_no_numbers_is_refused(self, tmp_path):
        with pytest.raises(modvr.InputError, match="line 2: 'left' in column x is not a number"):
            loaded(tmp_path, walk().assign(x="left"))


class TestColumns:
    @pytest.mark.parametrize("preset", ["modvr", "unity"])
    def test_a_walk_may_have_no_heights(self, tmp_path, clean, preset):
        profile = PROFILE.replace(', "z"', "").replace("modvr", preset)
        (trial,) = loaded(tmp_path, walk(1, 20).drop(columns="z"), None, profile)
        assert trial.track.height is None and np.array_equal(trial.track.position, clean[0].track.position)

    @pytest.mark.parametrize("separator", [",", "\t", " ", ";"])
    @pytest.mark.parametrize("title", ["", "Pilot run\n"])
    def test_a_table_may_have_no_header(self, tmp_path, clean, separator, title):
        text = title + walk(1, 20).to_csv(index=False, header=False, sep=separator)
        by_number = PROFILE.replace('"t"', '"1"').replace('["x", "y", "z"]', '["2", "3", "4"]')
        for profile in (by_number, 'column_names = ["t", "x", "y", "z"]\n' + PROFILE):
            assert_same_trial(loaded(tmp_path, text, None, profile)[0], clean[0])

    @pytest.mark.parametrize(
        ("preset", "cell", "more"),
        [
            ("vizard", "[60, 0, 0]", ""),
            ("unreal", "P=0.0 Y=60.0 R=0.0", ""),
            ("unreal", "(Roll=0,Pitch=0,Yaw=60)", ""),
            ("unreal", "X=0 Y=0 Z=60", ""),
            ("unity", "(0, 60, 0)", ""),
            ("unity", "(60, 0, 0)", ', listed = ["yaw", "pitch", "roll"]'),
        ],
    )
    def test_a_turn_in_one_cell_is_a_turn_and_not_a_nod(self, tmp_path, preset, cell, more):
        profile = f'preset = "{preset}"\n[head]\nposition = ["x", "y"]\n'
        profile += f'rotation = {{ form = "euler", columns = "e"{more} }}'
        track = opened(tmp_path, f"t;x;y;e\n0;1;1;{cell}\n", profile).track
        assert track.axes_at(track.t)[0, :, 0] == pytest.approx([0.866, 0.5, 0], abs=0.001)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("P01_20260301_101500", ("P01", "P01_20260301_101500", None)),
        ("P01_2026-03-01_10-15-00", ("P01", "P01_2026-03-01_10-15-00", None)),
        ("P01_3_101500", ("P01", "P01_3_101500", None)),
        ("log_20260301_1", (None, "log_20260301_1", None)),
        ("2026_03_01", (None, "2026_03_01", None)),
        ("20260301_10_15", (None, "20260301_10_15", None)),
        ("ann_2_4_20260301_101500", ("ann", 2, 4)),
        ("2026-03-01_ann_2_4", ("ann", 2, 4)),
        ("1234567_2_4", (1234567, 2, 4)),
        ("26_12_1", (26, 12, 1)),
    ],
)
def test_dates_and_times_in_a_name_are_not_labels(name, expected):
    assert labels_in_name(Path(f"{name}.csv")) == expected
