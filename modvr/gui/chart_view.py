"""A chart in the window, drawn on another thread. A click on a bar or a point opens its trials.

A click in a plot over time goes to that time.
"""

from collections.abc import Callable
from functools import partial

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import QToolTip, QWidget
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from modvr.core.words import counted
from modvr.gui.dialogs.messages import complain
from modvr.gui.jobs import Worker
from modvr.gui.save_menu import Drawing, SaveMenu, Table
from modvr.gui.widgets import image_of, lettering_scale, plain_tip
from modvr.replay.charts.description import PANEL_DPI, Chart, Mark
from modvr.replay.session import Session
from modvr.replay.view import Look, View
lazy from modvr.plots.charts import ChartPicture

KEPT_WIDTH_INCHES = 9
REACH_PX = 7
NOTCH = 120
ZOOM_A_NOTCH = 1.5
SHORTEST_STRETCH_S = 0.5


class ChartView(QWidget):
    """For a side panel, where it is as tall as its chart wants."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.worker = Worker(self)
        self.chart: Chart | None = None
        self.picture: ChartPicture | None = None
        self._remark = ""
        self._asked: object = None
        self.setMouseTracking(True)
        self.setAccessibleName("Result")
        self.worker.failed.connect(lambda error: complain(self, error))
        session.view_changed.connect(self._redraw)
        session.clock.moved.connect(self._move_cursor)

    def save_menu(self, name: str) -> SaveMenu:
        return SaveMenu(self._session, name, self._table, figure=self._figure)

    def show_chart(self, chart: Chart | None, remark: str = "") -> None:
        """With no chart, the remark says why."""
        self._remark = remark
        if chart is not self.chart:
            if not (
                chart and self.chart and self.chart.partial
            ):  # a partial one stays until the next is drawn
                self.picture = None
            self.chart = chart
            self._asked = None
            self.worker.cancel()
        self.update()

    @property
    def _setting(self) -> object:
        """All that its picture depends on, besides the chart."""
        return self._session.view.palette, self.width(), self.devicePixelRatioF()

    @property
    def _background(self) -> str:
        return self._session.view.palette.panel

    def _painting(self, chart: Chart) -> Callable[[], ChartPicture]:
        width = round(self.width() * self.devicePixelRatioF())
        dpi = PANEL_DPI * lettering_scale(self)
        palette = self._session.view.palette

        def paint() -> ChartPicture:
            from modvr.plots.charts import chart_picture  # matplotlib is slow to import

            return chart_picture(chart, width, None, dpi, palette, palette.panel)

        return paint

    def _fit_to(self, picture: ChartPicture) -> None:
        self.setFixedHeight(round(len(picture.pixels) / self.devicePixelRatioF()))

    def _redraw(self) -> None:
        self.update()

    def _move_cursor(self) -> None:
        if self.picture and self.picture.time_axes:
            self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The last picture is stretched until the next is ready."""
        if self.chart and self._asked != self._setting:
            self._asked = self._setting
            paint = self._painting(self.chart)
            self.worker.start(lambda _: paint(), self._show)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._background))
            if self.picture:
                pixels = self.picture.at(self._session.clock.t)
                painter.drawImage(QRectF(self.rect()), image_of(pixels, opaque=True))
            else:
                painter.setPen(QColor(self._session.view.palette.muted))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    self.rect().adjusted(10, min(self.height() // 8, 80), -10, 0), flags, self._remark
                )

    def _show(self, picture: ChartPicture) -> None:
        self.picture = picture
        self._fit_to(picture)
        self.update()

    def _mark_at(self, place: QPointF) -> Mark | None:
        if self.picture is None:
            return None
        ratio = self.devicePixelRatioF()
        return self.picture.mark_at(place.x() * ratio, place.y() * ratio, REACH_PX * ratio)

    def _time_at(self, place: QPointF) -> float | None:
        pixel = place * self.devicePixelRatioF()
        return self.picture.time_at(pixel.x(), pixel.y()) if self.picture else None

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        pressed = event and event.buttons() == Qt.MouseButton.LeftButton
        if event and pressed and (t := self._time_at(event.position())) is not None:
            self._session.clock.seek(t)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        self.mousePressEvent(event)  # a drag scrubs
        mark = self._mark_at(event.position())
        lines = [mark.tip] if mark and mark.tip else []
        if mark and mark.trials:
            lines.append(f"Click to open its {counted(len(mark.trials), 'trial')}.")
        QToolTip.showText(
            event.globalPosition().toPoint(), plain_tip("\n".join(lines)) if lines else "", self
        )
        shape = Qt.CursorShape
        answers = (mark and mark.trials) or self._time_at(event.position()) is not None
        self.setCursor(shape.PointingHandCursor if answers else shape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if (
            event
            and event.button() == Qt.MouseButton.LeftButton
            and (mark := self._mark_at(event.position()))
        ):
            self._session.open_trials_of(mark)

    def _table(self) -> Table | None:
        return partial(_table_of, self.chart) if self.chart else None

    def _figure(self) -> Drawing | None:
        return saved_figure(self.chart, self._session.view) if self.chart else None


class ResultView(ChartView):
    """It fills the main view, with the very picture that an export of that size would have."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.blanked = False
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def _setting(self) -> object:
        view = self._session.view
        return view.look, view.caption, view.stretch_s, self.size(), self.devicePixelRatioF()

    @property
    def _background(self) -> str:
        return self._session.view.palette.background

    def _painting(self, chart: Chart) -> Callable[[], ChartPicture]:
        size = self.size() * self.devicePixelRatioF()
        view = self._session.view

        def paint() -> ChartPicture:
            from modvr.plots.charts import result_picture

            return result_picture(chart, view, (size.width(), size.height()))

        return paint

    def _fit_to(self, picture: ChartPicture) -> None:
        """The picture was made to fit the view."""

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """It magnifies a plot over time, about the time under the pointer."""
        if not (event and self.chart) or (t := self._time_at(event.position())) is None:
            return
        whole_s = max(plot.duration_s for plot in self.chart.plots)
        start, end = self._session.view.stretch_s or (0, whole_s)
        if start >= whole_s:  # it was of a longer trial
            start = 0
            end = whole_s
        seconds = max((end - start) / ZOOM_A_NOTCH ** (event.angleDelta().y() / NOTCH), SHORTEST_STRETCH_S)
        start = max(0, min(t - (t - start) * seconds / (end - start), whole_s - seconds))
        self._session.set_view(stretch_s=(start, start + seconds) if seconds < whole_s else None)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.blanked:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
        else:
            super().paintEvent(event)


def _table_of(chart: Chart) -> pd.DataFrame:

    return pd.DataFrame(chart.table)


def saved_figure(chart: Chart, view: View) -> Drawing:
    """For a panel's Save menu. It is on white, whatever the theme."""
    palette = Look(light=True, colour_blind=view.look.colour_blind).palette

    def figure() -> Figure:
        from modvr.plots.charts import draw_chart

        return draw_chart(chart.within(view.stretch_s), KEPT_WIDTH_INCHES, palette=palette).figure

    return figure
