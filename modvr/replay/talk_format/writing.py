"""A talk as a session file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from modvr.core.errors import ModvrError
from modvr.core.trial import Trial
from modvr.io.origin import Origin
from modvr.io.parameter_format import FitPart
from modvr.io.room_format import RoomPart
from modvr.replay.edits import Edit
from modvr.replay.scenario import Bookmark, Guest, Scenario
from modvr.replay.talk import Talk
from modvr.replay.talk_format.schema import (
    BUILT_IN,
    BookmarkPart,
    DataPart,
    EditPart,
    GuestPart,
    MethodPart,
    PlacePart,
    ScenarioPart,
    StoredView,
    TalkDocument,
    TrainingPart,
    TrialPart,
    only_given,
)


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


def _data_part(origin: Origin, folder: Path) -> DataPart:
    if not origin.paths:
        raise ModvrError(
            "a session names the files of its data, and these trials have none; convert them first"
        )
    reading = origin.reading
    return DataPart(
        places=[_place_part(path.resolve(), folder) for path in origin.paths],
        **only_given(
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


def _bookmark_part(bookmark: Bookmark) -> BookmarkPart:
    return BookmarkPart(
        t=bookmark.t,
        playing=bookmark.playing,
        view=StoredView.of(bookmark.view),
        **only_given(film_s=bookmark.film_s),
        **_scenario_fields(bookmark.scenario),
    )


def _scenario_fields(scenario: Scenario) -> dict[str, Any]:
    return _guest_fields(scenario) | only_given(
        trials_chosen=scenario.trials_chosen,
        manner=scenario.manner,
        edits=[_edit_part(edit, scenario.trial) for edit in scenario.edits],
        guests=[GuestPart(**_guest_fields(guest)) for guest in scenario.guests],
    )


def _guest_fields(who: Guest | Scenario) -> dict[str, Any]:
    trial = who.trial
    training = who.training
    return only_given(
        trial=TrialPart(
            subject=trial.subject, trial=trial.trial, task=trial.task, fingerprint=trial.fingerprint.hex()
        ),
        method=who.method and MethodPart.of(who.method),
        training=training
        and TrainingPart(fit=FitPart.of(training.fit), source=training.source, detail=training.detail),
    )


def _edit_part(edit: Edit, trial: Trial) -> EditPart:
    fields = only_given(start=edit.start, modules=edit.parameters and edit.parameters.values, eta=edit.eta)
    if edit.room is not trial.room:
        ordered = edit.by_kind()
        movers = [identity for identity, moves in zip(ordered.ids, ordered.room.moving, strict=True) if moves]
        still = replace(ordered.room, tracks=())  # the data has the tracks already
        fields |= only_given(room=RoomPart.of(still), ids=ordered.ids, movers=movers)
    return EditPart(t=edit.t, **fields)
