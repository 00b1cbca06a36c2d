"""Session files. They name their data and hold everything else, so that nothing is fitted again.

They hold no code: a user's model or module is stored by its name, with the plug-in that it came from.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, TypeAdapter

from modvr.core import limits
from modvr.core.errors import InputError, MissingDataError, ModvrError
from modvr.core.module import Module
from modvr.core.parameters import ModuleParameters, Parameters
from modvr.core.progress import Progress, silent
from modvr.core.protocol import RANGES, Protocol
from modvr.core.room import Room
from modvr.core.trial import Label, Study, Trial, label
from modvr.io.documents import Document, Part
from modvr.io.download import study_folder
from modvr.io.load import Reading, sample_folder
from modvr.io.origin import Origin
from modvr.io.parameter_format import FitPart, as_in_version_1
from modvr.io.profile import Profile
from modvr.io.room_file import RoomFile
from modvr.io.room_format import Metres, RoomPart
from modvr.irl import registry
from modvr.irl.method import PAPER, Method, policy_of, with_code
from modvr.irl.model import Model
from modvr.irl.training import Training
from modvr.replay.clock import SPEEDS
from modvr.replay.edits import Edit
from modvr.replay.scenario import MOST_GUESTS, Bookmark, Guest, Manner, Scenario, others_in_room
from modvr.replay.talk import MissingPluginError, Talk
from modvr.replay.view import View
from modvr.sim.modules import module_named, modules_of

Seconds = Annotated[float, Field(ge=0, le=2 * limits.DURATION_S)]
Identity = Annotated[int, Field(ge=0, le=1_000_000)]
BUILT_IN = {"samples": sample_folder, "download": study_folder}
_VIEW = TypeAdapter(View)


def _in_order(view: View) -> dict[str, Any]:
    """So that the same session always gives the same file."""
    return _VIEW.dump_python(view, mode="json") | {"layers": sorted(view.layers)}


class PlacePart(Part):
    path: str
    """With forward slashes, from the session file's folder or from `within`."""
    within: Literal["samples", "download"] | None = None
    last_seen: str | None = None
    """The whole path of data outside the session file's folder, for when only the file is moved."""


class DataPart(Part):
    places: list[PlacePart] = Field(min_length=1)
    profile: Profile | None = None
    paired: bool = False
    room: RoomPart | None = None
    attached: dict[str, RoomPart] = Field(default={})


class TrialPart(Part):
    subject: Label = None
    trial: Label = None
    task: Label = None
    fingerprint: str | None = None


class TrainingPart(Part):
    fit: FitPart
    source: str = "parameters from a session file"
    detail: str = "The agent uses parameters from a session file."


class ModulePart(Part):
    name: str
    plugin: str | None = None
    """That of a user's module: a file's name, an entry point's, or "" for a script."""


class MethodPart(Part):
    model: str = PAPER.model
    plugin: str | None = None
    """That of a user's model."""
    protocol: Protocol = PAPER.protocol
    sparsity: float | None = None
    grid: float | None = None
    max_discount: float = PAPER.max_discount
    seed: int = PAPER.seed
    pooled: bool = False
    modules: list[ModulePart] = Field(default=[], max_length=limits.MODULES)

    @classmethod
    def of(cls, method: Method) -> Self:
        modules = [
            ModulePart(name=one.name, plugin=one.source) if one.distances else ModulePart(name=one.name)
            for one in method.modules
        ]
        rare = _given(pooled=method.pooled, modules=modules)
        if method.model not in registry.BUILT_IN:
            rare["plugin"] = method.definition.source
        return cls(
            model=method.model,
            protocol=method.protocol,
            sparsity=method.sparsity,
            grid=method.grid,
            max_discount=method.max_discount,
            seed=method.seed,
            **rare,
        )


class GuestPart(Part):
    trial: TrialPart
    method: MethodPart | None = None
    training: TrainingPart | None = None


class EditPart(Part):
    t: Seconds = 0.0
    room: RoomPart | None = None
    ids: list[Identity] | None = None
    movers: list[Identity] = Field(default=[])
    """The ids of the objects that follow their recorded tracks, from the places that `room` gives them."""
    start: tuple[Metres, Metres] | None = None
    modules: dict[str, tuple[float, float]] | None = None
    """Each one's reward and discount."""
    eta: Annotated[float, Field(ge=RANGES["eta"][0], le=RANGES["eta"][1])] | None = None


class ScenarioPart(Part):
    trial: TrialPart
    method: MethodPart = Field(default_factory=MethodPart)
    training: TrainingPart | None = None
    trials_chosen: bool = False
    manner: Manner = Manner()
    edits: list[EditPart] = Field(default=[], max_length=limits.EDITS)
    guests: list[GuestPart] = Field(default=[], max_length=MOST_GUESTS)


class BookmarkPart(ScenarioPart):
    t: Seconds = 0.0
    playing: bool = False
    film_s: Annotated[float, Field(gt=0, le=limits.DURATION_S)] | None = None
    view: Annotated[View, PlainSerializer(_in_order)] = View()


class TalkDocument(Document):
    FORMAT = "modvr-session"
    VERSION = 2

    data: DataPart
    shown: BookmarkPart
    bookmarks: list[BookmarkPart] = Field(default=[], max_length=limits.BOOKMARKS)
    set_aside: list[ScenarioPart] = Field(default=[])
    speed: float = Field(default=1.0, ge=SPEEDS[0], le=SPEEDS[-1])
    loop: bool = True
    sounds: bool = False

    def upgraded_from(self, version: int) -> Self:
        scenarios = [self.shown, *self.bookmarks, *self.set_aside] if version == 1 else []
        agents: list[ScenarioPart | GuestPart] = [*scenarios]
        agents += [guest for scenario in scenarios for guest in scenario.guests]
        for agent in agents:
            if agent.method:
                agent.method.protocol = as_in_version_1(agent.method.protocol)
            if agent.training:
                agent.training.fit.protocol = as_in_version_1(agent.training.fit.protocol)
        return self


def write_talk(talk: Talk, path: Path) -> None:
    TalkDocument(
        data=_data_part(talk.origin, path.resolve().parent),
        shown=_bookmark_part(talk.shown),
        bookmarks=[_bookmark_part(bookmark) for bookmark in talk.bookmarks],
        set_aside=[ScenarioPart(**_scenario_fields(scenario)) for scenario in talk.set_aside],
        speed=talk.speed,
        loop=talk.loop,
        sounds=talk.sounds,
    ).write(path)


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


def _data_part(origin: Origin, folder: Path) -> DataPart:
    if not origin.paths:
        raise ModvrError(
            "a session names the files of its data, and these trials have none; convert them first"
        )
    reading = origin.reading
    return DataPart(
        places=[_place_part(path.resolve(), folder) for path in origin.paths],
        **_given(
            profile=reading.profile and reading.profile.model_dump(mode="json", exclude_defaults=True),
            paired=origin.paired,
            room=reading.room and reading.room.part,
            attached={fingerprint: room.part for fingerprint, room in origin.attached},
        ),
    )


def _place_part(path: Path, folder: Path) -> PlacePart:
    for name, home in BUILT_IN.items():
        if path.is_relative_to(root := home().resolve()):
            return PlacePart.model_validate({"path": path.relative_to(root).as_posix(), "within": name})
    if path.is_relative_to(folder):
        return PlacePart(path=path.relative_to(folder).as_posix())
    way = Path(os.path.relpath(path, folder)) if path.anchor == folder.anchor else path
    return PlacePart(path=way.as_posix(), last_seen=path.as_posix())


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


def _bookmark_part(bookmark: Bookmark) -> BookmarkPart:
    return BookmarkPart(
        t=bookmark.t,
        playing=bookmark.playing,
        view=bookmark.view,
        **_given(film_s=bookmark.film_s),
        **_scenario_fields(bookmark.scenario),
    )


def _scenario_fields(scenario: Scenario) -> dict[str, Any]:
    return _guest_fields(scenario) | _given(
        trials_chosen=scenario.trials_chosen,
        manner=scenario.manner,
        edits=[_edit_part(edit, scenario.trial) for edit in scenario.edits],
        guests=[GuestPart(**_guest_fields(guest)) for guest in scenario.guests],
    )


def _guest_fields(who: Guest | Scenario) -> dict[str, Any]:
    trial = who.trial
    training = who.training
    return _given(
        trial=TrialPart(
            subject=trial.subject, trial=trial.trial, task=trial.task, fingerprint=trial.fingerprint.hex()
        ),
        method=who.method and MethodPart.of(who.method),
        training=training
        and TrainingPart(fit=FitPart.of(training.fit), source=training.source, detail=training.detail),
    )


def _edit_part(edit: Edit, trial: Trial) -> EditPart:
    fields = _given(start=edit.start, modules=edit.parameters and edit.parameters.values, eta=edit.eta)
    if edit.room is not trial.room:
        ordered = edit.by_kind()
        movers = [identity for identity, moves in zip(ordered.ids, ordered.room.moving, strict=True) if moves]
        still = replace(ordered.room, tracks=())  # the data has the tracks already
        fields |= _given(room=RoomPart.of(still), ids=ordered.ids, movers=movers)
    return EditPart(t=edit.t, **fields)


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


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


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
        return Bookmark(self.scenario(part), part.view, part.t, part.playing, part.film_s)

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
        room = part.room.room() if part.room else trial.room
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
