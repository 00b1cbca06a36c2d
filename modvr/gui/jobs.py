"""Work in the background."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from modvr.core.errors import CancelledError
from modvr.core.progress import Progress
from modvr.gui.style import plain_label

Result = TypeVar("Result")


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
        self._heard.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return self._cancelled is not None

    def start(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object], after_s: float = 0
    ) -> None:
        """`work` runs on another thread, and `then` on the window's."""
        self.cancel()
        cancelled = self._cancelled = threading.Event()

        def progress(done: int, total: int) -> None:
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
                self._heard.emit(cancelled, lambda: self._finish(self.failed.emit, cause))
            else:
                self._heard.emit(cancelled, lambda: self._finish(then, result))

        self._thread.submit(run)
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        if self._cancelled is not None:
            self._cancelled.set()
            self._cancelled = None
            self.busy_changed.emit(False)

    def stop(self) -> None:
        """Cancel, and wait until the job has cleaned up."""
        self.cancel()
        self._thread.shutdown()

    def _deliver(self, cancelled: threading.Event, news: Callable[[], None]) -> None:
        if not cancelled.is_set():
            news()

    def _finish(self, then: Callable[[Result], object], result: Result) -> None:
        self._cancelled = None
        self.busy_changed.emit(False)
        then(result)


class JobBar(QWidget):
    """A worker's progress and a button to cancel it, shown while it is busy."""

    def __init__(self, worker: Worker, title: str) -> None:
        super().__init__()
        self.bar, self.cancel = QProgressBar(), QPushButton("Cancel")
        self.bar.setFixedWidth(180)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 4, 0)
        for widget in (plain_label(title), self.bar, self.cancel):
            row.addWidget(widget)
        self.cancel.clicked.connect(worker.cancel)
        worker.busy_changed.connect(self.setVisible)
        worker.progressed.connect(self._show)
        self.hide()

    def _show(self, done: int, total: int) -> None:
        self.bar.setRange(0, total)
        self.bar.setValue(done)
