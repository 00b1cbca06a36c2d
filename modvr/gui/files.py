"""The File menu's work: opening, downloading and exporting, each in the background."""

from collections.abc import Sequence
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QWidget

from modvr.core.errors import ModvrError, UnknownTableError
from modvr.core.progress import Progress
from modvr.core.trial import Study, Trial
from modvr.export.child import render_in_child
from modvr.export.job import Export
from modvr.gui.export_dialog import ExportDialog
from modvr.gui.jobs import Worker
from modvr.gui.style import TABLE_FILES, complain, confirm
from modvr.io.download import CREDIT, checksums, download_study, study_folder
from modvr.io.load import load_study, sample_folder
from modvr.replay.session import Session


class Files(QObject):
    said = pyqtSignal(str)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._export_folder = Path.cwd()
        self.opener, self.downloader, self.exporter = (Worker(self) for _ in range(3))
        self.workers = {"Opening": self.opener, "Downloading": self.downloader, "Exporting": self.exporter}
        for worker in self.workers.values():
            worker.failed.connect(self._complain)

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of trials"):
            self.open([Path(folder)])

    def choose_files(self) -> None:
        kinds = "Trials and recordings (*.data *.trial.json *.mat *.csv *.tsv *.txt);;All files (*)"
        if names := QFileDialog.getOpenFileNames(self._window, "Open trials", filter=kinds)[0]:
            self.open([Path(name) for name in names])

    def open_samples(self) -> None:
        self.open([sample_folder()])

    def open(self, paths: Sequence[Path]) -> None:
        self.opener.start(lambda progress: load_study(paths, progress), self._opened)

    def choose_recording(self) -> None:
        if name := QFileDialog.getOpenFileName(
            self._window, "Import a recording: the head's table", filter=TABLE_FILES
        )[0]:
            self.describe_table(Path(name))

    def describe_table(self, path: Path) -> None:
        # Imported here, so that the window's first frame does not wait for SciPy and the schemas.
        from modvr.gui.import_dialog import ImportDialog
        from modvr.io.recognise import read_found

        try:
            dialog = ImportDialog(self._window, path)
        except ModvrError as error:
            complain(self._window, error)
            return
        self._session.clock.set_playing(False)
        dialog.chosen.connect(
            lambda recording: self.opener.start(lambda _: Study(read_found(recording)), self._opened)
        )
        dialog.open()

    def attach_room(self) -> None:
        """To the trial on show, in place of the room it has. No file is changed."""
        from modvr.io.profile import presets
        from modvr.io.room_format import read_room

        name = QFileDialog.getOpenFileName(
            self._window, "Attach a room", filter="Rooms (*.json *.csv *.tsv *.txt)"
        )[0]
        axes, titles = None, {preset["title"]: key for key, preset in reversed(presets().items())}
        if name and not name.casefold().endswith(".json"):
            title, agreed = QInputDialog.getItem(
                self._window, "Attach a room", "The table's axes and unit:", titles, editable=False
            )
            name, axes = name * bool(agreed), titles[title]
        trial = self._session.trial

        def work(_: Progress) -> Trial:
            return read_room(Path(name), axes).attach(trial)

        if name:
            self.opener.start(work, lambda attached: self._session.swap(trial, attached))

    def download(self) -> None:
        folder = study_folder()
        missing = sum(not (folder / name).exists() for name in checksums())
        question = f"Fetch {missing} of the study's trials (28 MB in all) into {folder}?\n\n{CREDIT}"
        if not missing or confirm(self._window, "Download the study", question):
            self.downloader.start(
                lambda progress: download_study(progress=progress), lambda where: self.open([where])
            )

    def export(self) -> None:
        dialog = ExportDialog(self._window, self._session, self._export_folder)
        dialog.chosen.connect(self._export)
        dialog.open()

    def _export(self, job: Export) -> None:
        self._export_folder = job.path.parent
        self.exporter.start(
            lambda progress: render_in_child(job, progress), lambda _: self.said.emit(f"Exported {job.path}")
        )

    def _opened(self, study: Study) -> None:
        self._session.open(study)
        self._session.clock.set_playing(True)

    def _complain(self, error: Exception) -> None:
        if isinstance(error, UnknownTableError):
            self.describe_table(error.path)
        else:
            complain(self._window, error)
