"""The room's picture in its host, with the mouse turned into camera moves and edits."""

import html

import numpy as np
from PyQt6.QtCore import QPointF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent
from PyQt6.QtWidgets import QToolTip, QWidget

from modvr.core.arrays import Floats
from modvr.core.errors import describe
from modvr.gui.editor import Editor, Tool
from modvr.gui.hosts import Host, OffScreenHost
from modvr.gui.probe import HostChoice, choose_host
from modvr.render import captions
from modvr.render.cameras import bearing_in_picture, framed, orbit_of
from modvr.render.painter import Composition
from modvr.render.picking import Pane
from modvr.replay.session import Session
from modvr.replay.view import ELEVATION_RANGE_DEG, ZOOM_RANGE, Camera

DEGREES_A_PIXEL = 0.35
ZOOM_A_NOTCH = 1.15
NOTCH = 120


class Viewport(QWidget):
    turned = pyqtSignal(float)
    """With the bearing that now runs up the picture."""

    def __init__(self, session: Session, editor: Editor | None = None) -> None:
        super().__init__()
        self._session = session
        self._editor = editor
        self._composition: Composition | None = None
        self._bearing: float | None = None
        self._dragged_from: QPointF | None = None
        self.blanked = False
        self.choice = choose_host()
        """Which host is in use, and why."""
        self.host = self._start_host()
        self.host.setParent(self)
        self.painter = self.host.painter
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(360, 280)
        self.setAccessibleName("Room")
        for signal in (session.clock.moved, session.clock.changed, session.view_changed):
            signal.connect(self.redraw)
        if editor:
            editor.changed.connect(self.redraw)

    def _start_host(self) -> Host:
        if self.choice.name == "widget":
            try:
                from modvr.gui.widget_host import WidgetHost  # the other host need not wait for pyvistaqt

                return WidgetHost(self._shown)
            except Exception as error:  # whatever stopped it, the room can still be shown
                self.choice = HostChoice("offscreen", f"the widget did not start: {describe(error)}")
        return OffScreenHost(self._shown)

    def release(self) -> None:
        self.host.release()

    def redraw(self) -> None:
        self._composition = None
        self.host.redraw(moving=self._session.clock.playing or self._dragged_from is not None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.host.resize(self.size())

    def _shown(self) -> Composition | None:
        if self._bearing is None:  # the timer fires once this first frame has been drawn
            QTimer.singleShot(0, self._session.first_drawn.emit)
        return None if self.blanked else self._composed()

    def _composed(self) -> Composition:
        session = self._session
        pixels = self.size() * self.devicePixelRatioF()
        size = (pixels.width(), pixels.height())
        if self._composition is None or self._composition.size != size:
            handles = bool(self._editor and self._editor.tool)
            self._composition = self.painter.compose(
                session.replay, session.frame, session.view, size, handles=handles
            )
            aspect = self._composition.panes[0].box.aspect
            if self._bearing != (bearing := bearing_in_picture(session.view, framed(session.trial), aspect)):
                self._bearing = bearing
                self.turned.emit(bearing)
        return self._composition

    def pane_at(self, place: QPointF) -> tuple[Pane, Floats]:
        """The nearest pane, and the place in the picture's pixels."""
        pixel = self._pixel(place)
        return self._composed().pane_at(pixel), pixel

    def _pixel(self, place: QPointF) -> Floats:
        return np.array([place.x(), place.y()]) * self.devicePixelRatioF()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            edits = _plain(event) and self._editor and self._editor.press(*self.pane_at(event.position()))
            self._dragged_from = None if edits else event.position()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._dragged_from = None
        if self._editor:
            self._editor.release()
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if self._editor and self._editor.tool:
            self.mousePressEvent(event)
        else:
            self._session.set_camera(self._session.view.camera)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        if event.buttons() == Qt.MouseButton.NoButton:
            self._hover(event)
        elif self._dragged_from is not None:
            self._steer(event, self._dragged_from)
        elif self._editor:
            self._editor.drag(self._pixel(event.position()))

    def _hover(self, event: QMouseEvent) -> None:
        pane, pixel = self.pane_at(event.position())
        tool = self._editor and self._editor.tool
        thing = pane.thing(pixel)
        shape = Qt.CursorShape
        if thing and thing.kind == "object":
            lines = captions.contribution(self._session.replay, self._session.frame, pane.walker, thing.index)
            text = "<br>".join(map(html.escape, lines))
            QToolTip.showText(
                event.globalPosition().toPoint(), f"<p style='white-space: pre'>{text}</p>", self
            )
        else:
            QToolTip.hideText()
        over = {Tool.MOVE: shape.OpenHandCursor, Tool.REMOVE: shape.PointingHandCursor}
        editing = tool and pane.walker.role == "agent" and (thing or tool not in over)
        self.setCursor(over.get(tool, shape.CrossCursor) if tool and editing else shape.ArrowCursor)

    def _steer(self, event: QMouseEvent, start: QPointF) -> None:
        view = self._session.view
        if view.camera not in (Camera.OVERVIEW, Camera.TOP):
            return
        box = self.pane_at(start)[0].box
        moved = event.position() - start
        self._dragged_from = event.position()
        if _plain(event) and view.camera is Camera.OVERVIEW:
            bearing, elevation = orbit_of(view, framed(self._session.trial), box.aspect)
            elevation = float(np.clip(elevation + moved.y() * DEGREES_A_PIXEL, *ELEVATION_RANGE_DEG))
            self._session.set_view(orbit=((bearing - moved.x() * DEGREES_A_PIXEL) % 360, elevation))
        else:
            shift = self._pixel(moved) * [2, -2] / box.size
            self._look(view.zoom, view.centre - shift / view.zoom)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Zoom about the pointer, or about the walker where the camera goes with one."""
        if event is None:
            return
        view = self._session.view
        pane, pixel = self.pane_at(event.position())
        zoom = float(np.clip(view.zoom * ZOOM_A_NOTCH ** (event.angleDelta().y() / NOTCH), *ZOOM_RANGE))
        pointer = pane.place(pixel) * (view.camera in (Camera.OVERVIEW, Camera.TOP))
        self._look(zoom, view.centre + pointer * (1 / view.zoom - 1 / zoom))

    def _look(self, zoom: float, centre: Floats) -> None:
        self._session.set_view(zoom=zoom, centre=tuple(centre.clip(-1, 1).tolist()))


def _plain(event: QMouseEvent) -> bool:
    return (
        event.buttons() == Qt.MouseButton.LeftButton and event.modifiers() == Qt.KeyboardModifier.NoModifier
    )
