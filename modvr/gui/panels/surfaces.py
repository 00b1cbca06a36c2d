"""Each module's value surface and their sum, from above, following the clock."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PyQt6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from modvr.core import palette
from modvr.core.arrays import Floats
from modvr.core.room import Room
from modvr.gui.style import plain_label
from modvr.replay.session import Session
from modvr.replay.values import SUM
from modvr.replay.walkers import WalkerFrame
from modvr.sim.modules import MODULES

RELIEF = 3.0


class SurfaceMap(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._scale, self._room = name, 0.0, Room()
        self._walker: WalkerFrame | None = None
        self.image: QImage | None = None
        self.turned = False
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(130, 120)

    def sizeHint(self) -> QSize:
        return QSize(140, 140)

    def set_surface(self, room: Room, shares: Floats, scale: float) -> None:
        """Lit from the side, with reward as a hill."""
        rows, columns = shares.shape
        north, east = np.gradient(shares)
        light = 1 + np.tanh(RELIEF * (east - north)) * 0.3
        pixels = (palette.value_colours(shares) * light[..., None]).clip(0, 255).astype(np.uint8)
        self.image = QImage(pixels.tobytes(), columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()
        self._room, self._scale = room, scale

    def set_walker(self, walker: WalkerFrame | None) -> None:
        self._walker = walker
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        (width, depth), title = self._room.size, self.fontMetrics().height() + 2
        across, down = (depth, width) if self.turned else (width, depth)
        zoom = min(self.width() / across, (self.height() - title) / down)
        span = min(self.width(), max(across * zoom, self.fontMetrics().horizontalAdvance("Obstacle  ±00.0")))
        heading = QRectF((self.width() - span) / 2, 0, span, title)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.drawText(heading, Qt.AlignmentFlag.AlignLeft, self._name.title())
            painter.setPen(QColor(palette.MUTED))
            if self._walker:
                painter.drawText(heading, Qt.AlignmentFlag.AlignRight, f"±{self._scale:.1f}")
            to_screen = QTransform.fromTranslate(self.width() / 2, title + down * zoom / 2)
            painter.setTransform(
                to_screen.scale(zoom, -zoom)
                .rotate(90 * self.turned)
                .translate(-self._room.centre[0], -self._room.centre[1])
            )
            floor = QRectF(QPointF(*self._room.bounds[0]), QPointF(*self._room.bounds[1]))
            if self.image is None or self._walker is None:
                painter.fillRect(floor, QColor(palette.RAISED))
                return
            painter.drawImage(floor, self.image)
            painter.setPen(QPen(QColor(0, 0, 0, 80), 1.2 / zoom))
            painter.drawPolyline(QPolygonF(QPointF(*point) for point in self._room.waypoints))
            painter.setPen(QPen(QColor(palette.BACKGROUND), 1.2 / zoom))
            painter.setBrush(QColor(palette.WALKERS[self._walker.role]))
            painter.drawEllipse(QPointF(*self._walker.pose.head[:2]), 4 / zoom, 4 / zoom)


class SurfacesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: dict[str, Floats] | None = None
        self.maps = {name: SurfaceMap(name) for name in (*MODULES, SUM)}
        self.whose, self.note = QComboBox(), plain_label(muted=True)
        self.whose.addItems(["Agent", "Person"])
        self.whose.setToolTip("Whose remaining objects and waypoints the surfaces are for.")
        self.whose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(
            "The value of stepping to each place, measured from the module's weakest point in the room.\n"
            "The number is the value at full colour, and is fixed through a trial."
        )
        grid, row, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        for i, surface in enumerate(self.maps.values()):
            grid.addWidget(surface, i // 2, i % 2)
        row.addWidget(self.note, 1)
        row.addWidget(self.whose)
        column.setContentsMargins(10, 0, 10, 8)
        column.addLayout(row)
        column.addLayout(grid, 1)
        self.whose.currentIndexChanged.connect(self._follow)
        session.clock.moved.connect(self._follow)

    def turn(self, turned: bool) -> None:
        """Lie the same way up as the room in the main picture."""
        for surface in self.maps.values():
            surface.turned = turned
            surface.update()

    def _follow(self) -> None:
        values = self._session.replay.values
        walker = self._session.frame.walkers[self.whose.currentText().lower()] if values else None
        if values and walker and (surfaces := values.at(walker)) is not self._shown:
            self._shown = surfaces
            for name, surface in surfaces.items():
                self.maps[name].set_surface(
                    self._session.trial.room, values.shares(name, surface), values.scales[name]
                )
        self.note.setText(
            "Blue attracts, red repels"
            if values or not self._session.replay.training
            else "This model has none"
        )
        for one in self.maps.values():
            one.set_walker(walker)
