"""A matplotlib figure in a panel, drawn on another thread."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from modvr.core.progress import Progress
from modvr.gui.dialogs.messages import complain
from modvr.gui.jobs import Worker
from modvr.gui.save_menu import Drawing, SaveMenu, Table
from modvr.gui.widgets import image_of, lettering_scale
from modvr.replay.palette import LIGHT, Palette
from modvr.replay.session import Session

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

KEPT_WIDTH_INCHES = 5.5


@dataclass(frozen=True, eq=False)
class Content:
    table: "pd.DataFrame"
    draw: Callable[[tuple[float, float], Palette], "Figure"]
    height: int
    """In pixels, for the usual size of lettering."""
    about: str
    """What it is of, for a figure that leaves the window."""


class Plot(QWidget):
    def __init__(self, session: Session, name: str, tip: str) -> None:
        super().__init__()
        self._session = session
        self.worker = Worker(self)
        self.content: Content | None = None
        self.image: QImage | None = None
        self._asked: object = None
        self._remark = ""
        self.keep = SaveMenu(session, name, self._table, figure=self._figure)
        self.setToolTip(tip)
        self.worker.failed.connect(lambda error: complain(self, error))

    def show_remark(self, remark: str) -> None:
        """Say why there is nothing to draw."""
        self.show_content(None)
        self._remark = remark
        self.setFixedHeight(2 * self.fontMetrics().height())

    def show_content(self, content: Content | None) -> None:
        self._remark = ""
        self.content = content
        self.image = None
        self._asked = None
        self.worker.cancel()
        if content:
            self.setFixedHeight(round(content.height * lettering_scale(self) / self.devicePixelRatioF()))
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        """The last picture is stretched until the next is ready."""
        content = self.content
        palette = self._session.view.palette
        size = self.size() * self.devicePixelRatioF()
        pixels = (size.width(), size.height())
        scale = lettering_scale(self)
        if content and self._asked != (palette, pixels):
            self._asked = palette, pixels

            def draw(_: Progress) -> QImage:
                from modvr.plots.style import inches_for, rasterised, styled

                with styled(palette):
                    return image_of(
                        rasterised(content.draw(inches_for(pixels, scale), palette), pixels)
                    ).copy()

            self.worker.start(draw, self._show)
        if self.image:
            with QPainter(self) as painter:
                painter.drawImage(QRectF(self.rect()), self.image)
        elif self._remark:
            with QPainter(self) as painter:
                painter.setPen(QColor(palette.muted))
                painter.drawText(self.rect().adjusted(10, 0, 0, 0), Qt.AlignmentFlag.AlignTop, self._remark)

    def _show(self, image: QImage) -> None:
        self.image = image
        self.update()

    def _table(self) -> Table | None:
        content = self.content
        return (lambda: content.table) if content else None

    def _figure(self) -> Drawing | None:
        content = self.content

        def figure() -> "Figure":
            assert content
            drawing = content.draw((KEPT_WIDTH_INCHES, 0.5 + content.height / 70), LIGHT)
            drawing.suptitle(content.about, fontsize=10, wrap=True)
            return drawing

        return figure if content else None
