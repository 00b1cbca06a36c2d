"""Sorting and filtering the trials by their held-out scores."""

import math
from functools import partial

from PyQt6.QtCore import QSignalBlocker, pyqtSignal
from PyQt6.QtGui import QDoubleValidator
from PyQt6.QtWidgets import QLineEdit, QToolButton, QVBoxLayout, QWidget

from modvr.analysis.scores import Measure, Score, measures_for
from modvr.core.memo import Memo
from modvr.core.trial import Trial, label_order
from modvr.gui.dialogs.messages import complain
from modvr.gui.grouping import task_heading
from modvr.gui.jobs import Worker
from modvr.gui.widgets import Choice, row_of
from modvr.replay.session import Session

UNSORTED = ""
ANY_TASK = ("any",)
LEFT = "out, "
"""Marks a gap that counts the agent's walk beyond the walls, which the picture does not show."""


class Ranking(QWidget):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._memo = Memo()
        self.worker = Worker(self)
        self._measures: dict[str, Measure] = {}
        self._scores: dict[Trial, Score] | None = None
        self._asked: object = None
        self._order: list[Trial] = []
        """As they were last sorted. It stands while another model is scored, or if that lacks the measure."""
        self.measure = Choice({}, "Sort the trials by how the agent's model does on each, held out.")
        self.task = Choice({}, "Show the trials of one task.")
        self.order = QToolButton()
        self.order.setCheckable(True)
        self.order.setText("↓")
        self.order.setToolTip("Largest first")
        self.least = QLineEdit()
        self.most = QLineEdit()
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
        session.replay_changed.connect(self._follow)
        self.reset()

    def reset(self) -> None:
        """For a new study."""
        trials = sorted(self._session.study, key=lambda trial: label_order(trial.task))
        tasks = {trial.task: task_heading(trial) for trial in trials}
        self.task.offer({ANY_TASK: "All tasks"} | tasks)
        self.task.show_value(ANY_TASK)
        self.task.setVisible(len(tasks) > 1)
        self._offer_measures()
        self.measure.show_value(UNSORTED)
        with QSignalBlocker(self):
            self._choose()

    def _follow(self) -> None:
        session = self._session
        self._memo("measures", (session.scores, session.method), self._offer_measures)
        self._score()

    def _offer_measures(self) -> None:
        """They depend on the rooms' kinds and the model's modules. One that is still there stays chosen."""
        session = self._session
        chosen = self.measure.value if self._measures else UNSORTED
        self._measures = measures_for(session.study.trials, session.method)
        unsorted = "By clip" if all(trial.in_crowd for trial in session.study) else "By subject"
        self.measure.offer({UNSORTED: unsorted} | {name: name for name in self._measures})
        self.measure.show_value(chosen if chosen in self._measures else UNSORTED)
        if self.measure.value != chosen:
            self._choose()

    def admits(self, trial: Trial) -> bool:
        return self.task.value in (ANY_TASK, trial.task)

    def ranked(self) -> list[tuple[Trial, str]] | None:
        """Each trial that passes, with its value in words; None while the list is unsorted."""
        if self.measure.value == UNSORTED or (self._scores is None and not self._order):
            return None
        measure = self._measures[self.measure.value]
        if self._scores is None or (
            self._order and all(measure.of(one) is None for one in self._scores.values())
        ):
            mark = "…" if self._scores is None else "–"
            return [(trial, mark) for trial in self._order if self.admits(trial)]
        least = self._bound(self.least, -math.inf)
        most = self._bound(self.most, math.inf)
        values = {
            trial: value
            for trial, score in self._scores.items()
            if self.admits(trial) and (value := measure.of(score)) is not None and least <= value <= most
        }
        ranked = []
        self._order = sorted(values, key=values.__getitem__, reverse=self.order.isChecked())
        for trial in self._order:
            text = measure.form.format(values[trial]).replace("-", "−")
            left = measure.column == "route_gap_m" and self._scores[trial].row["left_room"]
            ranked.append((trial, LEFT + text if left else text))
        return ranked

    def _bound(self, field: QLineEdit, default: float) -> float:
        value, valid = self.locale().toDouble(field.text())
        return value if valid else default

    def _choose(self) -> None:
        self._order = []
        for control in (self.least, self.most, self.order):
            control.setVisible(self.measure.value != UNSORTED)
        with QSignalBlocker(self):
            self.least.clear()
            self.most.clear()
        self._score()
        self.changed.emit()

    def _score(self) -> None:
        session = self._session
        asked = None if self.measure.value == UNSORTED else (session.scores, session.method)
        if asked == self._asked:
            return
        self._asked = None
        self.worker.cancel()
        self._asked = asked
        self._scores = None
        if asked:
            self.worker.start(partial(session.scores.scores, session.method, session.study), self._show)
        self.changed.emit()

    def _abandon(self, busy: bool) -> None:
        """Scores that were cancelled or failed leave the list unsorted."""
        if not busy and self._asked and not self.worker.succeeded:
            self.measure.show_value(UNSORTED)
            self._choose()

    def _show(self, scores: dict[Trial, Score]) -> None:
        self._scores = scores
        self.changed.emit()
