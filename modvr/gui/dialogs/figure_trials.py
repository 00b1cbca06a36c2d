"""Choosing the trials of a figure's grid."""

from collections.abc import Collection

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from modvr.core.trial import Trial
from modvr.export.job import MOST_FIGURE_TRIALS
from modvr.gui.trial_tree import TrialTree
from modvr.gui.widgets import plain_label
from modvr.replay.session import Session


class FigureTrialsDialog(QDialog):
    chosen = pyqtSignal(list)

    def __init__(self, parent: QWidget, session: Session, ticked: Collection[Trial]) -> None:
        super().__init__(parent)
        self.setWindowTitle("The trials of the figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tree = TrialTree(session.study, session.trial)
        self.verdict = plain_label(wrap=True)
        self.use = QPushButton("Use these")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self.use, QDialogButtonBox.ButtonRole.AcceptRole)
        column = QVBoxLayout(self)
        for part in (self.tree, self.verdict, buttons):
            column.addWidget(part)
        self.tree.ticks_changed.connect(self._count)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self.tree.ticked))
        self.tree.tick(ticked.__contains__)

    def _count(self) -> None:
        count = len(self.tree.ticked)
        self.verdict.setText(
            f"{count} ticked, of at most {MOST_FIGURE_TRIALS}. Each has the panes and layers on show."
        )
        self.use.setEnabled(0 < count <= MOST_FIGURE_TRIALS)
