"""A small picture of each route in a list of trials, drawn only when its row is."""

from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QModelIndex, QPointF, QSize, Qt
from PyQt6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF
from PyQt6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from modvr.core.trial import Trial
from modvr.render.cameras import usual_bearing
from modvr.replay.aim import camera_axes
from modvr.replay.palette import Palette
from modvr.replay.session import Session

LINES_HIGH = 1.9
MOST_POINTS = 150
MARGIN_PX = 3


class Thumbnails(QStyledItemDelegate):
    """For a column whose items hold their trials in the user's role."""

    def __init__(self, view: QWidget, session: Session) -> None:
        super().__init__(view)
        self._view = view
        self._session = session
        self.side = round(LINES_HIGH * view.fontMetrics().height())

    def initStyleOption(self, option: QStyleOptionViewItem | None, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        if option and isinstance(trial := index.data(Qt.ItemDataRole.UserRole), Trial):
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.decorationSize = QSize(self.side, self.side)
            option.icon = thumbnail(
                trial, self.side, self._view.devicePixelRatioF(), self._session.view.palette
            )


@lru_cache(maxsize=256)
def thumbnail(trial: Trial, side: int, ratio: float, palette: Palette) -> QIcon:
    """The route over the path, the same way up as in the top view. A dot marks its start."""
    turn = camera_axes(usual_bearing(trial), 90)[:2, :2].T * [1, -1]
    routes = [route[:: len(route) // MOST_POINTS + 1] @ turn for route in trial.track.routes]
    path = trial.room.waypoints @ turn
    places = np.vstack([*routes, path])
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    scale = (side - 2 * MARGIN_PX) / max(np.ptp(places, axis=0).max(), 1)
    picture = QPixmap(QSize(side, side) * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    ink = QColor(palette.ink(palette.walker("person")))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, lines in ((QColor(palette.disabled), [path]), (ink, routes)):
            painter.setPen(QPen(colour, 1.2))
            for line in lines:
                points = [QPointF(x, y) for x, y in ((line - middle) * scale + side / 2).tolist()]
                painter.drawPolyline(QPolygonF(points))
        painter.setBrush(ink)
        painter.drawEllipse(QPointF(*((routes[0][0] - middle) * scale + side / 2)), 1.4, 1.4)
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
