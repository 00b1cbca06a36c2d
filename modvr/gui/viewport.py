"""The room's picture in its host, with the mouse turned into camera moves and edits."""

import html
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QPointF, Qt, QTimer
from PyQt6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent
from PyQt6.QtWidgets import QToolTip, QWidget

from modvr.core.arrays import Floats
from modvr.core.errors import describe
from modvr.gui.editor import Editor, Tool
from modvr.gui.hosts import Host, OffScreenHost
from modvr.gui.probe import HostChoice, choose_host
from modvr.gui.surface_gestures import DEGREES_A_PIXEL, enlarge_surface, turn_surfaces
from modvr.render import captions
from modvr.render.arrangement import arrange
from modvr.render.cameras import orbit_of, panned, zoomed
from modvr.render.painter import Composition
from modvr.render.picking import Pane
from modvr.replay.session import Session
from modvr.replay.view import ELEVATION_RANGE_DEG, Camera, Layout, View

ZOOM_A_NOTCH = 1.15
NOTCH = 120


class Viewport(QWidget):
    def __init__(self, session: Session, editor: Editor | None = None) -> None:
        super().__init__()
        self._session = session
        self._editor = editor
        self._composition: Composition | None = None
        self._dragged_from: QPointF | None = None
        self.blanked = False
        self.choice = choose_host()
        """Which host is in use, and why."""
        self.host = self._start_host()
        self.host.setParent(self)
        self.host.drawn.connect(self._announce_first_frame, Qt.ConnectionType.SingleShotConnection)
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

    def _announce_first_frame(self) -> None:
        QTimer.singleShot(0, self._session.first_drawn.emit)  # which fires once it is on the screen

    def release(self) -> None:
        self.host.release()

    def redraw(self) -> None:
        self._composition = None
        self.host.redraw(moving=self._session.clock.playing or self._dragged_from is not None)

    def prepare(self) -> None:
        """Build the next picture's scenes, and leave their drawing for later."""
        if self.isVisible():
            self._composed()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.host.resize(self.size())

    @property
    def _editing(self) -> bool:
        return bool(self._editor and self._editor.tool)

    @property
    def _view(self) -> View:
        """With a tool in hand the whole floor is in reach, and no edit moves the camera."""
        view = self._session.view
        return replace(view, whole_floor=True) if self._editing else view

    @property
    def _shows_surfaces(self) -> bool:
        return self._session.view.layout is Layout.SURFACES

    def _shown(self) -> Composition | None:
        return None if self.blanked else self._composed()

    def _composed(self) -> Composition:
        session = self._session
        pixels = self.size() * self.devicePixelRatioF()
        size = (pixels.width(), pixels.height())
        if self._composition is None or self._composition.size != size:
            self._composition = self.painter.compose(
                session.replay, session.frame, self._view, size, handles=self._editing
            )
        return self._composition

    def pane_at(self, place: QPointF) -> tuple[Pane, Floats]:
        """The nearest pane, and the place in the picture's pixels."""
        pixel = self._pixel(place)
        return self._composed().pane_at(pixel), pixel

    def _pixel(self, place: QPointF) -> Floats:
        return np.array([place.x(), place.y()]) * self.devicePixelRatioF()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            editor = self._editor if _plain(event) and not self._shows_surfaces else None
            edits = editor and editor.press(*self.pane_at(event.position()))
            self._dragged_from = None if edits else event.position()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._dragged_from = None
        if self._editor:
            self._editor.release()
        self.redraw()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if event and self._shows_surfaces:
            places = arrange(self._session.replay, self._view, self._composed().size)
            (area,) = places.panes.values()
            enlarge_surface(self._session, area, places.scale, self._pixel(event.position()))
        elif self._editing:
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
        """Over a caption it gives the detail, and over an object what that adds to the choice."""
        pixel = self._pixel(event.position())
        details = [text for box, text in self._composed().details.items() if box.holds(*pixel)]
        if details or self._shows_surfaces:
            self._tell(event, "".join(f"<p>{html.escape(text)}</p>" for text in details))
            self.unsetCursor()
            return
        pane = self._composed().pane_at(pixel)
        tool = self._editor and self._editor.tool
        thing = pane.thing(pixel)
        shape = Qt.CursorShape
        if thing and thing.kind == "object":
            lines = captions.contribution(self._session.replay, self._session.frame, pane.walker, thing.index)
            self._tell(event, f"<p style='white-space: pre'>{'<br>'.join(map(html.escape, lines))}</p>")
        else:
            self._tell(event, "")
        over = {Tool.MOVE: shape.OpenHandCursor, Tool.REMOVE: shape.PointingHandCursor}
        editing = tool and pane.walker.role == "agent" and (thing or tool not in over)
        self.setCursor(over.get(tool, shape.CrossCursor) if tool and editing else shape.ArrowCursor)

    def _tell(self, event: QMouseEvent, text: str) -> None:
        """An empty text hides the tip."""
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def _steer(self, event: QMouseEvent, start: QPointF) -> None:
        replay = self._session.replay
        view = self._view
        moved = event.position() - start
        self._dragged_from = event.position()
        if self._shows_surfaces:
            turn_surfaces(self._session, moved)
        elif _plain(event) and view.camera is Camera.OVERVIEW:
            bearing, elevation = orbit_of(replay, view)
            elevation = float(np.clip(elevation + moved.y() * DEGREES_A_PIXEL, *ELEVATION_RANGE_DEG))
            self._session.set_view(orbit=((bearing - moved.x() * DEGREES_A_PIXEL) % 360, elevation))
        elif view.camera.is_fixed:
            pane, pixel = self.pane_at(start)
            before = pane.point(pixel)
            after = pane.point(self._pixel(event.position()))
            if before is not None and after is not None:
                self._aim(panned(replay, view, pane.walker.role, pane.box.aspect, after - before))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Zoom about the pointer, or about the walker where the camera goes with one."""
        if event and not self._shows_surfaces:
            pane, pixel = self.pane_at(event.position())
            times = ZOOM_A_NOTCH ** (event.angleDelta().y() / NOTCH)
            replay = self._session.replay
            self._aim(zoomed(replay, self._view, pane.walker.role, pane.box.aspect, times, pane.point(pixel)))

    def _aim(self, view: View) -> None:
        self._session.set_view(orbit=view.orbit, focus=view.focus, zoom=view.zoom)


def _plain(event: QMouseEvent) -> bool:
    return (
        event.buttons() == Qt.MouseButton.LeftButton and event.modifiers() == Qt.KeyboardModifier.NoModifier
    )
