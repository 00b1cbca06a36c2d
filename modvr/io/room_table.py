"""Rooms typed in a spreadsheet. Every column is used, named as not used, or refused."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from modvr.core import limits
from modvr.core.errors import InputError
from modvr.core.findings import Finding
from modvr.core.geometry import length
from modvr.core.room import WALL_HEIGHT_M
from modvr.core.track import Track
from modvr.core.words import one_line
from modvr.io import cells
from modvr.io.header import Header, find_header, plain_name
from modvr.io.kind_format import KNOWN_KINDS
from modvr.io.profile import METRES, OWN_FRAME, FrameOfReference, frame_of_preset
from modvr.io.room_file import RoomFile, room_finding
from modvr.io.room_format import RoomDocument, RoomPart, given_values
from modvr.io.room_rows import PLACES, RoomBuilder, RoomRow
from modvr.io.scene_format import STANDARD_AXES, ScenePart
from modvr.io.scenes.axes import SCENE_ENDINGS, to_room
from modvr.io.splitting import USUAL_NAMES, id_text
from modvr.io.table import Table, read_table
from modvr.io.text import quoted

KIND = "kind|type"
NAME = "name|label|id"
TIME = "t|time|time_s"
HEADING = "heading|heading_deg"
SIZES = ("size|diameter", "radius", "width", "depth", "height")
LENGTHS = ("x", "y", "z", *SIZES)
DESCRIPTION = {"shape": "shape", "colour": "colour|color", "contact": "contact", "reward": "reward"}
SELECTING = ("timestamp", "frame", "block", "session", "layout", "room", "scene", "level")
"""Columns that would change what a row means, whatever they hold."""
ROUTE_POINTS = 500
CLEARLY_NEARER = 0.6
LEAST_SPREAD_M = 0.2
LEAST_WALK_M = 2.0


def read_room(path: Path, preset: str | None = None) -> RoomFile | RoomTable:
    """A table whose axes are not given is read once the walks in it are known."""
    if path.suffix.casefold() in SCENE_ENDINGS:
        to_room(preset or STANDARD_AXES, path.suffix)  # wrong axes are refused before anything is read
        return RoomFile(path, RoomPart(scene=ScenePart(file=str(path.absolute()), axes=preset)))
    if path.suffix.casefold() != ".json":
        table = RoomTable(path)
        return table.in_frame(frame_of_preset(preset)) if preset else table
    if preset:
        raise InputError(
            path, "a JSON room is always in modvr's axes; only a table or a scene can be in others"
        )
    return RoomFile(path, RoomDocument.read(path))


class RoomTable:
    """A room's rows as they were typed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._header = header = find_header(path, [KIND, "x"])
        numbers = [name for name in (*LENGTHS, TIME, HEADING) if header.has([name])]
        texts = [
            name for name in (KIND, NAME, *DESCRIPTION.values(), *USUAL_NAMES.values()) if header.has([name])
        ]
        used = {header.index(name) for name in numbers + texts}
        others = [name for column, name in enumerate(header.unique_names) if name and column not in used]
        self._table = read_table(
            header, dict.fromkeys(numbers, cells.numbers), (*texts, *others), ragged=True
        )
        if len(self._table) > limits.ROOM_ROWS:
            raise InputError(path, f"it has more rows than a room's limit of {limits.ROOM_ROWS:,}")
        self._findings = _unused_columns(header, self._table, others)
        self.part: RoomPart | None = None
        """The room in the axes that were settled on, which is what a session stores."""

    def for_walks(self, tracks: Sequence[Track], frame: FrameOfReference | None) -> RoomFile:
        """In modvr's axes or in `frame`, the recordings' own: whichever puts the room round the walks."""
        if frame is None or frame == OWN_FRAME:
            return self.settled_in(OWN_FRAME)
        room = self._likelier(tracks, frame)
        self.part = room.part
        return room

    def settled_in(self, frame: FrameOfReference) -> RoomFile:
        room = self.in_frame(frame)
        self.part = room.part
        return room

    def _likelier(self, tracks: Sequence[Track], frame: FrameOfReference) -> RoomFile:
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
        own_m = _astray_m(own.part, tracks)
        theirs_m = _astray_m(theirs.part, tracks)
        if theirs_m < CLEARLY_NEARER * own_m:
            return theirs
        if own_m < CLEARLY_NEARER * theirs_m or own.part == theirs.part:
            return own
        remedy = "it is read in modvr's (z up), and room_axes in the profile or --room-axes can say otherwise"
        doubt = self._finding("that could be in modvr's axes or in the recording's", remedy)
        return replace(own, findings=(*own.findings, doubt))

    def _finding(self, found: str, done: str, lines: Sequence[int] = ()) -> Finding:
        return room_finding(self.path, found, done, lines)

    def in_frame(self, frame: FrameOfReference) -> RoomFile:
        right, forward, up = frame.axes.names
        if missing := [axis for axis in (right, forward) if axis not in self._table.columns]:
            cause = f"there is no column {missing[0]!r}; is {up} the height? (see --room-axes)"
            raise InputError(self.path, cause, self._header.line)
        builder = RoomBuilder(
            self.path,
            f"; is the unit right, and is {up} the height? (see --room-axes)",
            has_z=up in self._table.columns,
        )
        part = builder.part(list(self._rows(frame)))
        findings = [self._finding(*words) for words in self._findings]
        if builder.unused_sizes:
            found = "with a size that its path or floor cannot have"
            findings.append(self._finding(found, "it is not used", builder.unused_sizes))
        if builder.unused_colours:
            found = "with a colour that is unknown, or is a second one for its kind"
            findings.append(self._finding(found, "it is not used", builder.unused_colours))
        if builder.repeats:
            findings.append(
                self._finding("with an object that is given again", "it counts once", builder.repeats)
            )
        return RoomFile(self.path, part, tuple(findings))

    def _rows(self, frame: FrameOfReference) -> Iterator[RoomRow]:
        table = self._table
        empty = np.full(len(table), np.nan)
        metres = {name: METRES[frame.length_unit] * table.columns.get(name, empty) for name in LENGTHS}
        places = np.column_stack([metres[axis] for axis in frame.axes.names]) * frame.axes.matrix.sum(axis=1)
        # A heading turns about the file's own up axis, so a left-handed file's turns the other way.
        headings = table.columns.get(HEADING, empty) * round(np.linalg.det(frame.axes.matrix))
        for row, line in enumerate(table.lines.tolist()):
            texts = defaultdict(str, {name: column[row] for name, column in table.texts.items()})
            x, y, z = places[row].tolist()
            yield RoomRow(
                line,
                _kind_name(texts[KIND]),
                texts[KIND],
                one_line(texts[NAME]),
                x,
                y,
                z,
                t=float(table.columns.get(TIME, empty)[row]),
                heading_deg=float(headings[row]),
                sizes=given_values({name: float(metres[name][row]) for name in SIZES}),
                description=given_values({key: texts[name] for key, name in DESCRIPTION.items()}),
                labels=tuple(
                    (role, id_text(texts[name])) for role, name in USUAL_NAMES.items() if texts[name]
                ),
            )


def _kind_name(typed: str) -> str:
    name = "_".join(unicodedata.normalize("NFKC", typed).casefold().replace("-", " ").split())
    return singular if (singular := name.removesuffix("s")) in {*PLACES, *KNOWN_KINDS} else name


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
                f"the column {quoted(name)} cannot be used, and might change what its rows mean. Remove it, "
                "or call it t, heading, subject, trial or task if that is what it holds"
            )
            raise InputError(header.path, cause, header.line)
        harmless += [quoted(name)] if filled else []
    return [(f"with the column {name}", "it is not used") for name in harmless]


def _astray_m(part: RoomPart, tracks: Sequence[Track]) -> float:
    """How far a room's things are from the walks and the walks from them, and its objects above its walls."""
    room = part.furnished_with(part.per_trial[:1]).room()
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
