"""What the person looked at, and the recording's quality."""

import html
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import (
    QDoubleSpinBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from modvr.analysis.gaze.analysis import GazeAnalysis, analyse_gaze
from modvr.analysis.gaze.looking import MOST_TOLERANCE_DEG
from modvr.analysis.gaze.tables import GazeTables, TrialGaze
from modvr.analysis.gaze.things import things_of
from modvr.analysis.gaze.wording import describe
from modvr.core import errors
from modvr.core.arrays import Ints
from modvr.core.progress import Progress
from modvr.gui.dialogs.messages import complain
from modvr.gui.dialogs.thresholds import ThresholdsDialog
from modvr.gui.jobs import Worker
from modvr.gui.timeline import STRIP_POINTS
from modvr.gui.widgets import Choice, plain_label, row_of
from modvr.io.output import check_output, write_table
from modvr.render.heat import floor_heat
from modvr.render.layers.heat import on_what_was_hit
from modvr.replay.attention import agreement
from modvr.replay.charts.catalogue import GAZE_CHARTS
from modvr.replay.session import Session
from modvr.replay.values import module_title
from modvr.replay.view import Layout

TABLES = {
    "Summary (*.csv)": "summary",
    "Fixations (*.csv)": "fixations",
    "Events (*.csv)": "events",
    "Objects (*.csv)": "objects",
    "Kinds (*.csv)": "kinds",
    "Samples (*.csv)": "samples",
}
ROW_PX = 21


class DwellBars(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.show_dwell(None)

    def show_dwell(self, analysis: GazeAnalysis | None) -> None:
        trial = analysis.trial if analysis else self._session.trial
        self._room = trial.room
        self.seconds = analysis.dwell_s if analysis else {}
        self.setFixedHeight(ROW_PX * len(things_of(trial).classes))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, self.height())

    def _title(self, name: str) -> str:
        """Gaze on the goal counts as on the path, and some rooms have a goal alone."""
        goal_alone = self._room.has_goal and not self._room.has_path
        return module_title("goal" if name == "path" and goal_alone else name)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        palette = self._session.view.palette
        colours = palette.gaze_colours(list(self.seconds), self._room.kinds)
        total = sum(self.seconds.values()) or 1.0
        metrics = self.fontMetrics()
        widest = max((metrics.horizontalAdvance(self._title(name)) for name in self.seconds), default=0)
        left = min(widest, self.width() // 3) + 10
        right = self.width() - metrics.horizontalAdvance("0000.0 s  100%")
        with QPainter(self) as painter:
            for index, (name, seconds) in enumerate(self.seconds.items()):
                row = (0, ROW_PX * index, self.width(), ROW_PX)
                label = metrics.elidedText(self._title(name), Qt.TextElideMode.ElideRight, left - 6)
                painter.drawText(*row, Qt.AlignmentFlag.AlignVCenter, label)
                painter.drawText(
                    *row,
                    Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
                    f"{seconds:.1f} s  {seconds / total:.0%}",
                )
                painter.fillRect(left, row[1] + 5, right - left, ROW_PX - 10, QColor(palette.background))
                painter.fillRect(
                    left,
                    row[1] + 5,
                    round((right - left) * seconds / total),
                    ROW_PX - 10,
                    QColor(colours[index]),
                )


class GazePanel(QWidget):
    analysed = pyqtSignal(object)
    """With the analysis, or None while there is none."""
    compared = pyqtSignal(object)
    """With the `Agreement` of gaze and the agent's attention at even times through the trial, or None."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.worker = Worker(self)
        self.saver = Worker(self)
        self._found: TrialGaze | None = None
        self._asked: object = None
        self.note = plain_label(muted=True, wrap=True)
        self.dwell = DwellBars(session)
        self.figures = QLabel()
        self.tolerance = QDoubleSpinBox()
        self.save = QPushButton("Save CSV…")
        self.set_thresholds = QPushButton("Thresholds…")
        self.thresholds = ThresholdsDialog(session, self)
        titles = {None: "The room"} | {name: entry.title for name, entry in GAZE_CHARTS.items()}
        self.shown = Choice(titles, "What fills the main view. It can be bookmarked and exported.")
        self.tolerance.setRange(0, MOST_TOLERANCE_DEG)
        self.tolerance.setDecimals(1)
        self.tolerance.setSingleStep(0.5)
        self.tolerance.setSuffix("°")
        self.tolerance.setKeyboardTracking(False)
        self.tolerance.setValue(session.view.tolerance_deg)
        self.tolerance.setToolTip("How far gaze may miss an object or the path and still count as on it.")
        for button in (self.save, self.set_thresholds):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        row = QHBoxLayout()
        column = QVBoxLayout(self)
        for widget in (plain_label("Tolerance", muted=True), self.tolerance, self.set_thresholds):
            row.addWidget(widget)
        column.setContentsMargins(10, 2, 10, 4)
        column.addLayout(row_of(plain_label("Show", muted=True), self.shown, self.save))
        column.addLayout(row)
        for part in (self.note, self.dwell, self.figures):
            column.addWidget(part)
        column.addStretch()

        self.shown.chosen.connect(self._fill_the_view)
        self.tolerance.valueChanged.connect(self._retune)
        self.set_thresholds.clicked.connect(self.thresholds.show)
        self.save.clicked.connect(self._save)
        self.worker.failed.connect(lambda error: self.note.setText(errors.describe(error)))
        self.saver.failed.connect(lambda error: complain(self, error))
        session.replay_changed.connect(self.refresh)
        session.view_changed.connect(self.refresh)

    def _retune(self, degrees: float) -> None:
        self._session.set_view(tolerance_deg=degrees)

    def _fill_the_view(self, chart: str | None) -> None:
        if chart:
            self._session.set_result(chart=chart)
        if bool(chart) != (self._session.view.layout is Layout.RESULT):
            self._session.toggle_result()

    def refresh(self) -> None:
        view = self._session.view
        is_large = view.layout is Layout.RESULT and view.result.chart in GAZE_CHARTS
        self.shown.show_value(view.result.chart if is_large else None)
        replay = self._session.replay
        tolerance = self._session.view.tolerance_deg
        thresholds = self._session.view.thresholds
        gaze = replay.trial.track.gaze
        asked = (replay.trial, replay.agent, tolerance, thresholds)
        if asked == self._asked:
            return
        self._asked = asked
        self.tolerance.setValue(tolerance)
        self.worker.cancel()
        if not (self._found and self._found.analysis.trial is replay.trial):
            self._show(None, {}, None)
            self.note.setText("Analysing…" if gaze else "No gaze recorded.")

        attention = replay.attention()

        def work(_: Progress) -> tuple[TrialGaze, dict[str, object], Ints | None]:
            found = TrialGaze(analyse_gaze(replay.trial, tolerance, thresholds), replay.training)
            on_what_was_hit(found.analysis)  # both are kept, so that a heat map need not wait for them
            floor_heat(found.analysis)
            times = np.linspace(0, replay.trial.track.duration_s, STRIP_POINTS)
            return found, found.summary(), agreement(found.analysis, attention, times) if attention else None

        if gaze:
            self.worker.start(work, lambda result: self._show(*result))

    def _show(self, found: TrialGaze | None, summary: dict[str, object], agreed: Ints | None) -> None:
        self._found = found
        self.dwell.show_dwell(found.analysis if found else None)
        for control in (self.tolerance, self.set_thresholds, self.save):
            control.setEnabled(found is not None)
        self.figures.setText(_table(describe(summary)) if found else "")
        if found:
            trial = found.analysis.trial
            notes = {
                "All of its gaze is invalid.": summary["gaze_invalid_share"] == 1,
                "This gaze is simulated.": trial.simulated,
                "With no room attached, all gaze is on “other”.": not (
                    found.analysis.things.names or trial.room.has_goal
                ),
                f"The agent is {summary['agent']}.": summary["agent"],
            }
            self.note.setText(" ".join(note for note, applies in notes.items() if applies))
        self.analysed.emit(found and found.analysis)
        self.compared.emit(agreed)

    def _save(self) -> None:
        found = self._found
        dialog = QFileDialog(self, "Save gaze", "gaze.csv", ";;".join(TABLES))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        if found and dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            name = TABLES[dialog.selectedNameFilter()]

            def work(_: Progress) -> None:
                check_output(path, overwrite=True, inputs=found.analysis.trial.files)
                write_table(getattr(GazeTables([found]), name), path)

            self.saver.start(work, lambda _: None)


def _table(groups: dict[str, dict[str, str]]) -> str:
    rows = []
    for title, figures in groups.items():
        rows.append(f"<tr><td colspan='2' style='padding-top: 9px'><b>{html.escape(title)}</b></td></tr>")
        rows += [
            f"<tr><td>{html.escape(name)}</td><td align='right'>{html.escape(text)}</td></tr>"
            for name, text in figures.items()
        ]
    return f"<table width='100%' cellspacing='2'>{''.join(rows)}</table>"
