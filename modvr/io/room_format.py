"""Rooms in JSON, or as a table typed in a spreadsheet."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, ValidationError

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.room import STUDY_FLOOR_M, Room
from modvr.core.trial import Trial
from modvr.io import cells
from modvr.io.documents import Document, Part, complaint
from modvr.io.profile import METRES, Axes, preset_named
from modvr.io.table import find_header
from modvr.io.text import quoted
from modvr.io.tracks import floor_round, require_inside

KINDS = {
    "target": "targets",
    "obstacle": "obstacles",
    "waypoint": "waypoints",
    "path": "waypoints",
    "start": "start",
    "goal": "goal",
    "floor": "floor",
}
KIND, NAME, HEIGHT, SIZE = "kind|type", "name|label", "height", "size|diameter"

Metres = Annotated[float, Field(ge=-limits.COORDINATE_M, le=limits.COORDINATE_M)]
Side = Annotated[float, Field(ge=1, le=3 * limits.COORDINATE_M)]


class ObjectPart(Part):
    x: Metres
    y: Metres
    z: Annotated[float, Field(ge=0, le=limits.COORDINATE_M)] | None = None
    size: Annotated[float, Field(gt=0, le=limits.COORDINATE_M)] | None = None
    """A sphere's diameter, or a cube's edge."""
    name: str | None = None


class RoomPart(Part):
    size: tuple[Side, Side] = STUDY_FLOOR_M
    centre: tuple[Metres, Metres] = (0.0, 0.0)
    fitted: bool = False
    targets: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    obstacles: list[ObjectPart] = Field(default=[], max_length=limits.OBJECTS)
    waypoints: list[tuple[Metres, Metres]] = Field(default=[], max_length=limits.WAYPOINTS)

    @classmethod
    def of(cls, room: Room) -> Self:
        sizes = np.full(len(room.objects), np.nan) if room.sizes is None else room.sizes
        parts = [
            ObjectPart(
                **_given(dict(zip(("x", "y", "z", "size", "name"), (*place, size, name), strict=True)))
            )
            for place, size, name in zip(
                room.objects.tolist(), sizes.tolist(), room.names or [""] * len(sizes), strict=True
            )
        ]
        targets, obstacles = (
            [parts[i] for i in np.flatnonzero(kind)] for kind in (room.is_target, ~room.is_target)
        )
        rare: dict[str, Any] = {"centre": room.centre} if any(room.centre) else {}
        rare |= {"fitted": True} if room.fitted else {}
        return cls(
            size=room.size,
            targets=targets,
            obstacles=obstacles,
            waypoints=room.waypoints.tolist(),
            **rare,
        )

    def room(self) -> Room:
        parts = self.targets + self.obstacles
        values = np.array([(one.x, one.y, one.z, one.size) for one in parts], dtype=float).reshape(-1, 4)
        names = tuple(" ".join((one.name or "").split()) for one in parts)
        waypoints, is_target = (
            np.array(self.waypoints).reshape(-1, 2),
            np.arange(len(parts)) < len(self.targets),
        )
        return Room(
            self.size,
            values[:, :3].copy(),
            is_target,
            waypoints,
            self.centre,
            values[:, 3].copy(),
            names,
            self.fitted,
        )


class RoomDocument(RoomPart, Document):
    FORMAT, VERSION, MARK = "modvr-room", 1, None


@dataclass(frozen=True)
class RoomFile:
    path: Path
    part: RoomPart

    def attach(self, trial: Trial) -> Trial:
        """The trial in this room, with contacts derived. With no size given, the floor is fitted."""
        room, track = self.part.room(), trial.track
        room = room if "size" in self.part.model_fields_set else floor_round(room, track.position)
        require_inside(trial.path or self.path, room, track)
        contacts, files = room.contact_times(track.t, track.position), (*trial.files, self.path)
        return replace(
            trial, room=room, contact_times=contacts, contacts_derived=len(contacts) > 0, files=files
        )


def read_room(path: Path, preset: str | None = None) -> RoomFile:
    """A table is in modvr's axes and metres, unless a preset names others."""
    if path.suffix.casefold() != ".json":
        return RoomFile(path, _read_table(path, preset_named(preset or "modvr")))
    if preset:
        raise InputError(path, "a JSON room is always in modvr's axes; only a table can be in others")
    return RoomFile(path, RoomDocument.read(path))


def _read_table(path: Path, preset: dict[str, Any]) -> RoomPart:
    to_room, scale = Axes(**preset["axes"]).matrix, METRES[preset["length_unit"]]
    up = "xyz"[int(np.abs(to_room[2]).argmax())]
    header = find_header(path, [KIND, *(axis for axis in "xyz" if axis != up)])
    names = (
        {axis: axis for axis in "xyz"}
        | {up: f"{up}|{HEIGHT}"}
        | {name: name for name in (SIZE, "radius", "width", "depth")}
    )
    wanted: dict[str, cells.Converter] = {
        name: cells.numbers for name in names.values() if header.has([name])
    }
    table = header.read(wanted | {name: np.array for name in (KIND, NAME) if header.has([name])}, ragged=True)
    values = {
        key: scale * table.columns.get(name, np.full(len(table), np.nan)) for key, name in names.items()
    }
    values[SIZE] = np.where(np.isnan(values[SIZE]), 2 * values["radius"], values[SIZE])
    places = np.column_stack([values[axis] for axis in "xyz"])[
        :, np.abs(to_room).argmax(axis=1)
    ] * to_room.sum(axis=1)

    found: dict[str, list[Any]] = {kind: [] for kind in KINDS.values()}
    for row, line in enumerate(table.lines.tolist()):
        typed = str(table.columns[KIND][row])
        kind, (x, y, z) = KINDS.get(typed.strip().casefold().removesuffix("s")), places[row].tolist()
        if kind is None:
            raise InputError(
                path, f"{quoted(typed)} is not a kind of thing; the kinds are {', '.join(KINDS)}", line
            )
        if kind in ("start", "goal", "floor") and found[kind]:
            raise InputError(path, f"the {kind} is given twice", line)
        name = str(table.columns[NAME][row]).strip() if NAME in table.columns else ""
        try:
            if kind == "floor":
                centre = np.nan_to_num([x, y]).tolist()
                found[kind].append(RoomPart(size=(values["width"][row], values["depth"][row]), centre=centre))
            else:
                height = z if kind in ("targets", "obstacles") else math.nan
                found[kind].append(
                    ObjectPart(
                        **_given({"x": x, "y": y, "z": height, "size": values[SIZE][row], "name": name})
                    )
                )
        except ValidationError as error:
            floor_cause = (
                f"a floor needs a width and a depth from 1 to {3 * limits.COORDINATE_M} m, near the origin"
            )
            cause = (
                floor_cause
                if kind == "floor"
                else f"{complaint(error)}; is the unit right, and is {up} the height? (see --room-axes)"
            )
            raise InputError(path, cause, line) from None
    route = [(one.x, one.y) for one in found["start"] + found["waypoints"] + found["goal"]]
    floor = found["floor"][0].model_dump(include={"size", "centre"}) if found["floor"] else {}
    try:
        return RoomPart(targets=found["targets"], obstacles=found["obstacles"], waypoints=route, **floor)
    except ValidationError as error:
        raise InputError(path, complaint(error)) from None


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value != "" and value == value}
