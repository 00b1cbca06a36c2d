"""The bar of tools. Where their names do not all fit, the plainest icons stand alone first."""

from collections.abc import Mapping

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QToolBar, QToolButton

from modvr.replay.view import Camera, Layout

FILES = ("open-folder", "export")
LAYOUTS = tuple(Layout)
WALKER = ("walker",)
CAMERAS = (*Camera, "reset")
TALK = ("bookmark", "present")
LOSING_NAMES = ((), CAMERAS, FILES, TALK, WALKER, LAYOUTS)


class ToolBar(QToolBar):
    def __init__(self, commands: Mapping[str, QAction]) -> None:
        super().__init__("Tools")
        self._commands = commands
        self.setObjectName("tools")
        self.setMovable(False)
        self.setIconSize(QSize(18, 18))
        for group in (FILES, LAYOUTS, WALKER, CAMERAS, TALK):
            if self.actions():
                self.addSeparator()
            self.addActions(commands[name] for name in group)

    def fit_into(self, width: int) -> None:
        layout = self.layout()
        assert layout
        for group in LOSING_NAMES:
            self._show_as(group, Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in LOSING_NAMES:
            self._show_as(group, Qt.ToolButtonStyle.ToolButtonIconOnly)
            layout.invalidate()
            if self.sizeHint().width() <= width:
                break
        layout.activate()  # now, or the last tools would be missing for a frame

    def _show_as(self, names: tuple[str, ...], style: Qt.ToolButtonStyle) -> None:
        for name in names:
            if isinstance(button := self.widgetForAction(self._commands[name]), QToolButton):
                button.setToolButtonStyle(style)
