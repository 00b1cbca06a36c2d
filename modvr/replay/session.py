"""Everything that the window shows, kept apart from the window."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from psygnal import Signal

from modvr.analysis.scores import ScoreBook
from modvr.core import limits
from modvr.core.errors import ModvrError, describe, is_foreseen
from modvr.core.module import Module
from modvr.core.trial import Study, Trial
from modvr.io.load import cautions_about
from modvr.io.origin import Origin
from modvr.irl import registry
from modvr.irl.fit import why_unusable
from modvr.irl.method import PAPER, Method
from modvr.irl.model import Model
from modvr.irl.training import Training
from modvr.replay.charts.catalogue import stands_still
from modvr.replay.charts.description import Mark
from modvr.replay.clock import Clock
from modvr.replay.edits import Edit
from modvr.replay.history import History
from modvr.replay.replay import FITTING, Frame, Replay
from modvr.replay.scenario import Bookmark, Guest, Manner, Scenario, others_in_room
from modvr.replay.talk import Talk
from modvr.replay.view import Camera, Layout, View

DRAG_LOG_S = 0.2
"""A drag is logged this often, and at each of the agent's steps."""
Bookmarks = tuple[Bookmark, ...]


class Session:
    study_changed = Signal()
    first_drawn = Signal()
    """The room is on the screen, so work that would have held that up can begin."""
    trial_changed = Signal()
    fit_wanted = Signal()
    """Who walks has changed, so any fit under way is of no more use."""
    replay_changed = Signal()
    view_changed = Signal()
    trials_opened = Signal(str, dict)
    """Those of a chart's bar or point: its name, and each trial with its value in words."""
    work_changed = Signal()
    """Edits, bookmarks or a chosen fit changed, or were saved."""

    def __init__(
        self, study: Study, first: Trial | None = None, method: Method = PAPER, origin: Origin | None = None
    ) -> None:
        self.clock = Clock()
        self.view = View()
        self._room_layout = self.view.layout
        """The last that was not a result."""
        self.sounds = False
        self._waits = True
        self.first_method = method
        """It may hold a script's model and modules, which no registry knows. They stay on offer."""
        self.replay = Replay(Scenario(first or study[0], method=method))
        self._frame: Frame | None = None
        self._worked_on: dict[Trial, Scenario] = {}
        self.open(study, origin, first)

    @property
    def scenario(self) -> Scenario:
        return self.replay.scenario

    @property
    def trial(self) -> Trial:
        return self.replay.trial

    @property
    def method(self) -> Method:
        return self.scenario.method

    @property
    def models(self) -> dict[str, Model]:
        """Those that can be chosen, by name."""
        in_use = {method.model: method.definition for method in (self.first_method, self.method)}
        offered = registry.models()
        return offered | {
            name: model for name, model in in_use.items() if not (model.source and name in offered)
        }

    @property
    def optional_modules(self) -> dict[str, Module]:
        """Those that can be added to a fit, by name."""
        in_use = {module.name: module for module in (*self.first_method.modules, *self.method.modules)}
        offered = registry.optional_modules()
        return offered | {name: one for name, one in in_use.items() if not (one.source and name in offered)}

    @property
    def awaits_fit(self) -> bool:
        return self.replay.no_agent == FITTING

    @property
    def frame(self) -> Frame:
        """The frame at the clock's time, worked out once for all who draw it."""
        if self._frame is None or self._frame.t != self.clock.t:
            self._frame = self.replay.frame_at(self.clock.t)
        return self._frame

    @property
    def moment(self) -> Bookmark:
        return Bookmark(self.scenario, self.view, self.clock.t, self.clock.playing)

    @property
    def talk(self) -> Talk:
        shown = (self.trial, self.scenario.edits, self.scenario.trials_chosen)
        aside = tuple(
            one for one in self._worked_on.values() if (one.trial, one.edits, one.trials_chosen) != shown
        )
        clock = self.clock
        return Talk(
            self.origin, self.study, self.moment, self.bookmarks, aside, clock.speed, clock.loop, self.sounds
        )

    def open(self, study: Study, origin: Origin | None = None, first: Trial | None = None) -> None:
        self._begin(study, origin or Origin(tuple(trial.path for trial in study if trial.path)))
        trial = first or study[0]
        self._start(self._scenario_for(trial, ()))
        self.work_changed.emit()

    def restore(self, talk: Talk) -> None:
        self._begin(talk.study, talk.origin, talk.bookmarks)
        self._worked_on = {one.trial: one for one in (talk.shown.scenario, *talk.set_aside) if _is_work(one)}
        self.sounds = talk.sounds
        self.view = replace(self.view, look=replace(talk.shown.view.look, large=self.view.look.large))
        self.clock.set_speed(talk.speed)
        self.clock.set_loop(talk.loop)
        self.go_to(talk.shown)
        self.work_changed.emit()

    def _begin(self, study: Study, origin: Origin, bookmarks: Bookmarks = ()) -> None:
        self.study = study
        self.origin = origin
        self.bookmarks = bookmarks
        self.unsaved = False
        self.scores = ScoreBook(study.trials)
        self.history: History[Scenario | Bookmarks] = History(self._exchange)
        self._worked_on.clear()
        self.study_changed.emit()

    def complete(self, whole: Study) -> None:
        """Take in the rest of a study whose first trials are open. Work stays, and agents are refitted."""
        already_open = {(trial.path, trial.fingerprint): trial for trial in self.study}
        trials = [already_open.get((trial.path, trial.fingerprint), trial) for trial in whole]

        def among_all(scenario: Scenario) -> Scenario:
            return replace(
                scenario,
                training=scenario.training if scenario.trials_chosen else None,
                guests=tuple(replace(guest, training=None) for guest in scenario.guests),
                others=others_in_room(scenario.trial, trials),
            )

        self.study = replace(whole, trials=trials)
        self.scores = ScoreBook(trials)
        self.bookmarks = tuple(replace(one, scenario=among_all(one.scenario)) for one in self.bookmarks)
        self._worked_on = {trial: among_all(one) for trial, one in self._worked_on.items()}
        if self.trial in trials:
            self._cast(among_all(self.scenario))
        else:  # it has turned out to be a copy of another
            self.select(trials[0])
        self.study_changed.emit()

    def swap(self, old: Trial, new: Trial, origin: Origin) -> None:
        """Put a trial in another room in its place. Bookmarks stay, and its agents are fitted afresh."""
        trials = [new if trial is old else trial for trial in self.study]

        def swapped(scenario: Scenario) -> Scenario:
            guests = tuple(Guest(new, one.method) if one.trial is old else one for one in scenario.guests)
            if scenario.trial is old:
                scenario = Scenario(new, None, scenario.manner, scenario.method)
            return replace(scenario, guests=guests, others=others_in_room(scenario.trial, trials))

        bookmarks = tuple(replace(one, scenario=swapped(one.scenario)) for one in self.bookmarks)
        aside = tuple(swapped(one) for one in self._worked_on.values() if one.trial is not old)
        shown = replace(self.moment, scenario=swapped(self.scenario))
        unsaved = self.unsaved
        study = replace(self.study, trials=trials, cautions=list(cautions_about(trials)))
        self.restore(
            replace(self.talk, origin=origin, study=study, shown=shown, bookmarks=bookmarks, set_aside=aside)
        )
        self.set_unsaved(unsaved)

    def select(self, trial: Trial) -> None:
        self._start(self.scenario_with(trial))

    def open_trials_of(self, mark: Mark) -> None:
        """Show the first of a mark's trials, beside the mark's model if it has one, and list them all."""
        by_digest = {trial.digest: trial for trial in self.study}
        trials = {by_digest[digest]: value for digest, value in mark.trials.items() if digest in by_digest}
        if not trials:
            return
        own = self.method.model
        self.select(next(iter(trials)))
        model = self.models.get(mark.series.model)
        if model and not model.is_baseline and model.name != self.method.model:
            self.set_result(models=tuple(dict.fromkeys([own, *self.view.result.models])))
            self.set_method(self.method.with_model(model))
        self.trials_opened.emit(mark.tip.partition("\n")[0], trials)
        self.clock.set_playing(True)

    def _start(self, scenario: Scenario) -> None:
        """A trial is shown in its room, and never behind a result."""
        view = replace(self.view, layout=self._room_layout, caption="")
        self.go_to(Bookmark(scenario, view, 0, self.clock.playing))

    def scenario_with(self, trial: Trial) -> Scenario:
        """Further panes stay, and those of other models follow to the new trial."""
        guests = tuple(
            Guest(trial, guest.method) if guest.method and guest.trial is self.trial else guest
            for guest in self.scenario.guests
        )
        return self._scenario_for(trial, guests)

    def _scenario_for(self, trial: Trial, guests: tuple[Guest, ...]) -> Scenario:
        """With any work that was done on the trial."""
        fresh = Scenario(
            trial, None, self.scenario.manner, self.method, others=others_in_room(trial, self.study.trials)
        )
        return replace(self._worked_on.get(trial, fresh), guests=guests)

    def go_to(self, bookmark: Bookmark) -> None:
        self.view = replace(bookmark.view, look=self.view.look)
        self.clock.t = bookmark.t
        self._cast(bookmark.scenario)
        self.clock.set_playing(bookmark.playing)
        self.trial_changed.emit()
        self.set_view()

    def set_method(self, method: Method, training: Training | None = None) -> None:
        """With a training if the user chose the trials."""
        self._change(self.scenario.with_agent(method, training))

    def use_plugin(self, plugin: registry.Plugin) -> None:
        """Add its modules to the fit. Its code takes the place of any that has the same name."""
        modules = {module.name: module for module in self.method.modules} | plugin.modules
        method = self.method.with_model(plugin.models.get(self.method.model, self.method.definition))
        self.scores = ScoreBook(self.study.trials)  # a model that is loaded again may have changed
        if plugin.modules or self.method.model in plugin.models:
            self.set_method(replace(method, modules=tuple(modules.values())))
        else:
            self.replay_changed.emit()

    def set_guests(self, guests: tuple[Guest, ...]) -> None:
        self._cast(replace(self.scenario, guests=guests))

    def set_manner(self, manner: Manner) -> None:
        self._cast(replace(self.scenario, manner=manner))

    def set_fitted(self, scenario: Scenario, like: Replay | None = None) -> None:
        """The scenario on show, with its agents fitted or their intervals added.

        `like` is a replay of it that was made in the background, and lends what it has worked out.
        """
        try:
            self._show(scenario, "" if scenario.training else self.replay.no_agent, like)
        except Exception as error:  # a user's code may fit well, and fail only when the agent walks
            self.fit_failed(error)
            if not is_foreseen(error):
                raise

    def fill_in_later(self) -> None:
        """The caller is to work out what is `Replay.left_for_later`, and then call `show_filled_in`."""
        self._waits = False
        self.show_filled_in()

    def show_filled_in(self) -> None:
        self._show(self.scenario, self.replay.no_agent)

    def fit_failed(self, error: Exception) -> None:
        self._show(self.scenario, f"no agent: {describe(error)}")

    def edit(
        self, change: Callable[[Edit], Edit], gesture: object = None, *, from_start: bool = False
    ) -> None:
        """Change what is in force, from now on. Edits that were logged for later are dropped.

        An agent that has yet to set off, or has arrived, walks with the change from its start.
        """
        if (agent := self.replay.agent) is None:
            return
        t = self.clock.t
        walker = self.frame.walkers["agent"]
        current = agent.edit_at(t)
        if from_start or walker.waiting or walker.arrived:
            t = 0.0
        elif self.history.continues(gesture) and current.t > max(
            t - DRAG_LOG_S, agent.run.times[agent.point_at(t)]
        ):
            t = current.t
        edits = (*(edit for edit in self.scenario.edits if edit.t < t), replace(change(current), t=t))
        if len(edits) > limits.EDITS:
            raise ModvrError(f"a run holds at most {limits.EDITS:,} edits; walk it again from the start")
        plain = not any(edit.retuned or edit.rearranges(self.trial.room) for edit in edits)
        self._change(replace(self.scenario, edits=() if plain else edits), gesture)

    def rewrite_edits(self, change: Callable[[Edit], Edit]) -> None:
        """Change every edit of the log, as going back to the fitted model or the recorded room does."""
        room = self.trial.room
        edits = tuple(map(change, self.scenario.edits))
        self._change(
            replace(self.scenario, edits=tuple(one for one in edits if one.retuned or one.rearranges(room)))
        )

    @property
    def new_id(self) -> int:
        """For an object that is added."""
        return 1 + max([len(self.trial.room.objects), *(i for edit in self.scenario.edits for i in edit.ids)])

    def set_bookmarks(self, bookmarks: Bookmarks, gesture: object = None) -> None:
        if len(bookmarks) > limits.BOOKMARKS:
            raise ModvrError(f"a session holds at most {limits.BOOKMARKS} bookmarks")
        self.history.record(self.bookmarks, gesture)
        self.bookmarks = bookmarks
        self.set_unsaved(True)

    def set_unsaved(self, unsaved: bool) -> None:
        self.unsaved = unsaved
        self.work_changed.emit()

    def undo(self) -> None:
        self.history.undo()
        self.set_unsaved(True)

    def redo(self) -> None:
        self.history.redo()
        self.set_unsaved(True)

    def set_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        if stands_still(self.view):
            self.clock.set_playing(False)
        if self.view.layout is not Layout.RESULT:
            self._room_layout = self.view.layout
        self.view_changed.emit()

    def set_look(self, **changes: Any) -> None:
        self.set_view(look=replace(self.view.look, **changes))

    def set_surfaces(self, **changes: Any) -> None:
        self.set_view(surfaces=replace(self.view.surfaces, **changes))

    def set_result(self, **changes: Any) -> None:
        self.set_view(result=replace(self.view.result, **changes))

    def toggle_result(self) -> None:
        """Fill the picture with the result, or go back to the room."""
        self.set_view(layout=self._room_layout if self.view.layout is Layout.RESULT else Layout.RESULT)

    def set_camera(self, camera: Camera) -> None:
        self.view = self.view.through(camera)
        self.set_view(layout=self._room_layout)

    def _change(self, scenario: Scenario, gesture: object = None) -> None:
        # What cannot be walked is refused before anything is recorded.
        Replay(scenario, like=self.replay, waits=self._waits)
        work = _is_work(self.scenario) or _is_work(scenario)
        if work:
            self.history.record(self.scenario, gesture)
        self._remember(scenario)
        self._cast(scenario)
        self.set_unsaved(self.unsaved or work)

    def _exchange(self, state: Scenario | Bookmarks) -> Scenario | Bookmarks:
        if isinstance(state, tuple):
            before = self.bookmarks
            self.bookmarks = state
            return before
        if state.trial is not self.trial:
            self.select(state.trial)
        replaced = self.scenario
        self._remember(state)
        self._cast(replace(state, guests=replaced.guests))
        return replaced

    def _remember(self, scenario: Scenario) -> None:
        self._worked_on.pop(scenario.trial, None)
        if _is_work(scenario):
            self._worked_on[scenario.trial] = scenario

    def _cast(self, scenario: Scenario) -> None:
        reason = None if scenario.training else why_unusable(scenario.trial, scenario.method)
        self._show(scenario, "" if scenario.training else f"no agent: {reason}" if reason else FITTING)
        self.fit_wanted.emit()

    def _show(self, scenario: Scenario, no_agent: str, like: Replay | None = None) -> None:
        self.replay = Replay(scenario, no_agent=no_agent, like=like or self.replay, waits=self._waits)
        self._frame = None
        # The clock keeps its place until it is known how long the agents walk.
        may_last_longer = self.awaits_fit or not self.replay.knows_duration
        self.clock.set_duration(max(self.replay.duration_s, self.clock.t * may_last_longer))
        self.replay_changed.emit()
        self.clock.moved.emit()


def _is_work(scenario: Scenario) -> bool:
    return bool(scenario.edits) or scenario.trials_chosen
