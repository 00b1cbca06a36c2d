"""Session files. They name their data and hold everything else, so that nothing is fitted again."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, TypeAdapter

from modvr.core import limits
from modvr.core.errors import InputError, MissingDataError, ModvrError
from modvr.core.parameters import ModuleParameters, Parameters
from modvr.core.progress import Progress, silent
from modvr.core.protocol import RANGES
from modvr.core.trial import Label, Study, Trial, label
from modvr.io.documents import Document, Part
from modvr.io.download import study_folder
from modvr.io.load import Reading, sample_folder
from modvr.io.origin import Origin
from modvr.io.parameter_format import FitPart, as_in_version_1
from modvr.io.profile import Profile
from modvr.io.room_format import Metres, RoomFile, RoomPart
from modvr.irl.method import PAPER, Method, policy_of
from modvr.irl.training import Training
from modvr.replay.clock import SPEEDS
from modvr.replay.edits import Edit
from modvr.replay.scenario import MOST_GUESTS, Bookmark, Guest, Manner, Scenario, others_in_room
from modvr.replay.talk import Talk
from modvr.replay.view import View
from modvr.sim.modules import module_named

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


class GuestPart(Part):
    trial: TrialPart
    method: Method | None = None
    training: TrainingPart | None = None


class EditPart(Part):
    t: Seconds = 0.0
    room: RoomPart | None = None
    ids: list[Identity] | None = None
    start: tuple[Metres, Metres] | None = None
    modules: dict[str, tuple[float, float]] | None = None
    """Each one's reward and discount."""
    eta: Annotated[float, Field(ge=RANGES["eta"][0], le=RANGES["eta"][1])] | None = None


class ScenarioPart(Part):
    trial: TrialPart
    method: Method = PAPER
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
    FORMAT, VERSION = "modvr-session", 2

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
                agent.method = replace(agent.method, protocol=as_in_version_1(agent.method.protocol))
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


def read_talk(path: Path, data: Sequence[Path] = (), progress: Progress = silent) -> Talk:
    """`data` stands in for the places that the file names."""
    document = TalkDocument.read(path)
    origin = _origin(document.data, path, data)
    reader = _Reader(path, origin.load(progress))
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
        remedy = "run `modvr download`, or " * (place.within == "download")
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
    trial, training = who.trial, who.training
    return _given(
        trial=TrialPart(
            subject=trial.subject, trial=trial.trial, task=trial.task, fingerprint=trial.fingerprint.hex()
        ),
        method=who.method,
        training=training
        and TrainingPart(fit=FitPart.of(training.fit), source=training.source, detail=training.detail),
    )


def _edit_part(edit: Edit, trial: Trial) -> EditPart:
    ordered = None if edit.room is trial.room else edit.targets_first()
    modules = edit.parameters and edit.parameters.values
    room = {"room": RoomPart.of(ordered.room), "ids": ordered.ids} if ordered else {}
    return EditPart(t=edit.t, **_given(start=edit.start, modules=modules, eta=edit.eta), **_given(**room))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


class _Reader:
    """Turns parts back into scenarios of one study's trials."""

    def __init__(self, path: Path, study: Study) -> None:
        self._path, self.study = path, study
        self.cautions: dict[Trial, InputError] = {}
        self._by_labels: dict[object, list[Trial]] = defaultdict(list)
        for trial in study:
            self._by_labels[trial.subject, trial.trial, trial.task].append(trial)

    def bookmark(self, part: BookmarkPart) -> Bookmark:
        part.view.surfaces.check()
        return Bookmark(self.scenario(part), part.view, part.t, part.playing, part.film_s)

    def scenario(self, part: ScenarioPart) -> Scenario:
        own = self._guest(part)
        if any(first.t >= second.t for first, second in pairwise(part.edits)):
            raise ModvrError("the edits must be in order of time")
        edits = tuple(self._edit(edit, own.trial) for edit in part.edits)
        guests, others = tuple(map(self._guest, part.guests)), others_in_room(own.trial, self.study.trials)
        return Scenario(
            own.trial, own.training, part.manner, part.method, edits, guests, others, part.trials_chosen
        )

    def _guest(self, part: GuestPart | ScenarioPart) -> Guest:
        trial, stored = self._trial(part.trial), part.training
        if stored is None:
            return Guest(trial, part.method)
        policy_of(fit := stored.fit.fit())  # refused now, and not in the middle of the talk
        for module in fit.parameters:
            module_named(module.name)
        if not trial.room.has_path:
            raise ModvrError(f"it has an agent in {trial.name}, whose room has no path now")
        return Guest(
            trial,
            part.method or Method(protocol=fit.protocol).with_model(fit.model),
            Training(fit, stored.source, stored.detail),
        )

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
    def _edit(part: EditPart, trial: Trial) -> Edit:
        room = part.room.room() if part.room else trial.room
        ids = tuple(range(len(room.objects)) if part.ids is None else part.ids)
        if not len(set(ids)) == len(ids) == len(room.objects):
            raise ModvrError("an edit needs a different id for each object of its room")
        if not room.has_path:
            raise ModvrError("an edited room needs a path of two or more waypoints")
        modules = (
            ModuleParameters(module_named(name).name, *pair) for name, pair in (part.modules or {}).items()
        )
        return Edit(
            part.t, room, ids, part.start, Parameters(tuple(modules)) if part.modules else None, part.eta
        )
