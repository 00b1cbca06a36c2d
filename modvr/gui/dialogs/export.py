"""File > Export."""

import os
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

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
from modvr.core.trial import Trial
from modvr.core.words import counted
from modvr.export.film import Film
from modvr.export.job import (
    DECK,
    DEFAULT_FPS,
    DEFAULT_SIZE,
    ENDINGS,
    FIGURES,
    FRAME,
    HOLDS_S,
    SIDES_MM,
    SPEEDS,
    TWO_COLUMNS_MM,
    VIDEOS,
    Export,
    Panel,
    Settings,
    in_grid_order,
    parse_size,
)
from modvr.gui.dialogs.export_options import PRESETS, Remembered
from modvr.gui.dialogs.export_preview import Preview
from modvr.gui.dialogs.figure_trials import FigureTrialsDialog
from modvr.gui.dialogs.messages import confirm
from modvr.gui.preferences import Preferences
from modvr.gui.widgets import Choice, plain_label, row_of
from modvr.io.output import file_name
from modvr.replay.scenario import Bookmark
from modvr.replay.session import Session
from modvr.replay.view import Layout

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


class Of(Enum):
    SHOWN = auto()
    BOOKMARKS = auto()
    TRIALS = auto()


class ExportDialog(QDialog):
    chosen = pyqtSignal(Export)

    def __init__(
        self, parent: QWidget, session: Session, preferences: Preferences, queued: Sequence[Path] = ()
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._preferences = preferences
        self._shown = session.moment
        self._queued = queued
        self._grid = [session.trial]
        self._wanted = Of.SHOWN
        """It outlasts the typing of a name, during which the kind of file changes."""
        duration_s = session.replay.duration_s
        mark = "-simulated" if session.trial.simulated else ""
        self._names = {
            Of.SHOWN: file_name(session.trial.name.lower()) + mark,
            Of.BOOKMARKS: f"talk{mark}",
            Of.TRIALS: f"trials{mark}",
        }
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.preset = QComboBox()
        self.preset.addItems(PRESETS)
        self.preset.setMaxVisibleItems(len(PRESETS))
        self.what = Choice({}, "What the file is to show.")
        self.trials = QPushButton("Choose trials…")
        self.trials.setAutoDefault(False)
        self.pixels = QComboBox()
        self.pixels.setEditable(True)
        self.pixels.addItems(dict.fromkeys(preset.pixels for preset in PRESETS.values()))
        self.file = QLineEdit()
        self.caption = QLineEdit(session.view.caption)
        self.caption.setMaxLength(limits.CAPTION_LETTERS)
        self.fps = _number(limits.FRAMES_PER_SECOND, DEFAULT_FPS, " frames/s", 0)
        self.speed = _number(SPEEDS, 1, "× speed", 2)
        self.speed.setSingleStep(0.25)
        self.start = _number((0, duration_s), 0, " s", 1)
        self.end = _number((0, duration_s), duration_s, " s", 1)
        self.hold = _number(HOLDS_S, 0, " s", 1)
        self.width_mm = _number(SIDES_MM, TWO_COLUMNS_MM, " mm wide", 0)
        self.height_mm = _number((0, SIDES_MM[1]), 0, " mm high", 0)
        self.height_mm.setSpecialValueText("as high as needed")
        self.height_mm.setSingleStep(SIDES_MM[0])
        self.panels = {panel: QCheckBox(title) for panel, title in PANELS.items()}
        self.extras = {name: QCheckBox(title) for name, title in EXTRAS.items()}
        self.preview = Preview(self, session)
        self.trouble = plain_label(wrap=True)
        self.trouble.setProperty("tone", "notice")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        self._recall(Remembered.recall(preferences))
        self._lay_out()
        self._connect()
        self._offer()
        self._check()

    @property
    def _kept_numbers(self) -> dict[str, QDoubleSpinBox]:
        return {
            "fps": self.fps,
            "speed": self.speed,
            "hold": self.hold,
            "width_mm": self.width_mm,
            "height_mm": self.height_mm,
        }

    def _recall(self, last: Remembered) -> None:
        self._folder = last.folder if last.folder and last.folder.is_dir() else Path.cwd()
        self.preset.setCurrentText(last.preset)
        self.file.setText(str(self._folder / self._names[Of.SHOWN]) + last.ending)
        self.pixels.setCurrentText(last.pixels)
        for name, box in self._kept_numbers.items():
            box.setValue(last.numbers.get(name, box.value()))
        for panel, tick in self.panels.items():
            tick.setChecked(panel in last.panels)
        in_use = {"large": self._shown.view.look.large, "sounds": self._session.sounds}
        for name, tick in self.extras.items():
            tick.setChecked(name in last.extras or in_use.get(name, False))

    def _remember(self, job: Export) -> None:
        Remembered(
            preset=self.preset.currentText(),
            folder=job.path.parent,
            ending=f"-{FRAME}{job.ending}" if job.is_sequence else job.ending,
            pixels=self.pixels.currentText(),
            numbers={name: box.value() for name, box in self._kept_numbers.items()},
            panels={panel for panel, tick in self.panels.items() if tick.isChecked()},
            extras={name for name, tick in self.extras.items() if tick.isChecked()},
        ).keep(self._preferences)

    @property
    def _path(self) -> Path:
        name = os.path.expanduser(self.file.text().strip())  # noqa: PTH111 - Path's raises while "~a" is typed
        return self._folder / (name if Path(name).suffix else f"{name}.mp4")

    def _offer(self) -> None:
        """What can be exported depends on the kind of file."""
        path = self._path
        ending = path.suffix.casefold()
        bookmarks = counted(len(self._session.bookmarks), "bookmark")
        offered = {Of.SHOWN: "What is on show"}
        if ending == DECK:
            offered = {Of.BOOKMARKS: f"The {bookmarks}, a slide each"}
        elif ending in FIGURES and self._shown.view.layout is not Layout.RESULT:
            offered[Of.TRIALS] = f"A grid of {counted(len(self._grid), 'trial')}"
        elif self._session.bookmarks and (ending in VIDEOS or FRAME in path.name):
            offered[Of.BOOKMARKS] = f"The {bookmarks}, as one film"
        self.what.offer(offered)
        self.what.show_value(self._wanted if self._wanted in offered else next(iter(offered)))
        self.trials.setVisible(Of.TRIALS in offered)
        self._form.setRowVisible(self._in_pixels, ending not in FIGURES)
        self._form.setRowVisible(self._in_millimetres, ending in FIGURES)

    def _rename(self) -> None:
        """Unless the user has chosen a name."""
        if (path := Path(self.file.text())).stem in self._names.values():
            self.file.setText(str(path.with_stem(self._names[self.what.value])))

    def _choose_trials(self) -> None:
        dialog = FigureTrialsDialog(self, self._session, self._grid)
        dialog.chosen.connect(self._use_trials)
        dialog.open()

    def _use_trials(self, trials: list[Trial]) -> None:
        self._grid = in_grid_order(trials)
        self._want(Of.TRIALS)
        self._check()

    def _want(self, what: Of) -> None:
        self._wanted = what
        self._offer()
        self._rename()

    def _lay_out(self) -> None:
        browse = QPushButton("Browse…")
        browse.setAutoDefault(False)
        browse.clicked.connect(self._browse)
        self.file.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)
        self._form = form = QFormLayout()
        self._in_pixels = row_of(self.pixels, self.fps)
        self._in_millimetres = row_of(self.width_mm, self.height_mm)
        right = QVBoxLayout()
        row = QHBoxLayout(self)
        form.addRow("Preset", self.preset)
        form.addRow("Showing", row_of(self.what, self.trials))
        form.addRow("File", row_of(self.file, browse))
        form.addRow("Size", self._in_pixels)
        form.addRow("Size", self._in_millimetres)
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
        changes += [box.valueChanged for box in (*self._kept_numbers.values(), self.start, self.end)]
        for change in changes + [box.toggled for box in (*self.panels.values(), *self.extras.values())]:
            change.connect(lambda *_: self._settle.start())
        self.preset.textActivated.connect(self.use_preset)
        self.file.textChanged.connect(self._offer)
        self.what.chosen.connect(self._want)
        self.trials.clicked.connect(self._choose_trials)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._settle.stop)
        self.finished.connect(self.preview.release)

    def use_preset(self, name: str) -> None:
        preset = PRESETS[name]
        self.preset.setCurrentText(name)
        file = self.file.text().strip()
        self.file.setText(file.removesuffix(Path(file).suffix).removesuffix(f"-{FRAME}") + preset.ending)
        self.pixels.setCurrentText(preset.pixels)
        self.fps.setValue(preset.fps)
        self.width_mm.setValue(preset.width_mm)
        if preset.ending == DECK:
            self.extras["large"].setChecked(True)
        self._rename()
        self._check()

    def _browse(self) -> None:
        kinds = f"Videos, stills, figures and decks ({' '.join(f'*{ending}' for ending in ENDINGS)})"
        asked_later = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(self, "Export", self.file.text(), kinds, options=asked_later)
        if name:
            self.file.setText(name)

    def _job(self) -> Export:
        """Controls that do not apply to the file's kind are greyed, and count for nothing."""
        if not self.file.text().strip():
            raise ModvrError("give the file a name")
        path = self._path
        ending = path.suffix.casefold()
        moves = ending in VIDEOS or FRAME in path.name
        drawn = ending not in FIGURES
        of_bookmarks = self.what.value is Of.BOOKMARKS
        applies: dict[QWidget, bool] = {
            **dict.fromkeys([self.fps, self.speed, self.hold], moves or ending == DECK),
            **dict.fromkeys([self.start, self.end, self.extras["turntable"]], moves and not of_bookmarks),
            **dict.fromkeys([self.pixels, self.extras["large"], *self.panels.values()], drawn),
            **dict.fromkeys([self.width_mm, self.height_mm], not drawn),
            self.caption: not of_bookmarks,
            self.extras["frame_times"]: moves,
            self.extras["sounds"]: ending in (*VIDEOS[:3], DECK),
            self.extras["transparent"]: ending in (".png", *FIGURES),
        }
        for control, enabled in applies.items():
            control.setEnabled(enabled)
        boxes = self._kept_numbers | {"start": self.start, "end": self.end}
        options: dict[str, Any] = {name: box.value() for name, box in boxes.items() if applies[box]}
        options["height_mm"] = options.get("height_mm") or None
        options |= {name: tick.isChecked() and applies[tick] for name, tick in self.extras.items()}
        look = replace(self._shown.view.look, large=options.pop("large"))
        settings = Settings(
            parse_size(self.pixels.currentText()) if drawn else DEFAULT_SIZE,
            film=of_bookmarks and moves,
            panels=frozenset(panel for panel, tick in self.panels.items() if tick.isChecked() and drawn),
            **options,
        )
        scenes = (replace(scene, view=replace(scene.view, look=look)) for scene in self._scenes())
        return Export(path, tuple(scenes), settings)

    def _scenes(self) -> Sequence[Bookmark]:
        session = self._session
        shown = replace(self._shown, view=replace(self._shown.view, caption=self.caption.text()))
        if self.what.value is Of.BOOKMARKS:
            return session.bookmarks
        if self.what.value is Of.SHOWN:
            return [shown]
        return [
            shown if trial is shown.scenario.trial else replace(shown, scenario=session.scenario_with(trial))
            for trial in self._grid
        ]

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
            self._remember(job)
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
