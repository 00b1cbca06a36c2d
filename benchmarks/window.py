"""Launch the real window, use it, and print its figures: `window.py LAUNCHED STUDY`."""

import json
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

from modvr.api import pictures
from modvr.cli.main import run

PLAY_S, SKIP_TO_S, SCRUBS, CHANGES = 6, 6, 150, 40
launched = float(sys.argv[1])


def use(window: Any) -> Iterator[None]:
    """Resumed after every frame that the window draws."""
    import psutil

    figures, session = {"first_frame_s": time.time() - launched}, window.session
    memory = []
    for camera in ("overview", "follow"):
        while not window.settled:
            yield
        window.commands[camera].trigger()
        session.clock.seek(SKIP_TO_S)  # past the wait at the start, so that both walkers move
        began, frames = time.perf_counter(), 0
        while time.perf_counter() < began + PLAY_S:
            frames += 1
            yield
        figures[camera] = frames / (time.perf_counter() - began)
    window.commands["overview"].trigger()
    began = time.perf_counter()
    for drag in range(SCRUBS):  # a drag from end to end of the timeline
        session.clock.seek(session.clock.duration_s * drag / SCRUBS)
        yield
    figures["scrub"] = SCRUBS / (time.perf_counter() - began)
    changes = []
    for _ in range(min(CHANGES, len(session.study))):
        began = time.perf_counter()
        session.select_next(11)
        while session.awaits_fit:
            yield
        changes.append(time.perf_counter() - began)
        memory.append(psutil.Process().memory_info().rss / 1e6)
    print(json.dumps(figures | {"change_s": median(changes), "memory_mb": max(memory)}))
    window.close()


def watch() -> None:
    from PyQt6.QtCore import QTimer

    from modvr.gui.viewport import Viewport

    draw, script = Viewport._draw, []

    def draw_and_resume(self: Any) -> Any:
        script[:] = script or [use(self.window())]
        QTimer.singleShot(0, lambda: next(script[0], None))  # by then the frame is on the screen
        return draw(self)

    Viewport._draw = draw_and_resume


if __name__ == "__main__":
    # Watching starts after the study is read, so that the launch does its work in the usual order.
    load = pictures.load
    pictures.load = lambda *paths, **options: (load(*paths, **options), watch())[0]
    run(sys.argv[2:])
