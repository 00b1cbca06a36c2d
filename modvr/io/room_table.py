"""Rooms typed in a spreadsheet. Every column is used, named as not used, or refused."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import length
from modvr.core.room import WALL_HEIGHT_M
from modvr.core.track import Track
from modvr.io import cells
from modvr.io.documents import complaint
from modvr.io.header import Header, find_header, plain_name
from modvr.io.profile import METRES, OWN_FRAME, Frame, frame_of_preset
from modvr.io.room_format import BoxPart, ObjectPart, RoomDocument, RoomFile, RoomPart, given_values
from modvr.io.table import Table, read_table
from modvr.io.text import quoted

KINDS = {
    "target": "targets",
    "obstacle": "obstacles",
    "waypoint": "waypoints",
    "path": "waypoints",
    "start": "start",
    "goal": "goal",
    "floor": "floor",
}
KIND, NAME, SIZE = "kind|type", "name|label|id", "size|diameter"
SIZES = (SIZE, "radius", "width", "depth")
NUMBERS = ("x", "y", "z", "height", *SIZES)
SELECTING = (
    *("t", "time", "timestamp", "frame", "trial", "subject", "participant", "task"),
    *("condition", "block", "session", "layout", "room", "scene", "level", "shape"),
)
"""Columns that would change what a row means, whatever they hold."""
BAD_FLOOR = f"a floor needs a width and a depth from 1 to {3 * limits.COORDINATE_M} m, near the origin"
ROUTE_POINTS = 500
CLEARLY_NEARER = 0.6
LEAST_SPREAD_M, LEAST_WALK_M = 0.2, 2.0


def read_room(path: Path, preset: str | None = None) -> "RoomFile | RoomTable":
    """A table whose axes are not given is read once the walks in it are known."""
    if path.suffix.casefold() != ".json":
        table = RoomTable(path)
        return table.in_frame(frame_of_preset(preset)) if preset else table
    if preset:
        raise InputError(path, "a JSON room is always in modvr's axes; only a table can be in others")
    return RoomFile(path, RoomDocument.read(path))


class RoomTable:
    """A room's rows as they were typed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._header = header = find_header(path, [KIND, "x"])
        numbers = [name for name in NUMBERS if header.has([name])]
        texts = [name for name in (KIND, NAME) if header.has([name])]
        used = {header.index(name) for name in numbers + texts}
        others = [name for column, name in enumerate(header.unique_names) if name and column not in used]
        self._table = read_table(
            header, dict.fromkeys(numbers, cells.numbers), (*texts, *others), ragged=True
        )
        self._findings = _unused_columns(header, self._table, others)
        self.part: RoomPart | None = None
        """The room in the axes that were settled on, which is what a session stores."""

    def for_walks(self, tracks: Sequence[Track], frame: Frame | None) -> RoomFile:
        """In modvr's axes or in `frame`, the recordings' own: whichever puts the room round the walks."""
        if frame is None or frame == OWN_FRAME:
            return self.settled_in(OWN_FRAME)
        room = self._likelier(tracks, frame)
        self.part = room.part
        return room

    def settled_in(self, frame: Frame) -> RoomFile:
        room = self.in_frame(frame)
        self.part = room.part
        return room

    def _likelier(self, tracks: Sequence[Track], frame: Frame) -> RoomFile:
        readings: list[RoomFile | InputError] = []
        for candidate in (OWN_FRAME, frame):
            try:
                readings.append(self.in_frame(candidate))
            except InputError as error:
                readings.append(error)
        own, theirs = readings
        if isinstance(theirs, InputError):
            if isinstance(own, InputError):
                raise own
            return own
        theirs = replace(
            theirs,
            findings=(
                *theirs.findings,
                self._finding("that fits only in the recording's axes", "it is read in those"),
            ),
        )
        if isinstance(own, InputError):
            return theirs
        own_m, theirs_m = _astray_m(own.part, tracks), _astray_m(theirs.part, tracks)
        if theirs_m < CLEARLY_NEARER * own_m:
            return theirs
        if own_m < CLEARLY_NEARER * theirs_m or own.part == theirs.part:
            return own
        remedy = "it is read in modvr's (z up), and room_axes in the profile or --room-axes can say otherwise"
        doubt = self._finding("that could be in modvr's axes or in the recording's", remedy)
        return replace(own, findings=(*own.findings, doubt))

    def _finding(self, found: str, done: str, lines: Sequence[int] = ()) -> Finding:
        return Finding(FindingKind.ROOM, f"has a room, {self.path.name}, {found}", done, lines=tuple(lines))

    def in_frame(self, frame: Frame) -> RoomFile:
        table = self._table
        right, forward, up = frame.axes.names
        if missing := [axis for axis in (right, forward) if axis not in table.columns]:
            cause = f"there is no column {missing[0]!r}; is {up} the height? (see --room-axes)"
            raise InputError(self.path, cause, self._header.line)
        empty = np.full(len(table), np.nan)
        values = {name: METRES[frame.length_unit] * table.columns.get(name, empty) for name in NUMBERS}
        if up not in table.columns:  # `height` is then the centre's, and otherwise a box's own
            values[up] = values["height"]
            values["height"] = empty
        places = np.column_stack([values[axis] for axis in frame.axes.names]) * frame.axes.matrix.sum(axis=1)

        found: dict[str, list[Any]] = {kind: [] for kind in KINDS.values()}
        unused = []
        for row, line in enumerate(table.lines.tolist()):
            typed = table.texts[KIND][row]
            kind = KINDS.get(typed.casefold().removesuffix("s"))
            if kind is None:
                cause = f"{quoted(typed)} is not a kind of thing; the kinds are {', '.join(KINDS)}"
                raise InputError(self.path, cause, line)
            if kind in ("start", "goal", "floor") and found[kind]:
                raise InputError(self.path, f"the {kind} is given twice", line)
            sizes = given_values({name: float(values[name][row]) for name in (*SIZES, "height")})
            name = table.texts[NAME][row] if NAME in table.texts else ""
            try:
                found[kind].append(_thing(kind, name, places[row].tolist(), sizes))
            except ValidationError as error:
                cause = f"{complaint(error)}; is the unit right, and is {up} the height? (see --room-axes)"
                if kind == "floor":
                    cause = BAD_FLOOR
                raise InputError(self.path, cause, line) from None
            except ValueError as error:
                raise InputError(self.path, str(error), line) from None
            if any(sizes.values()):
                unused.append(line)

        route = [(one.x, one.y) for one in found["start"] + found["waypoints"] + found["goal"]]
        floor = found["floor"][0].model_dump(include={"size", "centre"}) if found["floor"] else {}
        try:
            part = RoomPart(targets=found["targets"], obstacles=found["obstacles"], waypoints=route, **floor)
        except ValidationError as error:
            raise InputError(self.path, complaint(error)) from None
        findings = [self._finding(*words) for words in self._findings]
        if unused:
            findings.append(
                self._finding("with a size that its path or floor cannot have", "it is not used", unused)
            )
        return RoomFile(self.path, part, tuple(findings))


def _thing(kind: str, name: str, place: list[float], sizes: dict[str, float]) -> ObjectPart | RoomPart:
    """A row's floor, object or point of the path. The sizes that it uses are taken out of `sizes`."""
    x, y, z = place
    if kind == "floor":
        size = (sizes.pop("width", np.nan), sizes.pop("depth", np.nan))
        return RoomPart(size=size, centre=np.nan_to_num([x, y]).tolist())
    if kind not in ("targets", "obstacles"):
        return ObjectPart(**given_values({"x": x, "y": y}))
    fields = given_values({"x": x, "y": y, "z": z, "name": name})
    box = {
        side: sizes.pop(side)
        for side in ("width", "depth", "height")
        if kind == "obstacles" and side in sizes
    }
    diameters = {2 * value if key == "radius" else value for key, value in sizes.items()}
    sizes.clear()
    if len(diameters) > 1:
        shape = "a target is a sphere, with one size" if kind == "targets" else "a size is twice the radius"
        raise ValueError(f"the row gives sizes that differ, but {shape}")
    if diameters:
        fields["size"] = diameters.pop()
    return BoxPart.model_validate({**fields, **box}) if kind == "obstacles" else ObjectPart(**fields)


def _unused_columns(header: Header, table: Table, names: list[str]) -> list[tuple[str, str]]:
    """Words and row numbers change nothing in a room, and are named. Other numbers might, and are refused."""
    harmless = []
    for name in names:
        filled = [cell for cell in table.texts[name] if cell]
        numeric = [cell for cell in filled if cells.is_number(cell)]
        counts_rows = any(filled == [str(first + row) for row in range(len(filled))] for first in (0, 1))
        selects = plain_name(name) in SELECTING or plain_name(name).startswith(("trial", "time"))
        if filled and (selects or (2 * len(numeric) > len(filled) and not counts_rows)):
            cause = (
                f"the column {quoted(name)} cannot be used: a room's objects keep their places, lie along "
                "the axes, and are the same in every trial. Remove the column, or give each recording its "
                "own NAME.room.csv"
            )
            raise InputError(header.path, cause, header.line)
        harmless += [quoted(name)] if filled else []
    return [(f"with the column {name}", "it is not used") for name in harmless]


def _astray_m(part: RoomPart, tracks: Sequence[Track]) -> float:
    """How far a room's things are from the walks and the walks from them, and its objects above its walls."""
    room = part.room()
    route = np.vstack([track.position for track in tracks])
    route = route[:: len(route) // ROUTE_POINTS + 1]
    things = np.vstack([room.objects[:, :2], room.waypoints])
    if not len(things):
        return float(1 - room.contains(route).mean())
    too_high_m = np.maximum(room.centres[:, 2] - WALL_HEIGHT_M, 0).max(initial=0)
    if len(things) > 1 and length(np.ptp(things, axis=0)) < LEAST_SPREAD_M:
        return np.inf  # metres were read as centimetres
    if length(np.ptp(route, axis=0)) < LEAST_WALK_M:  # things may be at any distance from someone who stands
        return float(too_high_m)
    apart = length(things[:, None] - route)
    return float(apart.min(axis=1).mean() + apart.min(axis=0).mean() / 4 + too_high_m)
