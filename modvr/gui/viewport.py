"""The widget that shows the painter's picture, and turns the mouse into camera moves."""

import time
from collections import deque
from statistics import median
from typing import cast

import numpy as np
from PyQt6.QtCore import QPointF, Qt, pyqtSignal
from PyQt6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PyQt6.QtWidgets import QWidget

from modvr.core.arrays import Floats
from modvr.replay.session import Session
from modvr.replay.view import ELEVATION_RANGE_DEG, ZOOM_RANGE, Camera
from modvr.scene.arrangement import Box
from modvr.scene.cameras import is_turned, orbit_of
from modvr.scene.painter import Painter, arrangement_for

DEGREES_A_PIXEL = 0.35
ZOOM_A_NOTCH, NOTCH = 1.15, 120
SLOW_FRAME_S, FRAMES_JUDGED = 0.028, 15


class Viewport(QWidget):
    turned = pyqtSignal(bool)
    """Whether the room now lies with its x axis up the screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._painter = session, Painter()
        self._image: QImage | None = None
        self._turned = False
        self._dragged_from: QPointF | None = None
        self._smooth_frames_s: deque[float] = deque(maxlen=FRAMES_JUDGED)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(360, 280)
        self.setAccessibleName("Room")
        for signal in (session.clock.moved, session.clock.changed, session.view_changed):
            signal.connect(self._redraw)

    def release(self) -> None:
        self.setUpdatesEnabled(False)
        self._painter.close()

    def _redraw(self) -> None:
        self._image = None
        self.update()

    @property
    def _pixels(self) -> tuple[int, int]:
        size = self.size() * self.devicePixelRatioF()
        return size.width(), size.height()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._smooth_frames_s.clear()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self._image is None or (self._image.width(), self._image.height()) != self._pixels:
            self._image = self._draw()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)

    def _draw(self) -> QImage:
        """Where anti-aliasing is too slow for fluent motion, it is kept for still pictures."""
        session, began = self._session, time.perf_counter()
        slow = len(self._smooth_frames_s) == FRAMES_JUDGED and median(self._smooth_frames_s) > SLOW_FRAME_S
        smooth = not (slow and (session.clock.playing or self._dragged_from is not None))
        self._picture = self._painter.paint(
            session.replay, session.frame, session.view, self._pixels, smooth=smooth
        )
        if smooth:
            self._smooth_frames_s.append(time.perf_counter() - began)
        if self._turned != (turned := is_turned(session.trial.room, self._pane_at(QPointF())[0].aspect)):
            self._turned = turned
            self.turned.emit(turned)
        image = QImage(cast(bytes, self._picture.data), *self._pixels, QImage.Format.Format_RGBX8888)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image

    def _pane_at(self, place: QPointF) -> tuple[Box, Floats]:
        """The nearest pane, and the place in it from -1 to 1 rightwards and upwards."""
        panes = arrangement_for(self._session.replay, self._session.view, self._pixels).panes.values()
        pixel = np.array([place.x(), place.y()]) * self.devicePixelRatioF()
        places = [(box, (2 * (pixel - (box.x, box.y)) / box.size - 1) * [1, -1]) for box in panes]
        return min(places, key=lambda found: np.abs(found[1]).max())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self._dragged_from = event.position() if event else None

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._dragged_from = None
        self._redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self._session.set_camera(self._session.view.camera)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        view = self._session.view
        if event is None or self._dragged_from is None or view.camera not in (Camera.OVERVIEW, Camera.TOP):
            return
        box, _ = self._pane_at(self._dragged_from)
        moved, self._dragged_from = event.position() - self._dragged_from, event.position()
        plain_drag = (
            event.buttons() == Qt.MouseButton.LeftButton
            and event.modifiers() == Qt.KeyboardModifier.NoModifier
        )
        if plain_drag and view.camera is Camera.OVERVIEW:
            bearing, elevation = orbit_of(view, self._session.trial.room, box.aspect)
            elevation = float(np.clip(elevation + moved.y() * DEGREES_A_PIXEL, *ELEVATION_RANGE_DEG))
            self._session.set_view(orbit=((bearing - moved.x() * DEGREES_A_PIXEL) % 360, elevation))
        else:
            shift = np.array([moved.x(), -moved.y()]) * 2 * self.devicePixelRatioF() / box.size
            self._look(view.zoom, view.centre - shift / view.zoom)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Zoom about the pointer, or about the walker where the camera goes with one."""
        if event is None:
            return
        view = self._session.view
        zoom = float(np.clip(view.zoom * ZOOM_A_NOTCH ** (event.angleDelta().y() / NOTCH), *ZOOM_RANGE))
        pointer = self._pane_at(event.position())[1] * (view.camera in (Camera.OVERVIEW, Camera.TOP))
        self._look(zoom, view.centre + pointer * (1 / view.zoom - 1 / zoom))

    def _look(self, zoom: float, centre: Floats) -> None:
        self._session.set_view(zoom=zoom, centre=tuple(centre.clip(-1, 1).tolist()))
