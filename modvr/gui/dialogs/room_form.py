"""The part of the import form that takes a room from the data: a crowd, a goal, objects and a map."""

from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QCheckBox, QFormLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from modvr.core.errors import ModvrError
from modvr.core.kinds import Contact, Shape
from modvr.gui.dialogs.column_choices import FormChoice
from modvr.gui.dialogs.object_form import KindForm, ObjectForm
from modvr.io.header import Header

FOLDER_AS_TASK = r"(?P<task>[^/]+)/[^/]+$"
LONGEST_CLIP_S = 3600


class RoomForm(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._head: Header | None = None
        self.crowd = QCheckBox("The trials are people in one crowd, who can see each other")
        self.clip = QSpinBox()
        self.clip.setRange(0, LONGEST_CLIP_S)
        self.clip.setSingleStep(30)
        self.clip.setSuffix(" s")
        self.clip.setSpecialValueText("One for each file")
        self.clip.setToolTip("Whole clips are held out from a fit, so cut one long recording into several.")
        self.folder_is_task = QCheckBox("The name of a file's folder is its task")
        self.goal = QCheckBox("Each walk's goal is where it ends")
        self.map = FormChoice("a map")
        self.map.setToolTip("Lines and circles in OpenTraj's XML, in a file beside the recording.")
        self.lines = KindForm("Its lines are", "barrier", Shape.BOX, Contact.BLOCKS, mapped=True)
        self.circles = KindForm("Its circles are", "post", Shape.CYLINDER, Contact.BLOCKS, mapped=True)
        self.objects: list[ObjectForm] = []
        self.add = QPushButton("Add objects that were recorded")
        self.add.setAutoDefault(False)

        self._listed = QVBoxLayout()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.goal)
        self._form.addRow(self.crowd)
        self._form.addRow(self.folder_is_task)
        self._form.addRow("Length of a clip", self.clip)
        self._form.addRow("Map of obstacles", self.map)
        self._form.addRow(self.lines)
        self._form.addRow(self.circles)
        self._form.addRow(self._listed)
        self._form.addRow(self.add)

        for tick in (self.crowd, self.folder_is_task, self.goal):
            tick.toggled.connect(self._adapt)
        for change in (self.clip.valueChanged, self.map.activated, self.lines.changed, self.circles.changed):
            change.connect(self._adapt)
        self.add.clicked.connect(self._add_objects)

    def offer(self, head: Header) -> None:
        self._head = head
        self.map.offer_or("None", sorted(file.name for file in head.path.parent.glob("*.xml")))
        self._adapt()

    def _add_objects(self) -> None:
        assert self._head
        objects = ObjectForm(self._head)
        self.objects.append(objects)
        self._listed.addWidget(objects)
        objects.changed.connect(self.changed)
        objects.remove.clicked.connect(lambda: self._remove(objects))
        self.changed.emit()

    def _remove(self, objects: ObjectForm) -> None:
        self.objects.remove(objects)
        objects.deleteLater()
        self.changed.emit()

    def _adapt(self) -> None:
        for part in (self.clip, self.folder_is_task):
            self._form.setRowVisible(part, self.crowd.isChecked())
        self._form.setRowVisible(self.map, self.map.count() > 1)
        for kind in (self.lines, self.circles):
            self._form.setRowVisible(kind, self.map.currentIndex() > 0)
        self.changed.emit()

    def content(self, time: dict[str, Any], people: str | None) -> dict[str, Any]:
        """Its keys of a profile. `time` is the head's, and `people` the column that tells trials apart."""
        content: dict[str, Any] = {"objects": [objects.content(time) for objects in self.objects]}
        kinds = [objects.kind for objects in self.objects]
        if self.goal.isChecked():
            content["goal"] = "end"
        if self.crowd.isChecked():
            if people is None:
                raise ModvrError("choose the column that tells the crowd's people apart, under “trial”")
            content["others"] = "person"
            content["clip_s"] = self.clip.value() or None
            content["labels"] = FOLDER_AS_TASK if self.folder_is_task.isChecked() else None
        if self.map.value:
            kinds += [self.lines, self.circles]
            content["obstacle_map"] = {
                "file": self.map.value,
                "lines": self.lines.name,
                "circles": self.circles.name,
            }
        described: dict[str, dict[str, Any]] = {}
        for kind in kinds:
            if described.setdefault(kind.name, kind.content) != kind.content:
                raise ModvrError(f"the kind {kind.name} is described in two ways; make them agree")
        return content | {"kinds": list(described.values())}
