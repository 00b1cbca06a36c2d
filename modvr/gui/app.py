"""Starting the application. The display and OpenGL must have been checked."""

import gc
import signal
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from threading import Thread
from types import TracebackType

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication
lazy from threadpoolctl import threadpool_limits

from modvr.background.executor import dismiss_idle
from modvr.gui import style
from modvr.gui.dialogs.messages import complain
from modvr.gui.window import Window
from modvr.replay import palette
from modvr.replay.session import Session
from modvr.replay.talk import Talk

SIGNAL_POLL_MS = 200
PLOTS_AFTER_MS = 3000
SWITCH_S = 0.0001
"""How long the window may wait for a background thread to let it run Python. A frame waits many times."""


def run(talk: Talk, path: Path | None, trouble: Exception | None) -> None:
    """`path` is the talk's file, if any, and `trouble` what kept the user's own files from opening."""
    app = QApplication.instance() or QApplication(["modvr"])
    assert isinstance(app, QApplication)
    app.setWindowIcon(style.icon("walk", palette.WALKERS["person"]))
    session = Session(talk.study, method=talk.shown.scenario.method)
    session.restore(talk)
    session.clock.set_playing(False)
    until_closed = ExitStack()

    def settle_in() -> None:
        """What the first frame need not wait for."""
        # Idle threads of linear algebra spin, on the cores that a frame needs.
        until_closed.enter_context(threadpool_limits(1, "blas"))
        QTimer.singleShot(PLOTS_AFTER_MS, lambda: Thread(target=import_module, args=["pyqtgraph"]).start())

    session.first_drawn.connect(settle_in)
    window = Window(session, path)
    if not talk.is_whole:
        session.first_drawn.connect(window.files.read_the_rest)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Without this hook PyQt aborts at any exception in a slot."""
        complain(window, error)

    def begin() -> None:
        session.clock.set_playing(talk.shown.playing and not trouble)
        if trouble:
            window.files.deal_with(trouble)
        elif left := window.sessions.abandoned():
            window.files.open([left])

    def interrupt(*_: object) -> None:
        QTimer.singleShot(0, window.interrupt)
        QTimer.singleShot(0, app.closeAllWindows)

    # Python handles Ctrl-C only while its own code runs, which an idle window's never would.
    poll = QTimer(window)
    poll.timeout.connect(lambda: None)
    poll.start(SIGNAL_POLL_MS)
    hook = sys.excepthook
    sys.excepthook = report
    switch_s = sys.getswitchinterval()
    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    sys.setswitchinterval(SWITCH_S)
    gc.freeze()  # or each full collection would stop the window to look through every module again
    try:
        if path:
            window.preferences.note_recent(path)
        window.show()
        QTimer.singleShot(0, begin)
        app.exec()
    finally:
        dismiss_idle()
        until_closed.close()
        sys.excepthook = hook
        sys.setswitchinterval(switch_s)
        gc.unfreeze()
        for number, handler in handlers.items():
            signal.signal(number, handler)
