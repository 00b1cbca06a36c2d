"""Bookmarks, and showing them full screen."""

from collections.abc import Sequence
from dataclasses import replace

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QMainWindow, QWidget

from modvr.replay.session import Session


class Presenter(QObject):
    changed = pyqtSignal()

    def __init__(self, window: QMainWindow, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self.index = -1
        """The bookmark that was last shown or made."""
        self.furniture: Sequence[QWidget] = ()
        """What is put away for a talk."""
        self.presenting = self.blanked = False
        self._before: tuple[Qt.WindowState, dict[QWidget, bool]] = window.windowState(), {}
        session.study_changed.connect(self._forget)

    def add(self) -> None:
        """After the current one."""
        marks = list(self._session.bookmarks)
        self.index = min(self.index + 1, len(marks))
        marks.insert(self.index, self._session.moment)
        self._session.set_bookmarks(tuple(marks))
        self.changed.emit()

    def show(self, index: int) -> None:
        self.index = index
        self.blanked = False
        self._session.go_to(self._session.bookmarks[index])
        self.changed.emit()

    def step(self, places: int) -> None:
        """It stops at the ends, so that one click too many does no harm."""
        index = min(self.index, len(self._session.bookmarks)) + places
        if self.blanked:
            self.blank()
        elif 0 <= index < len(self._session.bookmarks):
            self.show(index)

    def blank(self) -> None:
        self.blanked = not self.blanked
        self.changed.emit()

    def toggle(self) -> None:
        window = self._window
        self.presenting = not self.presenting
        self.blanked = False
        if self.presenting:  # floating panels stay, as they may be on the presenter's own screen
            self._before = (
                window.windowState(),
                {part: not part.isHidden() for part in self.furniture if not part.isWindow()},
            )
        for part, was_visible in self._before[1].items():
            part.setVisible(was_visible and not self.presenting)
        window.setWindowState(
            self._before[0] | Qt.WindowState.WindowFullScreen if self.presenting else self._before[0]
        )
        self._session.set_view(look=replace(self._session.view.look, large=self.presenting))
        if self.presenting and self.index < 0 and self._session.bookmarks:
            self.show(0)
        self.changed.emit()

    def _forget(self) -> None:
        self.index = -1
