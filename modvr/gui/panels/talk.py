"""The session's bookmarks, with their captions."""

from collections.abc import Mapping
from dataclasses import replace

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from modvr.core import limits
from modvr.gui.presenter import Presenter
from modvr.gui.widgets import button_for, plain_label, row_of
from modvr.replay.charts.catalogue import CHARTS, stands_still
from modvr.replay.scenario import Bookmark
from modvr.replay.session import Session
from modvr.replay.view import Layout


class TalkPanel(QWidget):
    def __init__(self, session: Session, presenter: Presenter, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._presenter = presenter
        self._typing = object()
        """Stands for the typing of one caption, which is undone as one."""
        self.list = QListWidget()
        self.caption = QLineEdit()
        self.plays = QCheckBox("Play from here")
        self.seconds = QDoubleSpinBox()
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumWidth(120)
        self.caption.setPlaceholderText("Caption")
        self.caption.setMaxLength(limits.CAPTION_LETTERS)
        self.plays.setToolTip("Whether the clock runs once this bookmark is shown.")
        self.seconds.setRange(0, 3600)
        self.seconds.setDecimals(1)
        self.seconds.setSuffix(" s")
        self.seconds.setSpecialValueText("auto")
        self.seconds.setKeyboardTracking(False)
        self.seconds.setToolTip("How long this bookmark lasts in an exported film.")
        self.hint = plain_label(
            "A bookmark keeps the trial, time, camera, layers and edits, or a result, with a caption.",
            muted=True,
            wrap=True,
        )
        self.tools = {
            "earlier": self._tool("↑", "Move it earlier"),
            "later": self._tool("↓", "Move it later"),
            "retake": self._tool("Retake", "Replace it with what is on show, and keep its caption"),
            "delete": self._tool("Delete", "Delete it"),
        }
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 8, 4, 6)
        column.addLayout(row_of(button_for(actions["bookmark"]), button_for(actions["present"]), spacing=3))
        column.addWidget(self.hint)
        column.addWidget(self.list, 1)
        column.addWidget(self.caption)
        column.addLayout(row_of(self.plays, self.seconds))
        column.addLayout(row_of(*self.tools.values(), spacing=0))
        column.addWidget(button_for(actions["deck"]))

        self.list.currentRowChanged.connect(self._choose)
        self.list.itemClicked.connect(lambda: self._choose(self.list.currentRow()))
        self.caption.textEdited.connect(self._recaption)
        self.caption.returnPressed.connect(self.caption.clearFocus)
        self.plays.clicked.connect(lambda playing: self._change(replace(self._current, playing=playing)))
        self.seconds.valueChanged.connect(
            lambda seconds: self._change(replace(self._current, film_s=seconds or None))
        )
        self.tools["earlier"].clicked.connect(lambda: self._move(-1))
        self.tools["later"].clicked.connect(lambda: self._move(+1))
        self.tools["retake"].clicked.connect(self._retake)
        self.tools["delete"].clicked.connect(lambda: self._change(None))
        session.work_changed.connect(self._follow)
        presenter.changed.connect(self._follow)
        self._listed: object = None
        self._follow()

    @staticmethod
    def _tool(text: str, tip: str) -> QToolButton:
        button = QToolButton()
        button.setText(text)
        button.setToolTip(tip)
        return button

    @property
    def _current(self) -> Bookmark:
        return self._session.bookmarks[self._presenter.index]

    def _choose(self, row: int) -> None:
        if row >= 0:
            self._presenter.show(row)

    def _change(self, new: Bookmark | None, gesture: object = None) -> None:
        marks = self._session.bookmarks
        index = self._presenter.index
        self._presenter.index = index if new else min(index, len(marks) - 2)
        self._session.set_bookmarks((*marks[:index], *filter(None, [new]), *marks[index + 1 :]), gesture)

    def _recaption(self, text: str) -> None:
        self._change(replace(self._current, view=replace(self._current.view, caption=text)), self._typing)
        self._session.set_view(caption=text)

    def _retake(self) -> None:
        self._session.set_view(caption=self._current.view.caption)
        self._change(replace(self._session.moment, film_s=self._current.film_s))

    def _move(self, places: int) -> None:
        marks = list(self._session.bookmarks)
        index = self._presenter.index
        self._presenter.index = min(max(index + places, 0), len(marks) - 1)
        marks.insert(self._presenter.index, marks.pop(index))
        self._session.set_bookmarks(tuple(marks))

    def _follow(self) -> None:
        marks = self._session.bookmarks
        index = self._presenter.index
        chosen = 0 <= index < len(marks)
        if index != self.list.currentRow():
            self._typing = object()
        with QSignalBlocker(self.list), QSignalBlocker(self.seconds):
            if marks is not self._listed:
                self._listed = marks
                self.list.clear()
                self.list.addItems(
                    f"{number}. {mark.view.caption or 'No caption'}\n{_subject_of(mark)}"
                    for number, mark in enumerate(marks, start=1)
                )
            self.list.setCurrentRow(index if chosen else -1)
            self.seconds.setValue((chosen and self._current.film_s) or 0)
        for control in (self.caption, self.plays, self.seconds, *self.tools.values()):
            control.setEnabled(chosen)
        self.plays.setEnabled(chosen and not stands_still(self._current.view))
        self.hint.setVisible(not marks)
        self.plays.setChecked(chosen and self._current.playing)
        if self.caption.text() != (caption := self._current.view.caption if chosen else ""):
            self.caption.setText(caption)


def _subject_of(mark: Bookmark) -> str:
    if mark.view.layout is Layout.RESULT:
        return CHARTS[mark.view.result.chart].title
    return f"{mark.scenario.trial.name}, {mark.t:.1f} s"
