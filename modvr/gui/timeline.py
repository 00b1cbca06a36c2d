"""The scrubber: a lane for each walker, with a mark at each contact and wherever cleaning found a fault."""

import html
from collections.abc import Iterator, Sequence

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PyQt6.QtWidgets import QSizePolicy, QToolTip, QWidget

from modvr.analysis.gaze.analysis import GazeAnalysis
from modvr.core.arrays import Ints
from modvr.core.findings import Finding, FindingKind
from modvr.core.kinds import Shape
from modvr.core.memo import Memo
from modvr.core.series import mask_of, runs_of
from modvr.gui.turns import with_right_of_way
from modvr.render.captions import title
from modvr.replay.colours import palette_for
from modvr.replay.palette import rgb
from modvr.replay.session import Session
from modvr.replay.walkers import LiveAgent, Person

LANE_PX = 17
MARK_PX = 4.5
END_PX = 12
STRIP_PX = 10

STRIP_POINTS = 2400
FAULT_PX = 3
LEAST_MOVE_PX = 1
HELP = (
    "Click or drag to seek. Each contact has a mark in its object's colour. Ticks are edits.\n"
    "Yellow marks are faults in the recording; point at one to read what was done.\n"
    "The gaze strip has the colours of the Gaze panel.\n"
    "“Agree” is green while the person fixates the object that the model attends to, and grey for another."
)


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._resume = False
        self._playhead_x = 0.0
        self._seen: Ints | None = None
        self._agreement: Ints | None = None
        self._analysis: GazeAnalysis | None = None
        self._memo = Memo()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(150)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Timeline")
        self.setToolTip(HELP)
        session.clock.moved.connect(self._follow)
        session.view_changed.connect(self._redraw)
        session.replay_changed.connect(self._fit)
        self._fit()

    def show_gaze(self, analysis: GazeAnalysis | None) -> None:
        """A strip of what was looked at: fine enough to be scaled down to any width."""
        self._seen = analysis.strip(STRIP_POINTS) if analysis else None
        self._analysis = analysis
        self._forget_lanes()

    def show_agreement(self, agreement: Ints | None) -> None:
        self._agreement = agreement
        self._forget_lanes()

    def _forget_lanes(self) -> None:
        self._memo = Memo()
        self.update()

    def _strips(self) -> dict[str, str]:
        """The lanes above the walkers'. One for agreement is kept for an agent that is still being fitted."""
        trial = self._session.trial
        lanes = {"gaze": "Gaze"} if trial.track.gaze else {}
        return lanes | (
            {"agreement": "Agree"} if lanes and trial.room.has_goal and len(trial.room.objects) else {}
        )

    def _lanes(self) -> dict[str, str]:
        replay = self._session.replay
        plain = {role: role.title() for role in ("person", "agent") if not replay.scenario.guests}
        names = {role: plain.get(role) or title(role, replay)[:14] for role in replay.walkers}
        return self._strips() | names

    def _lane_heights(self) -> dict[str, float]:
        lanes = self._lanes()
        return {
            name: self.height() / 2 + LANE_PX * (i - (len(lanes) - 1) / 2) for i, name in enumerate(lanes)
        }

    def fault_marks(self) -> list[tuple[QRectF, Finding]]:
        """Where each fault in a person's recording is marked. Marks that would overlap are joined."""
        replay = self._session.replay
        heights = self._lane_heights()
        key = (tuple(replay.walkers.values()), self.size(), self._left, self._session.clock.duration_s)

        def marks() -> Iterator[tuple[QRectF, Finding]]:
            people = (walker for walker in replay.walkers.values() if isinstance(walker, Person))
            for person, finding in ((one, found) for one in people for found in one.trial.findings):
                of_gaze = finding.kind is FindingKind.GAZE_PLACEHOLDER and person.role == "person"
                y = heights["gaze" if of_gaze and "gaze" in heights else person.role]
                spans = np.interp(np.reshape(finding.spans_s, (-1, 2)), (0, key[-1]), self._span)
                pixels = mask_of(spans.round().astype(np.int64) + np.array([-1, 1]), self.width())
                for first, last in runs_of(pixels).tolist():
                    yield QRectF(first, y - LANE_PX / 2 + 2, last + 1 - first, LANE_PX - 4), finding

        return self._memo("faults", key, lambda: list(marks()))

    def event(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent):
            place = QPointF(event.pos())
            near = (
                found
                for mark, found in self.fault_marks()
                if mark.adjusted(-FAULT_PX, 0, FAULT_PX, 0).contains(place)
            )
            if sentences := [html.escape(f"The recording {finding}.") for finding in dict.fromkeys(near)]:
                QToolTip.showText(event.globalPos(), f"<p>{'<br>'.join(sentences)}</p>", self)
                return True
        return super().event(event)

    def _fit(self) -> None:
        self._left = (
            max(map(self.fontMetrics().horizontalAdvance, ["Person", *self._lanes().values()])) + 2 * END_PX
        )
        self.setFixedHeight(max(3, len(self._session.replay.cast) + len(self._strips())) * LANE_PX + 2)

    def _follow(self) -> None:
        """While it plays, it is drawn again only once the playhead has moved visibly."""
        clock = self._session.clock
        if not clock.playing or abs(self.x_of(clock.t) - self._playhead_x) >= LEAST_MOVE_PX:
            self.update()

    def _redraw(self) -> None:
        self.update()

    @property
    def _span(self) -> tuple[float, float]:
        return self._left, self.width() - END_PX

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

    @with_right_of_way()
    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The lanes are drawn seldom, empty and full. The playhead parts the one picture from the other."""
        replay = self._session.replay
        palette = palette_for(replay, self._session.view)
        now = self.x_of(self._session.frame.t)
        self._playhead_x = now
        ratio = self.devicePixelRatioF()
        contacts = [walker.contacts.times.tobytes() for walker in replay.walkers.values()]
        key = (replay, palette, self.size(), ratio, self._span, self._session.clock.duration_s, contacts)
        empty, full = self._memo(
            "lanes", key, lambda: [self._lanes_picture(filled=filled) for filled in (False, True)]
        )
        with QPainter(self) as painter:
            painter.setClipRect(QRectF(0, 0, round(now), self.height()))
            painter.drawPixmap(0, 0, full)
            painter.setClipRect(QRectF(round(now), 0, self.width(), self.height()))
            painter.drawPixmap(0, 0, empty)
            painter.setClipping(False)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(palette.text), 2.5, cap=Qt.PenCapStyle.RoundCap))
            painter.drawLine(QPointF(now, 3), QPointF(now, self.height() - 3))

    def _lanes_picture(self, *, filled: bool) -> QPixmap:
        replay = self._session.replay
        left, right = self._span
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def stroke(colour: str, width: float, start: QPointF, end: QPointF) -> None:
                painter.setPen(QPen(QColor(colour), width, cap=Qt.PenCapStyle.RoundCap))
                painter.drawLine(start, end)

            lanes = self._lanes()
            palette = palette_for(self._session.replay, self._session.view)
            heights = self._lane_heights()
            for name, y in heights.items():
                painter.setPen(
                    QColor(palette.ink(palette.walker(name)) if name in replay.walkers else palette.muted)
                )
                painter.drawText(
                    QRectF(END_PX / 2, y - 10, left, 20), Qt.AlignmentFlag.AlignVCenter, lanes[name]
                )

            def strip(lane: str, colours: Sequence[str], values: Ints | None) -> None:
                if values is not None and lane in heights:
                    pixels = np.array([rgb(colour) for colour in colours], dtype=np.uint8)[values].tobytes()
                    width = self.x_of(replay.trial.track.duration_s) - left
                    place = QRectF(left, heights[lane] - STRIP_PX / 2, width, STRIP_PX)
                    painter.drawImage(place, QImage(pixels, STRIP_POINTS, 1, QImage.Format.Format_RGB888))

            if analysis := self._analysis:
                strip(
                    "gaze",
                    palette.gaze_colours(analysis.things.classes, analysis.trial.room.kinds),
                    self._seen,
                )
            strip("agreement", palette.agreement_colours, self._agreement)
            for role, walker in replay.walkers.items():
                y = heights[role]
                start, end = map(self.x_of, walker.span)
                stroke(palette.raised, 1, QPointF(left, y), QPointF(right, y))
                bar = palette.ink(palette.walker(role)) if filled else palette.raised
                stroke(bar, 5, QPointF(start, y), QPointF(end, y))
                for x in (
                    {round(self.x_of(edit.t)) for edit in walker.log[1:]}
                    if isinstance(walker, LiveAgent)
                    else ()
                ):
                    stroke(palette.notice, 1.5, QPointF(x, y - 7), QPointF(x, y + 7))

            for mark, _ in self.fault_marks():
                painter.fillRect(mark, QColor(palette.panel))
                painter.setPen(QPen(QColor(palette.notice), 1))
                painter.setBrush(QBrush(QColor(palette.notice), Qt.BrushStyle.BDiagPattern))
                painter.drawRect(mark)
            for role, walker in replay.walkers.items():
                y = heights[role]
                painter.setPen(QPen(QColor(palette.panel), 1.5))
                for t, kind in zip(*walker.contacts, strict=True):
                    if np.isfinite(t):
                        painter.setBrush(QColor(palette.shown(kind.colour)).lighter(115))
                        mark = QRectF(self.x_of(t) - MARK_PX, y - MARK_PX, 2 * MARK_PX, 2 * MARK_PX)
                        draw = painter.drawRect if kind.shape is Shape.BOX else painter.drawEllipse
                        draw(mark.adjusted(-1, -1, 1, 1))
        return picture
