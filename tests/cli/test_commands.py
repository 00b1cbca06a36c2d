import json
import os
import re
import signal
import subprocess
import sys
import time

import joblib
import pandas as pd
import psutil
import pytest

from modvr.cli.main import run
from tests.helpers import (
    PATIENCE_S,
    ROOT,
    SAMPLES,
    assert_all_end,
    data_lines,
    decode,
    headless,
    run_modvr,
    slow,
    write_data,
)

TRIAL = SAMPLES / "S1" / "S1_10_4.trial.json"
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="the display and Mesa are taken away as Linux allows"
)


@pytest.fixture
def modvr(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        assert run([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return command


def test_info(modvr, tmp_path):
    write_data(tmp_path / "7_12_3.data")
    write_data(tmp_path / "7_13_3.data", data_lines(3) * 2)
    printed = modvr("info", ".", "--json")
    (trial,) = json.loads(printed.out)["trials"]
    assert {name: value for name, value in trial.items() if not re.match("head_|gaze_(?!valid)", name)} == {
        "subject": 7,
        "trial": 12,
        "task": 3,
        "samples": 12,
        "duration_s": 3.3,
        "walked_m": pytest.approx(3.3),
        "targets_collected": 1,
        "obstacles_hit": 0,
        "gaze_valid_share": None,
        "eye_head_angle_deg": None,
        "findings": None,
        "simulated": False,
        "file": "7_12_3.data",
    }
    assert printed.err.startswith("modvr: skipped 7_13_3.data, line 4: ")
    assert "S1 (simulated)" in modvr("info", TRIAL).out


def test_fit_then_simulate(modvr, tmp_path):
    assert "(simulated)" in modvr("fit", SAMPLES / "S1", "--model", "paper", "-o", "params.json").out
    fits = json.loads((tmp_path / "params.json").read_text())["fits"]
    assert [(fit["subject"], fit["task"], fit["model"]) for fit in fits] == [
        ("S1", task, "paper") for task in (1, 2, 3, 4)
    ]
    assert fits[3]["decisions"] > 100 and fits[3]["log_likelihood"] < 0
    signs = [
        (module["name"], module["reward"] > 0, 0 < module["discount"] < 1) for module in fits[3]["modules"]
    ]
    assert signs == [("target", True, True), ("obstacle", False, True), ("path", True, True)]

    modvr("simulate", TRIAL, "--params", "params.json", "-o", "one.csv")
    modvr("simulate", TRIAL, "--params", "params.json", "--runs", 5, "--seed", 3, "-o", "five.csv")
    one, five = pd.read_csv("one.csv"), pd.read_csv("five.csv")
    assert list(one)[:4] == ["run", "t", "x", "y"] and one.t.is_monotonic_increasing
    assert (one.run.nunique(), five.run.nunique()) == (1, 5)


def test_fit_reads_decision_logs(modvr, shared, tmp_path):
    printed = modvr("fit", *sorted(shared.glob("data/driving/nice-*")), "-o", "p.json").out
    assert "γ per unit of distance" in printed and "Mean ± standard error of the 5 logs" in printed
    first = json.loads((tmp_path / "p.json").read_text("utf-8"))["fits"][0]
    assert (first["subject"], first["decisions"], first["converged"], len(first["modules"])) == (
        None,
        3300,
        True,
        3,
    )
    assert "only `fit` reads it" in modvr("info", first["log"], status=1).err


def test_the_models_settings_are_options(modvr, tmp_path):
    settings = ["--step", 0.4, "--actions", 8, "--eta", 2, "--look-ahead", 3, "--exclusion", 0.5]
    modvr(
        "fit",
        TRIAL,
        "--model",
        "sparse",
        "--lambda",
        0.25,
        "--grid",
        0.3,
        "--max-discount",
        0.9,
        *settings,
        "-o",
        "p.json",
    )
    (fit,) = json.loads((tmp_path / "p.json").read_text("utf-8"))["fits"]
    assert (fit["model"], fit["sparsity"], list(fit["protocol"].values())) == (
        "sparse",
        0.25,
        [*settings[1::2], "standard"],
    )
    assert {module["discount"] for module in fit["modules"]} <= {0, 0.3, 0.6, 0.9}


def test_gaze(modvr):
    printed = modvr(
        "gaze",
        SAMPLES,
        "--subject",
        "S1",
        "--trial",
        10,
        "-o",
        "s.csv",
        "--fixations",
        "f.csv",
        "--summary",
        "d.csv",
    ).out
    samples, summary = pd.read_csv("s.csv"), pd.read_csv("d.csv").iloc[0]
    assert (
        ",".join(list(samples)[:9])
        == "t,valid,origin_x,origin_y,origin_z,direction_x,direction_y,direction_z,looked_at"
    )
    assert (samples.looked_at == "target").sum() / 30 == pytest.approx(summary.dwell_target_s, abs=0.05)
    assert (
        len(pd.read_csv("f.csv")) == summary.fixations
        and "trials 11 and 12" in printed
        and "(simulated)" in printed
    )


def test_import_in_batch_with_a_profile_and_a_room(modvr, tmp_path):
    laboratory = ROOT / "tests" / "formats" / "laboratory"
    for number in (1, 2):
        (tmp_path / f"run {number}.txt").write_text(
            (laboratory / "ann_2_4.csv").read_text().replace("0.01", f"0.0{number}")
        )
    files = ["--profile", laboratory / "lab.profile.toml", "--room", laboratory / "room.json"]
    modvr("import", ".", *files, "--subject", "../Zoë", "--task", 3, "-o", "out")
    trials = json.loads(modvr("info", "out", "--json").out)["trials"]
    assert [(one["subject"], one["trial"], one["task"]) for one in trials] == [
        ("../Zoë", f"run {n}", 3) for n in (1, 2)
    ]
    assert "exists" in modvr("import", "out", "-o", "out", status=1).err
    assert "is an input" in modvr("gaze", "run 1.txt", *files, "-o", "run 1.txt", "--overwrite", status=1).err


def test_evaluate(modvr):
    printed = modvr("evaluate", SAMPLES, "--subject", "S2", "-o", "results/trials.csv").out
    table = pd.read_csv("results/trials.csv")
    assert ", ".join(list(table)[:11]) == (
        "subject, trial, task, model, decisions, train_log_likelihood, angular_difference_deg, route_gap_m, "
        "arrived, targets_collected, obstacles_hit"
    )
    assert table.trial.tolist() == list(range(1, 13))
    assert f"{table.angular_difference_deg.mean():.2f} ({table.keep_heading_deg.mean():.2f})" in printed
    assert "simulated" in printed


@pytest.mark.parametrize("command", ["evaluate", "gaze"])
def test_commas_part_labels_in_every_command(modvr, command):
    modvr(command, SAMPLES, "--subject", "S1, S3", "--task", "2,4", "-o", "out.csv")
    chosen = pd.read_csv("out.csv")
    assert (set(chosen.subject), set(chosen.task)) == ({"S1", "S3"}, {2, 4})


def test_evaluate_puts_several_models_in_one_table(modvr, tmp_path):
    chosen = ("evaluate", SAMPLES, "--task", 4, "--model", "paper", "--model", "fixed-0.5")
    printed = modvr(*chosen, "--summary", "models.csv", "-o", "trials.csv").out
    gaps = pd.read_csv("models.csv").query("measure == 'route_gap_m'").set_index("model")
    assert gaps.index.tolist() == ["paper", "fixed-0.5", "gray-path"]
    for model, rows in pd.read_csv("trials.csv").groupby("model"):
        assert gaps["mean"][model] == pytest.approx(rows.route_gap_m.mean())
        assert f"{rows.route_gap_m.mean():.3f}" in printed
    assert "held-out simulated trials" in printed
    assert "--overwrite" in modvr(*chosen, "--summary", "models.csv", status=1).err
    assert "a file of its own" in modvr(*chosen, "--summary", "a.csv", "-o", "a.csv", status=1).err
    assert "one file of fits" in modvr(*chosen, "--params", "p.json", status=1).err


def test_an_existing_file_is_replaced_only_with_consent(modvr, tmp_path):
    (tmp_path / "p.json").write_text("mine")
    assert "--overwrite" in modvr("fit", TRIAL, "-o", "p.json", status=1).err
    assert (tmp_path / "p.json").read_text() == "mine"
    modvr("fit", TRIAL, "-o", "p.json", "--overwrite")
    assert (
        "is an input"
        in modvr("simulate", TRIAL, "--params", "p.json", "-o", "p.json", "--overwrite", status=1).err
    )


def test_download(modvr, mirror):
    assert "checksums match" in modvr("download", "--folder", "here").out
    assert "448 trials, 44,124 samples" in modvr("info", "here").out


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["info", "lost.data"], 1, "lost.data: there is no such file"),
        (["lost.data"], 1, "lost.data: there is no such file"),
        (["evalute", "x"], 1, "did you mean `modvr evaluate`"),
        (["info"], 2, "Missing argument"),
        (["fit", TRIAL, "--modle", "x"], 2, "No such option"),
        (["fit", TRIAL, "--model", "oracle"], 1, "choose from: paper"),
        (["fit", TRIAL, "--subject", "9"], 1, "no trial has subject 9; choose from: S1"),
        (["--model", "oracle"], 1, "choose from: paper"),
        (["--modle", "paper"], 2, "No such option: --modle"),
        (["evaluate", TRIAL], 1, "no trial can be held out"),
        (["simulate", SAMPLES, "--params", "p.json", "-o", "r.csv"], 1, "holds 36 trials"),
        (["simulate", TRIAL, "--params", TRIAL, "-o", "r.csv"], 1, "not a modvr-parameters file"),
        (["render", TRIAL, "-o", "a.mp4", "--size", "big"], 1, "such as 1920x1080"),
    ],
)
def test_an_error_is_one_line(modvr, arguments, status, cause):
    (line,) = modvr(*arguments, status=status).err.splitlines()
    assert line.startswith("modvr: ") and cause in line


@pytest.mark.slow
def test_render_needs_no_display(tmp_path):
    choice = ["--subject", "S1", "--trial", 10, "--size", "480x270", "--fps", 10, "--start", 4, "--end", 6]
    done = run_modvr(
        "render", SAMPLES, *choice, "--layers", "value,cloud", "-o", tmp_path / "a.mp4", env=headless()
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "this person's trials 11 and 12" in done.stdout
    frames, facts = decode(tmp_path / "a.mp4")
    assert (len(frames), frames[0].shape, facts["seconds"]) == (20, (270, 480, 3), 2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signal that a process can handle")
def test_an_interrupted_render_leaves_nothing(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "modvr", "render", TRIAL, "-o", tmp_path / "a.mp4"]
    ) as child:
        while not list(tmp_path.iterdir()) and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGTERM)
    assert (child.returncode, list(tmp_path.iterdir())) == (130, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to signal")
@pytest.mark.parametrize("gap_s", [0.005, slow(0.2)])
def test_ctrl_c_twice_stops_a_study_quietly(tmp_path, gap_s):
    command = [sys.executable, "-m", "modvr", "study", SAMPLES, "--bayesian", "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as child:
        while (
            sum(one.cpu_times().user for one in psutil.Process(child.pid).children()) < 2.5
            and child.poll() is None
        ):
            time.sleep(0.05)
        for _ in range(2):
            os.killpg(child.pid, signal.SIGINT)
            time.sleep(gap_s)
        assert (child.communicate(timeout=PATIENCE_S)[1], child.returncode, list(tmp_path.iterdir())) == (
            b"",
            130,
            [],
        )


def test_no_worker_outlives_a_study_that_is_killed(tmp_path):
    with psutil.Popen(
        [sys.executable, "-m", "modvr", "study", SAMPLES, "--bayesian", "-o", tmp_path / "out"]
    ) as parent:
        while sum(one.cpu_times().user for one in parent.children()) < 1.5 and parent.poll() is None:
            time.sleep(0.05)
        workers = parent.children(recursive=True)
        parent.kill()
    assert workers or joblib.cpu_count() == 1
    assert_all_end(workers)


def test_the_published_protocol_is_an_option_and_a_fit_remembers_it(modvr, tmp_path):
    for protocol, flags in (("standard", []), ("published", ["--protocol", "Published"])):
        modvr("fit", TRIAL, "--no-intervals", "-o", f"{protocol}.json", *flags)
        (fit,) = json.loads((tmp_path / f"{protocol}.json").read_text())["fits"]
        assert fit["protocol"]["conventions"] == protocol
    routes = {}
    for name, flags in {
        "kept": [],
        "same": ["--protocol", "published"],
        "other": ["--protocol", "standard"],
    }.items():
        modvr("simulate", TRIAL, "--params", "published.json", "-o", f"{name}.csv", *flags)
        routes[name] = (tmp_path / f"{name}.csv").read_text()
    assert routes["kept"] == routes["same"] != routes["other"]


def test_doctor_passes_here(modvr):
    assert [line.split()[:2] for line in modvr("doctor").out.splitlines()] == [
        [name, "ok"] for name in ("Display", "OpenGL", "View", "Encoder")
    ]


@linux_only
@pytest.mark.parametrize(("more", "remedy"), [({}, "modvr render"), ({"DISPLAY": ":6553"}, "apt install")])
def test_without_a_display_the_window_gives_the_remedy(more, remedy):
    opened, doctor = run_modvr(env=headless(**more)), run_modvr("doctor", env=headless(**more))
    (line,) = opened.stderr.splitlines()
    assert (opened.returncode, doctor.returncode) == (1, 1)
    assert remedy in line and line.removeprefix("modvr: ") in doctor.stdout


@linux_only
@pytest.mark.parametrize("arguments", [[], ["render", TRIAL, "-o", "a.mp4"], ["doctor"]])
def test_without_opengl_there_is_a_remedy_and_no_crash(tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("LIBGL_DRIVERS_PATH", str(tmp_path))
    monkeypatch.setenv("GALLIUM_DRIVER", "none")
    done = run_modvr(*arguments, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "libgl1-mesa-dri" in done.stdout + done.stderr and not list(tmp_path.iterdir())
