"""The host that draws the room straight into the window, in pyvistaqt's OpenGL widget."""

import os
from collections.abc import Callable
from typing import Any

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QOpenGLContext, QPainter, QPaintEvent, QRegion, QResizeEvent, QSurfaceFormat
from PyQt6.QtWidgets import QWidget

from modvr.core.arrays import Pixels
from modvr.core.errors import ModvrError
from modvr.gui.hosts import Host, region_of
from modvr.gui.widgets import image_of
from modvr.render.arrangement import Box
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
            _require_opengl(self.interactor.format())
            self.painter = Painter(self.interactor)
        except Exception:
            self.deleteLater()  # which closes the plotter too
            raise
        self.interactor.host = self
        self._strips = _Strips(self, compose)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.interactor.resize(self.size())
        self._strips.resize(self.size())

    def ready_painter(self) -> None:
        if not self.interactor.isValid():
            self.interactor.resizeGL(self.width(), self.height())
            self.interactor.grabFramebuffer()  # which is how Qt is asked to start a hidden widget's OpenGL

    def _show_changes(self) -> None:
        self._strips.update(self._strips.changed())
        self.interactor.update()


def _require_opengl(wanted: QSurfaceFormat) -> None:
    """It tries a context of its own. One that the widget made before its window's would never be shown."""
    context = QOpenGLContext()
    context.setFormat(wanted)
    if not context.create() or context.format().version() < (3, 2):
        raise ModvrError("Qt has no OpenGL 3.2 context for it")


class _Interactor(QtInteractor):
    """It only draws: its own keys, gestures and loading of dropped files are turned off."""

    host: Host | None = None

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, off_screen=False, auto_update=False, multi_samples=0, lighting="none")
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def initializeGL(self) -> None:
        """Qt makes a new context, with nothing drawn in it, when the widget moves to another window."""
        super().initializeGL()  # type: ignore[no-untyped-call]
        if self.host:
            self.host.painter.canvas.forget_frame()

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
        self._painted: dict[Box, Pixels] = {}

    def _wanted(self) -> dict[Box, Pixels]:
        composition = self._compose()
        return composition.strips if composition else {}

    def changed(self) -> QRegion:
        """Where the lettering is no longer as it was painted."""
        wanted = self._wanted()
        boxes = [box for box in self._painted | wanted if self._painted.get(box) is not wanted.get(box)]
        return region_of(boxes, self.devicePixelRatioF())

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if event:
            self.update(self.changed() - event.region())
        self._painted = self._wanted()
        with QPainter(self) as painter:
            painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
            for box, strip in self._painted.items():
                painter.drawImage(box.x, box.y, image_of(strip, opaque=True))
