"""A table of the fitted values of a model that has many, and no sliders for them."""

from collections.abc import Mapping

from PyQt6.QtWidgets import QFormLayout, QWidget

from modvr.gui.widgets import plain_label


class FittedValues(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: Mapping[str, str] = {}
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 2, 0, 4)
        self._rows.setHorizontalSpacing(16)
        self._rows.setVerticalSpacing(1)
        self.hide()

    def show_values(self, values: Mapping[str, str]) -> None:
        """`values` are text, by title. With none, the table takes no room."""
        if values == self.shown:
            return
        self.shown = values
        while self._rows.rowCount():
            self._rows.removeRow(0)
        for title, value in values.items():
            self._rows.addRow(plain_label(title, muted=True), plain_label(value.replace("-", "−")))
        self.setVisible(bool(values))
