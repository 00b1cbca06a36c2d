"""The open trials, by subject and task."""

import html
from itertools import groupby

from PyQt6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QColor, QKeyEvent
from PyQt6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from modvr.core.palette import MUTED
from modvr.core.trial import Label, Trial, subject_name, task_name
from modvr.gui.style import message
from modvr.replay.session import Session

SHORT_TASKS: dict[Label, str] = {1: "path only", 2: "avoid", 3: "collect", 4: "avoid, collect"}
PROBLEMS_SHOWN = 6
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class _Tree(QTreeWidget):
    def event(self, event: QEvent | None) -> bool:
        """On a subject or task the arrows fold and unfold it. On a trial they are left to step the clock."""
        item = self.currentItem()
        on_branch = item is not None and item.childCount() > 0
        if on_branch and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right))
            return True
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and item
            and event.key() in ENTER
        ):
            item.setExpanded(not item.isExpanded())
            return True
        return super().event(event)


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tree, self.problems = _Tree(), QPushButton()
        self.items: dict[Trial, QTreeWidgetItem] = {}
        self.tree.setColumnCount(2)
        self.tree.setMinimumWidth(self.fontMetrics().horizontalAdvance("Trial 00 000 s") + 70)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(13)
        self.tree.setUniformRowHeights(True)
        self.tree.setExpandsOnDoubleClick(False)
        if header := self.tree.header():
            header.setStretchLastSection(False)
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
            header.resizeSection(1, self.fontMetrics().horizontalAdvance("000 s") + 8)
        self.problems.setProperty("tone", "notice")
        column = QVBoxLayout(self)
        column.setContentsMargins(4, 2, 0, 4)
        column.addWidget(self.tree)
        column.addWidget(self.problems)

        self.tree.currentItemChanged.connect(self._choose)
        self.tree.itemClicked.connect(self._unfold)
        self.problems.clicked.connect(self._explain)
        session.study_changed.connect(self._fill)
        session.trial_changed.connect(self._follow)
        self._fill()
        self._follow()

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("Subject S10 (simulated)") + 62, 400)

    def _fill(self) -> None:
        study = self._session.study
        with QSignalBlocker(self.tree):
            self.tree.clear()
        self.items = {}
        for (subject, simulated), of_subject in groupby(
            study, lambda trial: (trial.subject, trial.simulated)
        ):
            branch = QTreeWidgetItem(self.tree, [subject_name(subject) + " (simulated)" * simulated])
            branch.setFirstColumnSpanned(True)
            branch.setSizeHint(0, QSize(0, self.fontMetrics().height() + 7))  # and so every row's
            for task, trials in groupby(of_subject, lambda trial: trial.task):
                short = f"Task {task}: {SHORT_TASKS[task]}" if task in SHORT_TASKS else task_name(task)
                twig = QTreeWidgetItem(branch, [short])
                twig.setFirstColumnSpanned(True)
                twig.setForeground(0, QColor(MUTED))
                twig.setExpanded(True)
                for trial in trials:
                    self.items[trial] = self._leaf(twig, trial)
        counts = {"not opened": len(study.problems), "to check": len(study.cautions)}
        self.problems.setText(", ".join(f"{count} {what}" for what, count in counts.items() if count) + "…")
        self.problems.setVisible(any(counts.values()))

    @staticmethod
    def _leaf(twig: QTreeWidgetItem, trial: Trial) -> QTreeWidgetItem:
        leaf = QTreeWidgetItem(twig, [f"Trial {trial.trial}", f"{trial.track.duration_s:.0f} s"])
        leaf.setData(0, Qt.ItemDataRole.UserRole, trial)
        leaf.setForeground(1, QColor(MUTED))
        leaf.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        leaf.setToolTip(0, f"<nobr>{html.escape(str(trial.path or trial.name))}</nobr>")
        return leaf

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        trial = item and item.data(0, Qt.ItemDataRole.UserRole)
        if isinstance(trial, Trial) and trial is not self._session.trial:
            self._session.select(trial)
            self._session.clock.set_playing(True)

    def _unfold(self, item: QTreeWidgetItem) -> None:
        item.setExpanded(not item.isExpanded())

    def _follow(self) -> None:
        self.tree.setCurrentItem(self.items[self._session.trial])
        self.tree.scrollToItem(self.items[self._session.trial])

    def _explain(self) -> None:
        study = self._session.study
        problems = [f"Not opened: {one}" for one in study.problems] + [
            f"Check {one}" for one in study.cautions
        ]
        box = message(self, "Problems with files", "\n\n".join(problems[:PROBLEMS_SHOWN]))
        if len(problems) > PROBLEMS_SHOWN:
            box.setDetailedText("\n".join(problems))
        box.open()
