"""Everything that the window shows, kept apart from the window."""

from dataclasses import replace
from typing import Any

from psygnal import Signal

from modvr.core.errors import describe
from modvr.core.trial import Study, Trial
from modvr.irl.fit import why_unusable
from modvr.irl.method import PAPER, Method
from modvr.irl.training import Training
from modvr.replay.clock import Clock
from modvr.replay.replay import Frame, Manner, Replay
from modvr.replay.view import Camera, View

FITTING = "fitting…"


class Session:
    study_changed = Signal()
    trial_changed = Signal()
    fit_wanted = Signal()
    """The trial or the method changed, so any fit under way is of no more use."""
    replay_changed = Signal()
    """The trial, its agent or the agent's manner changed."""
    intervals_added = Signal()
    view_changed = Signal()

    def __init__(self, study: Study, first: Trial | None = None, method: Method = PAPER) -> None:
        self.method = method
        self.study, self.clock, self.view, self.manner = study, Clock(), View(), Manner()
        self._frame: Frame | None = None
        self.select(first or study[0])

    @property
    def trial(self) -> Trial:
        return self.replay.trial

    @property
    def awaits_fit(self) -> bool:
        return self.replay.no_agent == FITTING

    @property
    def frame(self) -> Frame:
        """The frame at the clock's time, worked out once for all who draw it."""
        if self._frame is None or self._frame.t != self.clock.t:
            self._frame = self.replay.frame_at(self.clock.t)
        return self._frame

    def open(self, study: Study) -> None:
        self.study = study
        self.study_changed.emit()
        self.select(study[0])

    def swap(self, old: Trial, new: Trial) -> None:
        """Show a trial in another's place."""
        self.study = replace(self.study, trials=[new if trial is old else trial for trial in self.study])
        self.study_changed.emit()
        self.select(new)

    def select(self, trial: Trial) -> None:
        self.clock.t = 0.0
        self._await_fit(trial)
        self.trial_changed.emit()

    def set_method(self, method: Method) -> None:
        self.method = method
        self._await_fit(self.trial)

    def _await_fit(self, trial: Trial) -> None:
        reason = why_unusable(trial, self.method)
        self._show(Replay(trial, manner=self.manner, no_agent=f"no agent: {reason}" if reason else FITTING))
        self.fit_wanted.emit()

    def select_next(self, places: int) -> None:
        self.select(self.study[(self.study.trials.index(self.trial) + places) % len(self.study)])

    def set_training(self, training: Training) -> None:
        self._show(Replay(self.trial, training, self.manner))

    def add_intervals(self, training: Training) -> None:
        """The same fit with its intervals, which changes nothing that walks."""
        self.replay.training = training
        self.intervals_added.emit()

    def fit_failed(self, error: Exception) -> None:
        self._show(Replay(self.trial, manner=self.manner, no_agent=f"no agent: {describe(error)}"))

    def set_manner(self, manner: Manner) -> None:
        self.manner = manner
        self._show(Replay(self.trial, self.replay.training, manner, no_agent=self.replay.no_agent))

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.view_changed.emit()

    def set_camera(self, camera: Camera) -> None:
        """Choose a camera, as it is before any orbit or zoom."""
        self.set_view(camera=camera, orbit=View.orbit, zoom=View.zoom, centre=View.centre)

    def _show(self, replay: Replay) -> None:
        self.replay, self._frame = replay, None
        self.clock.set_duration(replay.duration_s)
        self.replay_changed.emit()
        self.clock.moved.emit()
