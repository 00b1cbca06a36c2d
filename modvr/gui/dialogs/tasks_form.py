"""The part of the import form that gives tasks their titles."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QPushButton, QVBoxLayout, QWidget

from modvr.core.errors import ModvrError
from modvr.core.trial import task_label
from modvr.gui.widgets import row_of


class TasksForm(QWidget):
    """A row for each task, with its label and its title. A row that is left empty counts for nothing."""

    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[QLineEdit, QLineEdit]] = []
        self.add = QPushButton("Give a task a title")
        self.add.setAutoDefault(False)
        self._listed = QVBoxLayout(self)
        self._listed.setContentsMargins(0, 0, 0, 0)
        self._listed.addWidget(self.add)
        self.add.clicked.connect(self._add_row)

    def _add_row(self) -> None:
        label = QLineEdit()
        title = QLineEdit()
        label.setPlaceholderText("A task's label, such as 2")
        title.setPlaceholderText("Its title, such as hurry")
        for field in (label, title):
            field.textChanged.connect(self.changed)
        self._listed.insertLayout(len(self.rows), row_of(label, title))
        self.rows.append((label, title))
        label.setFocus()

    @property
    def content(self) -> dict[str, str]:
        """A profile's `tasks`."""
        titles: dict[str, str] = {}
        for label_field, title_field in self.rows:
            label = task_label(label_field.text())
            title = title_field.text().strip()
            if label is None and title:
                raise ModvrError(f"type the label of the task “{title}”")
            if title and titles.setdefault(str(label), title) != title:
                raise ModvrError(f"task {label} has two titles; keep one")
        return titles
