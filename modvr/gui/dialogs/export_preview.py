"""Any frame of an export, drawn by the code that will export it."""

from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QRectF, QSizeF, Qt
from PyQt6.QtGui import QImage, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSlider, QVBoxLayout, QWidget

from modvr.core.arrays import Pixels
from modvr.core.errors import describe
from modvr.export.job import LEAST_SIDE_WITH_PANELS, Export
from modvr.export.render import preview_of
from modvr.gui.export_work import export_work
from modvr.gui.jobs import Worker
from modvr.gui.widgets import image_of, plain_label
from modvr.replay.session import Session

LONGER_SIDE_PX = 1120
PLACES = 200


class _Screen(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.setMinimumSize(560, 315)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        if self.image:
            box = QRectF(self.rect())
            box.setSize(QSizeF(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)))
            box.moveCenter(QRectF(self.rect()).center())
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(box, self.image)


class Preview(QWidget):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._job: Export | None = None
        self.worker = Worker(self)
        self.screen_ = _Screen()
        self.place = QSlider(Qt.Orientation.Horizontal)
        self.facts = plain_label("Drawing a preview…", muted=True, wrap=True)
        self.place.setRange(0, PLACES)
        self.place.setValue(PLACES // 2)
        self.place.setToolTip("Which frame to preview")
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
        self.place.setEnabled(job.moves)
        self._draw()

    def release(self) -> None:
        self.worker.stop(wait=False)

    def _draw(self) -> None:
        if job := self._job:
            make = partial(preview_of, share=self.place.value() / PLACES)
            # A frame that is overtaken is still finished, since a new child would take longer to start.
            self.worker.start(export_work(self._session, job, make, always_finish=True), self._show)

    def _show(self, preview: tuple[Pixels, int]) -> None:
        pixels, frames = preview
        self.screen_.image = image_of(pixels).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        self.screen_.update()
        assert self._job
        length = f"{frames / self._job.settings.fps:.1f} s, {frames:,} frames"
        self.facts.setText(length if self._job.moves else "")
