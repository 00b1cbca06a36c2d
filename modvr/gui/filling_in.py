"""Having what the picture need not wait for worked out in the background: clouds, and where runs end."""

from functools import partial

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from modvr.core.progress import Progress
from modvr.gui.dialogs.messages import complain
from modvr.gui.jobs import Worker
from modvr.replay.later import Later
from modvr.replay.session import Session

AFTER_THE_PICTURE_S = 0.05
"""The work would compete for Python with the frame that shows a change, so it gives that a start."""


class FillingIn(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._session = session
        self._asked: list[Later[object]] = []
        self.worker = Worker(self)
        self.worker.failed.connect(lambda error: complain(window, error))
        session.fill_in_later()
        session.clock.moved.connect(self._follow)
        session.view_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        """Work that is no longer wanted is dropped, and work that has failed is not tried again."""
        session = self._session
        wanted = session.replay.left_for_later(session.clock.t, session.view)
        if wanted == self._asked:
            return
        self._asked = wanted
        if unfinished := [one for one in wanted if not one.is_ready]:
            work = partial(_finish, unfinished)
            self.worker.start(work, lambda _: session.show_filled_in(), after_s=AFTER_THE_PICTURE_S)
        else:
            self.worker.cancel()
            if not session.replay.knows_duration:  # another thread has just found it out
                session.show_filled_in()


def _finish(unfinished: list[Later[object]], progress: Progress) -> None:
    for one in unfinished:
        one.result(progress)
