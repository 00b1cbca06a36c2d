"""The tools that edit the agent's room."""

from collections.abc import Mapping, Sequence

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QGridLayout, QSizePolicy, QSpinBox, QVBoxLayout, QWidget

from modvr.gui.editor import Editor, Tool
from modvr.gui.widgets import button_for, empty, plain_label, row_of

TOOLS_A_ROW = 3


class RoomPanel(QWidget):
    def __init__(self, editor: Editor, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._editor = editor
        self._additions = QGridLayout()
        self._additions.setSpacing(2)
        self.seed = QSpinBox()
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
        tools = (Tool.MOVE, Tool.RESIZE, Tool.REMOVE)
        column.addLayout(row_of(*(button_for(actions[tool], under=True) for tool in tools), spacing=2))
        column.addWidget(plain_label("Add", muted=True))
        column.addLayout(self._additions)
        column.addSpacing(6)
        column.addLayout(row_of(button_for(actions["random"]), self.seed))
        for pair in (("undo", "redo"), ("again", "recorded")):
            column.addLayout(row_of(*(button_for(actions[name]) for name in pair)))
        self.seed.valueChanged.connect(lambda seed: setattr(editor, "seed", seed))
        editor.changed.connect(self._follow)
        self._follow()

    def offer_additions(self, actions: Sequence[QAction]) -> None:
        """Show a button for each thing that can be added to the room on show."""
        empty(self._additions)
        for index, action in enumerate(actions):
            button = button_for(action, under=True)
            # The buttons are equally wide, however long a kind's name is.
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._additions.addWidget(button, *divmod(index, TOOLS_A_ROW))

    def _follow(self) -> None:
        self.seed.setValue(self._editor.seed)
