"""A form that maps a table's columns to a profile. No unit or axis starts out chosen: modvr never guesses."""

from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QWidget,
)

from modvr.gui.dialogs.column_choices import (
    INVALID_TESTS,
    KEEPING_TESTS,
    NONE,
    Columns,
    FormChoice,
    RuleRow,
    TimeRow,
    some_values,
)
from modvr.gui.dialogs.hits_form import HitsForm
from modvr.gui.dialogs.room_form import RoomForm
from modvr.gui.dialogs.tasks_form import TasksForm
from modvr.gui.widgets import plain_label
from modvr.io.header import Header
from modvr.io.profile import METRES, Profile, presets
from modvr.io.splitting import USUAL_NAMES
from modvr.io.table import column_choices

FORMS: dict[str, tuple[dict[str, Any], list[str]]] = {
    "Quaternion": ({"form": "quaternion", "order": "xyzw"}, ["x", "y", "z", "w"]),
    "Quaternion without w": ({"form": "quaternion", "order": "xyz"}, ["x", "y", "z"]),
    "Euler angles, degrees": ({"form": "euler", "unit": "degrees"}, ["x", "y", "z"]),
    "Euler angles, radians": ({"form": "euler", "unit": "radians"}, ["x", "y", "z"]),
    "Direction vector": ({"form": "vector"}, ["x", "y", "z"]),
    "Direction vector, x reversed": ({"form": "vector", "signs": [-1, 1, 1]}, ["x", "y", "z"]),
    "Direction vector, z reversed": ({"form": "vector", "signs": [1, 1, -1]}, ["x", "y", "z"]),
    "Yaw and pitch, degrees": ({"form": "yaw-pitch", "unit": "degrees"}, ["yaw", "pitch"]),
    "Yaw and pitch, radians": ({"form": "yaw-pitch", "unit": "radians"}, ["yaw", "pitch"]),
    "4 × 4 matrix, row by row": ({"form": "matrix", "order": "rows"}, ["first of 16"]),
    "4 × 4 matrix, column by column": ({"form": "matrix", "order": "columns"}, ["first of 16"]),
    "Point looked at": ({"form": "point"}, ["x", "y", "z"]),
}
"""Each form's part of a profile, and what its columns are."""
FACES = {"along the axes' forward": None} | {
    f"along its own {sign}{axis}": [(1 if sign == "+" else -1) * (axis == other) for other in "xyz"]
    for axis in "xyz"
    for sign in "+-"
}


class ProfileForm(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.preset = FormChoice("the axes", {preset["title"]: name for name, preset in presets().items()})
        self.length_unit = FormChoice("the unit of length", list(METRES))
        self.heights = QComboBox()
        self.heights.addItems(["from the floor", "from elsewhere"])
        self.time = TimeRow("the")
        self.keep = RuleRow("All rows", KEEPING_TESTS)
        self.labels = Columns("a label", ["subject", "trial", "task"])
        self.position = Columns("the head's position", "xyz")
        self.rotation_form = FormChoice("the form of the head's rotation", [NONE, *list(FORMS)[:-1]])
        self.rotation = Columns("the head's rotation")
        self.face = FormChoice("where the face points", FACES)
        self.face.setCurrentIndex(0)
        self.head_invalid = RuleRow("Only where empty", INVALID_TESTS)
        self.gaze_form = FormChoice("the form of gaze", [NONE, *FORMS])
        self.gaze_frame = FormChoice(
            "the frame of gaze", {"relative to the head": "head", "in the world": "world"}
        )
        self.gaze_time = TimeRow("the gaze's")
        self.gaze_keep = RuleRow("The head's rows", KEEPING_TESTS)
        self.two_eyes = QCheckBox("A second eye, averaged with the first")
        self.eyes = [Columns("gaze"), Columns("the second eye")]
        self.eyes_invalid = [RuleRow("Only where empty", INVALID_TESTS) for _ in self.eyes]
        self.hits = HitsForm()
        self.tasks = TasksForm()
        self.room = RoomForm()
        self.gaze_file = QPushButton("Gaze is in another file…")
        self.gaze_file.setAutoDefault(False)
        self._gaze_apart = False
        self._lay_out()

        self.preset.currentIndexChanged.connect(
            lambda: self.length_unit.setCurrentText(presets()[self.preset.value]["length_unit"])
        )
        for box in self.findChildren(QComboBox):
            box.currentTextChanged.connect(self._adapt)
        for rate in (self.time.rate, self.gaze_time.rate):
            rate.valueChanged.connect(self._adapt)
        self.two_eyes.toggled.connect(self._adapt)
        for part in (self.hits, self.tasks, self.room):
            part.changed.connect(self.changed)

    def _lay_out(self) -> None:
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._row("Axes", self.preset)
        self._row("Lengths in", self.length_unit, plain_label("heights", muted=True), self.heights)
        self._row("Time", self.time)
        self._row("Keep rows where", self.keep)
        self._row("A trial for each", self.labels)
        self._row("", self.tasks)
        self._form.addRow(QLabel("<b>Head</b>"))
        self._row("Position", self.position)
        self._row("Rotation", self.rotation_form)
        self._rotation_rows = [self._row("", self.rotation), self._row("The face points", self.face)]
        self._row("Lost where", self.head_invalid)
        self._form.addRow(QLabel("<b>Gaze</b>"))
        self._row("Form", self.gaze_form, self.gaze_frame)
        self._gaze_time_row = self._row("Its time", self.gaze_time)
        self._gaze_keep_row = self._row("Its rows", self.gaze_keep)
        self._first_eye_rows = [
            self._row("", self.eyes[0]),
            self._row("Invalid where", self.eyes_invalid[0]),
            self._row("", self.two_eyes),
        ]
        self._second_eye_rows = [
            self._row("", self.eyes[1]),
            self._row("Invalid where", self.eyes_invalid[1]),
        ]
        self._hits_row = self._row("", self.hits)
        self._row("", self.gaze_file)
        self._form.addRow(QLabel("<b>Room</b>"))
        self._form.addRow(self.room)

    def _row(self, title: str, *widgets: QWidget) -> QLayout:
        row = QHBoxLayout()
        for widget in widgets:
            row.addWidget(widget, 0 if widget is self.heights or isinstance(widget, QLabel) else 1)
        self._form.addRow(title, row)
        return row

    def offer(self, head: Header, gaze: Header) -> None:
        """The columns of the head's table, and of the gaze's, which may be the same one."""
        self._gaze_apart = gaze != head
        head_columns = column_choices(head)
        gaze_columns = column_choices(gaze)
        self.time.offer(head_columns)
        self.position.offer(head_columns, may_lack_one=True)
        self.rotation.offer(head_columns)
        for choice, usual in zip(self.labels.choices, USUAL_NAMES.values(), strict=False):
            is_new = not choice.count()
            choice.offer_or("From the name", head_columns)
            if is_new and head.has([usual]):
                choice.setCurrentText(head.unique_names[head.index(usual)])
        self.room.offer(head)
        self.gaze_time.offer(gaze_columns)
        for eye in self.eyes:
            eye.offer(gaze_columns)
        self.hits.offer(gaze_columns, some_values(gaze))
        for rules, header, columns in (
            ([self.keep, self.head_invalid], head, head_columns),
            ([self.gaze_keep, *self.eyes_invalid], gaze, gaze_columns),
        ):
            values = some_values(header)
            for rule in rules:
                rule.offer(columns, values)
        self._adapt()

    def _adapt(self) -> None:
        """Show the rows that the choices so far call for."""
        angles = presets().get(self.preset.currentData(), {}).get("angles", "xyz")
        self.position.name("xyz")
        for form, columns in (
            (self.rotation_form, self.rotation),
            *((self.gaze_form, eye) for eye in self.eyes),
        ):
            part, names = FORMS.get(form.currentText(), ({}, []))
            columns.name(angles if part.get("form") == "euler" else names)
        has_gaze = self.gaze_form.currentText() in FORMS
        self.gaze_frame.setVisible(has_gaze)
        for rows, shown in (
            (self._rotation_rows, self.rotation_form.currentText() in FORMS),
            ([self._gaze_time_row], has_gaze and self._gaze_apart),
            ([self._gaze_keep_row], has_gaze and self.keep.column.currentIndex() > 0),
            ([*self._first_eye_rows, self._hits_row], has_gaze),
            (self._second_eye_rows, has_gaze and self.two_eyes.isChecked()),
        ):
            for row in rows:
                self._form.setRowVisible(row, shown)
        self.changed.emit()

    def profile(self) -> Profile:
        """It is an error, naming the next thing to choose, until all is chosen."""
        content: dict[str, Any] = {
            "preset": self.preset.value,
            "length_unit": self.length_unit.value,
            "heights_from_floor": self.heights.currentIndex() == 0,
            "time": self.time.value,
            "skip": self.keep.rules,
            "tasks": self.tasks.content,
            "label_columns": {
                role: choice.value for role, choice in zip(USUAL_NAMES, self.labels.choices, strict=False)
            },
        }
        in_matrix = (
            "matrix" in self.rotation_form.currentText() and self.position.choices[0].currentIndex() < 0
        )
        content["head"] = {
            "position": [] if in_matrix else self.position.value,
            "rotation": _orientation(self.rotation_form, self.rotation),
            "forward": self.face.value if self.rotation_form.value != NONE else None,
            "invalid": self.head_invalid.rules,
        }
        if self.gaze_form.value != NONE:
            count = 2 if self.two_eyes.isChecked() else 1
            content["eyes"] = [
                {
                    **(_orientation(self.gaze_form, eye) or {}),
                    "frame": self.gaze_frame.value,
                    "invalid": invalid.rules,
                }
                for eye, invalid in zip(self.eyes[:count], self.eyes_invalid, strict=False)
            ]
            content["hits"] = self.hits.content
            content["gaze_time"] = self.gaze_time.value if self._gaze_apart else None
            content["gaze_skip"] = (self.gaze_keep.rules or None) if content["skip"] else None
        return Profile.checked(
            content | self.room.content(content["time"], content["label_columns"]["trial"])
        )


def _orientation(form: FormChoice, columns: Columns) -> dict[str, Any] | None:
    if form.value == NONE:
        return None
    part = FORMS[form.value][0]
    names = columns.value
    first = columns.choices[0]
    if part["form"] == "matrix" and not columns.in_one_cell:
        names = [
            first.itemData(i)
            for i in range(first.currentIndex(), min(first.currentIndex() + 16, first.count()))
        ]
    return part | {"columns": names}
