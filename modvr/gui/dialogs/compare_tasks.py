"""Two tasks' pooled fits side by side, with an interval for each difference, as `modvr compare` gives."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)
lazy import pandas as pd

from modvr.background.executor import in_child
from modvr.core.errors import ModvrError, describe
from modvr.core.progress import Progress
from modvr.core.trial import Label, Trial, label_order, task_name
from modvr.gui.grouping import marked, task_heading
from modvr.gui.jobs import JobBar, Worker
from modvr.gui.save_menu import SaveMenu, Table
from modvr.gui.widgets import Choice, capitalised, plain_label, row_of
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.irl.splits import groups
from modvr.replay.session import Session

PARAMETERS = {"reward": "reward r", "discount": "γ per 0.1 m"}
COLUMNS = 5


def comparable_tasks(session: Session) -> dict[Label, str]:
    """Each one's title. Simulated trials are never compared with recorded ones."""
    alike = (trial for trial in session.study if trial.simulated == session.trial.simulated)
    one_each = {trial.task: trial for trial in alike}
    return {task: task_heading(one_each[task]) for task in sorted(one_each, key=label_order)}


class CompareTasksDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._shown = session.trial
        self._trials = [trial for trial in session.study if trial.simulated == self._shown.simulated]
        self._method = session.method
        self._found: pd.DataFrame | None = None
        self.setWindowTitle("Compare tasks")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.worker = Worker(self)
        tasks = comparable_tasks(session)
        self.first = Choice(tasks, "One of the two tasks to compare.")
        self.second = Choice(tasks, "The other of the two tasks to compare.")
        self.first.show_value(self._shown.task)
        self.second.show_value(next(task for task in tasks if task != self._shown.task))
        self.keep = SaveMenu(session, "differences", self._table)
        self.rows = QTreeWidget()
        self.rows.setColumnCount(COLUMNS)
        self.rows.setRootIsDecorated(False)
        self.rows.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.rows.setMinimumSize(
            self.fontMetrics().averageCharWidth() * 105, self.fontMetrics().height() * 15
        )
        if header := self.rows.header():
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.note = plain_label(muted=True, wrap=True)
        self.note.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        progress = JobBar(self.worker, "Fitting")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)

        model = marked(self._method.definition.shown_title, self._shown)
        column = QVBoxLayout(self)
        column.addWidget(plain_label(f"{model}: one fit for each task, to everyone who did it."))
        column.addLayout(row_of(self.first, plain_label("and"), self.second, self.keep))
        column.addWidget(self.rows, 1)
        column.addWidget(self.note)
        column.addLayout(row_of(progress, buttons))

        self.first.chosen.connect(self._compare)
        self.second.chosen.connect(self._compare)
        self.worker.failed.connect(lambda error: self.note.setText(f"No comparison: {describe(error)}."))
        progress.cancel.clicked.connect(lambda: self.note.setText("Cancelled. Choose a task to go on."))
        buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: self.worker.stop(wait=False))
        self._compare()

    def _compare(self) -> None:
        tasks = {self.first.value, self.second.value}
        self._found = None
        self.worker.cancel()
        self.rows.clear()
        self.rows.setHeaderHidden(True)
        if len(tasks) < 2:
            self.note.setText("Choose two different tasks.")
            return
        self.note.clear()
        trials = [trial for trial in self._trials if trial.task in tasks]
        self.worker.start(partial(in_child, partial(_differences, trials, self._method)), self._show)

    def _show(self, table: pd.DataFrame) -> None:
        self._found = table
        earlier, later = map(task_name, sorted([self.first.value, self.second.value], key=label_order))
        self.rows.setHeaderLabels(["", earlier, later, "Difference", "95% interval"])
        self.rows.setHeaderHidden(False)
        for row in table.to_dict("records"):
            self.rows.addTopLevelItem(_item(row))
        self.note.setText(
            f"A difference is {later} less {earlier}, and is bold where its interval leaves out zero. The "
            f"intervals come from leaving out whole {table['units'].iloc[0]} in turn, and need two or more "
            "in each task. They are not corrected for the number of comparisons."
        )

    def _table(self) -> Table | None:
        found = self._found
        return None if found is None else lambda: found


def _differences(trials: Sequence[Trial], method: Method, progress: Progress) -> pd.DataFrame:
    from modvr.analysis.task_comparison import compare_tasks  # pandas is slow to import

    reasons = {trial: why_unusable(trial, method) for group in groups(trials) for trial in group}
    usable = [trial for trial, reason in reasons.items() if not reason]
    for trial, reason in reasons.items():
        if all(one.task != trial.task for one in usable):
            raise ModvrError(f"no trial of {trial.task_name} can be fitted, as {reason}")
    return compare_tasks(usable, method, progress)


def _item(row: dict[Any, Any]) -> QTreeWidgetItem:
    name = PARAMETERS.get(row["parameter"], row["parameter"])
    if isinstance(row["module"], str):
        name = f"{capitalised(row['module'])} {name}"
    low = row["difference_low"]
    high = row["difference_high"]
    interval = "–" if math.isnan(low) else f"{_figure(low)} to {_figure(high)}"
    figures = [_figure(row[column]) for column in ("value", "other_value", "difference")]
    item = QTreeWidgetItem([name, *figures, interval])
    font = item.font(0)
    font.setBold(low > 0 or high < 0)
    for column in (3, 4):
        item.setFont(column, font)
    return item


def _figure(value: float) -> str:
    decimals = 3 if abs(value) < 100 else 0
    return "–" if math.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")
