"""Trials to tick, grouped as in the trial list."""

from collections.abc import Callable, Iterable

from PyQt6.QtCore import QSignalBlocker, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QTreeWidget, QTreeWidgetItem

from modvr.core.trial import Trial
from modvr.gui.grouping import entry, grouped, headings


class TrialTree(QTreeWidget):
    ticks_changed = pyqtSignal()

    def __init__(self, trials: Iterable[Trial], shown: Trial) -> None:
        super().__init__()
        self._shown = shown
        self.leaves: dict[Trial, QTreeWidgetItem] = {}
        self.setHeaderHidden(True)
        self.setMinimumSize(380, 300)
        own = headings(shown)
        for outer, within in grouped(trials).items():
            limb = _branch(self, outer, expanded=outer == own.outer)
            for inner, listed in within.items():
                twig = _branch(limb, inner, expanded=inner == own.inner)
                for trial in listed:
                    text = f"{entry(trial)} (on show)" if trial is shown else entry(trial)
                    self.leaves[trial] = QTreeWidgetItem(twig, [text])
        settling = QTimer(self)  # a branch's tick changes each of its trials in turn
        settling.setSingleShot(True)
        settling.timeout.connect(self.ticks_changed)
        self.itemChanged.connect(lambda: settling.start(0))

    @property
    def ticked(self) -> list[Trial]:
        return [trial for trial, item in self.leaves.items() if item.checkState(0) == Qt.CheckState.Checked]

    def tick(self, wanted: Callable[[Trial], bool]) -> None:
        with QSignalBlocker(self):
            for trial, item in self.leaves.items():
                item.setCheckState(0, Qt.CheckState.Checked if wanted(trial) else Qt.CheckState.Unchecked)
        self.ticks_changed.emit()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.scrollToItem(self.leaves[self._shown], QTreeWidget.ScrollHint.PositionAtCenter)


def _branch(parent: QTreeWidget | QTreeWidgetItem, text: str, *, expanded: bool) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [text])
    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsAutoTristate)
    item.setCheckState(0, Qt.CheckState.Unchecked)
    item.setExpanded(expanded)
    return item
