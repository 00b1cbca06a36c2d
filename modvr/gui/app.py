"""Starting the application. The display and OpenGL must have been checked."""

import signal
import sys
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication, QMessageBox

from modvr.core import palette
from modvr.core.errors import describe
from modvr.core.trial import Study, Trial
from modvr.gui import style
from modvr.gui.window import Window
from modvr.irl.method import Method
from modvr.replay.session import Session

SIGNAL_POLL_MS = 200


def run(study: Study, first: Trial, method: Method, unknown_table: Path | None) -> None:
    app = QApplication.instance() or QApplication(["modvr"])
    assert isinstance(app, QApplication)
    style.apply(app)
    app.setWindowIcon(style.icon("walk", palette.WALKERS["person"]))
    window = Window(Session(study, first, method))
    if screen := app.primaryScreen():
        window.resize(window.size().boundedTo(screen.availableSize()))

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Without this hook PyQt aborts at any exception in a slot."""
        traceback.print_exception(kind, error, trace)
        if not window.findChild(QMessageBox):  # an error in painting would come again and again
            style.message(window, "modvr", f"Something went wrong: {describe(error)}").open()

    def interrupt(*_: object) -> None:
        window.files.exporter.cancel()
        QTimer.singleShot(0, app.closeAllWindows)

    # Python handles Ctrl-C only while its own code runs, which an idle window's never would.
    poll = QTimer(window)
    poll.timeout.connect(lambda: None)
    poll.start(SIGNAL_POLL_MS)
    hook, sys.excepthook = sys.excepthook, report
    handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        window.show()
        begin = (
            partial(window.files.describe_table, unknown_table)
            if unknown_table
            else window.session.clock.toggle
        )
        QTimer.singleShot(0, begin)
        app.exec()
    finally:
        sys.excepthook = hook
        for number, handler in handlers.items():
            signal.signal(number, handler)
