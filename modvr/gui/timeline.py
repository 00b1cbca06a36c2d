"""The scrubber: a lane for each walker, with a mark at each contact."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QSizePolicy, QWidget

from modvr.core import palette
from modvr.replay.session import Session

LANE_PX, MARK_PX, END_PX = 20, 5.0, 12


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._resume = session, False
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(150, 2 * LANE_PX + 6)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setToolTip("Click or drag to seek. Circles are targets collected, and squares obstacles hit.")
        session.clock.moved.connect(self._redraw)

    def _redraw(self) -> None:
        self.update()

    @property
    def _span(self) -> tuple[float, float]:
        return self.fontMetrics().horizontalAdvance("Person") + 2 * END_PX, self.width() - END_PX

    def x_of(self, t: float) -> float:
        return float(np.interp(t, (0, self._session.clock.duration_s), self._span))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self._resume = self._resume or self._session.clock.playing
        self._session.clock.set_playing(False)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            clock = self._session.clock
            clock.seek(float(np.interp(event.position().x(), self._span, (0, clock.duration_s))))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if self._resume:
            self._session.clock.set_playing(True)
        self._resume = False

    def paintEvent(self, event: QPaintEvent | None) -> None:
        replay, now = self._session.replay, self.x_of(self._session.frame.t)
        left, right = self._span
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def stroke(colour: str, width: float, start: QPointF, end: QPointF) -> None:
                painter.setPen(QPen(QColor(colour), width, cap=Qt.PenCapStyle.RoundCap))
                painter.drawLine(start, end)

            for lane, (role, walker) in enumerate(replay.walkers.items()):
                y = self.height() / 2 + LANE_PX * (lane - (len(replay.walkers) - 1) / 2)
                start, end = map(self.x_of, walker.span)
                stroke(palette.RAISED, 1, QPointF(left, y), QPointF(right, y))
                stroke(palette.RAISED, 5, QPointF(start, y), QPointF(end, y))
                if now > start:
                    stroke(palette.WALKERS[role], 5, QPointF(start, y), QPointF(min(now, end), y))
                painter.setPen(QColor(palette.WALKERS[role]))
                painter.drawText(
                    QRectF(END_PX / 2, y - 10, left, 20), Qt.AlignmentFlag.AlignVCenter, role.title()
                )
                painter.setPen(QPen(QColor(palette.PANEL), 1.5))
                for t, is_target in zip(walker.contact_times, replay.trial.room.is_target, strict=True):
                    if np.isfinite(t):
                        painter.setBrush(
                            QColor(palette.TARGET if is_target else palette.OBSTACLE).lighter(115)
                        )
                        mark = QRectF(self.x_of(t) - MARK_PX, y - MARK_PX, 2 * MARK_PX, 2 * MARK_PX)
                        (painter.drawEllipse if is_target else painter.drawRect)(mark.adjusted(-1, -1, 1, 1))
            stroke(palette.TEXT, 2.5, QPointF(now, 3), QPointF(now, self.height() - 3))
