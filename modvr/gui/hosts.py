"""The off-screen host of the room's picture, and what it has in common with the OpenGL widget."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from modvr.gui.widgets import image_of
from modvr.render.painter import Composition, Painter

FRAMES_JUDGED = 15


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
        self._smooth_frames_s: deque[float] = deque(maxlen=FRAMES_JUDGED)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def redraw(self, *, moving: bool) -> None:
        self._moving = moving
        self.update()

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
            taken.append(time.perf_counter() - began)
        self.drawn.emit()


class OffScreenHost(Host):
    """A plain widget, which shows the pixels that an export would have."""

    slow_frame_s = 0.019

    def __init__(self, compose: Callable[[], Composition | None]) -> None:
        super().__init__(compose)
        self.painter = Painter()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with self.drawing() as composition:
            pixels = self.painter.pixels(composition) if composition else None
        with QPainter(self) as painter:
            if pixels is None:
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
            else:
                painter.drawImage(0, 0, image_of(pixels, self.devicePixelRatioF(), opaque=True))
