"""The pieces of the import form: drop-down lists of columns, alone and in groups."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QDoubleSpinBox, QGridLayout, QHBoxLayout, QWidget

from modvr.core.errors import ModvrError
from modvr.gui.widgets import plain_label
from modvr.io.header import Header
from modvr.io.profile_columns import SECONDS, column_of
from modvr.io.table import first_cells

NONE = "None"
MOST_PARTS = 4
TIME_UNITS = {unit: unit for unit in SECONDS} | {"frames": "frames", "time of day": "clock"}
ROW_NUMBER = "The row's number"
KEEPING_TESTS = {"is": "not_equal", "is not": "equal"}
"""A profile says which rows to skip, where the form asks which to keep."""
INVALID_TESTS = {"equals": "equal", "is not": "not_equal", "is below": "below"}
VALUES_OFFERED = 20


class FormChoice(QComboBox):
    """`what` completes the message "choose …", which is given until something is chosen."""

    def __init__(self, what: str, options: Mapping[str, Any] | Sequence[str] = ()) -> None:
        super().__init__()
        self.what = what
        self.setPlaceholderText(
            next((f"{word.title()}…" for word in ("column", "unit", "frame") if word in what), "Choose…")
        )
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(3)
        self.offer(options)

    def offer(self, options: Mapping[str, Any] | Sequence[str]) -> None:
        """What was chosen stays chosen, if it is still on offer."""
        with QSignalBlocker(self):
            chosen = self.currentText()
            self.clear()
            for text in options:
                self.addItem(text, options[text] if isinstance(options, Mapping) else text)
            self.setCurrentIndex(self.findText(chosen))
        if view := self.view():
            view.setMinimumWidth(view.sizeHintForColumn(0) + 30)

    def offer_or(self, nothing: str, columns: Sequence[str]) -> None:
        """Columns, after a first entry that stands for none and is chosen until another is."""
        self.offer({nothing: None} | {name: name for name in columns})
        with QSignalBlocker(self):
            self.setCurrentIndex(max(0, self.currentIndex()))

    @property
    def value(self) -> Any:
        if self.currentIndex() < 0:
            raise ModvrError(f"choose {self.what}")
        return self.currentData()


class Columns(QWidget):
    """Up to four columns, each under the name of its part; or one whose cells hold all the parts."""

    def __init__(self, what: str, parts: Sequence[str] = ()) -> None:
        super().__init__()
        self._what = what
        self._parts: Sequence[str] = ()
        self._whole_cells: list[str] = []
        self.choices = [FormChoice("a column") for _ in range(MOST_PARTS)]
        self._titles = [plain_label(muted=True) for _ in range(MOST_PARTS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        for i, (title, choice) in enumerate(zip(self._titles, self.choices, strict=True)):
            grid.addWidget(title, 0, i)
            grid.addWidget(choice, 1, i)
        self.choices[0].activated.connect(self._fill_rest)
        self.name(parts)

    def offer(self, columns: Sequence[str], *, may_lack_one: bool = False) -> None:
        self._whole_cells = list(
            dict.fromkeys(column_of(name) for name in columns if column_of(name) != name)
        )
        extra = [NONE] if may_lack_one else []
        self.choices[0].offer([*columns, *self._whole_cells])
        for choice in self.choices[1:]:
            choice.offer([*columns, *extra])

    def _fill_rest(self) -> None:
        """Offer the columns that are named like the first, such as pos_y after pos_x."""
        first = self.choices[0].currentText()
        place = max(first.rfind("x"), first.rfind("X"))
        for choice, axis in zip(self.choices[1:], "yzw", strict=True):
            if place >= 0 and choice.currentIndex() < 0:
                like = first[:place] + axis + first[place + 1 :]
                choice.setCurrentIndex(choice.findText(like, Qt.MatchFlag.MatchFixedString))

    @property
    def in_one_cell(self) -> bool:
        return self.choices[0].currentText() in self._whole_cells

    def name(self, parts: Sequence[str]) -> None:
        self._parts = [", ".join(parts)] if parts and self.in_one_cell else parts
        for i, (title, choice) in enumerate(zip(self._titles, self.choices, strict=True)):
            title.setVisible(i < len(self._parts))
            choice.setVisible(i < len(self._parts))
            if i < len(self._parts):
                title.setText("all in one cell" if self.in_one_cell else self._parts[i])
                choice.what = f"the column of {self._what}, {self._parts[i]}"

    @property
    def value(self) -> list[str]:
        """Without a part that is given as none."""
        return [choice.value for choice in self.choices[: len(self._parts)] if choice.value != NONE]


class RuleRow(QWidget):
    """A test on a column. `tests` maps each one's wording to its key in a profile's rule."""

    def __init__(self, nothing: str, tests: Mapping[str, str]) -> None:
        super().__init__()
        self._nothing = nothing
        self._values: Mapping[str, Sequence[str]] = {}
        self.column = FormChoice("a column")
        self.test = FormChoice("a test", tests)
        self.test.setCurrentIndex(0)
        self.limit = QComboBox()
        self.limit.setEditable(True)
        self.limit.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.limit.setMinimumContentsLength(3)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, share in ((self.column, 3), (self.test, 2), (self.limit, 2)):
            row.addWidget(widget, share)
        self.column.currentIndexChanged.connect(self._follow)

    def offer(self, columns: Sequence[str], values: Mapping[str, Sequence[str]]) -> None:
        """`values` holds some of each column's own, to pick from."""
        self._values = values
        self.column.offer_or(self._nothing, columns)
        self._follow()

    def _follow(self) -> None:
        self.limit.clear()
        self.limit.addItems(self._values.get(self.column.currentText(), ()))
        self.limit.setCurrentIndex(-1)
        for widget in (self.test, self.limit):
            widget.setEnabled(self.column.currentIndex() > 0)

    @property
    def rules(self) -> list[dict[str, Any]]:
        if self.column.value is None:
            return []
        if not (limit := self.limit.currentText().strip()):
            raise ModvrError(f"choose or type the value to compare {self.column.value} with")
        return [
            {"columns": self.column.value, self.test.value: re.sub(r"^(-?[0-9]+),([0-9]+)$", r"\1.\2", limit)}
        ]


class TimeRow(QWidget):
    def __init__(self, whose: str) -> None:
        super().__init__()
        self.column = FormChoice(f"{whose} column of time")
        self.unit = FormChoice(f"{whose} unit of time", TIME_UNITS)
        self.rate = QDoubleSpinBox()
        self.rate.setRange(0, 100_000)
        self.rate.setSuffix(" Hz")
        self.rate.setSpecialValueText("Rate…")
        self.rate.hide()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.column, self.unit, self.rate):
            row.addWidget(widget, 1)
        self.unit.currentIndexChanged.connect(
            lambda: self.rate.setVisible(self.unit.currentData() == "frames")
        )

    def offer(self, columns: list[str]) -> None:
        self.column.offer({name: name for name in columns} | {ROW_NUMBER: None})

    @property
    def value(self) -> dict[str, Any]:
        time = {"column": self.column.value, "unit": self.unit.value}
        return time | {"rate_hz": self.rate.value() or None} if time["unit"] == "frames" else time


def some_values(header: Header) -> dict[str, list[str]]:
    """Of each column that has only a few different ones at its top."""
    distinct = (list(dict.fromkeys(cell.strip() for cell in cells)) for cells in first_cells(header))
    return {
        name: values
        for name, values in zip(header.unique_names, distinct, strict=True)
        if len(values) <= VALUES_OFFERED
    }
