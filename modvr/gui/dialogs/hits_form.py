"""The part of the import form that reads what an engine logged that gaze hit."""

from collections.abc import Mapping, Sequence
from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from modvr.gui.dialogs.column_choices import INVALID_TESTS, Columns, FormChoice, RuleRow


class HitsForm(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.object = FormChoice("a column")
        self.object.setToolTip("The column with the name of what gaze hit. Each name counts as an object.")
        self.has_point = QCheckBox("The log has the point that gaze hit")
        self.point = Columns("the point that gaze hit", "xyz")
        self.nothing = RuleRow("Only where empty", INVALID_TESTS)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Object hit", self.object)
        self._form.addRow(self.has_point)
        self._form.addRow(self.point)
        self._form.addRow("No hit where", self.nothing)
        self.has_point.toggled.connect(self._adapt)
        for box in self.findChildren(QComboBox):
            box.currentTextChanged.connect(self._adapt)

    def offer(self, columns: Sequence[str], values: Mapping[str, Sequence[str]]) -> None:
        """The columns of the gaze's table, and some values of each."""
        self.object.offer_or("Not logged", columns)
        self.point.offer(columns)
        self.nothing.offer(columns, values)
        self._adapt()

    @property
    def _is_used(self) -> bool:
        return self.has_point.isChecked() or self.object.currentIndex() > 0

    def _adapt(self) -> None:
        self.point.name("xyz")
        self._form.setRowVisible(self.point, self.has_point.isChecked())
        self._form.setRowVisible(self.nothing, self._is_used)
        self.changed.emit()

    @property
    def content(self) -> dict[str, Any] | None:
        """A profile's `hits`, or None if the log has none."""
        if not self._is_used:
            return None
        point = self.point.value if self.has_point.isChecked() else []
        return {"object": self.object.value, "point": point, "none": self.nothing.rules}
