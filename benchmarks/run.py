"""modvr's speed, each figure beside what one would otherwise run, timed in the same run.

    python benchmarks/run.py STUDY [window] [crowds] [workbench] [export] [fit] [gaze] [commands] [large]

It needs the `bench` extra, and a display (`xvfb-run -s "-screen 0 1920x1200x24"` will do).
To time an earlier release too, unpack it and name its folder in MODVR_RELEASE.
For `window` and `export`, STUDY may be the simulated samples, sample_data/study.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import av
import pandas as pd
import psutil
from large_study import write_many_objects, write_many_trials
from long_recording import write_long_recording
from plain_fit import plain_fit

import modvr
from modvr.irl.splits import groups
from modvr.render.probe import check_opengl

HERE = Path(__file__).parent
Row = tuple[str, str, str, str]
SAMPLED_FOLDS = 11
"""One fold in so many."""
RELEASE = os.environ.get("MODVR_RELEASE", "")
ROUNDS = 3
SHORT_VIDEO_S = 0.1
STOCK_VIDEO_S = 2
VIDEO_S = 18
HOSTS = ("offscreen", "widget")


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def python(*arguments: object, host: str = "", release: str = "") -> str:
    """`release` is the folder of another version of modvr, which is then run in place of this one."""
    options = ["-P"] if release and arguments[0] == "-m" else []
    return subprocess.run(
        [sys.executable, *options, *map(str, arguments)],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"MODVR_VIEW": host} | ({"PYTHONPATH": release} if release else {}),
    ).stdout


def command(*arguments: object) -> str:
    """Its time, and the most memory that it and its workers held."""
    began = time.perf_counter()
    most = 0
    process = psutil.Popen([sys.executable, "-m", "modvr", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            most = max(most, sum(one.memory_info().rss for one in [process, *process.children()]))
        time.sleep(min(0.5, 0.005 + (time.perf_counter() - began) / 50))
    assert process.returncode == 0
    return f"{time.perf_counter() - began:.1f} s, {most / 1e6:.0f} MB"


def launched(script: str, *arguments: object, host: str = "") -> dict[str, float]:
    """The median of each figure over three launches."""
    runs = [json.loads(python(HERE / script, time.time(), *arguments, host=host)) for _ in range(ROUNDS)]
    if host and any(run["in_widget"] != (host == "widget") for run in runs):
        raise RuntimeError(f"the {host} host did not start; `modvr doctor` says why")
    return {name: median(run[name] for run in runs) for name in runs[0]}


def playback(figures: dict[str, float], camera: str) -> str:
    how = "" if figures[f"{camera}_anti_aliased"] else ", not anti-aliased"
    return f"{figures[camera]:.0f} frames/s{how}"


def window(study: Path) -> Iterator[Row]:
    yield "OpenGL", check_opengl().detail, "", ""
    stock = launched("stock.py", study)
    for host in HOSTS:
        ours = launched("window.py", study, host=host)
        for camera in ("overview", "follow"):
            base = stock["fps"]
            ratio = f"{ours[camera] / base:.1f}×"
            yield f"{host}: playback, {camera} camera", playback(ours, camera), f"{base:.1f} frames/s", ratio
        yield f"{host}: scrubbing", f"{ours['scrub']:.0f} frames/s", "", ""
        first = ours["first_frame_s"]
        base = stock["first_frame_s"]
        yield f"{host}: launch to first frame", f"{first:.2f} s", f"{base:.2f} s", f"{base / first:.1f}×"
        memory = f"{ours['memory_mb']:.0f} MB"
        yield f"{host}: memory, whole study open", memory, f"{stock['memory_mb']:.0f} MB", ""
    if RELEASE:
        script = Path(RELEASE, "benchmarks/window.py")
        earlier = json.loads(python(script, time.time(), study, release=RELEASE))
        rates = f"{earlier['overview']:.0f}, {earlier['follow']:.0f} frames/s"
        yield "the release: playback, overview and follow", rates, "", ""
        launch = f"{earlier['first_frame_s']:.2f} s, {earlier['memory_mb']:.0f} MB"
        yield "the release: launch to first frame, and memory", launch, "", ""


def crowds(study: Path) -> Iterator[Row]:
    """It needs the folders crowds/citr and crowds/eth-hotel beside the study's."""
    for folder, name in (("citr", "citr"), ("eth-hotel", "eth")):
        data = [
            study.parent / "crowds" / folder,
            "--profile",
            HERE.parent / f"examples/profiles/{name}.profile.toml",
        ]
        ours = json.loads(python(HERE / "window.py", time.time(), *data))
        for camera in ("overview", "follow"):
            yield f"{name.upper()}: playback, {camera} camera", playback(ours, camera), "", ""
        yield f"{name.upper()}: modvr evaluate", command("evaluate", *data), "", ""


def workbench(study: Path) -> Iterator[Row]:
    """CITR is taken from crowds/citr beside the study's folder, and gaze from the example laboratory."""

    def used(parts: str, *data: object) -> dict[str, Any]:
        figures = json.loads(python(HERE / "workbench.py", parts, *data))
        print({name: round(1000 * stall) for name, stall in figures["stalls_s"].items()}, file=sys.stderr)
        return figures

    def longest_stall(where: str, figures: dict[str, Any]) -> Row:
        stalls = {name: stall for name, stall in figures["stalls_s"].items() if name != "launch"}
        longest = max(stalls, key=stalls.__getitem__)
        busy = f"{figures['processor_stalls_s'][longest] * 1000:.0f} ms of it on the window's thread"
        return f"longest stall, {where} ({longest})", f"{stalls[longest] * 1000:.0f} ms, {busy}", "", ""

    ours = used("browse,slider,commands,walker,charts,statistics", study)
    taken_s = ours["taken_s"]
    yield "change of trial, to its fitted agent", f"{taken_s['change of trial'] * 1000:.0f} ms", "", ""
    for name in ("slider", "walker's slider"):
        yield f"a {name}, to the picture", f"{taken_s[name] * 1000:.0f} ms", "", ""
        yield f"a {name}, to a cloud of 200", f"{taken_s[f'{name}, to the cloud'] * 1000:.0f} ms", "", ""
    yield "the walker's first fit", f"{taken_s['first walker']:.1f} s", "", ""
    yield "change of trial, to its fitted walker", f"{taken_s['change of trial, walker']:.1f} s", "", ""
    yield (
        "the whole study's statistics, to a partial chart",
        f"{taken_s['statistics, first chart']:.1f} s",
        "",
        "",
    )
    whole = taken_s["statistics"]
    base = seconds(partial(python, "-m", "modvr", "evaluate", study))
    yield (
        "the whole study's statistics, beside evaluate",
        f"{whole:.1f} s",
        f"{base:.1f} s",
        f"{base / whole:.1f}×",
    )
    yield "growth over 20 changes of trial", f"{ours['growth_mb']:.0f} MB", "", ""
    yield longest_stall("the study", ours)
    citr = (study.parent / "crowds/citr", "--profile", HERE.parent / "examples/profiles/citr.profile.toml")
    yield longest_stall("CITR", used("slider,commands", *citr))
    yield longest_stall("gaze", used("gaze", HERE.parent / "examples/lab"))


def export(study: Path) -> Iterator[Row]:
    """Net of start-up: a very short video's frames and time are taken from a long one's.

    Each takes its turn in every round, so that a change in the processor's speed falls on them all.
    """
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "video.mp4")

        def rate(*command: object, end_s: float, release: str = "") -> float:
            runs = []
            for end in (SHORT_VIDEO_S, end_s):
                video.unlink(missing_ok=True)
                taken = seconds(partial(python, *command, end, release=release))
                with av.open(str(video)) as file:
                    runs.append((file.streams.video[0].frames, taken))
            (few, short), (many, long) = runs
            return (many - few) / (long - short)

        exports = {"stock": partial(rate, HERE / "stock.py", 0, study, video, end_s=STOCK_VIDEO_S)}
        for camera in ("overview", "follow"):
            render = ["-m", "modvr", "render", study, "--camera", camera, "-o", video, "--end"]
            name = f"1080p video, {camera} camera"
            exports[name] = partial(rate, *render, end_s=VIDEO_S)
            if RELEASE:
                exports[f"{name}, in the release"] = partial(rate, *render, end_s=VIDEO_S, release=RELEASE)
        python(*render, SHORT_VIDEO_S)  # which fills the caches
        rounds = pd.DataFrame([{name: made() for name, made in exports.items()} for _ in range(ROUNDS)])
        print(rounds.round(1).T, file=sys.stderr)
        stock = rounds.pop("stock").median()
        for name, fps in rounds.median().items():
            yield str(name), f"{fps:.0f} frames/s", f"{stock:.1f} frames/s", f"{fps / stock:.1f}×"


def fit(study: Path) -> Iterator[Row]:
    """The baseline of `evaluate` is SciPy's time over a sample of the folds, scaled up to all of them.

    That of `fit` is the release, if there is one.
    """
    everyone = groups(modvr.load(study))
    folds = [[other for other in group if other is not trial] for group in everyone for trial in group]
    sample = folds[::SAMPLED_FOLDS]
    modvr.fit(sample[0])  # it loads the compiled loops
    plain = [seconds(partial(plain_fit, fold)) for fold in sample]
    for name, intervals in (("one fit", False), ("one fit, with intervals", True)):
        ours = median(seconds(partial(modvr.fit, fold, intervals=intervals)) for fold in sample)
        yield name, f"{ours * 1000:.0f} ms", f"{median(plain) * 1000:.0f} ms", f"{median(plain) / ours:.0f}×"
    ours = median(seconds(partial(python, "-m", "modvr", "evaluate", study)) for _ in range(ROUNDS))
    base = mean(plain) * len(folds)
    yield "modvr evaluate", f"{ours:.1f} s", f"{base:.0f} s", f"{base / ours:.0f}×"
    ours = median(seconds(partial(python, "-m", "modvr", "fit", study)) for _ in range(ROUNDS))
    if RELEASE:
        base = seconds(partial(python, "-m", "modvr", "fit", study, release=RELEASE))
        yield "modvr fit", f"{ours:.1f} s", f"{base:.1f} s", f"{base / ours:.1f}×"
    else:
        yield "modvr fit", f"{ours:.1f} s", "", ""


def gaze(study: Path) -> Iterator[Row]:
    """On a simulated recording, whatever the study."""
    for minutes in (6, 60):
        with tempfile.TemporaryDirectory() as folder:
            path = write_long_recording(Path(folder), minutes)
            name = f"{minutes} minutes at 200 Hz"
            readers = (partial(modvr.load, path), partial(pd.read_csv, path, sep=";"))
            rounds = [[seconds(read) for read in readers] for _ in range(ROUNDS)]
            ours, base = map(median, zip(*rounds, strict=True))
            yield f"{name}: open", f"{ours:.2f} s", f"{base:.2f} s", f"{base / ours:.1f}×"
            yield f"{name}: analyse gaze", f"{_analysis_s(path):.2f} s", "", ""
            yield f"{name}: modvr gaze", command("gaze", path), "", ""
            figures = json.loads(python(HERE / "window.py", time.time(), path))
            yield f"{name}: scrub", f"{figures['scrub']:.0f} frames/s, {figures['memory_mb']:.0f} MB", "", ""


def _analysis_s(path: Path) -> float:
    trials = modvr.load(path)
    return seconds(lambda: modvr.gaze(trials).summary)


def commands(study: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        written = ["-o", folder, "--overwrite"]
        for name, *arguments in (
            ["--help"],
            ["info, one trial", modvr.load(study)[0].path],
            ["info", study],
            ["fit", study],
            ["evaluate --model sparse", study],
            ["evaluate --model walker", study],
            ["study", study, *written],
            ["study --bayesian", study, *written],
            ["worlds --animate", *written],
        ):
            yield f"modvr {name}", command(*str(name).split(",")[0].split(), *arguments), "", ""


def large(study: Path) -> Iterator[Row]:
    """Ten times the usual size, beside the usual where that is not timed elsewhere."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        real = modvr.load(study)
        many = write_many_trials(real, folder / "many")
        for verb in ("info", "evaluate"):
            yield f"4,480 trials: modvr {verb}", command(verb, many), "", ""
        for title, paths in {"4,480": [many], "448": sorted(many.glob("*-0"))}.items():
            first_s = median(
                float(python(HERE / "window.py", time.time(), "--first-frame", *paths)) for _ in range(ROUNDS)
            )
            yield f"{title} trials in modvr's own format: first frame", f"{first_s:.1f} s", "", ""

        crowded = write_many_objects(real, folder / "crowded")
        for model in ("paper", "walker"):
            yield (
                f"240 objects: evaluate 16 trials, {model}",
                command("evaluate", crowded, "--model", model),
                "",
                "",
            )
        ours = json.loads(python(HERE / "window.py", time.time(), crowded))
        yield (
            "240 objects: playback, overview and follow",
            f"{ours['overview']:.0f}, {ours['follow']:.0f} frames/s",
            "",
            "",
        )

        trials = real.select(subject=real[0].subject, task=4)
        for model in ("paper", "walker"):
            fits = modvr.fit(trials, model=model)
            few, lots = (seconds(partial(modvr.simulate, trials[0], fits, runs=runs)) for runs in (200, 2000))
            yield f"clouds of 200 and 2,000: simulate, {model}", f"{few:.2f} s, {lots:.2f} s", "", ""

        (folder / "long").mkdir()
        recording = write_long_recording(folder / "long", 2)
        yield "a two-minute 1080p video", command("render", recording, "-o", folder / "long.mp4"), "", ""


if __name__ == "__main__":
    parts = {part.__name__: part for part in (window, crowds, workbench, export, fit, gaze, commands, large)}
    print("| | modvr | baseline | ratio |\n| --- | --- | --- | --- |")
    for name in sys.argv[2:] or parts:
        for row in parts[name](Path(sys.argv[1])):
            print(f"| {' | '.join(row)} |", flush=True)
