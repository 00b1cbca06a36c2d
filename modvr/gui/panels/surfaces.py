"""Each module's value surface and their sum in 3D, following the clock."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QSize, QTimer
from PyQt6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QVBoxLayout, QWidget
lazy import pandas as pd

from modvr.core.arrays import Pixels
from modvr.gui.save_menu import SaveMenu, Table
from modvr.gui.surface_gestures import enlarge_surface, turn_surfaces
from modvr.gui.turns import BETWEEN_TURNS_MS, with_right_of_way
from modvr.gui.viewport import Viewport
from modvr.gui.widgets import Choice, image_of, lettering_scale, row_of
from modvr.render.surface_panel import LETTERING, SurfacePainter, tiled_area
from modvr.replay.session import Session
from modvr.replay.values import SUM, Surfaces, module_title
from modvr.replay.view import Layer
from modvr.sim.modules import GOAL

FOLLOW_MS = 300
"""The time of a step. The walker moves only a few pixels in it here, and the room needs the rest."""
AFTER_THE_ROOM_MS = 30
"""After a change the room is drawn first, so that neither keeps the window waiting long."""
TURN_S = 0.01
"""Once the panel has drawn for this long, the window has a turn."""
NEEDS_A_PICTURE = (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange)
KEPT_SIZE = (1400, 1100)
KEPT_SCALE = 2.4
LAID = {Layer.VALUE: "map", Layer.RELIEF: "relief"}


def whose_choice(session: Session, field: str) -> Choice:
    choice = Choice(
        {"agent": "Agent", "person": "Person"}, "Whose place, remaining objects and waypoints are explained."
    )
    choice.chosen.connect(lambda whose: session.set_surfaces(**{field: whose}))
    return choice


class SurfaceView(QWidget):
    """Its next picture is drawn a surface at a time, so that the room plays on meanwhile."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__()
        self._session = session
        self._host = viewport.host
        self._painter = SurfacePainter(viewport.painter.canvas)
        self._image: QImage | None = None
        self._dragged_from = QPointF()
        self._steps: Iterator[Pixels | None] | None = None
        """What is left to do of the picture that is under way."""
        self._wanted_within_ms: int | None = None
        """How soon another is to begin; None if nothing has changed since the last began."""
        self._next_turn = QTimer(self)
        self._next_turn.setSingleShot(True)
        self._next_turn.timeout.connect(self._take_turn)
        self.setMinimumSize(260, 190)
        self.setAccessibleName("Value surfaces")
        self.setToolTip(
            "The value of stepping to each place, measured from the module's weakest point in the room.\n"
            "The colour bar gives the scale, which is fixed through a trial. A surface on another scale\n"
            "gives that beside its name. Contours are a fifth of the scale apart.\n"
            "Drag to turn the surfaces, and double-click one to enlarge it."
        )
        session.clock.moved.connect(lambda: self._redraw(FOLLOW_MS))
        session.view_changed.connect(self._redraw)
        session.replay_changed.connect(lambda: self._redraw(AFTER_THE_ROOM_MS))

    def sizeHint(self) -> QSize:
        return QSize(290, 280)

    @property
    def is_behind(self) -> bool:
        """Whether it has yet to show a change, other than a move of the clock."""
        is_wanted = self._wanted_within_ms not in (None, FOLLOW_MS)
        return self.isVisible() and (is_wanted or self._steps is not None)

    def pixels(self, size: tuple[int, int], scale: float) -> Pixels:
        """At once, for a picture that is to be kept."""
        session = self._session
        self._steps = None
        self._redraw()
        self._host.ready_painter()
        return self._painter.paint(session.replay, session.frame, session.view, size, scale).copy()

    def _redraw(self, within_ms: int = BETWEEN_TURNS_MS) -> None:
        """A picture that is under way is finished first, or a drag would never see one."""
        self._wanted_within_ms = min(within_ms, self._wanted_within_ms or within_ms)
        if not 0 <= self._next_turn.remainingTime() <= within_ms:
            self._next_turn.start(within_ms)

    @with_right_of_way()
    def _take_turn(self) -> None:
        if not self.isVisible():
            return
        if not self.updatesEnabled():
            self._next_turn.start(BETWEEN_TURNS_MS)
            return
        until = time.perf_counter() + TURN_S
        self._host.ready_painter()
        steps = self._steps or self._begin()
        self._steps = None  # a picture that fails is not taken up again
        while (pixels := next(steps)) is None:
            if time.perf_counter() > until:
                self._steps = steps
                self._next_turn.start(BETWEEN_TURNS_MS)
                return
        self._image = image_of(pixels, self.devicePixelRatioF(), opaque=True).copy()
        self.update()
        if self._wanted_within_ms:
            self._next_turn.start(self._wanted_within_ms)

    def _begin(self) -> Iterator[Pixels | None]:
        self._wanted_within_ms = None
        session = self._session
        size = self.size() * self.devicePixelRatioF()
        return self._painter.painting(
            session.replay, session.frame, session.view, (size.width(), size.height()), lettering_scale(self)
        )

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() in NEEDS_A_PICTURE:
            self._redraw()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self._image:
            with QPainter(self) as painter:
                painter.drawImage(0, 0, self._image)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self._dragged_from = event.position() if event else QPointF()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            moved = event.position() - self._dragged_from
            self._dragged_from = event.position()
            turn_surfaces(self._session, 2 * moved)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._dragged_from = place = event.position()
            scale = lettering_scale(self) / self.devicePixelRatioF()
            area = tiled_area((self.width(), self.height()), scale)
            enlarge_surface(self._session, area, LETTERING * scale, np.array([place.x(), place.y()]))


class SurfacesPanel(QWidget):
    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__()
        self._session = session
        self.view = SurfaceView(session, viewport)
        self.whose = whose_choice(session, "whose")
        self.sign = Choice(
            {True: "Valleys", False: "Hills"}, "How reward is drawn. The paper draws it as a valley."
        )
        self.in_room = Choice({}, "Lay a surface into the room, as a floor map or a relief.")
        self.scale = Choice(
            {True: "One scale", False: "Own scales"},
            "On one scale the surfaces' heights can be compared. On their own, a weak module's shape shows.",
        )
        self.goal = Choice(
            {False: "Sum without goal", True: "Sum with goal"},
            "The goal slopes across the whole floor, and in the sum it hides what the other modules do.",
        )
        self._offered: tuple[str, ...] = ()
        self.keep = SaveMenu(
            session, "value-surfaces", self._table, picture=partial(self.view.pixels, KEPT_SIZE, KEPT_SCALE)
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 0, 6, 4)
        column.setSpacing(2)
        column.addLayout(row_of(self.whose, self.sign, self.scale))
        column.addLayout(row_of(self.in_room, self.goal))
        column.addWidget(self.view, 1)
        self.scale.chosen.connect(lambda shared: session.set_surfaces(shared_scale=shared))
        self.goal.chosen.connect(lambda included: session.set_surfaces(with_goal=included))
        self.sign.chosen.connect(lambda valleys: session.set_surfaces(valleys=valleys))
        self.in_room.chosen.connect(self._lay)
        session.view_changed.connect(self._follow)
        session.replay_changed.connect(self._follow)
        self._follow()

    def _lay(self, choice: str) -> None:
        layer, _, name = choice.partition(" ")
        self._session.set_surfaces(in_room=name or self._session.view.surfaces.in_room)
        self._session.set_view(
            layers=self._session.view.layers - set(LAID) | ({Layer(layer)} if layer else set())
        )

    def _follow(self) -> None:
        view = self._session.view
        names = tuple(dict.fromkeys([*self._session.replay.surface_names, SUM, view.surfaces.in_room]))
        if names != self._offered:
            self._offered = names
            laid = {
                f"{layer} {name}": f"{module_title(name)} as {word}"
                for layer, word in LAID.items()
                for name in names
            }
            self.in_room.offer({"": "No overlay on the floor"} | laid)
        for choice in (self.whose, self.sign, self.in_room):
            choice.setEnabled(bool(self._session.replay.surface_names) or self._session.awaits_fit)
        self.whose.show_value(view.surfaces.whose)
        self.sign.show_value(view.surfaces.valleys)
        self.scale.show_value(view.surfaces.shared_scale)
        self.goal.show_value(view.surfaces.with_goal)
        self.goal.setVisible(GOAL.name in names)
        self.in_room.show_value(
            next((f"{one} {view.surfaces.in_room}" for one in reversed(LAID) if one in view.layers), "")
        )

    def _table(self) -> Table | None:
        surfaces = self._session.replay.surfaces(self._session.frame, self._session.view.surfaces.whose)
        return (lambda: _tabled(surfaces)) if surfaces else None


def _tabled(surfaces: Surfaces) -> pd.DataFrame:

    x, y = surfaces.places.reshape(-1, 2).T
    return pd.DataFrame(
        {"x": x, "y": y, **{name: values.ravel() for name, values in surfaces.values.items()}}
    )
