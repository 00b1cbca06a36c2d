"""The decision at the clock's time."""

import numpy as np
from PyQt6.QtCore import QSize
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QCheckBox, QVBoxLayout, QWidget
lazy import pandas as pd

from modvr.core.arrays import Pixels
from modvr.gui.panels.surfaces import whose_choice
from modvr.gui.save_menu import SaveMenu, Table
from modvr.gui.widgets import image_of, lettering_scale, row_of
from modvr.render.cameras import bearing_in_picture
from modvr.render.captions import title
from modvr.render.decision_chart import draw_decision
from modvr.replay.colours import palette_for
from modvr.replay.decision import Decision
from modvr.replay.session import Session
from modvr.replay.view import Layer

KEPT_SIZE = (1000, 1200)
KEPT_SCALE = 3.2


class DecisionChart(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawn: Decision | None = None
        self.setMinimumSize(260, 250)
        self.setAccessibleName("Decision")
        self.setToolTip(
            "Each petal is an action, and its area is the action's softmax probability (Eq. 5).\n"
            "A module's share is its value for the chosen action less its mean over all actions,\n"
            "as a part of them all. Hover over an object in the room for its own share.\n"
            "The walker's gait is all but its modules: its effort, its turning and its last steps."
        )
        session.clock.moved.connect(self._follow)
        session.view_changed.connect(self._redraw)

    def sizeHint(self) -> QSize:
        return QSize(290, 380)

    @property
    def decision(self) -> Decision | None:
        return self._session.replay.decision(self._session.frame, self._session.view.surfaces.deciding)

    def pixels(self, size: tuple[int, int], scale: float) -> Pixels:
        replay = self._session.replay
        view = self._session.view
        palette = palette_for(replay, view)
        bearing = bearing_in_picture(replay, view)
        return draw_decision(
            self.decision, title("agent", replay), size, scale, bearing, palette, palette.panel
        )

    def _redraw(self) -> None:
        self.update()

    def _follow(self) -> None:
        if self.isVisible() and self.decision is not self._drawn:
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        size = self.size() * self.devicePixelRatioF()
        self._drawn = self.decision
        pixels = self.pixels((size.width(), size.height()), lettering_scale(self))
        with QPainter(self) as painter:
            painter.drawImage(0, 0, image_of(pixels, self.devicePixelRatioF(), opaque=True))


class DecisionPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chart = DecisionChart(session)
        self.whose = whose_choice(session, "deciding")
        self.in_room = QCheckBox("Show on the floor")
        self.in_room.setToolTip("Draw the rose in the room, with the waypoints in view (D).")
        self.keep = SaveMenu(
            session, "decision", self._table, picture=lambda: self.chart.pixels(KEPT_SIZE, KEPT_SCALE)
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 0, 10, 4)
        column.addLayout(row_of(self.whose, self.in_room))
        column.addWidget(self.chart, 1)
        self.in_room.clicked.connect(lambda: session.set_view(layers=session.view.layers ^ {Layer.DECISION}))
        session.view_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.whose.show_value(self._session.view.surfaces.deciding)
        self.in_room.setChecked(Layer.DECISION in self._session.view.layers)

    def _table(self) -> Table | None:
        decision = self.chart.decision
        return (lambda: _tabled(decision)) if decision else None


def _tabled(decision: Decision) -> pd.DataFrame:

    return pd.DataFrame(
        {
            "bearing_deg": np.degrees(decision.bearings).round(6) % 360,
            "probability": decision.probabilities,
            "chosen": np.arange(len(decision.bearings)) == decision.chosen,
            **{f"value_{name}": values for name, values in decision.values.items()},
        }
    )
