"""The scrubber: a lane for each walker, with a mark at each contact."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QSizePolicy, QWidget

from modvr.analysis.gaze import GazeAnalysis
from modvr.analysis.looking import Seen
from modvr.core import palette
from modvr.replay.session import Session

LANE_PX, MARK_PX, END_PX, STRIP_PX = 17, 4.5, 12, 10

STRIP_POINTS = 2400


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._resume = session, False
        self._strip: QImage | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumSize(150, 3 * LANE_PX + 2)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setToolTip(
            "Click or drag to seek. Circles are targets collected, and squares obstacles hit.\nThe "
            "gaze strip has the colours of the Gaze panel."
        )
        session.clock.moved.connect(self._redraw)

    def show_gaze(self, analysis: GazeAnalysis | None) -> None:
        """A strip of what was looked at: fine enough to be scaled down to any width."""
        self._strip = None
        if analysis and (track := analysis.trial.track).gaze:
            times = np.linspace(0, track.duration_s, STRIP_POINTS)
            seen = np.where(
                track.gaze.covers(times, None, track.gaze.gap_s),
                analysis.looks.seen[track.gaze.around(times)[0]],
                Seen.MISSING,
            )
            pixels = np.array([palette.rgb(colour) for colour in palette.SEEN], dtype=np.uint8)[seen]
            self._strip = QImage(pixels.tobytes(), STRIP_POINTS, 1, QImage.Format.Format_RGB888).copy()
        self.update()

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

            lanes = ["gaze"] * bool(replay.trial.track.gaze) + list(replay.walkers)
            heights = {
                name: self.height() / 2 + LANE_PX * (i - (len(lanes) - 1) / 2) for i, name in enumerate(lanes)
            }
            for name, y in heights.items():
                painter.setPen(QColor(palette.WALKERS.get(name, palette.MUTED)))
                painter.drawText(
                    QRectF(END_PX / 2, y - 10, left, 20), Qt.AlignmentFlag.AlignVCenter, name.title()
                )
            if self._strip and "gaze" in heights:
                end = self.x_of(replay.trial.track.duration_s)
                painter.drawImage(
                    QRectF(left, heights["gaze"] - STRIP_PX / 2, end - left, STRIP_PX), self._strip
                )
            for role, walker in replay.walkers.items():
                y = heights[role]
                start, end = map(self.x_of, walker.span)
                stroke(palette.RAISED, 1, QPointF(left, y), QPointF(right, y))
                stroke(palette.RAISED, 5, QPointF(start, y), QPointF(end, y))
                if now > start:
                    stroke(palette.WALKERS[role], 5, QPointF(start, y), QPointF(min(now, end), y))

                painter.setPen(QPen(QColor(palette.PANEL), 1.5))
                for t, is_target in zip(walker.contact_times, replay.trial.room.is_target, strict=True):
                    if np.isfinite(t):
                        painter.setBrush(
                            QColor(palette.TARGET if is_target else palette.OBSTACLE).lighter(115)
                        )
                        mark = QRectF(self.x_of(t) - MARK_PX, y - MARK_PX, 2 * MARK_PX, 2 * MARK_PX)
                        (painter.drawEllipse if is_target else painter.drawRect)(mark.adjusted(-1, -1, 1, 1))
            stroke(palette.TEXT, 2.5, QPointF(now, 3), QPointF(now, self.height() - 3))
