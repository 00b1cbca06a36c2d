"""Sorting and filtering the trials by their held-out scores."""

from functools import partial

from PyQt6.QtCore import QSignalBlocker, pyqtSignal
from PyQt6.QtGui import QDoubleValidator
from PyQt6.QtWidgets import QLineEdit, QToolButton, QVBoxLayout, QWidget

from modvr.analysis.scores import MEASURES, Score
from modvr.core.trial import Trial, label_order
from modvr.gui.dialogs import complain
from modvr.gui.jobs import Worker
from modvr.gui.widgets import Choice, row_of
from modvr.replay.session import Session

BY_SUBJECT, ANY_TASK = "", ("any",)
LEFT = "out, "
"""Marks a gap that counts the agent's walk beyond the walls, which the picture does not show."""


class Ranking(QWidget):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.worker = session, Worker(self)
        self._scores: dict[Trial, Score] | None = None
        self._asked: object = None
        self.measure = Choice(
            {BY_SUBJECT: "By subject"} | {name: name for name in MEASURES},
            "Sort the trials by how the agent's model does on each, held out.",
        )
        self.task, self.order = Choice({}, "Show the trials of one task."), QToolButton()
        self.order.setCheckable(True)
        self.order.setText("↓")
        self.order.setToolTip("Largest first")
        self.least, self.most = QLineEdit(), QLineEdit()
        for field, word in ((self.least, "from"), (self.most, "to")):
            field.setPlaceholderText(word)
            field.setToolTip("Show only the trials whose value lies in this range.")
            field.setValidator(QDoubleValidator(field))
            field.textChanged.connect(self.changed)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 6, 4, 0)
        column.setSpacing(4)
        column.addWidget(self.measure)
        column.addWidget(self.task)
        column.addLayout(row_of(self.least, self.most, self.order, spacing=3))
        self.measure.chosen.connect(self._choose)
        self.task.chosen.connect(self.changed)
        self.order.toggled.connect(self.changed)
        self.worker.failed.connect(lambda error: complain(self, error))
        self.worker.busy_changed.connect(self._abandon)
        session.replay_changed.connect(self._score)
        self.reset()

    def reset(self) -> None:
        """For a new study."""
        tasks = sorted({trial.task for trial in self._session.study}, key=label_order)
        self.task.offer(
            {ANY_TASK: "All tasks"} | {task: "Unknown" if task is None else f"Task {task}" for task in tasks}
        )
        self.task.setVisible(len(tasks) > 1)
        self.measure.show_value(BY_SUBJECT)
        with QSignalBlocker(self):
            self._choose()

    def admits(self, trial: Trial) -> bool:
        return self.task.value in (ANY_TASK, trial.task)

    def ranked(self) -> list[tuple[Trial, str]] | None:
        """Each trial that passes, with its value in words; None while the list is by subject."""
        if self.measure.value == BY_SUBJECT or self._scores is None:
            return None
        measure, (least, has_least), (most, has_most) = (
            MEASURES[self.measure.value],
            *(self.locale().toDouble(field.text()) for field in (self.least, self.most)),
        )
        values = {
            trial: value
            for trial, score in self._scores.items()
            if self.admits(trial)
            and (value := measure.of(score)) is not None
            and not (has_least and value < least)
            and not (has_most and value > most)
        }
        ordered = sorted(values, key=values.__getitem__, reverse=self.order.isChecked())
        left = {
            one for one in ordered if measure.column == "route_gap_m" and self._scores[one].row["left_room"]
        }
        return [
            (one, LEFT * (one in left) + measure.form.format(values[one]).replace("-", "−"))
            for one in ordered
        ]

    def _choose(self) -> None:
        for control in (self.least, self.most, self.order):
            control.setVisible(self.measure.value != BY_SUBJECT)
        with QSignalBlocker(self):
            self.least.clear()
            self.most.clear()
        self._score()
        self.changed.emit()

    def _score(self) -> None:
        session = self._session
        asked = None if self.measure.value == BY_SUBJECT else (session.scores, session.method)
        if asked == self._asked:
            return
        self._asked = None
        self.worker.cancel()
        self._asked, self._scores = asked, None
        if asked:
            self.worker.start(partial(session.scores.scores, session.method, session.study), self._show)
        self.changed.emit()

    def _abandon(self, busy: bool) -> None:
        """Scores that were cancelled or failed leave the list by subject."""
        if not busy and self._asked and not self.worker.succeeded:
            self.measure.show_value(BY_SUBJECT)
            self._choose()

    def _show(self, scores: dict[Trial, Score]) -> None:
        self._scores = scores
        self.changed.emit()
