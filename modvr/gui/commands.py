"""Commands as the actions of a window's menus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from modvr.gui.style import icon


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    shortcut: str
    """Several are parted by a semicolon and a space."""
    run: Callable[[], object]
    icon: str = ""
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] = lambda: True
    short: str = ""
    """For a button."""
    colour: str = ""
    """Of its icon. By default it is the text's."""


Groups = list[list[Command]]
"""The commands of one menu. A line is drawn between groups."""
Menus = dict[str, Groups]
"""Each menu's groups of commands. Those under no title are keys alone."""


class Commands(dict[str, QAction]):
    """The window's actions by name. Their keys work while the menus are hidden."""

    def __init__(self, window: QMainWindow, menus: Menus) -> None:
        self._commands = [command for groups in menus.values() for group in groups for command in group]
        super().__init__({command.name: self._action(window, command) for command in self._commands})
        window.addActions(self.values())
        self._window = window
        self._inserted: Sequence[Command] = ()
        self.menus = {title: QMenu(title, window) for title in menus}
        bar = window.menuBar()
        assert bar
        for title, menu in self.menus.items():
            if title:
                bar.addMenu(menu)
            for group in menus[title]:
                menu.addActions(self[command.name] for command in group)
                menu.addSeparator()

    def insert(self, commands: Sequence[Command], menu: str, before: str) -> None:
        """Add commands that depend on what is open, in place of the last such. They take only free keys."""
        for command in self._inserted:
            self._commands.remove(command)
            action = self.pop(command.name)
            self._window.removeAction(action)
            self.menus[menu].removeAction(action)
            action.deleteLater()
        self._inserted = commands
        for command in commands:
            taken = [keys for action in self.values() for keys in action.shortcuts()]
            free = QKeySequence(command.shortcut) not in taken
            action = self._action(self._window, command if free else replace(command, shortcut=""))
            self._commands.append(command)
            self[command.name] = action
            self._window.addAction(action)
            self.menus[menu].insertAction(self[before], action)
        self._recolour(commands)

    def _action(self, window: QMainWindow, command: Command) -> QAction:
        action = QAction(command.text, window)
        action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
        action.setCheckable(command.checked is not None)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        tip = command.text.rstrip("…")
        action.setToolTip(f"{tip} ({keys})" if keys else tip)
        action.setIconText(command.short)
        action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: command.run())
        action.triggered.connect(lambda: self.refresh())
        return action

    def recolour(self) -> None:
        self._recolour(self._commands)

    def _recolour(self, commands: Sequence[Command]) -> None:
        for command in commands:
            if command.icon:
                self[command.name].setIcon(icon(command.icon, command.colour))

    def refresh(self) -> None:
        for command in self._commands:
            self[command.name].setEnabled(command.enabled())
            self[command.name].setChecked(bool(command.checked and command.checked()))
