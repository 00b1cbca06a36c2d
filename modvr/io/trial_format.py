"""modvr's own trials: `NAME.trial.json` holds the labels and the room, and `NAME.track.csv` the samples.

Gaze that has times of its own is in `NAME.gaze.csv`.
"""

import csv
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import InputError, ModvrError
from modvr.core.findings import Finding
from modvr.core.geometry import UNIT_WITHIN, length, unit
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.tasks import Instruction
from modvr.core.track import Disorder, Gaze, LoggedHits
from modvr.core.trial import Label, Trial, label, task_label
from modvr.core.words import one_line
from modvr.io import cells
from modvr.io.cleaning.trial import FOUND_AGAIN
from modvr.io.documents import Document, Part, any_case
from modvr.io.header import find_header
from modvr.io.output import OVERWRITE, atomic, atomic_folder
from modvr.io.paths import in_any_case
from modvr.io.room_format import RoomPart
from modvr.io.study_tasks import study_instruction
from modvr.io.table import Table, read_table
from modvr.io.tracks import checked_track, require_inside

TRIAL_ENDING, TRACK_ENDING, GAZE_ENDING = ENDINGS = ".trial.json", ".track.csv", ".gaze.csv"
POSITION = ("x", "y")
HEIGHT = ("z",)
ROTATION = ("qx", "qy", "qz", "qw")
GAZE_IN_ROOM = ("gaze_x", "gaze_y", "gaze_z")
GAZE_IN_HEAD = ("eye_x", "eye_y", "eye_z")
HIT = ("hit_x", "hit_y", "hit_z")
HIT_NAME = ("hit_name",)


class ContactPart(Part):
    kind: Annotated[str, any_case]
    index: int = Field(ge=0)
    t: float


class TrialDocument(Document):
    FORMAT = "modvr-trial"
    VERSION = 2

    subject: Label = None
    trial: Label = None
    task: Label = None
    instruction: Instruction = Instruction()
    in_crowd: bool = False
    simulated: bool = False
    samples: int | None = None
    gaze_samples: int | None = None
    floor_assumed: bool = False
    disorder: Disorder = Disorder()
    gaze_disorder: Disorder = Disorder()
    hit_names: tuple[str, ...] = Field(default=(), max_length=limits.PARTS)
    caution: str | None = None
    findings: tuple[Finding, ...] = ()
    room: RoomPart | None = None
    contacts: list[ContactPart] | None = None
    notes: object = None

    def upgraded_from(self, version: int) -> Self:
        """In version 1, tasks 1 to 4 were always the study's. They still are on the study's own floor."""
        if version == 1 and self.room and self.room.size == STUDY_FLOOR_M:
            self.instruction = study_instruction(task_label(self.task))
        return self


def stem_of(path: Path) -> str:
    """NAME, from any file of a trial."""
    return next(
        (path.name[: -len(ending)] for ending in ENDINGS if path.name.casefold().endswith(ending)), path.stem
    )


def partner(path: Path, ending: str) -> Path:
    """Another file of the trial, in whatever letter case it was saved."""
    return in_any_case(path.with_name(stem_of(path) + ending))


def read_trial(path: Path) -> Trial:
    """It has yet to be cleaned, which is also when contacts that the file does not give are derived."""
    document = TrialDocument.read(path)
    table = _read_samples(path, TRACK_ENDING, ["t", *POSITION], document.samples)
    t = table.columns["t"]
    height = _channel(table, HEIGHT)
    rotation = _channel(table, ROTATION)
    if rotation is not None:
        table.require(
            ~(np.abs(length(rotation) - 1) > UNIT_WITHIN), "qx, qy, qz, qw is not a unit quaternion"
        )
    position = np.column_stack([table.columns[name] for name in POSITION])
    table.require(
        np.isnan(position[:, 0]) == np.isnan(position[:, 1]), "x or y is missing, and the other is not"
    )
    heights = None if height is None else height[:, 0]
    track = checked_track(
        table, t - t[0], position, heights, rotation, heights_from_floor=not document.floor_assumed
    )
    apart = document.gaze_samples or partner(path, GAZE_ENDING).exists()
    gaze = _gaze(
        _read_samples(path, GAZE_ENDING, ["t"], document.gaze_samples) if apart else table,
        t[0],
        document,
    )
    if gaze and gaze.in_head and rotation is None:
        raise InputError(
            table.path, f"gaze in the head's axes needs the head's rotation, {', '.join(ROTATION)}"
        )
    track = replace(
        track,
        gaze=gaze,
        simulated=document.simulated,
        floor_assumed=document.floor_assumed,
        disorder=document.disorder,
    )

    room = Room(fitted=True) if document.room is None else document.room.room()
    findings = list(document.findings)
    scene_files = []
    if document.room and document.room.scene:
        from modvr.io.scenes.furnishing import furnished  # shapely is slow to import

        room, about_scene = furnished(room, document.room.scene.source(), position)
        findings += about_scene
        scene_files.append(Path(document.room.scene.file))
    if document.room is not None:
        require_inside(table.path, room, track)
    contact_times = _contact_times(path, document.contacts or [], room, t)
    labels = (
        label(document.subject),
        label(stem_of(path) if document.trial is None else document.trial),
        task_label(document.task),
    )
    files = (path, table.path, *([partner(path, GAZE_ENDING)] if apart else []), *scene_files)
    crowd = room.with_objects(np.flatnonzero(room.moving)) if document.in_crowd else None
    derived = document.contacts is None and len(room.objects) > 0
    return Trial(
        *labels,
        room,
        track,
        contact_times,
        derived,
        files,
        document.caution,
        tuple(dict.fromkeys(findings)),
        document.instruction,
        document.in_crowd,
        crowd,
    )


def _read_samples(trial_file: Path, ending: str, required: list[str], expected: int | None) -> Table:
    path = partner(trial_file, ending)
    if not path.exists():
        raise InputError(trial_file, f"its samples should be beside it in {path.name}, which is missing")
    header = find_header(path, required)
    names = list(required)
    for group in (HEIGHT, ROTATION, GAZE_IN_ROOM, GAZE_IN_HEAD, HIT, HIT_NAME):
        missing = [name for name in group if not header.has([name])]
        if 0 < len(missing) < len(group):
            raise InputError(
                path, f"the columns {', '.join(group)} go together, and {missing[0]} is missing", header.line
            )
        names += [] if missing else group
    table = read_table(header, dict.fromkeys(names, cells.numbers))
    if expected not in (None, len(table)):
        raise InputError(
            path,
            f"it has {len(table)} samples where {trial_file.name} says {expected}; is it cut off?",
            int(table.lines[-1]),
        )
    table.require(np.abs(table.columns["t"]) < 1e12, "t is missing, or too large to be in seconds")
    table.require(
        np.diff(table.columns["t"], prepend=-np.inf) > 1e-12,
        "t does not increase here, so this is not one trial",
    )
    return table


def _channel(table: Table, names: tuple[str, ...]) -> Floats | None:
    if names[0] not in table.columns:
        return None
    values = np.column_stack([table.columns[name] for name in names])
    table.require(
        ~(np.fmax.reduce(np.abs(values), axis=1) > 1e12), f"a value of {', '.join(names)} is far too large"
    )
    return values


def _gaze(table: Table, origin: float, document: TrialDocument) -> Gaze | None:
    names = GAZE_IN_ROOM if GAZE_IN_ROOM[0] in table.columns else GAZE_IN_HEAD
    if (vectors := _channel(table, names)) is None:
        return None
    size = length(vectors)
    valid = size > 0  # empty cells and zeros both mark a dropout
    table.require(
        ~valid | (np.abs(size - 1) < UNIT_WITHIN), f"{', '.join(names)} is not a direction of length 1"
    )
    return Gaze(
        table.columns["t"] - origin,
        np.where(valid[:, None], unit(vectors), np.nan),
        names == GAZE_IN_HEAD,
        document.gaze_disorder,
        hits=_hits(table, tuple(map(one_line, document.hit_names))),
    )


def _hits(table: Table, names: tuple[str, ...]) -> LoggedHits | None:
    points = _channel(table, HIT)
    numbers = _channel(table, HIT_NAME)
    if points is None and numbers is None:
        return None
    name_of = np.full(len(table), -1) if numbers is None else np.nan_to_num(numbers[:, 0], nan=-1)
    table.require(
        np.isin(name_of, np.arange(-1, len(names))), "hit_name is not a place in hit_names, counted from 0"
    )
    return LoggedHits(
        np.full((len(table), 3), np.nan) if points is None else points, names, name_of.astype(np.int64)
    )


def _contact_times(path: Path, contacts: list[ContactPart], room: Room, t: Floats) -> Floats:
    times = np.full(len(room.objects), np.inf)
    for i, contact in enumerate(contacts):
        rows = np.flatnonzero(room.of_kind(contact.kind))
        where = f"at contacts[{i}]: {contact.kind} {contact.index}"
        if contact.index >= len(rows):
            raise InputError(path, f"{where} does not exist; the room has {len(rows)}, counted from 0")
        if np.isfinite(times[rows[contact.index]]):
            raise InputError(path, f"{where} is touched twice, so this is not one trial")
        if not t[0] <= contact.t <= t[-1] + 1e-6:
            raise InputError(
                path, f"{where} is touched at {contact.t} s, outside the track's {t[0]} to {t[-1]} s"
            )
        times[rows[contact.index]] = contact.t - t[0]
    return times


def write_trial(trial: Trial, path: Path, *, overwrite: bool) -> None:
    """Write `NAME.trial.json` at `path`, and its samples beside it.

    The head's samples are the raw ones, which are cleaned again on opening. Gaze is as it was cleaned.
    """
    if not path.name.endswith(TRIAL_ENDING):
        raise ModvrError(f"{path}: a trial's name must end in {TRIAL_ENDING}")
    track_path, gaze_path = (path.with_name(stem_of(path) + ending) for ending in (TRACK_ENDING, GAZE_ENDING))
    if not overwrite and (old := next(filter(Path.exists, (path, track_path, gaze_path)), None)):
        raise ModvrError(f"{old} exists; choose another name, or allow it with {OVERWRITE}")
    room = trial.room
    gaze = trial.track.gaze
    track = trial.track.raw or trial.track
    lost = ~track.whole if track.tracked is None else ~track.tracked
    channels = {POSITION: track.position, HEIGHT: track.height, ROTATION: track.rotation}
    columns: dict[tuple[str, ...], Floats] = {("t",): track.t}
    columns |= {
        names: np.where(lost, np.nan, values.T).T for names, values in channels.items() if values is not None
    }
    looks: dict[tuple[str, ...], Floats] = (
        {GAZE_IN_HEAD if gaze.in_head else GAZE_IN_ROOM: gaze.direction} if gaze else {}
    )
    if gaze and gaze.hits:
        looks |= {HIT: gaze.hits.points, HIT_NAME: np.where(gaze.hits.name_of < 0, np.nan, gaze.hits.name_of)}
    apart = gaze is not None and not np.array_equal(gaze.t, track.t)

    contacts = [
        ContactPart.model_validate({"kind": kind.name, "index": index, "t": t})
        for kind in room.kinds
        for index, t in enumerate(trial.contact_times[room.of_kind(kind.name)])
        if math.isfinite(t)
    ]
    rare: dict[str, Any] = {
        "gaze_samples": len(gaze) if gaze and apart else None,
        "floor_assumed": track.floor_assumed,
        "disorder": track.disorder,
        "gaze_disorder": gaze.disorder if gaze else Disorder(),
        "hit_names": gaze.hits.names if gaze and gaze.hits else (),
        "instruction": trial.instruction,
        "in_crowd": trial.in_crowd,
        "caution": trial.caution,
        "findings": tuple(one for one in trial.findings if one.kind not in FOUND_AGAIN),
    }
    if not room.is_bare and np.abs(np.vstack([room.centre, room.waypoints])).max() > limits.COORDINATE_M:
        raise ModvrError(
            f"{trial.name} cannot be saved: its room is over {limits.COORDINATE_M} m from the origin"
        )
    document = TrialDocument(
        subject=trial.subject,
        trial=trial.trial,
        task=trial.task,
        simulated=trial.simulated,
        samples=len(track),
        room=None if room.is_bare else RoomPart.of(room, with_scene=True),
        contacts=None if trial.contacts_derived else sorted(contacts, key=lambda contact: contact.t),
        **{name: value for name, value in rare.items() if value != TrialDocument.model_fields[name].default},
    )
    with atomic_folder(path.parent, outdated=[gaze_path.name]) as draft:  # no file goes until all are written
        _write_samples(draft / track_path.name, columns if apart else columns | looks)
        if gaze and apart:
            _write_samples(draft / gaze_path.name, {("t",): gaze.t, **looks})
        document.write(draft / path.name, path.parent)


def _write_samples(path: Path, columns: dict[tuple[str, ...], Floats]) -> None:
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(name for names in columns for name in names)
        rows = np.column_stack(list(columns.values()))
        writer.writerows(["" if math.isnan(value) else value for value in row.tolist()] for row in rows)
