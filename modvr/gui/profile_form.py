"""A form that maps a table's columns to a profile. Nothing in it starts out chosen: modvr never guesses."""

from collections.abc import Mapping, Sequence
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt, pyqtSignal
from PyQt6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QWidget,
)

from modvr.core.errors import ModvrError
from modvr.gui.widgets import plain_label
from modvr.io.profile import METRES, SECONDS, Profile, presets

FORMS: dict[str, tuple[dict[str, Any], list[str]]] = {
    "Quaternion": ({"form": "quaternion", "order": "xyzw"}, ["x", "y", "z", "w"]),
    "Quaternion without w": ({"form": "quaternion", "order": "xyz"}, ["x", "y", "z"]),
    "Euler angles, degrees": ({"form": "euler", "unit": "degrees"}, ["x", "y", "z"]),
    "Euler angles, radians": ({"form": "euler", "unit": "radians"}, ["x", "y", "z"]),
    "Direction vector": ({"form": "vector"}, ["x", "y", "z"]),
    "Direction vector, x reversed": ({"form": "vector", "signs": [-1, 1, 1]}, ["x", "y", "z"]),
    "Yaw and pitch, degrees": ({"form": "yaw-pitch", "unit": "degrees"}, ["yaw", "pitch"]),
    "Yaw and pitch, radians": ({"form": "yaw-pitch", "unit": "radians"}, ["yaw", "pitch"]),
    "4 × 4 matrix, row by row": ({"form": "matrix", "order": "rows"}, ["first of 16"]),
    "4 × 4 matrix, column by column": ({"form": "matrix", "order": "columns"}, ["first of 16"]),
    "Point looked at": ({"form": "point"}, ["x", "y", "z"]),
}
"""Each form's part of a profile, and what its columns are."""
NONE = "None"
TESTS = {"equals": "equal", "is not": "not_equal", "is below": "below"}


class Choice(QComboBox):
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

    @property
    def value(self) -> Any:
        if self.currentIndex() < 0:
            raise ModvrError(f"choose {self.what}")
        return self.currentData()


class Columns(QWidget):
    """Up to four columns, each under the name of its part."""

    def __init__(self, what: str, parts: Sequence[str] = ()) -> None:
        super().__init__()
        self._what, self._count, grid = what, 0, QGridLayout(self)
        self.choices, self._titles = (
            [Choice("a column") for _ in range(4)],
            [plain_label(muted=True) for _ in range(4)],
        )
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        for i, (title, choice) in enumerate(zip(self._titles, self.choices, strict=True)):
            grid.addWidget(title, 0, i)
            grid.addWidget(choice, 1, i)
        self.choices[0].activated.connect(self._fill_rest)
        self.name(parts)

    def _fill_rest(self) -> None:
        """Offer the columns that are named like the first, such as pos_y after pos_x."""
        first = self.choices[0].currentText()
        place = max(first.rfind("x"), first.rfind("X"))
        for choice, axis in zip(self.choices[1:], "yzw", strict=True):
            if place >= 0 and choice.currentIndex() < 0:
                like = first[:place] + axis + first[place + 1 :]
                choice.setCurrentIndex(choice.findText(like, Qt.MatchFlag.MatchFixedString))

    def name(self, parts: Sequence[str]) -> None:
        self._count = len(parts)
        for i, (title, choice) in enumerate(zip(self._titles, self.choices, strict=True)):
            title.setVisible(i < len(parts))
            choice.setVisible(i < len(parts))
            if i < len(parts):
                title.setText(parts[i])
                choice.what = f"the column of {self._what}, {parts[i]}"

    @property
    def value(self) -> list[str]:
        return [choice.value for choice in self.choices[: self._count]]


class ProfileForm(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.preset = Choice("the axes", {preset["title"]: name for name, preset in presets().items()})
        self.length_unit, self.heights = Choice("the unit of length", list(METRES)), QComboBox()
        self.heights.addItems(["from the floor", "from elsewhere"])
        self.time, self.time_unit = Choice("the column of time"), Choice("the unit of time", list(SECONDS))
        self.position = Columns("the head's position", "xyz")
        self.rotation_form, self.rotation = (
            Choice("the form of the head's rotation", [NONE, *list(FORMS)[:-1]]),
            Columns("the head's rotation"),
        )
        self.gaze_form, self.gaze = Choice("the form of gaze", [NONE, *FORMS]), Columns("gaze")
        self.gaze_frame = Choice(
            "the frame of gaze", {"relative to the head": "head", "in the world": "world"}
        )
        self.gaze_time, self.gaze_time_unit = (
            Choice("the gaze's column of time"),
            Choice("the gaze's unit of time", list(SECONDS)),
        )
        self.invalid, self.test, self.limit = Choice("what marks gaze invalid"), QComboBox(), QDoubleSpinBox()
        self.test.addItems(TESTS)
        self.limit.setRange(-1e6, 1e6)
        self._gaze_apart = False

        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._row("Axes", self.preset)
        self._row("Lengths in", self.length_unit, plain_label("heights", muted=True), self.heights)
        self._row("Time", self.time, self.time_unit)
        self._form.addRow(QLabel("<b>Head</b>"))
        self._row("Position", self.position)
        self._row("Rotation", self.rotation_form)
        self._row("", self.rotation)
        self._form.addRow(QLabel("<b>Gaze</b>"))
        self._row("Form", self.gaze_form, self.gaze_frame)
        self._row("", self.gaze)
        self._gaze_time_row = self._row("Its time", self.gaze_time, self.gaze_time_unit)
        self._invalid_row = self._row("Invalid where", self.invalid, self.test, self.limit)
        self.preset.currentIndexChanged.connect(
            lambda: self.length_unit.setCurrentText(presets()[self.preset.value]["length_unit"])
        )
        for box in self.findChildren(QComboBox):
            box.currentIndexChanged.connect(self._adapt)
        self.limit.valueChanged.connect(self._adapt)

    def _row(self, title: str, *widgets: QWidget) -> QLayout:
        row = QHBoxLayout()
        for widget in widgets:
            row.addWidget(widget, isinstance(widget, Choice | Columns))
        self._form.addRow(title, row)
        return row

    def offer(self, head: Sequence[str], gaze: Sequence[str] | None) -> None:
        """The columns of the head's table, and of the gaze's if that is another file."""
        self._gaze_apart = gaze is not None
        for choice in (self.time, *self.position.choices, *self.rotation.choices):
            choice.offer(head)
        for choice in (self.gaze_time, *self.gaze.choices):
            choice.offer(gaze or head)
        self.invalid.offer(["Only where empty", *(gaze or head)])
        self.invalid.setCurrentIndex(max(0, self.invalid.currentIndex()))
        self._adapt()

    def _adapt(self) -> None:
        angles = presets().get(self.preset.currentData(), {}).get("angles", "xyz")
        for form, columns in ((self.rotation_form, self.rotation), (self.gaze_form, self.gaze)):
            part, names = FORMS.get(form.currentText(), ({}, []))
            columns.name(angles if part.get("form") == "euler" else names)
        has_gaze = self.gaze_form.currentText() in FORMS
        self.gaze_frame.setVisible(has_gaze)
        self._form.setRowVisible(self._gaze_time_row, has_gaze and self._gaze_apart)
        self._form.setRowVisible(self._invalid_row, has_gaze)
        for widget in (self.test, self.limit):
            widget.setEnabled(self.invalid.currentIndex() > 0)
        self.changed.emit()

    def profile(self) -> Profile:
        """It is an error, naming the next thing to choose, until all is chosen."""
        content: dict[str, Any] = {
            "preset": self.preset.value,
            "length_unit": self.length_unit.value,
            "heights_from_floor": self.heights.currentIndex() == 0,
            "time": {"column": self.time.value, "unit": self.time_unit.value},
        }
        in_matrix = (
            "matrix" in self.rotation_form.currentText() and self.position.choices[0].currentIndex() < 0
        )
        content["head"] = {
            "position": [] if in_matrix else self.position.value,
            "rotation": _orientation(self.rotation_form, self.rotation),
        }
        if eye := _orientation(self.gaze_form, self.gaze):
            rule = {"columns": self.invalid.value, TESTS[self.test.currentText()]: self.limit.value()}
            content["eyes"] = [
                eye | {"frame": self.gaze_frame.value, "invalid": [rule] * (self.invalid.currentIndex() > 0)}
            ]
            if self._gaze_apart:
                content["gaze_time"] = {"column": self.gaze_time.value, "unit": self.gaze_time_unit.value}
        return Profile.checked(content)


def _orientation(form: Choice, columns: Columns) -> dict[str, Any] | None:
    if form.value == NONE:
        return None
    part, names, first = FORMS[form.value][0], columns.value, columns.choices[0]
    if part["form"] == "matrix":
        names = [
            first.itemData(i)
            for i in range(first.currentIndex(), min(first.currentIndex() + 16, first.count()))
        ]
    return part | {"columns": names}
