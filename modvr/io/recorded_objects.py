"""Objects that come with a recording: in columns of its table, in a second table, or in a map."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from modvr.core import limits
from modvr.core.arrays import Floats, Mask
from modvr.core.errors import InputError
from modvr.core.findings import Finding, FindingKind
from modvr.core.geometry import bearing, direction, length
from modvr.core.kinds import Kind
from modvr.core.movement import ObjectTrack
from modvr.core.room import Room
from modvr.core.trial import label
from modvr.io.header import Header, find_header
from modvr.io.profile import METRES, Profile
from modvr.io.profile_objects import ObjectColumns, ObstacleMap
from modvr.io.sample_rows import read_samples, rules_hold, values_of
from modvr.io.splitting import Key, Splitter, id_text, rows_by_value
from modvr.io.table import NoRowsError, Table
from modvr.io.text import read_bytes
from modvr.io.timing import TimeColumn

AWAY_S = 1.0
AWAY_INTERVALS = 5
"""An object with no sample for this long, and for this many usual intervals, has left and comes back."""
TOO_MANY_OBJECTS = f"a walk meets more than the limit of {limits.OBJECTS:,} objects"
LINE_THICKNESS_M = 0.06


@dataclass(frozen=True, eq=False)
class RecordedObject:
    """One object on its way into a room."""

    kind: str
    name: str
    centre: tuple[float, float, float]
    track: ObjectTrack | None = None
    heading: float = 0.0
    sides_m: tuple[float, float, float] = (np.nan, np.nan, np.nan)


def room_of(things: list[RecordedObject], kinds: tuple[Kind, ...]) -> Room:
    """The objects, on a floor that has yet to be fitted."""
    names = [kind.name for kind in kinds]
    return Room(
        objects=np.array([thing.centre for thing in things]).reshape(-1, 3),
        names=tuple(thing.name for thing in things),
        fitted=True,
        extents=np.array([thing.sides_m for thing in things]).reshape(-1, 3),
        kinds=kinds,
        kind_of=np.array([names.index(thing.kind) for thing in things], dtype=np.int64),
        headings=np.array([thing.heading for thing in things]),
        tracks=tuple(thing.track for thing in things),
    )


def with_company(first_s: ArrayLike, last_s: ArrayLike, duration_s: float) -> Mask:
    """Whether something that is there between these times can meet a walk, or an agent twice as slow."""
    return np.greater_equal(last_s, 0) & np.less_equal(first_s, 2 * duration_s + 10)


class ObjectTable:
    """The rows of one entry of a profile's `objects`."""

    def __init__(
        self,
        profile: Profile,
        columns: ObjectColumns,
        head: Header,
        head_clock: TimeColumn,
        splitter: Splitter,
    ) -> None:
        self._profile = profile
        self._columns = columns
        self.path = columns.path_beside(head.path)
        self._is_the_heads = self.path == head.path
        self._table: Table | None = None
        self._findings: list[Finding] = []
        if not self.path.is_file():
            if columns.optional:
                return
            raise InputError(
                head.path, f"its {columns.kind} should be beside it in {self.path.name}, which is missing"
            )
        header = head if self._is_the_heads else find_header(self.path, columns.required)
        self._clock = TimeColumn.of(columns.time, header) if columns.time else head_clock
        self._head_tick_s = head_clock.tick_s
        # In a crowd the column of trials tells people apart, and the objects are there for them all.
        people = splitter.labels.get("trial") if profile.others else None
        self._shared = {
            place: name
            for place, name in enumerate(splitter.columns)
            if name != people and header.has([name])
        }
        try:
            rows = read_samples(
                header,
                self._clock,
                [],
                optional=columns.numbers,
                rules=columns.invalid,
                skip=profile.skip if header == head and columns.skip is None else columns.skip or [],
                labels=(*self._shared.values(), *filter(None, [columns.id])),
                most_rows=None,
            )
        except NoRowsError:
            return
        self._table = rows.table
        self._findings = rows.findings

    def findings(self, told: list[Finding]) -> list[Finding]:
        """Of the table's lines and cells that could not be read, without those that have been told."""
        whose = f"has its {self._columns.kind} in {self.path.name}, which"
        return [
            replace(one, found=f"{whose} {one.found}")
            for one in self._findings
            if not (self._is_the_heads and one in told)
        ]

    def things(self, key: Key, origin: float, start_s: float, duration_s: float) -> Iterator[RecordedObject]:
        """Those of one trial, whose clock begins `start_s` after the tick `origin`."""
        if (table := self._table) is None:
            return
        for place, name in self._shared.items():
            wanted = label(id_text(key[place]))
            cells = [cell for cell in set(table.texts[name]) if label(id_text(cell)) == wanted]
            table = table[np.isin(table.texts[name], cells)]
        if self._clock.tick_s != self._head_tick_s:
            origin = origin * self._head_tick_s / self._clock.tick_s
        t = self._clock.seconds(table, origin) - start_s
        if self._columns.id is None:
            yield from self._stays(table, t, self._columns.name, duration_s)
            return
        for (name,), own in rows_by_value([table.texts[self._columns.id]]).items():
            if not with_company(t[own].min(), t[own].max(), duration_s):
                continue
            yield from self._stays(table[own], t[own], f"{self._columns.kind} {id_text(name)}", duration_s)

    def absence(self) -> list[Finding]:
        """What to say of a trial that has none of these objects."""
        found = f"has no {self._columns.kind} in {self.path.name}"
        done = "it is taken to have none; check that file's labels and clock, or mark it as optional"
        return [] if self._columns.optional else [Finding(FindingKind.OBJECTS, found, done)]

    def _stays(self, table: Table, t: Floats, name: str, duration_s: float) -> Iterator[RecordedObject]:
        """One object, as a thing for each time that it is in the room."""
        centres = self._centres(table)
        headings = self._headings(table, t)
        if headings is not None:
            centres[:, :2] += self._columns.ahead_m * direction(headings)
        there = np.isfinite(centres[:, :2]).all(axis=1) & ~rules_hold(table, self._columns.invalid)
        within = ~there | (np.abs(centres[:, :2]).max(axis=1) <= limits.COORDINATE_M)
        table.require(within, f"the {self._columns.kind} is over {limits.COORDINATE_M} m from the origin")
        order = np.flatnonzero(there)[np.unique(t[there], return_index=True)[1]]
        if not len(order):
            return
        first_at = order[np.searchsorted(t[order], t[there])]
        apart = np.zeros(len(table), dtype=bool)
        apart[there] = length(centres[there, :2] - centres[first_at, :2]) > 1
        table.require(~apart, f"the {self._columns.kind} is in two places at once; name the column of its id")
        intervals = np.diff(t[order])
        usual_s = float(np.median(intervals)) if len(intervals) else 0.0
        for rows in np.split(order, np.flatnonzero(intervals > max(AWAY_S, AWAY_INTERVALS * usual_s)) + 1):
            if with_company(t[rows[0]], t[rows[-1]], duration_s):
                track = ObjectTrack(t[rows], centres[rows, :2], None if headings is None else headings[rows])
                x, y, z = centres[rows[0]].tolist()
                throughout = t[rows[0]] <= usual_s and t[rows[-1]] >= duration_s - usual_s
                still = throughout and not np.ptp(track.position, axis=0).any() and not np.ptp(track.bearings)
                yield RecordedObject(
                    self._columns.kind, name, (x, y, z), None if still else track, track.bearings[0]
                )

    def _centres(self, table: Table) -> Floats:
        values = values_of(table, self._columns.position, 3) * METRES[self._profile.length_unit]
        values[~(np.abs(values) < 1e12)] = np.nan
        to_room = self._profile.axes.matrix
        if values.shape[1] == 2:
            return np.column_stack([values @ to_room[:2, to_room[2] == 0].T, np.full(len(values), np.nan)])
        centres = values @ to_room.T
        centres[~(centres[:, 2] > 0) | (not self._profile.heights_from_floor), 2] = (
            np.nan
        )  # it is on the floor
        return centres

    def _headings(self, table: Table, t: Floats) -> Floats | None:
        """One object's. It turns evenly through empty cells, and if all are empty it has no headings."""
        if (heading := self._columns.heading) is None:
            return None
        angles = table.columns[heading.column] * (np.pi / 180 if heading.unit == "degrees" else 1)
        known = np.flatnonzero(np.isfinite(angles) & ~rules_hold(table, self._columns.invalid))
        if not len(known):
            return None
        known = known[np.argsort(t[known], kind="stable")]
        angles = np.where(np.isfinite(angles), angles, np.interp(t, t[known], np.unwrap(angles[known])))
        zero, quarter = (self._profile.axes.in_room(axis) for axis in (heading.zero, heading.towards))
        return bearing(np.cos(angles)[:, None] * zero[:2] + np.sin(angles)[:, None] * quarter[:2])


def mapped_things(profile: Profile, obstacle_map: ObstacleMap, path: Path) -> list[RecordedObject]:
    """The lines and circles of a map in OpenTraj's XML, as thin boxes and as round objects."""
    try:
        elements = list(ElementTree.fromstring(read_bytes(path)).iter())
    except ElementTree.ParseError as error:
        raise InputError(path, f"this is not valid XML ({error})") from None
    to_room = profile.axes.matrix[:2, profile.axes.matrix[2] == 0] * METRES[profile.length_unit]
    things = []
    for element in elements:
        shape = element.tag.rpartition("}")[2]
        keys = {"Line": ("x1", "y1", "x2", "y2"), "Circle": ("x", "y", "radius")}.get(shape, ())
        try:
            values = np.array([float(element.attrib[key]) for key in keys])
        except KeyError, ValueError:
            raise InputError(path, f"each {shape} needs the numbers {', '.join(keys)}") from None
        if not (np.abs(values) * METRES[profile.length_unit] <= limits.COORDINATE_M).all():
            raise InputError(path, f"a {shape} is not within {limits.COORDINATE_M} m of the origin")
        if shape == "Line":
            start, end = values.reshape(2, 2) @ to_room.T
            x, y = ((start + end) / 2).tolist()
            sides_m = (float(length(end - start)) + LINE_THICKNESS_M, LINE_THICKNESS_M, np.nan)
            things.append(
                RecordedObject(
                    obstacle_map.lines, "", (x, y, np.nan), None, float(bearing(end - start)), sides_m
                )
            )
        elif shape == "Circle":
            x, y = (values[:2] @ to_room.T).tolist()
            diameter = max(2 * values[2] * METRES[profile.length_unit], LINE_THICKNESS_M)
            things.append(
                RecordedObject(obstacle_map.circles, "", (x, y, np.nan), sides_m=(diameter, diameter, np.nan))
            )
    if not 0 < len(things) <= limits.OBJECTS:
        raise InputError(path, f"a map needs from 1 to {limits.OBJECTS} elements called Line or Circle")
    return things
