"""A session file as a talk, with its data found and opened."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from modvr.core.errors import InputError, MissingDataError, ModvrError
from modvr.core.module import Module
from modvr.core.parameters import ModuleParameters, Parameters
from modvr.core.progress import Progress, silent
from modvr.core.room import Room
from modvr.core.trial import Study, Trial, label
from modvr.io.load import Reading
from modvr.io.origin import Origin
from modvr.io.room_file import RoomFile
from modvr.irl import registry
from modvr.irl.method import PAPER, Method, policy_of, with_code
from modvr.irl.model import Model
from modvr.irl.training import Training
from modvr.replay.charts.catalogue import entry_named
from modvr.replay.edits import Edit
from modvr.replay.scenario import Bookmark, Guest, Scenario, others_in_room
from modvr.replay.talk import MissingPluginError, Talk
from modvr.replay.talk_format.old_cameras import in_room_coordinates
from modvr.replay.talk_format.schema import (
    BUILT_IN,
    BookmarkPart,
    DataPart,
    EditPart,
    GuestPart,
    MethodPart,
    PlacePart,
    ScenarioPart,
    TalkDocument,
    TrialPart,
)
from modvr.sim.modules import module_named, modules_of


def read_talk(
    path: Path, data: Sequence[Path] = (), progress: Progress = silent, method: Method = PAPER
) -> Talk:
    """Open a session and its data. No code is run: what it names must be built in, loaded or given.

    Args:
        path: The session's file.
        data: Places that stand in for those that the file names.
        progress: Told of each file of the data.
        method: It lends a script's own model and modules, wherever the file names them.
    """
    document = TalkDocument.read(path)
    origin = _origin(document.data, path, data)
    reader = _Reader(path, origin.load(progress), method)
    try:
        shown, *bookmarks = map(reader.bookmark, [document.shown, *document.bookmarks])
        set_aside = tuple(map(reader.scenario, document.set_aside))
    except InputError:
        raise
    except ModvrError as error:
        raise InputError(path, str(error)) from None
    study = replace(reader.study, cautions=[*reader.cautions.values(), *reader.study.cautions])
    return Talk(
        origin, study, shown, tuple(bookmarks), set_aside, document.speed, document.loop, document.sounds
    )


def _origin(part: DataPart, path: Path, data: Sequence[Path]) -> Origin:
    def find(place: PlacePart) -> Path:
        home = BUILT_IN[place.within]() if place.within else path.resolve().parent
        tried = [Path(os.path.normpath(home / one)) for one in (place.path, place.last_seen) if one]
        if found := next(filter(os.path.exists, tried), None):
            return found
        remedy = "run `modvr download`, or " if place.within == "download" else ""
        raise MissingDataError(
            path, f"its data is not at {tried[0] if tried else home}; {remedy}give the data's folder with it"
        )

    reading = Reading(profile=part.profile, room=RoomFile(path, part.room) if part.room else None)
    attached = tuple((fingerprint, RoomFile(path, room)) for fingerprint, room in part.attached.items())
    if part.paired and len(data) == 1 and data[0].is_dir():
        data = [data[0] / Path(place.path).name for place in part.places]
    return Origin(tuple(data or map(find, part.places)), reading, part.paired, attached)


def _with_tracks(room: Room, ids: Sequence[int], movers: Sequence[int], recorded: Room) -> Room:
    """An edited room, with its movers' tracks from the recorded one, where each object's index is its id."""
    if not movers:
        return room
    tracks = dict(enumerate(recorded.tracks))
    if not all(tracks.get(identity) for identity in movers):
        raise ModvrError("an edited room has a moving object that the trial's room does not have")
    return replace(
        room,
        tracks=tuple(tracks[identity] if identity in movers else None for identity in ids),
    )


class _Reader:
    """Turns parts back into scenarios of one study's trials."""

    def __init__(self, path: Path, study: Study, given: Method) -> None:
        self._path = path
        self._given = given
        self._rooms_modules = modules_of(trial.room for trial in study)
        self.study = study
        self.cautions: dict[Trial, InputError] = {}
        self._by_labels: dict[object, list[Trial]] = defaultdict(list)
        for trial in study:
            self._by_labels[trial.subject, trial.trial, trial.task].append(trial)

    def bookmark(self, part: BookmarkPart) -> Bookmark:
        scenario = self.scenario(part)
        view = part.view.view
        entry_named(view.result.chart)
        if part.view.centre is not None:
            view = in_room_coordinates(view, part.view.centre, scenario)
        return Bookmark(scenario, view, part.t, part.playing, part.film_s)

    def scenario(self, part: ScenarioPart) -> Scenario:
        own = self._guest(part)
        if any(first.t >= second.t for first, second in pairwise(part.edits)):
            raise ModvrError("the edits must be in order of time")
        assert own.method
        known = own.training.fit.modules if own.training else own.method.modules
        return Scenario(
            trial=own.trial,
            training=own.training,
            manner=part.manner,
            method=own.method,
            edits=tuple(self._edit(edit, own.trial, known) for edit in part.edits),
            guests=tuple(map(self._guest, part.guests)),
            others=others_in_room(own.trial, self.study.trials),
            trials_chosen=part.trials_chosen,
        )

    def _guest(self, part: GuestPart | ScenarioPart) -> Guest:
        trial = self._trial(part.trial)
        method = self._method(part.method) if part.method else None
        if (stored := part.training) is None:
            return Guest(trial, method)
        if not trial.room.has_goal:
            raise ModvrError(f"it has an agent in {trial.name}, whose room has no path and no goal now")
        fit = stored.fit.fit()
        model = self._model(fit.model, fit.plugins.get(fit.model))
        own = [self._module(name, fit.plugins[name]) for name in fit.parameters.values if name in fit.plugins]
        code = Method(protocol=fit.protocol, modules=tuple(own)).with_model(model)
        # A fit to chosen trials may have the modules of other rooms than the one that it walks in.
        fit = with_code(replace(fit, modules=self._rooms_modules), code)
        policy_of(fit)  # refused now, and not in the middle of the talk
        for module in fit.parameters:
            module_named(module.name, trial.room, fit.modules)
        return Guest(trial, method or code, Training(fit, stored.source, stored.detail))

    def _method(self, part: MethodPart) -> Method:
        return Method(
            model=part.model,
            protocol=part.protocol,
            sparsity=part.sparsity,
            grid=part.grid,
            max_discount=part.max_discount,
            seed=part.seed,
            pooled=part.pooled,
            modules=tuple(self._module(one.name, one.plugin) for one in part.modules),
            definition=self._model(part.model, part.plugin),
        )

    def _model(self, name: str, plugin: str | None) -> Model:
        if name == self._given.model:
            return self._given.definition
        with self._asking_for(plugin):
            return registry.model_named(name, plugin)

    def _module(self, name: str, plugin: str | None) -> Module:
        given = {module.name: module for module in self._given.modules if module.distances}
        if plugin is not None and name in given:
            return given[name]
        with self._asking_for(plugin):
            return registry.optional_module_named(name, plugin)

    @contextmanager
    def _asking_for(self, plugin: str | None) -> Iterator[None]:
        """Mark a failure to find a user's code as one that loading its plug-in would mend."""
        try:
            yield
        except ModvrError as error:
            if plugin is None:
                raise
            raise MissingPluginError(self._path, str(error)) from None

    def _trial(self, part: TrialPart) -> Trial:
        """By its walk, so that it may be renamed; or else by its labels, with a caution."""
        named = self._by_labels[label(part.subject), label(part.trial), label(part.task)]
        if same := next(
            (one for one in [*named, *self.study] if one.fingerprint.hex() == part.fingerprint), None
        ):
            return same
        if len(named) != 1:
            wanted = f"subject {part.subject}, trial {part.trial} of task {part.task}"
            raise MissingDataError(
                self._path, f"it shows {wanted}, and its data has {len(named) or 'no'} such walks"
            )
        if part.fingerprint:
            cause = f"the walk of {named[0].name} has changed since this was saved"
            self.cautions[named[0]] = InputError(self._path, cause)
        return named[0]

    @staticmethod
    def _edit(part: EditPart, trial: Trial, known: Sequence[Module]) -> Edit:
        room = replace(part.room.room(), scene=trial.room.scene) if part.room else trial.room
        ids = tuple(range(len(room.objects)) if part.ids is None else part.ids)
        if not len(set(ids)) == len(ids) == len(room.objects):
            raise ModvrError("an edit needs a different id for each object of its room")
        if not room.has_goal:
            raise ModvrError("an edited room needs a path or a goal")
        if part.room:
            room = _with_tracks(room, ids, part.movers, trial.room)
        modules = tuple(
            ModuleParameters(module_named(name, room, known).name, *pair)
            for name, pair in (part.modules or {}).items()
        )
        return Edit(part.t, room, ids, part.start, Parameters(modules) if modules else None, part.eta)
