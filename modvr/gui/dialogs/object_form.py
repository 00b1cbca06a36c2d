"""The parts of the import form that describe a kind of object, and the columns that hold its places."""

import re
from pathlib import Path
from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QGroupBox,
    QLineEdit,
    QPushButton,
    QWidget,
)

from modvr.core.errors import ModvrError
from modvr.core.kinds import USUAL_SIDES_M, Contact, Shape
from modvr.gui.dialogs.column_choices import KEEPING_TESTS, Columns, FormChoice, RuleRow, TimeRow, some_values
from modvr.gui.dialogs.messages import TABLE_FILES, complain
from modvr.gui.widgets import Choice, literal, plain_label, row_of
from modvr.io.header import Header, likeliest_header
from modvr.io.kind_format import KNOWN_KINDS
from modvr.io.table import column_choices

SHAPES = {shape: shape.capitalize() for shape in Shape}
CONTACTS = {
    Contact.STAYS: "Stays if touched",
    Contact.VANISHES: "Vanishes if touched",
    Contact.BLOCKS: "Blocks the way",
}
REWARDS = {"repels": "Is avoided", "attracts": "Is sought"}
DIRECTIONS = [sign + axis for axis in "xyz" for sign in "+-"]
LONGEST_SIDE_M = 100
WORD = r"[\W_]*[^\W_]+"
"""With the mark before it, so that "_ped" is not found in "stopped"."""


class KindForm(QWidget):
    changed = pyqtSignal()

    def __init__(
        self,
        title: str,
        name: str = "",
        shape: Shape = Shape.BOX,
        contact: Contact = Contact.STAYS,
        *,
        mapped: bool = False,
    ) -> None:
        """Objects that are `mapped` have their outlines from a map, and lack only a height."""
        super().__init__()
        self._mapped = mapped
        self.word = QComboBox()
        self.word.setEditable(True)
        self.word.setCompleter(None)
        self.word.addItems(KNOWN_KINDS)
        self.word.setCurrentText(name)
        if field := self.word.lineEdit():
            field.setPlaceholderText("One word, such as bench")
        self.shape = Choice(SHAPES, "How it is drawn, and the outline within which it is touched.")
        self.contact = Choice(CONTACTS, "An agent cannot walk through one that blocks the way.")
        self.reward = Choice(REWARDS, "The sign of its reward.")
        self.shape.show_value(shape)
        self.contact.show_value(contact)
        self.length, self.breadth, self.tallness = self._sides = [
            _metres(0.01, LONGEST_SIDE_M, f" m {word}") for word in ("long", "wide", "high")
        ]
        self.colour = QLineEdit()
        self.colour.setPlaceholderText("Colour")
        self.colour.setToolTip(
            "A name such as teal, or a code such as #3aa6c9. If it is empty, modvr picks one."
        )
        self._description = [row_of(self.shape, self.contact, self.reward), row_of(*self._sides, self.colour)]
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(title, self.word)
        for row in self._description:
            self._form.addRow(row)
        self.shape.chosen.connect(self._take_usual_sides)
        for change in (self.word.currentTextChanged, self.contact.chosen, self.reward.chosen):
            change.connect(self._adapt)
        self.colour.textChanged.connect(self._adapt)
        for side in self._sides:
            side.valueChanged.connect(self._adapt)
        self._take_usual_sides()

    def _take_usual_sides(self) -> None:
        for side, metres in zip(self._sides, USUAL_SIDES_M[self.shape.value], strict=True):
            side.setValue(metres)
        self._adapt()

    def _adapt(self) -> None:
        """A known kind needs no description, and a round one has fewer sides."""
        for row in self._description:
            self._form.setRowVisible(row, not self._is_known)
        has_outline = not (self._is_known or self._mapped)
        self.length.setVisible(has_outline and self.shape.value is Shape.BOX)
        self.breadth.setVisible(has_outline)
        self.tallness.setVisible(not self._is_known and self.shape.value is not Shape.SPHERE)
        self.changed.emit()

    @property
    def _is_known(self) -> bool:
        return self.word.currentText().strip().casefold() in KNOWN_KINDS

    @property
    def name(self) -> str:
        if not (name := self.word.currentText().strip().casefold()):
            raise ModvrError("choose or type the objects' kind")
        return name

    @property
    def content(self) -> dict[str, Any]:
        """Its entry in a profile's kinds."""
        if self._is_known:
            return {"name": self.name}
        shape = self.shape.value
        length = self.length if shape is Shape.BOX else self.breadth
        tallness = self.breadth if shape is Shape.SPHERE else self.tallness
        return {
            "name": self.name,
            "shape": shape,
            "colour": self.colour.text().strip() or None,
            "contact": self.contact.value,
            "reward": self.reward.value,
            "sides_m": [side.value() for side in (length, self.breadth, tallness)],
        }


class ObjectForm(QGroupBox):
    changed = pyqtSignal()

    def __init__(self, head: Header) -> None:
        super().__init__()
        self._head = head
        self._table = head
        self.kind = KindForm("Kind")
        self.table = QPushButton()
        self.remove = QPushButton("Remove")
        self.naming = FormChoice("how the objects' table is named")
        self.optional = QCheckBox("Some recordings have no such table")
        self.time = TimeRow("the objects'")
        self.keep = RuleRow("All rows", KEEPING_TESTS)
        self.id = FormChoice("a column")
        self.position = Columns("the objects' position", "xyz")
        self.heading = FormChoice("a column")
        self.heading_unit = FormChoice("the unit of the objects' heading", ["degrees", "radians"])
        self.zero = FormChoice("the axis along which the heading is zero", DIRECTIONS)
        self.towards = FormChoice("the axis towards which the heading grows", DIRECTIONS)
        self.ahead = _metres(-20, 20, " m ahead of the position")
        self._lay_out()
        self.table.clicked.connect(self._choose_table)
        for box in self.findChildren(QComboBox):
            box.currentTextChanged.connect(self._adapt)
        for change in (
            self.kind.changed,
            self.optional.toggled,
            self.ahead.valueChanged,
            self.time.rate.valueChanged,
        ):
            change.connect(self._adapt)
        self.use_table(head)

    def _lay_out(self) -> None:
        self._form = form = QFormLayout(self)
        self._axes = row_of(self.zero, plain_label("and grows towards", muted=True), self.towards)
        form.addRow(self.kind)
        form.addRow("Table", self.table)
        form.addRow("Other recordings", self.naming)
        form.addRow("", self.optional)
        form.addRow("Its time", self.time)
        form.addRow("Keep rows where", self.keep)
        form.addRow("An object for each", self.id)
        form.addRow("Position", self.position)
        form.addRow("Heading", row_of(self.heading, self.heading_unit))
        form.addRow("It is zero along", self._axes)
        form.addRow("The centre is", self.ahead)
        form.addRow("", self.remove)
        for button in (self.table, self.remove):
            button.setAutoDefault(False)

    def _choose_table(self) -> None:
        folder = self._head.path.parent
        if name := QFileDialog.getOpenFileName(self, "The objects' table", str(folder), TABLE_FILES)[0]:
            try:
                if not Path(name).parent.samefile(folder):
                    raise ModvrError("the objects' table must be in the same folder as the recording")
                self.use_table(likeliest_header(folder / Path(name).name))
            except ModvrError as error:
                complain(self, error)

    def use_table(self, table: Header) -> None:
        self._table = table
        columns = column_choices(table)
        self.table.setText(literal(f"{table.path.name}…") if self._apart else "The head's own table…")
        self.naming.offer(namings(self._head.path, table.path))
        self.naming.setCurrentIndex(0)
        self.time.offer(columns)
        self.keep.offer(columns, some_values(table))
        self.id.offer_or("There is only one", columns)
        self.position.offer(columns, may_lack_one=True)
        self.heading.offer_or("The way that it goes", columns)
        self._adapt()

    @property
    def _apart(self) -> bool:
        return self._table.path != self._head.path

    def _adapt(self) -> None:
        self.position.name("xyz")
        for part in (self.naming, self.optional, self.time):
            self._form.setRowVisible(part, self._apart)
        has_heading = self.heading.currentIndex() > 0
        self.heading_unit.setVisible(has_heading)
        self._form.setRowVisible(self._axes, has_heading)
        self._form.setRowVisible(self.ahead, has_heading)
        self.changed.emit()

    def content(self, head_time: dict[str, Any]) -> dict[str, Any]:
        """Its entry in a profile's objects."""
        content: dict[str, Any] = {"kind": self.kind.name}
        if self._apart:
            content |= self.naming.value
            content["optional"] = self.optional.isChecked()
            content["time"] = None if self.time.value == head_time else self.time.value
        content["skip"] = self.keep.rules
        content["id"] = self.id.value
        content["position"] = self.position.value
        if self.heading.value:
            content["heading"] = {
                "column": self.heading.value,
                "unit": self.heading_unit.value,
                "zero": self.zero.value,
                "towards": self.towards.value,
            }
            content["ahead_m"] = self.ahead.value()
        return content


def namings(recording: Path, table: Path) -> dict[str, dict[str, Any]]:
    """The rules by which other recordings could find such a table, the likeliest first, by their wording."""
    rules: dict[str, dict[str, Any]] = {}
    own_words = re.findall(WORD, recording.name)
    words = re.findall(WORD, table.name)
    changed = [(old, new) for old, new in zip(own_words, words, strict=False) if old != new]
    if table.name.startswith(recording.stem):
        name = table.name.replace(recording.stem, "{stem}", 1)
        rules[f"Each has one, named {name.replace('{stem}', 'NAME')}"] = {"file": name}
    elif len(own_words) > 2 and len(changed) == 1 and recording.name.replace(*changed[0]) == table.name:
        old, new = changed[0]
        rules[f"Each has one, named with “{new}” for “{old}”"] = {"file_replacing": [old, new]}
    return rules | {"All share this one": {"file": table.name}}


def _metres(least: float, most: float, words: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setRange(least, most)
    box.setSingleStep(0.1)
    box.setSuffix(words)
    return box
