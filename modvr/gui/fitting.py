"""Having the agents on show fitted, in the background."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QObject
from PyQt6.QtWidgets import QWidget

from modvr.background.executor import in_child
from modvr.core.memo import Memo
from modvr.core.memory import MANY_SAMPLES
from modvr.core.progress import Progress
from modvr.core.trial import Trial
from modvr.gui.dialogs.compare_tasks import CompareTasksDialog, comparable_tasks
from modvr.gui.dialogs.fit import FitDialog
from modvr.gui.dialogs.messages import complain
from modvr.gui.jobs import Worker
from modvr.irl.fit import why_unusable
from modvr.irl.method import Method
from modvr.irl.splits import peers, setting
from modvr.irl.training import Training, train_for, train_on
from modvr.replay.replay import Replay
from modvr.replay.session import Session

FIRST_FRAME_S = 2.0
"""The first fit imports numba, so it waits for the room to be drawn, but no longer than this."""
LINGER_S = 0.5
"""Intervals are slow, so they wait until a trial is more than passed through."""


class SharedFits:
    """A whole clip is held out from one fit, as is a whole person when pooled. It is made once for them."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Training] = {}

    def training(
        self, trial: Trial, method: Method, train: Callable[[], Training], *, intervals: bool = False
    ) -> Training:
        """The shared fit if there is one, with its intervals if it has them; or else what `train` gives."""
        if not (trial.in_crowd or method.pooled) or trial.subject is None:
            return train()
        held_out = (trial.subject, setting(trial), method)
        if kept := self._kept.get((held_out, True)) or self._kept.get((held_out, intervals)):
            return kept
        training = train()
        fitted_to = (training.fit.subject, *training.fit.subjects)
        if trial.subject not in fitted_to:  # with no other subject, each trial has a fit to the rest
            self._kept[held_out, intervals] = training
        return training


class Fitting(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self.fitter = Worker(self)
        self.refiner = Worker(self)
        self.chosen = Worker(self)
        self._memo = Memo()
        self._room_drawn = threading.Event()
        session.first_drawn.connect(self._room_drawn.set)
        self.fitter.failed.connect(session.fit_failed)
        for worker in (self.refiner, self.chosen):
            worker.failed.connect(lambda error: complain(window, error))
        session.fit_wanted.connect(self._fit)
        session.trial_changed.connect(self.chosen.cancel)
        self._fit()

    def choose(self) -> None:
        dialog = FitDialog(self._window, self._session)
        dialog.chosen.connect(self._fit_chosen)
        dialog.open()

    @property
    def can_compare_tasks(self) -> bool:
        session = self._session
        key = (session.scores, session.trial.simulated)
        return self._memo("tasks", key, lambda: len(comparable_tasks(session)) > 1)

    def compare_tasks(self) -> None:
        CompareTasksDialog(self._window, self._session).open()

    def _fit_chosen(self, method: Method, trials: list[Trial]) -> None:
        """In a child process, since a large fit could not otherwise be stopped."""
        work = partial(train_on, self._session.trial, trials, method)
        self.chosen.start(partial(in_child, work), partial(self._session.set_method, method))

    def _fit(self) -> None:
        """The agents walk at once, and the intervals follow."""
        session = self._session
        scenario = session.scenario
        trials = session.study.trials
        self.fitter.cancel()
        self.refiner.cancel()
        kept = self._shared_fits
        so_far = session.replay.apart()

        def fit(progress: Progress) -> Replay:
            """Making a replay walks its agents to their ends, which is too slow for the window's thread."""
            self._room_drawn.wait(FIRST_FRAME_S)
            self._room_drawn.set()
            fitted = Replay(scenario.fitted(trials, partial(_train, kept, progress)), like=so_far)
            fitted.prepare_surfaces()
            return fitted

        def show(fitted: Replay) -> None:
            session.set_fitted(fitted.scenario, like=fitted)
            self._refine()

        if session.awaits_fit or any(guest.method and not guest.training for guest in scenario.guests):
            self.fitter.start(fit, show)
        else:
            self._refine()

    @property
    def _shared_fits(self) -> SharedFits:
        """They go when the scores do: with the study, or when a plug-in is loaded."""
        return self._memo("shared", self._session.scores, SharedFits)

    def _refine(self) -> None:
        session = self._session
        scenario = session.scenario
        trials = session.study.trials
        plain = scenario.training
        method = scenario.method
        if plain is None or scenario.trials_chosen or not plain.lacks_intervals(method):
            return

        def show(training: Training) -> None:
            session.set_fitted(replace(scenario, training=plain.refined_by(training)))

        kept = self._shared_fits

        def refine(progress: Progress) -> Training:
            train = partial(train_in_child, scenario.trial, trials, method, progress, intervals=True)
            return kept.training(scenario.trial, method, train, intervals=True)

        self.refiner.start(refine, show, after_s=LINGER_S)


def _train(
    kept: SharedFits, progress: Progress, trial: Trial, trials: Sequence[Trial], method: Method
) -> Training:
    if _is_quick(trial, method):
        return train_for(trial, trials, method)
    return kept.training(trial, method, partial(train_in_child, trial, trials, method, progress))


def _is_quick(trial: Trial, method: Method) -> bool:
    """Whether a fit is over sooner than it could be handed to a child. Users' code may take any time."""
    is_large = trial.in_crowd or method.pooled or len(trial.track) >= MANY_SAMPLES
    return not (method.has_own_code or is_large or method.grid or method.definition.fitted_apart)


def train_in_child(
    trial: Trial, trials: Sequence[Trial], method: Method, progress: Progress, *, intervals: bool = False
) -> Training:
    """There it does not compete with playback for Python, and it can be stopped at once."""
    alike = peers(trial, trials)
    for one in alike:  # what this works out stays with the trial, where a child's would be lost
        progress(0, 0)
        why_unusable(one, method)

    def meanwhile(done: int, total: int) -> None:
        progress(done, total)
        method.definition.prepare()

    return in_child(lambda _: train_for(trial, alike, method, intervals=intervals), meanwhile)
