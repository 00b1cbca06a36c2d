"""Saving and copying a plot or a table."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QApplication, QMenu, QToolButton
lazy import pandas as pd
lazy from matplotlib.figure import Figure

from modvr.core.errors import ModvrError
from modvr.core.progress import Progress
from modvr.gui.dialogs.messages import choose_file_to_write, complain
from modvr.gui.jobs import Worker
from modvr.gui.widgets import image_of
from modvr.io.output import atomic, check_output, table_text, write_table
from modvr.replay.session import Session
lazy from modvr.core.arrays import Pixels

FIGURE_KINDS = {"Picture": ".png", "Vector drawing": ".svg", "Document": ".pdf"}
Table = Callable[[], "pd.DataFrame"]
Drawing = Callable[[], "Figure"]


class SaveMenu(QToolButton):
    """A menu for one panel.

    `table` and `figure` say what is on show now, or None, as work to be done on another thread. A panel
    with no figure gives its `picture`.
    """

    def __init__(
        self,
        session: Session,
        name: str,
        table: Callable[[], Table | None],
        *,
        figure: Callable[[], Drawing | None] | None = None,
        picture: Callable[[], Pixels] | None = None,
    ) -> None:
        super().__init__()
        self._session = session
        self._name = name
        self._table = table
        self._figure = figure
        self._picture = picture
        self._workers: list[Worker] = []
        self.setText("Save ▾")
        self.setProperty("tone", "muted")
        self.setToolTip("Save or copy this")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(menu := QMenu(self))
        choices = (
            {"Copy picture": self._copy_picture, "Save picture…": self._save_picture}
            if figure or picture
            else {}
        )
        for text, run in (
            choices | {"Copy data": self._copy_table, "Save data as CSV…": self._save_table}
        ).items():
            menu.addAction(text, run)
        menu.aboutToShow.connect(lambda: self._offer(menu))

    def _offer(self, menu: QMenu) -> None:
        for action in menu.actions():
            action.setEnabled(self._table() is not None)

    def _start(
        self, work: Callable[[Progress], object], then: Callable[..., object] = lambda _: None
    ) -> None:
        """On a worker that is free, so that no save cancels another."""
        if all(worker.busy for worker in self._workers):
            self._workers.append(Worker(self))
            self._workers[-1].failed.connect(lambda error: complain(self, error))
        next(worker for worker in self._workers if not worker.busy).start(work, then)

    def _destination(self, kinds: dict[str, str]) -> Path | None:
        path = choose_file_to_write(self, "Save", Path(self._name + next(iter(kinds.values()))), kinds)
        try:
            if path:
                check_output(path, overwrite=True, inputs=self._session.study.files)
        except ModvrError as error:
            complain(self, error)
            return None
        return path

    def _copy_table(self) -> None:
        if (table := self._table()) and (clipboard := QApplication.clipboard()):
            self._start(lambda _: table_text(table()), clipboard.setText)

    def _save_table(self) -> None:
        if (table := self._table()) and (path := self._destination({"Table": ".csv"})):
            self._start(lambda _: write_table(table(), path))

    def _copy_picture(self) -> None:
        clipboard = QApplication.clipboard()
        figure = self._figure and self._figure()
        assert clipboard
        if self._picture:
            clipboard.setImage(image_of(self._picture()).copy())
        elif figure:
            self._start(lambda _: _drawn(figure), clipboard.setImage)

    def _save_picture(self) -> None:
        pixels = self._picture().copy() if self._picture else None
        figure = self._figure and self._figure()
        if (path := self._destination(FIGURE_KINDS if figure else {"Picture": ".png"})) is None:
            return

        def work(_: Progress) -> None:
            from PIL import Image

            with atomic(path) as partial:
                if figure:
                    from modvr.plots.style import styled

                    with styled():
                        figure().savefig(partial, format=path.suffix[1:].casefold(), dpi=300)
                elif pixels is not None:
                    Image.fromarray(pixels).save(partial, "PNG")

        self._start(work)


def _drawn(figure: Drawing) -> QImage:
    from modvr.plots.style import rasterised, styled

    with styled():
        drawing = figure()
        drawing.set_dpi(250)
        return image_of(rasterised(drawing)).copy()
