"""File > Export."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import Qt, QTimer, pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from modvr.core import limits
from modvr.core.errors import ModvrError, describe
from modvr.export.film import Film
from modvr.export.job import (
    DEFAULT_FPS,
    FIGURES,
    FRAME,
    HOLDS_S,
    SPEEDS,
    STILLS,
    VIDEOS,
    Export,
    Panel,
    Settings,
    parse_size,
)
from modvr.gui.dialogs.export_preview import Preview
from modvr.gui.dialogs.messages import confirm
from modvr.gui.widgets import plain_label, row_of
from modvr.io.output import file_name
from modvr.replay.session import Session

PRESETS = {
    "Slide: MP4": (".mp4", "1920 × 1080", 30),
    "4K: MP4": (".mp4", "3840 × 2160", 30),
    "Square: MP4": (".mp4", "1080 × 1080", 30),
    "Small GIF": (".gif", "800 × 450", 15),
    "Web: WebM": (".webm", "1920 × 1080", 30),
    "Numbered frames: PNG": (f"-{FRAME}.png", "1920 × 1080", 30),
    "This moment: PNG": (".png", "3840 × 2160", 30),
    "This moment in 8K: PNG": (".png", "7680 × 4320", 30),
    "Bird's-eye figure: PDF": (".pdf", "1920 × 1080", 30),
    "Bird's-eye figure: SVG": (".svg", "1920 × 1080", 30),
}
"""The end of the name, the size, and frames a second."""
PANELS = {
    Panel.SURFACES: "Value surfaces",
    Panel.DECISION: "Decision rose",
    Panel.ANGLES: "Angular difference",
    Panel.GAZE: "Gaze strip",
}
EXTRAS = {
    "large": "Large titles and legend",
    "turntable": "Turntable",
    "sounds": "Contact sounds",
    "frame_times": "CSV of frame times",
    "transparent": "Transparent background",
}
SETTLE_MS = 150


class ExportDialog(QDialog):
    chosen = pyqtSignal(Export)

    def __init__(self, parent: QWidget, session: Session, folder: Path, queued: Sequence[Path] = ()) -> None:
        super().__init__(parent)
        self._shown = session.moment
        self._bookmarks = session.bookmarks
        self._folder = folder
        self._queued = queued
        self._trials = session.study.trials
        duration_s = session.replay.duration_s
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.preset = QComboBox()
        self.what = QComboBox()
        self.pixels = QComboBox()
        self.preset.addItems(PRESETS)
        self.what.addItem("What is on show")
        if self._bookmarks:
            self.what.addItem(f"The {len(self._bookmarks)} bookmarks, as one film")
        self.pixels.setEditable(True)
        self.pixels.addItems(dict.fromkeys(size for _, size, _ in PRESETS.values()))
        mark = "-simulated" if session.trial.simulated else ""
        name = file_name(session.trial.name.lower()) + mark
        self.file = QLineEdit(str(folder / f"{name}.mp4"))
        self.caption = QLineEdit(session.view.caption)
        self._names = [name, f"talk{mark}"]
        self.what.currentIndexChanged.connect(self._rename)
        self.caption.setMaxLength(limits.CAPTION_LETTERS)
        self.fps = _number(limits.FRAMES_PER_SECOND, DEFAULT_FPS, " frames/s", 0)
        self.speed = _number(SPEEDS, 1, "× speed", 2)
        self.speed.setSingleStep(0.25)
        self.start, self.end = (_number((0, duration_s), t, " s", 1) for t in (0, duration_s))
        self.hold = _number(HOLDS_S, 0, " s", 1)
        self.panels = {panel: QCheckBox(title) for panel, title in PANELS.items()}
        self.extras = {name: QCheckBox(title) for name, title in EXTRAS.items()}
        self.extras["large"].setChecked(session.view.look.large)
        self.extras["sounds"].setChecked(session.sounds)
        self.preview = Preview(self, session)
        self.trouble = plain_label(wrap=True)
        self.trouble.setProperty("tone", "notice")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._lay_out()
        self._connect()
        self._check()

    def _rename(self, what: int) -> None:
        """Unless the user has chosen a name."""
        if (path := Path(self.file.text())).stem in self._names:
            self.file.setText(str(path.with_stem(self._names[what])))

    def _lay_out(self) -> None:
        browse = QPushButton("Browse…")
        browse.setAutoDefault(False)
        browse.clicked.connect(self._browse)
        self.file.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)
        form = QFormLayout()
        right = QVBoxLayout()
        row = QHBoxLayout(self)
        form.addRow("Preset", self.preset)
        form.addRow("Of", self.what)
        form.addRow("File", row_of(self.file, browse))
        form.addRow("Size", row_of(self.pixels, self.fps))
        form.addRow("From and to", row_of(self.start, self.end))
        form.addRow("Play at", self.speed)
        form.addRow("Hold the end", self.hold)
        form.addRow("Caption", self.caption)
        form.addRow("Panels", _pairs(list(self.panels.values())))
        form.addRow("With", _pairs(list(self.extras.values())))
        right.addWidget(self.preview, 1)
        right.addWidget(self.trouble)
        right.addWidget(self.buttons)
        row.setSpacing(16)
        row.addLayout(form)
        row.addLayout(right, 1)

    def _connect(self) -> None:
        self._settle = QTimer(self)
        self._settle.setSingleShot(True)
        self._settle.setInterval(SETTLE_MS)
        self._settle.timeout.connect(self._check)
        changes = [
            self.file.textChanged,
            self.caption.textChanged,
            self.pixels.currentTextChanged,
            self.what.currentIndexChanged,
        ]
        changes += [box.valueChanged for box in (self.fps, self.speed, self.start, self.end, self.hold)]
        for change in changes + [box.toggled for box in (*self.panels.values(), *self.extras.values())]:
            change.connect(lambda *_: self._settle.start())
        self.preset.currentTextChanged.connect(self._apply)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._settle.stop)
        self.finished.connect(self.preview.release)

    def _apply(self, preset: str) -> None:
        ending, size, fps = PRESETS[preset]
        name = self.file.text().strip()
        self.file.setText(name.removesuffix(Path(name).suffix).removesuffix(f"-{FRAME}") + ending)
        self.pixels.setCurrentText(size)
        self.fps.setValue(fps)

    def _browse(self) -> None:
        kinds = (
            f"Videos, stills and figures ({' '.join(f'*{ending}' for ending in VIDEOS + STILLS + FIGURES)})"
        )
        asked_later = QFileDialog.Option.DontConfirmOverwrite
        if name := QFileDialog.getSaveFileName(self, "Export", self.file.text(), kinds, options=asked_later)[
            0
        ]:
            self.file.setText(name)

    def _job(self) -> Export:
        """Controls that do not apply to the file's kind are greyed, and count for nothing."""
        if not (name := self.file.text().strip()):
            raise ModvrError("give the file a name")
        path = self._folder / Path(name if Path(name).suffix else f"{name}.mp4").expanduser()
        ending = path.suffix.casefold()
        moves = ending in VIDEOS or FRAME in path.name
        drawn = ending not in FIGURES
        film = moves and self.what.currentIndex() == 1
        applies: dict[QWidget, bool] = {
            **dict.fromkeys([self.what, self.fps, self.speed, self.hold, self.extras["frame_times"]], moves),
            **dict.fromkeys([self.start, self.end, self.extras["turntable"]], moves and not film),
            **dict.fromkeys([self.pixels, self.extras["large"], *self.panels.values()], drawn),
            self.caption: not film,
            self.extras["sounds"]: ending in VIDEOS[:3],
            self.extras["transparent"]: ending in (".png", *FIGURES),
        }
        for control, enabled in applies.items():
            control.setEnabled(enabled)
        boxes = {
            "fps": self.fps,
            "start": self.start,
            "end": self.end,
            "speed": self.speed,
            "hold": self.hold,
        }
        ticked = {name: box.isChecked() and applies[box] for name, box in self.extras.items()}
        look = replace(self._shown.view.look, large=ticked.pop("large"))
        settings = replace(
            Settings(parse_size(self.pixels.currentText()), film=film),
            panels=frozenset(panel for panel, box in self.panels.items() if box.isChecked() and drawn),
            **{name: box.value() for name, box in boxes.items() if applies[box]},  # type: ignore[arg-type]
            **ticked,  # type: ignore[arg-type]
        )
        shown = replace(self._shown, view=replace(self._shown.view, caption=self.caption.text()))
        scenes = (
            replace(scene, scenario=scene.scenario.fitted(self._trials), view=replace(scene.view, look=look))
            for scene in (self._bookmarks if film else [shown])
        )
        return Export(path, tuple(scenes), settings)

    def _check(self, *, finally_: bool = False) -> Export | None:
        try:
            job = self._job()
            if finally_:
                Film(job)
                job.check_output(overwrite=True)
        except (ModvrError, OSError) as error:
            self.trouble.setText(f"Cannot export: {describe(error)}.")
            return None
        self.trouble.clear()
        if not finally_:
            self.preview.show_job(job)
        return job

    def _finish(self) -> None:
        self._settle.stop()
        if (job := self._check(finally_=True)) is None:
            return
        taken = job.existing() or [path for path in self._queued if path == job.path][:1]
        if not taken or confirm(self, "Export", f"{taken[0]} exists, or is being exported. Replace it?"):
            self.chosen.emit(job)
            self.accept()


def _number(ends: tuple[float, float], value: float, unit: str, decimals: int) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setSuffix(unit)
    box.setRange(*ends)
    box.setValue(value)
    return box


def _pairs(boxes: Sequence[QWidget]) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 3, 0, 6)
    for i, box in enumerate(boxes):
        grid.addWidget(box, i // 2, i % 2)
        grid.setColumnStretch(i % 2, 1)
    return grid
