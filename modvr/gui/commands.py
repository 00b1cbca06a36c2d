"""Every command, declared once with its menu, shortcut and icon."""

from collections.abc import Callable
from dataclasses import dataclass

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from modvr.gui.files import Files
from modvr.gui.help import show_about, show_guide
from modvr.gui.style import icon
from modvr.replay.session import Session
from modvr.replay.view import Camera, Layer, Layout

JUMP_S = 3


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    shortcut: str
    run: Callable[[], object]
    icon: str = ""
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] = lambda: True


Menus = dict[str, list[list[Command]]]
"""Each menu's groups of commands."""


def declare(window: QMainWindow, session: Session, files: Files) -> Menus:
    clock = session.clock

    def layout(choice: Layout, text: str, shortcut: str, picture: str) -> Command:
        return Command(
            choice,
            text,
            shortcut,
            lambda: session.set_view(layout=choice),
            picture,
            lambda: session.view.layout is choice,
        )

    def camera(choice: Camera, text: str, shortcut: str, picture: str) -> Command:
        return Command(
            choice,
            text,
            shortcut,
            lambda: session.set_camera(choice),
            picture,
            lambda: session.view.camera is choice,
        )

    def layer(choice: Layer, text: str, shortcut: str) -> Command:
        def toggle() -> None:
            session.set_view(layers=session.view.layers ^ {choice})

        return Command(choice, text, shortcut, toggle, checked=lambda: choice in session.view.layers)

    def can_export() -> bool:
        return not (session.awaits_fit or files.exporter.busy)

    return {
        "&File": [
            [
                Command("open-folder", "Open folder…", "Ctrl+O", files.choose_folder, "folder-open-outline"),
                Command("open-files", "Open trial files…", "Ctrl+Shift+O", files.choose_files),
                Command("import", "Import recording…", "Ctrl+I", files.choose_recording),
                Command("attach", "Attach a room to this trial…", "", files.attach_room),
                Command("open-samples", "Open the simulated samples", "", files.open_samples),
                Command(
                    "download",
                    "Download and open the real study…",
                    "",
                    files.download,
                    enabled=lambda: not files.downloader.busy,
                ),
            ],
            [
                Command(
                    "export",
                    "Export video…",
                    "Ctrl+E",
                    files.export,
                    "movie-open-outline",
                    enabled=can_export,
                )
            ],
            [Command("quit", "Quit", "Ctrl+Q", window.close)],
        ],
        "&Playback": [
            [
                Command("play", "Play or pause", "Space", clock.toggle, "play"),
                Command(
                    "loop", "Loop", "L", lambda: clock.set_loop(not clock.loop), "repeat", lambda: clock.loop
                ),
                Command("slower", "Slower", "[", lambda: clock.shift_speed(-1)),
                Command("faster", "Faster", "]", lambda: clock.shift_speed(+1)),
            ],
            [
                Command("back", "Step back", "Left", lambda: clock.step(-1), "step-backward"),
                Command("forward", "Step forward", "Right", lambda: clock.step(+1), "step-forward"),
                Command("jump-back", f"Back {JUMP_S} s", "Shift+Left", lambda: clock.seek(clock.t - JUMP_S)),
                Command(
                    "jump-forward", f"Forward {JUMP_S} s", "Shift+Right", lambda: clock.seek(clock.t + JUMP_S)
                ),
                Command("start", "Go to the start", "Home", lambda: clock.seek(0), "skip-backward"),
                Command("end", "Go to the end", "End", lambda: clock.seek(clock.duration_s)),
            ],
            [
                Command("previous", "Previous trial", "P", lambda: session.select_next(-1)),
                Command("next", "Next trial", "N", lambda: session.select_next(+1)),
            ],
        ],
        "&View": [
            [
                layout(Layout.SIDE_BY_SIDE, "Side by side", "S", "view-split-vertical"),
                layout(Layout.TOGETHER, "Together", "T", "account-multiple"),
                layout(Layout.PERSON, "Person", "H", "walk"),
                layout(Layout.AGENT, "Agent", "A", "robot-outline"),
            ],
            [
                camera(Camera.OVERVIEW, "Overview", "1", "cube-outline"),
                camera(Camera.TOP, "Top", "2", "floor-plan"),
                camera(Camera.FOLLOW, "Follow", "3", "video-outline"),
                camera(Camera.FIRST_PERSON, "First person", "4", "eye-outline"),
                Command(
                    "reset", "Reset camera", "R", lambda: session.set_camera(session.view.camera), "restore"
                ),
            ],
        ],
        "&Layers": [
            [
                layer(Layer.TRAIL, "Trail", ""),
                layer(Layer.GAZE, "Head and gaze rays", "G"),
                layer(Layer.SCAN_PATH, "Scan path of fixations", "F"),
                layer(Layer.HEAT_MAP, "Gaze heat map", "M"),
                layer(Layer.INSET, "First-person inset", "I"),
                layer(Layer.WAYPOINTS, "Waypoints", "W"),
                layer(Layer.VALUE, "Summed value on the floor", "V"),
                layer(Layer.CLOUD, "Cloud of softmax runs", "C"),
            ]
        ],
        "&Help": [
            [
                Command("guide", "Keys and symbols", "F1", lambda: show_guide(window)),
                Command("about", "About modvr", "", lambda: show_about(window)),
            ]
        ],
    }


class Commands(dict[str, QAction]):
    """The window's actions by name, in its menus."""

    def __init__(self, window: QMainWindow, menus: Menus) -> None:
        self._commands = [command for groups in menus.values() for group in groups for command in group]
        super().__init__({command.name: self._action(window, command) for command in self._commands})
        self.menus: dict[str, QMenu] = {}
        bar = window.menuBar()
        assert bar
        for title, groups in menus.items():
            bar.addMenu(menu := self.menus.setdefault(title, QMenu(title, window)))
            for group in groups:
                menu.addActions(self[command.name] for command in group)
                menu.addSeparator()
        self.refresh()

    def _action(self, window: QMainWindow, command: Command) -> QAction:
        action = QAction(command.text, window)
        action.setShortcut(QKeySequence(command.shortcut))
        action.setCheckable(command.checked is not None)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(command.text.rstrip("…") + f" ({keys})" * bool(keys))
        if command.icon:
            action.setIcon(icon(command.icon))
            action.setIconVisibleInMenu(False)
        action.triggered.connect(lambda: command.run())
        return action

    def refresh(self) -> None:
        for command in self._commands:
            self[command.name].setEnabled(command.enabled())
            self[command.name].setChecked(bool(command.checked and command.checked()))
