"""Held-out results by model, for the trial, subject or task on show or for the whole study."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtGui import QAction, QShowEvent
from PyQt6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from modvr.analysis.evaluation import why_not_held_out
from modvr.analysis.scores import ScoreBook
from modvr.core.errors import ModvrError, describe
from modvr.core.progress import Progress
from modvr.core.trial import Trial, subject_name, task_name
from modvr.gui.jobs import JobBar, Worker
from modvr.gui.panels.plot import Content, Plot
from modvr.gui.widgets import Choice, plain_label, row_of
from modvr.irl.method import MODELS, Method
from modvr.replay.session import Session

if TYPE_CHECKING:
    from modvr.core.parameters import Fit

SCOPES: dict[str, Callable[[Trial], tuple[object, str]]] = {
    "This trial": lambda trial: (trial, trial.name),
    "This subject": lambda trial: (
        trial if trial.subject is None else trial.subject,
        subject_name(trial.subject),
    ),
    "This task": lambda trial: (trial.task, task_name(trial.task)),
    "The whole study": lambda trial: (None, "All trials"),
}
"""What a trial must share with the one on show, and a title."""
BAR_PX, BAR_TITLES_PX, POLAR_PX, PARAMETERS_PX = 19, 112, 270, 340


class StatisticsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.worker = session, Worker(self)
        self._asked: object = None
        self.scope = Choice({name: name for name in SCOPES}, "Which trials are summed up.")
        self.models, menu = QPushButton("Models"), QMenu(self)
        self.models.setToolTip("Models to set beside the agent's own, and beside keep heading.")
        self.models.setMenu(menu)
        self.more = {name: QAction(title, self) for name, title in MODELS.items() if name != "keep-heading"}
        for action in self.more.values():
            action.setCheckable(True)
            action.toggled.connect(self._follow)
        menu.addActions(self.more.values())
        self.note, self.progress = plain_label(muted=True, wrap=True), JobBar(self.worker, "")
        self.plots = {
            "Mean ± standard error": Plot(
                session,
                "models",
                "Each trial is held out from a fit to that person's other trials of the task, and for the\n"
                "walker so is its room. The walker's angles are by its fit to steps, and the rest by its\n"
                "fit to routes. The route gap is the mean distance between two routes.",
            ),
            "Model's step from the person's": Plot(
                session,
                "angle-histogram",
                "A polar histogram of the angular differences. Area is the share of decisions.",
            ),
            "r and γ, with 95% intervals": Plot(
                session,
                "parameters",
                "A point for each subject and task, fitted to all its trials. Orange is the subject "
                "on show.\nA hollow point is not identified.",
            ),
        }
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 0)
        column.addLayout(row_of(self.scope, self.models))
        column.addWidget(self.note)
        column.addWidget(self.progress)
        self.scope.chosen.connect(self._follow)
        self.worker.failed.connect(self._explain)
        self.progress.cancel.clicked.connect(self._cancelled)
        session.replay_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._follow()

    def _explain(self, error: Exception) -> None:
        self.note.setText(f"No statistics: {describe(error)}.")

    def _cancelled(self) -> None:
        self._asked = None
        self.note.setText("Cancelled. Choose the trials again to go on.")

    def _follow(self) -> None:
        """Nothing is worked out while the panel is hidden."""
        if not self.isVisible():
            return
        session, shown, scope = self._session, self._session.trial, SCOPES[self.scope.value]
        (shared, title), book = scope(shown), session.scores
        names = [
            session.method.model,
            *(name for name, action in self.more.items() if action.isChecked()),
            "keep-heading",
        ]
        methods = [session.method.with_model(name) for name in dict.fromkeys(names)]
        asked = (book, self.scope.value, shared, shown.simulated, shown.subject, methods)
        if asked == self._asked:
            return
        self._asked, title = asked, title + " (simulated)" * shown.simulated
        trials = [
            one for one in session.study if one.simulated == shown.simulated and scope(one)[0] == shared
        ]
        bars, polar, parameters = self.plots.values()
        for plot in self.plots.values():
            plot.show_content(None)
        self.note.setText(f"{title}: fitting…")

        def show_scores(found: tuple[Content, Content]) -> None:
            bars.show_content(found[0])
            polar.show_content(found[1])
            self.note.setText(found[0].about)
            self.worker.start(
                partial(_parameters, book, methods[0], trials, shown, title), parameters.show_content
            )

        self.worker.start(partial(_scores, book, methods, trials, title), show_scores)


def _scores(
    book: ScoreBook, methods: Sequence[Method], trials: list[Trial], title: str, progress: Progress
) -> tuple[Content, Content]:
    from modvr.analysis import comparison  # pandas and matplotlib are slow to import
    from modvr.plots import comparison as plots

    scores = {method.model: book.scores(method, trials, progress) for method in methods}
    if not (scored := [trial for trial in trials if all(trial in found for found in scores.values())]):
        lacking = min(methods, key=lambda method: len(scores[method.model]))
        raise ModvrError(f"no trial can be held out, as {why_not_held_out(lacking)}")
    over = (
        f"{len(scored)} held-out trials"
        if len(scored) > 1
        else f"held out; over its {len(scores['keep-heading'][scored[0]].turns)} decisions"
    )
    about = f"{title} · {over}" + f", and {len(trials) - len(scored)} that cannot be" * (
        len(scored) < len(trials)
    )
    means, shares = comparison.by_model(scores, scored), comparison.histogram(scores, scored)
    return (
        Content(means, partial(plots.bars, means), BAR_PX * len(means) + BAR_TITLES_PX, about),
        Content(shares, partial(plots.polar, shares), POLAR_PX, about),
    )


def _parameters(
    book: ScoreBook, method: Method, trials: list[Trial], shown: Trial, title: str, progress: Progress
) -> Content | None:
    from modvr.analysis import comparison
    from modvr.plots import comparison as plots

    fits: list[Fit] = [] if method.model == "keep-heading" else book.fits(method, trials, progress)
    table, about = comparison.parameters(fits), f"{title} · {MODELS[method.model]}, with 95% intervals"
    return (
        Content(table, partial(plots.parameters, table, shown.subject), PARAMETERS_PX, about)
        if fits
        else None
    )
