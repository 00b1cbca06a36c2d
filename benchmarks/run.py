"""modvr's speed, each figure beside what one would otherwise run, timed in the same run.

    python benchmarks/run.py STUDY [window] [export] [fit] [gaze] [commands]

It needs the `bench` extra, and for `window` a display (`xvfb-run -s "-screen 0 1920x1200x24"` will do).
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import av
import pandas as pd
from long_recording import write_long_recording
from plain_fit import plain_fit

import modvr
from modvr.irl.training import groups

HERE = Path(__file__).parent
Row = tuple[str, str, str, str]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def python(*arguments: object) -> str:
    return subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def window(study: Path) -> Iterator[Row]:
    def measure(script: str, *arguments: object) -> dict[str, float]:
        runs = [json.loads(python(HERE / script, time.time(), study, *arguments)) for _ in range(3)]
        return {name: median(run[name] for run in runs) for name in runs[0]}

    ours, stock = measure("window.py"), measure("stock.py")
    for camera in ("overview", "follow"):
        fps, base = ours[camera], stock["fps"]
        yield (
            f"playback, {camera} camera",
            f"{fps:.0f} frames/s",
            f"{base:.1f} frames/s",
            f"{fps / base:.1f}×",
        )
    yield "scrubbing", f"{ours['scrub']:.0f} frames/s", "", ""
    first, base = ours["first_frame_s"], stock["first_frame_s"]
    yield "launch to first frame", f"{first:.2f} s", f"{base:.2f} s", f"{base / first:.1f}×"
    yield "change of trial, to its fitted agent", f"{ours['change_s'] * 1000:.0f} ms", "", ""
    yield "memory, whole study open", f"{ours['memory_mb']:.0f} MB", f"{stock['memory_mb']:.0f} MB", ""


def export(study: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "video.mp4")

        def rate(*command: object) -> float:
            video.unlink(missing_ok=True)
            taken = seconds(partial(python, *command))
            with av.open(str(video)) as file:
                return file.streams.video[0].frames / taken

        base = rate(HERE / "stock.py", 0, study, video)
        for camera in ("overview", "follow"):
            fps = rate("-m", "modvr", "render", study, "--camera", camera, "-o", video)
            yield (
                f"1080p video, {camera} camera",
                f"{fps:.0f} frames/s",
                f"{base:.1f} frames/s",
                f"{fps / base:.1f}×",
            )


def fit(study: Path) -> Iterator[Row]:
    everyone = groups(modvr.load(study))
    folds = [[other for other in group if other is not trial] for group in everyone for trial in group]
    plain = [seconds(partial(plain_fit, fold)) for fold in folds]
    for name, intervals in (("one fit", False), ("one fit, with intervals", True)):
        ours = median(
            seconds(partial(modvr.fit, fold, intervals=intervals)) for fold in folds[:: 1 + 3 * intervals]
        )
        yield name, f"{ours * 1000:.0f} ms", f"{median(plain) * 1000:.0f} ms", f"{median(plain) / ours:.0f}×"
    ours = median(seconds(partial(python, "-m", "modvr", "evaluate", study)) for _ in range(3))
    yield "modvr evaluate", f"{ours:.1f} s", f"{sum(plain):.0f} s", f"{sum(plain) / ours:.0f}×"


def gaze(study: Path) -> Iterator[Row]:
    """On a simulated recording, whatever the study."""
    for minutes in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            path, name = write_long_recording(Path(folder), minutes), f"{minutes} minutes at 120 Hz"
            ours, base = seconds(partial(modvr.load, path)), seconds(partial(pd.read_csv, path, sep=";"))
            yield f"{name}: open", f"{ours:.2f} s", f"{base:.2f} s", f"{base / ours:.1f}×"
            yield f"{name}: analyse gaze", f"{_analysis_s(path):.2f} s", "", ""
            yield (
                f"{name}: modvr info",
                f"{seconds(partial(python, '-m', 'modvr', 'info', path)):.1f} s",
                "",
                "",
            )
            figures = json.loads(python(HERE / "window.py", time.time(), path))
            yield f"{name}: scrub", f"{figures['scrub']:.0f} frames/s, {figures['memory_mb']:.0f} MB", "", ""


def _analysis_s(path: Path) -> float:
    trials = modvr.load(path)
    return seconds(lambda: modvr.gaze(trials).summary)


def commands(study: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        written = ["-o", folder, "--overwrite"]
        for name, *arguments in (
            ["info", study],
            ["fit", study],
            ["evaluate --model sparse", study],
            ["study", study, *written],
            ["study --bayesian", study, *written],
            ["worlds --animate", *written],
        ):
            taken = seconds(partial(python, "-m", "modvr", *str(name).split(), *arguments))
            yield f"modvr {name}", f"{taken:.1f} s", "", ""


if __name__ == "__main__":
    parts = {part.__name__: part for part in (window, export, fit, gaze, commands)}
    print("| | modvr | baseline | ratio |\n| --- | --- | --- | --- |")
    for name in sys.argv[2:] or parts:
        for row in parts[name](Path(sys.argv[1])):
            print(f"| {' | '.join(row)} |", flush=True)
