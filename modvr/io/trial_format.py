"""modvr's own trials: `NAME.trial.json` holds the labels and the room, and `NAME.track.csv` the samples."""

import csv
import math
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from modvr.core import limits
from modvr.core.arrays import Floats
from modvr.core.errors import InputError, ModvrError
from modvr.core.geometry import length, unit
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.track import Track
from modvr.core.trial import Label, Trial, label, task_label
from modvr.io.documents import Document, Part
from modvr.io.output import atomic
from modvr.io.table import Table, read_table

TRIAL_ENDING, TRACK_ENDING = ".trial.json", ".track.csv"
CHANNELS = {
    "height": ("z",),
    "rotation": ("qx", "qy", "qz", "qw"),
    "gaze": ("gaze_x", "gaze_y", "gaze_z"),
}
FLOOR_MARGIN_M = 1.5
DROPOUT_S = 0.5
HEAD_HEIGHTS_M = (0.2, 3.0)

Metres = Annotated[float, Field(ge=-limits.COORDINATE_M, le=limits.COORDINATE_M)]
Side = Annotated[float, Field(ge=1, le=3 * limits.COORDINATE_M)]


class ObjectPart(Part):
    x: Metres
    y: Metres
    z: Metres | None = None


class RoomPart(Part):
    size: tuple[Side, Side] = STUDY_FLOOR_M
    centre: tuple[Metres, Metres] = (0.0, 0.0)
    targets: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    obstacles: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    waypoints: list[tuple[Metres, Metres]] = Field(default=[], max_length=limits.WAYPOINTS)


class ContactPart(Part):
    kind: Annotated[Literal["target", "obstacle"], BeforeValidator(lambda kind: str(kind).strip().casefold())]
    index: int = Field(ge=0)
    t: float


class TrialDocument(Document):
    FORMAT, VERSION = "modvr-trial", 1

    subject: Label = None
    trial: Label = None
    task: Label = None
    simulated: bool = False
    samples: int | None = None
    room: RoomPart | None = None
    contacts: list[ContactPart] | None = None
    notes: object = None


def stem_of(path: Path) -> str:
    """NAME, from either file of a trial."""
    for ending in (TRIAL_ENDING, TRACK_ENDING):
        if path.name.casefold().endswith(ending):
            return path.name[: -len(ending)]
    return path.stem


def partner(path: Path, ending: str) -> Path:
    """The trial's other file, in whatever letter case it was saved."""
    expected = path.with_name(stem_of(path) + ending)
    if expected.exists():
        return expected
    return next(
        (file for file in path.parent.iterdir() if file.name.casefold() == expected.name.casefold()), expected
    )


def read_trial(path: Path) -> Trial:
    document = TrialDocument.read(path)
    track_path = partner(path, TRACK_ENDING)
    if not track_path.exists():
        raise InputError(path, f"its samples should be beside it in {track_path.name}, which is missing")
    table = read_table(track_path, ("t", "x", "y"), {name for names in CHANNELS.values() for name in names})
    if document.samples not in (None, len(table.lines)):
        cause = f'it has {len(table.lines)} samples where {path.name} says "samples": {document.samples}'
        raise InputError(track_path, f"{cause}; is it cut off?", table.lines[-1])
    track = _track(table, document.simulated)
    room = _floor_round(track) if document.room is None else _room(document.room)
    if room.contains(track.position).mean() < 0.5:
        cause = "most of the track lies outside the room; do they share their origin, axes and units?"
        raise InputError(track_path, cause, table.lines[int(room.contains(track.position).argmin())])
    if document.contacts is None:
        contact_times = room.contact_times(track.t, track.position)
    else:
        contact_times = _contact_times(path, document.contacts, room, table.columns["t"])
    name = label(stem_of(path) if document.trial is None else document.trial)
    derived = document.contacts is None and len(room.objects) > 0
    return Trial(
        label(document.subject), name, task_label(document.task), room, track, contact_times, derived, path
    )


def _track(table: Table, simulated: bool) -> Track:
    """Rows with neither x nor y are a dropout of the tracker, and are passed over if it is brief."""
    t = table.columns["t"]
    table.require(np.abs(t) < 1e12, "t is missing, or too large to be in seconds")
    table.require(np.diff(t, prepend=-np.inf) > 0, "t does not increase here, so this is not one trial")
    origin, hours = t[0], limits.DURATION_S // 3600
    table.require(t - origin <= limits.DURATION_S, f"the trial is over {hours} hours; is t in seconds?")
    tracked = ~(np.isnan(table.columns["x"]) & np.isnan(table.columns["y"]))
    last_tracked = np.maximum.accumulate(np.where(tracked, t, -np.inf))
    table.require(
        t - last_tracked <= DROPOUT_S, f"x and y are missing, at the start or for over {DROPOUT_S} s"
    )
    table = table[tracked]
    t, position = table.columns["t"], np.column_stack([table.columns["x"], table.columns["y"]])
    table.require(~np.isnan(position.sum(axis=1, where=~np.isinf(position))), "x or y is missing")
    table.require(
        np.abs(position).max(axis=1) <= limits.COORDINATE_M,
        f"x or y is over {limits.COORDINATE_M} m; is it in metres?",
    )

    height, rotation, gaze = (_channel(table, names) for names in CHANNELS.values())
    if height is not None:
        table.require(~np.isnan(height[:, 0]), "z is missing")
        cause = (
            f"z is not a head's height, from {HEAD_HEIGHTS_M[0]} to {HEAD_HEIGHTS_M[1]} m; is z up, and "
            "in metres from the floor?"
        )
        table.require(height[:, 0] == height[:, 0].clip(*HEAD_HEIGHTS_M), cause)
    if rotation is not None:
        table.require(
            np.abs(length(rotation) - 1) < 0.05, "qx, qy, qz, qw is missing, or not a unit quaternion"
        )
    if gaze is not None:
        size = length(gaze)
        valid = size > 0  # empty cells and zeros both mark a dropout
        table.require(
            ~valid | (np.abs(size - 1) < 0.05), "gaze_x, gaze_y, gaze_z is not a direction of length 1"
        )
        gaze = np.where(valid[:, None], unit(gaze), np.nan)
    return Track(t - t[0], position, None if height is None else height[:, 0], rotation, gaze, simulated)


def _channel(table: Table, names: tuple[str, ...]) -> Floats | None:
    missing = [name for name in names if name not in table.columns]
    if len(missing) == len(names):
        return None
    if missing:
        cause = f"the columns {', '.join(names)} go together, and {missing[0]} is missing"
        raise InputError(table.path, cause, table.header_line)
    values = np.column_stack([table.columns[name] for name in names])
    table.require(
        ~(np.fmax.reduce(np.abs(values), axis=1) > 1e12), f"a value of {', '.join(names)} is far too large"
    )
    return values


def _floor_round(track: Track) -> Room:
    low, high = track.position.min(axis=0), track.position.max(axis=0)
    (width, depth), (x, y) = (high - low + 2 * FLOOR_MARGIN_M).tolist(), ((low + high) / 2).tolist()
    return Room((width, depth), centre=(x, y))


def _room(part: RoomPart) -> Room:
    objects = [(one.x, one.y, math.nan if one.z is None else one.z) for one in part.targets + part.obstacles]
    is_target = np.arange(len(objects)) < len(part.targets)
    return Room(
        part.size,
        np.array(objects).reshape(-1, 3),
        is_target,
        np.array(part.waypoints).reshape(-1, 2),
        part.centre,
    )


def _contact_times(path: Path, contacts: list[ContactPart], room: Room, t: Floats) -> Floats:
    times = np.full(len(room.objects), np.inf)
    for i, contact in enumerate(contacts):
        rows = np.flatnonzero(room.is_target == (contact.kind == "target"))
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
    """Write `NAME.trial.json` at `path`, and `NAME.track.csv` beside it."""
    if not path.name.endswith(TRIAL_ENDING):
        raise ModvrError(f"{path}: a trial's name must end in {TRIAL_ENDING}")
    for old in (path, track_path := path.with_name(stem_of(path) + TRACK_ENDING)):
        if old.exists() and not overwrite:
            raise ModvrError(f"{old} exists; choose another name, or allow it with overwrite=True")
    room, track = trial.room, trial.track
    kinds: dict[Literal["target", "obstacle"], np.ndarray] = {
        "target": room.is_target,
        "obstacle": ~room.is_target,
    }
    targets, obstacles = (
        [ObjectPart(x=x, y=y, z=None if math.isnan(z) else z) for x, y, z in room.objects[rows]]
        for rows in kinds.values()
    )
    contacts = [
        ContactPart(kind=kind, index=index, t=t)
        for kind, rows in kinds.items()
        for index, t in enumerate(trial.contact_times[rows])
        if math.isfinite(t)
    ]
    off_centre: dict[str, Any] = {"centre": room.centre} if any(room.centre) else {}
    document = TrialDocument(
        subject=trial.subject,
        trial=trial.trial,
        task=trial.task,
        simulated=trial.simulated,
        samples=len(track),
        room=RoomPart(
            size=room.size,
            targets=targets,
            obstacles=obstacles,
            waypoints=room.waypoints.tolist(),
            **off_centre,
        ),
        contacts=None if trial.contacts_derived else sorted(contacts, key=lambda contact: contact.t),
    )
    channels = {names: getattr(track, channel) for channel, names in CHANNELS.items()}
    columns: dict[tuple[str, ...], Floats] = {("t", "x", "y"): np.column_stack([track.t, track.position])}
    columns |= {names: values for names, values in channels.items() if values is not None}
    with atomic(track_path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(name for names in columns for name in names)
        rows = np.column_stack(list(columns.values())).tolist()
        writer.writerows(["" if math.isnan(value) else value for value in row] for row in rows)
    document.write(path)
