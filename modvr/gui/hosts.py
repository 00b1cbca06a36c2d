"""The off-screen host of the room's picture, and what it has in common with the OpenGL widget."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import median

from PyQt6.QtCore import QRectF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent, QRegion, QResizeEvent
from PyQt6.QtWidgets import QWidget

from modvr.core.arrays import Pixels
from modvr.gui.turns import BETWEEN_TURNS_MS, LONG_TURN_S, with_right_of_way
from modvr.gui.widgets import image_of
from modvr.render.arrangement import Box
from modvr.render.painter import Composition, Painter

FRAMES_JUDGED = 15


def region_of(boxes: Iterable[Box], ratio: float) -> QRegion:
    """Boxes of the picture, in a widget that has so many pixels to a point."""
    region = QRegion()
    for box in boxes:
        region += QRectF(box.x / ratio, box.y / ratio, box.width / ratio, box.height / ratio).toAlignedRect()
    return region


class Host(QWidget):
    """It shows whatever `compose` gives it, or black for None. The mouse goes to the widget beneath it."""

    drawn = pyqtSignal()
    painter: Painter
    slow_frame_s: float
    """If smooth frames take longer than this to draw, anti-aliasing is kept for still pictures."""

    def __init__(self, compose: Callable[[], Composition | None]) -> None:
        super().__init__()
        self._compose = compose
        self._moving = False
        self._is_stale = True
        self._was_put_off = False
        self._composing_s = 0.0
        self._due = QTimer(self)
        self._due.setSingleShot(True)
        self._due.timeout.connect(self._show_if_due)
        self._smooth_frames_s: deque[float] = deque(maxlen=FRAMES_JUDGED)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def redraw(self, *, moving: bool) -> None:
        self._moving = moving
        self._is_stale = True
        if not self._due.isActive():
            self._due.start(0)

    @with_right_of_way()
    def _show_if_due(self) -> None:
        """A scene that took long to build, such as a new trial's, is drawn in a turn of its own."""
        if not (self._is_stale and self.isVisible() and self.updatesEnabled()):
            return
        began = time.perf_counter()
        self._compose()
        self._composing_s = time.perf_counter() - began
        self._was_put_off = self._composing_s > LONG_TURN_S and not self._was_put_off
        if self._was_put_off:
            self._due.start(BETWEEN_TURNS_MS)
        else:
            self._show_changes()

    def _show_changes(self) -> None:
        """Qt is given only the parts that have changed, which spares it copying the rest to the screen."""
        raise NotImplementedError

    def ready_painter(self) -> None:
        """Let a panel draw on the painter's canvas, though the room itself may never have been on show."""

    def release(self) -> None:
        self.setUpdatesEnabled(False)
        self.painter.close()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._smooth_frames_s.clear()

    @contextmanager
    def drawing(self) -> Iterator[Composition | None]:
        """Round the drawing of one frame."""
        began = time.perf_counter()
        taken = self._smooth_frames_s
        slow = len(taken) == FRAMES_JUDGED and median(taken) > self.slow_frame_s
        self.painter.canvas.smooth = not (slow and self._moving)
        yield self._compose()
        if self._moving and not slow:
            taken.append(self._composing_s + time.perf_counter() - began)
        self.drawn.emit()


class OffScreenHost(Host):
    """A plain widget, which shows the pixels that an export would have."""

    slow_frame_s = 0.015

    def __init__(self, compose: Callable[[], Composition | None]) -> None:
        super().__init__(compose)
        self.painter = Painter()
        self._pixels: Pixels | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._is_stale = True

    def _show_changes(self) -> None:
        self.repaint(self._draw())

    def _draw(self) -> QRegion:
        """Bring the pixels up to date, and return what has changed of the widget."""
        self._is_stale = False
        self._ratio = self.devicePixelRatioF()
        was_blank = self._pixels is None
        with self.drawing() as composition:
            self._pixels = self.painter.pixels(composition) if composition else None
        if self._pixels is None or was_blank:
            return QRegion(self.rect())
        return region_of(self.painter.picture.changed, self._ratio)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if event and (self._is_stale or self._ratio != self.devicePixelRatioF()):
            self.update(self._draw() - event.region())
        with QPainter(self) as painter:
            if self._pixels is None:
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
            else:
                painter.drawImage(0, 0, image_of(self._pixels, self._ratio, opaque=True))
