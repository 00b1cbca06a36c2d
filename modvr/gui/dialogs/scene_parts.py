"""Saying what the parts of a scene are, so that they become a fit's objects, walls and goal."""

from pathlib import Path

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from modvr.core.errors import ModvrError
from modvr.core.kinds import RESERVED_NAMES, STUDY_KINDS, check_name
from modvr.core.scene import GOAL, WALL
from modvr.core.trial import Trial
from modvr.gui.dialogs.messages import complain
from modvr.gui.widgets import plain_label, row_of
from modvr.io.output import check_output
from modvr.io.room_format import RoomDocument
from modvr.io.scenes.assigning import with_parts

NO_KIND = "(none)"
NOTE = (
    "Gaze is counted on every part. One with a kind is also an object that the agent heeds: a kind that you "
    "type is furniture, which blocks and repels. This applies to every open trial in this scene."
)


class ScenePartsDialog(QDialog):
    chosen = pyqtSignal(dict)
    """With the kind of each part or group that has one, by its name."""

    def __init__(self, parent: QWidget, trial: Trial) -> None:
        super().__init__(parent)
        scene = trial.room.scene
        assert scene
        self._trial = trial
        self.setWindowTitle(f"The parts of {scene.path.name}")
        self.resize(480, 600)
        self.search = QLineEdit()
        self.search.setPlaceholderText("Select the parts whose names hold…")
        self.tree = QTreeWidget()
        self.tree.setHeaderLabels(["Part", "Kind"])
        self.tree.setColumnWidth(0, 290)
        self.tree.setUniformRowHeights(True)
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.items: dict[str, QTreeWidgetItem] = {}
        for lineage in scene.surfaces.parts:
            for depth, name in enumerate(lineage):
                if name not in self.items:
                    self.items[name] = QTreeWidgetItem(
                        self.items[lineage[depth - 1]] if depth else self.tree, [name]
                    )
        for name, role in zip(scene.names, scene.roles, strict=True):
            self.items[name].setText(1, role)
        self.tree.expandToDepth(1)

        self.kind = QComboBox()
        self.kind.setEditable(True)
        known = [kind.name for kind in (*trial.room.kinds, *STUDY_KINDS)]
        self.kind.addItems([*dict.fromkeys(known), WALL, GOAL, NO_KIND])
        self.give = QPushButton("Give to the selected parts")
        self.give.setDefault(True)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.save = QPushButton("Save as a room file…")
        self.buttons.addButton(self.save, QDialogButtonBox.ButtonRole.ActionRole)
        column = QVBoxLayout(self)
        for widget in (plain_label(NOTE, muted=True, wrap=True), self.search, self.tree):
            column.addWidget(widget)
        column.addLayout(row_of(self.kind, self.give))
        column.addWidget(self.buttons)

        self.search.textChanged.connect(self._select)
        self.give.clicked.connect(self._give)
        self.save.clicked.connect(self._save)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._parts()))

    def _parts(self) -> dict[str, str]:
        return {name: item.text(1) for name, item in self.items.items() if item.text(1)}

    def _select(self, text: str) -> None:
        for name, item in self.items.items():
            item.setSelected(bool(text) and text.casefold() in name.casefold())

    def _give(self) -> None:
        kind = self.kind.currentText().strip().casefold().replace(NO_KIND, "")
        try:
            if kind not in ("", WALL, GOAL):
                check_name(kind, "kind", RESERVED_NAMES)
        except ModvrError as error:
            complain(self, error)
            return
        for item in self.tree.selectedItems():
            item.setText(1, kind)

    def _save(self) -> None:
        dialog = QFileDialog(self, "Save the room", "room.json", "Rooms (*.json)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("json")
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            try:
                check_output(path, overwrite=True, inputs=self._trial.files[:1])
                part = with_parts(self._trial, self._parts()).part
                RoomDocument.checked(part.model_dump(exclude_unset=True)).write(path)
            except (ModvrError, OSError) as error:
                complain(self, error)
