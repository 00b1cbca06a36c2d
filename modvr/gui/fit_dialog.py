"""Fitting the agent to a model and trials of the user's choice."""

from collections.abc import Callable
from itertools import groupby

from PyQt6.QtCore import QSignalBlocker, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from modvr.core.trial import Trial, subject_name, task_name
from modvr.gui.method_dialog import MethodDialog
from modvr.gui.widgets import plain_label, row_of
from modvr.irl.method import MODELS, Method
from modvr.replay.session import Session

CHOICES: dict[str, Callable[[Trial, Trial], bool]] = {
    "This person's other trials of this task": lambda shown, one: (
        one is not shown and (one.subject, one.task) == (shown.subject, shown.task)
    ),
    "This person's other trials of every task": lambda shown, one: (
        one is not shown and one.subject == shown.subject
    ),
    "Everyone else's trials of this task": lambda shown, one: (
        one.subject != shown.subject and one.task == shown.task
    ),
    "This trial alone": lambda shown, one: one is shown,
    "None": lambda shown, one: False,
}


class FitDialog(QDialog):
    chosen = pyqtSignal(Method, list)

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._shown, self._method = session.trial, session.method
        self.setWindowTitle("Fit the agent")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.model, self.settings, self.choice, self.tree = (
            QComboBox(),
            QPushButton("Settings…"),
            QComboBox(),
            QTreeWidget(),
        )
        for name in (name for name in MODELS if name != "keep-heading"):
            self.model.addItem(MODELS[name], name)
        self.model.setCurrentIndex(max(0, self.model.findData(session.method.model)))
        self.settings.setAutoDefault(False)
        self.choice.addItems(CHOICES)
        self.tree.setHeaderHidden(True)
        self.tree.setMinimumSize(380, 300)
        self.items: dict[Trial, QTreeWidgetItem] = {}
        self._fill([trial for trial in session.study if trial.simulated == self._shown.simulated])
        self.verdict, self.buttons = (
            plain_label(wrap=True),
            QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel),
        )
        self.fit = QPushButton("Fit")
        self.buttons.addButton(self.fit, QDialogButtonBox.ButtonRole.AcceptRole)
        form = QFormLayout(self)
        form.addRow("Model", row_of(self.model, self.settings))
        form.addRow("Tick", self.choice)
        for part in (self.tree, self.verdict, self.buttons):
            form.addRow(part)

        counting = QTimer(self)  # a branch's tick changes each of its trials in turn
        counting.setSingleShot(True)
        counting.timeout.connect(self._count)
        self.tree.itemChanged.connect(lambda: counting.start(0))
        self.choice.textActivated.connect(self._tick)
        self.settings.clicked.connect(self._open_settings)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        self._tick(self.choice.currentText())

    @property
    def method(self) -> Method:
        return self._method.with_model(self.model.currentData())

    @property
    def trials(self) -> list[Trial]:
        return [trial for trial, item in self.items.items() if item.checkState(0) == Qt.CheckState.Checked]

    def _fill(self, trials: list[Trial]) -> None:
        def branch(parent: QTreeWidget | QTreeWidgetItem, text: str, expanded: bool) -> QTreeWidgetItem:
            item = QTreeWidgetItem(parent, [text])
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            item.setCheckState(0, Qt.CheckState.Unchecked)
            item.setExpanded(expanded)
            return item

        for subject, of_subject in groupby(trials, lambda trial: trial.subject):
            person = branch(self.tree, subject_name(subject), subject == self._shown.subject)
            for task, of_task in groupby(of_subject, lambda trial: trial.task):
                twig = branch(person, task_name(task), task == self._shown.task)
                for trial in of_task:
                    self.items[trial] = QTreeWidgetItem(
                        twig, [f"Trial {trial.trial}" + " (on show)" * (trial is self._shown)]
                    )

    def showEvent(self, event: QShowEvent | None) -> None:
        self.tree.scrollToItem(self.items[self._shown], QTreeWidget.ScrollHint.PositionAtCenter)

    def _tick(self, choice: str) -> None:
        with QSignalBlocker(self.tree):
            for trial, item in self.items.items():
                item.setCheckState(
                    0,
                    Qt.CheckState.Checked if CHOICES[choice](self._shown, trial) else Qt.CheckState.Unchecked,
                )
        self._count()

    def _count(self) -> None:
        trials = self.trials
        held = "is among them, so it is not held out" if self._shown in trials else "is held out"
        self.verdict.setText(f"{len(trials)} ticked. The trial on show {held}.")
        self.fit.setEnabled(bool(trials))

    def _open_settings(self) -> None:
        dialog = MethodDialog(self, self.method)
        dialog.chosen.connect(lambda method: setattr(self, "_method", method))
        dialog.open()

    def _finish(self) -> None:
        self.chosen.emit(self.method, self.trials)
        self.accept()
