"""Any frame of an export, drawn by the code that will export it."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSlider, QVBoxLayout, QWidget

from modvr.core.errors import describe
from modvr.export import render
from modvr.export.job import DECK, LEAST_SIDE_WITH_PANELS, Export
from modvr.gui.export_work import export_work
from modvr.gui.jobs import Worker
from modvr.gui.widgets import image_of, plain_label
from modvr.replay.session import Session

LONGER_SIDE_PX = 1120
PLACES = 200
DRAWING = "Drawing a preview…"


class _Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.setMinimumSize(560, 315)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.image:
            ratio = self.devicePixelRatioF()
            fitted = self.image.scaled(
                self.size() * ratio,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            box = QRectF(QPointF(), QSizeF(fitted.size()) / ratio)
            box.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                painter.drawImage(box, fitted)


class Preview(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._job: Export | None = None
        self.worker = Worker(self)
        self.screen_ = _Screen()
        self.place = QSlider(Qt.Orientation.Horizontal)
        self.facts = plain_label(DRAWING, muted=True, wrap=True)
        self.place.setRange(0, PLACES)
        self.place.setValue(PLACES // 2)
        self.place.setToolTip("Which frame or slide to preview")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.screen_, 1)
        column.addWidget(self.place)
        column.addWidget(self.facts)
        self.place.valueChanged.connect(self._draw)
        self.worker.failed.connect(lambda error: self.facts.setText(f"Cannot export: {describe(error)}."))

    def show_job(self, job: Export) -> None:
        size = job.settings.size
        shrink = min(1, max(LONGER_SIDE_PX / max(size), (LEAST_SIDE_WITH_PANELS + 2) / min(size)))
        width, height = (2 * round(side * shrink / 2) for side in size)
        self._job = replace(job, settings=replace(job.settings, size=(width, height))) if shrink < 1 else job
        self.place.setEnabled(job.moves or job.ending == DECK)
        self._draw()

    def release(self) -> None:
        self.worker.stop(wait=False)

    def _draw(self) -> None:
        if job := self._job:
            make = partial(render.preview_of, share=self.place.value() / PLACES)
            self.facts.setText(DRAWING)
            # A frame that is overtaken is still finished, since a new child would take longer to start.
            self.worker.start(export_work(self._session, job, make, always_finish=True), self._show)

    def _show(self, preview: render.Preview) -> None:
        self.screen_.image = image_of(preview.pixels).convertToFormat(
            QImage.Format.Format_ARGB32_Premultiplied
        )
        self.screen_.update()
        self.facts.setText(preview.facts)
