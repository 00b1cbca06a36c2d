"""The host that draws the room straight into the window, in pyvistaqt's OpenGL widget."""

import os
from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from modvr.core.errors import ModvrError
from modvr.gui.hosts import Host
from modvr.gui.widgets import image_of
from modvr.render.painter import Composition, Painter

os.environ["QT_API"] = "pyqt6"  # or pyvistaqt might load another binding of Qt that is installed
# VTK's own shader would blend a pixel's samples more slowly, and to other colours than an export has.
os.environ.setdefault("VTK_FORCE_MSAA", "0")

from pyvistaqt import QtInteractor


class WidgetHost(Host):
    """Making one raises `ModvrError` if Qt cannot give it an OpenGL context."""

    slow_frame_s = 0.014

    def __init__(self, compose: Callable[[], Composition | None]) -> None:
        super().__init__(compose)
        try:
            self.interactor: Any = _Interactor(self)
            if self.interactor.grabFramebuffer().isNull():  # type: ignore[no-untyped-call]
                raise ModvrError("Qt has no OpenGL 3.2 context for it")
        except Exception:
            self.deleteLater()  # which closes the plotter too
            raise
        self.painter = Painter(self.interactor)
        self.interactor.host = self
        self._strips = _Strips(self, compose)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.interactor.resize(self.size())
        self._strips.resize(self.size())

    def redraw(self, *, moving: bool) -> None:
        super().redraw(moving=moving)
        self.interactor.update()


class _Interactor(QtInteractor):
    """It only draws: its own keys, gestures and loading of dropped files are turned off."""

    host: Host | None = None

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, off_screen=False, auto_update=False, multi_samples=0, lighting="none")
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def paintGL(self) -> None:
        draw: Callable[[], None] = super().paintGL
        if self.host is None:
            draw()
            return
        with self.host.drawing() as composition:
            self.host.painter.set_out(composition)
            draw()


class _Strips(QWidget):
    """The lettering, over the OpenGL widget. It is clear everywhere else."""

    def __init__(self, parent: QWidget, compose: Callable[[], Composition | None]) -> None:
        super().__init__(parent)
        self._compose = compose

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if composition := self._compose():
            with QPainter(self) as painter:
                painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
                for box, strip in composition.strips.items():
                    painter.drawImage(box.x, box.y, image_of(strip, opaque=True))
