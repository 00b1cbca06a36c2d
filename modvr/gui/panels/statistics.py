"""Held-out results by model, for the trial, subject or task on show or for the whole study."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from PyQt6.QtGui import QAction, QShowEvent
from PyQt6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from modvr.analysis.scores import ScoreBook
from modvr.core.errors import ModvrError, describe
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.gui.grouping import marked
from modvr.gui.jobs import JobBar, Worker
from modvr.gui.panels.plot import Content, Plot
from modvr.gui.widgets import Choice, button_for, literal, plain_label, plain_tip, row_of
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.irl.registry import BASELINE
from modvr.replay.session import Session

BAR_PX = 19
BAR_TITLE_PX = 28
POLAR_PX = 270
MODULE_PX = 100
TASK_AXIS_PX = 40
TASK_LETTER_PX = 6
"""Tasks with long names are written upwards, under their axis."""
ROUTE_GAP = "The route gap is the mean distance between two routes."


class Scope(Enum):
    """Which trials are summed up, beside the one on show."""

    TRIAL = auto()
    SUBJECT = auto()
    TASK = auto()
    STUDY = auto()

    def label(self, shown: Trial) -> str:
        return {
            Scope.TRIAL: "This walk" if shown.in_crowd else "This trial",
            Scope.SUBJECT: "This clip" if shown.in_crowd else "This subject",
            Scope.TASK: "This task",
            Scope.STUDY: "The whole study",
        }[self]

    def title(self, shown: Trial) -> str:
        titles = {Scope.TRIAL: shown.name, Scope.SUBJECT: shown.subject_name, Scope.TASK: shown.task_name}
        return marked(titles.get(self, "All trials"), shown)

    def shared(self, trial: Trial) -> object:
        """What a trial must have in common with the one on show."""
        subject = trial if trial.subject is None else trial.subject
        return trial.simulated, {Scope.TRIAL: trial, Scope.SUBJECT: subject, Scope.TASK: trial.task}.get(self)


class ScorePlots(NamedTuple):
    bars: Content
    polar: Content


class StatisticsPanel(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.worker = Worker(self)
        self._asked: object = None
        self.scope = Choice({}, "Which trials are summed up.")
        self.models = QPushButton("Models")
        self.models.setToolTip("Models to set beside the agent's own, and beside keep heading.")
        self._menu = QMenu(self)
        self.models.setMenu(self._menu)
        self.more: dict[str, QAction] = {}
        self.note = plain_label(muted=True, wrap=True)
        self.progress = JobBar(self.worker, "")
        self.plots = {
            "Mean ± standard error": Plot(session, "models", ROUTE_GAP),
            "Model's step from the person's": Plot(
                session,
                "angle-histogram",
                "A polar histogram of the angular differences. Area is the share of decisions.",
            ),
            "r and γ, with 95% intervals": Plot(
                session,
                "parameters",
                "A point for each subject or clip in each task, fitted to all its trials. Orange is the one "
                "on show.\nPooled, there is one point for each task. A hollow point is not identified.",
            ),
        }
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 0)
        column.addLayout(row_of(self.scope, self.models))
        column.addWidget(button_for(actions["compare-tasks"]))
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

    def _offer(self) -> None:
        """The scopes in the words of the trial on show, and the models that there are now."""
        session = self._session
        chosen = self.scope.value if self.scope.count() else Scope.TRIAL
        self.scope.offer({scope: scope.label(session.trial) for scope in Scope})
        self.scope.show_value(chosen)
        models = {name: model for name, model in session.models.items() if model != BASELINE}
        for name, model in models.items():
            if name not in self.more:
                self.more[name] = QAction(literal(model.shown_title), self)
                self.more[name].setCheckable(True)
                self.more[name].toggled.connect(self._follow)
                self._menu.addAction(self.more[name])
        room = session.trial.room
        for name, action in self.more.items():
            unusable = name not in models or (
                room.has_goal and models[name].why_unusable(session.trial, session.method)
            )
            action.setEnabled(not unusable)

    def _follow(self) -> None:
        """Nothing is worked out while the panel is hidden."""
        if not self.isVisible():
            return
        self._offer()
        session = self._session
        shown = session.trial
        book = session.scores
        scope: Scope = self.scope.value
        ticked = [name for name, action in self.more.items() if action.isChecked() and action.isEnabled()]
        models = dict.fromkeys(
            [session.method.definition, *map(session.models.__getitem__, ticked), BASELINE]
        )
        methods = [session.method.with_model(model) for model in models]
        asked = (book, scope, scope.shared(shown), shown.subject, methods)
        if asked == self._asked:
            return
        self._asked = asked
        title = scope.title(shown)
        trials = [one for one in session.study if scope.shared(one) == scope.shared(shown)]
        bars, polar, parameters = self.plots.values()
        for plot in self.plots.values():
            plot.show_content(None)
        bars.setToolTip(plain_tip(_how_scored(methods, shown)))
        self.note.setText(f"{title}: fitting…")

        def show_parameters(content: Content | None) -> None:
            if content:
                parameters.show_content(content)
            else:
                parameters.show_remark("This model has no modules.")

        def show_scores(found: ScorePlots) -> None:
            bars.show_content(found.bars)
            polar.show_content(found.polar)
            self.note.setText(found.bars.about)
            self.worker.start(partial(_parameters, book, methods[0], trials, shown, title), show_parameters)

        self.worker.start(partial(_scores, book, methods, trials, title), show_scores)


def _how_scored(methods: Sequence[Method], shown: Trial) -> str:
    lines = [
        f"{method.definition.shown_title}: {method.split_for(shown).words}"
        for method in methods
        if not method.definition.is_baseline
    ]
    lines += [method.definition.note for method in methods if method.definition.note]
    return "\n".join([*lines, ROUTE_GAP])


def _scores(
    book: ScoreBook, methods: Sequence[Method], trials: list[Trial], title: str, progress: Progress
) -> ScorePlots:
    from modvr.analysis import comparison  # pandas and matplotlib are slow to import
    from modvr.plots import comparison as plots

    scores = {method.model: book.scores(method, trials, progress) for method in methods}
    scored = [trial for trial in trials if all(trial in found for found in scores.values())]
    if not scored:
        lacking = min(methods, key=lambda method: len(scores[method.model]))
        reason = why_unusable(trials[0], lacking) or lacking.split_for(trials[0]).why_none
        raise ModvrError(f"no trial can be held out, as {reason}")
    if len(scored) > 1:
        about = f"{title} · {len(scored)} held-out trials"
    else:
        about = f"{title} · held out; over its {len(scores[BASELINE.name][scored[0]].turns)} decisions"
    if len(scored) < len(trials):
        about += f", and {len(trials) - len(scored)} that cannot be"
    means = comparison.by_model(scores, scored)
    shares = comparison.histogram(scores, scored)
    height = BAR_PX * len(means) + BAR_TITLE_PX * means.measure.nunique()
    return ScorePlots(
        Content(means, partial(plots.bars, means), height, about),
        Content(shares, partial(plots.polar, shares), POLAR_PX, about),
    )


def _parameters(
    book: ScoreBook, method: Method, trials: list[Trial], shown: Trial, title: str, progress: Progress
) -> Content | None:
    """None for a model with no modules."""
    from modvr.analysis import comparison
    from modvr.plots import comparison as plots

    fits = [] if method.definition.is_baseline else book.fits(method, trials, progress)
    table = comparison.parameters(fits)
    if table.empty:
        return None
    tasks = {str(fit.task) for fit in fits}
    upright_letters = max(map(len, tasks)) - 1 if len(tasks) > 1 else 0
    height = MODULE_PX * table.module.nunique() + TASK_AXIS_PX + TASK_LETTER_PX * min(upright_letters, 18)
    model = method.definition.shown_title + (", pooled over everyone of a task" if method.pooled else "")
    about = f"{title} · {model}, with 95% intervals"
    return Content(table, partial(plots.parameters, table, shown.subject, room=shown.room), height, about)
