"""Fitting the agent to a model and trials of the user's choice."""

from collections.abc import Callable

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QPushButton,
    QWidget,
)

from modvr.core.trial import Trial
from modvr.gui.dialogs.method import MethodDialog
from modvr.gui.trial_tree import TrialTree
from modvr.gui.widgets import Choice, plain_label, row_of
from modvr.irl.method import Method
from modvr.replay.session import Session

Choices = dict[str, Callable[[Trial, Trial], bool]]
"""Each says, given the trial on show and another, whether to tick that one."""
CHOICES: Choices = {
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
CROWD_CHOICES: Choices = {
    "The other clips of this task": lambda shown, one: (
        one.subject != shown.subject and one.task == shown.task
    ),
    "The other clips of every task": lambda shown, one: not _same_clip(shown, one),
    "The other people in this clip": lambda shown, one: one is not shown and _same_clip(shown, one),
    "This walk alone": lambda shown, one: one is shown,
    "None": lambda shown, one: False,
}


def _same_clip(first: Trial, second: Trial) -> bool:
    return first.in_crowd and first.subject == second.subject and first.task == second.task


class FitDialog(QDialog):
    chosen = pyqtSignal(Method, list)

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._shown = session.trial
        self._method = session.method
        self._choices = CROWD_CHOICES if self._shown.in_crowd else CHOICES
        self.setWindowTitle("Fit the agent")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        models = [model for model in session.models.values() if not model.is_baseline]
        self.model = Choice({model: model.shown_title for model in models}, "The model to fit.")
        if session.method.definition in models:
            self.model.show_value(session.method.definition)
        self.settings = QPushButton("Settings…")
        self.settings.setAutoDefault(False)
        self.choice = QComboBox()
        self.choice.addItems(self._choices)
        alike = [trial for trial in session.study if trial.simulated == self._shown.simulated]
        self.tree = TrialTree(alike, self._shown)
        self.verdict = plain_label(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.fit = QPushButton("Fit")
        self.buttons.addButton(self.fit, QDialogButtonBox.ButtonRole.AcceptRole)
        form = QFormLayout(self)
        form.addRow("Model", row_of(self.model, self.settings))
        form.addRow("Tick", self.choice)
        for part in (self.tree, self.verdict, self.buttons):
            form.addRow(part)

        self.tree.ticks_changed.connect(self._count)
        self.choice.textActivated.connect(self._tick)
        self.settings.clicked.connect(self._open_settings)
        self.buttons.accepted.connect(self._finish)
        self.buttons.rejected.connect(self.reject)
        self._tick(self.choice.currentText())

    @property
    def method(self) -> Method:
        return self._method.with_model(self.model.value)

    @property
    def trials(self) -> list[Trial]:
        return self.tree.ticked

    def _tick(self, choice: str) -> None:
        self.tree.tick(lambda trial: self._choices[choice](self._shown, trial))

    def _count(self) -> None:
        trials = self.trials
        held = "is held out"
        if self._shown in trials:
            held = "is among them, so it is not held out"
        elif any(_same_clip(self._shown, trial) for trial in trials):
            held = "is held out, but not its clip"
        self.verdict.setText(f"{len(trials)} ticked. The trial on show {held}.")
        self.fit.setEnabled(bool(trials))

    def _open_settings(self) -> None:
        dialog = MethodDialog(self, self.method, self._shown, self._session.optional_modules)
        dialog.hide_pooling()
        dialog.chosen.connect(lambda method: setattr(self, "_method", method))
        dialog.open()

    def _finish(self) -> None:
        self.chosen.emit(self.method, self.trials)
        self.accept()
