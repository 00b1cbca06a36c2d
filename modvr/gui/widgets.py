"""Small widgets that the panels share."""

import html
from collections.abc import Mapping
from typing import Any, cast

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QAction, QImage, QWheelEvent
from PyQt6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from modvr.core.arrays import Pixels

USUAL_LINE_PX = 15


def image_of(pixels: Pixels, ratio: float = 1.0, *, opaque: bool = False) -> QImage:
    """It shares the array's memory."""
    form = QImage.Format.Format_RGBX8888 if opaque else QImage.Format.Format_RGBA8888
    image = QImage(cast(bytes, pixels.data), pixels.shape[1], pixels.shape[0], form)
    image.setDevicePixelRatio(ratio)
    return image


def lettering_scale(widget: QWidget) -> float:
    """Screen pixels to a unit, for drawn text that is to match the widget's own."""
    return widget.devicePixelRatioF() * widget.fontMetrics().height() / USUAL_LINE_PX


def literal(text: str) -> str:
    """For a menu or a button, where & would mark a shortcut."""
    return text.replace("&", "&&")


def capitalised(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves the rest of a user's label alone."""
    return text[:1].upper() + text[1:]


def plain_tip(text: str) -> str:
    """A tooltip in which a user's text cannot become markup."""
    return f"<p style='white-space: pre'>{html.escape(text)}</p>"


def empty(layout: QLayout) -> None:
    """Delete a layout's widgets, so that it can be filled again."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def row_of(*widgets: QWidget, spacing: int = 6) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(spacing)
    for widget in widgets:
        row.addWidget(widget)
    return row


def button_for(action: QAction, *, under: bool = False) -> QToolButton:
    """Worded, and with `under` beneath its icon."""
    button = QToolButton()
    kinds = Qt.ToolButtonStyle
    button.setDefaultAction(action)
    button.setToolButtonStyle(kinds.ToolButtonTextUnderIcon if under else kinds.ToolButtonTextOnly)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setProperty("tone", "button")
    return button


class Choice(QComboBox):
    """One of some values, each shown by its title. `chosen` is for the user's choices alone."""

    chosen = pyqtSignal(object)

    def __init__(self, titles: Mapping[Any, str], tip: str) -> None:
        super().__init__()
        self._titles: list[tuple[Any, str]] = []
        self.offer(titles)
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 11)
        self.setMaxVisibleItems(20)
        self.activated.connect(lambda: self.chosen.emit(self.value))

    def offer(self, titles: Mapping[Any, str]) -> None:
        """An offer that is the same as the last changes nothing, not even what is chosen."""
        if list(titles.items()) != self._titles:
            self._titles = list(titles.items())
            self.clear()
            self.addItems(titles.values())

    @property
    def values(self) -> list[Any]:
        return [value for value, _ in self._titles]

    @property
    def value(self) -> Any:
        return self.values[self.currentIndex()]

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self.values.index(value))

    def showPopup(self) -> None:
        if view := self.view():
            view.setMinimumWidth(view.sizeHintForColumn(0) + 30)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """The wheel is left to scroll the panel."""
        if event:
            event.ignore()


def plain_label(text: str = "", *, muted: bool = False, wrap: bool = False) -> QLabel:
    """A label in which a user's text cannot become markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setProperty("tone", "muted" if muted else "")
    return label


def title_label(text: str) -> QLabel:
    label = plain_label(text)
    label.setProperty("tone", "title")
    label.setIndent(0)
    return label
