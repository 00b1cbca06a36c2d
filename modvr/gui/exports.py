"""The queue of exports, which run one after another in a child process."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QApplication, QWidget

from modvr.core.progress import Progress
from modvr.export.job import DEFAULT_SIZE, Export, Settings
from modvr.export.render import Preview, preview_of, render
from modvr.gui.dialogs.export import ExportDialog
from modvr.gui.dialogs.messages import complain
from modvr.gui.export_work import export_work
from modvr.gui.jobs import Worker
from modvr.gui.preferences import Preferences
from modvr.gui.widgets import image_of
from modvr.replay.session import Session


class Exports(QObject):
    said = pyqtSignal(str)
    begun = pyqtSignal(str)
    """With a title for the progress bar."""

    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._preferences = preferences
        self.worker = Worker(self)
        self.copier = Worker(self)
        self.queue: deque[Export] = deque()
        """The first is under way."""
        self._work: dict[int, Callable[[Progress], None]] = {}
        """Of those that wait. It is made at once, since another study may be open by their turn."""
        self.worker.busy_changed.connect(self._advance)
        for worker in (self.worker, self.copier):
            worker.failed.connect(lambda error: complain(window, error))

    def choose(self, preset: str = "") -> None:
        """With the options of the last export, or with a preset."""
        dialog = ExportDialog(
            self._window, self._session, self._preferences, [job.path for job in self.queue]
        )
        if preset:
            dialog.use_preset(preset)
        dialog.chosen.connect(self.add)
        dialog.open()

    def add(self, job: Export) -> None:
        self.queue.append(job)
        self._work[id(job)] = export_work(self._session, job, render)
        self._announce() if self.worker.busy else self._start()

    def cancel_all(self) -> None:
        self.queue.clear()
        self._work.clear()
        self.worker.cancel()

    def copy_picture(self) -> None:
        """What is on show, drawn again at a slide's size."""
        job = Export(Path("clipboard.png"), (self._session.moment,), Settings())

        def copy(preview: Preview) -> None:
            if clipboard := QApplication.clipboard():
                clipboard.setImage(image_of(preview.pixels).copy())
            self.said.emit("Copied the picture at {} × {}: paste it into a slide.".format(*DEFAULT_SIZE))

        self.said.emit("Copying the picture…")
        self.copier.start(export_work(self._session, job, preview_of), copy)

    def _start(self) -> None:
        job = self.queue[0]
        self.worker.start(self._work.pop(id(job)), lambda _: self.said.emit(f"Exported {job.path}"))
        self._announce()

    def _announce(self) -> None:
        title = f"Exporting {self.queue[0].path.name[:40]}"
        waiting = len(self.queue) - 1
        self.begun.emit(f"{title}, then {waiting} more" if waiting else title)

    def _advance(self, busy: bool) -> None:
        """Whether a job was finished, failed or was cancelled, the next one starts."""
        if not busy and self.queue:
            self.queue.popleft()
            if self.queue:
                self._start()
