"""Launch the real window, use it, and print its figures: `window.py LAUNCHED [--first-frame] STUDY`.

LAUNCHED is the time of the launch, in seconds since 1970. MODVR_VIEW chooses the host.
With --first-frame, it prints only the seconds to that, and closes.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from modvr.api import pictures
from modvr.cli.main import main

PLAY_S = 6
SKIP_TO_S = 6
SCRUBS = 150
launched = float(sys.argv[1])
first_frame_only = sys.argv[2] == "--first-frame"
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


def use(viewport: Any) -> Iterator[None]:
    window = viewport.window()
    if first_frame_only:
        print(time.time() - launched)
    else:
        yield from playing(window)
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
        sys.argv[1:] = sys.argv[2 + first_frame_only :]
        main()
