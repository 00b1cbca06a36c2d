"""File > Export video."""

import re
from pathlib import Path

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from modvr.core import limits, palette
from modvr.core.errors import ModvrError, describe
from modvr.export.job import DEFAULT_FPS, Export, parse_size
from modvr.gui.style import confirm, plain_label
from modvr.io.output import check_output
from modvr.replay.session import Session

SIZES = ("1920 × 1080", "1280 × 720", "3840 × 2160", "1080 × 1080")


class ExportDialog(QDialog):
    chosen = pyqtSignal(Export)

    def __init__(self, parent: QWidget, session: Session, folder: Path) -> None:
        super().__init__(parent)
        self._replay, self._view, self._folder = session.replay, session.view, folder
        self.setWindowTitle("Export video")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)

        name = re.sub(r"\W+", "-", session.trial.name.lower()) + "-simulated" * session.trial.simulated
        self.file, browse = QLineEdit(str(folder / f"{name}.mp4")), QPushButton("Browse…")
        browse.setAutoDefault(False)
        browse.clicked.connect(self._browse)
        self.pixels, self.fps = QComboBox(), QSpinBox()
        self.pixels.setEditable(True)
        self.pixels.addItems(SIZES)
        self.fps.setRange(*limits.FRAMES_PER_SECOND)
        self.fps.setValue(DEFAULT_FPS)
        self.start, self.end = self._seconds(0), self._seconds(self._replay.duration_s)
        self.trouble = plain_label(wrap=True)
        self.trouble.setStyleSheet(f"color: {palette.NOTICE}")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)

        form = QFormLayout(self)
        form.addRow(
            plain_label(f"{session.trial.name}, with the layout, camera and layers now shown.", wrap=True)
        )
        form.addRow("File", _row(self.file, browse))
        form.addRow("Size in pixels", self.pixels)
        form.addRow("Frames a second", self.fps)
        form.addRow("From and to", _row(self.start, self.end))
        form.addRow(self.trouble)
        form.addRow(self.buttons)

    def _seconds(self, value: float) -> QDoubleSpinBox:
        box = QDoubleSpinBox()
        box.setDecimals(1)
        box.setSuffix(" s")
        box.setRange(0, self._replay.duration_s)
        box.setValue(value)
        return box

    def _browse(self) -> None:
        asked_later = QFileDialog.Option.DontConfirmOverwrite
        if name := QFileDialog.getSaveFileName(
            self, "Export video", self.file.text(), "Video (*.mp4)", options=asked_later
        )[0]:
            self.file.setText(name)

    def _finish(self) -> None:
        replay = self._replay
        try:
            if not (name := self.file.text().strip()):
                raise ModvrError("give the file a name")
            path = self._folder / Path(name if Path(name).suffix else f"{name}.mp4").expanduser()
            size, times = parse_size(self.pixels.currentText()), (self.start.value(), self.end.value())
            job = Export(
                path, replay.trial, replay.training, replay.manner, self._view, size, self.fps.value(), *times
            )
            job.times(replay)
            check_output(path, overwrite=True)
        except (ModvrError, OSError) as error:
            self.trouble.setText(f"Cannot export: {describe(error)}.")
            return
        if not path.exists() or confirm(self, "Export video", f"{path} exists. Replace it?"):
            self.chosen.emit(job)
            self.accept()


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
