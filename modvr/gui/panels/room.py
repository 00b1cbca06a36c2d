"""The tools that edit the agent's room."""

from collections.abc import Mapping

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QSpinBox, QVBoxLayout, QWidget

from modvr.gui.editor import Editor, Tool
from modvr.gui.widgets import button_for, plain_label, row_of


class RoomPanel(QWidget):
    def __init__(self, editor: Editor, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._editor, self.seed = editor, QSpinBox()
        self.seed.setRange(0, 999_999)
        self.seed.setPrefix("seed ")
        self.seed.setToolTip("The same seed always gives the same room.")
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 2, 10, 8)
        column.addWidget(
            plain_label(
                "The agent responds from where it stands. Before it sets off and after it arrives, a "
                "change holds from its start.",
                muted=True,
                wrap=True,
            )
        )
        column.addLayout(row_of(*(button_for(actions[tool], under=True) for tool in Tool), spacing=2))
        column.addLayout(row_of(button_for(actions["random"]), self.seed))
        for pair in (("undo", "redo"), ("again", "recorded")):
            column.addLayout(row_of(*(button_for(actions[name]) for name in pair)))
        self.seed.valueChanged.connect(lambda seed: setattr(editor, "seed", seed))
        editor.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.seed.setValue(self._editor.seed)
