"""Launch the real window, use it, and print its figures: `window.py LAUNCHED STUDY [workbench]`.

LAUNCHED is the time of the launch, in seconds since 1970. MODVR_VIEW chooses the host.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from modvr.api import pictures
from modvr.cli.main import main
from modvr.replay.view import Scope

PLAY_S = 6
SKIP_TO_S = 6
SCRUBS = 150
CHANGES = 200
MOVES = 30
launched = float(sys.argv[1])
at_workbench = "workbench" in sys.argv[3:]
figures = {}


def memory_mb() -> float:
    import psutil

    return psutil.Process().memory_info().rss / 1e6


def playing(window: Any) -> Iterator[None]:
    """Resumed after every frame that the window draws."""
    figures["first_frame_s"] = time.time() - launched
    figures["in_widget"] = window.viewport.choice.name == "widget"
    session = window.session
    for camera in ("overview", "follow"):
        while not window.settled:
            yield
        window.commands[camera].trigger()
        # It keeps to the part of the timeline in which both walkers move.
        first_s = min(SKIP_TO_S, session.trial.track.duration_s / 4)
        last_s = 0.9 * session.trial.track.duration_s
        session.clock.seek(first_s)
        began = time.perf_counter()
        frames = 0
        while time.perf_counter() < began + PLAY_S:
            if session.clock.t > last_s:
                session.clock.seek(first_s)
            frames += 1
            yield
        figures[camera] = frames / (time.perf_counter() - began)
        figures[f"{camera}_anti_aliased"] = window.viewport.painter.canvas.smooth
    window.commands["overview"].trigger()
    began = time.perf_counter()
    for drag in range(SCRUBS):  # a drag from end to end of the timeline
        session.clock.seek(session.clock.duration_s * drag / SCRUBS)
        yield
    figures["scrub"] = SCRUBS / (time.perf_counter() - began)
    figures["memory_mb"] = memory_mb()


def working(window: Any) -> Iterator[None]:
    """What a presenter does, with the longest wait between two frames in each part."""
    session = window.session
    waits = figures.setdefault("longest_wait_s", {})

    def timed(
        name: str, act: Callable[[], object], done: Callable[[], bool] = lambda: True
    ) -> Iterator[None]:
        began = last = time.perf_counter()
        act()
        while True:
            finished = done()
            window.viewport.redraw()
            yield
            waits[name] = max(waits.get(name, 0), time.perf_counter() - last)
            last = time.perf_counter()
            if finished:
                taken.setdefault(name, []).append(last - began)
                return

    def settled() -> bool:
        return window.settled

    taken: dict[str, list[float]] = {}
    memory = []
    for _ in range(CHANGES):
        yield from timed("change of trial", lambda: window.browser.step(11), lambda: not session.awaits_fit)
        memory.append(memory_mb())
    yield from timed("cloud", window.commands["cloud"].trigger, settled)
    for move in range(MOVES):
        if move % 10 == 0:
            yield from timed("change of trial, with the cloud", lambda: window.browser.step(57), settled)
            session.clock.seek(SKIP_TO_S)
        row = window.agent.tuning.rows["obstacle"]
        slider = row.discount_slider if move % 2 else row.reward_slider
        yield from timed("slider", lambda slider=slider, move=move: slider.setValue(350 + 13 * move))
    for name in (
        "cloud",
        "relief",
        "relief",
        "decision",
        "routes",
        "crowd",
        "crowd",
        "random",
        "undo",
        "bookmark",
        "light",
        "light",
    ):
        yield from timed(name, window.commands[name].trigger, settled)
    yield from timed("first walker", window.commands["walker"].trigger, lambda: not session.awaits_fit)
    for _ in range(8):
        yield from timed("walker", lambda: window.browser.step(37), lambda: not session.awaits_fit)
    yield from timed("walker's cloud", window.commands["cloud"].trigger, settled)
    session.clock.seek(SKIP_TO_S)
    for move in range(10):
        yield from timed("walker's slider", lambda move=move: slider.setValue(350 + 13 * move))
    for name in ("cloud", "walker"):
        yield from timed(name, window.commands[name].trigger, settled)
    for tab in range(window.tabs.count()):
        yield from timed(
            f"{window.tabs.tabText(tab)} tab", lambda tab=tab: window.tabs.setCurrentIndex(tab), settled
        )
        yield from timed(f"{window.tabs.tabText(tab)} tab", lambda: None, settled)
    window.tabs.setCurrentIndex(3)
    yield from timed("whole study's statistics", lambda: session.set_result(scope=Scope.STUDY), settled)
    figures.update(
        change_s=median(taken["change of trial"]),
        slowest_change_s=max(taken["change of trial"]),
        slider_s=median(taken["slider"]),
        walker_slider_s=median(taken["walker's slider"]),
        first_walker_s=taken["first walker"][0],
        walker_s=median(taken["walker"]),
        statistics_s=taken["whole study's statistics"][0],
        memory_mb=memory[-1],
        growth_mb=median(memory[-20:]) - median(memory[20:40]),
    )


def use(viewport: Any) -> Iterator[None]:
    window = viewport.window()
    yield from (working if at_workbench else playing)(window)
    print(json.dumps(figures))
    window.interrupt()


def watch() -> None:
    from PyQt6.QtCore import QTimer

    from modvr.gui.viewport import Viewport

    start = Viewport.__init__

    def start_and_watch(self: Any, *arguments: Any) -> None:
        start(self, *arguments)
        script = use(self)
        # The timer fires once the frame is on the screen.
        self.host.drawn.connect(lambda: QTimer.singleShot(0, lambda: next(script, None)))

    Viewport.__init__ = start_and_watch


if __name__ == "__main__":
    # Watching starts after the window's code is imported, so that the launch works in its usual order.
    check = pictures.check_opengl
    pictures.check_opengl = lambda: watch() or check()
    with tempfile.TemporaryDirectory() as os.environ["MODVR_DATA_DIR"]:  # so that the layout is the default
        sys.argv[1:] = [argument for argument in sys.argv[2:] if argument != "workbench"]
        main()
