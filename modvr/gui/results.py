"""Having the chart that the view asks for worked out, in the background."""

import time
from collections.abc import Callable, Hashable
from functools import partial

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QWidget

from modvr.core.errors import ModvrError, describe
from modvr.core.memo import Memo
from modvr.core.progress import Progress
from modvr.gui.jobs import Worker
from modvr.replay.charts.catalogue import CHARTS, chart_for, chart_so_far, question_of
from modvr.replay.charts.description import Chart
from modvr.replay.charts.question import Question
from modvr.replay.session import Session
from modvr.replay.view import Layout

MOST_KEPT = 40
PARTIAL_GAPS_S = (1.0, 10.0)
"""The least and the most time between partial charts. Drawing one slows the work, so the gaps grow."""
WORKING = "Fitting and scoring…"


class Results(QObject):
    changed = pyqtSignal()
    _partly_known = pyqtSignal(object, object)

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._session = session
        self._memo = Memo()
        self._asked: Hashable = None
        self._watched = False
        self.worker = Worker(self)
        self.preparer = Worker(self)
        self.chart: Chart | None = None
        self.remark = ""
        """Why there is no chart."""
        self._partly_known.connect(self._show_partial)
        self.worker.failed.connect(self._explain)
        self.worker.busy_changed.connect(self._notice_cancelling)
        session.view_changed.connect(self.follow)
        session.replay_changed.connect(self.follow)
        session.study_changed.connect(self.prepare_bookmarks)

    def watch(self, watched: bool) -> None:
        """Whether a panel is showing the chart. Nothing is worked out for no one."""
        self._watched = watched
        self.follow()

    def follow(self) -> None:
        session = self._session
        if not (self._watched or session.view.layout is Layout.RESULT):
            return
        try:
            question = question_of(session.scenario, session.view, session.scores, session.models)
        except ModvrError as error:
            self._ask(None)
            self._explain(error)
            return
        if (key := _key(question)) == self._asked:
            return
        self._ask(key)
        self._show(self._kept.get(key), WORKING)
        if self.chart is None:
            kept = self._kept
            show_partial = partial(self._partly_known.emit, key)
            self.worker.start(
                lambda progress: _worked_out(kept, question, _filling_in(question, progress, show_partial)),
                self._show,
            )

    def try_again(self) -> None:
        self._ask(None)
        self.follow()

    def prepare_bookmarks(self) -> None:
        """So that no one waits for a result in the middle of a talk."""
        session = self._session
        marks = [mark for mark in session.bookmarks if mark.view.layout is Layout.RESULT]
        book = session.scores
        models = session.models if marks else {}
        kept = self._kept

        def work(progress: Progress) -> None:
            for mark in marks:
                try:
                    _worked_out(kept, question_of(mark.scenario, mark.view, book, models), progress)
                except ModvrError:  # it is explained when that bookmark is shown
                    progress(0, 0)

        if marks:
            self.preparer.start(work, lambda _: None)
        else:
            self.preparer.cancel()

    @property
    def _kept(self) -> dict[Hashable, Chart]:
        return self._memo("kept", self._session.scores, dict)

    def _ask(self, key: Hashable) -> None:
        self._asked = None
        self.worker.cancel()
        self._asked = key

    def _show(self, chart: Chart | None, remark: str = "") -> None:
        self.chart = chart
        self.remark = "" if chart else remark
        self.changed.emit()

    def _show_partial(self, key: Hashable, chart: Chart) -> None:
        if key == self._asked and self.worker.busy:
            self._show(chart)

    def _explain(self, error: Exception) -> None:
        self._show(None, f"There is no result: {describe(error)}.")

    def _notice_cancelling(self, busy: bool) -> None:
        if not busy and self._asked and not self.worker.succeeded:
            self._show(None, "Cancelled. Choose the result again to go on.")


def _key(question: Question) -> Hashable:
    result = question.view.result
    own = CHARTS[result.chart].depends_on(question)
    return question.book, result, tuple(question.trials), tuple(question.methods), own


def _filling_in(question: Question, progress: Progress, show: Callable[[Chart], object]) -> Progress:
    """`progress`, which now and then also shows the chart of what is in so far."""
    began = time.perf_counter()
    least_s, most_s = PARTIAL_GAPS_S
    due_s = least_s

    def report(done: int, total: int) -> None:
        nonlocal due_s
        progress(done, total)
        taken_s = time.perf_counter() - began
        if 0 < done < total and taken_s >= due_s and (chart := chart_so_far(question)):
            show(chart)
            due_s = taken_s + min(2 * taken_s, most_s)

    return report


def _worked_out(kept: dict[Hashable, Chart], question: Question, progress: Progress) -> Chart:
    chart = chart_for(question, progress)
    if len(kept) >= MOST_KEPT:
        kept.clear()
    kept[_key(question)] = chart
    return chart
