"""Waiting for work on another thread, and bringing its news to the window's.

Work that is long, or of unknown length, goes on from that thread to `background.executor`.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from modvr.core.errors import CancelledError, is_foreseen
from modvr.core.progress import Progress
from modvr.gui.faults import log_fault
from modvr.gui.turns import give_way
from modvr.gui.widgets import plain_label

JUDGED_AFTER_S = 0.5


class Worker(QObject):
    """Runs one job at a time. A new job cancels the last, and nothing more is heard of a cancelled one."""

    busy_changed = pyqtSignal(bool)
    progressed = pyqtSignal(int, int)
    failed = pyqtSignal(Exception)
    _heard = pyqtSignal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._cancelled: threading.Event | None = None
        self._stopped = False
        self.succeeded = False
        """Whether the last job gave its result."""
        self._heard.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return self._cancelled is not None

    def start[Result](
        self, work: Callable[[Progress], Result], then: Callable[[Result], object], after_s: float = 0
    ) -> None:
        """`work` runs on another thread, and `then` on the window's."""
        if self._stopped:
            return
        self.cancel()
        cancelled = self._cancelled = threading.Event()
        self.succeeded = False

        def progress(done: int, total: int) -> None:
            give_way()
            if cancelled.is_set():
                raise CancelledError
            self._heard.emit(cancelled, lambda: self.progressed.emit(done, total))

        def run() -> None:
            try:
                cancelled.wait(after_s)
                progress(0, 0)
                result = work(progress)
            except CancelledError:
                return
            except Exception as error:
                cause = error  # the name `error` ends with this block
                if not is_foreseen(error):
                    log_fault(error)
                self._heard.emit(cancelled, lambda: self._finish(self.failed.emit, cause, succeeded=False))
            else:
                self._heard.emit(cancelled, lambda: self._finish(then, result, succeeded=True))

        self._thread.submit(run)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._cancelled is not None:
            self._cancelled.set()
            self._cancelled = None
            self.busy_changed.emit(False)

    def stop(self, *, wait: bool = True) -> None:
        """For good. By default it waits until the job has cleaned up."""
        self.cancel()
        self._stopped = True
        self._thread.shutdown(wait=wait)

    def _deliver(self, cancelled: threading.Event, news: Callable[[], None]) -> None:
        if not cancelled.is_set():
            news()

    def _finish[Result](self, then: Callable[[Result], object], result: Result, *, succeeded: bool) -> None:
        self._cancelled = None
        self.succeeded = succeeded
        self.busy_changed.emit(False)
        then(result)


class Sighting(NamedTuple):
    t: float
    done: int


class JobBar(QWidget):
    """A worker's progress, the time left and a button to cancel it, shown while it is busy."""

    def __init__(self, worker: Worker, title: str) -> None:
        super().__init__()
        self.title = plain_label(title)
        self.bar = QProgressBar()
        self.cancel = QPushButton("Cancel")
        self._first: Sighting | None = None
        """The time and the count at which progress was first seen, which leaves out starting up."""
        self._worker = worker
        self.bar.setMaximumWidth(200)
        self.title.setVisible(bool(title))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        for widget in (self.title, self.bar, self.cancel):
            row.addWidget(widget)
        self.cancel.clicked.connect(worker.cancel)
        worker.busy_changed.connect(self._follow)
        worker.progressed.connect(self._show)
        self.hide()

    def _follow(self) -> None:
        self.setVisible(self._worker.busy)

    def _show(self, done: int, total: int) -> None:
        now = time.perf_counter()
        if self._first is None or not 0 < self._first.done <= done:
            self._first = Sighting(now, done)
        taken_s = now - self._first.t
        gained = done - self._first.done
        words = "%p%"
        if gained and taken_s > JUDGED_AFTER_S:
            left_s = (total - done) * taken_s / gained
            words += f", {left_s / 60:.0f} min left" if left_s > 100 else f", {left_s:.0f} s left"
        self.bar.setFormat(words)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
