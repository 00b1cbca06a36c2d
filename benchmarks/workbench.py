"""Do in the real window what a presenter does, and print how long each thing took, as JSON.

    python benchmarks/workbench.py PARTS PATH [OPTIONS]

PARTS names some of the functions in `PARTS`, with commas between. The rest is given to `modvr`. The clock
plays throughout, but for the statistics, and nothing is kept on disk from an earlier run.
"""

import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

import psutil
from PyQt6.QtCore import Qt, QTimer

from modvr.cli.main import main
from modvr.gui.jobs import Worker
from modvr.gui.window import Window
from modvr.replay.charts.catalogue import CHARTS, GAZE_CHARTS
from modvr.replay.view import Scope

BEAT_MS = 4
SKIP_TO_S = 6
CHANGES = 40
MOVES = 12
Script = Iterator[None]
"""It is resumed at each beat of a timer in the window's event loop."""


class Workbench:
    """A stall is the time between two beats. Its processor time is that of the window's thread alone."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.session = window.session
        self.taken_s: dict[str, list[float]] = defaultdict(list)
        self.stalls_s: dict[str, float] = defaultdict(float)
        self.processor_stalls_s: dict[str, float] = defaultdict(float)
        self.growth_mb = 0.0
        self._frames = 0
        self._workers = window.findChildren(Worker)  # which is too slow to do at every beat
        window.viewport.host.drawn.connect(self._count_frame)

    def _count_frame(self) -> None:
        self._frames += 1

    def wait(self, name: str, done: Callable[[], object], act: Callable[[], object] = lambda: None) -> Script:
        """Act, and wait until it is done and the room, if it is on show, has been drawn again."""
        frames = None
        while frames is None or (self._frames == frames and self.window.viewport.isVisible()):
            began = time.perf_counter()
            processor = time.thread_time()
            act()
            act = lambda: None  # noqa: E731
            if frames is None and done():
                frames = self._frames
                self.window.viewport.redraw()
            yield
            self.stalls_s[name] = max(self.stalls_s[name], time.perf_counter() - began)
            self.processor_stalls_s[name] = max(self.processor_stalls_s[name], time.thread_time() - processor)

    def timed(self, name: str, act: Callable[[], object], done: Callable[[], object] | None = None) -> Script:
        """By default, until all the work that it sets off in the background is in."""
        began = time.perf_counter()
        yield from self.wait(name, done or self.is_settled, act)
        self.taken_s[name].append(time.perf_counter() - began)

    def command(self, name: str) -> Script:
        yield from self.timed(name, self.window.commands[name].trigger)
        yield from self.wait(name, self.is_settled)  # drawing may have set off more

    def is_settled(self) -> bool:
        return not (self.window.surfaces.view.is_behind or any(worker.busy for worker in self._workers))

    def is_fitted(self) -> bool:
        return not self.session.awaits_fit

    def change_trial(self, name: str, by: int) -> Script:
        yield from self.timed(name, partial(self.window.browser.step, by), self.is_fitted)

    def slide(self, name: str) -> Script:
        """Each move is timed to its first picture, and then to the picture that has its cloud."""
        yield from self.command("cloud")
        row = list(self.window.agent.tuning.rows.values())[1]
        for move in range(MOVES):
            self.session.clock.seek(min(SKIP_TO_S, self.session.clock.duration_s / 3))
            yield from self.wait(name, self.is_settled)
            slider = row.discount_slider if move % 2 else row.reward_slider
            began = time.perf_counter()
            yield from self.timed(name, partial(slider.setValue, 350 + 13 * move), lambda: True)
            yield from self.wait(name, self.is_settled)
            self.taken_s[f"{name}, to the cloud"].append(time.perf_counter() - began)
        yield from self.command("cloud")

    def show_tab(self, title: str) -> Script:
        tabs = self.window.tabs
        tab = next(index for index in range(tabs.count()) if tabs.tabText(index) == title)
        yield from self.timed(f"{title} tab", partial(tabs.setCurrentIndex, tab))
        yield from self.wait(f"{title} tab", self.is_settled)

    def show_chart(self, name: str) -> Script:
        yield from self.timed(f"chart {name}", partial(self.session.set_result, chart=name))
        yield from self.wait(f"chart {name}", self.is_settled)


def browse(bench: Workbench) -> Script:
    memory_mb = []
    for _ in range(CHANGES):
        yield from bench.change_trial("change of trial", 11)
        memory_mb.append(psutil.Process().memory_info().rss / 1e6)
    bench.growth_mb = median(memory_mb[-10:]) - median(memory_mb[10:20])


def slider(bench: Workbench) -> Script:
    yield from bench.slide("slider")


def commands(bench: Workbench) -> Script:
    for name in ("relief", "decision", "routes", "crowd", "light"):
        yield from bench.command(name)
        yield from bench.command(name)
    for name in ("random", "undo", "bookmark"):
        yield from bench.command(name)


def walker(bench: Workbench) -> Script:
    yield from bench.timed("first walker", bench.window.commands["walker"].trigger, bench.is_fitted)
    for _ in range(5):
        yield from bench.change_trial("change of trial, walker", 37)
    yield from bench.slide("walker's slider")
    yield from bench.command("walker")


def charts(bench: Workbench) -> Script:
    for title in ("Decision", "Room", "Gaze", "Statistics"):
        yield from bench.show_tab(title)
    for name in reversed([name for name in CHARTS if name not in GAZE_CHARTS]):
        yield from bench.show_chart(name)
    yield from bench.show_tab("Model")


def statistics(bench: Workbench) -> Script:
    """To the first chart, which is partial, and to the whole one."""
    bench.session.clock.set_playing(False)
    yield from bench.show_tab("Statistics")
    view = bench.window.statistics.view
    began = time.perf_counter()
    ask = partial(bench.session.set_result, scope=Scope.STUDY)
    yield from bench.timed("statistics, first chart", ask, lambda: view.picture)
    yield from bench.wait("statistics", bench.is_settled)
    yield from bench.wait("statistics", bench.is_settled)
    bench.taken_s["statistics"].append(time.perf_counter() - began)


def gaze(bench: Workbench) -> Script:
    for name in ("scan-path", "heat-map", "inset"):
        yield from bench.command(name)
    yield from bench.show_tab("Statistics")
    for name in GAZE_CHARTS:
        yield from bench.show_chart(name)


PARTS = {part.__name__: part for part in (browse, slider, commands, walker, charts, statistics, gaze)}


def use(bench: Workbench, parts: list[str]) -> Script:
    for _ in range(2):  # the first frame sets off the first fit, and the opening of the rest
        yield from bench.wait("launch", bench.is_settled)
    for part in parts:
        yield from PARTS[part](bench)
    figures = {
        "taken_s": {name: median(times) for name, times in bench.taken_s.items()},
        "stalls_s": bench.stalls_s,
        "processor_stalls_s": bench.processor_stalls_s,
        "growth_mb": bench.growth_mb,
    }
    print(json.dumps(figures))
    bench.window.interrupt()


def run(parts: list[str], arguments: list[str]) -> None:
    show = Window.show

    def show_and_use(window: Window) -> None:
        show(window)
        beat = QTimer(window)
        beat.setTimerType(Qt.TimerType.PreciseTimer)
        beat.timeout.connect(partial(next, use(Workbench(window), parts), None))
        beat.start(BEAT_MS)

    Window.show = show_and_use
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MODVR_DATA_DIR"] = folder
        sys.argv[1:] = arguments
        main()


if __name__ == "__main__":
    run(sys.argv[1].split(","), sys.argv[2:])
