"""The open trials, by subject and task."""

import html
from itertools import groupby

from PyQt6.QtCore import QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from modvr.core.palette import MUTED
from modvr.core.trial import Label, Trial, subject_name, task_name
from modvr.gui.style import message
from modvr.replay.session import Session

SHORT_TASKS: dict[Label, str] = {1: "path only", 2: "avoid", 3: "collect", 4: "avoid, collect"}
PROBLEMS_SHOWN = 6


class Browser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tree, self.problems = QTreeWidget(), QPushButton()
        self.items: dict[Trial, QTreeWidgetItem] = {}
        self.tree.setColumnCount(2)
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
        count = len(study.problems)
        self.problems.setText(f"{count} file{'s' * (count > 1)} not opened…")
        self.problems.setVisible(count > 0)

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

    def _unfold(self, item: QTreeWidgetItem) -> None:
        item.setExpanded(not item.isExpanded())

    def _follow(self) -> None:
        self.tree.setCurrentItem(self.items[self._session.trial])
        self.tree.scrollToItem(self.items[self._session.trial])

    def _explain(self) -> None:
        problems = [str(problem) for problem in self._session.study.problems]
        box = message(self, "Files not opened", "\n\n".join(problems[:PROBLEMS_SHOWN]))
        if len(problems) > PROBLEMS_SHOWN:
            box.setDetailedText("\n".join(problems))
        box.open()
